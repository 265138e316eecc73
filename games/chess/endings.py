"""Endgame knowledge that a linear evaluation lacks: known wins, and scaling of drawish endings."""

from ...jit.bits import U64, lowest, popcount
from ...jit.marks import routine
from .attacks import DARK_SQUARES, FILE_A, FILE_H, distance, on_both_colours
from .position import Position

_MAX_ENDGAME_PIECES = 6  # with the kings, and without the pawns
_KNOWN_WIN = 1000
_CORNER_STEP = 150  # more than the search's margins, or it prunes the moves that make progress
_CLOCK_SCALE = 200  # the score halves as the halfmove clock reaches 100


def adjusted_score(pos: Position, score: int) -> int:
    # The clock does not scale these: its steps would drown those of driving the king.
    if _is_lone(pos.own) and _can_mate(pos, pos.other):
        return -_against_lone_king(pos, pos.other, pos.own)
    if _is_lone(pos.other) and _can_mate(pos, pos.own):
        return _against_lone_king(pos, pos.own, pos.other)
    if score and popcount((pos.own | pos.other) ^ pos.pawns) <= _MAX_ENDGAME_PIECES:
        lead = _scaled_lead(pos, abs(score), score > 0)
        score = lead if score > 0 else -lead
    size = abs(score) * (_CLOCK_SCALE - min(pos.clock, 100)) // _CLOCK_SCALE
    return size if score > 0 else -size


def _is_lone(pieces: U64) -> bool:
    return not pieces & (pieces - 1)


def _can_mate(pos: Position, pieces: U64) -> bool:
    """Whether `pieces` can force mate without pawns."""
    return _non_pawn_material(pos, pieces) >= 5 and (pieces & (pos.diagonal | pos.straight)) != 0


@routine
def _against_lone_king(pos: Position, strong: U64, weak: U64) -> int:
    """KXK. It ignores the evaluator, whose training may never have seen such an ending."""
    material = _non_pawn_material(pos, strong) + popcount(pos.pawns)
    return _KNOWN_WIN + 100 * material + _mop_up(pos, strong, weak)


@routine
def _scaled_lead(pos: Position, lead: int, mover_leads: bool) -> int:
    strong, weak = (pos.own, pos.other) if mover_leads else (pos.other, pos.own)
    material, opposing = _non_pawn_material(pos, strong), _non_pawn_material(pos, weak)
    pawns, bishops = pos.pawns & strong, pos.diagonal & strong
    if not pawns:
        return lead // 16 if not _can_mate(pos, strong) or material - opposing <= 3 else lead
    has_bishop_at_most = material <= 3 and material == 3 * popcount(bishops)
    if has_bishop_at_most and (not pawns & ~FILE_A or not pawns & ~FILE_H):
        is_white = mover_leads == ((pos.plies & 1) == 0)
        corner = (lowest(pawns) & 7) + (56 if is_white else 0)
        colour = DARK_SQUARES if (DARK_SQUARES >> corner) & 1 else ~DARK_SQUARES
        if not bishops & colour and distance(lowest(weak & pos.kings), corner) <= 1:
            return lead // 16  # rook's pawns, with the wrong bishop or none
    if material == opposing == 3 and popcount(pos.diagonal & DARK_SQUARES) == 1 and not pos.knights:
        return lead * min(2 + popcount(pawns), 6) // 8  # bishops of opposite colours
    return lead


def _non_pawn_material(pos: Position, pieces: U64) -> int:
    """In pawns. A queen is on both slider bitboards, so it counts 3 + 5 + 1."""
    queens = popcount(pieces & pos.diagonal & pos.straight)
    minors = popcount(pieces & (pos.knights | pos.diagonal))
    return 3 * minors + 5 * popcount(pieces & pos.straight) + queens


def _mop_up(pos: Position, strong: U64, weak: U64) -> int:
    """Drive the lone king to the edge; with bishops of one colour, to a corner of that colour."""
    king = lowest(weak)
    file, rank = king & 7, king >> 3
    closeness = 7 - distance(king, lowest(strong & pos.kings))
    if pos.straight or on_both_colours(pos.diagonal):
        return 20 * closeness + 15 * (abs(2 * file - 7) + abs(2 * rank - 7))
    from_diagonal = abs(7 - file - rank) if pos.diagonal & DARK_SQUARES else abs(file - rank)
    score = 20 * closeness + _CORNER_STEP * (from_diagonal - 4)
    if pos.knights:  # it must guard the squares by which the king slips along the edge
        score -= 10 * distance(king, lowest(pos.knights))
    return score
