"""Groups and their eyes, at a glance. A small net sees too little of the board to count these."""

from ...jit.marks import routine
from ...jit.vectors import Vector
from .bitboards import adjacent, first_point, flood, is_any, point_bit, shifts, size_of

_LARGEST_EYE = 24  # points, if it has stones in it
_ROOM_FOR_TWO = 7  # points of an eye that is seldom killed


def _two_of(a: Vector, b: Vector, c: Vector, d: Vector) -> Vector:
    return ((a | b) & (c | d)) | (a & b) | (c & d)


def _diagonal_shifts(points: Vector) -> tuple[Vector, Vector, Vector, Vector]:
    right, left, _, _ = shifts(points)
    _, _, up_right, down_right = shifts(right)
    _, _, up_left, down_left = shifts(left)
    return up_right, down_right, up_left, down_left


def links(own: Vector, other: Vector, empty: Vector) -> Vector:
    """The empty points across which stones hold together: diagonals, and jumps with no peep."""
    right, left, up, down = shifts(own)
    up_right, down_right, up_left, down_left = _diagonal_shifts(empty)
    diagonal = right & ((up & up_right) | (down & down_right))
    diagonal = diagonal | (left & ((up & up_left) | (down & down_left)))
    return empty & (diagonal | (_two_of(right, left, up, down) & ~adjacent(other)))


def eye_space(own: Vector, other: Vector, on_board: Vector) -> Vector:
    """The regions that `own` encloses, and in which the opponent can hardly live."""
    left, found = on_board & ~own, own ^ own
    while point := first_point(left):
        region = flood(point_bit(point), left)
        left, size, intruders = left ^ region, size_of(region), size_of(region & other)
        if intruders == 0 or size <= _ROOM_FOR_TWO or 3 * intruders <= size <= _LARGEST_EYE:
            found = found | region
    return found


@routine
def eyes_in(space: Vector, own: Vector, other: Vector, on_board: Vector) -> float:
    """How many eyes that part of `eye_space` makes. One that a move may split counts for 1.5."""
    left, eyes = space, 0.0
    while point := first_point(left):
        region = flood(point_bit(point), left)
        left = left ^ region
        size = size_of(region & ~_false_points(region, own, other, on_board))
        if size >= _ROOM_FOR_TWO:
            eyes += 2
        elif size >= 3 and not is_any(region & other):
            eyes += 1.5
        elif size:
            eyes += 1
    return eyes


def _false_points(region: Vector, own: Vector, other: Vector, on_board: Vector) -> Vector:
    """Where the wall is cut from outside, so that it must connect there in the end."""
    a, b, c, d = _diagonal_shifts(other & ~region)
    cut = region & (_two_of(a, b, c, d) | ((a | b | c | d) & adjacent(~on_board)))
    if is_any(cut):
        wall = adjacent(region) & own
        if not is_any(wall & ~flood(point_bit(first_point(wall)), own)):  # it is one chain
            return cut ^ cut
    return cut
