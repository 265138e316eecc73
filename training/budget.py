"""When a training stops."""

import math
from typing import NamedTuple, Self


class Budget(NamedTuple):
    """Limits for a whole training, so what it did before it was resumed counts too."""

    games: float = math.inf
    seconds: float = math.inf
    rounds: float = math.inf  # or generations

    @classmethod
    def of(cls, games: int | None, minutes: float | None, rounds: int | None = None) -> Self:
        """None is no limit."""
        return cls(games or math.inf, 60 * (minutes or math.inf), rounds or math.inf)
