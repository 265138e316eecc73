"""The draw rules of endings. Limits are in plies."""

from ...jit.bits import U64, popcount
from .bitboards import Position, bit_at
from .variants import FMJD, SECTION_64, Variant

NO_LIMIT = 999

_LONG_DIAGONAL = U64(sum(1 << bit_at(row, 7 - row) for row in range(8)))


def ending_limit(rules: Variant, own: U64, other: U64, kings: U64) -> int:
    """How long play may last with this material. Each limit needs a king on both sides."""
    pieces = popcount(own | other)
    if pieces > 7 or not (own & kings and other & kings):
        return NO_LIMIT
    if rules.draw_rules == SECTION_64:
        return 10 if pieces <= 3 else (60 if pieces <= 5 else 120)
    if rules.draw_rules == FMJD and pieces <= 4 and min(popcount(own), popcount(other)) == 1:
        return 10 if pieces <= 3 else 32
    return NO_LIMIT


def diagonal_limit(rules: Variant, own: U64, other: U64, kings: U64) -> int:
    """For three pieces with a king, against a lone king that has the long diagonal to itself."""
    if rules.draw_rules != SECTION_64 or popcount(own | other) != 4:
        return NO_LIMIT
    holder = (own | other) & _LONG_DIAGONAL
    lone = own if popcount(own) == 1 else other if popcount(other) == 1 else U64(0)
    return 10 if holder == lone and lone & kings and kings != lone else NO_LIMIT


def limits_after(
    rules: Variant, before: Position, own: U64, other: U64, kings: U64
) -> tuple[int, int]:
    """`plies_left` and `diagonal_plies_left`, after a move that leaves these pieces."""
    plies_left = ending_limit(rules, own, other, kings)
    if plies_left == NO_LIMIT:
        return NO_LIMIT, NO_LIMIT
    if not _restarts_count(rules, before, own | other, kings):
        plies_left = min(plies_left, before.plies_left - 1)
    on_diagonal = diagonal_limit(rules, own, other, kings)
    if on_diagonal != NO_LIMIT:
        on_diagonal = min(on_diagonal, before.diagonal_plies_left - 1)
    return plies_left, on_diagonal


def _restarts_count(rules: Variant, before: Position, pieces: U64, kings: U64) -> bool:
    """Only under Section 64 does a capture or a new king give more time, above three pieces."""
    count = popcount(before.own | before.other)
    has_changed = popcount(pieces) != count or popcount(kings) != popcount(before.kings)
    return rules.draw_rules == SECTION_64 and count > 3 and has_changed


def plies_to_draw(rules: Variant, pos: Position) -> int:
    plies = min(rules.max_king_plies - pos.king_plies, pos.plies_left)
    return min(plies, pos.diagonal_plies_left) if rules.draw_rules == SECTION_64 else plies


def draw_reason(rules: Variant, pos: Position) -> str:
    pieces = popcount(pos.own | pos.other)
    if pos.diagonal_plies_left <= 0:
        return "a lone king has held the long diagonal for 5 moves"
    if pos.plies_left > 0:
        return f"{rules.max_king_plies // 2} king moves each without a capture"
    if rules.draw_rules == FMJD or pieces <= 3:
        return "the moves allowed against a lone king are used up"
    moves = ending_limit(rules, pos.own, pos.other, pos.kings) // 2
    return f"{moves} moves each with {pieces} pieces, and no capture or new king"
