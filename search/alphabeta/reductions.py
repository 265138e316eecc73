"""Extensions and reductions: searching some moves more deeply than others."""

import numpy as np

from ...games.game import Position
from .ordering import history_score
from .searcher import Searcher, SearchNode

_LOGARITHMS = np.log(np.maximum(np.arange(64), 1))
_PLY = 1 << 20
# [depth, moves tried], in parts of a ply: the later a move comes, the less likely it is to be best.
_REDUCTIONS = (np.outer(_LOGARITHMS, _LOGARITHMS) / 2.4 * _PLY).astype(np.int32)
_ROUNDING = 6 * _PLY // 10


def depth_after(s: Searcher, pos: Position, move: int, count: int, depth: int) -> int:
    """The depth that is left after `move`, which is one of `count`."""
    extends = s.endgame.is_free(pos, move) or (s.techniques.forced_extension != 0 and count == 1)
    return depth if extends else depth - 1


def late_move_reduction(s: Searcher, pos: Position, node: SearchNode, move: int, tried: int) -> int:
    """By how many plies a quiet move's first search is reduced."""
    p, adapts, depth, ply = s.parameters, s.techniques.adaptive_reductions, node.depth, node.ply
    first_reduced = 1 if adapts else 2
    if not s.techniques.reductions or depth < p.min_reduction_depth or tried < first_reduced:
        return 0
    parts = int(_REDUCTIONS[min(depth, 63), min(tried, 63)]) * p.reduction_percent // 100
    if adapts:
        hundredths = p.base_reduction
        if s.is_cut_node[ply]:
            hundredths += p.cut_node_reduction
        if node.has_table_move and not s.game.is_quiet(pos, int(s.moves[ply, 0])):
            hundredths += p.table_capture_reduction
        if not s.is_improving(ply):
            hundredths += p.worsening_reduction
        if move == s.killers[ply, 0] or move == s.killers[ply, 1]:
            hundredths += p.killer_reduction
        lead = s.game.clear_lead
        shortfall = min(max(node.alpha - int(s.static_evals[ply + 2]), -lead // 2), lead)
        hundredths += 2 * p.shortfall_reduction * shortfall // lead
        parts += hundredths * (_PLY // 100)
        parts -= history_score(s, pos, move, ply) * (_PLY // p.history_per_ply)
    plies = (parts + _ROUNDING) // _PLY
    if node.is_pv:
        plies -= 1
    return min(max(plies, 0), depth - 2)


def depth_in_hindsight(s: Searcher, depth: int, ply: int) -> int:
    """The last move was reduced before its position was evaluated. This corrects that by a ply."""
    reduction = s.reductions[ply] if s.techniques.adaptive_reductions else 0
    gain = s.last_gain(ply)
    if reduction >= 3 and gain > 0:
        return depth + 1
    if reduction >= 1 and depth >= 2 and gain < -s.parameters.hindsight_margin:
        return depth - 1
    return depth


def depth_of_re_search(s: Searcher, depth: int, excess: int) -> int:
    """For a move that has beaten alpha by `excess`, although it was reduced."""
    is_surprise = s.techniques.adaptive_reductions != 0 and excess > s.parameters.deeper_margin
    return depth + 1 if is_surprise else depth


def internal_iterative_reduction(s: Searcher, depth: int) -> int:
    """With no table move, ordering is poor, so search one ply less."""
    is_on = s.techniques.adaptive_reductions != 0 and depth >= s.parameters.min_iir_depth
    return depth - 1 if is_on else depth
