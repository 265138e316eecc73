"""Elo for many players on one scale: the Bradley-Terry model, fitted to all games at once.

A draw counts as half a win. The likelihood has no maximum if some players won all their games
against the rest. Each such pairing then counts as if one more game had been drawn, as in a match
of two; no other result is touched.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from ...jit.memory import Array
from .results import Results
from .statistics import Z95

K = TypeVar("K")

_ELO = 400 / math.log(10)  # for one unit of log odds
_PRIOR_GAMES = 4  # of the model's variance in each pairing, since a few games show too little


class Rating(NamedTuple):
    elo: float
    error: float  # half the width of the 95% interval
    group: int  # ratings compare only within a group, whose players are linked by games


def fit_ratings(
    pairings: Mapping[tuple[K, K], Results], anchor: K | None = None
) -> dict[K, Rating]:
    """From the first player's results in each pairing; a pairing is given one way round only.

    The `anchor` is rated exactly 0, and so is the mean of any other group. A player with no games
    gets no rating.
    """
    from scipy.sparse.csgraph import connected_components

    played = {pair: results for pair, results in pairings.items() if results.games}
    players = list(dict.fromkeys(player for pair in played for player in pair))
    if not players:
        return {}
    index = {player: place for place, player in enumerate(players)}
    points = np.zeros((len(players), len(players)))  # of the row, against the column
    for (one, other), results in played.items():
        points[index[one], index[other]] += results.wins + results.draws / 2
        points[index[other], index[one]] += results.losses + results.draws / 2
    groups = connected_components(points, connection="weak")[1]
    tiers = connected_components(points, connection="strong")[1]
    is_sweep = (points + points.T > 0) & (tiers[:, None] != tiers)
    points[is_sweep] += 0.5
    strengths = _most_likely(points)

    # The sandwich estimate, since draws and paired openings give less variance than the model's.
    chances, model = _chances(strengths), _model_variances(points, strengths)
    variances = np.zeros_like(points)
    for (one, other), results in played.items():
        pair = index[one], index[other]
        seen = model[pair] if is_sweep[pair] else _seen_variance(results, chances[pair])
        variances[pair] += seen / results.distinct_share
    inverse = _inverse(_laplacian(model))
    if anchor in index:
        linked = groups == groups[index[anchor]]
        strengths[linked] -= strengths[index[anchor]]
        inverse[linked] -= inverse[index[anchor]]
    covariance = inverse @ _laplacian(variances + variances.T) @ inverse.T
    errors = Z95 * np.sqrt(np.abs(covariance.diagonal()))
    return {
        player: Rating(_ELO * float(strengths[at]), _ELO * float(errors[at]), int(groups[at]))
        for player, at in index.items()
    }


def _most_likely(points: Array) -> Array:
    """Newton's method. Steps are kept short, since a long one can overshoot."""
    strengths = np.zeros(len(points))
    for _ in range(1000):
        surplus = (points - (points + points.T) * _chances(strengths)).sum(axis=1)
        curvature = _laplacian(_model_variances(points, strengths))
        step = _inverse(curvature) @ surplus
        longest = np.abs(step).max()
        strengths += step / max(longest, 1)
        if longest < 1e-9:
            break
    return strengths


def _chances(strengths: Array) -> Array:
    return (1 + np.tanh((strengths[:, None] - strengths) / 2)) / 2


def _model_variances(points: Array, strengths: Array) -> Array:
    chances = _chances(strengths)
    return (points + points.T) * chances * (1 - chances)


def _laplacian(weights: Array) -> Array:
    return np.diag(weights.sum(axis=1)) - weights


def _inverse(laplacian: Array) -> Array:
    """It is singular, since a group's ratings may all shift. This inverse keeps their mean."""
    return np.linalg.pinv(laplacian, rtol=1e-12, hermitian=True)


def _seen_variance(results: Results, chance: float) -> float:
    """Of a pairing's points, about their expected value. Pairs are the sample, if there are any."""
    counts, size = (results.pairs, 2) if any(results.pairs) else (results.outcomes, 1)
    squares = sum(count * (halves / 2 - size * chance) ** 2 for halves, count in enumerate(counts))
    prior = _PRIOR_GAMES * chance * (1 - chance)
    return results.games * (squares + prior) / (size * sum(counts) + _PRIOR_GAMES)
