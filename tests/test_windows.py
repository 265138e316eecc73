"""A Windows Python under Wine runs this checkout. `.ci/windows-python` installs one."""

import contextlib
import json
import os
import re
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from library_support import EXPERIMENT, EXPERIMENT_OUTPUT

from support import PATIENCE, ROOT, Engine, outside_program, talk

# Compiling is most of the cost, so few games do: Othello, Go and Hex.
UNCOMPILED = {"ANYPLY_UNCOMPILED": "1"}
WINE_PATIENCE = 2 * PATIENCE
# Wine's server kills a process that has exited if it is slow to go, as on a busy machine.
CLEAN_EXITS = 0, -9


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Windows:
    def __init__(self, folder):
        self.python = windows_path(folder / "python.exe")
        self.engine = windows_path(ROOT / "engine.py")
        self.program = [outside_program("wine"), self.python, self.engine]
        self.env = {
            "WINEPREFIX": str(folder / "wine"),
            "WINEDEBUG": "-all",
            # numpy needs the real C runtime, which this Python brings.
            "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b",
            "WINEPATH": ";".join(map(windows_path, [folder, folder / "Library" / "bin"])),
            "ANYPLY_CACHE": windows_path(folder / "cache"),
        }

    def start(self, *arguments, env=None):
        return Engine(*arguments, env=self.env | (env or {}), program=self.program)

    def run(self, *arguments, cwd, env=None, script=None):
        """The engine, or else a script of the user's, which finds anyply as if installed."""
        if script:
            (site := cwd / "site").mkdir()
            (site / "anyply").symlink_to(ROOT)
            env = (env or {}) | {"PYTHONPATH": windows_path(site)}
        program = [*self.program[:2], windows_path(script)] if script else self.program
        done = subprocess.run(
            [*program, *arguments],
            input=b"",
            capture_output=True,
            env=os.environ | self.env | (env or {}),
            cwd=cwd,
            timeout=WINE_PATIENCE,
            check=False,
        )
        assert done.returncode in CLEAN_EXITS, done.stderr.decode(errors="replace")
        return done.stdout.decode()


@pytest.fixture
def windows():
    if not (folder := os.environ.get("ANYPLY_WINDOWS_PYTHON")):
        pytest.skip(
            "ANYPLY_WINDOWS_PYTHON is not set; .ci/windows-python needs wine and micromamba"
        )
    return Windows(Path(folder).resolve())


def pythons_in(folder):
    """Found by their working folder, since Wine's processes are not children of their parents."""
    found = []
    for process in psutil.process_iter(["name", "cwd"]):
        if process.info["name"] == "python.exe" and process.info["cwd"] == str(folder):
            found.append(process)
    return found


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


# Each step is what is sent, and how the last line of the answer starts. Then the move expected.
DIALOGUES = {
    "uci": (
        [
            ("uci", "uciok"),
            ("isready", "readyok"),
            ("position startpos moves e2e4 / go depth 1", "bestmove"),
        ],
        r"bestmove [a-h][78][a-h][56].*",
        UNCOMPILED,
    ),
    "ugi": (
        [("ugi / isready", "readyok"), ("position startpos moves f5 / go depth 6", "bestmove")],
        "bestmove (f4|d6|f6)",
        {},
    ),
    "gtp": (
        [("1 boardsize 9", "=1"), ("2 anyply-limits nodes 200", "=2"), ("3 genmove b", "=3")],
        "=3 [A-HJ][1-9]",
        {},
    ),
    "hub": (
        [("hub", "wait"), ("init", "ready"), ("pos start / level depth=2 / go think", "done")],
        r"done move=3\d-\d\d.*",
        UNCOMPILED,
    ),
    "nboard": (
        [("nboard 2 / ping 1", "pong 1"), ("set depth 6 / move F5 / go", "===")],
        "=== (F4|D6|F6)/.*",
        {},
    ),
}


@pytest.mark.parametrize("protocol", DIALOGUES)
def test_with_no_arguments_it_plays_behind_open_pipes(windows, protocol):
    steps, move, env = DIALOGUES[protocol]
    with windows.start(env=env) as engine:
        lines = [line for script, last in steps for line in engine.ask(script, last, WINE_PATIENCE)]
        engine.send("quit")
        assert engine.process.wait(60) in CLEAN_EXITS
    assert re.fullmatch(move, lines[-1])
    assert not re.search("error|warning|uncompiled", "\n".join(lines))


def test_a_plug_in_imports_scipy_and_starts_a_child_in_mid_search(windows, tmp_path):
    (tmp_path / "late.py").write_text("""
import functools, subprocess, sys
from anyply import Evaluator

@functools.cache
def constant():
    import scipy.linalg
    child = subprocess.check_output([sys.executable, "-c", "print(len(open(0).read()) + 7)"])
    return round(scipy.linalg.det([[int(child), 0], [0, 6]]))

class Late(Evaluator):
    def evaluate(self, game, pos):
        return constant()
""")
    option = f"--option=Evaluator={windows_path(tmp_path / 'late.py')}"
    with windows.start("tictactoe", option, env=UNCOMPILED) as engine:
        assert " score cp -42 " in engine.ask("go depth 1", "bestmove")[-2]


def test_a_game_in_plain_python_compiles_with_its_scratch_arrays(windows):
    with windows.start(f"--game={windows_path(ROOT / 'examples' / 'hex.py')}:size=3") as engine:
        lines = engine.ask("go depth 9", "bestmove", WINE_PATIENCE)
    assert " score mate 3 " in lines[-2] and not re.search("error|warning", "\n".join(lines))


def test_a_match_against_itself_as_an_outside_engine(windows, tmp_path):
    outside = f"cmd='{windows.python}' arg='{windows.engine}' proto=ugi depth=1 name=shallow"
    players = "--engine", "depth=6 name=deep", "--engine", outside
    flags = "--game=othello", "--games=4", "--seed=1", "--out=match", "--export=games.ggf", "--json"
    assert json.loads(windows.run("match", *players, *flags, cwd=tmp_path))["games"] == 4
    games = [json.loads(line) for line in (tmp_path / "match" / "games.jsonl").open()]
    assert [game["reason"].endswith("in discs") for game in games] == [True] * 4
    assert (tmp_path / "games.ggf").read_text().count("GM[Othello]") == 4
    wait_until(lambda: not pythons_in(tmp_path), 30)


def test_a_training_writes_weights_that_linux_plays_with(windows, tmp_path):
    flags = "--games=40", "--nodes=5", "--seed=1", "--concurrency=1", "--match=0", "--out=mine.npz"
    windows.run("train", "regression", "tictactoe", *flags, cwd=tmp_path, env=UNCOMPILED)
    option = f"--option=Evaluator={tmp_path / 'mine.npz'}"
    (line,) = talk("move b2 a2 a1 / eval", "tictactoe", option, env=UNCOMPILED)
    assert int(line.removeprefix("eval: ")) < 0  # O has lost


def test_a_script_with_no_main_guard_runs_in_parallel(windows, tmp_path):
    printed = windows.run(script=EXPERIMENT, cwd=tmp_path, env=UNCOMPILED)
    assert printed.splitlines() == EXPERIMENT_OUTPUT
    wait_until(lambda: not pythons_in(tmp_path), 30)


def test_nothing_outlives_a_runner_that_is_killed(windows, tmp_path, monkeypatch):
    (pids := tmp_path / "pids").mkdir()
    mock = f"cmd='{windows.python}' arg='{windows_path(ROOT / 'tests/arena/mock_engine.py')}'"
    hanging = f"{mock} arg=ugi arg=hang-with-child arg=a1 arg=pids proto=ugi tc=600"
    monkeypatch.chdir(tmp_path)
    flags = "--game=tictactoe", "--engine", hanging, "--engine", "depth=1", "--out=match"
    try:
        with windows.start("match", *flags, env=UNCOMPILED):  # which kills it at the end
            wait_until(lambda: len(list(pids.iterdir())) == 2)
            # The runner, its worker, the engine, and its child, which takes a moment to show.
            wait_until(lambda: len(pythons_in(tmp_path)) == 4, 60)
        wait_until(lambda: not pythons_in(tmp_path), 30)
    finally:
        for process in pythons_in(tmp_path):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
