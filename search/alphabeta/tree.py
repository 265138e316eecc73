"""Principal-variation search below the root. Scores are fail-soft, and for the side to move."""

from ...games.game import NO_MOVE, Position
from ...jit.bits import U64
from ...jit.marks import routine
from ..scores import DECIDED, INFINITY, MATE, final_score, margin_of
from . import mates, probcut, pruning, singular
from .ordering import PRIORITY, bring_forward, next_move, note_cutoff, note_killer, rank_moves
from .quiescence import plays_out_captures, settle, static_score
from .reductions import depth_after, depth_without_hint, reduction
from .searcher import NOT_PRUNED, Searcher
from .table import EXACT, LOWER, SOLVED, UPPER, Entry, proves_mate

_LOOKS_AHEAD_FROM = 4
_PRIORITY_IN_HUNDREDTHS = 150


def visit(s: Searcher, pos: Position, depth: int, alpha: int, beta: int, ply: int) -> int:
    if depth <= 0 or ply >= s.game.max_depth:
        return settle(s, pos, 0, alpha, beta, ply)
    if beta - alpha == 1 and s.can_solve(pos, depth):
        return solve(s, pos, beta, ply)
    if depth == 1 and beta - alpha == 1 and not (plays_out_captures(s) or s.game.can_repeat):
        return search_last_ply(s, pos, beta, ply)
    return search(s, pos, depth, alpha, beta, ply)


def search_child(
    s: Searcher, after: Position, depth: int, cut: int, alpha: int, beta: int, ply: int, first: bool
) -> int:
    """The parent's score for one move. Later moves need only be shown to be no better."""
    top = beta if first else alpha + 1
    while True:
        if s.techniques.informed_reductions:
            s.expects_cut[ply + 1] = cut > 0 or not s.expects_cut[ply]
        score = -visit(s, after, depth - cut, -top, -alpha, ply + 1)
        if score > alpha and cut:
            cut = 0
        elif alpha < score < beta and top != beta:
            top = beta
        else:
            return score


@routine
def search(s: Searcher, pos: Position, depth: int, alpha: int, beta: int, ply: int) -> int:
    game, is_main_line = s.game, beta - alpha > 1
    s.line_lengths[ply] = 0
    if s.is_drawn(pos, ply):
        return 0
    if alpha >= MATE - ply:  # a quicker win is known already
        return alpha
    key = game.hash(pos)
    s.table.prefetch(key)
    # The wait for the table is filled by the evaluation if it may prune, or else by the moves.
    guesses, prunes = s.guesses, pruning.wants_estimate(s)
    count = 0 if prunes else game.moves(pos, s.moves[ply])
    if game.is_over(pos, s.moves[ply]) if prunes else count == 0:
        return final_score(game.outcome(pos), ply)
    if prunes:
        pruning.note_estimate(s, pos, ply)

    known = mates.probe(s, pos, key, ply)
    if mates.mate_cuts_off(known, alpha, beta):
        s.guesses = guesses
        return known.score
    if not is_main_line and known.depth >= depth and known.bound & _needed(known.score, beta):
        s.guesses += known.depth < SOLVED
        return known.score

    is_calm = not game.forced(pos)
    s.expects_cut[ply] &= not is_main_line
    if prunes:
        if is_calm and not is_main_line:
            score = pruning.prune_position(s, pos, known, depth, beta, ply)
            if score != NOT_PRUNED:
                return score
        count = game.moves(pos, s.moves[ply])

    if probcut.applies(s, pos, depth) and not is_main_line:
        score = probcut.cut(s, pos, depth, beta, ply)
        if score != NOT_PRUNED:
            return score
        known = mates.probe(s, pos, key, ply)  # the shallow search may have left a move to try

    unranked = int(bring_forward(s, count, ply, known.move_key))
    if not unranked and (is_main_line or s.expects_cut[ply]):
        depth = depth_without_hint(s, depth)
    extension = 0
    if unranked and singular.applies(s, known, depth, ply):
        score, extension = singular.examine(s, pos, known, count, depth, beta, ply, is_main_line)
        if score != NOT_PRUNED:
            return score

    best, best_move, bound = -INFINITY, 0, UPPER
    skips_quiets = False
    for index in range(count):
        if index == unranked:
            order_moves(s, pos, count, depth, ply, index)
        is_in_place = index < unranked or skips_quiets
        move = int(s.moves[ply, index]) if is_in_place else next_move(s, index, count, ply)
        is_quiet = is_calm and index > 0 and game.is_quiet(pos, move)
        is_reduced = is_quiet and not skips_quiets
        cut = reduction(s, pos, move, depth, index, ply, is_main_line) if is_reduced else 0
        if prunes and is_quiet and best > -DECIDED and abs(alpha) < DECIDED:
            skips_quiets = skips_quiets or pruning.is_futile(s, depth, cut, alpha, index, ply)
            if skips_quiets or pruning.is_blunder(s, pos, move, depth - cut):
                s.moves[ply, index] = NO_MOVE
                continue
        after = s.descend(pos, move, ply)
        left = depth_after(s, pos, move, count, depth)
        cut *= left < depth
        left += extension * (index == 0)
        score = search_child(s, after, left, cut, alpha, beta, ply, index == 0)
        if s.is_halted():
            return 0
        if score > best:
            best, best_move = score, move
        if score > alpha:
            alpha, bound = score, EXACT
            if is_main_line:
                s.extend_line(ply, move)
            if score >= beta:
                bound = LOWER
                note_cutoff(s, pos, index, depth, ply)
                break

    if s.techniques.hindsight and prunes and is_calm and abs(best) < DECIDED:
        _note_error(s, pos, Entry(bound, depth, best, 0), best_move, ply)
    if abs(best) >= DECIDED and bound == (LOWER if best > 0 else UPPER):
        s.guesses = guesses  # a win stands, whatever was guessed about other moves
    depth += SOLVED * (s.guesses == guesses)
    hint = known.move_key if bound == UPPER and known.bound else game.move_key(best_move)
    return _store(s, key, known, Entry(bound, depth, best, hint), ply)


def _store(s: Searcher, key: U64, known: Entry, found: Entry, ply: int) -> int:
    """Returns the position's score. A proven mate gives way only to a quicker one.

    Were it replaced by what a shallower search finds, the mate could recede with each move.
    """
    if proves_mate(known):
        gain = found.score - known.score if known.score > 0 else known.score - found.score
        if gain < 0:
            s.line_lengths[ply] = 0
            found = Entry(EXACT, found.depth % SOLVED, known.score, known.move_key)
        elif gain == 0 and not proves_mate(found):
            found = Entry(EXACT, found.depth, known.score, known.move_key)
        elif not proves_mate(found):
            return found.score
    s.table.store(key, found, ply)
    return found.score


def order_moves(s: Searcher, pos: Position, count: int, depth: int, ply: int, tried: int) -> None:
    rank_moves(s, pos, count, depth, ply, tried)
    looks_ahead = s.techniques.look_ahead != 0 and s.evaluator.predicts_margin
    if looks_ahead and depth >= _LOOKS_AHEAD_FROM and count - tried > 1:
        shallow = max(min(depth, s.game.plies_left(pos) - 6) - 6, 0) // 3
        for index in range(tried, count):
            score = glance(s, s.play(pos, int(s.moves[ply, index])), shallow, ply + 1)
            s.ranks[ply, index] -= score * (PRIORITY // _PRIORITY_IN_HUNDREDTHS)


def glance(s: Searcher, pos: Position, depth: int, ply: int) -> int:
    """A shallow search, as a margin. It only orders moves, so no score comes to rest on it."""
    guesses = s.guesses
    score = visit(s, pos, depth, -INFINITY, INFINITY, ply) if depth else s.evaluate(pos)
    s.guesses = guesses
    return margin_of(score)


@routine
def solve(s: Searcher, pos: Position, beta: int, ply: int) -> int:
    return s.solve(pos, beta, ply)


@routine
def search_last_ply(s: Searcher, pos: Position, beta: int, ply: int) -> int:
    """Most nodes are here, where the table and ranking would cost more than they save."""
    game, moves = s.game, s.moves[ply]
    if game.drawn(pos):
        return 0
    count = game.moves(pos, moves)
    if count == 0:
        return final_score(game.outcome(pos), ply)
    if count == 1 and game.is_free(pos, int(moves[0])):
        return -visit(s, s.play(pos, int(moves[0])), 1, -beta, 1 - beta, ply + 1)
    killer, place = s.killers[ply, 0], 0
    for index in range(count):
        place = index if moves[index] == killer else place
    moves[0], moves[place] = moves[place], moves[0]

    best = -INFINITY
    for index in range(count):
        after = s.play(pos, int(moves[index]))
        best = max(best, 0 if game.drawn(after) else -static_score(s, after, ply + 1))
        if best >= beta:
            note_killer(s, moves[index], ply)
            break
    return best


def _note_error(s: Searcher, pos: Position, found: Entry, move: int, ply: int) -> None:
    """Only a bound beyond the evaluation shows it wrong, and a capture is not its to foresee."""
    error = found.score - int(s.estimates[ply + 2])
    is_shown = found.bound & (LOWER if error > 0 else UPPER)
    if is_shown and (found.bound == UPPER or s.game.is_quiet(pos, move)):
        s.hindsight.learn(s.game, pos, error, found.depth)


def _needed(score: int, beta: int) -> int:
    """The kind of bound that lets `score` settle a null window below `beta`."""
    return LOWER if score >= beta else UPPER
