"""Elo with its confidence interval, and the SPRT, by fishtest's formulas.

Counts run from worst to best: trinomial for single games, pentanomial for pairs. The two games of a
pair share an opening and are not independent, so pairs are the sample where there are any.
"""

import functools
import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Literal, NamedTuple

from ...base.errors import InputError

Z95 = NormalDist().inv_cdf(0.975)
_NORMALIZED_ELO = 800 / math.log(10)  # for a lead of one standard deviation a game
_ZERO_COUNT = 1e-3  # replaces a count of zero in a likelihood


def elo_of(score: float) -> float:
    if not 0 < score < 1:
        return math.inf if score >= 1 else -math.inf
    return 400 * math.log10(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def _values(counts: Sequence[float]) -> list[float]:
    return [index / (len(counts) - 1) for index in range(len(counts))]


def _mean_and_deviation(counts: Sequence[float]) -> tuple[float, float]:
    weighted = list(zip(counts, _values(counts), strict=True))
    mean = sum(count * value for count, value in weighted) / sum(counts)
    variance = sum(count * (value - mean) ** 2 for count, value in weighted) / sum(counts)
    return mean, math.sqrt(variance)


def _games_per_sample(counts: Sequence[float]) -> int:
    return len(counts) // 2


class ScoreEstimate(NamedTuple):
    """Scores are from 0 to 1, and `low` to `high` is the 95% interval."""

    games: int
    score: float
    low: float
    high: float
    normalized_elo: float | None

    @property
    def elo(self) -> float:
        """A clean sweep counts as if one more game had been drawn, which keeps it finite."""
        if 0 < self.score < 1:
            return elo_of(self.score)
        return elo_of((self.score * self.games + 0.5) / (self.games + 1))

    @property
    def elo_bounds(self) -> tuple[float, float]:
        return elo_of(self.low), elo_of(self.high)

    @property
    def error(self) -> float:
        """Half the interval's width in Elo. An open end is cut off near 100%."""
        edge = min(1e-3, 0.1 / (self.games + 1))
        return (elo_of(min(self.high, 1 - edge)) - elo_of(max(self.low, edge))) / 2

    @property
    def los(self) -> float:
        """The likelihood of superiority."""
        half_width = self.score - self.low if self.score > 0.5 else self.high - self.score
        return NormalDist().cdf(Z95 * (self.score - 0.5) / half_width)


def estimate(
    outcomes: Sequence[int], pairs: Sequence[int] = (), distinct: float = 1
) -> ScoreEstimate:
    """From the counts of losses, draws and wins. The variance is that of `pairs`, if given.

    `distinct` is the share of the games that are not repeats, which scales the sample size.
    """
    games = sum(outcomes)
    if not games:
        return ScoreEstimate(0, 0.5, 0, 1, None)
    counts = pairs if sum(pairs) else outcomes
    score = _mean_and_deviation(outcomes)[0]
    deviation = _mean_and_deviation(counts)[1] * math.sqrt(_games_per_sample(counts))
    half_width = Z95 * deviation / math.sqrt(games * distinct)
    # The normal approximation is too narrow for a short or one-sided match. So widen it to the
    # Clopper-Pearson bound for an outcome that has not occurred.
    unseen = 1 - 0.025 ** (1 / (sum(counts) * distinct))
    low = max(min(score - half_width, score * (1 - unseen)), 0)
    high = min(max(score + half_width, score + (1 - score) * unseen), 1)
    normalized = _NORMALIZED_ELO * (score - 0.5) / deviation if deviation > 1e-9 else None
    return ScoreEstimate(games, score, low, high, normalized)


class Sprt(NamedTuple):
    """The sequential probability ratio test of `elo0` (H0) against `elo1` (H1)."""

    elo0: float
    elo1: float
    alpha: float = 0.05
    beta: float = 0.05
    model: Literal["normalized", "logistic"] = "normalized"

    def check(self) -> None:
        if self.model not in ("normalized", "logistic"):
            raise InputError("the SPRT's model must be normalized or logistic")
        most = 200 if self.model == "normalized" else 1000
        if not -most <= self.elo0 < self.elo1 <= most:
            raise InputError(f"the SPRT needs elo0 below elo1, both from -{most} to {most}")
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise InputError("the SPRT's alpha and beta must lie between 0 and 0.5")

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, counts: Sequence[float]) -> float:
        """The generalised log-likelihood ratio of H1 to H0."""
        return _llr(self, tuple(counts)) if sum(counts) else 0

    def verdict(self, counts: Sequence[float]) -> str | None:
        llr, (lower, upper) = self.llr(counts), self.bounds
        if llr >= upper:
            return "H1"
        return "H0" if llr <= lower else None


@functools.lru_cache(maxsize=1)  # the verdict and the progress both ask after each game
def _llr(test: Sprt, counts: tuple[float, ...]) -> float:
    seen = [count or _ZERO_COUNT for count in counts]
    fit = _fit_normalized if test.model == "normalized" else _fit_logistic
    fits = zip(seen, fit(seen, test.elo0), fit(seen, test.elo1), strict=True)
    return sum(count * math.log(second / first) for count, first, second in fits)


def _constrained_mle(counts: Sequence[float], excess: Sequence[float]) -> list[float]:
    """The maximum-likelihood probabilities under which `excess` averages zero.

    It solves for the Lagrange multiplier of that constraint.
    """
    from scipy.optimize import brentq

    shares = [(count / sum(counts), it) for count, it in zip(counts, excess, strict=True)]
    multiplier = brentq(
        lambda x: sum(share * it / (1 + x * it) for share, it in shares),
        (-1 + 1e-14) / max(excess),
        (-1 + 1e-14) / min(excess),
        xtol=1e-15,
        maxiter=500,
    )
    return [share / (1 + multiplier * it) for share, it in shares]


def _fit_logistic(counts: Sequence[float], elo: float) -> list[float]:
    return _constrained_mle(counts, [value - score_of(elo) for value in _values(counts)])


def _fit_normalized(counts: Sequence[float], elo: float) -> list[float]:
    """The constraint is not linear, so it is linearised about the last fit, and iterated."""
    t_value = elo / _NORMALIZED_ELO * math.sqrt(_games_per_sample(counts))
    probabilities = [1 / len(counts)] * len(counts)
    for _ in range(10):
        mean, deviation = _mean_and_deviation(probabilities)
        excess = [
            value - 0.5 - t_value * (deviation + (value - mean) ** 2 / deviation) / 2
            for value in _values(counts)
        ]
        if not min(excess) < 0 < max(excess):
            break
        before, probabilities = probabilities, _constrained_mle(counts, excess)
        if math.dist(before, probabilities) < 1e-9:
            break
    return probabilities
