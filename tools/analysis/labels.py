"""The words for a review's players, moves and scores, which the table and the report share."""

from ...base.errors import brief
from ...games.game import AnyGame
from ...games.records import notation
from ...games.records.formats import formats_of
from ...games.records.record import Record
from ...games.state import State
from .moves import MATE_VALUE, SIGNS, MoveAnalysis, SideSummary, score_after


def name_of(record: Record, side: str) -> str:
    """The name of that side's player, or nothing if it is not known."""
    name = record.player_names[record.game.sides.index(side)].strip()
    return name if name.strip("?- ") else ""


def players_text(record: Record) -> str:
    return " v ".join(brief(name_of(record, side), 40) or side for side in record.game.sides)


def player_text(record: Record, side: str) -> str:
    name = brief(name_of(record, side), 40)
    return f"{name} ({side})" if name else side


def counts_pairs(game: AnyGame) -> bool:
    return formats_of(game)[0].counts_pairs


def number_of_move(before: State) -> str:
    if not counts_pairs(before.game):
        return f"{before.plies + 1}."
    return f"{notation.move_number(before)}{'...' if before.side else '.'}"


def move_label(after: State, row: MoveAnalysis) -> str:
    """Such as `3... Nf6??`."""
    before = after.previous
    assert before
    return f"{number_of_move(before)} {notation.move_text(before, after)}{SIGNS[row.mark]}"


def score_after_text(row: MoveAnalysis, game: AnyGame) -> str:
    """For the first player. A forced result names its winner."""
    score, mate = score_after(row, game)
    if abs(score) < MATE_VALUE:
        return f"{score / 100:+.2f}"
    winner = game.sides[0 if score > 0 else 1]
    return f"{winner} wins in {abs(mate)}" if mate else f"{winner} wins"


def mean_loss_text(summary: SideSummary) -> str:
    if summary.mean_points_lost is None:
        return f"{summary.mean_loss / 100:.2f}"
    return f"{summary.mean_chance_lost:.1%} and {summary.mean_points_lost} points"
