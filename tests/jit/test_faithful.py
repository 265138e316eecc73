"""A user's code gives Python's result when it is compiled, or it is refused at its line."""

import itertools
import os
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from differential_support import compare
from program_support import random_program

from anyply import LOSS, CellGame, Evaluator, Player, load_game, popcount
from anyply.games.checks.perft import Perft
from support import PATIENCE

pytestmark = pytest.mark.usefixtures("optimised")

MINUTES = float(os.environ.get("ANYPLY_FUZZ_MINUTES", 0))
FIRST_SEED = int(os.environ.get("ANYPLY_FUZZ_SEED", 0))


QUICK, REST = Path(__file__).with_name("snippets.txt").read_text().split("# Only in a long run")
SNIPPETS = [
    paragraph
    for paragraph in re.split(r"\n\n+", (QUICK + REST if MINUTES else QUICK).strip())
    if not paragraph.splitlines()[-1].startswith("#")
]


def test_ordinary_snippets_agree_with_python_or_are_refused():
    wrong = []
    for snippet, (kind, detail) in zip(SNIPPETS, compare(SNIPPETS), strict=True):
        if cause := re.match(r"# refused: (.*)", snippet):
            is_right = kind == "refused" and cause[1] in detail and re.search(r"line \d+", detail)
        else:
            is_right = kind == "agrees"
        if not is_right:
            wrong.append(f"{snippet}\n{kind} {detail}")
    assert not wrong, "\n\n".join(wrong)


def test_random_programs_agree_with_python_or_are_refused():
    size, end, counts = 100 if MINUTES else 8, time.monotonic() + 60 * MINUTES, Counter()
    for first in itertools.count(FIRST_SEED, size):
        programs = [random_program(seed) for seed in range(first, first + size)]
        for program, (kind, detail) in zip(programs, compare(programs), strict=True):
            assert kind != "differs" and "has a bug" not in detail, f"{program}\n{detail}"
            counts[kind] += 1
        print(f"from seed {FIRST_SEED}: {dict(counts)}")
        if time.monotonic() > end:
            break
    assert counts["agrees"] >= counts.total() / 2


class Placing(CellGame):
    def outcome(self, cells, side):
        return LOSS


class Grow(Placing):
    """Each stone is next to one of its side's, as found by shifting a mask onto itself."""

    shape = (4, 4)

    def start(self, cells):
        cells[0, 0], cells[3, 3] = 1, 2

    def moves(self, cells, side):
        near = cells == side + 1
        near[1:] |= near[:-1]
        near[:-1] |= near[1:]
        near[:, 1:] |= near[:, :-1]
        near[:, :-1] |= near[:, 1:]
        for row, col in np.ndindex(4, 4):
            if near[row, col] and cells[row, col] == 0:
                yield row, col

    def play(self, cells, side, move):
        cells[move] = side + 1
        return 1 - side


class Rows(Placing):
    """Fills the two middle rows, through a view."""

    shape = (4, 2)

    def moves(self, cells, side):
        for index, value in enumerate(cells[1:3, :].ravel()):
            if value == 0:
                yield index

    def play(self, cells, side, index):
        cells[1:3, :].ravel()[index] = side + 1
        return 1 - side


@pytest.mark.parametrize(("rules", "leaves"), [(Grow, 200), (Rows, 24)])
def test_overlaps_and_views_in_a_game(rules, leaves):
    game = load_game(rules)
    call = Perft(game).call
    assert call.compile() and call.is_compiled, call.failure
    assert call(game.start(), 4) == leaves


def test_a_model_is_named_as_the_cause_and_not_the_list_that_it_takes():
    model = pytest.importorskip("sklearn.tree").DecisionTreeRegressor().fit([[0], [5]], [0, 50])

    class Tree(Evaluator):
        tree = model

        def predict(self, row):
            return int(self.tree.predict([row])[0])

        def evaluate(self, game, pos):
            return self.predict([popcount(game.planes(pos)[0])])

    said = []
    Player({"Game": "tictactoe", "Evaluator": Tree()}, said.append).prepare()
    assert re.search(r"line \d+, in predict.*`tree` comes from sklearn", "\n".join(said))


def test_a_numba_that_lacks_a_patched_part_is_named():
    script = """
from numba.core.interpreter import Interpreter
del Interpreter._remove_unused_temporaries
import anyply.jit.compiler.frontend"""
    done = subprocess.run(
        [sys.executable, "-P", "-c", script], capture_output=True, text=True, timeout=PATIENCE
    )
    assert "anyply needs _remove_unused_temporaries" in done.stderr
