"""Searching some moves more deeply than others."""

import numpy as np

from ...games.game import Position
from .ordering import experience
from .searcher import Searcher

_LOGARITHMS = np.log(np.maximum(np.arange(64), 1))
_PLY = 1 << 20
# [depth, moves tried], in parts of a ply: the later a move comes, the less likely it is to be best.
_REDUCTIONS = (np.outer(_LOGARITHMS, _LOGARITHMS) / 2.4 * _PLY).astype(np.int32)
_ROUNDING = 6 * _PLY // 10
_PER_EXPERIENCE = _PLY // 8192


def depth_after(s: Searcher, pos: Position, move: int, count: int, depth: int) -> int:
    """The depth that is left after `move`, which is one of `count`."""
    extends = s.game.is_free(pos, move) or (s.techniques.forced_extension != 0 and count == 1)
    return depth if extends else depth - 1


def reduction(
    s: Searcher, pos: Position, move: int, depth: int, tried: int, ply: int, is_main_line: bool
) -> int:
    """By how many plies a quiet move's first search is cut short."""
    if not s.techniques.reductions or depth < 3 or tried < 2 - s.techniques.informed_reductions:
        return 0
    parts = int(_REDUCTIONS[min(depth, 63), min(tried, 63)]) * s.game.reduction_percent // 100
    if s.techniques.informed_reductions:
        is_killer = move == s.killers[ply, 0] or move == s.killers[ply, 1]
        parts += _PLY * int(s.expects_cut[ply]) + _PLY // 2 * (not s.is_improving(ply))
        parts -= _PLY * is_killer + experience(s, s.game.side(pos), move, ply) * _PER_EXPERIENCE
        parts += _PLY // 3
    plies = (parts + _ROUNDING) // _PLY - is_main_line
    return min(max(plies, 0), depth - 2)


def depth_without_hint(s: Searcher, depth: int) -> int:
    """A position for which the table has no move was of little weight at the depths before."""
    return depth - 1 if s.techniques.informed_reductions and depth >= 4 else depth
