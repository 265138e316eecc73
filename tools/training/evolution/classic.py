"""The classic recipe: a genetic algorithm for the net that scores moves, with no search."""

import itertools
import math
from collections.abc import Iterable, Sequence

import numpy as np

from ....base.errors import InputError
from ....evaluators.evaluator import Evaluator, board_of
from ....evaluators.net.layers import Network
from ....evaluators.policies.move_net import MoveNet, MoveNetPolicy, input_count
from ....evaluators.weights import Weights
from ....games.game import AnyGame
from ....jit.call import Call
from ....jit.memory import Array
from ....search.limits import Limits
from ....search.runner import GameRunner, Seated, Terms
from ....search.seats import PolicySeat
from ...arena.engine_config import EngineConfig
from ...parallel.jobs import Workers
from ..rounds import Budget
from ..selfplay.games import MAX_PLIES
from ..trial import engine
from .recipe import Breed, Environment, Recipe

_WIN_POINTS, _MAN_POINTS, _KING_POINTS = 250, 3, 7
_CROSSOVER = _MUTATION = _NOISE = 0.25
_SURVIVALS_FOR_HALL = 2  # a net that survives so many generations joins the hall of fame
_HALL_SIZE = 256  # the oldest leave, since the final round robin takes the square of this
_PAIRINGS_PER_JOB = 4


def _seat(runner: GameRunner, network: Network) -> Seated:
    return runner.seat(PolicySeat(MoveNet.create(board_of(runner.game, "net"), network)))


def winners_points(men: int, kings: int, plies: int) -> int:
    """However long it took, a win is better than a loss."""
    return max(_WIN_POINTS + _MAN_POINTS * men + _KING_POINTS * kings - plies, 1)


def _play_pairings(
    context: tuple[Environment, list[Network]], pairings: Sequence[tuple[int, int, int]]
) -> Array:
    """Each net's points. A pairing is two nets and a seed, for a game with each colour."""
    env, networks = context
    game, runner = env.game, GameRunner.create(env.game)
    points, kinds = np.zeros(len(networks), np.int64), len(board_of(game, "net").pieces)
    for one, other, seed in pairings:
        seats = {net: _seat(runner, networks[net]) for net in (one, other)}
        for nets in (one, other), (other, one):
            runner.play([seats[net] for net in nets], Terms(MAX_PLIES, env.opening), seed)
            if score := runner.final_score():
                side = 0 if score > 0 else 1
                left = np.bitwise_count(runner.planes[runner.plies]).reshape(2, kinds, -1)[side]
                men, kings = int(left[0].sum()), int(left[1:].sum())
                points[nets[side]] += winners_points(men, kings, runner.plies)
    return points


def swiss_pairs(ranking: Sequence[int], met: set[frozenset[int]]) -> list[tuple[int, int]]:
    """From the top down, each plays the next that it has not met. An odd one out has a bye."""
    waiting, pairs = list(ranking), []
    while len(waiting) > 1:
        one = waiting.pop(0)
        other = next((net for net in waiting if frozenset((one, net)) not in met), waiting[0])
        waiting.remove(other)
        pairs.append((one, other))
    return pairs


def breed(parents: Array, rng: np.random.Generator) -> Array:
    """A child of two random parents, by uniform crossover and then mutation."""
    first, second = parents[rng.choice(len(parents), 2, replace=len(parents) < 2)]
    child = np.where(rng.random(len(first)) < _CROSSOVER, second, first)
    noise = rng.uniform(-_NOISE, _NOISE, len(child)).astype(np.float32)
    return np.where(rng.random(len(child)) < _MUTATION, child + noise, child)


class Classic(Recipe):
    evaluator = "move_net"
    defaults = Breed("classic", [32], "relu", 32, "material", depth=1, history=2)
    default_budget = Budget(rounds=64)

    genes: Array  # [member, weight]
    names: Array  # each member's number, in order of birth
    survivals: Array
    hall: Array  # the genes of the hall of fame

    def __init__(self, game: AnyGame, settings: Breed, seed: int, opponent: Evaluator) -> None:
        super().__init__(game, settings, seed, opponent)
        self.inputs = input_count(self.board, settings.history)
        self._rounds = (settings.population - 1).bit_length() + 2  # ceil(log2 N) + 2
        self.games_per_generation = self._rounds * (settings.population // 2) * 2

    def engine(self, network: Network) -> EngineConfig:
        return engine(MoveNetPolicy(MoveNet.create(self.board, network)), Limits(depth=1), "auto")

    def _network(self, genes: Array) -> Network:
        parts = np.split(genes, np.cumsum([math.prod(shape) for shape in self.shapes])[:-1])
        return Network(tuple(map(np.reshape, parts, self.shapes)), self.settings.activation)

    def begin(self, saved: Sequence[Network]) -> None:
        rng, size = self.rng(0), self.settings.population
        if not max(len(saved), 2) <= size:
            raise InputError(f"the population must be {max(len(saved), 2)} or more, not {size}")
        if saved:
            founders = np.array([np.concatenate(network.layers, axis=None) for network in saved])
            self.genes = self._refilled(founders, rng)
        else:
            self.genes = 2 * rng.random((size, sum(map(math.prod, self.shapes))), np.float32) - 1
        self.names, self.survivals = np.arange(1, size + 1), np.zeros(size, np.int64)
        self.hall, self.best = self.genes[:0], self._network(self.genes[0])

    def _refilled(self, parents: Array, rng: np.random.Generator) -> Array:
        children = [breed(parents, rng) for _ in range(len(parents), self.settings.population)]
        return np.array([*parents, *children])

    def calls(self) -> list[Call]:
        return [_seat(GameRunner.create(self.env.game), self.best).call]

    def advance(self, generation: int, workers: Workers) -> str:
        rng, size = self.rng(generation), self.settings.population
        points, met = np.zeros(size, np.int64), set[frozenset[int]]()
        ranking = rng.permutation(size)
        for _ in range(self._rounds):
            pairs = swiss_pairs(ranking.tolist(), met)
            met.update(map(frozenset, pairs))
            points += self._play(self.genes, pairs, rng, workers)
            ranking = ranking[np.argsort(-points[ranking], kind="stable")]

        kept = ranking[: max(size // 4, min(size - 1, 2))]
        survivals, births = self.survivals[kept] + 1, size - len(kept)
        admitted = self.genes[kept[survivals == _SURVIVALS_FOR_HALL]]
        self.hall = np.concatenate([self.hall, admitted])[-_HALL_SIZE:]
        self.genes = self._refilled(self.genes[kept], rng)
        self.names = np.append(self.names[kept], self.names.max() + 1 + np.arange(births))
        self.survivals = np.pad(survivals, (0, births))
        self.best = self._network(self.genes[0])
        return f"net {self.names[0]} ({points[kept[0]]} points)"

    def champion(self, workers: Workers) -> Network:
        """The winner of a round robin among the hall of fame."""
        if len(self.hall) < 2:
            return self.best
        pairs = itertools.combinations(range(len(self.hall)), 2)
        return self._network(self.hall[self._play(self.hall, pairs, self.rng(0), workers).argmax()])

    def _play(
        self,
        genes: Array,
        pairs: Iterable[tuple[int, int]],
        rng: np.random.Generator,
        workers: Workers,
    ) -> Array:
        pairings = [(one, other, int(rng.integers(1 << 62))) for one, other in pairs]
        size = max(_PAIRINGS_PER_JOB, len(pairings) // 256)
        jobs = (pairings[first : first + size] for first in range(0, len(pairings), size))
        return sum(workers.map(_play_pairings, (self.env, list(map(self._network, genes))), jobs))

    def checkpoint(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in ("genes", "names", "survivals", "hall")}

    def restore(self, weights: Weights) -> None:
        size, genes = self.settings.population, sum(map(math.prod, self.shapes))
        self.genes = weights.array("genes", np.float32, (size, genes))
        self.hall = weights.array("hall", np.float32, (None, genes))
        self.names = weights.array("names", np.int64, (size,))
        self.survivals = weights.array("survivals", np.int64, (size,))
