"""Prints an analysis as tables or JSON, and gives its curve for a plot."""

import json
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...analysis import report
from ...analysis.games import Review
from ...base.plots import Curve

_STYLES = {"blunder": "bold red", "mistake": "yellow", None: ""}


def print_json(review: Review) -> None:
    for row in [review.position] if review.position else review.moves:
        print(json.dumps(row), flush=True)


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 1000  # no wrapping in a file
    return console


def print_game(review: Review) -> None:
    console = _console()
    console.print(report.heading(review.number, review.record), style="bold")
    _print_table(console, report.move_rows(review.record, review.moves))
    for line in report.summary_lines(review.record, review.moves):
        console.print(line)
    console.print()


def print_positions(reviews: Sequence[Review]) -> None:
    console, found = _console(), [(it.record, it.position) for it in reviews if it.position]
    _print_table(console, [report.position_row(record, row) for record, row in found])
    for line in report.solved_lines([row for _, row in found]):
        console.print(line)


def _print_table(console: Console, rows: Sequence[report.Row]) -> None:
    if not rows:
        return
    table = Table(box=None, pad_edge=False)
    headings = [it for it in rows[0].cells if any(row.cells[it] for row in rows) or it == "loss"]
    for heading in headings:
        is_number = heading in report.NUMBER_COLUMNS
        table.add_column(
            heading, justify="right" if is_number else "left", no_wrap=heading != "best line"
        )
    for cells, mark in rows:
        texts = (Text(cells[it], "not bold dim" if it == "best line" else "") for it in headings)
        table.add_row(*texts, style=_STYLES[mark])
    for parts in console.render_lines(table, pad=False):  # to strip the trailing spaces
        text = Text.assemble(*((part.text, part.style or "") for part in parts))
        text.rstrip()
        console.print(text)


def curve_of(review: Review) -> Curve:
    """The first player's expected score after each move, in percent."""
    rows, first = review.moves, review.record.game.sides[0]
    percents = [100 * (row.chance if row.side == first else 1 - row.chance) for row in rows]
    return Curve(report.title(review.number, review.record), [row.ply for row in rows], percents)
