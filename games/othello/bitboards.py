"""Othello's position, moves and flips, with the four lines through a square in four vector lanes.

Bit 0 is a1, bit 7 is h1 and bit 63 is h8. A smaller board is the corner of that one at a1.
"""

from typing import NamedTuple

import numpy as np

from ...jit.bits import U64, bit, mix
from ...jit.vectors import load, or_lanes, where_nonzero

CORNERS = U64(0x8100000000000081)
FIRST_FILE = U64(0x0101010101010101)
_INNER_FILES = 0x7E7E7E7E7E7E7E7E  # a run of discs on these cannot wrap around the board's side
_DIRECTIONS = ((0, 1), (1, 0), (1, -1), (1, 1))  # rows and columns, towards the higher bits

STEPS = np.array([8 * rows + columns for rows, columns in _DIRECTIONS], np.uint64)
_FLIPPABLE = np.array([_INNER_FILES if c else 2**64 - 1 for _, c in _DIRECTIONS], np.uint64)


class Position(NamedTuple):
    own: U64
    other: U64
    side: int


def _ray(square: int, rows: int, columns: int) -> int:
    places = ((square // 8 + rows * n, square % 8 + columns * n) for n in range(1, 8))
    on_board = [(row, column) for row, column in places if 0 <= row < 8 and 0 <= column < 8]
    return sum(1 << (8 * row + column) for row, column in on_board)


# [square, towards the higher or lower bits, direction]: the ray from that square.
RAYS = np.array(
    [
        [[_ray(square, way * r, way * c) for r, c in _DIRECTIONS] for way in (1, -1)]
        for square in range(64)
    ],
    np.uint64,
)


def legal_squares(own: U64, other: U64) -> U64:
    step = load(STEPS, 4)
    double = step + step
    runs = load(_FLIPPABLE, 4) & other
    # Kogge-Stone fill over the opponent's discs: one step, one more, then two at a time.
    up, down = runs & (own << step), runs & (own >> step)
    up, down = up | (runs & (up << step)), down | (runs & (down >> step))
    pairs_up = runs & (runs << step)
    pairs_down = pairs_up >> step
    up, down = up | (pairs_up & (up << double)), down | (pairs_down & (down >> double))
    up, down = up | (pairs_up & (up << double)), down | (pairs_down & (down >> double))
    return U64(or_lanes(up << step | down >> step) & ~(own | other))


def flips(own: U64, other: U64, square: int) -> U64:
    """The discs that a move on the empty `square` flips: none if it is illegal."""
    rays = load(RAYS[square, 0], 4)
    stops = rays & ~other
    before = stops - 1  # borrows up to the nearest stop
    up = where_nonzero(stops & ~before & own, before & rays & ~stops)

    step, rays = load(STEPS, 4), load(RAYS[square, 1], 4)
    blocked = rays & ~other  # borrows only run upwards, so fill down from each stop
    blocked = blocked | blocked >> step
    blocked = blocked | blocked >> (step + step)
    blocked = blocked | blocked >> (step << 2)
    run = rays & ~blocked
    down = where_nonzero((run >> step) & rays & own, run)
    return U64(or_lanes(up | down))


def after_move(pos: Position, square: int) -> Position:
    flipped = flips(pos.own, pos.other, square)
    return Position(pos.other ^ flipped, pos.own | flipped | bit(square), 1 - pos.side)


def after_pass(pos: Position) -> Position:
    return Position(pos.other, pos.own, 1 - pos.side)


def key_of(pos: Position) -> U64:
    # The two mixes run in parallel, so they take half as long as a chain of two.
    return mix(0, pos.own) ^ (mix(0x5851F42D4C957F2D, pos.other) + pos.side)


def someone_can_move(own: U64, other: U64, on_board: U64) -> bool:
    # Fast path: an empty square nearly always has two unlike discs straight above or below it.
    unlike = (own & (other >> 8)) | (other & (own >> 8))
    if (unlike << 16 | unlike >> 8) & ~(own | other) & on_board:
        return True
    return ((legal_squares(own, other) | legal_squares(other, own)) & on_board) != 0


def final_difference(own_count: int, other_count: int, cells: int = 64) -> int:
    """The disc difference of a finished game: the empty squares go to the winner."""
    if own_count == other_count:
        return 0
    return cells - 2 * other_count if own_count > other_count else 2 * own_count - cells
