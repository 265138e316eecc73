"""Ways to give up on a position or a move without searching it."""

from ...games.game import Position
from ..scores import DECIDED
from . import tree
from .ordering import next_move, rank_moves
from .quiescence import settle
from .searcher import NOT_PRUNED, Searcher
from .table import LOWER, UPPER, Entry

_VERIFIED_FROM = 12  # the depth from which a null move's result is checked by real moves
_FUTILITY_DEPTH = 7
_FUTILITY_MARGIN = 80  # for each ply: more than a quiet move is likely to gain
_RAZOR_MARGIN = 250  # for each ply: so far behind, only a capture can help
_SACRIFICE = 70  # for each ply


def wants_estimate(s: Searcher) -> bool:
    techniques = s.techniques
    return techniques.futility + techniques.null_move + techniques.exchange_pruning != 0


def note_estimate(s: Searcher, pos: Position, ply: int) -> None:
    s.estimates[ply + 2] = s.estimates[ply] if s.game.forced(pos) else s.evaluate(pos)


def prune_position(
    s: Searcher, pos: Position, known: Entry, depth: int, beta: int, ply: int
) -> int:
    """A score for the null window below `beta` if it is hardly in doubt, else NOT_PRUNED."""
    if abs(beta) >= DECIDED:
        return NOT_PRUNED
    estimate = int(s.estimates[ply + 2])
    if known.bound & (LOWER if known.score > estimate else UPPER) and abs(known.score) < DECIDED:
        estimate = known.score
    if s.techniques.futility and depth <= _FUTILITY_DEPTH:
        if estimate - _FUTILITY_MARGIN * (depth - s.is_improving(ply)) >= beta:
            return (estimate + beta) // 2
        if estimate + _RAZOR_MARGIN * depth < beta and depth <= 3:
            score = settle(s, pos, 0, beta - 1, beta, ply)
            if score < beta:
                return score
    if s.techniques.null_move and estimate >= beta and depth >= 3 and s.game.may_skip(pos):
        s.nodes += 1
        s.gestures[ply + 2], s.expects_cut[ply + 1] = 0, False
        reduced = depth - 4 - depth // 3 - min((estimate - beta) // (2 * _FUTILITY_MARGIN), 3)
        if _holds(s, s.game.skip(pos), reduced, beta, ply) and (
            depth < _VERIFIED_FROM or _some_move_holds(s, pos, reduced, beta, ply)
        ):
            return beta
    return NOT_PRUNED


def _holds(s: Searcher, after: Position, depth: int, beta: int, ply: int) -> bool:
    return -tree.visit(s, after, depth, -beta, 1 - beta, ply + 1) >= beta


def _some_move_holds(s: Searcher, pos: Position, depth: int, beta: int, ply: int) -> bool:
    """In zugzwang only the null move does. Unchecked, it would hide that at every depth."""
    count = s.game.moves(pos, s.moves[ply])
    rank_moves(s, pos, count, depth, ply, 0)
    for index in range(count):
        if _holds(s, s.descend(pos, next_move(s, index, count, ply), ply), depth, beta, ply):
            return True
        if s.is_halted():
            break
    return False


def is_futile(s: Searcher, depth: int, cut: int, alpha: int, tried: int, ply: int) -> bool:
    """Whether the quiet moves that come after `tried` others are too unlikely to reach `alpha`."""
    if not s.techniques.futility or depth - cut > _FUTILITY_DEPTH:
        return False
    is_late = tried >= (5 + depth * depth) >> (not s.is_improving(ply))
    return is_late or s.estimates[ply + 2] + _FUTILITY_MARGIN * (depth - cut + 1) <= alpha


def is_blunder(s: Searcher, pos: Position, move: int, depth: int) -> bool:
    """Whether the move gives away more than so shallow a search could win back."""
    is_on = s.techniques.exchange_pruning != 0 and depth <= _FUTILITY_DEPTH
    return is_on and s.game.gains_under(pos, move, -_SACRIFICE * depth)
