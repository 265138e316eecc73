"""How well each side played a game."""

from collections.abc import Sequence
from statistics import fmean

from ...base.results import Fields
from .moves import MATE_VALUE, MoveAnalysis

_FORCED = 1000  # what a forced win counts as in a mean, which MATE_VALUE would swamp
_COSTLIEST = 3


class SideSummary(Fields):
    game: int
    side: str
    moves: int
    best_moves: int  # that lost nothing
    mean_loss: float
    mean_chance_lost: float
    mean_points_lost: float | None
    mistakes: int
    blunders: int
    costliest: list[MoveAnalysis]  # the worst first


def summaries(rows: Sequence[MoveAnalysis]) -> list[SideSummary]:
    """Of one game's rows, for each side that moved, in the order of their first moves."""
    sides = dict.fromkeys(row.side for row in rows)
    return [_summary([row for row in rows if row.side == side]) for side in sides]


def _summary(rows: list[MoveAnalysis]) -> SideSummary:
    marks = [row.mark for row in rows]
    points = [row.points_lost for row in rows if row.points_lost is not None]
    return SideSummary(
        game=rows[0].game,
        side=rows[0].side,
        moves=len(rows),
        best_moves=sum(not row.loss for row in rows),
        mean_loss=round(fmean(map(_bounded_loss, rows)), 1),
        mean_chance_lost=round(fmean(row.chance_lost for row in rows), 4),
        mean_points_lost=round(fmean(points), 1) if points else None,
        mistakes=marks.count("mistake"),
        blunders=marks.count("blunder"),
        costliest=sorted(filter(_cost, rows), key=_cost, reverse=True)[:_COSTLIEST],
    )


def _bounded_loss(row: MoveAnalysis) -> int:
    if MATE_VALUE not in (row.score, -row.played_score):
        return row.loss
    best, played = (min(max(it, -_FORCED), _FORCED) for it in (row.score, row.played_score))
    return best - played


def _cost(row: MoveAnalysis) -> float:
    """Go's score is only its chance to win on another scale."""
    return _bounded_loss(row) if row.points is None else row.chance_lost
