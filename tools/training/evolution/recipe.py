"""What the recipes share: their settings and their openings."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from ....evaluators.evaluator import Evaluator, board_of
from ....evaluators.net.layers import Network, layer_shapes
from ....evaluators.weights import Weights
from ....games.game import AnyGame
from ....games.state import random_game
from ....jit.call import Call
from ....jit.memory import Array
from ...arena.engine_config import EngineConfig
from ...parallel.jobs import Workers
from ..rounds import Budget

_OPENING_PLIES = 6


class Breed(NamedTuple):
    """With the game, the seed and any saved nets to start from, these decide a run."""

    recipe: str
    layers: list[int]  # the hidden ones' sizes
    activation: str
    population: int
    opponent: str  # the evaluator that nets are trained and tested against
    depth: int
    history: int  # how many boards the net sees


class Environment(NamedTuple):
    """What a worker needs to play a net's games."""

    game: AnyGame
    opponent: Evaluator
    depth: int
    opening: int  # random plies


class Recipe(ABC):
    """An evolutionary algorithm, with its population."""

    evaluator: ClassVar[str]  # the kind of weights that it makes
    defaults: ClassVar[Breed]
    default_budget: ClassVar[Budget]

    inputs: int  # of a net
    games_per_generation: int
    best: Network  # the net that is saved

    def __init__(self, game: AnyGame, settings: Breed, seed: int, opponent: Evaluator) -> None:
        self.board, self.settings, self.seed = board_of(game, "net"), settings, seed
        # Shorter in a short game.
        opening = random_game(game, random.Random(0), 4 * _OPENING_PLIES).plies // 4
        self.env = Environment(game, opponent, settings.depth, opening)

    @abstractmethod
    def engine(self, network: Network) -> EngineConfig:
        """The net as a player in a match."""

    @abstractmethod
    def begin(self, saved: Sequence[Network]) -> None:
        """Make generation 0, from these nets if there are any."""

    @abstractmethod
    def calls(self) -> list[Call]:
        """What to compile."""

    @abstractmethod
    def advance(self, generation: int, workers: Workers) -> str:
        """Play and breed one generation. Returns the best net's name."""

    def champion(self, workers: Workers) -> Network:
        return self.best

    @abstractmethod
    def checkpoint(self) -> dict[str, Array]:
        """All that `restore` needs beside the saved net."""

    @abstractmethod
    def restore(self, weights: Weights) -> None: ...

    @property
    def shapes(self) -> list[tuple[int, int]]:
        return layer_shapes(self.inputs, self.settings.layers)

    def rng(self, generation: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, generation])
