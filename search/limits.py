"""What a search may spend."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real

from ..base.errors import InputError, brief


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
