"""Draughts for endgame tables."""

from typing import TYPE_CHECKING

from ...jit.bits import U64, popcount, unsigned
from ...jit.memory import Array
from ..tablebase import PieceRules, Tablebase, TableRules
from .bitboards import Position, king_steps
from .draws import NO_LIMIT
from .variants import SECTION_64, Variant


class DraughtsTablebase(Tablebase):
    if TYPE_CHECKING:  # `Draughts` has these

        @property
        def variant(self) -> str: ...
        @property
        def rules(self) -> Variant: ...
        def position_of(self, own: U64, other: U64, kings: U64, side: int) -> Position: ...

    def table_rules(self) -> TableRules:
        name = "draughts" if self.variant == "international" else self.variant
        return TableRules(name, (PieceRules("M", rows=range(1, self.rules.size)), PieceRules("K")))

    def place(self, planes: Array, side: int) -> Position:
        own = U64(planes[2 * side] | planes[2 * side + 1])
        other = U64(planes[2 - 2 * side] | planes[3 - 2 * side])
        return self.position_of(own, other, U64(planes[1] | planes[3]), side)

    def is_reversible(self, pos: Position, move: int) -> bool:
        return unsigned(move) & (pos.other | pos.own & ~pos.kings) == 0

    def has_one_count(self, pos: Position) -> bool:
        """Under Section 64, a man's move may restart the count of king moves but not the others."""
        return self.rules.draw_rules != SECTION_64 or popcount(pos.own | pos.other) <= 3

    def about_to_draw(self, pos: Position) -> Position:
        return Position(
            pos.own,
            pos.other,
            pos.kings,
            self.rules.max_king_plies - 1,
            NO_LIMIT if pos.plies_left == NO_LIMIT else 1,
            NO_LIMIT if pos.diagonal_plies_left == NO_LIMIT else 1,
            pos.side,
        )

    def origins(self, plane: int, square: int, empty: U64) -> U64:
        return king_steps(self.rules, square, empty)
