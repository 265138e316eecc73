"""An optional part of a game: compiled code finds the move that a text names.

That makes long record files quick to read. `Game.parse_move` takes over wherever a text has no
pattern, or its pattern fits no move or several, so it alone explains errors.
"""

from typing import Any, TypeAlias

from ...jit.struct import Struct
from ..game import Position

Pattern: TypeAlias = tuple[int, int]  # (mask, bits): it fits if `move_facts(...) & mask == bits`
_EVERY_BIT = -1


class MovePatterns(Struct):
    def move_pattern(self, text: str) -> Pattern | None:
        """If just one legal move fits it, that must be the one that `parse_move` gives."""
        return None

    def move_facts(self, pos: Position, move: int) -> int:
        """What a text may say of the move. Compiled."""
        return move


class CellMoves(MovePatterns):
    """For a game whose moves are a cell's bit, or a pass."""

    def move_pattern(self: Any, text: str) -> Pattern | None:
        if cell := self.board.by_name.get(text.lower()):
            return _EVERY_BIT, cell.bit
        return (_EVERY_BIT, self.pass_move) if text.lower() == "pass" else None
