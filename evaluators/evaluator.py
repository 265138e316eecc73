"""The two interfaces: an evaluator scores positions for a search, and a policy picks moves."""

import dataclasses
import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Self

from ..base.errors import InputError
from ..games.board import Board
from ..games.game import AnyGame, Position
from ..games.state import State
from ..jit.struct import Struct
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
        """A copy for one search thread. Override it to give each copy its own scratch arrays."""
        return dataclasses.replace(self)


class Policy(ABC):
    """Plays with no search."""

    @abstractmethod
    def choose(self, state: State, moves: Sequence[int], rng: random.Random) -> int:
        """One of `moves`, which are legal and not empty."""


def board_of(game: AnyGame, evaluator: str) -> Board:
    if game.board is None:
        raise InputError(f"the {evaluator} evaluator needs a board, and {game.name} has none")
    return game.board
