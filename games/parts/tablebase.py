"""An optional part of a game: what endgame tables need to number and solve its small positions.

It suits a game of pieces on a `Board`, where the sides alternate and the outcome has no margin.
A move is either reversible, or it captures, promotes or advances a piece towards row 0, as its
owner sees the board.
"""

from typing import NamedTuple

from ...jit.bits import U64
from ...jit.memory import Array
from ...jit.struct import Struct
from ..board import Symmetry
from ..game import Position


class PieceRules(NamedTuple):
    letter: str  # in a table's name
    rows: range | None = None  # for a piece that only advances: where the first player's may stand
    is_royal: bool = False  # each side has exactly one


class TableRules(NamedTuple):
    name: str  # begins each file's name; games that share it share their tables
    pieces: tuple[PieceRules, ...]  # as in `Board.pieces`
    symmetry: Symmetry = "none"  # once no rights are left; pieces that advance keep only "mirror"


class Tablebase(Struct):
    """All but `table_rules` are compiled."""

    def table_rules(self) -> TableRules:
        raise NotImplementedError

    def place(self, planes: Array, side: int) -> Position:
        """`set_up` with no checks. No plies are counted towards a draw yet."""
        raise NotImplementedError

    def is_legal(self, pos: Position) -> bool:
        """Whether a position that `place` gave may occur."""
        return True

    def is_reversible(self, pos: Position, move: int) -> bool:
        """Whether `reversible_plies` goes on after the move. It spares playing most moves."""
        raise NotImplementedError

    def has_rights(self, pos: Position) -> bool:
        """Whether there are moves that the planes and the side do not show, such as castling."""
        return False

    def has_one_count(self, pos: Position) -> bool:
        """Whether `plies_to_draw` is one count from here on, which a move restarts or runs on.

        If so, a win that takes too long is a draw; if not, the tables have no result for it.
        The answer must depend on the material alone.
        """
        return True

    def about_to_draw(self, pos: Position) -> Position:
        """The position with one ply left on each count towards a draw by rule."""
        return pos

    def origins(self, plane: int, square: int, empty: U64) -> U64:
        """The empty squares from which a piece that does not advance could have come to `square`.

        Between two legal positions, each such move must be legal, unless no reversible move is.
        """
        raise NotImplementedError
