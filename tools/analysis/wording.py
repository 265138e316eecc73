"""A row's numbers in words, for tables and comments."""

from ...search.scores import Score
from ..playing.display import score_text
from .moves import MATE_VALUE, MoveAnalysis


def number_text(score: int | None, mate: int | None) -> str:
    if score is None:
        return ""
    if abs(score) == MATE_VALUE and not mate:  # the tables know the result, but not how soon
        return "wins" if score > 0 else "loses"
    return score_text(Score("mate", mate) if mate else Score("cp", score))


def loss_text(row: MoveAnalysis) -> str:
    if not row.loss:
        return ""
    if row.points is not None:
        return f"{row.chance_lost:.0%} and {row.points_lost} points"
    if row.score == MATE_VALUE:
        return "a win"
    return "the game" if row.played_score == -MATE_VALUE else f"{row.loss / 100:.2f}"
