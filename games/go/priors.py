"""What is thought of a move before it has been tried, as wins and losses of imagined playouts."""

from ...jit.marks import routine
from ...jit.memory import Array
from ...jit.vectors import Vector
from .bitboards import SIDEWAYS, STRIDE, beside, first_of, flood, is_any, only
from .chains import Chains
from .patterns import BLACK, EMPTY, WHITE
from .position import PASS
from .tactics import (
    can_run,
    catching_move,
    is_sacrifice,
    is_safe,
    liberties_after,
    vital_point,
    weakest_neighbour,
)

WINS, LOSSES = 0, 1

_EVEN = 7  # of each, for any move
# Wins:
_CAPTURE = 14
_IDLE_CAPTURE = 4  # of a chain that cannot escape
_RESCUE = 16
_CATCH = 12
_GUARD = 9  # more liberties for a chain that could be caught
_FOR_EACH_STONE = 3  # more for these, up to `_STONES`
_STONES = 5
_VITAL_POINT = 16
_SHAPE = 9
_NEARBY = (16, 13, 6)  # by distance from the last move
_OPEN_GROUND = 7
# Losses:
_LOST_LADDER = 24
_SACRIFICE = 9
_SELF_ATARI = 45
_OWN_EYE = 70
_LOW_LINES = (30, 14)  # the first and second, with no stone near


@routine
def weigh(board: Chains, colour: int, last: int, priors: Array) -> None:
    """Fill `priors[WINS or LOSSES, point]` for each empty point."""
    stones = board.points(BLACK) | board.points(WHITE)
    crowded = stones
    for _ in range(2):
        crowded = crowded | beside(crowded) & board.points(EMPTY)
    for place in range(board.vacant_count):
        point = int(board.vacant[place])
        priors[WINS, point] = priors[LOSSES, point] = _EVEN
        if is_any(only(point) & crowded):
            _weigh_contact(board, point, colour, priors)
        else:
            _weigh_open_ground(board, point, priors)
    for head in range(board.end()):
        if board.heads[head] == head and board.liberty_counts[head] <= 2:
            if board.colours[head] == colour:
                _weigh_defence(board, head, colour, priors)
            else:
                _weigh_attack(board, head, priors)
    if last != PASS:
        _weigh_nearness(board, last, priors)
        for step in SIDEWAYS:
            if board.colours[last + step] == EMPTY:
                priors[WINS, vital_point(board, last + step, colour)] += _VITAL_POINT


def _line(board: Chains, point: int) -> int:
    """0 on the edge."""
    row, column = point // STRIDE, point % STRIDE
    return min(min(row, column) - 1, board.size - max(row, column))


def _weigh_contact(board: Chains, point: int, colour: int, priors: Array) -> None:
    if board.is_eye(point, colour):
        priors[LOSSES, point] += _OWN_EYE
    elif not is_safe(board, point, colour):
        priors[LOSSES, point] += _SACRIFICE if is_sacrifice(board, point, colour) else _SELF_ATARI
    elif board.is_urgent(point, colour):
        priors[WINS, point] += _SHAPE
    elif _line(board, point) == 0:
        priors[LOSSES, point] += 3 * board.air(point)  # a loose stone on the edge seldom helps


def _weigh_open_ground(board: Chains, point: int, priors: Array) -> None:
    line = _line(board, point)
    if line < 2:
        priors[LOSSES, point] += _LOW_LINES[line]
    elif line < 4 or board.size <= 9:
        priors[WINS, point] += _OPEN_GROUND


def _stake(board: Chains, head: int) -> int:
    return _FOR_EACH_STONE * min(int(board.stone_counts[head]) - 1, _STONES)


def _weigh_attack(board: Chains, head: int, priors: Array) -> None:
    if board.liberty_counts[head] == 2:
        priors[WINS, catching_move(board, head)] += _CATCH + _stake(board, head)
    else:
        may_escape = board.liberty_counts[weakest_neighbour(board, head)] == 1
        bonus = _CAPTURE if may_escape or can_run(board, head) else _IDLE_CAPTURE
        priors[WINS, first_of(board.liberties(head))] += bonus + _stake(board, head)


def _weigh_defence(board: Chains, head: int, colour: int, priors: Array) -> None:
    left, stake = board.liberties(head), _stake(board, head)
    if board.liberty_counts[head] == 1:
        weakest = weakest_neighbour(board, head)
        if board.liberty_counts[weakest] == 1:
            priors[WINS, first_of(board.liberties(weakest))] += _RESCUE + stake
        if can_run(board, head):
            priors[WINS, first_of(left)] += _RESCUE + stake
        else:
            priors[LOSSES, first_of(left)] += _LOST_LADDER
    elif catching_move(board, head):
        while point := first_of(left):
            left = left ^ only(point)
            if liberties_after(board, point, colour) > 2:
                priors[WINS, point] += _GUARD + stake


def _weigh_nearness(board: Chains, last: int, priors: Array) -> None:
    """By common-fate distance, in which a whole chain counts as one point."""
    reached = _with_chains(board, only(last))
    for bonus in _NEARBY:
        ring = beside(reached) & ~reached
        left = ring & board.points(EMPTY)
        reached = reached | left | _with_chains(board, ring)
        while point := first_of(left):
            left = left ^ only(point)
            # Nearness is no excuse for a move that is thought bad.
            priors[WINS, point] += bonus if priors[LOSSES, point] == _EVEN else bonus // 2


def _with_chains(board: Chains, points: Vector) -> Vector:
    return flood(points, board.points(BLACK)) | flood(points, board.points(WHITE))
