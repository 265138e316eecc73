"""Plays one game by our rules, and keeps the clocks; or has the compiled game runner play it."""

import dataclasses
import functools
import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...games.game import NULL_MOVE, AnyGame
from ...games.repetition import is_repetition
from ...games.rules import rules_of
from ...games.state import DRAWN_BY_REPETITION, MAX_PLIES, HistoryRules, Result, State
from ...jit.call import Call
from ...jit.struct import Shape, shape_of
from ...protocol.client import MoveRequest
from ...protocol.process import EngineError, EngineTimeoutError
from ...search.limits import Limits
from ...search.runner import NOT_ASKED, GameRunner, Seated, Terms
from ...search.scores import NO_SCORE, Score, to_score
from .players import ExternalPlayer, InternalPlayer, MatchPlayer

_Scores = Sequence[Sequence[float]]  # each side's, all for the first player; NaN where it gave none
_TOO_LONG = Result(None, "adjudicated by length")


class CompiledGame:
    """Seats a match's players in the compiled game runner, where their moves would be the same."""

    def __init__(self, game: AnyGame) -> None:
        self.runner, self.seats = GameRunner.create(game), dict[MatchPlayer, Seated]()
        self._models: dict[Shape, Call] = {}  # by the seat's shape

    def seat(self, players: Sequence[MatchPlayer]) -> None:
        """In place of any earlier ones. Waits for the compiler."""
        runner, self.seats = self.runner, {}
        seats = {it: it.seat for it in players if isinstance(it, InternalPlayer) and it.seat}
        # The referee alone knows which moves the history allows before a search.
        if len(seats) < 2 or isinstance(runner.game, HistoryRules):
            return
        for player, seat in seats.items():
            if model := self._models.get(shape := shape_of(seat)):
                call = model.rebound(runner, seat, runner.game.start(), 0)
                self.seats[player] = Seated(seat, call)
            elif (seated := runner.seat(seat)).call.compile() and seated.call.is_compiled:
                self.seats[player], self._models[shape] = seated, seated.call

    def suits(self, players: Sequence[MatchPlayer], opening: State) -> bool:
        is_legal = all(state.last_move != NULL_MOVE for state in opening.history())
        return is_legal and all(player in self.seats for player in players)


class ScoreRule(NamedTuple):
    """Score adjudication: both engines must meet `score`, in hundredths, for `moves` moves."""

    score: int
    moves: int = 3
    after: int = 0  # plies

    def recent(self, plies: int, scores: _Scores) -> Sequence[float]:
        """The scores that the rule looks at; none while the game is too short."""
        if plies < self.after or min(map(len, scores)) < self.moves:
            return ()
        return [score for own in scores for score in own[-self.moves :]]


class ResignRule(NamedTuple):
    """Cute Chess's: an engine loses once it has scored itself `score` behind for so many moves."""

    score: int
    movecount: int = 3
    twosided: bool = False  # whether its opponent must agree

    def applies_to(self, loser: int, scores: _Scores) -> bool:
        sign = 1 if loser == 1 else -1
        return all(
            len(own) >= self.movecount
            and all(sign * score >= self.score for score in own[-self.movecount :])
            for own in (scores if self.twosided else [scores[loser]])
        )


class Adjudication(NamedTuple):
    max_plies: int = MAX_PLIES
    win: ScoreRule | None = None
    draw: ScoreRule | None = None
    resign: ResignRule | None = None

    def verdict(self, plies: int, scores: _Scores) -> Result | None:
        if self.win and (recent := self.win.recent(plies, scores)):
            for winner, sign in enumerate((1, -1)):
                if all(sign * score >= self.win.score for score in recent):
                    return Result(winner, "adjudicated by score")
        if self.resign:
            for loser in 0, 1:
                if self.resign.applies_to(loser, scores):
                    return Result(1 - loser, "adjudicated by score")
        recent = self.draw.recent(plies, scores) if self.draw else ()
        if self.draw and recent and all(abs(score) <= self.draw.score for score in recent):
            return Result(None, "adjudicated by score")
        return _TOO_LONG if plies >= self.max_plies else None


class Referee:
    """Referees one game. Its pairs are indexed by side: the sides need not alternate."""

    def __init__(
        self, players: Sequence[MatchPlayer], state: State, adjudication: Adjudication
    ) -> None:
        self._players, self._state, self._adjudication = players, state, adjudication
        self._limits = [player.config.limits for player in players]
        self._scores: tuple[list[float], list[float]] = [], []
        self.texts: list[str] = []  # of the moves after the opening
        self.comments = {state.plies: "end of the opening"} if state.plies else {}
        self.seconds, self.moves = [0.0, 0.0], [0, 0]
        self.fault = ""

    def play(self, seed: str, compiled: CompiledGame) -> Result:
        side = 0
        try:
            if compiled.suits(self._players, self._state):
                return self._play_compiled(compiled)
            for side, player in enumerate(self._players):
                player.new_game(self._state, f"{seed} {side}")
            while not (result := self._state.result or self._adjudicate()):
                side = self._state.side
                if not self._play_move(side):
                    return Result(1 - side, f"{self._state.game.sides[side]} resigned")
            return result
        except EngineError as error:
            self.fault = error.kind
            return self._forfeit(side, error)
        finally:
            for player in self._players:
                player.end_game()

    def _forfeit(self, side: int, error: EngineError) -> Result:
        game, other = self._state.game, 1 - side
        reason = f"{game.sides[side]} {error}"
        is_late = isinstance(error, EngineTimeoutError)
        if is_late and not game.has_winning_material(self._state.position, other):
            return Result(None, f"{reason}, but {game.sides[other]} has too little to win with")
        return Result(other, reason)

    def _adjudicate(self) -> Result | None:
        return self._adjudication.verdict(self._state.plies, self._scores)

    def _play_move(self, side: int) -> bool:
        """Ask for a move and play it. Returns False if the engine resigns."""
        state, player, limits = self._state, self._players[side], self._limits[side]
        if state.must_pass:
            self._play(state.game.pass_move)
            return True
        time_allowed, began = player.config.time_allowed(limits), time.monotonic()
        reply = player.think(MoveRequest(state, limits, self._limits[1 - side]), time_allowed)
        spent = time.monotonic() - began
        self.seconds[side] += spent
        self.moves[side] += 1
        if spent > time_allowed:
            raise EngineTimeoutError("did not answer in time")
        if not reply.moves:
            return False
        if isinstance(player, ExternalPlayer):
            player.check_line(state, reply)  # once its clock has stopped
        self._play(reply.moves[0])
        self._limits[side] = _limits_after_move(limits, player.config.limits, spent)
        score = _centipawns(reply.score)
        self._scores[side].append(score if side == 0 else -score)
        has_time_limit = limits.clock is not None or limits.movetime is not None
        if comment := _comment(reply.score, reply.depth, spent if has_time_limit else None):
            self.comments[self._state.plies] = comment
        if reply.ponder is not None:
            self._start_pondering(side, reply.ponder)
        return True

    def _play(self, move: int) -> None:
        self.texts.append(self._state.move_text(move))
        self._state = self._state.play(move)

    def _start_pondering(self, side: int, expected: int) -> None:
        """Only if that move is the opponent's, and then this engine would be asked for one."""
        state = self._state
        if state.side == side or state.result or expected not in state.legal_moves:
            return
        after = state.play(expected) if state.plies < MAX_PLIES else state
        if after.side == side and not (after.result or after.must_pass):
            self._players[side].ponder(
                MoveRequest(after, self._limits[side], self._limits[1 - side])
            )

    def _play_compiled(self, compiled: CompiledGame) -> Result:
        runner, opening, game = compiled.runner, self._state, self._state.game
        seats = [compiled.seats[player] for player in self._players]
        terms = Terms(self._adjudication.max_plies, asks_for_passes=False)
        self.seconds = runner.play(seats, terms, opening=opening)
        played = slice(opening.plies, runner.plies)
        sides, depths = runner.sides[played], runner.depths[played]
        self.moves = np.bincount(sides[depths != NOT_ASKED], minlength=2).tolist()
        words = runner.words[opening.plies : runner.plies + 1]
        positions = rules_of(opening.game).positions_of(words)
        self.texts += map(game.move_text, positions, runner.moves[played].tolist())
        # A forced pass has no score, and nor has a policy's move.
        has_scores = np.array([seat.has_scores for seat, _ in seats])[sides] & (depths != NOT_ASKED)
        scores = np.where(has_scores, runner.scores[played], NO_SCORE)
        searches = zip(scores.tolist(), depths.tolist(), strict=True)
        for ply, (score, depth) in enumerate(searches, opening.plies + 1):
            if score != NO_SCORE:
                self.comments[ply] = _search_comment(score, depth)
        if result := State(game, positions[-1]).result:
            return result
        is_repeated = is_repetition(runner.keys, runner.plies, game.reversible_plies(positions[-1]))
        return DRAWN_BY_REPETITION if is_repeated else _TOO_LONG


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
    if score.unit == "cp":
        return score.value
    return math.inf if score.value > 0 else -math.inf


def _comment(score: Score | None, depth: int, seconds: float | None) -> str:
    """As Cute Chess writes it: `+0.35/12 0.120s`. The time is left out in an untimed game."""
    parts = []
    if score:
        value = _score_text(score)
        parts.append(f"{value}/{depth}" if depth else value)
    if seconds is not None:
        parts.append(f"{seconds:.3f}s")
    return " ".join(parts)


def _score_text(score: Score) -> str:
    """A mate counts plies, as in Cute Chess and fastchess."""
    if score.unit == "cp":
        return f"{score.value / 100:+.2f}"
    return f"+M{2 * score.value - 1}" if score.value > 0 else f"-M{-2 * score.value}"


@functools.lru_cache(maxsize=1 << 14)
def _search_comment(score: int, depth: int) -> str:
    return _comment(to_score(score), depth, None)
