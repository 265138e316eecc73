"""A model that gives a position's move priors and its value. Nothing of it is compiled."""

import math
import threading
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...base.arguments import whole
from ...base.errors import InputError, brief
from ...games.actions import actions_of
from ...games.board import input_board
from ...games.game import AnyGame, Position
from ...games.parts.estimates import CountEstimate
from ...games.registry import GameSource, load_game
from ...games.state import State
from ...jit.faults import PluginError, describe_exception
from ...jit.memory import Array
from ..evaluator import Evaluator

Model: TypeAlias = Callable[[Array], Any]

MAX_BATCH = 1024
_MOST_VALUE = 1.001  # a little more than 1, for rounding
_users_turn = threading.RLock()  # a user's model need not be safe for threads


class Judgement(NamedTuple):
    """Of a batch of positions, each for its mover."""

    logits: Array  # [position, action]
    values: Array  # from -1 to 1
    # Only from our own nets, in a game that counts points:
    leads: Array = None
    deviations: Array = None  # of the final lead
    ownership: Array = None  # [position, place in the grid]


class PolicyNet(Evaluator):
    model: Model
    name: str  # for messages
    game_name: str
    batch: int  # the most leaves that one search gives it at once
    is_users_code: bool = False
    has_lead: bool = False
    is_ours: bool = False  # from our trainer, so it has learned the board turned every way

    @property
    def predicts_margin(self) -> bool:  # type: ignore[override]
        """Self-play then records leads as the scores."""
        return self.has_lead

    def preferred_search(self, game: AnyGame) -> str:
        return "mcts"

    def evaluate(self, game: AnyGame, pos: Position) -> int:
        chance = (1 + float(self.judge_one(State(game, pos)).values[0])) / 2
        return self.wdl(game).score_at(chance)

    def estimate(self, state: State) -> CountEstimate:
        """Only if it `has_lead`."""
        game, sign = state.game, -1 if state.side else 1
        found = self.judge_one(state)
        places = actions_of(game).places[state.side, [it.bit for it in input_board(game).cells]]
        ownership = (sign * found.ownership[0, places]).tolist()
        return CountEstimate(sign * float(found.leads[0]), float(found.deviations[0]), ownership)

    def checked_for(self, game: AnyGame) -> "PolicyNet":
        """Try it on the start position, so that a misfit shows before any search."""
        if game.name != self.game_name:
            raise InputError(f"{self.name} is for {brief(self.game_name)}, not for {game.name}")
        self.judge_one(State.start(game))
        return self

    def judge_one(self, state: State) -> Judgement:
        return self.judge(state.observation()[None], actions_of(state.game).size)

    def judge(self, observations: Array, actions: int) -> Judgement:
        count = len(observations)
        try:
            found = (
                self._ask(observations.copy()) if self.is_users_code else self.model(observations)
            )
        except Exception as error:
            raise PluginError(f"{self.name} failed: {describe_exception(error)}") from error
        logits, values = found[:2]
        if logits.shape != (count, actions) or values.shape not in ((count,), (count, 1)):
            raise PluginError(
                f"for observations of shape {observations.shape}, {self.name} must give logits of"
                f" shape {(count, actions)} and values of shape {(count,)}; it gave {logits.shape}"
                f" and {values.shape}"
            )
        if not np.isfinite(logits).all():
            raise PluginError(
                f"{self.name} gave a logit that is not finite; illegal moves need no mask"
            )
        values = values.ravel()
        for value in values.tolist():  # for so few, Python is faster than numpy
            if not abs(value) <= _MOST_VALUE:
                raise PluginError(
                    f"{self.name} gave the value {value:g}; it must be finite, -1 to 1"
                )
        if self.has_lead and not math.isfinite(sum(found[2].tolist())):
            raise PluginError(f"{self.name} gave a lead that is not finite")
        return Judgement(logits, values, *found[2:])

    def _ask(self, observations: Array) -> list[Array]:
        with _users_turn:
            found = self.model(observations)
            if not (isinstance(found, tuple | list) and len(found) >= 2):
                raise InputError(f"it must return (logits, values), not {brief(repr(found))}")
            return [np.asarray(part, np.float32).copy() for part in found[:2]]


def policy_evaluator(game: GameSource, model: Model, batch: int = 8) -> Evaluator:
    """An evaluator that guides MCTS by any model.

    `model` takes float32 [batch, plane, row, column], each as from `State.observation`. It returns
    logits [batch, game.actions], and values [batch] from -1 to 1 for the side to move. A search
    gives it up to `batch` positions at once, and self-play at least as many.
    """
    loaded, batch = load_game(game), whole("batch", batch, 1, MAX_BATCH)
    if not callable(model):
        raise InputError(f"the model must be callable, not {brief(repr(model))}")
    return PolicyNet(model, "the model", loaded.name, batch, is_users_code=True).checked_for(loaded)
