"""An optional part of a game: what it knows about its endings. Margins are in hundredths."""

import math
from typing import ClassVar, NamedTuple, Protocol

from ...jit.bits import U64
from ...jit.memory import Array
from ...jit.struct import Struct
from ..game import Position

UNBOUNDED = 1 << 24
CACHE_BITS = 11  # of an index into `solver_cache`, which must fit the processor's nearest caches


class Bounds(NamedTuple):
    lower: int  # proven bounds on the final margin, or UNBOUNDED
    upper: int
    move_key: int  # the best move of any earlier search, or -1


class SolverContext(Protocol):
    """What the search lends to a game's exact solver."""

    nodes: int  # add one for each position made

    @property
    def moves(self) -> Array:
        """Scratch: a row for each ply. Rows above the solver's first ply are in use."""

    @property
    def solver_cache(self) -> Array:
        """[index, three words]: the solver's own, for one thread. A new game fills it with 0."""

    def is_halted(self) -> bool:
        """Once true, return at once and store nothing."""

    def prefetch(self, key: U64) -> None: ...

    def probe(self, key: U64) -> Bounds: ...

    def store(self, key: U64, plies: int, margin: int, is_lower: bool, move_key: int) -> None:
        """`plies` to the end is the entry's depth in the transposition table."""

    def estimate(self, pos: Position) -> int:
        """The mover's final margin, as the evaluator predicts it; 0 if it predicts none."""


class Endgame(Struct):
    """All are compiled."""

    has_solver: ClassVar[bool] = False
    margin_step: ClassVar[int] = 1  # every final margin is a multiple of it

    def adjusted_score(self, pos: Position, score: int) -> int:
        """The evaluator's `score`, scaled down in drawn endings and raised in won ones."""
        return score

    def plies_left(self, pos: Position) -> int:
        """A depth that is sure to reach the end of the game."""
        return 1 << 30

    def is_free(self, pos: Position, move: int) -> bool:
        """Whether the move uses up no depth, as a forced pass. A line of free moves must end."""
        return False

    def solving_nodes(self, pos: Position) -> float:
        """Roughly what a search to the end costs. Deepening skips ahead when it nears that."""
        return math.inf

    def solve(self, context: SolverContext, pos: Position, needed: int, ply: int) -> int:
        """With `has_solver`: a bound on the final margin that shows whether it reaches `needed`."""
        return 0
