"""The matrix-free fit against scikit-learn, on a matrix that is written out in plain Python."""

import dataclasses

import numpy as np
import pytest

from anyply.evaluators.regression.evaluator import stage_shares
from anyply.evaluators.regression.patterns import Pattern, PatternLayout
from anyply.games.board import Board
from anyply.games.game import Game
from anyply.tools.training.regression.ridge import Ridge
from anyply.tools.training.regression.shape import ModelShape, column_count
from anyply.tools.training.selfplay.targets import Link, Samples

linear_model = pytest.importorskip("sklearn.linear_model")

BOARD = Board.grid(3, 2)
PATTERNS = [Pattern((0, 1, 2)), Pattern((3, 4, 5)), Pattern((1, 4))]
MARGIN = Link(True, 6400)


def samples_of(cells, sides, phases, labels):
    """`cells` holds 0 for an empty one, 1 for the first player's and 2 for the second's."""
    planes = np.stack([(cells == colour) @ (1 << np.arange(6)) for colour in (1, 2)], axis=1)
    columns = planes, sides, phases, labels
    return Samples(*map(np.array, columns, (np.uint64, np.uint8, np.uint16, np.float32)))


def problem(phases, count=1500):
    rng = np.random.default_rng(1)
    cells, sides = rng.integers(3, size=(count, 6)), rng.integers(2, size=count)
    matrix = np.zeros((count, column_count(PatternLayout(BOARD, PATTERNS))))
    for row, contents, side in zip(matrix, cells, sides, strict=True):
        digits, start = [(3 - held) % 3 if side else held for held in contents], 0
        for pattern in PATTERNS:
            row[start + sum(digits[cell] * 3**n for n, cell in enumerate(pattern.cells))] = 1
            start += pattern.size
        row[[start + 6 * (digit - 1) + cell for cell, digit in enumerate(digits) if digit]] = 1
        row[-1] = 1
    labels = matrix @ rng.normal(0, 50, matrix.shape[1]) + rng.normal(0, 50, count)
    return matrix, samples_of(cells, sides, rng.integers(phases, size=count), labels)


def fitted(shape, samples, link=MARGIN, prior=None, antisymmetric=False, steps=2, threads=1):
    ridge = Ridge(Game(), shape, antisymmetric, ridge=6, smoothing=4, threads=threads)
    rows = ridge.design.rows([samples.take(slice(0, 700)), samples.take(slice(700, None))])
    weights = prior = shape.zeros() if prior is None else prior
    for _ in range(steps):
        weights = ridge.fit(rows, link, weights, prior, 100)
    return ridge, weights


def test_one_stage_is_ridge_regression_around_the_prior():
    matrix, samples = problem(1)
    shape = ModelShape(PatternLayout(BOARD, PATTERNS), 1, 1)
    prior = shape.zeros() + np.arange(matrix.shape[1], dtype=np.float32)[:, None]
    theirs = linear_model.Ridge(6, fit_intercept=False)
    theirs.fit(matrix, samples.labels - matrix @ prior[:, 0])
    assert (fitted(shape, samples, prior=prior)[1] - prior)[:, 0] == pytest.approx(
        theirs.coef_, abs=0.1
    )


def test_stages_are_blended_and_smoothed():
    matrix, samples = problem(5)
    shape = ModelShape(PatternLayout(BOARD, PATTERNS), 3, 5)
    staged = np.einsum("nf,ns->nfs", matrix, stage_shares(3, 5)[samples.phases])
    steps = np.kron(np.eye(matrix.shape[1]), np.diff(np.eye(3), axis=0)) * np.sqrt(4 * 2)
    theirs = linear_model.Ridge(6 / 3, fit_intercept=False).fit(
        np.vstack([staged.reshape(len(matrix), -1), steps]),
        np.append(samples.labels, np.zeros(len(steps))),
    )
    weights = fitted(shape, samples)[1]
    assert weights.ravel() == pytest.approx(theirs.coef_, abs=0.1)
    assert (fitted(shape, samples, threads=3)[1] == weights).all()


def test_wins_and_losses_get_logistic_regression():
    matrix, samples = problem(1)
    samples = samples._replace(labels=np.sign(samples.labels))
    shape = ModelShape(PatternLayout(BOARD, PATTERNS), 1, 1)
    # tanh(x / 200) is the logistic function of x / 100, and our loss is 200 ** 2 times theirs.
    theirs = linear_model.LogisticRegression(C=4 / 6, fit_intercept=False, tol=1e-9)
    theirs.fit(matrix, samples.labels)
    weights = fitted(shape, samples, Link(False, 200), steps=20)[1]
    assert weights[:, 0] == pytest.approx(100 * theirs.coef_[0], abs=0.2)


def test_symmetric_positions_score_alike_and_antisymmetric_sides_oppositely():
    board = dataclasses.replace(BOARD, symmetry="mirror", second_view="flipped")
    ridge, weights = fitted(
        ModelShape(PatternLayout(board, PATTERNS), 1, 1), problem(1)[1], antisymmetric=True
    )
    cells, zeros = np.random.default_rng(2).integers(3, size=(50, 6)), np.zeros(50)

    def scores(cells, side):
        rows = ridge.design.rows([samples_of(cells, zeros + side, zeros, zeros)])
        return ridge.predict(rows, weights)[0] - weights[-1]

    assert scores(cells, 0).std() > 10
    assert scores(cells[:, [2, 1, 0, 5, 4, 3]], 0) == pytest.approx(scores(cells, 0), abs=0.01)
    assert scores(cells, 1) == pytest.approx(-scores(cells, 0), abs=0.01)
