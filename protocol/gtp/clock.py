"""One player's clock, with byo-yomi. We keep it ourselves, since `time_left` is optional."""

from dataclasses import replace
from typing import NamedTuple

from ...search.limits import Limits


class TimeSettings(NamedTuple):
    main: float
    period: float = 0  # of byo-yomi; with none, it is sudden death
    stones: int = 0  # to play in each period
    is_japanese: bool = False  # then `time_left` counts periods, not stones
    increment: float = 0  # Fischer's, added after each move


class Clock:
    def __init__(self, settings: TimeSettings | None = None) -> None:
        self.settings = settings
        self._seconds: float | None = None  # of main time, or of this period
        self._stones = 0  # still to play in this period; 0 in main time
        if settings:
            self.set(settings.main, 0)

    def set(self, seconds: float, stones: int) -> None:
        settings = self.settings
        if settings and settings.is_japanese:
            stones = min(stones, 1)
        if settings and settings.period and seconds <= 0 and stones <= 0:
            seconds, stones = settings.period, settings.stones
        self._seconds, self._stones = seconds, max(stones, 0)

    def spend(self, seconds: float) -> None:
        """Charge the time of one move."""
        if self._seconds is None:
            return
        left, stones, settings = self._seconds - seconds, self._stones, self.settings
        if settings:
            left += settings.increment
        if not stones and left < 0 and settings and settings.period:
            left, stones = left + settings.period, settings.stones
        if stones == 1 and settings and settings.period:
            self.set(settings.period, settings.stones)
        else:
            self.set(left, max(stones - 1, 0))

    def applied_to(self, limits: Limits) -> Limits:
        if self._seconds is None or limits.clock is not None:
            return limits
        if self._stones:
            return replace(limits, clock=self._seconds, moves_to_go=self._stones)
        settings = self.settings
        if settings and settings.increment:
            return replace(limits, clock=self._seconds, increment=settings.increment)
        # Running out of main time does not lose, so add one move's share of byo-yomi.
        spare = settings.period / settings.stones if settings and settings.period else 0
        return replace(limits, clock=self._seconds + spare, increment=spare)
