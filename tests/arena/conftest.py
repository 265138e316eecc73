import signal

import pytest

from anyply.engine import main


@pytest.fixture
def run(capsys):
    """In this process, which spares starting one: the exit code, stdout and stderr."""

    def run(*words):
        try:
            code = main(list(map(str, words)))
        except SystemExit as leaving:
            code = leaving.code
        return code, *capsys.readouterr()

    handler = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, handler)
