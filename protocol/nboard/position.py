"""NBoard's position with its clocks, and the lines that report a search."""

from dataclasses import replace
from typing import NamedTuple

from ...base.errors import InputError
from ...games.game import AnyGame
from ...games.records.othello.ggf import Move, parse_game, read_seconds
from ...games.state import State
from ...search.limits import Limits
from ...search.search import Line, Report

_MOST_EMPTIES_SOLVED = 22  # where that is deeper than the depth that was set


class GgfClock(NamedTuple):
    seconds: float
    increment: float
    grace: float  # added once, when the time has run out

    @classmethod
    def parse(cls, text: str) -> "GgfClock | None":
        """From GGF's `TIME/INCREMENT/GRACE`. A plain 0 is no clock, and 0.0 is no time left."""
        seconds, increment, grace = map(read_seconds, [*text.split("/"), "", ""][:3])
        if not seconds and not text.startswith("0."):
            return None
        return cls(seconds or 0, increment or 0, 120 if grace is None else grace)

    def after(self, move: Move) -> "GgfClock":
        left = self.seconds - (move.seconds or 0)
        if left < 0:
            return GgfClock(left + self.grace + self.increment, self.increment, 0)
        return self._replace(seconds=left + self.increment)


class TimedPosition(NamedTuple):
    state: State
    clocks: tuple[GgfClock | None, ...] = (None, None)

    @classmethod
    def parse(cls, text: str, game: AnyGame) -> "TimedPosition":
        record, moves = parse_game(text, game)
        if record.game.spec != game.spec:
            raise InputError(f"the board has another size; start with --game {record.game.spec}")
        texts = (record.tags.get(name, record.tags.get("TI", "")) for name in ("TB", "TW"))
        position = cls(record.state, tuple(map(GgfClock.parse, texts)))
        for side, move in moves:
            position = position._with_time_spent(side, move)
        return position

    def after(self, text: str) -> "TimedPosition":
        move = Move.parse(text)
        if self.state.is_over and move.text == "pass":
            return self
        state = self.state.after([move.text], self.state.plies + 1)
        return self._replace(state=state)._with_time_spent(1 - state.side, move)

    def _with_time_spent(self, side: int, move: Move) -> "TimedPosition":
        clocks = list(self.clocks)
        if clock := clocks[side]:
            clocks[side] = clock.after(move)
        return self._replace(clocks=tuple(clocks))

    def with_clock(self, limits: Limits) -> Limits:
        clock = self.clocks[self.state.side]
        return replace(limits, clock=clock.seconds, increment=clock.increment) if clock else limits


def with_endgame_depth(limits: Limits, state: State) -> Limits:
    """NBoard's depth is a midgame depth. An endgame is solved from twice as many empties."""
    empties = state.fen.count("-")
    if limits.depth is not None and empties <= min(2 * limits.depth, _MOST_EMPTIES_SOLVED):
        return replace(limits, depth=max(empties, limits.depth))
    return limits


def discs(line: Line) -> float:
    """The score in discs. A proven win with no margin counts as one disc."""
    score = line.score
    if score.unit == "mate":
        return 1 if score.value > 0 else -1
    return score.value / 100


def search_lines(report: Report, state: State) -> list[str]:
    lines = []
    for line in report.lines:
        moves = "".join(str(Move(text)) for text in state.line_text(line.moves))
        solved = "100%" if line.score.unit == "cp" else "100%W"
        depth = solved if report.is_exact else report.depth
        lines.append(f"search {moves} {discs(line):.2f} 0 {depth}")
    return [*lines, f"nodestats {report.nodes} {report.seconds:.2f}"]


def move_line(report: Report, state: State) -> str:
    return f"=== {Move(state.move_text(report.move), discs(report.line), report.seconds)}"
