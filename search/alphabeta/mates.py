"""Mates, or outright wins: those in the table, and the full-width search for the quickest.

Pruning can hide a win but never invent one. So any search proves "a win in at most so many plies",
and only `mate_search`, which tries every move, proves that there is none quicker.
"""

from ...games.game import Position, turn_sign
from ...jit.bits import U64
from ...jit.marks import routine
from ..scores import DECIDED, INFINITY, MATE, child_window, final_score
from .ordering import pick_move, put_first, score_moves, update_histories
from .searcher import Searcher
from .table import LOWER, SOLVED, UPPER, Entry, only_move, proves_mate

# "No win so soon" is stored under another key, so that it replaces nothing else about the position.
_NO_WIN, _NO_LOSS = U64(0x6A09E667F3BCC908), U64(0x3C6EF372FE94F82B)


def probe(s: Searcher, pos: Position, key: U64, ply: int) -> Entry:
    """The table's entry. If a draw by rule could come before its win, only its move."""
    entry = s.table.probe(key, ply)
    if abs(entry.score) >= DECIDED and MATE - abs(entry.score) - ply > s.game.plies_to_draw(pos):
        return only_move(entry.move_key)
    return entry


def mate_cuts_off(entry: Entry, alpha: int, beta: int) -> bool:
    """Whether the entry proves a win or loss outside the window. That holds at any depth."""
    return proves_mate(entry) and (entry.score >= beta if entry.score > 0 else entry.score <= alpha)


@routine
def mate_search(s: Searcher, pos: Position, beta: int, ply: int, last_node: int) -> int:
    """A bound for the null window below `beta`, which is the score of an outright win or loss.

    A line that does not end in time scores 0. The result is invalid once `is_out_of_nodes`.
    """
    game, moves = s.game, s.moves[ply]
    s.pv_lengths[ply] = 0
    if s.is_drawn(pos, ply):
        return 0
    if game.is_over(pos, moves):
        return final_score(game.outcome(pos), ply)
    depth = MATE - max(beta, 1 - beta) - ply
    if depth <= 0:
        return 0
    key = game.hash(pos)
    entry = probe(s, pos, key, ply)
    if mate_cuts_off(entry, beta - 1, beta):
        return entry.score
    failure_key = key ^ (_NO_WIN if beta > 0 else _NO_LOSS)
    if s.table.probe(failure_key, ply).depth >= depth:
        return 0

    unproven, count = s.unproven, game.moves(pos, moves)
    first_scored = 1 if put_first(s, count, ply, entry.move_key) else 0
    best, best_move = -INFINITY, 0
    for index in range(count):
        if index == first_scored:
            score_moves(s, pos, count, depth, ply, index)
        move = int(moves[index]) if index < first_scored else pick_move(s, index, count, ply)
        score = mate_search_after(s, pos, move, beta, ply, last_node)
        if is_out_of_nodes(s, last_node):
            return 0
        if score > best:
            best, best_move = score, move
            s.update_pv(ply, move)
        if score >= beta:
            update_histories(s, pos, index, depth, ply)
            break

    if (best >= beta) == (beta > 0):
        bound = LOWER if best > 0 else UPPER
        s.table.store(key, Entry(bound, SOLVED + depth, best, game.move_key(best_move)), ply)
        s.unproven = unproven
        return best
    if s.unproven == unproven:  # no draw by repetition, which is true of this path only
        s.table.store(failure_key, Entry(bound=0, depth=depth, score=0, move_key=0), ply)
    return 0


def mate_search_after(
    s: Searcher, pos: Position, move: int, beta: int, ply: int, last_node: int
) -> int:
    """The parent's bound for one move."""
    after = s.descend(pos, move, ply)
    sign = turn_sign(s.game, pos, after)
    return sign * mate_search(s, after, child_window(sign, beta - 1, beta)[1], ply + 1, last_node)


def is_out_of_nodes(s: Searcher, last_node: int) -> bool:
    return s.is_halted() or s.nodes >= last_node
