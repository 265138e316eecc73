"""An optional part of a game: what lets alpha-beta prune as chess engines do."""

from typing import Any, ClassVar

from ...jit.bits import U64
from ...jit.struct import Struct
from ..game import Position, default_move_key

PIECE_TO_KEYS, CAPTURE_KEYS, EXPOSURES = 1 << 9, 1 << 11, 4
NO_CAPTURE = -1


class Tactics(Struct):
    """All but `after_null_move` are compiled."""

    null_move_texts: ClassVar[tuple[str, ...]] = ()  # in capitals; the first is the one written

    def piece_to(self, move: int) -> int:
        """For continuation history: the moving piece and its target, below PIECE_TO_KEYS."""
        return default_move_key(move) % PIECE_TO_KEYS

    def capture_key(self, pos: Position, move: int) -> int:
        """For capture history: the piece, its target and its victim. NO_CAPTURE for other moves."""
        return NO_CAPTURE

    def threats(self, pos: Position) -> U64:
        """For threat history: the cells that the opponent attacks."""
        return U64(0)

    def exposure(self, threats: U64, move: int) -> int:
        """Below EXPOSURES: whether the move leaves a threatened cell, and whether it enters one."""
        return 0

    def see_below(self, pos: Position, move: int, threshold: int) -> bool:
        """Static exchange evaluation: whether the move wins less than `threshold` hundredths."""
        return False

    def correction_keys(self, pos: Position) -> tuple[U64, U64, U64]:
        """For correction history: hashes of three parts of the position, the first its pawns."""
        return U64(0), U64(0), U64(0)

    def allows_null_move(self, pos: Position) -> bool:
        """Whether zugzwang is unlikely, so that null-move pruning is sound."""
        return False

    def null_move(self, pos: Position) -> Any:
        """The position with the other side to move, and no reversible plies."""
        return pos

    def after_null_move(self, pos: Position) -> Any:
        """The same for a null move in a record, which keeps the counters running."""
        return self.null_move(pos)
