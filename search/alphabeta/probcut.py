"""ProbCut: where a shallow search is far outside the window, the deep one would be too."""

from ...games.game import Position
from ..scores import DECIDED
from . import tree
from .searcher import NOT_PRUNED, Searcher

FROM_DEPTH = 3
_CONFIDENCE = 120  # hundredths of a standard deviation


def shallow_depth(depth: int) -> int:
    """About half, and of the same parity, since scores swing with who moves last."""
    return depth // 4 * 2 + depth % 2


def applies(s: Searcher, pos: Position, depth: int) -> bool:
    """Never where the search reaches the end, so that stays exact."""
    is_on = s.techniques.probcut != 0 and s.evaluator.predicts_margin
    return is_on and FROM_DEPTH <= depth < s.game.plies_left(pos)


def cut(s: Searcher, pos: Position, depth: int, beta: int, ply: int) -> int:
    """A score for the null window below `beta`, or NOT_PRUNED."""
    if abs(beta) >= DECIDED // 2:
        return NOT_PRUNED
    shallow = shallow_depth(depth)
    margin = s.game.search_error(pos, depth, shallow) * _CONFIDENCE // 100
    estimate = s.evaluate(pos)  # says which of the two tests has a chance
    if estimate >= beta:
        bar = beta + margin
        return beta if tree.visit(s, pos, shallow, bar - 1, bar, ply) >= bar else NOT_PRUNED
    bar = beta - margin
    return beta - 1 if tree.visit(s, pos, shallow, bar - 1, bar, ply) < bar else NOT_PRUNED
