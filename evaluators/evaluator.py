"""The two interfaces: an evaluator scores positions for a search, and a policy picks moves."""

import functools
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar, Self

import numpy as np

from ..base.errors import InputError
from ..games.board import Board
from ..games.checks.trials import compare_scores
from ..games.game import AnyGame, Game, Position
from ..games.state import State
from ..jit.struct import Comparison, Struct, attributes_of, is_users
from .wdl import Wdl

MAX_EVALUATION = 3_999_999  # a search clips to this, which keeps room above for proven results


class Evaluator(Struct):
    """Subclass this. On its own it is the `none` evaluator, which always gives 0."""

    predicts_margin: ClassVar[bool] = False  # whether scores are on the scale of final margins

    def evaluate(self, game: AnyGame, pos: Position) -> int:
        """For the side to move, in hundredths of a disc, man or pawn. Compiled."""
        return 0

    def wdl(self, game: AnyGame) -> Wdl:
        """What its scores mean as chances to win. A trained evaluator may have fitted this."""
        return Wdl.unfitted(game.clear_lead)

    def preferred_search(self, game: AnyGame) -> str:
        """What `Search=auto` stands for. A trainer may have found it by a match."""
        return game.default_search

    def for_thread(self) -> Self:
        """A copy for one search thread. It shares only the arrays that the constructor takes."""
        copy, fields = object.__new__(type(self)), self.__dataclass_fields__
        for name, value in attributes_of(self).items():
            is_shared = name in fields and fields[name].init
            is_copied = isinstance(value, np.ndarray) and not is_shared
            vars(copy)[name] = value.copy() if is_copied else value
        return copy

    def _written(self, game: AnyGame) -> object:
        """The object whose `evaluate` gives the scores."""
        return self

    def _comparison(self, others: Sequence[Struct]) -> Comparison | None:
        game = next((it for it in others if isinstance(it, Game)), None)
        if game is None or not is_users(type(self._written(game))):
            return None

        def run(compiled: Callable[..., int]) -> str:
            uncompiled = functools.partial(probe_evaluate, self.for_thread(), game)
            return "" if compare_scores(game, compiled, uncompiled) else "evaluate"

        arguments = self.for_thread(), game, game.start()
        return Comparison(self._written(game), probe_evaluate, arguments, game.spec, run)


def probe_evaluate(evaluator: Evaluator, game: AnyGame, pos: Position) -> int:
    """As a search calls it. Compiled."""
    return int(evaluator.evaluate(game, pos))


class Policy(ABC):
    """Plays with no search."""

    @abstractmethod
    def choose(self, state: State, moves: Sequence[int], rng: random.Random) -> int:
        """One of `moves`, which are legal and not empty."""


def board_of(game: AnyGame, evaluator: str) -> Board:
    if game.board is None:
        raise InputError(f"the {evaluator} evaluator needs a board, and {game.name} has none")
    return game.board
