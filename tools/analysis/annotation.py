"""Writes an analysis into a record, in the forms that GUIs show.

Each addition can be told from the user's own notes, and so is replaced by the next analysis. Our
words stand in `(anyply: ...)`. A mark is ours if those words have its sign, and a variation is
ours while its only note is those words at its end.
"""

import contextlib
import re

from ...base.errors import InputError
from ...games.records import notation
from ...games.records.formats import formats_of
from ...games.records.record import Record
from ...games.records.tree import MARKS, Node
from ...search.tables.probe import TABLE_WIN
from .moves import MATE_VALUE, SIGNS, MoveAnalysis, loss_text, number_text
from .positions import PositionAnalysis

PV_LENGTH = 5  # in a comment or a table
_VARIATION_LENGTH = 10
_NOTE = re.compile(r"\s?\(anyply:\s([^()]*)\)")
_EVALUATION = re.compile(r"\[%eval\s[^\[\]]*\]\s?")
_EPD_MATE = 32767  # less the plies to the mate


def annotate_move(node: Node, row: MoveAnalysis) -> None:
    _remove_earlier(node)
    _add_notes(node, row)
    if row.mark:
        _add_variation(node, row)


def annotate_position(record: Record, row: PositionAnalysis) -> None:
    """As EPD's operations for the score, the depth and the best line."""
    if row.score is None or not row.pv:
        return
    score = min(max(row.score, -TABLE_WIN), TABLE_WIN)
    if row.mate:
        score = _EPD_MATE - (2 * row.mate - 1) if row.mate > 0 else -_EPD_MATE - 2 * row.mate
    line = " ".join(notation.line_text(record.state, row.pv))
    record.tags |= {"ce": str(score), "acd": str(row.depth), "pv": line}


def _remove_earlier(node: Node) -> None:
    assert node.parent
    for words in _NOTE.findall(node.comment):
        if sign := re.search(r"\?\??", words):
            node.nags = tuple(nag for nag in node.nags if nag != MARKS[sign[0]])
    node.comment = _NOTE.sub("", _EVALUATION.sub("", node.comment))
    for variation in filter(_is_ours, node.parent.children[1:]):
        variation.delete()


def _is_ours(variation: Node) -> bool:
    *earlier, last = nodes = list(variation.walk())
    return (
        nodes == variation.line()
        and bool(_NOTE.fullmatch(last.comment))
        and not any(node.comment for node in earlier)
        and not any(node.nags or node.properties or node.comment_before for node in nodes)
    )


def _add_notes(node: Node, row: MoveAnalysis) -> None:
    sides = node.state.game.sides
    sign, words = 1 if row.side == sides[0] else -1, []
    if row.points is None:
        node.comment = f"{_evaluation(row, sign)} {node.comment}".strip()
    else:
        chance, lead = row.chance if sign > 0 else 1 - row.chance, sign * row.points + 0.0
        # SGF's own value, and those that Sabaki draws as graphs.
        node.properties |= {"V": [f"{lead:g}"], "SBKV": [f"{100 * chance:.2f}"]}
        node.properties["SBKS"] = [f"{lead:.2f}"]
        words.append(f"{sides[0]} has {chance:.0%} and {lead:+.1f} points")
    if row.mark:
        mark = "" if node.mark else SIGNS[row.mark]  # a mark of the user's stays alone
        node.nags += (MARKS[mark],) if mark else ()
        words += [f"{mark} {row.mark}, loses {loss_text(row)}".strip(), _better(node, row)]
    if words:
        space = "\n" if row.points is not None else " "
        node.comment += (space if node.comment else "") + _note("; ".join(words))


def _evaluation(row: MoveAnalysis, sign: int) -> str:
    """Of the position after the move, for the first player. There is none once it has won."""
    if mate := row.played_mate:
        left = mate - 1 if mate > 0 else mate  # the move itself was one of the winner's
        return f"[%eval #{sign * left}]" if left else ""
    score = row.played_score
    if abs(score) == MATE_VALUE:
        score = TABLE_WIN if score > 0 else -TABLE_WIN
    return f"[%eval {sign * score / 100:.2f}]"


def _better(node: Node, row: MoveAnalysis) -> str:
    assert node.state.previous
    length = 1 if formats_of(node.state.game)[0].has_variations else PV_LENGTH
    return f"best {' '.join(notation.line_text(node.state.previous, row.pv[:length]))}"


def _add_variation(node: Node, row: MoveAnalysis) -> None:
    """Unless the user has one that begins with the best move."""
    assert node.parent
    if any(other.move == row.best for other in node.parent.children):
        return
    last = node.parent
    with contextlib.suppress(InputError):  # it was found with passes that SGF only implies
        for text in row.pv[:_VARIATION_LENGTH]:
            last = last.play(text)
    if last is not node.parent:
        score = number_text(row.score, row.mate)
        verdict = score if row.points is None else f"{row.chance + row.chance_lost:.0%}"
        last.comment = _note(f"best line for {row.side}, {verdict}")


def _note(words: str) -> str:
    return f"(anyply: {re.sub('[()]', '', words)})"
