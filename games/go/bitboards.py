"""Bitboards of points as vectors of words, with one layout for every size of board.

A point is `STRIDE * row + column`, both counted from 1, so a margin surrounds the board.
"""

from collections.abc import Iterable

import numpy as np

from ...jit.bits import U64, lowest, popcount
from ...jit.vectors import Vector, lane, load, or_lanes, shuffle

MAX_SIZE = 19
STRIDE = MAX_SIZE + 1
WORDS = 8  # the last is always empty, so rotating the lanes shifts zeros in
POINTS = 64 * (WORDS - 1)
ORTHOGONAL = (-STRIDE, -1, 1, STRIDE)

_POINT_BITS = np.packbits(np.eye(POINTS, 64 * WORDS, dtype=bool), 1, "little").view(np.uint64)
_NEIGHBOURS = np.bitwise_or.reduce([np.roll(_POINT_BITS, step, axis=0) for step in ORTHOGONAL])


def point_at(column: int, row: int) -> int:
    """Both count from 0 at a1."""
    return STRIDE * (row + 1) + column + 1


def point_bit(point: int) -> Vector:
    return load(_POINT_BITS[point], WORDS)


def neighbours(point: int) -> Vector:
    return load(_NEIGHBOURS[point], WORDS)


def first_point(points: Vector) -> int:
    """The lowest point, or 0 if there is none."""
    found = 0
    for word in range(WORDS - 2, -1, -1):
        found = 64 * word + lowest(lane(points, word)) if lane(points, word) else found
    return found


def is_any(points: Vector) -> bool:
    return bool(or_lanes(points) != 0)


def size_of(points: Vector) -> int:
    count = 0
    for word in range(WORDS - 1):
        count += popcount(lane(points, word))
    return count


def shifts(points: Vector) -> tuple[Vector, Vector, Vector, Vector]:
    """`points` moved one step right, left, up and down."""
    below = shuffle(points, (7, 0, 1, 2, 3, 4, 5, 6))
    above = shuffle(points, (1, 2, 3, 4, 5, 6, 7, 0))
    right, left = (points << 1) | (below >> 63), (points >> 1) | (above << 63)
    up = (points << STRIDE) | (below >> (64 - STRIDE))
    down = (points >> STRIDE) | (above << (64 - STRIDE))
    return right, left, up, down


def adjacent(points: Vector) -> Vector:
    """The neighbours of `points`, the margin included."""
    right, left, up, down = shifts(points)
    return right | left | up | down


def flood(seeds: Vector, within: Vector) -> Vector:
    """Flood fill: the points of `within` that are connected to one of `seeds`."""
    reached = frontier = seeds & within
    while is_any(frontier):
        frontier = adjacent(frontier) & within & ~reached
        reached = reached | frontier
    return reached


def captured_chain(point: int, stones: Vector, empty: Vector) -> Vector:
    """The chain of `stones` on `point` if it has no liberty, else nothing."""
    chain = frontier = point_bit(point) & stones
    while is_any(frontier):
        border = adjacent(frontier)
        if is_any(border & empty):
            return chain ^ chain
        frontier = border & stones & ~chain
        chain = chain | frontier
    return chain


def captured_stones(point: int, other: Vector, empty: Vector) -> Vector:
    """The stones of `other` that a stone on `point` captures. `empty` leaves that point out."""
    taken = other ^ other
    for step in ORTHOGONAL:
        taken = taken | captured_chain(point + step, other, empty)
    return taken


def areas(black: Vector, white: Vector, on_board: Vector) -> tuple[Vector, Vector]:
    """Tromp-Taylor areas: each side's stones, and the empty points that reach only those."""
    empty = on_board & ~(black | white)
    near_black, near_white = flood(adjacent(black), empty), flood(adjacent(white), empty)
    return black | (near_black & ~near_white), white | (near_white & ~near_black)


def words_of(v: Vector) -> tuple[U64, ...]:
    low = lane(v, 0), lane(v, 1), lane(v, 2), lane(v, 3)
    return low + (lane(v, 4), lane(v, 5), lane(v, 6), lane(v, 7))  # noqa: RUF005


# Plain Python.


def from_points(points: Iterable[int]) -> Vector:
    return np.bitwise_or.reduce(_POINT_BITS[list(points)])


def to_points(points: Vector) -> list[int]:
    bits = np.unpackbits(points.astype("<u8").view(np.uint8), bitorder="little")
    return [int(point) for point in np.flatnonzero(bits)]
