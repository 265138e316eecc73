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
from typing import NamedTuple

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...base.errors import InputError, brief
from ...base.plots import Curve, claim_plot, save_plot
from ...base.settings import FILE, SWITCH, setting
from ...games.records import notation
from ...games.records.formats import formats_of
from ...games.records.record import Record
from ...games.state import State
from ..analysis.annotation import PV_LENGTH
from ..analysis.moves import SIGNS, MoveAnalysis, SideSummary, loss_text, number_text, summaries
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
    first, second = (brief(name, 40) for name in record.player_names)
    sides = record.game.sides
    return f"Game {number}: {first or sides[0]} v {second or sides[1]}"


def _move_row(before: State, after: State, row: MoveAnalysis) -> Row:
    played = notation.move_text(before, after)
    if row.best == row.move:
        best, line = played, list[str]()
    else:
        best, *line = notation.line_text(before, row.pv[: PV_LENGTH if row.mark else 1])
    cells = {"no." if _counts_pairs(before) else "ply": _number(before), "side": row.side}
    cells |= {"move": played + SIGNS[row.mark], "best": best}
    if row.points is None:
        cells |= {"score": number_text(row.score, row.mate), "loss": loss_text(row)}
    else:
        cells["chance"] = f"{row.chance:.0%}"
        cells["loss"] = f"{row.chance_lost:.0%}" if row.loss else ""
        cells |= {"points": f"{row.points:+.1f}", "lost": str(row.points_lost or "")}
    remarks = " ".join(filter(None, [row.mark, "exact" if row.exact else ""]))
    return Row(cells | {"": remarks, "best line": " ".join(line)}, row.mark)


def _counts_pairs(state: State) -> bool:
    return formats_of(state.game)[0].counts_pairs


def _number(before: State) -> str:
    if not _counts_pairs(before):
        return str(before.plies + 1)
    return f"{notation.move_number(before)}{'...' if before.side else '.'}"


def _summary_lines(record: Record, rows: Sequence[MoveAnalysis]) -> list[str]:
    history, lines = record.state.history(), []
    for it in sorted(summaries(rows), key=lambda it: record.game.sides.index(it.side)):
        lines.append(
            f"{it.side}: lost nothing on {it.best_moves} of {it.moves} moves;"
            f" mistakes {it.mistakes}, blunders {it.blunders}"
        )
        worst = ", ".join(
            _costly(history[row.ply - 1], history[row.ply], row) for row in it.costliest
        )
        lines.append(f"  mean loss {_mean_loss(it)}" + (f"; most costly: {worst}" if worst else ""))
    return lines


def _mean_loss(summary: SideSummary) -> str:
    if summary.mean_points_lost is None:
        return f"{summary.mean_loss / 100:.2f}"
    return f"{summary.mean_chance_lost:.1%} and {summary.mean_points_lost} points"


def _costly(before: State, after: State, row: MoveAnalysis) -> str:
    number = _number(before) + ("" if _counts_pairs(before) else ".")
    return f"{number} {notation.move_text(before, after)}{SIGNS[row.mark]} ({loss_text(row)})"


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
    if plot and curves:
        save_plot(plot, {"expected score, %": curves}, "The first player's expected score", "ply")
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
    rows, first = review.moves, review.record.game.sides[0]
    percents = [100 * (row.chance if row.side == first else 1 - row.chance) for row in rows]
    return Curve(_title(review.number, review.record), [row.ply for row in rows], percents)
