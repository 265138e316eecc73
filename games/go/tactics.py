"""Fast local reading: self-atari, ladders and nakade."""

from ...jit.marks import routine
from ...jit.vectors import Vector
from .bitboards import (
    ORTHOGONAL,
    adjacent,
    first_point,
    flood,
    is_any,
    neighbours,
    point_bit,
    size_of,
)
from .chains import Chains
from .patterns import EMPTY, opponent
from .position import NO_POINT

_MAX_NAKADE_SIZE = 6
_MAX_LADDER_NODES = 60


def joined_liberties(board: Chains, point: int, colour: int) -> Vector:
    """The liberties of a stone on `point` and the chains that it joins, before captures."""
    border = neighbours(point)
    for step in ORTHOGONAL:
        is_own = board.colours[point + step] == colour
        # The head or NO_POINT. With `if`, playouts are about 2% slower.
        border = border | board.border(board.heads[point + step] * int(is_own))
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
    if board.empty_neighbours(point) >= 2:
        return True
    return point != board.ko and liberties_after(board, point, colour) >= 2


@routine
def is_sacrifice(board: Chains, point: int, colour: int) -> bool:
    """Whether a self-atari may be useful: a throw-in, or a nakade shape inside an eye."""
    count = 1
    for head in board.adjacent_chains(point):
        count += board.stone_counts[head] if board.colours[head] == colour else 0
    if count == 1 or count > _MAX_NAKADE_SIZE:
        return count == 1
    last = first_point(joined_liberties(board, point, colour))
    if last == NO_POINT:
        return True  # it captures
    # With an escape route the sacrifice is needless, and with an own eye this may be a seki.
    enemies, stone = board.points(opponent(colour)), point_bit(point)
    if board.empty_neighbours(last) > 2 or not is_any(neighbours(last) & enemies):
        return False
    return nakade_point(flood(stone, board.points(colour) | stone)) != NO_POINT


def is_sensible(board: Chains, point: int, colour: int) -> bool:
    return is_safe(board, point, colour) or is_sacrifice(board, point, colour)


def nakade_point(shape: Vector) -> int:
    """The vital point that keeps an eye space of this shape to one eye, if it has one."""
    best, most, ends, count, left = NO_POINT, -1, 0, size_of(shape), shape
    while point := first_point(left):
        left = left ^ point_bit(point)
        links = size_of(neighbours(point) & shape)
        ends += links
        if links > most:
            best, most = point, links
    # It is adjacent to all the other points, except one that completes a square.
    has_square = ends // 2 >= count
    links_needed = count - 2 if has_square else count - 1
    return best if most >= links_needed else NO_POINT


@routine
def vital_point(board: Chains, seed: int, attacker: int) -> int:
    """The nakade point of the eye space that holds the empty `seed`, or NO_POINT."""
    eye, count = point_bit(seed), 1
    while count <= _MAX_NAKADE_SIZE:
        border = adjacent(eye)
        if is_any(border & board.points(attacker)):
            break
        eye = eye | (border & board.points(EMPTY))
        if size_of(eye) == count:
            return nakade_point(eye) if count >= 3 else NO_POINT
        count = size_of(eye)
    return NO_POINT


@routine
def weakest_neighbour(board: Chains, head: int) -> int:
    """The opposing chain beside this one that has the fewest liberties, then the most stones."""
    other, stone = opponent(board.colours[head]), head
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
    """Whether a chain in atari escapes by extending, with the ladder read out."""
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
        board.set_colour(point, opponent(defender))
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
        if board.colours[point + step] == opponent(defender):
            # The ladder fails if the defender can capture this stone first.
            is_caught &= _ladder_liberties(board, point + step) >= max(count, 1)
    if is_caught and count == 2:
        is_caught = _read_ladder(board, liberties, defender) != NO_POINT
    board.set_colour(point, EMPTY)
    return is_caught


@routine
def _ladder_liberties(board: Chains, stone: int) -> int:
    return size_of(joined_liberties(board, stone, int(board.colours[stone])))
