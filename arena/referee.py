"""Plays one game by our rules, and keeps the clocks."""

import dataclasses
import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from ..games.state import MAX_PLIES, Result, State
from ..protocol.client import MoveReply, MoveRequest
from ..protocol.process import EngineError, EngineTimeoutError
from ..records.record import Record
from ..search.limits import Limits
from ..search.scores import Score
from .players import MatchPlayer


class ScoreRule(NamedTuple):
    """Score adjudication: both engines must meet `score`, in hundredths, for `moves` moves."""

    score: int
    moves: int = 3
    after: int = 0  # plies

    def recent(self, plies: int, scores: Sequence[float]) -> Sequence[float]:
        """The scores that the rule looks at; none while the game is too short."""
        is_active = plies >= self.after and len(scores) >= 2 * self.moves
        return scores[-2 * self.moves :] if is_active else ()


class Adjudication(NamedTuple):
    max_plies: int = MAX_PLIES
    win: ScoreRule | None = None
    draw: ScoreRule | None = None

    def verdict(self, plies: int, scores: Sequence[float]) -> Result | None:
        """`scores` are for the first player, with NaN where an engine gave none."""
        if self.win and (recent := self.win.recent(plies, scores)):
            for winner, sign in enumerate((1, -1)):
                if all(sign * score >= self.win.score for score in recent):
                    return Result(winner, "adjudicated by score")
        recent = self.draw.recent(plies, scores) if self.draw else ()
        if self.draw and recent and all(abs(score) <= self.draw.score for score in recent):
            return Result(None, "adjudicated by score")
        if plies >= min(self.max_plies, MAX_PLIES):
            return Result(None, "adjudicated by length")
        return None


class Referee:
    """Referees one game. Its lists are indexed by side."""

    def __init__(
        self, players: Sequence[MatchPlayer], state: State, adjudication: Adjudication
    ) -> None:
        self._players, self._state, self._adjudication = players, state, adjudication
        self._limits = [player.config.limits for player in players]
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
                if not self._play_move(side):
                    result = Result(1 - side, f"{self._state.game.sides[side]} resigned")
                    break
        except EngineError as error:
            self.fault = error.kind
            result = Result(1 - side, f"{self._state.game.sides[side]} {error}")
        return Record(self._state, result, comments=self._comments)

    def _adjudicate(self) -> Result | None:
        return self._adjudication.verdict(self._state.plies, self._scores)

    def _play_move(self, side: int) -> bool:
        """Ask for a move and play it. Returns False if the engine resigns."""
        state, player, limits = self._state, self._players[side], self._limits[side]
        if state.must_pass:
            self._state = state.play(state.game.pass_move)
            return True
        time_allowed, began = player.config.time_allowed(limits), time.monotonic()
        reply = player.think(MoveRequest(state, limits, self._limits[1 - side]), time_allowed)
        spent = time.monotonic() - began
        self.seconds[side] += spent
        self.moves[side] += 1
        if spent > time_allowed:
            raise EngineTimeoutError("did not answer in time")
        if reply.move is None:
            return False
        self._state = state.play(reply.move)
        self._limits[side] = _limits_after_move(limits, player.config.limits, spent)
        self._scores.append(_centipawns(reply.score) * (-1 if side else 1))
        if comment := _comment(reply, limits, spent):
            self._comments[self._state.plies] = comment
        return True


def _limits_after_move(limits: Limits, control: Limits, spent: float) -> Limits:
    """The limits for the next move, after one that took `spent` seconds."""
    if limits.clock is None:
        return limits
    clock = max(limits.clock - spent, 0) + limits.increment
    moves_to_go = limits.moves_to_go and limits.moves_to_go - 1
    if moves_to_go == 0:
        clock, moves_to_go = clock + (control.clock or 0), control.moves_to_go
    return dataclasses.replace(limits, clock=clock, moves_to_go=moves_to_go)


def _centipawns(score: Score | None) -> float:
    if score is None:
        return math.nan
    return score.value if score.unit == "cp" else math.inf if score.value > 0 else -math.inf


def _comment(reply: MoveReply, limits: Limits, spent: float) -> str:
    """As Cute Chess writes it: `+0.35/12 0.120s`. The time is left out in an untimed game."""
    parts = []
    if score := reply.score:
        mate = f"{'+' if score.value > 0 else '-'}M{abs(score.value)}"
        value = f"{score.value / 100:+.2f}" if score.unit == "cp" else mate
        parts.append(value if reply.depth is None else f"{value}/{reply.depth}")
    if limits.clock is not None or limits.movetime is not None:
        parts.append(f"{spent:.3f}s")
    return " ".join(parts)
