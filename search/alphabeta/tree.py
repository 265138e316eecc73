"""Principal-variation search below the root. Scores are fail-soft, and for the side to move."""

from ...games.game import NO_MOVE, Position, turn_sign
from ...jit.bits import U64
from ...jit.marks import routine
from ..scores import (
    DECIDED,
    INFINITY,
    MATE,
    MATE_BOUND,
    child_window,
    final_score,
    margin_of,
    margin_score,
)
from ..tables.probe import NO_RESULT
from . import mates, probcut, pruning, singular
from .ordering import (
    PRIORITY,
    add_killer,
    clear_killers,
    pick_move,
    put_first,
    reward_last_move,
    score_good_captures,
    score_moves,
    update_histories,
)
from .quiescence import quiescence, static_score, uses_quiescence
from .reductions import (
    depth_after,
    depth_in_hindsight,
    depth_of_re_search,
    internal_iterative_reduction,
    late_move_reduction,
)
from .searcher import NOT_PRUNED, Searcher, SearchNode
from .shared_moves import BUSY, UNKNOWN
from .table import EXACT, LOWER, SOLVED, UPPER, Entry, decides, proves_mate


@routine
def search(s: Searcher, pos: Position, depth: int, alpha: int, beta: int, ply: int) -> int:
    game, is_pv = s.game, beta - alpha > 1
    s.pv_lengths[ply] = 0

    # 1. Draws by rule, and mate-distance pruning.
    if s.is_drawn(pos, ply):
        return 0
    if alpha >= MATE - ply:
        return alpha

    # 2. The end of the game. While the table's entry loads, evaluate if we prune, or list moves.
    key = game.hash(pos)
    s.table.prefetch(key)
    unproven, prunes = s.unproven, pruning.needs_static_eval(s)
    count = 0 if prunes else game.moves(pos, s.moves[ply])
    is_over = game.is_over(pos, s.moves[ply]) if prunes else count == 0
    if is_over:
        return final_score(game.outcome(pos), ply)
    if prunes:
        pruning.set_static_eval(s, pos, ply)
    # A ProbCut by the evaluation alone costs less than the wait for the table.
    tries_probcut = probcut.applies(s, pos, depth) and not is_pv
    if tries_probcut and probcut.is_static(s, depth):
        score, tries_probcut = probcut.static_cut(s, pos, depth, beta, ply), False
        if score != NOT_PRUNED:
            return score

    # 3. Transposition-table cut-offs.
    entry = mates.probe(s, pos, key, ply)
    if mates.mate_cuts_off(entry, alpha, beta):
        s.unproven = unproven
        return entry.score
    if not is_pv and entry.depth >= depth and decides(entry, beta):
        if entry.depth < SOLVED:
            s.unproven += 1
        return entry.score

    # 4. Reverse futility pruning, razoring and null-move pruning.
    is_forced = game.forced(pos)
    if is_pv:
        s.is_cut_node[ply] = False
    if prunes:
        depth = depth if is_forced else depth_in_hindsight(s, depth, ply)
        if not is_forced and not is_pv:
            score = pruning.prune_node(s, pos, entry, depth, beta, ply)
            if score != NOT_PRUNED:
                return score
        count = game.moves(pos, s.moves[ply])

    # 5. ProbCut.
    if tries_probcut:
        score = probcut.cut(s, pos, depth, beta, ply)
        if score != NOT_PRUNED:
            return score
        entry = mates.probe(s, pos, key, ply)  # the shallow search may have left a move to try

    # 6. The table's move comes first. With none, internal iterative reduction.
    s.note_threats(pos, ply)
    clear_killers(s, ply + 1)
    has_table_move = put_first(s, count, ply, entry.move_key)
    if not has_table_move:
        depth = internal_iterative_reduction(s, depth)
    node = SearchNode(count, depth, alpha, beta, ply, is_pv, is_forced, has_table_move)

    # 7. Singular extension, or multi-cut.
    extension = 0
    if has_table_move and singular.applies(s, entry, node):
        score, extension = singular.examine(s, pos, entry, node)
        if score != NOT_PRUNED:
            return score

    # 8. The moves.
    best, best_move, bound = _search_moves(s, pos, node, extension)
    if s.is_halted():
        return 0

    # 9. Update the histories and the table.
    if bound == UPPER:
        reward_last_move(s, pos, depth, ply)
    if s.techniques.correction_history and prunes and not is_forced and abs(best) < DECIDED:
        _update_correction(s, pos, Entry(bound, depth, best, 0), best_move, ply)
    if abs(best) >= DECIDED and bound == (LOWER if best > 0 else UPPER):
        s.unproven = unproven  # a win is proven, whatever the other moves' scores rest on
    if s.unproven == unproven:
        depth += SOLVED
    move_key = entry.move_key if bound == UPPER and entry.bound else game.move_key(best_move)
    return _store(s, key, entry, Entry(bound, depth, best, move_key), ply)


def _search_moves(
    s: Searcher, pos: Position, node: SearchNode, extension: int
) -> tuple[int, int, int]:
    """The best score, its move, and the kind of bound that it is."""
    count, depth, alpha, beta, ply, is_pv, _, _ = node
    best, best_move, bound, skips_quiets = -INFINITY, 0, UPPER, False
    turn = deferred = 0
    while turn < count + deferred:
        is_deferred = turn >= count
        if is_deferred:
            waiting = s.deferred[ply, turn - count]
            index, reduction = int(waiting[0]), int(waiting[1])
        else:
            index = turn
            reduction, skips_quiets = _select_move(s, pos, node, index, best, skips_quiets)
        turn += 1
        move = int(s.moves[ply, index])
        if move == NO_MOVE:
            continue

        # A move that another thread is searching is put off until the others are done.
        may_defer = s.shares(node) and index > 0 and not is_deferred
        if may_defer and s.table.shared_moves.probe(s.shared_key(pos, node, move)) == BUSY:
            s.deferred[ply, deferred, 0], s.deferred[ply, deferred, 1] = index, reduction
            deferred += 1
            continue

        new_depth = depth_after(s, pos, move, count, depth)
        if new_depth >= depth:  # the move is extended
            reduction = 0
        if index == 0:
            new_depth += extension
        score = search_move(s, pos, node, move, new_depth, reduction, alpha, index == 0)
        if s.is_halted():
            break
        if score > best:
            best, best_move = score, move
        if score > alpha:
            alpha, bound = score, EXACT
            if is_pv:
                s.update_pv(ply, move)
            if score >= beta:
                bound = LOWER
                update_histories(s, pos, index, depth, ply)
                break
    return best, best_move, bound


def _select_move(
    s: Searcher, pos: Position, node: SearchNode, index: int, best: int, skips_quiets: bool
) -> tuple[int, bool]:
    """Put the next move at `index`, or NO_MOVE if it is pruned.

    Returns its reduction, and whether quiet moves are skipped from here on.
    """
    depth, ply, alpha = node.depth, node.ply, max(node.alpha, best)
    move = int(s.moves[ply, index]) if skips_quiets else _next_move(s, pos, node, index)
    if index == 0 or node.is_forced or not s.game.is_quiet(pos, move):
        return 0, skips_quiets

    # A late move is reduced, or pruned. A losing capture is pruned only by what it loses.
    may_prune = pruning.needs_static_eval(s) and best > -DECIDED and abs(alpha) < DECIDED
    is_capture = s.is_capture(pos, move)
    if may_prune and skips_quiets and not is_capture:
        s.moves[ply, index] = NO_MOVE
        return 0, skips_quiets
    reduction = late_move_reduction(s, pos, node, move, index)
    if not may_prune:
        return reduction, skips_quiets
    if is_capture:
        is_pruned = pruning.fails_see(s, pos, move, depth)
    else:
        skips_quiets = pruning.is_futile(s, depth, reduction, alpha, index, ply)
        is_pruned = (
            skips_quiets
            or pruning.has_bad_history(s, pos, move, depth, ply)
            or pruning.fails_see(s, pos, move, depth - reduction)
        )
    if is_pruned:
        s.moves[ply, index] = NO_MOVE
    return reduction, skips_quiets


def _next_move(s: Searcher, pos: Position, node: SearchNode, index: int) -> int:
    """In stages, each scored only once it is reached: the table's move, good captures, the rest."""
    count, ply, first_scored = node.move_count, node.ply, 1 if node.has_table_move else 0
    if index < first_scored:
        return int(s.moves[ply, index])
    if index == first_scored:
        s.capture_ends[ply] = score_good_captures(s, pos, count, ply, index)
    end = int(s.capture_ends[ply])
    if index == end:
        _order_moves(s, pos, count, node.depth, ply, index)
    return pick_move(s, index, end if index < end else count, ply)


def search_move(
    s: Searcher,
    pos: Position,
    node: SearchNode,
    move: int,
    depth: int,
    reduction: int,
    alpha: int,
    is_first: bool,
) -> int:
    """The node's score for one move. A later move gets a null window, and a re-search if good."""
    is_shared, key, unproven = s.shares(node) and not is_first, U64(0), s.unproven
    if is_shared:
        key = s.shared_key(pos, node, move)
        if (known := s.table.shared_moves.probe(key)) <= alpha:
            s.unproven += 1
            return known
        s.table.shared_moves.store(key, BUSY)

    beta, ply, after = node.beta, node.ply, s.descend(pos, move, node.ply)
    top, sign = beta if is_first else alpha + 1, turn_sign(s.game, pos, after)
    while True:
        if s.techniques.adaptive_reductions:
            s.is_cut_node[ply + 1] = reduction > 0 or not s.is_cut_node[ply]
            s.reductions[ply + 1] = reduction
        low, high = child_window(sign, alpha, top)
        score = sign * search_node(s, after, depth - reduction, low, high, ply + 1)
        if score > alpha and reduction:
            reduction, depth = 0, depth_of_re_search(s, depth, score - alpha)
        elif alpha < score < beta and top != beta:
            top = beta
        else:
            break

    if is_shared:
        # Proofs are left to the table, which knows when they hold.
        is_estimate = s.unproven != unproven and abs(score) < DECIDED and not s.is_halted()
        s.table.shared_moves.store(key, score if is_estimate and score <= alpha else UNKNOWN)
    return score


def search_null_window(
    s: Searcher, pos: Position, after: Position, depth: int, beta: int, ply: int
) -> int:
    """The parent's score for one move, in the null window below `beta`."""
    sign = turn_sign(s.game, pos, after)
    low, high = child_window(sign, beta - 1, beta)
    return sign * search_node(s, after, depth, low, high, ply + 1)


def search_node(s: Searcher, pos: Position, depth: int, alpha: int, beta: int, ply: int) -> int:
    """Hand the position to the kind of search that suits its depth and window."""
    if s.prober.may_hold(pos) and (score := s.prober.score(pos, ply)) != NO_RESULT:
        s.pv_lengths[ply] = 0
        if abs(score) < MATE_BOUND:
            s.unproven += 1  # it may turn on a count that the hash lacks
        return score
    if probcut.is_nearly_over(s, pos, depth):
        return _finish_selective(s, pos, alpha, beta, ply)
    if depth <= 0 or ply >= s.game.max_depth:
        return quiescence(s, pos, 0, alpha, beta, ply)
    if beta - alpha == 1 and s.can_solve(pos, depth):
        return _solve(s, pos, beta, ply)
    if depth == 1 and beta - alpha == 1 and not (uses_quiescence(s) or s.game.can_repeat):
        return _search_frontier(s, pos, beta, ply)
    return search(s, pos, depth, alpha, beta, ply)


def _shallow_search(s: Searcher, pos: Position, depth: int, ply: int) -> int:
    """As a margin. It only orders moves, so it leaves a proof intact."""
    unproven = s.unproven
    score = search_node(s, pos, depth, -INFINITY, INFINITY, ply) if depth else s.evaluate(pos, ply)
    s.unproven = unproven
    return margin_of(score)


def _order_moves(s: Searcher, pos: Position, count: int, depth: int, ply: int, tried: int) -> None:
    score_moves(s, pos, count, depth, ply, tried)
    is_on = s.techniques.shallow_ordering != 0 and s.evaluator.predicts_margin
    if is_on and depth >= s.parameters.min_shallow_ordering_depth and count - tried > 1:
        shallow = _ordering_depth(depth, s.endgame.plies_left(pos))
        for index in range(tried, count):
            after = s.play(pos, int(s.moves[ply, index]))
            score = turn_sign(s.game, pos, after) * _shallow_search(s, after, shallow, ply + 1)
            s.move_scores[ply, index] += score * (PRIORITY // s.parameters.ordering_margin)


def _ordering_depth(depth: int, plies_left: int) -> int:
    """Of the search that orders a node's moves: a ply for every three of the node's beyond six.

    The last six plies of a game are solved so cheaply that they do not count.
    """
    costly_plies = min(depth, plies_left - 6)
    return max(costly_plies - 6, 0) // 3


@routine
def _finish_selective(s: Searcher, pos: Position, alpha: int, beta: int, ply: int) -> int:
    """The exact margin, but as a heuristic score, so that it compares with those of the cuts."""
    s.unproven += 1
    widest = DECIDED // 2
    low = margin_score(min(max(alpha + 1, -widest), widest)) - 1
    high = margin_score(min(max(beta, -widest), widest))
    return margin_of(search_node(s, pos, s.endgame.plies_left(pos), low, high, ply))


@routine
def _solve(s: Searcher, pos: Position, beta: int, ply: int) -> int:
    return s.solve(pos, beta, ply)


@routine
def _search_frontier(s: Searcher, pos: Position, beta: int, ply: int) -> int:
    """Depth 1. Most nodes are here, where the table and ordering would cost more than they save."""
    game, moves = s.game, s.moves[ply]
    if game.drawn(pos):
        return 0
    count = game.moves(pos, moves)
    if count == 0:
        return final_score(game.outcome(pos), ply)
    if count == 1 and s.endgame.is_free(pos, int(moves[0])):
        return search_null_window(s, pos, s.play(pos, int(moves[0])), 1, beta, ply)
    killer, place = s.killers[ply, 0], 0
    for index in range(count):
        place = index if moves[index] == killer else place
    moves[0], moves[place] = moves[place], moves[0]

    best = -INFINITY
    for index in range(count):
        after = s.play(pos, int(moves[index]))
        score = 0 if game.drawn(after) else static_score(s, after, ply + 1)
        best = max(best, turn_sign(game, pos, after) * score)
        if best >= beta:
            add_killer(s, moves[index], ply)
            break
    return best


def _update_correction(s: Searcher, pos: Position, result: Entry, move: int, ply: int) -> None:
    """Only a bound beyond the evaluation shows it wrong, and captures are left to quiescence."""
    static_eval = int(s.static_evals[ply + 2])
    error, is_shown = result.score - static_eval, decides(result, static_eval + 1)
    if is_shown and (result.bound == UPPER or s.game.is_quiet(pos, move)):
        keys = s.correction_keys(pos, ply)
        s.correction_history.update(s.game.side(pos), keys, error, result.depth)


def _store(s: Searcher, key: U64, old: Entry, new: Entry, ply: int) -> int:
    """Returns the position's score. A proven mate is replaced only by a quicker one.

    Were it replaced by a shallower search's result, the mate's distance could grow with each move.
    """
    if proves_mate(old):
        gain = new.score - old.score if old.score > 0 else old.score - new.score
        if gain < 0:
            s.pv_lengths[ply] = 0
            new = Entry(EXACT, new.depth % SOLVED, old.score, old.move_key)
        elif gain == 0 and not proves_mate(new):
            new = Entry(EXACT, new.depth, old.score, old.move_key)
        elif not proves_mate(new):
            return new.score
    s.table.store(key, new, ply)
    return new.score
