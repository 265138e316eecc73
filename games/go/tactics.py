"""Quick local reading: self-atari, ladders and the vital points of eyes."""

from ...jit.marks import routine
from ...jit.vectors import Vector
from .bitboards import (
    ORTHOGONAL,
    adjacent,
    first_point,
    flood,
    is_any,
    neighbours_of,
    point_bit,
    size_of,
)
from .chains import Chains
from .patterns import EDGE, EMPTY
from .position import NO_POINT

_MAX_NAKADE_SIZE = 6
_MAX_LADDER_NODES = 60


def joined_liberties(board: Chains, point: int, colour: int) -> Vector:
    """Those of a stone on `point` with the chains that it joins, before any capture."""
    border = neighbours_of(point)
    for step in ORTHOGONAL:
        is_own = board.colours[point + step] == colour
        border = border | board.border(board.heads[point + step] * is_own)
    return border & board.points(EMPTY) & ~point_bit(point)


@routine
def liberties_after(board: Chains, point: int, colour: int) -> int:
    """Exact unless the move captures. Taking a ko counts as safe, and a snapback does not."""
    joined = gained = 0
    for head in board.adjacent_chains(point):
        if board.colours[head] == colour:
            joined += 1
        elif board.liberty_counts[head] == 1:
            gained += min(board.stone_counts[head], 2)
    return size_of(joined_liberties(board, point, colour)) + (gained if joined else 2 * gained)


def is_safe(board: Chains, point: int, colour: int) -> bool:
    """Whether the move is legal and no self-atari."""
    return board.empty_neighbours(point) >= 2 or (
        point != board.ko and liberties_after(board, point, colour) >= 2
    )


@routine
def is_sacrifice(board: Chains, point: int, colour: int) -> bool:
    """Whether a self-atari may have a point: a throw-in, or filling an eye with a dead shape."""
    count = 1
    for head in board.adjacent_chains(point):
        count += board.stone_counts[head] if board.colours[head] == colour else 0
    if count == 1 or count > _MAX_NAKADE_SIZE:
        return count == 1
    last = first_point(joined_liberties(board, point, colour))
    if last == NO_POINT:
        return True  # it captures
    # With a way out there is no need to die, and with an eye of its own this may be a seki.
    if board.empty_neighbours(last) > 2 or not is_any(
        neighbours_of(last) & board.points(EDGE - colour)
    ):
        return False
    return (
        nakade_point(flood(point_bit(point), board.points(colour) | point_bit(point))) != NO_POINT
    )


def nakade_point(shape: Vector) -> int:
    """The point that keeps an eye of this connected shape from becoming two, if it has one."""
    best, most, ends, count, left = NO_POINT, -1, 0, size_of(shape), shape
    while point := first_point(left):
        left = left ^ point_bit(point)
        links = size_of(neighbours_of(point) & shape)
        ends += links
        if links > most:
            best, most = point, links
    # It touches all the other points, but for one that closes a square.
    has_square = ends // 2 >= count
    return best if most + has_square >= count - 1 else NO_POINT


@routine
def vital_point(board: Chains, seed: int, attacker: int) -> int:
    """Where to play in the eye that holds the empty `seed`, if it is one that can be spoilt."""
    eye, count = point_bit(seed), 1
    while count <= _MAX_NAKADE_SIZE:
        border = adjacent(eye)
        if is_any(border & board.points(attacker)):
            break
        eye = eye | border & board.points(EMPTY)
        if size_of(eye) == count:
            return nakade_point(eye) if count >= 3 else NO_POINT
        count = size_of(eye)
    return NO_POINT


@routine
def weakest_neighbour(board: Chains, head: int) -> int:
    """The opposing chain beside this one that has the fewest liberties, then the most stones."""
    other, stone = EDGE - board.colours[head], head
    weakest, least = NO_POINT, 1 << 30
    for _ in range(board.stone_counts[head]):
        for step in ORTHOGONAL:
            near = int(board.heads[stone + step])
            strength = 512 * int(board.liberty_counts[near]) - int(board.stone_counts[near])
            if (board.colours[near] == other) & (strength < least):
                weakest, least = near, strength
        stone = int(board.next_stones[stone])
    return weakest


def can_escape(board: Chains, head: int) -> bool:
    """Whether a chain in atari gets away by extending."""
    board.ladder_nodes_left = _MAX_LADDER_NODES
    point = first_point(board.liberties(head))
    return point != board.ko and not _escape_fails(board, point, int(board.colours[head]))


@routine
def ladder_attack(board: Chains, head: int) -> int:
    """The atari that captures a chain of two liberties, in a ladder or at once, if any does."""
    if board.liberty_counts[weakest_neighbour(board, head)] == 1:
        return NO_POINT
    board.ladder_nodes_left = _MAX_LADDER_NODES
    return _read_ladder(board, board.liberties(head), int(board.colours[head]))


def _read_ladder(board: Chains, liberties: Vector, defender: int) -> int:
    point = first_point(liberties)
    way_out = first_point(liberties ^ point_bit(point))
    for _ in range(2):
        board.set_colour(point, EDGE - defender)
        works = _ladder_liberties(board, point) >= 2 and _escape_fails(board, way_out, defender)
        board.set_colour(point, EMPTY)
        if works:
            return point
        point, way_out = way_out, point
    return NO_POINT


@routine
def _escape_fails(board: Chains, point: int, defender: int) -> bool:
    """Whether a chain in atari is lost although it extends to `point`."""
    board.ladder_nodes_left -= 1
    liberties = joined_liberties(board, point, defender)
    count = size_of(liberties)
    if count > 2 or board.ladder_nodes_left < 0:
        return False
    board.set_colour(point, defender)
    is_caught = True
    for step in ORTHOGONAL:
        if board.colours[point + step] == EDGE - defender:
            # It captures, or will before the chaser can.
            is_caught &= _ladder_liberties(board, point + step) >= max(count, 1)
    if is_caught and count == 2:
        is_caught = _read_ladder(board, liberties, defender) != NO_POINT
    board.set_colour(point, EMPTY)
    return is_caught


@routine
def _ladder_liberties(board: Chains, stone: int) -> int:
    return size_of(joined_liberties(board, stone, int(board.colours[stone])))
