"""Analyses a position that stands alone, and checks the answer that its file names."""

import re
from typing import NamedTuple

from ...base.errors import InputError, error_context, whole_number
from ...base.results import Fields
from ...games.records.record import Record
from ...games.state import State
from ...protocol.client import Finding
from ...search.scores import final_score, to_score
from .analysts import Analyst, outcome_of
from .moves import as_number, mate_of

_MOVE_SCORE = re.compile(r"(?i)(?<![^\s;])([a-h][1-8]|pa|ps|pass) *: *([+-]?[0-9]{1,3})\b")  # OBF's
# What people write around an answer's moves: a number, a check or a mark set apart, or a word.
_NOT_A_MOVE = re.compile(r"(?<!\S)(?:[0-9]{1,3}\.+|(?:[+#!?]+|e\.?p\.?|or|mate)(?!\S))")
_MATE = re.compile(r"(?<!\S)#([+-]?[0-9]+)")  # ChestUCI's answer, as in bm #-3


class PositionAnalysis(Fields):
    """docs/analysis.md explains each key. `solved` is there only if the file names an answer."""

    game: int
    id: str | None
    fen: str
    side: str
    best: str | None
    score: int | None
    mate: int | None
    depth: int
    pv: list[str]
    exact: bool
    solved: bool


class Problem(NamedTuple):
    """Moves are in the engine's notation."""

    name: str | None
    best: tuple[str, ...]  # one of these must be played
    avoid: tuple[str, ...]
    mate: int | None  # a win in at most so many moves must be found; if negative, a loss

    @property
    def has_answer(self) -> bool:
        return bool(self.best or self.avoid or self.mate)


def is_position(record: Record) -> bool:
    """Whether there is a position to analyse, and no game. A game may be lost without a move."""
    is_game = record.result or any(record.player_names)
    return not record.state.plies and bool(record.fen or not is_game)


def problem_of(record: Record) -> Problem:
    """From EPD's operations, or from OBF's score of each move. Raises InputError for a bad one."""
    state, tags = record.state, {name.lower(): it for name, it in record.tags.items()}
    if in_answer := _MATE.search(tags.get("bm", "")):
        tags = {"dm": in_answer[1]} | tags | {"bm": _MATE.sub("", tags["bm"])}
    best, avoid = (_moves(state, name, tags.get(name, "")) for name in ("bm", "am"))
    if not best and (scores := _MOVE_SCORE.findall(record.comments.get(0, ""))):
        top = max(int(score) for _, score in scores)
        texts = " ".join(move for move, score in scores if int(score) == top)
        best = _moves(state, "its best moves", re.sub(r"(?i)\bp[as]\b", "pass", texts))
    mate = whole_number(tags["dm"], "dm", 4) if "dm" in tags else None
    if mate == 0:
        raise InputError("dm must be 1 or more for a win, or negative for a loss, not 0")
    return Problem(tags.get("id"), best, avoid, mate)


def _moves(state: State, name: str, text: str) -> tuple[str, ...]:
    with error_context(name):
        words = _NOT_A_MOVE.sub("", text.replace(",", " ")).split()
        return tuple(state.move_text(state.parse_move(word)) for word in words)


def _is_as_quick(found: int, wanted: int) -> bool:
    return 0 < found <= wanted or wanted <= found < 0


def analyse_position(
    analyst: Analyst, state: State, problem: Problem, number: int
) -> PositionAnalysis:
    if state.is_over:
        found = Finding((), to_score(final_score(outcome_of(state), 0)), is_exact=True)
    else:
        found = analyst.best(state, problem.mate if (problem.mate or 0) > 0 else None)
    pv, score = state.line_text(found.moves), found.score
    row = PositionAnalysis(
        game=number,
        id=problem.name,
        fen=state.fen,
        side=state.game.sides[state.side],
        best=pv[0] if pv else None,
        score=score and as_number(score, state.game),
        mate=score and mate_of(score),
        depth=found.depth,
        pv=pv,
        exact=found.is_exact,
    )
    if problem.has_answer:
        row["solved"] = (
            (not problem.best or row.best in problem.best)
            and row.best not in problem.avoid
            and (not problem.mate or _is_as_quick(row.mate or 0, problem.mate))
        )
    return row
