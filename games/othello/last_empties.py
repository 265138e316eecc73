"""The solver's last few empty squares, where most nodes are: no table, sorting or move lists.

Each `solve_` function is a fail-soft null-window search: its result is at least `beta` or below it.
"""

import numpy as np

from ...jit.bits import U64, bit, lowest, popcount
from ...jit.marks import routine
from ..parts.endgame import SolverContext
from .bitboards import CORNERS, FIRST_FILE, RAYS, final_difference, flips, legal_squares

NO_SCORE = -65
_FILE_TO_TOP_ROW = U64(0x0102040810204080)

# Parity ordering: the empty squares tend to form one region in each quadrant. Whoever moves first
# in a region of odd size also moves last there, so such moves are tried first.
QUADRANTS = np.array([0x0F0F0F0F << ((n & 32) | (n & 4)) for n in range(64)], np.uint64)
_DIAGONALS = np.ascontiguousarray((RAYS[:, 0] | RAYS[:, 1])[:, 2:])
_THREE_FILES = [(((7 << column) >> 1) & 255) * 0x010101 for column in range(8)]  # on three rows
_BLOCKS = [(_THREE_FILES[n & 7] << (n & 56)) >> 8 for n in range(64)]  # 3x3, by the middle square
_NEIGHBOURS = np.array([block % 2**64 for block in _BLOCKS], np.uint64)


def _flips_in_a_full_line() -> np.ndarray:
    """[place, the mover's discs in a full line]: how many discs a move there flips."""
    places, lines = np.arange(8)[:, None], np.arange(256)
    counts = np.zeros((8, 256), np.uint8)
    for way in (-1, 1):
        gap = np.zeros_like(counts)
        for distance in range(7, 0, -1):
            at = places + way * distance
            is_own = (lines & (1 << (at % 8))) != 0
            gap[(at >= 0) & (at < 8) & is_own] = distance - 1
        counts += gap
    return counts


_LINE_FLIPS = _flips_in_a_full_line()


def last_flips(own: U64, square: int) -> int:
    """The flip count on the last empty square. Each multiplication packs a line into a byte."""
    row, column = square >> 3, square & 7
    count = int(_LINE_FLIPS[column, (own >> (8 * row)) & 255])
    count += int(_LINE_FLIPS[row, (((own >> column) & FIRST_FILE) * _FILE_TO_TOP_ROW) >> 56])
    count += int(_LINE_FLIPS[column, ((own & _DIAGONALS[square, 0]) * FIRST_FILE) >> 56])
    return count + int(_LINE_FLIPS[column, ((own & _DIAGONALS[square, 1]) * FIRST_FILE) >> 56])


def solve_one(own: U64, other: U64, square: int) -> int:
    lead = 2 * popcount(own) - 63
    flipped = last_flips(own, square)
    if flipped:
        return lead + 2 * flipped + 1
    flipped = last_flips(other, square)
    return lead - 2 * flipped - 1 if flipped or lead < 0 else lead + 1


def _try_flips(own: U64, other: U64, square: int) -> U64:
    return flips(own, other, square) if other & _NEIGHBOURS[square] else U64(0)


def _best_of_two(
    context: SolverContext, own: U64, other: U64, beta: int, first: int, second: int
) -> int:
    best = NO_SCORE
    flipped = _try_flips(own, other, first)
    if flipped:
        context.nodes += 1
        best = -solve_one(other ^ flipped, own | flipped | bit(first), second)
        if best >= beta:
            return best
    flipped = _try_flips(own, other, second)
    if flipped:
        context.nodes += 1
        best = max(best, -solve_one(other ^ flipped, own | flipped | bit(second), first))
    return best


def solve_two(context: SolverContext, own: U64, other: U64, beta: int, empty: U64) -> int:
    first, second = lowest(empty), lowest(empty & (empty - 1))
    sign = 1
    while True:
        best = _best_of_two(context, own, other, beta, first, second)
        if best != NO_SCORE:
            return sign * best
        if sign < 0:
            return final_difference(popcount(other), popcount(own))
        own, other, beta, sign = other, own, 1 - beta, -1


@routine
def solve_three(context: SolverContext, own: U64, other: U64, beta: int, parity: U64) -> int:
    empty = ~(own | other)
    best, todo, later = NO_SCORE, empty & parity, empty & ~parity
    while todo:
        square = lowest(todo)
        flipped = _try_flips(own, other, square)
        if flipped:
            context.nodes += 1
            mine = own | flipped | bit(square)
            best = max(best, -solve_two(context, other ^ flipped, mine, 1 - beta, empty & ~mine))
            if best >= beta:
                return best
        todo &= todo - 1
        if not todo:
            todo, later = later, U64(0)
    if best != NO_SCORE:
        return best
    if legal_squares(other, own):
        return -solve_three(context, other, own, 1 - beta, parity)
    return final_difference(popcount(own), popcount(other))


@routine
def solve_few(
    context: SolverContext, own: U64, other: U64, moves: U64, beta: int, parity: U64, empties: int
) -> int:
    """For four or five empty squares. `parity` is the quadrants with an odd number of them."""
    if not moves:
        if replies := legal_squares(other, own):
            return -solve_few(context, other, own, replies, 1 - beta, parity, empties)
        return final_difference(popcount(own), popcount(other))
    best = NO_SCORE
    while moves:
        choice = (moves & parity) or moves
        square = lowest((choice & CORNERS) or choice)
        moves ^= bit(square)
        flipped = flips(own, other, square)
        context.nodes += 1
        mine, theirs = own | flipped | bit(square), other ^ flipped
        next_parity = parity ^ QUADRANTS[square]
        if empties == 4:
            best = max(best, -solve_three(context, theirs, mine, 1 - beta, next_parity))
        else:
            replies = legal_squares(theirs, mine)
            score = -solve_few(context, theirs, mine, replies, 1 - beta, next_parity, empties - 1)
            best = max(best, score)
        if best >= beta:
            break
    return best
