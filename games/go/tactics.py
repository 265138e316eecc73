"""Quick local reading: self-atari, ladders and the vital points of eyes."""

from ...jit.marks import routine
from ...jit.vectors import Vector
from .bitboards import SIDEWAYS, around, beside, first_of, flood, is_any, only, size_of
from .chains import Chains
from .patterns import EDGE, EMPTY
from .position import NOWHERE

_LARGEST_DEAD_EYE = 6
_LADDER_STEPS = 60


def liberties_through(board: Chains, point: int, colour: int) -> Vector:
    """Those of a stone on `point` with the chains that it joins, before any capture."""
    rim = around(point)
    for step in SIDEWAYS:
        is_own = board.colours[point + step] == colour
        rim = rim | board.rim(board.heads[point + step] * is_own)
    return rim & board.points(EMPTY) & ~only(point)


@routine
def liberties_after(board: Chains, point: int, colour: int) -> int:
    """Exact unless the move captures. Taking a ko counts as safe, and a snapback does not."""
    joined = gained = 0
    for head in board.chains_beside(point):
        if board.colours[head] == colour:
            joined += 1
        elif board.liberty_counts[head] == 1:
            gained += min(board.stone_counts[head], 2)
    return size_of(liberties_through(board, point, colour)) + (gained if joined else 2 * gained)


def is_safe(board: Chains, point: int, colour: int) -> bool:
    """Whether the move is legal and no self-atari."""
    return board.air(point) >= 2 or (
        point != board.ko and liberties_after(board, point, colour) >= 2
    )


@routine
def is_sacrifice(board: Chains, point: int, colour: int) -> bool:
    """Whether a self-atari may have a point: a throw-in, or filling an eye with a dead shape."""
    count = 1
    for head in board.chains_beside(point):
        count += board.stone_counts[head] if board.colours[head] == colour else 0
    if count == 1 or count > _LARGEST_DEAD_EYE:
        return count == 1
    last = first_of(liberties_through(board, point, colour))
    if last == NOWHERE:
        return True  # it captures
    # With a way out there is no need to die, and with an eye of its own this may be a seki.
    if board.air(last) > 2 or not is_any(around(last) & board.points(EDGE - colour)):
        return False
    return centre(flood(only(point), board.points(colour) | only(point))) != NOWHERE


def centre(shape: Vector) -> int:
    """The point that keeps an eye of this connected shape from becoming two, if it has one."""
    best, most, ends, count, left = NOWHERE, -1, 0, size_of(shape), shape
    while point := first_of(left):
        left = left ^ only(point)
        links = size_of(around(point) & shape)
        ends += links
        if links > most:
            best, most = point, links
    # It touches all the other points, but for one that closes a square.
    has_square = ends // 2 >= count
    return best if most + has_square >= count - 1 else NOWHERE


@routine
def vital_point(board: Chains, seed: int, attacker: int) -> int:
    """Where to play in the eye that holds the empty `seed`, if it is one that can be spoilt."""
    eye, count = only(seed), 1
    while count <= _LARGEST_DEAD_EYE:
        rim = beside(eye)
        if is_any(rim & board.points(attacker)):
            break
        eye = eye | rim & board.points(EMPTY)
        if size_of(eye) == count:
            return centre(eye) if count >= 3 else NOWHERE
        count = size_of(eye)
    return NOWHERE


@routine
def weakest_neighbour(board: Chains, head: int) -> int:
    """The opposing chain beside this one that has the fewest liberties, then the most stones."""
    other, stone = EDGE - board.colours[head], head
    weakest, least = NOWHERE, 1 << 30
    for _ in range(board.stone_counts[head]):
        for step in SIDEWAYS:
            near = int(board.heads[stone + step])
            strength = 512 * int(board.liberty_counts[near]) - int(board.stone_counts[near])
            if (board.colours[near] == other) & (strength < least):
                weakest, least = near, strength
        stone = int(board.next_stones[stone])
    return weakest


def can_run(board: Chains, head: int) -> bool:
    """Whether a chain in atari gets away by extending."""
    board.reading_left = _LADDER_STEPS
    point = first_of(board.liberties(head))
    return point != board.ko and not _is_caught(board, point, int(board.colours[head]))


@routine
def catching_move(board: Chains, head: int) -> int:
    """The atari that captures a chain of two liberties, in a ladder or at once, if any does."""
    if board.liberty_counts[weakest_neighbour(board, head)] == 1:
        return NOWHERE
    board.reading_left = _LADDER_STEPS
    return _chase(board, board.liberties(head), int(board.colours[head]))


def _chase(board: Chains, liberties: Vector, runner: int) -> int:
    point = first_of(liberties)
    way_out = first_of(liberties ^ only(point))
    for _ in range(2):
        board.sketch(point, EDGE - runner)
        works = _sketched_liberties(board, point) >= 2 and _is_caught(board, way_out, runner)
        board.sketch(point, EMPTY)
        if works:
            return point
        point, way_out = way_out, point
    return NOWHERE


@routine
def _is_caught(board: Chains, point: int, runner: int) -> bool:
    """Whether a chain in atari is lost although it extends to `point`."""
    board.reading_left -= 1
    liberties = liberties_through(board, point, runner)
    count = size_of(liberties)
    if count > 2 or board.reading_left < 0:
        return False
    board.sketch(point, runner)
    is_caught = True
    for step in SIDEWAYS:
        if board.colours[point + step] == EDGE - runner:
            # It captures, or will before the chaser can.
            is_caught &= _sketched_liberties(board, point + step) >= max(count, 1)
    if is_caught and count == 2:
        is_caught = _chase(board, liberties, runner) != NOWHERE
    board.sketch(point, EMPTY)
    return is_caught


@routine
def _sketched_liberties(board: Chains, stone: int) -> int:
    return size_of(liberties_through(board, stone, int(board.colours[stone])))
