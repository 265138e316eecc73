"""An optional part of a game that is won on points: an estimate of the final count."""

from typing import NamedTuple

from .state import State


class Estimate(NamedTuple):
    lead: float  # in points, for the first player
    deviation: float  # the standard deviation of the lead at the game's end
    ownership: list[float]  # for each of the board's cells: 1 is the first player's, -1 the other's


class Estimates:
    def estimate(self, state: State, playouts: int) -> Estimate | None:
        """The same state always gives the same estimate. It may wait for the compiler."""
        return None
