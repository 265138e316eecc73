"""A run that is killed at any moment, or whose disk fills, has lost nothing that it saved."""

import functools
import os
import random
import signal
import subprocess
import sys

import numpy as np
import pytest
from arena_support import TUNABLE

from anyply import Dataset, Player, train
from anyply.evaluators.policies.matchbox_store import Store
from anyply.evaluators.weights import read_weights
from anyply.games.registry import load_game
from anyply.search.book.store import Book
from release.pins import EXPECTED, unpack
from support import ANYPLY, PATIENCE, anyply, limited, posix_only

pytestmark = posix_only

GAME = load_game("tictactoe")
# The flags, a budget that is soon spent, and one that takes some seconds.
TRAININGS = {
    "regression": (["--match=0"], "--games=200", "--games=8000"),
    "evolve": (["--depth=1", "--population=2"], "--generations=1", "--generations=25"),
    "matchbox": ([], "--games=10", "--games=8000"),
}


def command(kind, out, is_short=False):
    flags, short, long = TRAININGS[kind]
    shared = "--game=tictactoe", "--seed=5", "--concurrency=1", f"--out={out}"
    return ["train", kind, *shared, *flags, short if is_short else long]


def finished(kind, out, is_short=False):
    done = anyply(*command(kind, out, is_short), timeout=2 * PATIENCE)
    assert done.returncode == 0, done.stderr
    if kind == "matchbox":
        with Store(out, GAME) as store:
            return store.header.games, store.boxes(0), store.boxes(1)
    return read_weights(out, GAME).arrays


@pytest.mark.parametrize("kind", TRAININGS)
def test_kills_and_a_full_disk_change_nothing(tmp_path, kind):
    unbroken, out, rng = tmp_path / "unbroken", tmp_path / "broken", random.Random(1)
    for path in unbroken, out:
        finished(kind, path, is_short=True)
    began = os.times().children_user
    expected = finished(kind, unbroken)
    seconds = os.times().children_user - began

    room = out.stat().st_size // 2
    full = subprocess.run(
        [*ANYPLY, *command(kind, out)],
        preexec_fn=limited("RLIMIT_FSIZE", room),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert full.returncode == 1 and out.name in full.stderr.partition("error: cannot ")[2]
    endings = []
    for _ in range(3):
        Player({"Game": "tictactoe", "Evaluator": out})
        # The system ends it after so much of its own CPU time, however busy the machine is.
        timer = functools.partial(
            signal.setitimer, signal.ITIMER_VIRTUAL, rng.uniform(0.2, 0.6) * seconds
        )
        done = subprocess.run([*ANYPLY, *command(kind, out)], preexec_fn=timer, timeout=PATIENCE)
        endings.append(done.returncode)
    assert -signal.SIGVTALRM in endings
    np.testing.assert_equal(finished(kind, out), expected)


# Its clock gains a minute at each look, so it saves at every chance. It dies at the worst moment:
# with one file written but not yet renamed.
DIES_IN_A_WRITE = """
import itertools, os, signal, sys, time
from anyply.engine import main
time.monotonic = itertools.count(time.monotonic(), 60).__next__
writes = itertools.count(1)
os.fsync = lambda _: next(writes) == int(sys.argv[1]) and os.kill(os.getpid(), signal.SIGKILL)
main(sys.argv[2:])
"""
UNCOMPILED = {"ANYPLY_UNCOMPILED": "1"}


def killed_in_write(number, *arguments):
    command = [sys.executable, "-P", "-c", DIES_IN_A_WRITE, str(number), *arguments]
    done = subprocess.run(command, env=os.environ | UNCOMPILED, timeout=PATIENCE)
    assert done.returncode == -signal.SIGKILL


def with_a_full_disk(*arguments):
    done = subprocess.run(
        [*ANYPLY, *arguments],
        env=os.environ | UNCOMPILED,
        preexec_fn=limited("RLIMIT_FSIZE", 70),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 1 and "error: cannot write" in done.stderr, done.stderr


def to_the_end(*arguments):
    done = anyply(*arguments, env=UNCOMPILED)
    assert done.returncode == 0 and "damaged" not in done.stderr, done.stderr
    return done.stdout


def test_killed_self_play_keeps_its_shards_and_goes_on(tmp_path):
    words = "selfplay", "--game=tictactoe", "--nodes=1", "--seed=5", "--concurrency=1"
    broken = f"--out={tmp_path / 'broken'}"
    for number in 1, 3:
        killed_in_write(number, *words, broken, "--games=1000")
    with_a_full_disk(*words, broken, "--games=5")
    assert len(Dataset(tmp_path / "broken").shards) == 2
    to_the_end(*words, broken, "--games=5")
    found = Dataset(tmp_path / "broken")
    to_the_end(*words, f"--out={tmp_path / 'unbroken'}", f"--games={found.games}")
    np.testing.assert_equal(found.moves, Dataset(tmp_path / "unbroken").moves)


def test_a_killed_tuning_ends_with_the_same_values(tmp_path):
    words = "tune", "--game=bachet", "--engine", TUNABLE, "--param=Aim=20,0,100", "--games=12"
    words += "--openings=random", "--concurrency=1"
    broken = f"--out={tmp_path / 'broken'}"
    for number in 1, 3:
        killed_in_write(number, *words, broken)
    before = (tmp_path / "broken" / "tuning.json").read_bytes()
    with_a_full_disk(*words, broken)
    assert b'"pairs": 2' in before and (tmp_path / "broken" / "tuning.json").read_bytes() == before
    assert to_the_end(*words, broken) == to_the_end(*words, f"--out={tmp_path / 'unbroken'}")


def test_a_policy_nets_training_that_is_killed_in_a_save_keeps_its_net_and_goes_on(tmp_path):
    """The writes are the state, the round's games, the state again, and then the net."""
    pytest.importorskip("torch")
    out = unpack(list(EXPECTED)[-1], tmp_path) / "tictactoe.onnx"
    before = out.read_bytes()
    words = "train", "alphazero", "--game=tictactoe", "--nodes=2", "--concurrency=1", f"--out={out}"
    killed_in_write(4, *words, "--games=65")
    assert out.read_bytes() == before and list(tmp_path.glob(".tictactoe.onnx.*.tmp"))
    found = train("alphazero", "tictactoe", out, games=65, concurrency=1)
    assert [it.games for it in found.rounds] == [32, 64, 65] and out.read_bytes() != before
    assert not list(tmp_path.rglob("*.tmp"))
    Player({"Game": "tictactoe", "Evaluator": out})


def test_a_killed_book_keeps_its_positions_and_grows_on(tmp_path):
    path, sizes = tmp_path / "a.book", []
    words = "book", "--game=tictactoe", "--nodes=20", "--concurrency=1", f"--out={path}"
    killed_in_write(1, *words, "--minutes=100000")
    for _ in range(2):
        killed_in_write(4, *words, "--minutes=100000")
        sizes.append(Book.read(path, GAME).position_count)
    before = path.read_bytes()
    with_a_full_disk(*words, "--minutes=0.005")
    assert sizes == [3, 6] and path.read_bytes() == before


def test_killed_tables_are_finished_to_the_same_bytes(tmp_path):
    def tables(name):
        return {path.name: path.read_bytes() for path in (tmp_path / name).glob("*.table")}

    words = "tables", "--game=draughts:variant=english", "--pieces=2", "--concurrency=1"
    broken = f"--out={tmp_path / 'broken'}"
    for number in 1, 2:
        killed_in_write(number, *words, broken)
    with_a_full_disk(*words, broken)
    assert len(tables("broken")) == 1
    to_the_end(*words, broken)
    to_the_end(*words, f"--out={tmp_path / 'unbroken'}")
    assert tables("broken") == tables("unbroken")
