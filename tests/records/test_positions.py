"""A file of positions gives back each position of any game, with its answer."""

import random

import pytest

from anyply import State, load_game, read_records
from anyply.analysis.positions import Problem, problem_of
from anyply.games.registry import built_in_games
from support import ROOT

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
