"""The curve from a score to the chances of a win, a draw and a loss."""

import math
from typing import NamedTuple


class Wdl(NamedTuple):
    """An ordered logistic model: a win is likelier than not from `draw_margin` up."""

    draw_margin: float
    spread: float

    def chances(self, score: float) -> tuple[float, float, float]:
        win, loss = (
            (1 + math.tanh((lead - self.draw_margin) / (2 * self.spread))) / 2
            for lead in (score, -score)
        )
        return win, max(1 - win - loss, 0), loss
