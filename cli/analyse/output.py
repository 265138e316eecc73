"""A game's analysis as JSON, a table and a curve."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...analysis.display import result_text, score_text
from ...analysis.games import PV_LENGTH, loss_text
from ...analysis.moves import MoveAnalysis, as_number
from ...base.errors import brief
from ...records.record import Record
from ..plots import Curve

_SIGNS = {"blunder": "??", "mistake": "?", None: ""}
_STYLES = {"blunder": "bold red", "mistake": "yellow", None: ""}


def as_json(number: int, record: Record, row: MoveAnalysis) -> dict[str, Any]:
    return {
        "game": number,
        "ply": row.ply,
        "side": record.game.sides[row.side],
        "move": row.move,
        "best": row.pv[0],
        "score": as_number(row.best_score),
        "mate": row.best_score.value if row.best_score.unit == "mate" else None,
        "loss": row.loss,
        "mark": row.mark,
        "depth": row.depth,
        "pv": row.pv,
    }


def _title(number: int, record: Record) -> str:
    first, second = (brief(name, 40) for name in record.player_names)
    sides = record.game.sides
    return f"Game {number}: {first or sides[0]} v {second or sides[1]}"


def print_table(number: int, record: Record, rows: Sequence[MoveAnalysis]) -> None:
    console, sides = Console(markup=False, highlight=False, emoji=False), record.game.sides
    if not console.is_terminal:
        console.width = 1000  # no wrapping in a file
    result = f"; {result_text(record.result, record.game)}" if record.result else ""
    console.print(_title(number, record) + result, style="bold")
    table = Table(box=None, pad_edge=False)
    for heading in ("ply", "side", "move", "best", "score", "loss", "", "best line"):
        is_number = heading in ("ply", "score", "loss")
        table.add_column(
            heading, justify="right" if is_number else "left", no_wrap=heading != "best line"
        )
    for row in rows:
        line = Text(" ".join(row.pv[1:PV_LENGTH]) if row.mark else "", "not bold dim")
        moves = (sides[row.side], row.move + _SIGNS[row.mark], row.pv[0])
        numbers = (score_text(row.best_score), loss_text(row))
        table.add_row(str(row.ply), *moves, *numbers, row.mark, line, style=_STYLES[row.mark])
    for parts in console.render_lines(table, pad=False):  # to strip the trailing spaces
        text = Text.assemble(*((part.text, part.style or "") for part in parts))
        text.rstrip()
        console.print(text)
    for side, name in enumerate(sides):
        if own := [row for row in rows if row.side == side]:
            marks = [row.mark for row in own]
            console.print(
                f"{name}: lost nothing on {sum(row.loss == 0 for row in own)} of {len(own)} moves;"
                f" mistakes {marks.count('mistake')}, blunders {marks.count('blunder')}"
            )
    console.print()


def curve_of(number: int, record: Record, rows: Sequence[MoveAnalysis]) -> Curve:
    """The first player's expected score after each move, in percent."""
    percents = [100 * (1 - row.win_chance if row.side else row.win_chance) for row in rows]
    return Curve(_title(number, record), [row.ply for row in rows], percents)
