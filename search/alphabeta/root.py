"""One depth of the search at the root, which keeps its best moves first."""

from ...games.game import Position
from ..scores import INFINITY
from . import pruning
from .mates import is_out_of_nodes, mate_search_after
from .ordering import pick_move, put_first, score_moves
from .quiescence import static_score
from .reductions import depth_after, late_move_reduction
from .searcher import Searcher, SearchNode
from .tree import search_move


def search_root(s: Searcher, pos: Position, first: int, depth: int, alpha: int, beta: int) -> int:
    """Search the root's moves from `first` on, and bring the best of them to that place.

    If any move beat `alpha` before a halt, ply 0 has its line, and `root_score` its score.
    Depth 0 gives the moves their first order, and the evaluation as their score.
    """
    game, moves, count = s.game, s.moves[0], s.root_count
    s.pv_lengths[0] = 0
    s.note_threats(pos, 0)
    if depth == 0:
        score_moves(s, pos, count, game.max_depth, 0, 0)
        for index in range(count):
            pick_move(s, index, count, 0)
        put_first(s, count, 0, s.table.probe(game.hash(pos), 0).move_key)
        s.root_score = static_score(s, pos, 1)
        s.pv[0, 0], s.pv_lengths[0] = moves[0], 1
        return s.root_score

    s.root_depth = depth
    best, is_forced = -INFINITY, game.forced(pos)
    if pruning.needs_static_eval(s):
        unproven = s.unproven
        pruning.set_static_eval(s, pos, 0)
        s.unproven = unproven
    node = SearchNode(
        count, depth, alpha, beta, ply=0, is_pv=True, is_forced=is_forced, has_table_move=False
    )
    for index in range(first, count):
        move = int(moves[index])
        new_depth = depth_after(s, pos, move, game.max_moves, depth)
        is_quiet = not is_forced and new_depth < depth and game.is_quiet(pos, move)
        reduction = late_move_reduction(s, pos, node, move, index - first) if is_quiet else 0
        nodes_before = s.nodes
        score = search_move(s, pos, node, move, new_depth, reduction, alpha, index == first)
        if s.is_halted():
            break
        if index == 0:
            s.best_move_nodes += s.nodes - nodes_before
        elif score > alpha and first == 0:
            s.best_move_nodes = s.nodes - nodes_before
        best = max(best, score)
        if score > alpha:
            alpha = score
            _set_best(s, first, index, score)
            if score >= beta:
                break
    return best


def find_quickest_win(s: Searcher, pos: Position, first: int, alpha: int, last_node: int) -> None:
    """Like `search_root`, at full width, for outright wins that score above `alpha`."""
    s.pv_lengths[0] = 0
    for index in range(first, s.root_count):
        move, place = int(s.moves[0, index]), index
        while True:
            score = mate_search_after(s, pos, move, alpha + 1, 0, last_node)
            if is_out_of_nodes(s, last_node):
                return
            if score <= alpha:
                break
            _set_best(s, first, place, score)
            alpha, place = score, first


def _set_best(s: Searcher, first: int, index: int, score: int) -> None:
    moves = s.moves[0]
    move = int(moves[index])
    s.root_score = score
    s.update_pv(0, move)
    for place in range(index, first, -1):
        moves[place] = moves[place - 1]
    moves[first] = move
