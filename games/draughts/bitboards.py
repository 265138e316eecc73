"""Move generation for 10x10 draughts, on bitboards.

Squares 1-50 lie on bits 0-53, with a ghost bit after every ten. So each diagonal step is a shift by
5 or 6, and a step off the side lands on a ghost bit. White moves towards the lower bits.

A move is the bitboard of its start, its end and the captured pieces. Two routes with the same
effect are therefore one move, as the rules require.
"""

from typing import NamedTuple

import numpy as np

from ...jit.bits import U64, bit, highest, lowest, popcount, signed, unsigned
from ...jit.marks import routine
from ...jit.memory import Array

BITS = {square: square - 1 + (square - 1) // 10 for square in range(1, 51)}
STEPS = (5, 6, -5, -6)


class Position(NamedTuple):
    own: U64
    other: U64
    kings: U64  # of both sides
    king_plies: int  # since the last capture or move of a man
    plies_left: int  # until an ending against a lone king is drawn
    side: int


def span(first: int, last: int) -> U64:
    """The squares from `first` to `last`."""
    return U64(sum(1 << BITS[square] for square in range(first, last + 1)))


def diagonal(origin: int, step: int) -> list[int]:
    """The bit indices from `origin` to the board's edge, nearest first."""
    beyond = origin + step
    return [beyond, *diagonal(beyond, step)] if 0 <= beyond < 54 and beyond % 11 != 10 else []


_BOARD = span(1, 50)
_RAYS = np.array(
    [[sum(1 << n for n in diagonal(origin, step)) for step in STEPS] for origin in range(54)],
    np.uint64,
)


def _lowest_bit(squares: U64) -> U64:
    return squares & ~(squares - 1)


def _shifted(squares: U64, way: int) -> U64:
    """One step in the direction `STEPS[way]`. `way ^ 2` is the opposite direction."""
    return squares << 5 + way if way < 2 else squares >> 3 + way


def _king_ray(origin: int, way: int, empty: U64) -> U64:
    """A king's empty squares in one direction, and the first piece beyond them."""
    ray = unsigned(_RAYS[origin, way])
    pieces = ray & ~empty
    if way < 2:
        return ray & (pieces ^ pieces - 1)  # the borrow runs up to the nearest piece
    return ray & ~(bit(highest(pieces | 1)) - 1)


def _king_steps(origin: int, empty: U64) -> U64:
    seen = U64(0)
    for way in range(4):
        seen |= _king_ray(origin, way, empty)
    return seen & empty


def _king_victim(origin: int, way: int, targets: U64, empty: U64) -> U64:
    return _king_ray(origin, way, empty) & targets & _shifted(empty, way ^ 2)


def _kings_can_capture(kings: U64, targets: U64, empty: U64) -> bool:
    victims = U64(0)
    while kings:
        for way in range(4):
            victims |= _king_victim(lowest(kings), way, targets, empty)
        kings &= kings - 1
    return victims != 0


def _jump_origins(targets: U64, empty: U64) -> U64:
    """The squares from which a man could jump."""
    upward = (targets & empty >> 5) >> 5 | (targets & empty >> 6) >> 6
    return upward | (targets & empty << 5) << 5 | (targets & empty << 6) << 6


def _empty(pos: Position) -> U64:
    return _BOARD ^ (pos.own | pos.other)


def must_capture(pos: Position) -> bool:
    empty = _empty(pos)
    if pos.own & _jump_origins(pos.other, empty):
        return True
    return _kings_can_capture(pos.own & pos.kings, pos.other, empty)


def _man_steps(pos: Position) -> tuple[U64, U64]:
    """The lower square of each step of 5 bits, and of 6 bits."""
    men, empty = pos.own & ~pos.kings, _empty(pos)
    lower, upper = (men, empty) if pos.side else (empty, men)
    return lower & upper >> 5, lower & upper >> 6


def _add_moves(out: Array, count: int, lower_ends: U64, pattern: int) -> int:
    """Add the move whose bits are `pattern`, shifted up to each of `lower_ends`."""
    while lower_ends:
        out[count] = pattern << lowest(lower_ends)
        count += 1
        lower_ends &= lower_ends - 1
    return count


def quiet_moves(pos: Position, out: Array) -> int:
    fives, sixes = _man_steps(pos)
    count = _add_moves(out, 0, fives, 1 | 1 << 5)
    count = _add_moves(out, count, sixes, 1 | 1 << 6)
    kings = pos.own & pos.kings
    while kings:
        ends = _king_steps(lowest(kings), _empty(pos))
        while ends:
            out[count] = signed(_lowest_bit(kings) | _lowest_bit(ends))
            count += 1
            ends &= ends - 1
        kings &= kings - 1
    return count


def count_quiet_moves(pos: Position) -> int:
    fives, sixes = _man_steps(pos)
    count, kings = popcount(fives) + popcount(sixes), pos.own & pos.kings
    while kings:
        count += popcount(_king_steps(lowest(kings), _empty(pos)))
        kings &= kings - 1
    return count


def is_blocked(pos: Position) -> bool:
    fives, sixes = _man_steps(pos)
    if fives | sixes:
        return False
    kings, empty = pos.own & pos.kings, _empty(pos)
    can_step = (kings << 5 | kings << 6 | kings >> 5 | kings >> 6) & empty
    return not can_step | pos.own & _jump_origins(pos.other, empty)


def _single_jumps(pos: Position) -> tuple[U64, U64]:
    """The lower end of each jump along steps of 5 and of 6 bits, if all captures are single.

    This fast path covers the common case. With kings or longer captures, both results are empty.
    """
    men, targets, empty = pos.own, pos.other, _empty(pos)
    up5, up6 = (men << 5 & targets) << 5 & empty, (men << 6 & targets) << 6 & empty
    down5, down6 = (men >> 5 & targets) >> 5 & empty, (men >> 6 & targets) >> 6 & empty
    if men & pos.kings | (up5 | up6 | down5 | down6) & _jump_origins(targets, empty):
        return U64(0), U64(0)
    return up5 >> 10 | down5, up6 >> 12 | down6


def capturing_moves(pos: Position, out: Array) -> int:
    """The captures that take the most pieces (the majority rule)."""
    fives, sixes = _single_jumps(pos)
    if not fives | sixes:
        return _capture_sequences(out, pos.own, pos.other, pos.kings)
    count = _add_moves(out, 0, fives, 1 | 1 << 5 | 1 << 10)
    return _add_moves(out, count, sixes, 1 | 1 << 6 | 1 << 12)


def count_captures(pos: Position, scratch: Array) -> int:
    fives, sixes = _single_jumps(pos)
    if not fives | sixes:
        return _capture_sequences(scratch, pos.own, pos.other, pos.kings)
    return popcount(fives) + popcount(sixes)


@routine
def _capture_sequences(out: Array, own: U64, other: U64, kings: U64) -> int:
    empty, count = _BOARD ^ (own | other), 0
    men = own & ~kings & _jump_origins(other, empty)
    while men:
        start = _lowest_bit(men)
        count = _man_jumps(out, count, start, start, other, empty | start)
        men ^= start
    kings &= own
    while kings:
        start = _lowest_bit(kings)
        count = _king_jumps(out, count, lowest(start), start, other, empty | start)
        kings ^= start
    return count


# In both recursions `move` holds the start and the pieces captured so far. Those cannot be jumped
# again, but still block: they are removed only when the move ends (the Turkish stroke).


@routine
def _man_jumps(out: Array, count: int, at: U64, move: U64, other: U64, empty: U64) -> int:
    targets = other & ~move
    ends = (at << 5 & targets) << 5 | (at << 6 & targets) << 6
    ends = (ends | (at >> 5 & targets) >> 5 | (at >> 6 & targets) >> 6) & empty
    while ends:
        end = _lowest_bit(ends)
        victim = bit(lowest(at) + lowest(end) >> 1)
        if end & _jump_origins(targets ^ victim, empty):
            count = _man_jumps(out, count, end, move | victim, other, empty)
        else:
            count = _keep_longest(out, count, move | victim | end, other)
        ends ^= end
    return count


@routine
def _king_jumps(out: Array, count: int, origin: int, move: U64, other: U64, empty: U64) -> int:
    continues = False
    for way in range(4):
        if victim := _king_victim(origin, way, other & ~move, empty):
            continues = True
            ends = _king_ray(lowest(victim), way, empty) & empty
            while ends:
                count = _king_jumps(out, count, lowest(ends), move | victim, other, empty)
                ends &= ends - 1
    if continues or not move & other:
        return count
    return _keep_longest(out, count, move | bit(origin), other)


def _keep_longest(out: Array, count: int, move: U64, other: U64) -> int:
    """Add a capture to the `count` in `out`, keeping only the longest, and each only once."""
    extra = popcount(move & other) - popcount(unsigned(out[0]) & other) if count else 1
    if extra > 0:
        out[0] = signed(move)
        return 1
    if extra < 0 or count == len(out):
        return count
    for index in range(count):
        if out[index] == signed(move):
            return count
    out[count] = signed(move)
    return count + 1
