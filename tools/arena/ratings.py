"""Elo for many players on one scale: the Bradley-Terry model, fitted to all games at once.

A draw counts as half a win, and the first player has an advantage that is fitted too. The
likelihood has no maximum if some players won all their games against the rest. Each such pairing
then counts as if one more game had been drawn, as in a match of two; no other result is touched.
Likewise one drawn game between equals keeps the advantage finite.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...jit.memory import Array
from .results import Results
from .statistics import Z95

K = TypeVar("K")

MAX_PLAYERS = 10_000  # the intervals need a square matrix of them
_ELO = 400 / math.log(10)  # for one unit of log odds
_PRIOR_GAMES = 4  # of the model's variance in each pairing, since a few games show too little
_HALVES = np.arange(5) / 2  # the points that `outcomes` and `pairs` count


class Rating(NamedTuple):
    elo: float
    error: float  # half the width of the 95% interval
    group: int  # ratings compare only within a group, whose players are linked by games


class Ratings(dict[K, Rating]):
    advantage: Rating | None = None  # of the first player, if the games can tell it from strength


def fit_ratings(pairings: Mapping[tuple[K, K], Results], anchor: K | None = None) -> Ratings[K]:
    """From the first player's results in each pairing; a pairing is given one way round only.

    The `anchor` is rated exactly 0, and so is the mean of any other group. A player with no games
    gets no rating.
    """
    played = {pair: results for pair, results in pairings.items() if results.games}
    players = dict.fromkeys(player for pair in played for player in pair)
    index, ratings = {player: place for place, player in enumerate(players)}, Ratings[K]()
    if not index:
        return ratings
    pairs = np.array([(index[one], index[other]) for one, other in played])
    model = _Regression(pairs, list(played.values()))
    strengths = model.most_likely()
    sensitivities = model.sensitivities(strengths)
    for group in range(model.groups.max() + 1):
        members = np.flatnonzero(model.groups == group).tolist()
        is_anchored = anchor in index and model.groups[index[anchor]] == group
        origin = [index[anchor]] if anchor is not None and is_anchored else members
        strengths[members] -= strengths[origin].mean()
        shift = sum(sensitivities[at] for at in origin) / len(origin)
        for at in members:  # row by row, since a copy may be large
            sensitivities[at] -= shift
    # The sandwich estimate, since draws and paired openings give less variance than the model's.
    scatter = model.scatter(strengths)
    errors = [Z95 * math.sqrt(abs(row @ (scatter @ row))) for row in sensitivities]
    for player, at in index.items():
        ratings[player] = Rating(
            _ELO * float(strengths[at]), _ELO * errors[at], int(model.groups[at])
        )
    if model.has_advantage:
        ratings.advantage = Rating(_ELO * float(strengths[-1]), _ELO * errors[-1], 0)
    return ratings


class _Regression:
    """A logistic regression, with a column for each player and a last one for the advantage.

    Its rows are the pairings' games with their first player on the first side, then those on the
    second side, and then the drawn games that keep the fit finite. Few players meet many of the
    others, so the matrices are sparse.
    """

    def __init__(self, pairs: Array, results: Sequence[Results]) -> None:
        from scipy import sparse
        from scipy.sparse.csgraph import connected_components

        self._results, count = results, pairs.max() + 1
        outcomes = np.array([it.outcomes for it in results])
        as_first = np.array([it.as_first for it in results])
        self._by_side = np.stack([as_first, outcomes - as_first])  # [side, pairing, outcome]

        scored, conceded = outcomes[:, 1:].any(axis=1), outcomes[:, :2].any(axis=1)
        edges = np.concatenate([pairs[scored], pairs[conceded, ::-1]])
        took_points = sparse.coo_array((np.ones(len(edges)), tuple(edges.T)), (count, count))
        self.groups = connected_components(took_points, connection="weak")[1]
        tiers = connected_components(took_points, connection="strong")[1]
        self._is_sweep = tiers[pairs[:, 0]] != tiers[pairs[:, 1]]

        identity = sparse.eye_array(count, format="csr")
        gaps = identity[pairs[:, 0]] - identity[pairs[:, 1]]
        games, signs = self._by_side.sum(axis=2).ravel(), np.repeat([1.0, -1.0], len(pairs))
        both_sides = sparse.vstack([gaps, gaps], format="csr")
        is_played = games > 0
        self.has_advantage = as_first.any() and not _is_in_span(
            both_sides[is_played], signs[is_played]
        )
        advantages = signs[:, None] if self.has_advantage else np.zeros((len(signs), 1))
        blocks = [[both_sides, advantages], [gaps[self._is_sweep], None], [None, np.ones((1, 1))]]
        self._design = sparse.block_array(blocks, format="csr")
        added = np.ones(self._is_sweep.sum() + 1)
        self._games = np.concatenate([games, added])
        self._points = np.concatenate([(self._by_side @ _HALVES[:3]).ravel(), added / 2])
        # A group's ratings may all shift, so the first of each is held at 0.
        self._held = np.zeros(count + 1)
        self._held[np.unique(self.groups, return_index=True)[1]] = 1

    def _chances(self, strengths: Array) -> Array:
        return (1 + np.tanh(self._design @ strengths / 2)) / 2

    def _curvature(self, chances: Array) -> Any:
        from scipy.sparse import diags_array

        weights = diags_array(self._games * chances * (1 - chances))
        return self._design.T @ weights @ self._design + diags_array(self._held)

    def most_likely(self) -> Array:
        """Newton's method. Steps are kept short, since a long one can overshoot."""
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import cg

        strengths = np.zeros(len(self._held))
        for _ in range(1000):
            chances = self._chances(strengths)
            surplus = self._design.T @ (self._points - self._games * chances)
            curvature = self._curvature(chances)
            scales = diags_array(1 / curvature.diagonal())
            step = cg(curvature, surplus, rtol=1e-8, atol=1e-12, M=scales)[0]
            longest = np.abs(self._design @ step).max()
            strengths += step / max(longest, 1)
            if longest < 1e-7:
                break
        return strengths

    def sensitivities(self, strengths: Array) -> Array:
        """How each strength moves with each column's surplus of points."""
        from scipy.linalg import inv

        curvature = self._curvature(self._chances(strengths)).toarray(order="F")
        return inv(curvature, overwrite_a=True).T  # it is symmetric, and rows are quicker to read

    def scatter(self, strengths: Array) -> Any:
        """The covariance of the columns' surpluses, as the games show it."""
        from scipy.sparse import diags_array

        chances, count = self._chances(strengths), len(self._results)
        variances = self._games * chances * (1 - chances)
        chances = chances[: 2 * count].reshape(2, count)
        model = variances[: 2 * count].reshape(2, count)
        games = self._by_side.sum(axis=(0, 2))
        prior = _PRIOR_GAMES * model / games
        seen = games * (_squares(self._by_side, chances) + prior) / (games + _PRIOR_GAMES)

        # What a pair's variance has beyond that of its two games is twice their covariance.
        pairs = np.array([it.pairs for it in self._results])
        paired = 2 * pairs.sum(axis=1)
        squares = _squares(pairs, chances.sum(axis=0)) + prior.sum(axis=0)
        of_pairs = games * squares / (paired + _PRIOR_GAMES)
        most = np.sqrt(seen.prod(axis=0))
        covariances = np.clip(paired / games * (of_pairs - seen.sum(axis=0)) / 2, -most, most)

        seen[:, self._is_sweep], covariances[self._is_sweep] = model[:, self._is_sweep], 0
        distinct = np.array([it.distinct_share for it in self._results])
        variances[: 2 * count] = (seen / distinct).ravel()
        variances[-1] = 0.5  # or an advantage that won every game would seem certain
        beside = np.zeros(len(variances) - count)
        beside[:count] = covariances / distinct
        rows = diags_array([beside, variances, beside], offsets=[-count, 0, count])
        return (self._design.T @ rows @ self._design).tocsr()


def _squares(counts: Array, expected: Array) -> Array:
    """The sum of the squared errors of the points that are counted along the last axis."""
    errors = _HALVES[: counts.shape[-1]] - expected[..., None]
    return (counts * errors**2).sum(axis=-1)


def _is_in_span(columns: Any, wanted: Array) -> bool:
    from scipy.sparse.linalg import lsqr

    weights = lsqr(columns, wanted, atol=1e-10, btol=1e-10, iter_lim=10 * len(wanted))[0]
    return bool(np.allclose(columns @ weights, wanted, atol=1e-4))
