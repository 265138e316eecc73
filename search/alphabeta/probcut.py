"""ProbCut: where a shallow search is far outside the window, the deep one would be too.

It also makes the selective endgame search. The last few depths before the end of the game all
search to the end, and differ in their confidence: each needs a wider margin for a cut. Depth and
the plies left fall together, so every node knows its confidence, and the table can compare them.
"""

from ...games.game import Position
from ..scores import DECIDED
from . import tree
from .quiescence import uses_quiescence
from .searcher import NOT_PRUNED, Searcher

_FITTED_DEPTH = 12  # a linear fit does not hold far beyond its data
_SHALLOW_PERCENT = 30  # of the plies left: under a half, since a solver's plies are cheap


def shallow_depth(depth: int) -> int:
    """About half, and of the same parity, since scores swing with who moves last."""
    return depth // 4 * 2 + depth % 2


def error_terms(plies_left: int, depth: int) -> tuple[int, int, int, int, int, int]:
    """The standard deviation of a deep score around the shallow one is linear in these."""
    shallow = shallow_depth(depth)
    skipped = min(depth - shallow, _FITTED_DEPTH)
    return 1, plies_left, plies_left * plies_left, skipped, min(shallow, _FITTED_DEPTH // 2), depth


def applies(s: Searcher, pos: Position, depth: int) -> bool:
    """Never at a depth that reaches the end, so that stays exact."""
    return _is_on(s) and s.parameters.min_probcut_depth <= depth < s.endgame.plies_left(pos)


def first_selective_depth(s: Searcher, pos: Position) -> int:
    return s.endgame.plies_left(pos) - (s.parameters.selective_depths if _is_on(s) else 0)


def is_nearly_over(s: Searcher, pos: Position, depth: int) -> bool:
    """Whether a selective endgame search is so near the end that it should cut no more."""
    left = s.endgame.plies_left(pos)
    return first_selective_depth(s, pos) <= depth < left <= s.parameters.uncut_plies


def is_static(s: Searcher, depth: int) -> bool:
    """Whether the shallow search would be the evaluation alone."""
    return shallow_depth(depth) == 0 and not uses_quiescence(s)


def static_cut(s: Searcher, pos: Position, depth: int, beta: int, ply: int) -> int:
    """ProbCut by the evaluation alone: a score for the window below `beta`, or NOT_PRUNED."""
    if abs(beta) >= DECIDED // 2:
        return NOT_PRUNED
    lead, margin = s.evaluate(pos, ply) - beta, _margin(s, pos, depth, _deviation(s, pos, depth))
    return beta if lead >= margin else beta - 1 if lead < -margin else NOT_PRUNED


def cut(s: Searcher, pos: Position, depth: int, beta: int, ply: int) -> int:
    """A score for the null window below `beta`, or NOT_PRUNED."""
    if abs(beta) >= DECIDED // 2:
        return NOT_PRUNED
    shallow, middle = shallow_depth(depth), beta
    if depth >= first_selective_depth(s, pos):
        # The deep score is a final margin, so aim between the two that lie around beta.
        step = s.endgame.margin_step
        middle = (beta + step - 1) // step * step - step // 2
        shallow = min(shallow, s.endgame.plies_left(pos) * _SHALLOW_PERCENT // 100)
    # The static evaluation says which of the two tests has a chance, if either has.
    lead, deviation = s.evaluate(pos, ply) - middle, _deviation(s, pos, depth)
    if 100 * abs(lead) < deviation * s.parameters.probcut_gate_percent and not s.game.forced(pos):
        return NOT_PRUNED
    tests_high, margin = lead >= 0, _margin(s, pos, depth, deviation)
    threshold = middle + margin if tests_high else middle - margin
    score = tree.search_node(s, pos, shallow, threshold - 1, threshold, ply)
    if (score >= threshold) != tests_high:
        return NOT_PRUNED
    return beta if tests_high else beta - 1


def _deviation(s: Searcher, pos: Position, depth: int) -> int:
    p, error = s.parameters, 0.0
    for index, term in enumerate(error_terms(s.endgame.plies_left(pos), depth)):
        error += p.probcut_error[index] * term
    return max(int(error), p.min_probcut_error)


def _margin(s: Searcher, pos: Position, depth: int, deviation: int) -> int:
    p, confidence = s.parameters, max(depth - first_selective_depth(s, pos), 0)
    return deviation * (p.probcut_percent + confidence * p.confidence_percent) // 100


def _is_on(s: Searcher) -> bool:
    return s.techniques.probcut != 0 and s.evaluator.predicts_margin
