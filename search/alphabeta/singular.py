"""The singular extension: a move that is far better than all others deserves a closer look."""

from ...games.game import Position
from ..scores import DECIDED, INFINITY
from . import pruning, tree
from .ordering import next_move, rank_moves
from .reductions import reduction
from .searcher import NOT_PRUNED, Searcher
from .table import LOWER, SOLVED, Entry

_FROM_DEPTH = 6
_MARGIN = 2  # for each ply
_FAR_BETTER = 25


def applies(s: Searcher, known: Entry, depth: int, ply: int) -> bool:
    """Whether the table's move has a recent score to measure the others by."""
    is_on = s.techniques.singular_extension != 0 and depth >= _FROM_DEPTH and ply < 2 * s.root_depth
    is_recent = known.bound & LOWER != 0 and depth - 3 <= known.depth < SOLVED
    return is_on and is_recent and abs(known.score) < DECIDED // 2


def examine(
    s: Searcher,
    pos: Position,
    known: Entry,
    count: int,
    depth: int,
    beta: int,
    ply: int,
    is_main_line: bool,
) -> tuple[int, int]:
    """A score that settles the position, or NOT_PRUNED; and the plies to add to the first move."""
    bar = known.score - _MARGIN * depth
    rival = _best_rival(s, pos, count, depth, bar, ply)
    if rival < bar:
        return NOT_PRUNED, 2 if rival < bar - _FAR_BETTER and not is_main_line else 1
    if beta <= rival < DECIDED and not is_main_line:
        return rival, 0  # two moves are good enough
    return NOT_PRUNED, -int(known.score >= beta)


def _best_rival(s: Searcher, pos: Position, count: int, depth: int, bar: int, ply: int) -> int:
    """A bound, at half the depth, that shows whether any move but the first reaches `bar`."""
    best, depth, is_calm = -INFINITY, (depth - 1) // 2, not s.game.forced(pos)
    rank_moves(s, pos, count, depth, ply, 1)
    for index in range(1, count):
        move = next_move(s, index, count, ply)
        is_quiet = is_calm and index > 1 and s.game.is_quiet(pos, move)
        cut = reduction(s, pos, move, depth, index, ply, False) if is_quiet else 0
        if is_quiet and pruning.is_futile(s, depth, cut, bar - 1, index, ply):
            break
        after = s.descend(pos, move, ply)
        best = max(best, tree.search_child(s, after, depth - 1, cut, bar - 1, bar, ply, False))
        if best >= bar or s.is_halted():
            break
    return best
