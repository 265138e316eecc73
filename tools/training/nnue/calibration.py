"""Fits the curves from scores to results."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit

from ....evaluators.wdl import Wdl
from ....games.game import AnyGame
from ....jit.memory import Array
from ....search.runner import QUIET
from ....search.scores import DECIDED
from ..selfplay.games import UNSCORED, Trajectories, result_of

_FEWEST_SCORES = 1000
_SCALES = 0.25, 10  # in clear leads


def scores_and_results(game: AnyGame, games: Trajectories) -> tuple[Array, Array]:
    """The search's heuristic scores in quiet positions, and the movers' results from -1 to 1."""
    last = np.cumsum(games.lengths) - 1
    signs = np.where(games.sides == 0, 1, -1)  # between the mover's view and the first player's
    results = signs * np.repeat(result_of(game, games.scores[last] * signs[last]), games.lengths)
    is_scored = (games.flags & (QUIET | UNSCORED)) == QUIET
    is_heuristic = is_scored & (np.abs(games.scores) < DECIDED)
    return games.scores[is_heuristic].astype(float), results[is_heuristic]


def fit_scale(game: AnyGame, scores: Array, results: Array) -> float:
    """The `Link.scale` that these scores have. A net that learns through it keeps their unit."""
    if len(scores) < _FEWEST_SCORES:
        return 2.0 * game.clear_lead
    found = minimize_scalar(
        lambda scale: np.square(np.tanh(scores / scale) - results).mean(),
        bounds=[game.clear_lead * limit for limit in _SCALES],
    )
    return float(round(found.x))


def fit_wdl(game: AnyGame, scores: Array, results: Array) -> Wdl:
    """By the Brier score, which the rare upsets of shallow games sway less than the likelihood."""
    if len(scores) < _FEWEST_SCORES:
        return Wdl.unfitted(game.clear_lead)

    won, lost = np.where(results > 0, 1, 0), np.where(results < 0, 1, 0)

    def loss(curve: Array) -> float:
        leads, (margin, spread) = scores / game.clear_lead, curve
        win, lose = expit((leads - margin) / spread), expit((-leads - margin) / spread)
        return float((np.square(win - won) + np.square(lose - lost)).mean())

    margin, spread = game.clear_lead * minimize(loss, [0.2, 1], bounds=[(0, 20), (0.05, 20)]).x
    return Wdl(float(round(margin)), float(max(round(spread), 1)))
