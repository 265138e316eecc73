"""What analyses the moves: our own search, or an outside engine."""

import copy
import dataclasses
from typing import Self, TypeAlias

from ...base.errors import InputError
from ...evaluators.wdl import Wdl
from ...games.game import NULL_MOVE, AnyGame
from ...games.state import State
from ...protocol.client import Finding, MoveRequest
from ...protocol.process import EngineError
from ...search.control import Control
from ...search.limits import Limits
from ...search.player import Player
from ...search.scores import Score, final_score, to_score
from ..arena.engine_config import EngineConfig
from ..arena.players import ExternalPlayer


class CancelledError(Exception):
    pass


def _deeper(limits: Limits) -> Limits:
    """Two plies more, or about the work that those take."""
    return dataclasses.replace(
        limits,
        depth=limits.depth and limits.depth + 2,
        nodes=limits.nodes and 3 * limits.nodes,
        movetime=limits.movetime and 3 * limits.movetime,
    )


class OwnAnalyst:
    def __init__(self, player: Player, limits: Limits, control: Control | None = None) -> None:
        """Once `control` is stopped, each search raises CancelledError."""
        self._player, self._limits, self._control = player, limits, control
        self.wdl, self.uses_playouts = player.wdl, not player.search.has_depth

    def deeper(self) -> "OwnAnalyst":
        return OwnAnalyst(self._player, _deeper(self._limits), self._control)

    def best(self, state: State, mate: int | None = None) -> Finding:
        """With nothing remembered, so that the result does not depend on the positions before.

        `mate` says that a win in so many moves is sought.
        """
        self._player.new_game()
        return self._search(state, dataclasses.replace(self._limits, mate=mate))

    def of_move(self, state: State, move: int, best: Finding) -> Finding:
        """Another move than the `best`, searched so that the two scores are comparable."""
        limits = dataclasses.replace(self._limits, searchmoves=(move,))
        if not self.uses_playouts and limits.depth is None:
            limits = dataclasses.replace(
                limits,
                depth=None if best.is_exact else max(best.depth, 1),
                nodes=limits.nodes and 4 * limits.nodes,
                movetime=limits.movetime and 4 * limits.movetime,
            )
        return self._search(state, limits)

    def _search(self, state: State, limits: Limits) -> Finding:
        control = Control()  # one serves one search only
        if self._control:
            self._control.on_halt(control.stop)
        report = self._player.think(state, limits, control=control, lines=1, full_strength=True)
        if control.stopped:
            raise CancelledError
        return Finding.of(report)


class OutsideAnalyst:
    """Not every protocol can search one move alone, so it is asked about the position after it."""

    uses_playouts = False

    def __init__(self, config: EngineConfig, game: AnyGame) -> None:
        self._config, self._engine = config, ExternalPlayer(config, game, None)
        self.wdl, self.warnings = Wdl.unfitted(game.clear_lead), self._engine.warnings

    def deeper(self) -> Self:
        """It shares the engine."""
        other = copy.copy(self)
        other._config = dataclasses.replace(self._config, limits=_deeper(self._config.limits))
        return other

    def best(self, state: State, mate: int | None = None) -> Finding:
        return self._search(state, self._config.limits)

    def of_move(self, state: State, move: int, best: Finding) -> Finding:
        limits = self._config.limits
        if limits.depth:
            limits = dataclasses.replace(limits, depth=max(limits.depth - 1, 1))
        return self._after(state, move, limits)

    def _after(self, state: State, move: int, limits: Limits) -> Finding:
        after = state.play(move)
        sign = 1 if after.side == state.side else -1  # a game may give extra turns
        if after.is_over:
            final = to_score(sign * final_score(outcome_of(after), 1))
            return Finding((move,), final, is_exact=True)
        reply = self._search(after, limits)
        score = reply.score and Score(reply.score.unit, sign * reply.score.value)
        if score and score.unit == "mate" and score.value > 0:
            score = score._replace(value=score.value + 1)
        return reply._replace(score=score, moves=(move, *reply.moves))

    def _search(self, state: State, limits: Limits) -> Finding:
        if state.must_pass:  # engines are never asked for a forced pass
            return self._after(state, state.game.pass_move, limits)
        if any(it.last_move == NULL_MOVE for it in state.history()[1:]):  # nor told of null moves
            state = State.start(state.game, state.fen)
        request = MoveRequest(state, limits, Limits(), is_analysis=True)
        try:
            self._engine.new_game(state, "")
            reply = self._engine.think(request, self._config.time_allowed(limits))
        except EngineError as error:
            raise InputError(f"the engine {error}, in the position {state.fen}") from None
        if not reply.moves:
            raise InputError("the engine resigned, and named no move; turn its resigning off")
        return reply

    def close(self) -> None:
        self._engine.close()


Analyst: TypeAlias = OwnAnalyst | OutsideAnalyst


def outcome_of(state: State) -> int:
    """Of a finished game, for the side to move, as `Game.outcome` gives it."""
    result = state.final_result
    if result is None or result.winner is None:
        return 0
    return (round(100 * result.margin) or 1) * (1 if result.winner == state.side else -1)
