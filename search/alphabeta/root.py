"""One depth of the search at the root, whose moves are kept in order of merit."""

from ...games.game import Position
from ..scores import INFINITY
from . import pruning
from .mates import gives_up, mate_search
from .ordering import bring_forward, next_move, rank_moves
from .quiescence import static_score
from .reductions import depth_after, reduction
from .searcher import Searcher
from .tree import search_child


def search_root(s: Searcher, pos: Position, first: int, depth: int, alpha: int, beta: int) -> int:
    """Search the root's moves from `first` on, and bring the best of them to that place.

    If any move beat `alpha` before a halt, ply 0 has its line, and `root_score` its score.
    Depth 0 gives the moves their first order, and the evaluation as their score.
    """
    game, moves, count = s.game, s.moves[0], s.root_count
    s.line_lengths[0] = 0
    if depth == 0:
        rank_moves(s, pos, count, game.max_depth, 0, 0)
        for index in range(count):
            next_move(s, index, count, 0)
        bring_forward(s, count, 0, s.table.probe(game.hash(pos), 0).move_key)
        s.root_score = static_score(s, pos, 1)
        s.lines[0, 0], s.line_lengths[0] = moves[0], 1
        return s.root_score

    s.root_depth = depth
    best, is_calm = -INFINITY, not game.forced(pos)
    if pruning.wants_estimate(s):
        guesses = s.guesses
        pruning.note_estimate(s, pos, 0)
        s.guesses = guesses
    for index in range(first, count):
        move = int(moves[index])
        after = s.descend(pos, move, 0)
        left = depth_after(s, pos, move, game.max_moves, depth)
        is_quiet = is_calm and left < depth and game.is_quiet(pos, move)
        cut = reduction(s, pos, move, depth, index - first, 0, True) if is_quiet else 0
        score = search_child(s, after, left, cut, alpha, beta, 0, index == first)
        if s.is_halted():
            break
        best = max(best, score)
        if score > alpha:
            alpha = score
            _note_best(s, first, index, score)
            if score >= beta:
                break
    return best


def find_quickest_win(s: Searcher, pos: Position, first: int, alpha: int, last_node: int) -> None:
    """Like `search_root`, at full width, for outright wins that score above `alpha`."""
    s.line_lengths[0] = 0
    for index in range(first, s.root_count):
        move, place = int(s.moves[0, index]), index
        while True:
            score = -mate_search(s, s.descend(pos, move, 0), -alpha, 1, last_node)
            if gives_up(s, last_node):
                return
            if score <= alpha:
                break
            _note_best(s, first, place, score)
            alpha, place = score, first


def _note_best(s: Searcher, first: int, index: int, score: int) -> None:
    moves = s.moves[0]
    move = int(moves[index])
    s.root_score = score
    s.extend_line(0, move)
    for place in range(index, first, -1):
        moves[place] = moves[place - 1]
    moves[first] = move
