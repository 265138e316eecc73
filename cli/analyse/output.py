"""The verdicts on a game as JSON, a table, comments and a curve."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...analysis.display import describe, score_text
from ...analysis.moves import WON, Verdict, as_number
from ...base.errors import brief
from ...records.record import PLAYER_TAGS, Record
from ..plots import Curve

_SIGNS = {"blunder": "??", "mistake": "?", None: ""}
_STYLES = {"blunder": "bold red", "mistake": "yellow", None: ""}
_LINE_LENGTH = 5


def as_json(number: int, record: Record, verdict: Verdict) -> dict[str, Any]:
    return {
        "game": number,
        "ply": verdict.ply,
        "side": record.game.sides[verdict.side],
        "move": verdict.move,
        "best": verdict.best,
        "score": as_number(verdict.score),
        "mate": verdict.score.value if verdict.score.unit == "mate" else None,
        "loss": verdict.loss,
        "mark": verdict.mark,
        "depth": verdict.depth,
        "pv": verdict.line,
    }


def _loss_text(verdict: Verdict) -> str:
    if not verdict.loss:
        return ""
    if as_number(verdict.score) == WON:
        return "a win"
    return "the game" if as_number(verdict.played) == -WON else f"{verdict.loss / 100:.2f}"


def title_of(number: int, record: Record) -> str:
    names = [
        record.tags.get(tag) or side
        for tag, side in zip(PLAYER_TAGS, record.game.sides, strict=True)
    ]
    return f"Game {number}: {brief(names[0], 40)} v {brief(names[1], 40)}"


def print_table(number: int, record: Record, verdicts: Sequence[Verdict]) -> None:
    console, sides = Console(markup=False, highlight=False, emoji=False), record.game.sides
    if not console.is_terminal:
        console.width = 1000  # a file has no edge to wrap at
    result = f"; {brief(describe(record.result, record.state))}" if record.result else ""
    console.print(title_of(number, record) + result, style="bold")
    table = Table(box=None, pad_edge=False)
    for heading in ("ply", "side", "move", "best", "score", "loss", "", "best line"):
        is_number = heading in ("ply", "score", "loss")
        table.add_column(
            heading, justify="right" if is_number else "left", no_wrap=heading != "best line"
        )
    for it in verdicts:
        line = Text(" ".join(it.line[1:_LINE_LENGTH]) if it.mark else "", "not bold dim")
        moves = (sides[it.side], it.move + _SIGNS[it.mark], it.best)
        numbers = (score_text(it.score), _loss_text(it))
        table.add_row(str(it.ply), *moves, *numbers, it.mark, line, style=_STYLES[it.mark])
    for row in console.render_lines(table, pad=False):
        text = Text.assemble(*((part.text, part.style or "") for part in row))
        text.rstrip()
        console.print(text)
    for side, name in enumerate(sides):
        if own := [it for it in verdicts if it.side == side]:
            marks = [it.mark for it in own]
            console.print(
                f"{name}: lost nothing on {sum(it.loss == 0 for it in own)} of {len(own)} moves;"
                f" mistakes {marks.count('mistake')}, blunders {marks.count('blunder')}"
            )
    console.print()


def annotated(record: Record, verdicts: Sequence[Verdict]) -> Record:
    """The record's own comments stay in front."""
    comments = dict(record.comments)
    for it in verdicts:
        note = score_text(it.played)
        if it.loss:
            verdict = f"{it.mark}, loses" if it.mark else "loses"
            note += f"; {verdict} {_loss_text(it)}; best {' '.join(it.line[:_LINE_LENGTH])}"
        comments[it.ply] = f"{comments.get(it.ply, '')} {note}".strip()
    return dataclasses.replace(record, comments=comments)


def curve_of(number: int, record: Record, verdicts: Sequence[Verdict]) -> Curve:
    """The first player's prospects after each move, in percent."""
    shares = [abs(it.side - it.win_chance) for it in verdicts]
    return Curve(title_of(number, record), [it.ply for it in verdicts], [100 * it for it in shares])
