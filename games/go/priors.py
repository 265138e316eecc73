"""Priors for the tree's moves, as virtual wins and losses."""

from ...jit.marks import routine
from ...jit.memory import Array
from ...jit.vectors import Vector
from . import tactics
from .bitboards import ORTHOGONAL, STRIDE, adjacent, first_point, flood, is_any, point_bit
from .chains import Chains
from .patterns import BLACK, EMPTY, WHITE
from .position import PASS

WINS, LOSSES = 0, 1

_EVEN = 7  # wins and losses for every move
# Wins:
_CAPTURE = 14
_NEEDLESS_CAPTURE = 4  # of a chain that cannot escape
_ESCAPE = 16
_LADDER_ATTACK = 12
_LADDER_DEFENCE = 9  # more liberties for a chain that a ladder would capture
_PER_STONE = 3  # added to the five above, for each further stone
_MAX_BONUS_STONES = 5
_VITAL_POINT = 16
_PATTERN = 9
_CFG_DISTANCE = (16, 13, 6)  # by common fate graph distance from the last move
_EMPTY_AREA = 7
# Losses:
_LOST_LADDER = 24
_SACRIFICE = 9
_SELF_ATARI = 45
_OWN_EYE = 70
_LOW_LINES = (30, 14)  # the first and second, with no stone near


@routine
def compute_priors(board: Chains, colour: int, last: int, priors: Array) -> None:
    """Fill `priors[WINS or LOSSES, point]` for each empty point."""
    near_stones = board.points(BLACK) | board.points(WHITE)
    for _ in range(2):
        near_stones = near_stones | (adjacent(near_stones) & board.points(EMPTY))
    for index in range(board.empty_count):
        point = int(board.empties[index])
        priors[WINS, point] = priors[LOSSES, point] = _EVEN
        if is_any(point_bit(point) & near_stones):
            _add_shape_priors(board, point, colour, priors)
        else:
            _add_line_priors(board, point, priors)
    for head in range(board.end()):
        if board.heads[head] == head and board.liberty_counts[head] <= 2:
            if board.colours[head] == colour:
                _add_defence_priors(board, head, colour, priors)
            else:
                _add_attack_priors(board, head, priors)
    if last != PASS:
        _add_distance_priors(board, last, priors)
        for step in ORTHOGONAL:
            if board.colours[last + step] == EMPTY:
                priors[WINS, tactics.vital_point(board, last + step, colour)] += _VITAL_POINT


def _line(board: Chains, point: int) -> int:
    """0 on the edge."""
    row, column = point // STRIDE, point % STRIDE
    return min(min(row, column) - 1, board.size - max(row, column))


def _add_shape_priors(board: Chains, point: int, colour: int, priors: Array) -> None:
    if board.is_eye(point, colour):
        priors[LOSSES, point] += _OWN_EYE
    elif not tactics.is_safe(board, point, colour):
        is_useful = tactics.is_sacrifice(board, point, colour)
        priors[LOSSES, point] += _SACRIFICE if is_useful else _SELF_ATARI
    elif board.matches_pattern(point, colour):
        priors[WINS, point] += _PATTERN
    elif _line(board, point) == 0:  # a loose stone on the edge seldom helps
        priors[LOSSES, point] += 3 * board.empty_neighbours(point)


def _add_line_priors(board: Chains, point: int, priors: Array) -> None:
    line = _line(board, point)
    if line < 2:
        priors[LOSSES, point] += _LOW_LINES[line]
    elif line < 4 or board.size <= 9:
        priors[WINS, point] += _EMPTY_AREA


def _size_bonus(board: Chains, head: int) -> int:
    return _PER_STONE * min(int(board.stone_counts[head]) - 1, _MAX_BONUS_STONES)


def _add_attack_priors(board: Chains, head: int, priors: Array) -> None:
    size_bonus = _size_bonus(board, head)
    if board.liberty_counts[head] == 2:
        priors[WINS, tactics.ladder_attack(board, head)] += _LADDER_ATTACK + size_bonus
    else:
        may_escape = board.liberty_counts[tactics.weakest_neighbour(board, head)] == 1
        bonus = _CAPTURE if may_escape or tactics.can_escape(board, head) else _NEEDLESS_CAPTURE
        priors[WINS, first_point(board.liberties(head))] += bonus + size_bonus


def _add_defence_priors(board: Chains, head: int, colour: int, priors: Array) -> None:
    left, size_bonus = board.liberties(head), _size_bonus(board, head)
    if board.liberty_counts[head] == 1:
        weakest = tactics.weakest_neighbour(board, head)
        if board.liberty_counts[weakest] == 1:
            priors[WINS, first_point(board.liberties(weakest))] += _ESCAPE + size_bonus
        if tactics.can_escape(board, head):
            priors[WINS, first_point(left)] += _ESCAPE + size_bonus
        else:
            priors[LOSSES, first_point(left)] += _LOST_LADDER
    elif tactics.ladder_attack(board, head):
        while point := first_point(left):
            left = left ^ point_bit(point)
            if tactics.liberties_after(board, point, colour) > 2:
                priors[WINS, point] += _LADDER_DEFENCE + size_bonus


def _add_distance_priors(board: Chains, last: int, priors: Array) -> None:
    """By common fate graph distance, in which a whole chain counts as one point."""
    reached = _with_chains(board, point_bit(last))
    for bonus in _CFG_DISTANCE:
        ring = adjacent(reached) & ~reached
        left = ring & board.points(EMPTY)
        reached = reached | left | _with_chains(board, ring)
        while point := first_point(left):
            left = left ^ point_bit(point)
            # A move that already has a penalty gets half the bonus.
            priors[WINS, point] += bonus if priors[LOSSES, point] == _EVEN else bonus // 2


def _with_chains(board: Chains, points: Vector) -> Vector:
    return flood(points, board.points(BLACK)) | flood(points, board.points(WHITE))
