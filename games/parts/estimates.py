"""An optional part of a game that is won on points: the final count, as it is foreseen."""

from collections.abc import Callable
from typing import NamedTuple

from ...jit.call import Call
from ..state import State


class CountEstimate(NamedTuple):
    lead: float  # in points, for the first player
    deviation: float  # the standard deviation of the lead at the game's end
    ownership: list[float]  # for each of the board's cells: 1 is the first player's, -1 the other's


class Closing(NamedTuple):
    """What a search may play, if the game is to end with a true count."""

    moves: list[int]  # to choose from: no pass, while a count would come too early
    preferred: list[int]  # those that finish a settled game; played unless they lose win rate


class Estimates:
    def estimate(self, state: State, playouts: int) -> CountEstimate | None:
        """The same state always gives the same estimate. It may wait for the compiler."""
        return None

    def closing(self, state: State, moves: list[int], is_halted: Callable[[], bool]) -> Closing:
        """For a search among `moves`. It never waits for the compiler, and hurries if halted."""
        return Closing(moves, [])

    def is_far_from_the_end(self, state: State, estimate: CountEstimate) -> bool:
        """By a net's estimate. If so, no pass is wanted, and `closing` need not spend its time."""
        return False

    def estimating_calls(self) -> list[Call]:
        """What to compile for these."""
        return []
