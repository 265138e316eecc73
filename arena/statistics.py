"""What a score says: Elo with its interval, and the sequential test.

Counts run from worst to best: three for single games, or five for pairs of games. The two games
of a pair share an opening, so they are not independent, and pairs are the honest sample.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Literal, NamedTuple

from ..base.errors import InputError

_Z95 = NormalDist().inv_cdf(0.975)
_NORMALIZED_ELO = 800 / math.log(10)  # for a lead of one standard deviation a game
_UNSEEN = 1e-3  # stands for a count of zero in a likelihood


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


def _games_in_a_sample(counts: Sequence[float]) -> int:
    return len(counts) // 2


class Estimate(NamedTuple):
    """Scores are from 0 to 1, and `low` to `high` is the 95% interval."""

    games: int
    score: float
    low: float
    high: float
    normalized_elo: float | None

    @property
    def elo(self) -> float:
        """A clean sweep counts as if one more game had been drawn, which keeps it finite."""
        edge = 0.5 / (self.games + 1)
        return elo_of(self.score if 0 < self.score < 1 else abs(self.score - edge))

    @property
    def error(self) -> float:
        """Half the interval's width in Elo. An open end is cut off near 100%."""
        edge = min(1e-3, 0.1 / (self.games + 1))
        return (elo_of(min(self.high, 1 - edge)) - elo_of(max(self.low, edge))) / 2

    @property
    def superiority(self) -> float:
        """The likelihood of being the stronger."""
        reach = self.score - self.low if self.score > 0.5 else self.high - self.score
        return NormalDist().cdf(_Z95 * (self.score - 0.5) / reach)


def estimate(outcomes: Sequence[int], pairs: Sequence[int] = (), distinct: float = 1) -> Estimate:
    """From losses, draws and wins; the spread is that of the `pairs`, if there are any.

    Only the share `distinct` of the games is evidence. The others repeat them.
    """
    games = sum(outcomes)
    if not games:
        return Estimate(0, 0.5, 0, 1, None)
    counts = pairs if sum(pairs) else outcomes
    score = _mean_and_deviation(outcomes)[0]
    deviation = _mean_and_deviation(counts)[1] * math.sqrt(_games_in_a_sample(counts))
    reach = _Z95 * deviation / math.sqrt(games * distinct)
    # A short or one-sided match shows too little spread. An outcome with this chance would go
    # unseen one time in forty, so the interval must leave room for it.
    unseen = 1 - 0.025 ** (1 / (sum(counts) * distinct))
    low = max(min(score - reach, score * (1 - unseen)), 0)
    high = min(max(score + reach, score + (1 - score) * unseen), 1)
    normalized = _NORMALIZED_ELO * (score - 0.5) / deviation if deviation > 1e-9 else None
    return Estimate(games, score, low, high, normalized)


class Sprt(NamedTuple):
    """Is the difference `elo0` (H0) or `elo1` (H1)? `alpha` and `beta` are the risks of error."""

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
        """The log of the ratio between the best likelihoods that H1 and H0 can reach."""
        if not sum(counts):
            return 0
        seen = [count or _UNSEEN for count in counts]
        fit = _fit_normalized if self.model == "normalized" else _fit_logistic
        chances = zip(seen, fit(seen, self.elo0), fit(seen, self.elo1), strict=True)
        return sum(count * math.log(second / first) for count, first, second in chances)

    def verdict(self, counts: Sequence[float]) -> str | None:
        llr, (lower, upper) = self.llr(counts), self.bounds
        return "H1" if llr >= upper else "H0" if llr <= lower else None


def _likeliest(counts: Sequence[float], excess: Sequence[float]) -> list[float]:
    """The chances that best explain `counts` among those under which `excess` averages zero."""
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
    return _likeliest(counts, [value - score_of(elo) for value in _values(counts)])


def _fit_normalized(counts: Sequence[float], elo: float) -> list[float]:
    """The lead is a multiple of the deviation, which is made linear about the last fit."""
    lead = elo / _NORMALIZED_ELO * math.sqrt(_games_in_a_sample(counts))
    chances = [1 / len(counts)] * len(counts)
    for _ in range(10):
        mean, deviation = _mean_and_deviation(chances)
        excess = [
            value - 0.5 - lead * (deviation + (value - mean) ** 2 / deviation) / 2
            for value in _values(counts)
        ]
        if not min(excess) < 0 < max(excess):
            break
        before, chances = chances, _likeliest(counts, excess)
        if math.dist(before, chances) < 1e-9:
            break
    return chances
