"""Move generation for every variant, on bitboards.

The dark squares of a 10x10 board lie on bits 0-53, with a ghost bit after every ten. So each
diagonal step is a shift by 5 or 6, and a step off the side lands on a ghost bit. An 8x8 board is
the top left of that one. The first player starts at the bottom, and moves towards the lower bits.

A move is the bitboard of its start, its end and the captured pieces. Two routes with the same
effect are therefore one move, as the rules require.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...jit.bits import U64, bit, highest, lowest, popcount, signed, unsigned
from ...jit.marks import routine
from ...jit.memory import Array
from .variants import Variant

STEPS = (5, 6, -5, -6)


class Position(NamedTuple):
    own: U64
    other: U64
    kings: U64  # of both sides
    king_plies: int  # since the last capture or move of a man
    plies_left: int  # until an ending with this material is drawn
    diagonal_plies_left: int  # until a lone king that holds the long diagonal has drawn
    side: int


def bit_at(row: int, column: int) -> int:
    return (11 * row + column - 1) // 2


def dark_squares(rows: Iterable[int], size: int) -> U64:
    places = ((row, column) for row in rows for column in range(size) if (row + column) % 2)
    return U64(sum(1 << bit_at(*place) for place in places))


def diagonal(origin: int, step: int) -> list[int]:
    """The bit indices from `origin` to the edge of the 10x10 board, nearest first."""
    beyond = origin + step
    return [beyond, *diagonal(beyond, step)] if 0 <= beyond < 54 and beyond % 11 != 10 else []


_BOARD_8, _BOARD_10 = dark_squares(range(8), 8), dark_squares(range(10), 10)
_TOP_ROW = dark_squares([0], 10)
_BOTTOM_ROW_8, _BOTTOM_ROW_10 = dark_squares([7], 8), dark_squares([9], 10)
_RAYS = np.array(
    [[sum(1 << n for n in diagonal(origin, step)) for step in STEPS] for origin in range(54)],
    np.uint64,
)


def far_row(rules: Variant, side: int) -> U64:
    """Where that side's men are crowned."""
    return (_BOTTOM_ROW_10 if rules.size == 10 else _BOTTOM_ROW_8) if side else _TOP_ROW


def crowned_square(rules: Variant, side: int, end: U64, taken: U64) -> U64:
    """`end`, if a man that moves there and takes these pieces is crowned."""
    row = far_row(rules, side)
    # Only a jump onto or off the far row can take a piece that is next to it.
    if rules.crowns_in_passing and _neighbours(row) & taken:
        return end
    return end & row


def _lowest_bit(squares: U64) -> U64:
    return squares & ~(squares - 1)


def _neighbours(squares: U64) -> U64:
    return squares << 5 | squares << 6 | squares >> 5 | squares >> 6


def _shifted(squares: U64, way: int) -> U64:
    """One step in the direction `STEPS[way]`. `way ^ 2` is the opposite direction."""
    return squares << (5 + way) if way < 2 else squares >> (3 + way)


def _empty(rules: Variant, own: U64, other: U64) -> U64:
    return (_BOARD_10 if rules.size == 10 else _BOARD_8) ^ (own | other)


def _king_ray(rules: Variant, origin: int, way: int, empty: U64) -> U64:
    """What a king reaches in one direction: empty squares, and the first square that is not."""
    if not rules.kings_fly:
        return _shifted(bit(origin), way)
    ray = unsigned(_RAYS[origin, way])
    pieces = ray & ~empty
    if way < 2:
        return ray & (pieces ^ (pieces - 1))  # the borrow runs up to the nearest piece
    return ray & ~(bit(highest(pieces | 1)) - 1)


def king_steps(rules: Variant, origin: int, empty: U64) -> U64:
    seen = U64(0)
    for way in range(4):
        seen |= _king_ray(rules, origin, way, empty)
    return seen & empty


def _king_victim(rules: Variant, origin: int, way: int, targets: U64, empty: U64) -> U64:
    return _king_ray(rules, origin, way, empty) & targets & _shifted(empty, way ^ 2)


def _kings_can_capture(rules: Variant, kings: U64, targets: U64, empty: U64) -> bool:
    victims = U64(0)
    while kings:
        for way in range(4):
            victims |= _king_victim(rules, lowest(kings), way, targets, empty)
        kings &= kings - 1
    return victims != 0


def _jumpers(rules: Variant, side: int, pieces: U64, kings: U64) -> tuple[U64, U64]:
    """Those of `pieces` that may jump towards the higher bits, and towards the lower."""
    if rules.men_capture_backwards:
        return pieces, pieces
    return (pieces, pieces & kings) if side else (pieces & kings, pieces)


def _able_to_jump(jumpers: tuple[U64, U64], targets: U64, empty: U64) -> U64:
    """Those of the `jumpers` that can take a piece next to them."""
    up, down = jumpers
    upward = (targets & (empty >> 5)) >> 5 | (targets & (empty >> 6)) >> 6
    downward = (targets & (empty << 5)) << 5 | (targets & (empty << 6)) << 6
    return (up & upward) | (down & downward)


def _landings(up: U64, down: U64, targets: U64, step: int) -> tuple[U64, U64]:
    """Where jumps over `targets` would end, for those that jump `up` and `down` by this step."""
    return ((up << step) & targets) << step, ((down >> step) & targets) >> step


def _can_jump(rules: Variant, pos: Position, empty: U64) -> bool:
    return _able_to_jump(_jumpers(rules, pos.side, pos.own, pos.kings), pos.other, empty) != 0


def must_capture(rules: Variant, pos: Position) -> bool:
    empty = _empty(rules, pos.own, pos.other)
    if _can_jump(rules, pos, empty):
        return True
    flying = pos.own & pos.kings if rules.kings_fly else U64(0)
    return _kings_can_capture(rules, flying, pos.other, empty)


def _man_steps(pos: Position, empty: U64) -> tuple[U64, U64]:
    """The lower square of each step of 5 bits, and of 6 bits."""
    men = pos.own & ~pos.kings
    lower, upper = (men, empty) if pos.side else (empty, men)
    return lower & (upper >> 5), lower & (upper >> 6)


def _add_moves(out: Array, count: int, lower_ends: U64, pattern: int) -> int:
    """Add the move whose bits are `pattern`, shifted up to each of `lower_ends`."""
    while lower_ends:
        out[count] = pattern << lowest(lower_ends)
        count += 1
        lower_ends &= lower_ends - 1
    return count


def quiet_moves(rules: Variant, pos: Position, out: Array) -> int:
    empty = _empty(rules, pos.own, pos.other)
    fives, sixes = _man_steps(pos, empty)
    count = _add_moves(out, 0, fives, 1 | 1 << 5)
    count = _add_moves(out, count, sixes, 1 | 1 << 6)
    kings = pos.own & pos.kings
    while kings:
        ends = king_steps(rules, lowest(kings), empty)
        while ends:
            out[count] = signed(_lowest_bit(kings) | _lowest_bit(ends))
            count += 1
            ends &= ends - 1
        kings &= kings - 1
    return count


def count_quiet_moves(rules: Variant, pos: Position) -> int:
    empty = _empty(rules, pos.own, pos.other)
    fives, sixes = _man_steps(pos, empty)
    count, kings = popcount(fives) + popcount(sixes), pos.own & pos.kings
    while kings:
        count += popcount(king_steps(rules, lowest(kings), empty))
        kings &= kings - 1
    return count


def is_blocked(rules: Variant, pos: Position) -> bool:
    empty = _empty(rules, pos.own, pos.other)
    fives, sixes = _man_steps(pos, empty)
    if fives | sixes:
        return False
    return not (_neighbours(pos.own & pos.kings) & empty or _can_jump(rules, pos, empty))


def _single_jumps(rules: Variant, pos: Position) -> tuple[U64, U64]:
    """The lower end of each jump along steps of 5 and of 6 bits, if all captures are single.

    This fast path covers the common case. With flying kings or longer captures, both are empty.
    """
    targets, empty = pos.other, _empty(rules, pos.own, pos.other)
    up, down = _jumpers(rules, pos.side, pos.own, pos.kings)
    up5, down5 = _landings(up, down, targets, 5)
    up6, down6 = _landings(up, down, targets, 6)
    up5, up6, down5, down6 = up5 & empty, up6 & empty, down5 & empty, down6 & empty
    ends = up5 | up6 | down5 | down6
    may_go_on = _able_to_jump((ends, ends), targets, empty)
    if rules.kings_fly:
        may_go_on |= pos.own & pos.kings
    if rules.crowns_in_passing:
        may_go_on |= ends & far_row(rules, pos.side)
    if may_go_on:
        return U64(0), U64(0)
    return up5 >> 10 | down5, up6 >> 12 | down6


def capturing_moves(rules: Variant, pos: Position, out: Array) -> int:
    fives, sixes = _single_jumps(rules, pos)
    if not fives | sixes:
        return _capture_sequences(rules, out, pos.own, pos.other, pos.kings, pos.side)
    count = _add_moves(out, 0, fives, 1 | 1 << 5 | 1 << 10)
    return _add_moves(out, count, sixes, 1 | 1 << 6 | 1 << 12)


def count_captures(rules: Variant, pos: Position, scratch: Array) -> int:
    fives, sixes = _single_jumps(rules, pos)
    if not fives | sixes:
        return _capture_sequences(rules, scratch, pos.own, pos.other, pos.kings, pos.side)
    return popcount(fives) + popcount(sixes)


@routine
def _capture_sequences(
    rules: Variant, out: Array, own: U64, other: U64, kings: U64, side: int
) -> int:
    empty, count = _empty(rules, own, other), 0
    men = _able_to_jump(_jumpers(rules, side, own & ~kings, U64(0)), other, empty)
    while men:
        start = _lowest_bit(men)
        count = _man_jumps(rules, out, count, start, start, other, empty | start, side)
        men ^= start
    kings &= own
    while kings:
        start = _lowest_bit(kings)
        count = _king_jumps(rules, out, count, lowest(start), start, other, empty | start)
        kings ^= start
    return count


# In both recursions `move` holds the start and the pieces captured so far. Those cannot be jumped
# again, but still block: they are removed only when the move ends (the Turkish stroke).


@routine
def _man_jumps(
    rules: Variant, out: Array, count: int, at: U64, move: U64, other: U64, empty: U64, side: int
) -> int:
    targets = other & ~move
    up, down = _jumpers(rules, side, at, U64(0))
    up5, down5 = _landings(up, down, targets, 5)
    up6, down6 = _landings(up, down, targets, 6)
    ends = (up5 | up6 | down5 | down6) & empty
    while ends:
        end = _lowest_bit(ends)
        victim = bit((lowest(at) + lowest(end)) >> 1)
        if rules.crowns_in_passing and end & far_row(rules, side):
            count = _king_jumps(rules, out, count, lowest(end), move | victim, other, empty)
        elif _able_to_jump(_jumpers(rules, side, end, U64(0)), targets ^ victim, empty):
            count = _man_jumps(rules, out, count, end, move | victim, other, empty, side)
        else:
            count = _add_capture(rules, out, count, move | victim | end, other)
        ends ^= end
    return count


@routine
def _king_jumps(
    rules: Variant, out: Array, count: int, origin: int, move: U64, other: U64, empty: U64
) -> int:
    continues = False
    for way in range(4):
        if victim := _king_victim(rules, origin, way, other & ~move, empty):
            continues = True
            ends = _king_ray(rules, lowest(victim), way, empty) & empty
            if not rules.must_take_most:  # the majority rule drops the other ends by itself
                ends = _landing_squares(rules, ends, (other & ~move) ^ victim, empty)
            while ends:
                count = _king_jumps(rules, out, count, lowest(ends), move | victim, other, empty)
                ends &= ends - 1
    if continues or not move & other:
        return count
    return _add_capture(rules, out, count, move | bit(origin), other)


def _landing_squares(rules: Variant, ends: U64, targets: U64, empty: U64) -> U64:
    """Of the `ends` behind its victim, a king must choose one from which it captures on, if any."""
    onward, untried = U64(0), ends
    while untried:
        end = _lowest_bit(untried)
        if _kings_can_capture(rules, end, targets, empty):
            onward |= end
        untried ^= end
    return onward or ends


def _add_capture(rules: Variant, out: Array, count: int, move: U64, other: U64) -> int:
    """Add a capture to the `count` in `out`, once. The majority rule keeps only the longest."""
    if rules.must_take_most:
        extra = popcount(move & other) - popcount(unsigned(out[0]) & other) if count else 1
        if extra > 0:
            out[0] = signed(move)
            return 1
        if extra < 0:
            return count
    if count == len(out):
        return count
    for index in range(count):
        if out[index] == signed(move):
            return count
    out[count] = signed(move)
    return count + 1
