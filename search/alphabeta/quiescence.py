"""Where depth runs out: the evaluation, once captures have been played out."""

from ...games.game import Position
from ...jit.marks import routine
from ..scores import DECIDED, INFINITY, final_score
from .ordering import next_move, rank_moves
from .searcher import Searcher

_CAPTURES_BONUS = 150  # what a capture may bring beyond its material
_ALL_CAPTURES = 4  # for so many plies; then the best two for as many, and then the best alone


def static_score(s: Searcher, pos: Position, ply: int) -> int:
    if s.game.is_over(pos, s.moves[ply]):
        return final_score(s.game.outcome(pos), ply)
    return s.evaluate(pos)


def plays_out_captures(s: Searcher) -> bool:
    return s.game.has_captures and s.techniques.quiescence != 0


@routine
def settle(s: Searcher, pos: Position, depth: int, alpha: int, beta: int, ply: int) -> int:
    """The quiescence search: the mover may stop here or capture, unless it is forced to act.

    `depth` falls from 0.
    """
    game = s.game
    s.line_lengths[ply] = 0
    s.seldepth = max(s.seldepth, ply)
    if s.is_drawn(pos, ply):
        return 0
    if not plays_out_captures(s) or ply >= game.max_depth:
        return static_score(s, pos, ply)

    if game.forced(pos):
        best = estimate = -INFINITY
        count = game.moves(pos, s.moves[ply])
        if count == 0:
            return final_score(game.outcome(pos), ply)
    elif game.is_over(pos, s.moves[ply]):
        return final_score(game.outcome(pos), ply)
    else:
        best = estimate = s.evaluate(pos)
        if best >= beta:
            return best
        count = game.captures(pos, s.moves[ply])

    if count > 1:
        rank_moves(s, pos, count, 0, ply, 0)
    if s.techniques.exchange_pruning and depth <= -_ALL_CAPTURES and not game.forced(pos):
        # On a board full of loose pieces, the orders of capture are too many to try.
        width = 2 if depth > -2 * _ALL_CAPTURES else 1
    else:
        width = count
    for index in range(min(count, width)):
        move = next_move(s, index, count, ply)
        # One way out of a check is enough: the other quiet ones seldom score better.
        has_escaped = s.techniques.futility != 0 and game.forced(pos) and best > -DECIDED
        if has_escaped and game.is_quiet(pos, move):
            s.guesses += 1
            continue
        may_prune = s.techniques.exchange_pruning != 0 and not game.forced(pos)
        needed = max(alpha, best) - estimate - _CAPTURES_BONUS
        if may_prune and needed > 0 and alpha < DECIDED and game.gains_under(pos, move, needed):
            best = max(best, alpha)
            continue
        after = s.play(pos, move)
        best = max(best, -settle(s, after, depth - 1, -beta, -max(alpha, best), ply + 1))
        if best >= beta or s.is_halted():
            break
    return best
