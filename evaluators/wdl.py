"""The one curve from a score to the chances of a win, a draw and a loss."""

import math
from typing import NamedTuple

_MAX_EXPONENT = 500.0  # or `math.exp` could overflow
_LEAST_CHANCE = 0.001  # a certainty has no finite score


class Wdl(NamedTuple):
    """An ordered logistic model: a win is likelier than not from `draw_margin` up."""

    draw_margin: float
    spread: float

    @classmethod
    def unfitted(cls, clear_lead: int) -> "Wdl":
        """With no draws, and three wins in four at a score of `clear_lead`."""
        return cls(0.0, clear_lead / math.log(3))

    def chances(self, score: float) -> tuple[float, float, float]:
        win, loss = _win(self, score), _win(self, -score)
        return win, max(1 - win - loss, 0), loss

    def score_at(self, chance: float) -> int:
        return score_at(self, chance)


def score_at(wdl: Wdl, chance: float) -> int:
    """The inverse of `win_chance`, which is a quadratic equation in exp(score / spread)."""
    chance = min(max(chance, _LEAST_CHANCE), 1 - _LEAST_CHANCE)
    edge = abs(2 * chance - 1)
    slope = math.cosh(min(wdl.draw_margin / wdl.spread, 100.0)) * edge
    odds = (slope + math.sqrt(slope * slope + 4 * chance * (1 - chance))) / (1 - edge)
    return round(math.copysign(wdl.spread * math.log(odds), chance - 0.5))


def win_chance(wdl: Wdl, score: float) -> float:
    """A draw counts as half a win. Compiled."""
    return (1 + _win(wdl, score) - _win(wdl, -score)) / 2


def _win(wdl: Wdl, score: float) -> float:
    return 1 / (1 + math.exp(min((wdl.draw_margin - score) / wdl.spread, _MAX_EXPONENT)))
