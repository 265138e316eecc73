"""What a search, a review, a book or the tables say of a position, as plain data for the page."""

import itertools
from collections.abc import Sequence
from typing import Any

from ..analysis.display import score_text, score_unit
from ..analysis.moves import MoveAnalysis
from ..analysis.summary import summaries
from ..analysis.wording import loss_text
from ..evaluators.wdl import Wdl
from ..games.game import AnyGame
from ..games.state import State
from ..records.notation import line_text, move_number, move_text
from ..search.lookups import Lookups
from ..search.search import Report
from ..search.tables.root import TableResult
from .views import describe_move

_LINE_LENGTH = 10


def describe_report(report: Report, state: State, wdl: Wdl) -> dict[str, Any]:
    """`lead` is the first player's chance to win, less that to lose."""
    lines = []
    for line in report.lines:
        moves = state.line_text(line.moves[:_LINE_LENGTH])
        lines.append(line.score._asdict() | {"move": moves[0], "labels": line_text(state, moves)})
    lead = (2 * report.score.win_chance(wdl) - 1) * (1 - 2 * state.side)
    return {"lines": lines, "lead": lead, "depth": report.depth, "nodes": report.nodes}


def describe_row(row: MoveAnalysis, state: State) -> dict[str, Any]:
    """Of the move from `state`. `line` has the best line, as nodes of the page's tree."""
    moves = row.pv[:_LINE_LENGTH] if row.mark else []
    states = itertools.accumulate(moves, lambda it, text: it.after([text]), initial=state)
    line = [describe_move(one, two, move_number(one)) for one, two in itertools.pairwise(states)]
    return row | {"line": line, "loss_text": loss_text(row)}


def describe_summaries(rows: Sequence[dict[str, Any]], game: AnyGame) -> list[dict[str, Any]]:
    found = []
    for it in summaries([MoveAnalysis(row) for row in rows]):
        loss = it.mean_loss / 100 if it.mean_points_lost is None else it.mean_points_lost
        counts = {"side": it.side, "mistakes": it.mistakes, "blunders": it.blunders}
        found.append(counts | {"loss": f"{loss:.2f} {score_unit(game)}"})
    return found


def describe_lookups(lookups: Lookups, state: State) -> dict[str, Any] | None:
    """From the book and the tables, if they have the position: a title, and each move's note."""

    def entry(move: int, note: str) -> dict[str, str]:
        label = move_text(state, state.play(move))
        return {"move": state.move_text(move), "label": label, "note": note}

    found = {}
    if state.is_over:
        return None
    if lookups.book and (moves := lookups.book.moves(state)):
        found["book"] = {"title": "Book", "moves": [entry(it.move, it.note) for it in moves]}
    if lookups.tables and (result := lookups.tables.result(state)):
        verdict = f"{state.game.sides[state.side]} {_table_note(result)}"
        notes = [entry(it.move, _table_note(it.result)) for it in lookups.tables.moves(state)]
        found["table"] = {"title": f"Tables: {verdict}", "moves": notes}
    return found or None


def _table_note(result: TableResult | None) -> str:
    if result is None:
        return "unknown"
    if result.plies is None:
        return ("draws", "wins", "loses")[result.outcome]
    return score_text(result.score)
