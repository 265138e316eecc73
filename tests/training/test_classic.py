import random

import numpy as np
import pytest

from anyply.evaluators.regression.evaluator import Regression
from anyply.games.registry import load_game
from anyply.games.state import State
from anyply.tools.parallel.jobs import InProcess
from anyply.tools.parallel.portable import PortableSpec
from anyply.tools.training.regression.classic import Tournament, rows_of, train_classic
from support import OVER, PASS, anyply

GAME = load_game("othello")


def random_game(seed):
    rng, state = random.Random(seed), State.start(GAME)
    while not state.is_over and state.plies < 12:
        state = state.play(rng.choice(state.legal_moves))
    return state


def test_the_fit_is_the_mean_of_scikit_learns_ridge_models():
    linear_model = pytest.importorskip("sklearn.linear_model")
    games = [random_game(seed) for seed in range(80)]
    margins = np.random.default_rng(1).integers(-30, 30, len(games))

    class Scripted(InProcess):
        def map(self, function, context, jobs, ordered=False):
            for number in jobs:
                yield [rows_of(games[number])[-1]._replace(margin=margins[number])]

    def features(state):  # the player who has just moved, then the other
        words = state.position.other, state.position.own
        return [int(word) >> square & 1 for word in words for square in range(64)]

    found = train_classic(
        Tournament(PortableSpec("othello"), PortableSpec("centre"), 1), Scripted(), 80
    )
    matrix, is_fitted = np.array(list(map(features, games))), np.arange(80) % 4 != 3
    models = [
        linear_model.Ridge(alpha, positive=True, tol=1e-10).fit(
            matrix[is_fitted], margins[is_fitted]
        )
        for alpha in range(3, 13)
    ]
    theirs = np.mean([model.predict(matrix) for model in models], axis=0)
    evaluator = Regression.create(GAME, found.model)
    ours = [-evaluator.evaluate(GAME, state.position) / 100 for state in games]
    assert ours == pytest.approx(theirs, abs=0.09)  # 17 weights, each rounded to a hundredth
    held_out = np.sqrt(np.mean((theirs - margins)[~is_fitted] ** 2))
    assert found.held_out_errors == {16: pytest.approx(held_out, abs=0.01)}


def test_a_row_follows_each_move_but_a_pass():
    assert [row.margin for row in rows_of(State.start(GAME).after(OVER))] == [64, -64] * 4 + [64]
    rows = rows_of(State.start(GAME).after(f"{PASS} pass e3"))
    assert [len(row.features) for row in rows] == list(range(5, 14))


def test_the_recipe_beats_random_play(tmp_path):
    done = anyply(
        *["train", "regression", "--game", "othello", "--recipe", "classic", "--seed", 1],
        *["--out", tmp_path / "classic.npz", "--concurrency", 1],
    )
    assert done.returncode == 0, done.stderr
    assert "250 games" in done.stdout
    assert float(done.stdout.split("score ")[1].split("%")[0]) >= 72
