"""Quiescence search: where depth runs out, play out the captures before evaluating."""

from ...games.game import MOVE_KEYS, Position, turn_sign
from ...jit.marks import routine
from ..scores import DECIDED, INFINITY, child_window, final_score
from .ordering import pick_move, score_moves
from .searcher import Searcher
from .table import LOWER, UPPER, Entry, decides, only_move


def static_score(s: Searcher, pos: Position, ply: int) -> int:
    if s.game.is_over(pos, s.moves[ply]):
        return final_score(s.game.outcome(pos), ply)
    return s.evaluate(pos, ply)


def uses_quiescence(s: Searcher) -> bool:
    return s.game.has_captures and s.techniques.quiescence != 0


@routine
def quiescence(s: Searcher, pos: Position, depth: int, alpha: int, beta: int, ply: int) -> int:
    """The mover may stand pat or capture, unless it is forced to act. `depth` falls from 0."""
    game = s.game
    s.pv_lengths[ply] = 0
    s.seldepth = max(s.seldepth, ply)
    if s.is_drawn(pos, ply):
        return 0
    if not uses_quiescence(s) or ply >= game.max_depth:
        return static_score(s, pos, ply)

    key, uses_table = game.hash(pos), s.techniques.quiescence_table != 0
    if uses_table:
        s.table.prefetch(key)
    is_forced, stand_pat, count = game.forced(pos), -INFINITY, 0
    if is_forced:
        count = game.moves(pos, s.moves[ply])
        if count == 0:
            return final_score(game.outcome(pos), ply)
    elif game.is_over(pos, s.moves[ply]):
        return final_score(game.outcome(pos), ply)
    else:
        stand_pat = s.evaluate(pos, ply)

    # Wins and losses in the table are left to the main search, which knows when they hold.
    best, entry = stand_pat, s.table.probe(key, ply) if uses_table else only_move(-1)
    if entry.bound and abs(entry.score) < DECIDED:
        if beta - alpha == 1 and decides(entry, beta):
            s.unproven += 1
            return entry.score
        if not is_forced and decides(entry, best + 1):
            best = entry.score
    if best >= beta:
        return best
    if not is_forced:
        count = game.captures(pos, s.moves[ply])

    nodes = s.nodes
    best, best_move = _search_moves(s, pos, count, depth, alpha, beta, ply, stand_pat, best)
    is_new = entry.depth <= 0 and s.nodes > nodes and not s.is_halted()
    if uses_table and is_new and max(abs(best), abs(entry.score)) < DECIDED:
        move_key = game.move_key(best_move) if best >= beta else entry.move_key % MOVE_KEYS
        s.table.store(key, Entry(LOWER if best >= beta else UPPER, 0, best, move_key), ply)
    return best


def _search_moves(
    s: Searcher,
    pos: Position,
    count: int,
    depth: int,
    alpha: int,
    beta: int,
    ply: int,
    stand_pat: int,
    best: int,
) -> tuple[int, int]:
    """The score, which is at least `best`, and its move."""
    game, full_plies, best_move = s.game, s.parameters.full_quiescence_plies, 0
    if count > 1:
        score_moves(s, pos, count, 0, ply, 0)
    if s.techniques.see_pruning and depth <= -full_plies and not game.forced(pos):
        # On a board full of loose pieces, the orders of capture are too many to try.
        width = 2 if depth > -2 * full_plies else 1
    else:
        width = count
    for index in range(min(count, width)):
        move = pick_move(s, index, count, ply)
        # One evasion is enough: only a good capture is likely to score better.
        has_escaped = s.techniques.futility != 0 and game.forced(pos) and best > -DECIDED
        if has_escaped and (not s.is_capture(pos, move) or game.is_quiet(pos, move)):
            s.unproven += 1
            continue
        # Delta pruning: skip a capture that wins too little to reach alpha.
        may_prune = s.techniques.see_pruning != 0 and not game.forced(pos)
        needed = max(alpha, best) - stand_pat - s.parameters.delta_margin
        if may_prune and needed > 0 and alpha < DECIDED and s.tactics.see_below(pos, move, needed):
            best = max(best, alpha)
            continue
        after = s.descend(pos, move, ply)
        sign = turn_sign(game, pos, after)
        low, high = child_window(sign, max(alpha, best), beta)
        score = sign * quiescence(s, after, depth - 1, low, high, ply + 1)
        if score > best:
            best, best_move = score, move
        if best >= beta or s.is_halted():
            break
    return best, best_move
