import os
import signal

import pytest
from hypothesis import HealthCheck, settings

# An index out of range would crash the process, or worse, go unnoticed. Engines that tests start
# inherit this. Run the suite with ANYPLY_BOUNDS_CHECK=0 to test the code that users get.
os.environ.setdefault("ANYPLY_BOUNDS_CHECK", "1")

# Most tests run their code too briefly to repay LLVM's optimiser. The code that users get has it.
os.environ.setdefault("ANYPLY_QUICK_COMPILE", os.environ["ANYPLY_BOUNDS_CHECK"])

# The tests fill every core, so a linear algebra library's own threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Tests may import ONNX Runtime before we do, and it would report that to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Tests start hundreds of engines, and each would otherwise compile all the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# A shell's background job ignores Ctrl-C, and so would each program that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="module")
def optimised():
    """For tests of what compiled code means, which an optimiser could change."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANYPLY_QUICK_COMPILE", "0")
        yield


@pytest.fixture
def run(capsys):
    """A command in this process, which spares starting one: the exit code, stdout and stderr."""
    from anyply.engine import main  # after the environment is set

    def run(*words):
        try:
            code = main(list(map(str, words)))
        except SystemExit as leaving:
            code = leaving.code
        return code, *capsys.readouterr()

    handler = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, handler)
