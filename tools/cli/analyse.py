"""Review the games in a record file: the best move at each turn, and what the played one lost.

Scores are for the side that moves. A mistake is marked ?, and a blunder ??. In a file of
positions, such as EPD, each is searched, and checked against the answer that the file names.

examples:
  anyply analyse game.ggf
  anyply analyse games.pdn --only 3 --depth 12 --out annotated.pdn --plot scores.png
  anyply analyse games.pgn --engine "cmd=stockfish depth=16" --out annotated.pgn
  anyply analyse problems.epd --movetime 2000
"""

import contextlib
import json
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...base.errors import InputError
from ...base.plots import Curve, claim_plot, save_plot
from ...base.results import Listener
from ...base.settings import FILE, SWITCH, setting
from ..analysis import report
from ..analysis.games import Review
from ..analysis.library import AnalysisSettings, reviews
from ..parallel.settings import Concurrency
from .progress import ProgressBar, notify

_MAX_CURVES = 10
_STYLES = {"blunder": "bold red", "mistake": "yellow", None: ""}


class AnalyseFlags(Concurrency, AnalysisSettings):
    json: bool = setting(SWITCH, "a line of JSON for each move, and no table", default=False)
    plot: str | None = setting(
        FILE, "draw the course of the games (.png, .svg or .pdf)", default=None
    )


SETTINGS = AnalyseFlags


def run(settings: AnalyseFlags) -> int:
    plot = claim_plot(settings.plot, [str(settings.games)], settings.force)
    bar, positions, curves, failures = ProgressBar(), list[Review](), list[Curve](), 0
    settings.listener = Listener(bar.show, notify)
    with contextlib.ExitStack() as stack:
        stack.callback(_print_positions, positions)  # also after Ctrl-C
        stack.enter_context(bar)
        for review in stack.enter_context(contextlib.closing(reviews(settings))):
            if isinstance(review, Review) and review.position and not settings.json:
                positions.append(review)  # they share one table
                continue
            bar.hide()
            if isinstance(review, InputError):
                failures += 1
                notify(f"error: {review}")
                continue
            if settings.json:
                _print_json(review)
            else:
                _print_game(review)
            if review.moves and len(curves) < _MAX_CURVES:
                curves.append(_curve_of(review))
    if plot and curves:
        save_plot(plot, {"expected score, %": curves}, "The first player's expected score", "ply")
    return 1 if failures else 0


def _print_json(review: Review) -> None:
    for row in [review.position] if review.position else review.moves:
        print(json.dumps(row), flush=True)


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 1000  # no wrapping in a file
    return console


def _print_game(review: Review) -> None:
    console = _console()
    console.print(report.heading(review.number, review.record), style="bold")
    _print_table(console, report.move_rows(review.record, review.moves))
    for line in report.summary_lines(review.record, review.moves):
        console.print(line)
    console.print()


def _print_positions(reviews: Sequence[Review]) -> None:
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


def _curve_of(review: Review) -> Curve:
    """The first player's expected score after each move, in percent."""
    rows, first = review.moves, review.record.game.sides[0]
    percents = [100 * (row.chance if row.side == first else 1 - row.chance) for row in rows]
    return Curve(report.title(review.number, review.record), [row.ply for row in rows], percents)
