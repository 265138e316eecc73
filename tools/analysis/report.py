"""An analysis as the rows of a table and the lines below it, with moves as people read them."""

from collections.abc import Sequence
from typing import NamedTuple

from ...base.errors import brief
from ...games.records import notation
from ...games.records.formats import formats_of
from ...games.records.record import Record
from ...games.state import State
from .annotation import PV_LENGTH
from .moves import SIGNS, MoveAnalysis
from .positions import PositionAnalysis, problem_of
from .summary import SideSummary, summaries
from .wording import loss_text, number_text

NUMBER_COLUMNS = ("no.", "ply", "score", "loss", "chance", "points", "lost", "depth")


class Row(NamedTuple):
    cells: dict[str, str]  # by heading
    mark: str | None


def title(number: int, record: Record) -> str:
    first, second = (brief(name, 40) for name in record.player_names)
    sides = record.game.sides
    return f"Game {number}: {first or sides[0]} v {second or sides[1]}"


def heading(number: int, record: Record) -> str:
    result = f"; {record.result.describe(record.game)}" if record.result else ""
    return title(number, record) + result


def move_rows(record: Record, rows: Sequence[MoveAnalysis]) -> list[Row]:
    history = record.state.history()
    return [Row(_move_cells(history[row.ply - 1], history[row.ply], row), row.mark) for row in rows]


def _move_cells(before: State, after: State, row: MoveAnalysis) -> dict[str, str]:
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
    return cells | {"": remarks, "best line": " ".join(line)}


def _counts_pairs(state: State) -> bool:
    return formats_of(state.game)[0].counts_pairs


def _number(before: State) -> str:
    if not _counts_pairs(before):
        return str(before.plies + 1)
    return f"{notation.move_number(before)}{'...' if before.side else '.'}"


def summary_lines(record: Record, rows: Sequence[MoveAnalysis]) -> list[str]:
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


def position_row(record: Record, row: PositionAnalysis) -> Row:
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


def solved_lines(rows: Sequence[PositionAnalysis]) -> list[str]:
    if not (problems := [row for row in rows if "solved" in row]):
        return []
    failed = [str(row.game) for row in problems if not row.solved]
    count = f"Solved {len(problems) - len(failed)} of {len(problems)}"
    return [f"{count}; failed: {' '.join(failed)}" if failed else count]
