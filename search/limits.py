"""What a search may spend, and how much of a clock one move gets."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

from ..base.errors import InputError, brief

DEFAULT_SECONDS = 1.0


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Times are seconds. None is no limit, and zero is one. With none at all: about a second."""

    depth: int | None = None
    nodes: int | None = None
    movetime: float | None = None
    clock: float | None = None  # what the mover has left
    increment: float = 0  # added after the move
    moves_to_go: int | None = None  # until the clock is refilled
    mate: int | None = None  # look for a win in so many moves
    infinite: bool = False  # answer only when stopped
    searchmoves: Sequence[int | str] = ()  # moves or their texts; empty allows every move

    def __post_init__(self) -> None:
        for name in "depth", "nodes", "movetime", "clock", "increment", "moves_to_go", "mate":
            value = getattr(self, name)
            if value is not None and (not isinstance(value, Real) or math.isnan(value)):
                raise InputError(f"the limit {name} must be a number, not {brief(repr(value))}")
        moves = self.searchmoves.split() if isinstance(self.searchmoves, str) else self.searchmoves
        if not isinstance(moves, Iterable):
            raise InputError(f"searchmoves must be a list of moves, not {brief(repr(moves))}")
        object.__setattr__(self, "searchmoves", tuple(moves))

    @property
    def is_timed(self) -> bool:
        return not self.infinite and (
            self.movetime is not None
            or self.clock is not None
            or (self.depth is None and self.nodes is None and self.mate is None)
        )


class Budget(NamedTuple):
    soft: float  # start no new work after this
    hard: float  # stop wherever the search is


def allot(limits: Limits, moves_to_plan_for: int, overhead: float) -> Budget:
    """`overhead` is what a move loses between our answer and the controller's clock."""
    if not limits.is_timed:
        return Budget(math.inf, math.inf)
    soft = hard = math.inf
    if limits.clock is not None:
        usable = max(limits.clock - overhead, 0)
        moves = max(min(limits.moves_to_go or moves_to_plan_for, moves_to_plan_for), 1)
        share = usable / moves + 0.8 * max(limits.increment, 0)
        # The increment comes only after the move, so it never raises this ceiling.
        hard = min(3 * share, 0.6 * usable)
        # A depth takes about as long as all before it, so the last one starts early.
        soft = min(0.6 * share, hard)
    if limits.movetime is not None or limits.clock is None:
        fixed = DEFAULT_SECONDS if limits.movetime is None else max(limits.movetime, 0)
        hard = min(hard, fixed - min(overhead, 0.05 * fixed))
    return Budget(min(soft, hard), hard)
