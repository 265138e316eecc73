"""Cold and warm starts, each in processes of its own."""

import os
import subprocess
import sys
import time

import pytest

from anyply.jit.fingerprint import Fingerprint
from anyply.jit.struct import shape_of
from support import PATIENCE, Engine, posix_only, starting, talk

PROGRAM = """
import sys
from anyply.jit.call import Call
import helper

def answer(number):
    return helper.scaled(number)

call = Call(answer, 2)
was_cached = call.is_compiled
call.compile()
print(call(), was_cached, call.is_compiled, "numba" in sys.modules)
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)

    def launch(factor=3, cache=tmp_path / "cache"):
        source = f"FACTOR = {factor}\ndef scaled(number):\n    return FACTOR * number\n"
        (tmp_path / "helper.py").write_text(source)
        command = [sys.executable, tmp_path / "program.py"]
        # In the compiler's process too: Python's bytecode misses an edit within the same second.
        env = os.environ | {"ANYPLY_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output(command, env=env, text=True, timeout=PATIENCE).split()

    return launch


def test_the_cache_is_used_and_never_stale_or_trusted_when_damaged(start, tmp_path):
    assert start() == ["6", "False", "True", "False"]
    assert start() == ["6", "True", "True", "False"]
    (stored,) = (tmp_path / "cache").glob("*.bin")
    assert start(factor=4) == ["8", "False", "True", "False"]
    stored.write_bytes(stored.read_bytes()[:-9])
    assert start() == ["6", "False", "True", "False"]
    assert start() == ["6", "True", "True", "False"]


def test_it_compiles_with_no_cache_to_write_to(start, tmp_path):
    assert start(cache=tmp_path / "program.py" / "cache") == ["6", "False", "True", "False"]


def test_old_entries_are_evicted_and_no_other_file(start, tmp_path):
    cache, long_ago = tmp_path / "cache", time.time() - 40 * 24 * 3600
    start()
    (used,) = cache.glob("*.bin")
    unused, other = cache / f"deepen-{'0' * 24}.bin", cache / "notes.bin"
    for file in used, unused, other:
        file.touch()
        os.utime(file, (long_ago, long_ago))
    assert start()[1] == "True"
    start(factor=4)
    assert [file.exists() for file in (used, unused, other)] == [True, False, True]


REACHED = {
    "slice(0, {})": "X",
    "range({})": "X",
    "enum.IntEnum('Rule', dict(LEAST={}))": "X.LEAST.value",
    "enum.Enum('Rule', dict(LEAST={})).LEAST": "X.value",
    "types.SimpleNamespace(least={})": "X.least",
    "type('Rule', (), dict(least={}))": "X.least",
    "type('Rule', (), dict(least={}))()": "X.least",
    "collections.namedtuple('Rule', 'least', defaults=[{}])": "X().least",
    "lambda *, least={}: least": "X()",
    "functools.partial(max, {})": "X(0)",
    "functools.cache(lambda: {})": "X()",
    "[dict(least={})]": "X[0]",
    "(0, (slice({}),))": "X[1][0]",
    "(None, math.floor, np.floor)[{}]": "X(1.5)",
    "np.ma.array([0, 0], mask=[{} - 1, 0])": "X.sum()",
}


def fingerprint_of(value, use):
    names = {"__name__": "mine"}
    source = f"import collections, enum, functools, math, types, numpy as np\nX = {value}"
    exec(f"{source}\ndef answer(): return {use}", names)
    return Fingerprint(names["answer"], shape_of(()))


@pytest.mark.parametrize(("value", "use"), REACHED.items())
def test_the_key_changes_with_any_value_that_the_code_reaches(value, use):
    one, again, two = (fingerprint_of(value.format(number), use) for number in (1, 1, 2))
    assert one.opaque or one.text == again.text != two.text
    assert bool(one.opaque) == ("np.ma" in value)


def test_code_that_reaches_a_value_with_no_digest_is_not_cached(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    helper = "import pathlib\ndef scaled(n): return 3 * n\nscaled.scaled = pathlib.PurePath()"
    (tmp_path / "helper.py").write_text(helper)
    env = os.environ | {"ANYPLY_CACHE": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, tmp_path / "program.py"], env=env, text=True)
    assert printed.split()[:3] == ["6", "False", "True"] and not list(tmp_path.glob("*.bin"))


INTERRUPTED = """
import contextlib, os, signal, threading, time, psutil
from anyply.jit.call import Call

def answer(number):
    return 3 * number

def is_compiling():
    with contextlib.suppress(psutil.NoSuchProcess):
        return any(it.cpu_times().user > 0.1 for it in psutil.Process().children())

def interrupt():
    while not is_compiling():
        time.sleep(0.01)
    os.killpg(0, signal.SIGINT)

call = Call(answer, 2)
threading.Thread(target=interrupt).start()
try:
    call.compile()
except KeyboardInterrupt:
    call.compile()
    print(call(), call.is_compiled)
"""


@posix_only
def test_a_compile_that_ctrl_c_ended_is_done_again(tmp_path):
    """Jupyter interrupts its kernel's whole process group, and the kernel lives on."""
    printed = subprocess.check_output(
        [sys.executable, "-c", INTERRUPTED],
        cwd=tmp_path,
        env=os.environ | {"ANYPLY_CACHE": str(tmp_path)},
        start_new_session=True,
        timeout=PATIENCE,
    )
    assert printed.split() == [b"6", b"True"]


def test_eight_engines_start_at_once_with_an_empty_cache(tmp_path):
    cold = {"ANYPLY_CACHE": str(tmp_path)}
    engines = [Engine("--game", "bachet", env=cold) for _ in range(8)]
    for engine in engines:
        engine.send("ugi / go depth 12")
    for engine in engines:
        with engine:
            lines = engine.until("bestmove")
            assert lines[-1] == "bestmove 2"
            assert not starting(lines, "info string")
    assert not list(tmp_path.glob("*.tmp"))
    warm = talk("ugi / go movetime 100", "--game", "bachet", env=cold)
    assert not starting(warm, "info string")


def test_under_a_clock_the_uncompiled_search_moves_and_says_so(tmp_path):
    with Engine(env={"ANYPLY_CACHE": str(tmp_path)}) as engine:
        lines = engine.ask("ugi / position startpos / go p1time 2000 p2time 2000", "bestmove")
    assert "uncompiled" in starting(lines, "info string")[0]
    assert lines[-1].split()[1] in ("d3", "c4", "f5", "e6")
