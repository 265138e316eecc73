"""A file of positions gives back each position of any game, with its answer."""

import json
import random

import pytest

from anyply import State, load_game, read_records
from anyply.games.registry import built_in_games
from anyply.tools.analysis.positions import Problem, problem_of
from support import ROOT, anyply

GAMES = [*(it for it in built_in_games() if it != "go"), "go:size=5", "othello:size=6"]
GAMES += ["chess:variant=960", "draughts:variant=english", "draughts:variant=russian"]
GAMES += ["breakthrough.py", "hex.py", "kalah.py"]


@pytest.mark.parametrize("spec", GAMES)
def test_any_position_reads_back(tmp_path, spec):
    game = load_game(ROOT / "examples" / spec if spec.endswith(".py") else spec)
    rng, state, lines, wanted = random.Random(1), State.start(game), [], []
    while not state.result and state.plies < 40:
        best, avoid = map(state.move_text, rng.choices(state.legal_moves, k=2))
        name, mate = f"no. {state.plies}; Zoë's", state.plies + 1
        lines.append(f'{state.fen}; bm {best}; am {avoid}; dm {mate}; id "{name}"\n')
        wanted.append((state.fen, Problem(name, (best,), (avoid,), mate)))
        state = state.after([best])
    for first in 0, len(lines) // 2:  # the first line decides the format
        (path := tmp_path / "a.txt").write_text("".join(lines[first:]), "utf-8")
        found = [(it.state.fen, problem_of(it)) for it in read_records(path, game)]
        assert found == wanted[first:]


@pytest.mark.parametrize(
    ("operations", "problem"),
    [
        ('bm #1; id "one";', Problem("one", (), (), 1)),
        ("bm #-3; Duals(2); 00:00 @ C0/R0;", Problem(None, (), (), -3)),
        ("0 1 bm Ra8# dm 1", Problem(None, ("a1a8",), (), 1)),
        ('bm Ra8 + id "a bm b" c0 "x"\0', Problem("a bm b", ("a1a8",), (), None)),
        (
            "id WAC.1 bm 1.Ra8 #, Rb1 ! am Kd1;\0",
            Problem("WAC.1", ("a1a8", "a1b1"), ("e1d1",), None),
        ),
    ],
)
def test_answers_as_the_suites_write_them(tmp_path, operations, problem):
    (path := tmp_path / "a.epd").write_text(f"6k1/5ppp/8/8/8/8/8/R3K3 w - - {operations}\n")
    assert [problem_of(record) for record in read_records(path)] == [problem]


def test_a_mate_for_either_side_is_solved(tmp_path):
    lost, won = "7k/8/6K1/8/8/8/8/R7 b - -", "6k1/5ppp/8/8/8/8/8/R3K3 w - -"
    answers = [(won, 1), (won, -1), (lost, -1), (lost, 1)]
    (path := tmp_path / "a.epd").write_text("".join(f"{fen} bm #{n};\n" for fen, n in answers))
    rows = anyply("analyse", path, "--json", "--depth=3", "--concurrency=1").stdout.splitlines()
    assert [json.loads(row)["solved"] for row in rows] == [True, False, True, False]
