"""An evaluator that cannot be compiled, since it calls scikit-learn. The search calls it back.

It suits any game with a board: it fits a model to the results of a few random games.

anyply --game tictactoe --option Evaluator=examples/sklearn_evaluator.py
"""

import functools
import random

import numpy as np
from sklearn.linear_model import Ridge

from anyply import Evaluator, State

GAMES = 200


def features(game, pos):
    """Each bit of each plane."""
    words = np.array(game.planes(pos), np.uint64)
    return np.unpackbits(words.view(np.uint8)).astype(float)


@functools.cache
def model_for(game):
    """Predicts the first player's result, from -1 to 1."""
    rng, rows, results = random.Random(1), [], []
    for _ in range(GAMES):
        state = State.start(game)
        while not state.result:
            state = state.play(rng.choice(state.legal_moves))
        rows += [features(game, earlier.position) for earlier in state.history()]
        results += [{0: 1, 1: -1, None: 0}[state.result.winner]] * (state.plies + 1)
    return Ridge(alpha=100).fit(np.array(rows), results)


class Learned(Evaluator):
    def evaluate(self, game, pos):
        lead = model_for(game).predict([features(game, pos)])[0]
        return round(100 * (-lead if game.side(pos) else lead))
