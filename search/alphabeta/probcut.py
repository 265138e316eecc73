"""ProbCut: where a shallow search is far outside the window, the deep one would be too."""

from ...games.game import Position
from ..scores import DECIDED
from . import tree
from .searcher import NOT_PRUNED, Searcher

_FITTED_DEPTH = 12  # a linear fit does not hold far beyond its data


def shallow_depth(depth: int) -> int:
    """About half, and of the same parity, since scores swing with who moves last."""
    return depth // 4 * 2 + depth % 2


def error_terms(plies_left: int, depth: int) -> tuple[int, int, int, int, int, int]:
    """The standard deviation of a deep score around the shallow one is linear in these."""
    shallow = shallow_depth(depth)
    skipped = min(depth - shallow, _FITTED_DEPTH)
    return 1, plies_left, plies_left * plies_left, skipped, min(shallow, _FITTED_DEPTH // 2), depth


def applies(s: Searcher, pos: Position, depth: int) -> bool:
    """Never where the search reaches the end, so that stays exact."""
    is_on = s.techniques.probcut != 0 and s.evaluator.predicts_margin
    return is_on and s.parameters.min_probcut_depth <= depth < s.endgame.plies_left(pos)


def cut(s: Searcher, pos: Position, depth: int, beta: int, ply: int) -> int:
    """A score for the null window below `beta`, or NOT_PRUNED."""
    if abs(beta) >= DECIDED // 2:
        return NOT_PRUNED
    p, error = s.parameters, 0.0
    for index, term in enumerate(error_terms(s.endgame.plies_left(pos), depth)):
        error += p.probcut_error[index] * term
    margin = max(int(error), p.min_probcut_error) * p.probcut_percent // 100
    # The static evaluation says which of the two tests has a chance.
    tests_high = s.evaluate(pos) >= beta
    threshold = beta + margin if tests_high else beta - margin
    score = tree.search_node(s, pos, shallow_depth(depth), threshold - 1, threshold, ply)
    if (score >= threshold) != tests_high:
        return NOT_PRUNED
    return beta if tests_high else beta - 1
