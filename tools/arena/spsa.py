"""Simultaneous perturbation stochastic approximation, from the results of pairs of games.

For each pair, every parameter moves a step up for one engine and a step down for the other, which
way by chance. Then all move a little towards the winner. The steps and the gain shrink with
Spall's exponents. They do not depend on the number of games, so a tuning can be made longer.
The result is an average of the later values, which has less noise than the last.

Pairs are played side by side, so each starts from the values of `lag` pairs before it. That is
fixed, whichever finishes first, and so neither timing nor an interruption changes the result.
"""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

_GAIN = 0.1  # steps, for each game by which a pair is won
_MAX_LAGGING_GAIN = 1.6  # of all the pairs under way; more would overshoot
_STEP_EXPONENT, _GAIN_EXPONENT = 0.101, 0.602
_SETTLING_PAIRS = 100  # over which neither shrinks much
_RECENCY = 3  # the average weighs each pair by its number to this power
_HISTORY_GROWTH = 1.02


class Parameter(NamedTuple):
    name: str
    start: float
    least: float
    most: float
    step: float  # by how much the first pairs try it higher and lower
    is_whole: bool

    def clipped(self, value: float) -> float:
        return min(max(value, self.least), self.most)

    def rounded(self, value: float) -> float:
        if self.is_whole:
            return round(self.clipped(value))
        return self.clipped(round(value, 3 - math.floor(math.log10(self.step))))


class Estimate(NamedTuple):
    """After so many pairs. Each list has a value for each parameter."""

    pairs: int
    recent: list[list[float]]  # after each of the last pairs, the latest last
    averages: list[float]
    history: list[tuple[int, list[float], list[float]]]  # some pairs, with values and averages

    def check(self, size: int) -> None:
        """Of one that was read. Raises ValueError or TypeError unless it has `size` parameters."""
        counts, values, averages = zip(*self.history, strict=True)
        rows = [self.averages, *self.recent, *values, *averages]
        has_counts = all(type(it) is int and it >= 0 for it in (self.pairs, *counts))
        has_rows = all(len(row) == size and all(map(math.isfinite, row)) for row in rows)
        if not (has_counts and has_rows and self.recent):
            raise ValueError


class Spsa:
    def __init__(self, parameters: Sequence[Parameter], seed: int) -> None:
        self._parameters, self._seed = parameters, seed

    def start(self) -> Estimate:
        values = [parameter.start for parameter in self._parameters]
        return Estimate(0, [values], values, [(0, values, values)])

    def _signs(self, pair: int) -> list[int]:
        return random.Random(f"signs {self._seed} {pair}").choices((-1, 1), k=len(self._parameters))

    def trial(self, now: Estimate, pair: int, lag: int) -> tuple[dict[str, float], ...]:
        """The two engines' values in a pair, from 0, that is less than `lag` ahead of `now`."""
        age = min(now.pairs - (pair + 1 - lag), len(now.recent) - 1)
        rng, first, second = random.Random(f"rounding {self._seed} {pair}"), {}, {}
        scale = (1 + pair / _SETTLING_PAIRS) ** -_STEP_EXPONENT
        moves = zip(self._parameters, now.recent[-1 - age], self._signs(pair), strict=True)
        for parameter, value, sign in moves:
            step = parameter.step * scale
            if parameter.is_whole:  # the two must differ, and are rounded up or down by chance
                step, value = max(step, 0.5), value + rng.random() - 0.5
            first[parameter.name] = parameter.rounded(value + sign * step)
            second[parameter.name] = parameter.rounded(value - sign * step)
        return first, second

    def after(self, now: Estimate, lead: int, lag: int) -> Estimate:
        """`lead` is the first engine's wins less its losses in the next pair."""
        gain = _GAIN * (1 + now.pairs / _SETTLING_PAIRS) ** -_GAIN_EXPONENT
        gain = min(gain, _MAX_LAGGING_GAIN / lag)
        moves = zip(self._parameters, now.recent[-1], self._signs(now.pairs), strict=True)
        values = [it.clipped(value + sign * lead * gain * it.step) for it, value, sign in moves]
        pairs, history = now.pairs + 1, now.history
        weight = (_RECENCY + 1) / (_RECENCY + pairs)
        averages = [old + weight * (it - old) for old, it in zip(now.averages, values, strict=True)]
        if pairs > _HISTORY_GROWTH * history[-1][0]:
            history = [*history, (pairs, values, averages)]
        return Estimate(pairs, [*now.recent, values][-lag:], averages, history)
