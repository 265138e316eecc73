"""What the recipes share: their settings, their openings and the yardstick."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from ...base.errors import InputError
from ...evaluators.evaluator import Evaluator, board_of
from ...evaluators.net.layers import Network, layer_shapes
from ...evaluators.registry import load_evaluator
from ...evaluators.weights import Weights
from ...games.game import AnyGame
from ...games.state import State
from ...jit.call import Call
from ...jit.memory import Array
from ...parallel.jobs import Workers

YARDSTICK_GAMES = 100
_YARDSTICK_JOBS = 5
_OPENING_PLIES = 6


class Settings(NamedTuple):
    """With the game, the seed and any saved nets to start from, these decide a run."""

    recipe: str
    layers: list[int]  # the hidden ones' sizes
    activation: str
    population: int
    opponent: str  # an evaluator: the yardstick, and the sparring partner
    depth: int
    history: int  # how many boards the net sees


class Stage(NamedTuple):
    """What a worker needs for any job."""

    game: AnyGame
    opponent: Evaluator
    depth: int
    opening: int  # random plies


class Recipe(ABC):
    evaluator: ClassVar[str]
    defaults: ClassVar[Settings]
    # The outcome for a net in the game from each opening with each colour.
    face_yardstick: ClassVar[Callable[[tuple[Stage, Network], range], list[int]]]

    leader: Network  # as it is saved

    def __init__(self, game: AnyGame, settings: Settings, seed: int, trusted: bool) -> None:
        """Unless the settings are `trusted`, their opponent may not be a Python file."""
        self.board, self.settings, self.seed = board_of(game, "net"), settings, seed
        opponent = load_evaluator(settings.opponent, game, trusted)
        if not isinstance(opponent, Evaluator):
            raise InputError(f"{settings.opponent} gives no scores, so it cannot be the opponent")
        self.stage = Stage(game, opponent, settings.depth, _opening_plies(game))

    @property
    @abstractmethod
    def inputs(self) -> int: ...

    @property
    @abstractmethod
    def games_per_generation(self) -> int: ...

    @abstractmethod
    def begin(self, saved: Sequence[Network]) -> None:
        """Make generation 0, from these nets if there are any."""

    @abstractmethod
    def calls(self) -> list[Call]:
        """What to compile."""

    @abstractmethod
    def advance(self, generation: int, workers: Workers) -> str:
        """Play and breed one generation. Returns the leader's name."""

    def champion(self, workers: Workers) -> Network:
        return self.leader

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

    def measure(self, network: Network, workers: Workers) -> float:
        """Its share of the points against the opponent, always from the same openings."""
        jobs = [
            range(first, YARDSTICK_GAMES // 2, _YARDSTICK_JOBS) for first in range(_YARDSTICK_JOBS)
        ]
        played = workers.map(type(self).face_yardstick, (self.stage, network), jobs)
        return float(np.mean(np.sign([outcome for part in played for outcome in part])) + 1) / 2


def ready(call: Call) -> Call:
    call.compile()
    return call


def _opening_plies(game: AnyGame) -> int:
    """A short game gets a shorter opening."""
    rng, state = random.Random(0), State.start(game)
    while not state.result and state.plies < 4 * _OPENING_PLIES:
        state = state.play(rng.choice(state.legal_moves))
    return state.plies // 4
