"""Forward pruning: of a whole node before its moves, and of single quiet moves."""

from ...games.game import NO_MOVE, Position
from ..scores import DECIDED
from . import tree
from .ordering import history_score, pick_move, score_moves
from .quiescence import quiescence
from .searcher import NOT_PRUNED, Searcher
from .table import Entry, decides


def needs_static_eval(s: Searcher) -> bool:
    return (
        s.techniques.futility != 0 or s.techniques.null_move != 0 or s.techniques.see_pruning != 0
    )


def set_static_eval(s: Searcher, pos: Position, ply: int) -> None:
    s.static_evals[ply + 2] = s.static_evals[ply] if s.game.forced(pos) else s.evaluate(pos, ply)


def prune_node(s: Searcher, pos: Position, entry: Entry, depth: int, beta: int, ply: int) -> int:
    """A score for the null window below `beta`, or NOT_PRUNED."""
    if abs(beta) >= DECIDED:
        return NOT_PRUNED
    p, estimate = s.parameters, int(s.static_evals[ply + 2])
    if decides(entry, estimate + 1) and abs(entry.score) < DECIDED:
        estimate = entry.score

    if s.techniques.futility and depth <= p.max_futility_depth:
        # Reverse futility pruning: so far above beta, no reply is likely to bring the score down.
        plies = depth - 1 if s.is_improving(ply) else depth
        margin = p.futility_margin * plies + abs(s.correction(pos, ply)) * p.doubt_percent // 100
        if s.last_gain(ply) < 0:
            margin -= p.worsening_margin
        if estimate - margin >= beta:
            return (estimate + beta) // 2
        # Razoring: so far below it, only a capture can help.
        if estimate + p.razoring_margin * depth < beta and depth <= p.max_razoring_depth:
            score = quiescence(s, pos, 0, beta - 1, beta, ply)
            if score < beta:
                return score

    # Null-move pruning: if even a pass fails high, a real move will.
    is_worth_trying = estimate >= beta and depth >= p.min_null_move_depth
    if s.techniques.null_move and is_worth_trying and s.tactics.allows_null_move(pos):
        s.nodes += 1
        s.piece_tos[ply + 2], s.is_cut_node[ply + 1] = 0, False
        s.quiet_keys[ply + 1], s.reductions[ply + 1] = NO_MOVE, 0
        reduced = depth - p.null_move_reduction - depth // 3
        reduced -= min((estimate - beta) // p.null_move_margin, 3)
        after = s.tactics.null_move(pos)
        if tree.search_null_window(s, pos, after, reduced, beta, ply) >= beta and (
            depth < p.min_null_verification_depth or _verify(s, pos, reduced, beta, ply)
        ):
            return beta
    return NOT_PRUNED


def _verify(s: Searcher, pos: Position, depth: int, beta: int, ply: int) -> bool:
    """Whether a real move fails high too. Without this, zugzwang would be missed at every depth."""
    count = s.game.moves(pos, s.moves[ply])
    s.note_threats(pos, ply)
    score_moves(s, pos, count, depth, ply, 0)
    for index in range(count):
        after = s.descend(pos, pick_move(s, index, count, ply), ply)
        if tree.search_null_window(s, pos, after, depth, beta, ply) >= beta:
            return True
        if s.is_halted():
            break
    return False


def is_futile(s: Searcher, depth: int, reduction: int, alpha: int, tried: int, ply: int) -> bool:
    """Late-move and futility pruning: whether to skip the quiet moves after `tried` others."""
    p = s.parameters
    if not s.techniques.futility or depth - reduction > p.max_futility_depth:
        return False
    most_moves = p.late_move_count + depth * depth
    if not s.is_improving(ply):
        most_moves //= 2
    best_hope = s.static_evals[ply + 2] + p.futility_margin * (depth - reduction + 1)
    return tried >= most_moves or bool(best_hope <= alpha)


def has_bad_history(s: Searcher, pos: Position, move: int, depth: int, ply: int) -> bool:
    """History pruning: whether the move has failed too often to be worth so shallow a search."""
    is_on = s.techniques.futility != 0 and s.techniques.continuation_history != 0
    is_shallow = depth <= s.parameters.max_futility_depth
    limit = -s.parameters.bad_history * depth
    return is_on and is_shallow and history_score(s, pos, move, ply) < limit


def fails_see(s: Searcher, pos: Position, move: int, depth: int) -> bool:
    """SEE pruning: whether the move loses more than so shallow a search could win back."""
    is_on = s.techniques.see_pruning != 0 and depth <= s.parameters.max_futility_depth
    return is_on and s.tactics.see_below(pos, move, -s.parameters.see_margin * depth)
