"""Endings that a sum of weights cannot judge: sure wins, and leads that do not win."""

from ...jit.bits import U64, lowest, popcount
from ...jit.marks import routine
from .attacks import DARK_SQUARES, FILE_A, FILE_H, steps
from .position import Position

_FEW_PIECES = 6  # with the kings, and without the pawns
_SURE_WIN = 1000
_FADES_OVER = 200  # plies: a lead is worth half when the fifty-move rule is reached


def corrected(pos: Position, score: int) -> int:
    size = abs(score)
    if size and popcount((pos.own | pos.other) ^ pos.pawns) <= _FEW_PIECES:
        size = _lead_in_ending(pos, size, score > 0)
    size = size * (_FADES_OVER - min(pos.clock, 100)) // _FADES_OVER
    return size if score > 0 else -size


@routine
def _lead_in_ending(pos: Position, lead: int, mover_leads: bool) -> int:
    strong, weak = (pos.own, pos.other) if mover_leads else (pos.other, pos.own)
    force, defence = _force(pos, strong), _force(pos, weak)
    pawns, bishops = pos.pawns & strong, pos.diagonal & strong
    is_helpless = force < 5 or strong & ~(pos.pawns | pos.kings | pos.knights) == 0
    if popcount(weak) == 1 and not is_helpless:
        return _SURE_WIN + 100 * (force + popcount(pawns)) + _cornering(pos, strong, weak)
    if not pawns:
        return lead // 16 if is_helpless or force - defence <= 3 else lead
    if force == 3 * popcount(bishops) <= 3 and (not pawns & ~FILE_A or not pawns & ~FILE_H):
        is_white = mover_leads == (pos.plies & 1 == 0)
        corner = (lowest(pawns) & 7) + 56 * is_white
        colour = DARK_SQUARES if DARK_SQUARES >> corner & 1 else ~DARK_SQUARES
        if not bishops & colour and steps(lowest(weak & pos.kings), corner) <= 1:
            return lead // 16
    if force == defence == 3 and popcount(pos.diagonal & DARK_SQUARES) == 1 and not pos.knights:
        return lead * min(2 + popcount(pawns), 6) // 8  # bishops of opposite colours
    return lead


def _force(pos: Position, army: U64) -> int:
    """The pieces' worth in pawns. A queen counts as a bishop, a rook and one more."""
    queens = popcount(army & pos.diagonal & pos.straight)
    minors = popcount(army & (pos.knights | pos.diagonal))
    return 3 * minors + 5 * popcount(army & pos.straight) + queens


def _cornering(pos: Position, strong: U64, weak: U64) -> int:
    """Drive the lone king to the edge; with no rook or queen, to a corner of a bishop's colour."""
    king = lowest(weak)
    file, rank = king & 7, king >> 3
    closeness = 7 - steps(king, lowest(strong & pos.kings))
    if strong & pos.straight:
        return 20 * closeness + 15 * (abs(2 * file - 7) + abs(2 * rank - 7))
    from_diagonal = abs(7 - file - rank) if pos.diagonal & DARK_SQUARES else abs(file - rank)
    return 20 * closeness + 50 * from_diagonal
