"""Writes an analysis into a record, in the forms that GUIs show.

Each addition can be told from the user's own notes, and so is replaced by the next analysis. Our
words stand in `(anyply: ...)`. A mark is ours if those words have its sign, and a variation is
ours while its only note is those words at its end. Lichess's are known by its words.
"""

import contextlib
import re
from collections.abc import Collection, Mapping

from ...base.errors import InputError
from ...games.game import AnyGame
from ...games.records import notation
from ...games.records.formats import formats_of
from ...games.records.record import Record
from ...games.records.tree import MARKS, Node
from ...search.tables.probe import TABLE_WIN
from .moves import (
    MATE_VALUE,
    SIGNS,
    MoveAnalysis,
    chance_after,
    loss_text,
    number_text,
    points_after,
    score_after,
)
from .positions import PositionAnalysis
from .saved import (
    LINE_LENGTH,
    NOTE,
    PROPERTY,
    MoveVerdict,
    better_line,
    foreign_verdicts,
    row_text,
    saved_review,
    stored_text,
)

PV_LENGTH = 5  # in a comment or a table
_SCORES = re.compile(r"\[%eval\s[^\[\]]*\]\s?|\s?\[%review\s[^\[\]]*\]")
_SCORE_PROPERTIES = "V", "SBKV", "SBKS", PROPERTY
_EPD_MATE = 32767  # less the plies to the mate


def annotate(record: Record, rows: Mapping[Node, MoveAnalysis]) -> None:
    """Replace the review of these moves. A row that was read from another's review leaves it be."""
    read = {
        it: row_text(it, row) for it, row in saved_review(record).items() if not stored_text(it)
    }
    new = {node: row for node, row in rows.items() if row_text(node, row) != read.get(node)}
    remove_review(record, new)
    for node, row in new.items():
        _add_notes(node, row)
        if row.mark:
            _add_variation(node, row)


def remove_review(record: Record, nodes: Collection[Node]) -> None:
    """Take from these moves the scores, marks, words and variations that any review gave them."""
    verdicts = foreign_verdicts(record, saved_review(record))
    for node in nodes:
        if node in verdicts:
            _remove_verdict(node, verdicts[node])
        _remove_ours(node)


def annotate_position(record: Record, row: PositionAnalysis) -> None:
    """As EPD's operations for the score, the depth and the best line."""
    if row.score is None or not row.pv:
        return
    score = min(max(row.score, -TABLE_WIN), TABLE_WIN)
    if row.mate:
        score = _EPD_MATE - (2 * row.mate - 1) if row.mate > 0 else -_EPD_MATE - 2 * row.mate
    line = " ".join(notation.line_text(record.state, row.pv))
    record.tags |= {"ce": str(score), "acd": str(row.depth), "pv": line}


def _remove_verdict(node: Node, verdict: MoveVerdict) -> None:
    if NOTE.search(node.comment) and not verdict.words:
        return  # our words tell whether the mark and the line are ours
    _remove_mark(node, verdict.sign)
    node.comment = node.comment.replace(verdict.words, "", 1).strip()
    line = better_line(node, verdict)
    if line and _is_bare(line[0]) and not line[0].line()[-1].comment:
        line[0].delete()


def _remove_mark(node: Node, sign: str) -> None:
    node.nags = tuple(nag for nag in node.nags if nag != MARKS.get(sign))


def _remove_ours(node: Node) -> None:
    assert node.parent
    for words in NOTE.findall(node.comment):
        if sign := re.search(r"\?\??", words):
            _remove_mark(node, sign[0])
    node.comment = NOTE.sub("", _SCORES.sub("", node.comment)).strip()
    node.properties = {
        name: it for name, it in node.properties.items() if name not in _SCORE_PROPERTIES
    }
    for variation in node.parent.children[1:]:
        if _is_bare(variation) and NOTE.fullmatch(variation.line()[-1].comment):
            variation.delete()


def _is_bare(variation: Node) -> bool:
    """Whether it has no branch and no note, apart from a comment at its end."""
    nodes = list(variation.walk())
    return (
        nodes == variation.line()
        and not any(node.comment for node in nodes[:-1])
        and not any(node.nags or node.properties or node.comment_before for node in nodes)
    )


def _add_notes(node: Node, row: MoveAnalysis) -> None:
    game, words = node.state.game, []
    if row.points is not None:
        chance, lead = chance_after(row, game), points_after(row, game)
        # SGF's own value, and those that Sabaki draws as graphs.
        node.properties |= {"V": [f"{lead:g}"], "SBKV": [f"{100 * chance:.2f}"]}
        node.properties |= {"SBKS": [f"{lead:.2f}"], PROPERTY: [row_text(node, row)]}
        words.append(f"{game.sides[0]} has {chance:.0%} and {lead:+.1f} points")
    if row.mark:
        mark = "" if node.mark else SIGNS[row.mark]  # a mark of the user's stays alone
        node.nags += (MARKS[mark],) if mark else ()
        loss = f", loses {loss_text(row)}" if row.loss else ""
        words.append(f"{mark} {row.mark}{loss}".strip())
        if row.pv:
            words.append(_better(node, row))
    if words:
        space = "\n" if row.points is not None else " "
        node.comment += (space if node.comment else "") + _note("; ".join(words))
    if row.points is None and (evaluation := _evaluation(row, game)):
        parts = f"[%eval {evaluation}]", node.comment, f"[%review {row_text(node, row)}]"
        node.comment = " ".join(filter(None, parts))


def _evaluation(row: MoveAnalysis, game: AnyGame) -> str:
    """There is none once the move has won."""
    score, mate = score_after(row, game)
    if mate is not None:
        return f"#{mate}" if mate else ""
    if abs(score) == MATE_VALUE:
        score = TABLE_WIN if score > 0 else -TABLE_WIN
    return f"{score / 100:.2f}"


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
        for text in row.pv[:LINE_LENGTH]:
            last = last.play(text)
    if last is not node.parent:
        score = number_text(row.score, row.mate)
        verdict = score if row.points is None else f"{row.chance + row.chance_lost:.0%}"
        last.comment = _note(f"best line for {row.side}, {verdict}")


def _note(words: str) -> str:
    return f"(anyply: {re.sub('[()]', '', words)})"
