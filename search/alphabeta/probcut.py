"""ProbCut: where a shallow search is far outside the window, the deep one would be too."""

from ...games.game import Position
from ..scores import DECIDED
from . import tree
from .quiescence import uses_quiescence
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


def is_static(s: Searcher, depth: int) -> bool:
    """Whether the shallow search would be the evaluation alone."""
    return shallow_depth(depth) == 0 and not uses_quiescence(s)


def static_cut(s: Searcher, pos: Position, depth: int, beta: int) -> int:
    """ProbCut by the evaluation alone: a score for the window below `beta`, or NOT_PRUNED."""
    if abs(beta) >= DECIDED // 2:
        return NOT_PRUNED
    lead, margin = s.evaluate(pos) - beta, _margin(s, _deviation(s, pos, depth))
    return beta if lead >= margin else beta - 1 if lead < -margin else NOT_PRUNED


def cut(s: Searcher, pos: Position, depth: int, beta: int, ply: int) -> int:
    """A score for the null window below `beta`, or NOT_PRUNED."""
    if abs(beta) >= DECIDED // 2:
        return NOT_PRUNED
    # The static evaluation says which of the two tests has a chance, if either has.
    lead, deviation = s.evaluate(pos) - beta, _deviation(s, pos, depth)
    if 100 * abs(lead) < deviation * s.parameters.probcut_gate_percent and not s.game.forced(pos):
        return NOT_PRUNED
    tests_high, margin = lead >= 0, _margin(s, deviation)
    threshold = beta + margin if tests_high else beta - margin
    score = tree.search_node(s, pos, shallow_depth(depth), threshold - 1, threshold, ply)
    if (score >= threshold) != tests_high:
        return NOT_PRUNED
    return beta if tests_high else beta - 1


def _deviation(s: Searcher, pos: Position, depth: int) -> int:
    p, error = s.parameters, 0.0
    for index, term in enumerate(error_terms(s.endgame.plies_left(pos), depth)):
        error += p.probcut_error[index] * term
    return max(int(error), p.min_probcut_error)


def _margin(s: Searcher, deviation: int) -> int:
    return deviation * s.parameters.probcut_percent // 100
