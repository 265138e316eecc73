"""Chess for endgame tables."""

from ...jit.bits import U64
from ...jit.memory import Array
from ..tablebase import PieceRules, Tablebase, TableRules
from .attacks import KING_ATTACKS, KNIGHT_ATTACKS, bishop_attacks, rook_attacks
from .position import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    Position,
    find_checkers,
    null_move,
    piece_of,
    target_of,
)

_KINDS = KING + 1
_LAST_PLY = 99  # of the fifty-move rule


class ChessTablebase(Tablebase):
    def table_rules(self) -> TableRules:
        pawn, king = PieceRules("P", rows=range(1, 7)), PieceRules("K", is_royal=True)
        return TableRules("chess", (pawn, *map(PieceRules, "NBRQ"), king), "all")

    def place(self, planes: Array, side: int) -> Position:
        own = other = none = U64(0)
        for kind in range(_KINDS):
            own |= planes[_KINDS * side + kind]
            other |= planes[_KINDS * (1 - side) + kind]
        queens = _of_both_sides(planes, QUEEN)
        pieces = (
            _of_both_sides(planes, PAWN),
            _of_both_sides(planes, KNIGHT),
            _of_both_sides(planes, BISHOP) | queens,
            _of_both_sides(planes, ROOK) | queens,
            _of_both_sides(planes, KING),
        )
        checkers = find_checkers(Position(*pieces, own, other, none, none, 0, side))
        return Position(*pieces, own, other, none, checkers, 0, side)

    def is_legal(self, pos: Position) -> bool:
        return find_checkers(null_move(pos)) == 0

    def is_reversible(self, pos: Position, move: int) -> bool:
        return (piece_of(move) != PAWN) & (pos.other >> target_of(move) & 1 == 0)

    def has_rights(self, pos: Position) -> bool:
        return pos.rights != 0

    def about_to_draw(self, pos: Position) -> Position:
        return Position(*pos[:9], _LAST_PLY, pos.plies)

    def origins(self, plane: int, square: int, empty: U64) -> U64:
        kind, reach = plane % _KINDS, U64(0)
        if kind == KING:
            reach = KING_ATTACKS[square]
        if kind == KNIGHT:
            reach = KNIGHT_ATTACKS[square]
        if (kind == BISHOP) | (kind == QUEEN):
            reach |= bishop_attacks(square, ~empty)
        if (kind == ROOK) | (kind == QUEEN):
            reach |= rook_attacks(square, ~empty)
        return reach & empty


def _of_both_sides(planes: Array, kind: int) -> U64:
    return U64(planes[kind] | planes[_KINDS + kind])
