"""Reads the review that a record holds, as the rows that a fresh one gives.

Our own rows are stored whole, as in `[%review score=30 chance=0.58 depth=9]`. Any other review,
such as Lichess's, has only a score after each move: so a move loses the change in that score.
"""

import contextlib
import itertools
import re
import urllib.parse
from typing import Any, NamedTuple

from ...base.errors import InputError
from ...evaluators.wdl import Wdl
from ...games.game import NULL_MOVE
from ...games.records import notation
from ...games.records.record import Record
from ...games.records.tree import Node
from ...games.state import State
from ...protocol.client import Finding
from ...search.scores import Score, final_score, to_score
from .analysts import outcome_of
from .moves import SIGNS, MoveAnalysis, as_number, compare_moves, score_after

LINE_LENGTH = 10  # of the better line, in a record
PROPERTY = "RVW"  # SGF's place for a row, since Go's programs show all of a comment
NOTE = re.compile(r"\s?\(anyply:\s([^()]*)\)")
_NUMBER = r"[+-]?[0-9]{1,6}(?:\.[0-9]{1,20})?"
# The stored keys of a row, each with the value at which it is left out.
_WHOLE = {"score": 0, "mate": None, "loss": 0, "played_mate": None, "depth": 0}
_FRACTIONS = {"chance": 0.5, "chance_lost": 0.0, "points": None, "points_lost": None}
_LICHESS_VERDICT = re.compile(
    r"\s?(?:\((?P<before>[^()]{1,20}) \u2192 (?P<after>[^()]{1,20})\) )?"
    r"(?:(?P<name>Inaccuracy|Mistake|Blunder)|Checkmate is now unavoidable"
    r"|Lost forced checkmate sequence|(?P<slower>Not the best checkmate sequence))\. "
    r"(?:(?P<best>\S{1,20}) was best|(?:The best|Best) move was (?P<older>\S{1,20}))\."
)
_LICHESS_SIGNS = {"Inaccuracy": "?!", "Mistake": "?", "Blunder": "??"}
_LICHESS_LEAST_LOSS = 50  # of a move that it marks


class MoveVerdict(NamedTuple):
    """What a review wrote about a bad move, for people."""

    sign: str
    words: str = ""  # as they stand in the comment
    better: str = ""  # the first move of the better line


def chosen_moves(record: Record) -> list[Node]:
    """The main line, without what nobody chose: null moves, and the passes that SGF implies."""
    nodes = (node for node in record.main_line() if node.has_move and not node.is_implied)
    return [node for node in nodes if node.state.last_move != NULL_MOVE]


def saved_review(record: Record, number: int = 1) -> dict[Node, MoveAnalysis]:
    """A row for each move of the main line that has a score, in order.

    `pv` is whole only for a marked move. `best` is None, and `pv` empty, for a move that loses
    something if the record names no better one.
    """
    rows: dict[Node, MoveAnalysis] = {}
    for node in chosen_moves(record):
        if row := _stored_row(node, number) or _inferred_row(node, number):
            rows[node] = row
    verdicts = foreign_verdicts(record, rows)
    if verdicts:  # the reviewer's own marks go before those that our thresholds give
        marks = {sign: mark for mark, sign in SIGNS.items()}
        for node, row in rows.items():
            if not stored_text(node):
                verdict = verdicts.get(node, MoveVerdict(""))
                row["mark"] = marks.get(verdict.sign)
                if pv := [it.move for it in better_line(node, verdict)][:LINE_LENGTH]:
                    row |= {"best": pv[0], "pv": pv}
    return rows


def row_text(node: Node, row: MoveAnalysis) -> str:
    """The keys that the record does not have already."""
    defaults = _WHOLE | _FRACTIONS
    words = [f"{key}={row[key]:g}" for key, default in defaults.items() if row[key] != default]
    if row.exact:
        words.append("exact")
    if row.mark:
        words.append(f"mark={row.mark}")
    if row.best != row.move:
        assert node.state.previous
        pv = notation.line_text(node.state.previous, row.pv[: LINE_LENGTH if row.mark else 1])
        words.append("pv=" + ",".join(urllib.parse.quote(move, safe="+#:=") for move in pv))
    return " ".join(words) or "score=0"


def stored_text(node: Node) -> str:
    return node.commands.get("review") or node.properties.get(PROPERTY, [""])[0]


def _stored_row(node: Node, number: int) -> MoveAnalysis | None:
    """None if it is damaged, or if another program has scored the move since."""
    before = node.state.previous
    if not before or not (text := stored_text(node)):
        return None
    given = {key: value for key, _, value in (word.partition("=") for word in text.split())}
    numbers: dict[str, Any] = _WHOLE | _FRACTIONS
    for key in numbers.keys() & given.keys():
        if not re.fullmatch(_NUMBER, given[key]):
            return None
        numbers[key] = round(float(given[key])) if key in _WHOLE else float(given[key])
    try:
        pv = _line_from(before, given["pv"]) if "pv" in given else [node.state.last_move_text]
    except InputError:
        return None
    row = MoveAnalysis(
        numbers,
        game=number,
        ply=node.state.plies,
        side=before.game.sides[before.side],
        move=node.move,
        best=pv[0] if pv else None,
        mark=given.get("mark"),
        pv=pv,
        exact="exact" in given,
        played_score=numbers["score"] - numbers["loss"],
    )
    is_valid = row.mark in SIGNS and 0 <= row.chance <= 1 and 0 <= row.chance_lost <= 1
    shown = _evaluation(node)
    is_current = not shown or as_number(shown, before.game) == score_after(row, before.game)[0]
    return row if is_valid and is_current else None


def _line_from(state: State, text: str) -> list[str]:
    moves = [urllib.parse.unquote(move) for move in text.split(",")[:LINE_LENGTH] if move]
    return [it.last_move_text for it in state.after(moves, resumes=True).since(state)]


def _evaluation(node: Node) -> Score | None:
    """From `[%eval 0.30]` or `[%eval #-2]`, either of which may end with a comma and a depth."""
    found = re.fullmatch(rf"(#?)({_NUMBER})(?:,[0-9]+)?", node.commands.get("eval", ""))
    if not found:
        return None
    if not found[1]:
        return Score("cp", round(100 * float(found[2])))
    return Score("mate", round(float(found[2]))) if abs(float(found[2])) >= 1 else None


def _property(node: Node, name: str) -> float | None:
    text = node.properties.get(name, [""])[0].strip()
    return float(text) if re.fullmatch(_NUMBER, text) else None


def _movers_score(node: Node, side: int, wdl: Wdl) -> Score | None:
    """Of the node's position, for that side."""
    score, percent = _evaluation(node), _property(node, "SBKV")
    if not score and percent is not None:
        score = Score("cp", wdl.score_at(percent / 100))
    return score and score._replace(value=-score.value if side else score.value)


def _scores_in_words(node: Node, side: int) -> tuple[Score | None, Score | None]:
    """The mover's, before and after, from Lichess's `(0.32 \u2192 Mate in 2)`."""
    found = _LICHESS_VERDICT.search(node.comment)
    if not found or not found["before"]:
        return None, None

    def score(text: str, is_movers_mate: bool) -> Score | None:
        if mate := re.fullmatch(r"Mate in ([1-9][0-9]{0,2})", text):
            return Score("mate", int(mate[1]) if is_movers_mate else -int(mate[1]))
        if re.fullmatch(_NUMBER, text):
            return Score("cp", round(float(text) * (-100 if side else 100)))
        return None

    return score(found["before"], True), score(found["after"], bool(found["slower"]))


def _inferred_row(node: Node, number: int) -> MoveAnalysis | None:
    after, before = node.state, node.state.previous
    assert node.parent and before
    wdl, move = Wdl.unfitted(after.game.clear_lead), after.last_move
    earlier, score = (_movers_score(it, before.side, wdl) for it in (node.parent, node))
    said_earlier, said = _scores_in_words(node, before.side)
    earlier, score = earlier or said_earlier, score or said
    is_final = not score and after.is_over
    if is_final and earlier:  # the last move needs no score
        outcome = outcome_of(after) if after.side == before.side else -outcome_of(after)
        score = to_score(final_score(outcome, 1))
    elif score and score.unit == "mate" and score.value > 0:
        score = score._replace(value=score.value + 1)  # with the move itself
    if not score:
        return None
    best = played = Finding((move,), score, is_exact=is_final)
    is_forced = len(before.legal_moves) == 1
    if earlier and not is_forced and as_number(earlier, after.game) > as_number(score, after.game):
        best = Finding((), earlier)
    row = compare_moves(after, best, played, wdl, number)
    if (lead := _lead(node, before.side)) is not None:
        earlier_lead = _lead(node.parent, before.side)
        lost = 0.0 if earlier_lead is None else max(earlier_lead - lead, 0.0)
        row |= {"points": round(lead, 1), "points_lost": round(lost, 1)}
    return row


def _lead(node: Node, side: int) -> float | None:
    for name in "SBKS", "V":
        if (lead := _property(node, name)) is not None:
            return -lead if side else lead
    return None


def foreign_verdicts(record: Record, rows: dict[Node, MoveAnalysis]) -> dict[Node, MoveVerdict]:
    """On the moves that have no stored row. What a user may have written is not among them."""
    is_from_lichess = re.fullmatch(r"https?://lichess\.org/\w{8}", record.tags.get("site", ""))
    nodes = [
        it for it in (chosen_moves(record) if is_from_lichess else rows) if not stored_text(it)
    ]
    verdicts = {node: verdict for node in nodes if (verdict := _worded_verdict(node))}
    if verdicts or not is_from_lichess:
        return verdicts
    # Lichess's database has its marks without its words.
    losing = (it for it in nodes if it in rows and rows[it].loss >= _LICHESS_LEAST_LOSS)
    return {node: MoveVerdict(sign) for node in losing if (sign := _bad_sign(node))}


def _bad_sign(node: Node) -> str:
    return node.mark if node.mark in _LICHESS_SIGNS.values() else ""


def _worded_verdict(node: Node) -> MoveVerdict | None:
    if found := _LICHESS_VERDICT.search(node.comment):
        sign = _LICHESS_SIGNS.get(found["name"]) or _bad_sign(node)
        return MoveVerdict(sign, found[0], found["best"] or found["older"])
    for words in NOTE.findall(node.comment):  # ours, where a program has dropped the stored row
        if found := re.search(r"(blunder|mistake)\b[^;]*; best (\S+)", words):
            return MoveVerdict(SIGNS[found[1]], better=found[2])
    return None


def better_line(node: Node, verdict: MoveVerdict) -> list[Node]:
    """The variation that the verdict names; or else that move alone, outside the tree."""
    before = node.state.previous
    assert node.parent and before
    with contextlib.suppress(InputError):
        better = before.play(before.parse_move(verdict.better))
        for other in node.parent.children[1:]:
            if other.move == better.last_move_text:
                return list(itertools.takewhile(lambda it: it.has_move, other.line()))
        return [Node(better, Node(before))]
    return []
