"""Singular extension: a table move that is far better than all others is searched more deeply."""

from ...games.game import Position
from ..scores import DECIDED, INFINITY
from . import pruning, tree
from .ordering import pick_move, score_moves
from .reductions import late_move_reduction
from .searcher import NOT_PRUNED, Searcher, SearchNode
from .table import LOWER, SOLVED, Entry


def applies(s: Searcher, entry: Entry, node: SearchNode) -> bool:
    """Whether the table's move has a score that is deep enough to measure the others by."""
    is_on = s.techniques.singular_extension != 0 and node.depth >= s.parameters.min_singular_depth
    is_deep = (entry.bound & LOWER) != 0 and node.depth - 3 <= entry.depth < SOLVED
    return is_on and node.ply < 2 * s.root_depth and is_deep and abs(entry.score) < DECIDED // 2


def examine(s: Searcher, pos: Position, entry: Entry, node: SearchNode) -> tuple[int, int]:
    """The node's score or NOT_PRUNED, and the plies to add to the table's move."""
    singular_beta = entry.score - s.parameters.singular_margin * node.depth
    score = _search_others(s, pos, node, singular_beta)
    if score < singular_beta:
        is_far_better = score < singular_beta - s.parameters.double_extension_margin
        return NOT_PRUNED, 2 if is_far_better and not node.is_pv else 1
    if node.beta <= score < DECIDED and not node.is_pv:
        return score, 0  # multi-cut: two moves fail high
    expects_cut = entry.score >= node.beta or s.is_cut_node[node.ply] != 0
    return NOT_PRUNED, -2 if expects_cut else 0


def _search_others(s: Searcher, pos: Position, node: SearchNode, beta: int) -> int:
    """A null-window search, at half the depth, of all moves but the table's."""
    best, depth, ply = -INFINITY, (node.depth - 1) // 2, node.ply
    count, is_forced = node.move_count, node.is_forced
    node = SearchNode(
        count, depth, beta - 1, beta, ply, is_pv=False, is_forced=is_forced, has_table_move=False
    )
    score_moves(s, pos, node.move_count, depth, ply, 1)
    for index in range(1, node.move_count):
        move = pick_move(s, index, node.move_count, ply)
        is_quiet = not node.is_forced and index > 1 and s.game.is_quiet(pos, move)
        reduction = late_move_reduction(s, pos, node, move, index) if is_quiet else 0
        if is_quiet and pruning.is_futile(s, depth, reduction, beta - 1, index, ply):
            break
        score = tree.search_move(s, pos, node, move, depth - 1, reduction, node.alpha, False)
        best = max(best, score)
        if best >= beta or s.is_halted():
            break
    return best
