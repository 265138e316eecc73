"""Fit Othello's `probcut_error` to the default evaluator, and print its coefficients.

The error of a shallow search is taken against the deep one that ProbCut would replace, on positions
from self-play, and fitted by least squares to the terms of `error_terms`.
"""

import math
import random

import numpy as np

from anyply import Limits, Player, State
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
    player = Player({"Game": "othello", "Techniques": "-probcut"})
    terms, errors = [], []
    for state in self_play_positions(player, random.Random(1)):
        empties, reports = player.game.plies_left(state.position), []
        player.new_game()
        player.think(state, Limits(depth=min(DEEPEST, empties - 1)), on_report=reports.append)
        scores = {report.depth: report.score.value for report in reports}
        for depth in (
            depth for depth in scores if depth >= player.search.setup.parameters.min_probcut_depth
        ):
            shallow = shallow_depth(depth)
            terms.append(error_terms(empties, depth)[:5])
            # For a normal distribution, this has the standard deviation as its mean.
            errors.append(abs(scores[depth] - scores[shallow]) * math.sqrt(math.pi / 2))
    fitted = np.linalg.lstsq(np.array(terms, float), np.array(errors), rcond=None)[0]
    print(f"{len(errors)} pairs of searches:", tuple(round(float(value), 3) for value in fitted))


if __name__ == "__main__":
    main()
