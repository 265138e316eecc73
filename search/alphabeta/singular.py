"""The singular extension: a move that is far better than all others deserves a closer look."""

from ...games.game import Position
from ..scores import DECIDED, INFINITY
from . import pruning, tree
from .ordering import next_move, rank_moves
from .reductions import reduction
from .searcher import Searcher
from .table import LOWER, Entry

_FROM_DEPTH = 6
_FAR_BETTER = 25


def applies(s: Searcher, known: Entry, depth: int, ply: int) -> bool:
    """Whether the table's move has a recent score to measure the others by."""
    is_on = s.techniques.singular_extension != 0 and depth >= _FROM_DEPTH and ply < 2 * s.root_depth
    is_recent = known.bound & LOWER != 0 and known.depth >= depth - 3
    return is_on and is_recent and abs(known.score) < DECIDED // 2


def margin(depth: int) -> int:
    return 2 * depth


def best_rival(s: Searcher, pos: Position, count: int, depth: int, bar: int, ply: int) -> int:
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


def extension(rival: int, bar: int, would_cut: bool, is_main_line: bool) -> int:
    """In plies. A move that has an equal and would cut off anyway is searched less."""
    if rival >= bar:
        return -int(would_cut)
    return 2 if rival < bar - _FAR_BETTER and not is_main_line else 1
