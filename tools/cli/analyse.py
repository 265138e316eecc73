"""Review the games in a record file: the best move at each turn, and what the played one lost.

A move's score is the first player's, after it. A mistake is marked ?, and a blunder ??. In a file
of positions, such as EPD, each is searched, and checked against the answer that the file names.

examples:
  anyply analyse game.ggf
  anyply analyse games.pdn --only 3 --depth 12 --out annotated.pdn --plot scores.png
  anyply analyse games.pgn --engine "cmd=stockfish depth=16" --out annotated.pgn
  anyply analyse annotated.pgn --saved --out review.html
  anyply analyse problems.epd --movetime 2000
"""

import contextlib
import json
from collections.abc import Sequence
from typing import NamedTuple

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...base.errors import InputError, brief
from ...base.plots import Curve, claim_plot, save_plot
from ...base.settings import FILE, SWITCH, setting
from ...games.records import notation
from ...games.records.record import Record
from ...games.state import State
from ..analysis import labels
from ..analysis.annotation import PV_LENGTH
from ..analysis.moves import (
    SIGNS,
    MoveAnalysis,
    chance_after,
    loss_text,
    number_text,
    points_after,
    summaries,
)
from ..analysis.positions import PositionAnalysis, problem_of
from ..analysis.review import AnalysisSettings, Review, reviews
from ..parallel.settings import Concurrency
from .progress import notify, reported

_NUMBER_COLUMNS = ("no.", "ply", "score", "loss", "chance", "points", "lost", "depth")
_MAX_CURVES = 10
_STYLES = {"blunder": "bold red", "mistake": "yellow", None: ""}


class Row(NamedTuple):
    cells: dict[str, str]  # by heading
    mark: str | None


def _title(number: int, record: Record) -> str:
    return f"Game {number}: {labels.players_text(record)}"


def _move_row(before: State, after: State, row: MoveAnalysis) -> Row:
    game, played = before.game, notation.move_text(before, after)
    if row.best == row.move:
        best, line = played, list[str]()
    else:
        best, *line = notation.line_text(before, row.pv[: PV_LENGTH if row.mark else 1]) or [""]
    if labels.counts_pairs(game):
        cells = {"no.": labels.number_of_move(before)}
    else:
        cells = {"ply": str(row.ply)}
    cells |= {"side": row.side, "move": played + SIGNS[row.mark]}
    if row.points is None:
        cells |= {"score": labels.score_after_text(row, game), "loss": loss_text(row)}
    else:
        cells |= {"chance": f"{chance_after(row, game):.0%}"}
        cells |= {"points": f"{points_after(row, game):+.1f}"}
        cells |= {"loss": f"{row.chance_lost:.0%}" if row.loss else ""}
        cells |= {"lost": str(row.points_lost or "")}
    remarks = " ".join(filter(None, [row.mark, "exact" if row.exact else ""]))
    return Row(cells | {"": remarks, "best": best, "best line": " ".join(line)}, row.mark)


def _summary_lines(record: Record, rows: Sequence[MoveAnalysis]) -> list[str]:
    history, lines = record.state.history(), []
    for it in sorted(summaries(rows), key=lambda it: record.game.sides.index(it.side)):
        lines.append(
            f"{labels.player_text(record, it.side)}: lost nothing on {it.best_moves} of"
            f" {it.moves} moves; mistakes {it.mistakes}, blunders {it.blunders}"
        )
        worst = ", ".join(
            f"{labels.move_label(history[row.ply], row)} ({loss_text(row)})" for row in it.costliest
        )
        costliest = f"; most costly: {worst}" if worst else ""
        lines.append(f"  mean loss {labels.mean_loss_text(it)}{costliest}")
    return lines


def _position_row(record: Record, row: PositionAnalysis) -> Row:
    state, problem = record.state, problem_of(record)
    best, *line = notation.line_text(state, row.pv[:PV_LENGTH]) or ["-"]
    answer = [
        f"{name} {' '.join(notation.line_text(state, [move])[0] for move in moves)}"
        for name, moves in (("bm", problem.best), ("am", problem.avoid))
        if moves
    ]
    answer += [f"dm {problem.mate}"] if problem.mate else []
    verdict = {True: "solved", False: "failed", None: ""}[row.get("solved")]
    cells = {"no.": str(row.game), "id": brief(row.id or "", 30), "side": row.side, "best": best}
    cells |= {"score": number_text(row.score, row.mate), "depth": str(row.depth)}
    cells |= {
        "": " ".join(filter(None, [verdict, "exact" if row.exact else ""])),
        "answer": "; ".join(answer),
    }
    return Row(cells | {"best line": " ".join(line)}, "mistake" if verdict == "failed" else None)


class AnalyseFlags(Concurrency, AnalysisSettings):
    json: bool = setting(SWITCH, "a line of JSON for each move, and no table", default=False)
    plot: str | None = setting(
        FILE, "draw the course of the games (.png, .svg or .pdf)", default=None
    )


def run(settings: AnalyseFlags) -> int:
    plot = claim_plot(settings.plot, [str(settings.games)], settings.force)
    positions, curves, failures = list[Review](), list[Curve](), 0
    firsts: list[str] = []  # whose score each curve is
    with contextlib.ExitStack() as stack:
        stack.callback(_print_positions, positions)  # also after Ctrl-C
        bar = stack.enter_context(reported(settings, on_notice=notify))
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
                for row in [review.position] if review.position else review.moves:
                    print(json.dumps(row), flush=True)
            else:
                _print_game(review)
            if review.moves and len(curves) < _MAX_CURVES:
                curves.append(_curve_of(review))
                firsts.append(labels.player_text(review.record, review.record.game.sides[0]))
    if plot and curves:
        title = f"Expected score of {firsts[0] if len(set(firsts)) == 1 else 'the first player'}"
        save_plot(plot, {"expected score, %": curves}, title, "ply", y_range=(-3, 103))
    return 1 if failures else 0


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 1000  # no wrapping in a file
    return console


def _print_game(review: Review) -> None:
    console, record, history = _console(), review.record, review.record.state.history()
    result = f"; {record.result.describe(record.game)}" if record.result else ""
    console.print(_title(review.number, record) + result, style="bold")
    _print_table(
        console, [_move_row(history[it.ply - 1], history[it.ply], it) for it in review.moves]
    )
    for line in _summary_lines(record, review.moves):
        console.print(line)
    console.print()


def _print_positions(reviews: Sequence[Review]) -> None:
    console, found = _console(), [(it.record, it.position) for it in reviews if it.position]
    _print_table(console, [_position_row(record, row) for record, row in found])
    if problems := [row for _, row in found if "solved" in row]:
        failed = [str(row.game) for row in problems if not row.solved]
        count = f"Solved {len(problems) - len(failed)} of {len(problems)}"
        console.print(f"{count}; failed: {' '.join(failed)}" if failed else count)


def _print_table(console: Console, rows: Sequence[Row]) -> None:
    if not rows:
        return
    table = Table(box=None, pad_edge=False)
    headings = [it for it in rows[0].cells if any(row.cells[it] for row in rows) or it == "loss"]
    for heading in headings:
        is_number = heading in _NUMBER_COLUMNS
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
    rows, record, history = review.moves, review.record, review.record.state.history()
    percents = [100 * chance_after(row, record.game) for row in rows]
    marks = {
        place: labels.move_label(history[row.ply], row)
        for place, row in enumerate(rows)
        if row.mark
    }
    return Curve(_title(review.number, record), [row.ply for row in rows], percents, marks=marks)
