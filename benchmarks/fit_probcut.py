"""Fit a game's `probcut_error` to an evaluator, and print its coefficients.

example:
  python benchmarks/fit_probcut.py draughts nnue

The error of a shallow search is taken against the deep one that ProbCut would replace, on positions
from self-play, and fitted by least squares to the terms of `error_terms`.
"""

import math
import random
import sys

import numpy as np

from anyply import Limits, Player, State
from anyply.games.game import part_of
from anyply.games.parts.endgame import Endgame
from anyply.search.alphabeta.probcut import error_terms, shallow_depth

GAMES, DEEPEST = 30, 9


def self_play_positions(player: Player, rng: random.Random) -> list[State]:
    """With some random moves, since most positions in a search tree follow a bad one."""
    positions = []
    for _ in range(GAMES):
        state = State.start(player.game)
        while not state.is_over:
            if state.plies < 6 or rng.random() < 0.1:
                state = state.play(rng.choice(state.legal_moves))
            else:
                state = state.play(player.think(state, Limits(depth=3)).move)
            if not state.is_over and rng.random() < 0.25:
                positions.append(state)
    return positions


def main() -> None:
    game, evaluator = sys.argv[1:]
    player = Player({"Game": game, "Evaluator": evaluator, "Techniques": "-probcut"})
    endgame, terms, errors = part_of(player.game, Endgame), [], []
    # Where the end is not in sight, only the constant and the depth are fitted.
    used = np.array([1, 1, 1, 1, 1, 0] if endgame.has_solver else [1, 0, 0, 0, 0, 1])
    for state in self_play_positions(player, random.Random(1)):
        left, reports = endgame.plies_left(state.position), []
        player.new_game()
        player.think(state, Limits(depth=min(DEEPEST, left - 1)), on_report=reports.append)
        scores = {it.depth: it.score.value for it in reports if it.score.unit == "cp"}
        for depth, score in scores.items():
            is_open = endgame.has_solver or abs(score) < 2 * player.game.clear_lead
            if is_open and depth >= player.search.setup.parameters.min_probcut_depth:
                terms.append(used * np.array(error_terms(left, depth), float))
                # For a normal distribution, this has the standard deviation as its mean.
                errors.append(abs(score - scores[shallow_depth(depth)]) * math.sqrt(math.pi / 2))
    fitted = np.linalg.lstsq(np.array(terms), np.array(errors), rcond=None)[0]
    print(f"{len(errors)} pairs of searches:", tuple(round(float(value), 3) for value in fitted))


if __name__ == "__main__":
    main()
