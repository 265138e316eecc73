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

    def progress(self, used: "Budget") -> tuple[float, float | None]:
        """What is `used` of the first limit that is set, and that limit; or the games so far."""
        limited = ((min(done, most), most) for done, most in zip(used, self, strict=True))
        return next((it for it in limited if it[1] < math.inf), (used.games, None))
