"""Plays one game by our rules, and keeps the clocks."""

import dataclasses
import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from ..games.state import MAX_PLIES, Result, State
from ..protocol.client import EngineError, MoveReply, MoveRequest
from ..protocol.process import EngineTimeoutError
from ..records.record import Record
from ..search.limits import Limits
from ..search.scores import Score
from .players import MatchPlayer


class ScoreRule(NamedTuple):
    """It applies once both engines' scores, in hundredths, have met it for so many `moves`."""

    score: int
    moves: int = 3
    after: int = 0  # plies


class Adjudication(NamedTuple):
    max_plies: int = MAX_PLIES
    win: ScoreRule | None = None
    draw: ScoreRule | None = None

    def verdict(self, plies: int, scores: Sequence[float]) -> Result | None:
        """`scores` are for the first player, with NaN where an engine gave none."""
        if self.win and (lately := _lately(self.win, plies, scores)):
            for winner, sign in enumerate((1, -1)):
                if all(sign * score >= self.win.score for score in lately):
                    return Result(winner, "adjudicated by score")
        lately = _lately(self.draw, plies, scores) if self.draw else ()
        if self.draw and lately and all(abs(score) <= self.draw.score for score in lately):
            return Result(None, "adjudicated by score")
        if plies >= min(self.max_plies, MAX_PLIES):
            return Result(None, "adjudicated by length")
        return None


def _lately(rule: ScoreRule, plies: int, scores: Sequence[float]) -> Sequence[float]:
    if plies >= rule.after and len(scores) >= 2 * rule.moves:
        return scores[-2 * rule.moves :]
    return ()


class Referee:
    """For one game. The lists are by side."""

    def __init__(
        self, players: Sequence[MatchPlayer], state: State, adjudication: Adjudication
    ) -> None:
        self._players, self._state, self._adjudication = players, state, adjudication
        self._limits = [player.engine.limits for player in players]
        self._scores: list[float] = []
        self._comments = {state.plies: "end of the opening"} if state.plies else {}
        self.seconds, self.moves = [0.0, 0.0], [0, 0]
        self.fault = ""

    def play(self, seed: str) -> Record:
        side = 0
        try:
            for side, player in enumerate(self._players):
                player.new_game(self._state, f"{seed} {side}")
            while not (result := self._state.result or self._adjudicate()):
                side = self._state.side
                if not self._take_turn(side):
                    result = Result(1 - side, f"{self._state.game.sides[side]} resigned")
                    break
        except EngineError as error:
            self.fault = error.kind
            result = Result(1 - side, f"{self._state.game.sides[side]} {error}")
        return Record(self._state, result, comments=self._comments)

    def _adjudicate(self) -> Result | None:
        return self._adjudication.verdict(self._state.plies, self._scores)

    def _take_turn(self, side: int) -> bool:
        """False if the mover resigns."""
        state, player, limits = self._state, self._players[side], self._limits[side]
        if state.must_pass:
            self._state = state.play(state.game.pass_move)
            return True
        time_allowed, began = player.engine.time_allowed(limits), time.monotonic()
        answer = player.think(MoveRequest(state, limits, self._limits[1 - side]), time_allowed)
        spent = time.monotonic() - began
        self.seconds[side] += spent
        self.moves[side] += 1
        if spent > time_allowed:
            raise EngineTimeoutError("did not answer in time")
        if answer.move is None:
            return False
        self._state = state.play(answer.move)
        self._limits[side] = _charged(limits, player.engine.limits, spent)
        self._scores.append(_size(answer.score) * (-1 if side else 1))
        if comment := _comment(answer, limits, spent):
            self._comments[self._state.plies] = comment
        return True


def _charged(limits: Limits, control: Limits, spent: float) -> Limits:
    """The limits for the next move, after one that took so long."""
    if limits.clock is None:
        return limits
    clock = max(limits.clock - spent, 0) + limits.increment
    moves_to_go = limits.moves_to_go and limits.moves_to_go - 1
    if moves_to_go == 0:
        clock, moves_to_go = clock + (control.clock or 0), control.moves_to_go
    return dataclasses.replace(limits, clock=clock, moves_to_go=moves_to_go)


def _size(score: Score | None) -> float:
    if score is None:
        return math.nan
    return score.value if score.unit == "cp" else math.inf if score.value > 0 else -math.inf


def _comment(answer: MoveReply, limits: Limits, spent: float) -> str:
    """As other arenas write it: `+0.35/12 0.120s`. Only a timed game's record has times."""
    parts = []
    if score := answer.score:
        mate = f"{'+' if score.value > 0 else '-'}M{abs(score.value)}"
        value = f"{score.value / 100:+.2f}" if score.unit == "cp" else mate
        parts.append(value if answer.depth is None else f"{value}/{answer.depth}")
    if limits.clock is not None or limits.movetime is not None:
        parts.append(f"{spent:.3f}s")
    return " ".join(parts)
