"""Which squares a piece attacks. Square 0 is a1, 7 is h1 and 63 is h8; side 0 is White."""

import numpy as np

from ...jit.bits import U64, bit, highest
from ...jit.memory import Array

FILE_A, FILE_H = U64(0x0101010101010101), U64(0x8080808080808080)
RANK_1, BACK_RANKS = U64(0xFF), U64(0xFF000000000000FF)
DARK_SQUARES = U64(0xAA55AA55AA55AA55)
FILE, RANK, DIAGONAL, ANTIDIAGONAL = range(4)  # the lines through a square; a1-h8 is a DIAGONAL


def _bitboards(reaches: Array) -> Array:
    """From a table of [from, to], the squares reached from each square."""
    return np.packbits(reaches, axis=-1, bitorder="little").view("<u8")[..., 0].astype(np.uint64)


_SQUARES = np.arange(64)
_DX = _SQUARES % 8 - _SQUARES[:, None] % 8  # [from, to]
_DY = _SQUARES // 8 - _SQUARES[:, None] // 8
_DISTANCE = np.maximum(abs(_DX), abs(_DY))
_ALIGNED = np.stack([_DX == 0, _DY == 0, _DX == _DY, _DX == -_DY], axis=1)

LINES = _bitboards(_ALIGNED & (_DISTANCE > 0)[:, None])  # [square, line], without the square itself
KNIGHT_ATTACKS = _bitboards(abs(_DX * _DY) == 2)
KING_ATTACKS = _bitboards(_DISTANCE == 1)


def only_if(condition: bool, squares: U64) -> U64:
    """It compiles to no branch, which matters where the condition is hard to predict."""
    return squares if condition else U64(0)


def on_both_colours(squares: U64) -> bool:
    return bool(squares & DARK_SQUARES and squares & ~DARK_SQUARES)


def line_attacks(square: int, line: U64, occupied: U64) -> U64:
    """A slider's attacks along `line`, by obstruction difference."""
    below = line & occupied & (bit(square) - 1)
    above = (line & occupied) ^ below
    # Subtracting the nearest blocker below borrows through to the nearest one above.
    return line & (above ^ (above - bit(highest(below | 1))))


def bishop_attacks(square: int, occupied: U64) -> U64:
    diagonal = line_attacks(square, LINES[square, DIAGONAL], occupied)
    return diagonal | line_attacks(square, LINES[square, ANTIDIAGONAL], occupied)


def rook_attacks(square: int, occupied: U64) -> U64:
    along_file = line_attacks(square, LINES[square, FILE], occupied)
    return along_file | line_attacks(square, LINES[square, RANK], occupied)


def bishop_lines(square: int) -> U64:
    return U64(LINES[square, DIAGONAL] | LINES[square, ANTIDIAGONAL])


def rook_lines(square: int) -> U64:
    return U64(LINES[square, FILE] | LINES[square, RANK])


def line_through(square: int, other: int) -> U64:
    """The line that joins two squares, without the first; empty if there is none."""
    found = U64(0)
    for line in range(4):
        found |= only_if((LINES[square, line] & bit(other)) != 0, LINES[square, line])
    return found


def between(square: int, other: int) -> U64:
    return line_through(square, other) & ((bit(square) - 1) ^ (bit(other) - 1)) & ~bit(other)


def distance(square: int, other: int) -> int:
    """Chebyshev distance: the king moves from one square to the other."""
    return max(abs((square & 7) - (other & 7)), abs((square >> 3) - (other >> 3)))


def forward(squares: U64, side: int) -> U64:
    return squares >> 8 if side else squares << 8


def pawn_attacks(pawns: U64, side: int) -> U64:
    ahead = forward(pawns, side)
    return (ahead & ~FILE_H) << 1 | (ahead & ~FILE_A) >> 1


def home_rank(side: int) -> U64:
    return RANK_1 << (56 * side)
