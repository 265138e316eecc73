"""Quiescence search: where depth runs out, play out the captures before evaluating."""

from ...games.game import Position, turn_sign
from ...jit.marks import routine
from ..scores import DECIDED, INFINITY, child_window, final_score
from .ordering import pick_move, score_moves
from .searcher import Searcher


def static_score(s: Searcher, pos: Position, ply: int) -> int:
    if s.game.is_over(pos, s.moves[ply]):
        return final_score(s.game.outcome(pos), ply)
    return s.evaluate(pos)


def uses_quiescence(s: Searcher) -> bool:
    return s.game.has_captures and s.techniques.quiescence != 0


@routine
def quiescence(s: Searcher, pos: Position, depth: int, alpha: int, beta: int, ply: int) -> int:
    """The mover may stand pat or capture, unless it is forced to act. `depth` falls from 0."""
    game, full_plies = s.game, s.parameters.full_quiescence_plies
    s.pv_lengths[ply] = 0
    s.seldepth = max(s.seldepth, ply)
    if s.is_drawn(pos, ply):
        return 0
    if not uses_quiescence(s) or ply >= game.max_depth:
        return static_score(s, pos, ply)

    if game.forced(pos):
        best = stand_pat = -INFINITY
        count = game.moves(pos, s.moves[ply])
        if count == 0:
            return final_score(game.outcome(pos), ply)
    elif game.is_over(pos, s.moves[ply]):
        return final_score(game.outcome(pos), ply)
    else:
        best = stand_pat = s.evaluate(pos)
        if best >= beta:
            return best
        count = game.captures(pos, s.moves[ply])

    if count > 1:
        score_moves(s, pos, count, 0, ply, 0)
    if s.techniques.see_pruning and depth <= -full_plies and not game.forced(pos):
        # On a board full of loose pieces, the orders of capture are too many to try.
        width = 2 if depth > -2 * full_plies else 1
    else:
        width = count
    for index in range(min(count, width)):
        move = pick_move(s, index, count, ply)
        # One evasion is enough: the other quiet ones seldom score better.
        has_escaped = s.techniques.futility != 0 and game.forced(pos) and best > -DECIDED
        if has_escaped and game.is_quiet(pos, move):
            s.unproven += 1
            continue
        # Delta pruning: skip a capture that wins too little to reach alpha.
        may_prune = s.techniques.see_pruning != 0 and not game.forced(pos)
        needed = max(alpha, best) - stand_pat - s.parameters.delta_margin
        if may_prune and needed > 0 and alpha < DECIDED and s.tactics.see_below(pos, move, needed):
            best = max(best, alpha)
            continue
        after = s.play(pos, move)
        sign = turn_sign(game, pos, after)
        low, high = child_window(sign, max(alpha, best), beta)
        best = max(best, sign * quiescence(s, after, depth - 1, low, high, ply + 1))
        if best >= beta or s.is_halted():
            break
    return best
