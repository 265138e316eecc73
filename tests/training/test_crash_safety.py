"""A trainer that is killed at any moment, or whose disk fills, has lost nothing that it saved."""

import random
import subprocess
import time

import numpy as np
import pytest

from anyply import Player
from anyply.evaluators.policies.matchbox_store import Store
from anyply.evaluators.weights import read_weights
from anyply.games.registry import load_game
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
    began = time.monotonic()
    expected = finished(kind, unbroken)
    seconds = time.monotonic() - began

    room = out.stat().st_size // 2
    full = subprocess.run(
        [*ANYPLY, *command(kind, out)],
        preexec_fn=limited("RLIMIT_FSIZE", room),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert full.returncode == 1 and out.name in full.stderr.partition("error: cannot ")[2]
    for _ in range(3):
        Player({"Game": "tictactoe", "Evaluator": out})
        with subprocess.Popen([*ANYPLY, *command(kind, out)], stderr=subprocess.DEVNULL) as process:
            time.sleep(rng.uniform(0.2, 0.6) * seconds)
            process.kill()
    np.testing.assert_equal(finished(kind, out), expected)
