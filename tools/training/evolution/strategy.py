"""The default recipe: an evolution strategy for a net that scores positions inside the search.

In each generation, every member of the population starts as the parent. It plays games against
itself and the opponent, and then takes steps that lower its loss on their positions. The members'
mean is the next parent. The net that is saved is a moving average of the parents.
"""

from collections.abc import Sequence

import numpy as np

from ....base.arguments import argument
from ....base.errors import InputError
from ....evaluators.evaluator import Evaluator, board_of
from ....evaluators.net.evaluator import Net
from ....evaluators.net.layers import ACTIVATIONS, Network, activate
from ....evaluators.weights import Weights
from ....games.board import Board
from ....games.game import AnyGame
from ....games.inputs import input_count, inputs_of
from ....jit.call import Call
from ....jit.memory import Array
from ....search.limits import Limits
from ...arena.engine_config import EngineConfig
from ...parallel.jobs import Workers
from ..rounds import Budget
from ..trial import engine
from .episodes import GAMES, Episodes
from .perturbations import BATCH, estimator_for
from .recipe import Breed, Environment, Recipe

_LEARNING_RATE = 0.004  # about how far a step moves each weight, at first
_RATE_DECAY = 20  # generations, after which the rate falls as the inverse square root
_MATERIAL_RATE_DECAY = 2  # a net that starts from the material has less to learn, and more to lose
_INITIAL_SPREAD = 0.1  # the standard deviation of the first layer's weights
_WEIGHT_DECAY = 0.02
_AVERAGING = 1 / 12  # the moving average spans about this share of the generations so far


class WeightSharing:
    """Units come in groups, with one for each symmetry of the board, that share their weights."""

    def __init__(self, board: Board, network: Network) -> None:
        first, second = network.layers[:2]
        symmetries = board.symmetries
        group, symmetry = np.divmod(np.arange(first.shape[1]), len(symmetries))
        rows = np.arange(len(first) - 1).reshape(-1, len(board.cells))
        images = np.array([[*rows[:, cells].ravel(), len(first) - 1] for cells in symmetries])
        # For each weight of the first two layers, the number of the shared weight that it copies.
        incoming = (group[:, None] * len(first) + images[symmetry]).T
        outgoing = np.arange(second.size).reshape(second.shape)[[*group, -1]]
        self._shared = [incoming, outgoing] if len(symmetries) > 1 else []

    def apply(self, layers: list[Array]) -> list[Array]:
        """Give a weight's copies their sum, scaled so that the variance stays the same."""
        for index, shared in enumerate(self._shared):
            totals = np.bincount(shared.ravel(), layers[index].ravel())
            copies = np.maximum(np.bincount(shared.ravel()), 1)
            layers[index] = (totals / np.sqrt(copies)).astype(np.float32)[shared]
        return layers


def _centre_inputs(update: Array, means: Array) -> None:
    """Update as if each input had a mean of 0. Otherwise each weight also acts as a second bias."""
    update[:-1] -= means[:, None] * update[-1]
    update[-1] -= (means[:, None] * update[:-1]).sum(axis=0)


def _start_from_material(board: Board, network: Network, piece_value: float) -> None:
    """Set two groups of units to output the material balance, one group for each sign."""
    size = len(board.symmetries)
    if min(network.hidden) < 4 * size:
        return
    signs = np.repeat([1, -1], size)
    values = np.repeat([piece.value for piece in board.pieces], len(board.cells))
    first, *middle, last = network.layers
    first[:, : 2 * size] = np.outer([*values, *-values, 0], signs / 2)
    kind = ACTIVATIONS.index(network.activation)
    response = activate(signs / 2, kind) @ signs  # to a lead of one piece
    for layer in middle:
        layer[:, : 2 * size] = layer[: 2 * size] = 0
        layer[: 2 * size, : 2 * size] = np.outer(signs, signs / 2) / response
    last[: 2 * size, 0] = signs * piece_value / response


def _evolve_member(context: tuple[Environment, Network, float], seed: int) -> Network:
    env, network, rate = context
    board, rng = board_of(env.game, "net"), np.random.default_rng(seed)
    samples = Episodes(env, network.scaled(env.game.clear_lead)).play(rng)
    if not len(samples.sides):  # every move was forced
        return network
    estimator, sharing = estimator_for(env.game, network), WeightSharing(board, network)
    for call in estimator.calls:
        call.compile()
    order = rng.permutation(len(samples.sides))
    some = samples.take(order[: 4 * BATCH])
    means = inputs_of(env.game, some.planes, some.sides).mean(axis=0)
    for batch in np.array_split(order, len(order) // BATCH + 1):
        updates = estimator.step(network, samples.take(batch), rng)
        _centre_inputs(updates[0], means)
        pairs = zip(network.layers, sharing.apply(updates), strict=True)
        layers = (layer + rate * (update - _WEIGHT_DECAY * layer) for layer, update in pairs)
        network = network._replace(layers=tuple(layers))
    return network


def _mean(networks: Sequence[Network], weights: Sequence[float] | None = None) -> Network:
    stacks = zip(*(network.layers for network in networks), strict=True)
    layers = (np.average(stack, axis=0, weights=weights).astype(np.float32) for stack in stacks)
    return networks[0]._replace(layers=tuple(layers))


class Strategy(Recipe):
    evaluator = "net"
    defaults = Breed("strategy", [64], "relu", 8, "squares", depth=2, history=1)
    default_budget = Budget(seconds=5 * 60)

    parent: Network  # its output is in clear leads, not hundredths

    def __init__(self, game: AnyGame, settings: Breed, seed: int, opponent: Evaluator) -> None:
        super().__init__(game, settings, seed, opponent)
        self.inputs = input_count(self.board)
        self.games_per_generation = settings.population * GAMES

    def engine(self, network: Network) -> EngineConfig:
        return engine(Net.create(self.board, network), Limits(depth=self.settings.depth))

    def begin(self, saved: Sequence[Network]) -> None:
        game = self.env.game
        if len(saved) > 1:
            classic = argument("recipe", "classic")
            raise InputError(f"this recipe starts from one net; {classic} takes several")
        if saved:
            self.best, self.parent = saved[0], saved[0].scaled(1 / game.clear_lead)
            return
        rng = self.rng(0)
        spreads = [_INITIAL_SPREAD, *(size**-0.5 for size in self.settings.layers)]
        spreads[-1] /= 4
        layers = [
            spread * rng.standard_normal(shape, np.float32)
            for spread, shape in zip(spreads, self.shapes, strict=True)
        ]
        network = Network(tuple(layers), self.settings.activation)
        shared = WeightSharing(self.board, network).apply(layers)
        self.parent = network._replace(layers=tuple(shared))
        if game.counts_material:
            _start_from_material(self.board, self.parent, 100 / game.clear_lead)
        self.best = self.parent.scaled(game.clear_lead)

    def calls(self) -> list[Call]:
        episodes = Episodes(self.env, self.best)
        return [episodes.seated.call, *estimator_for(self.env.game, self.parent).calls]

    def advance(self, generation: int, workers: Workers) -> str:
        decay = _MATERIAL_RATE_DECAY if self.env.game.counts_material else _RATE_DECAY
        rate = _LEARNING_RATE / (1 + generation / decay) ** 0.5
        seeds = self.rng(generation).integers(1 << 62, size=self.settings.population).tolist()
        context = self.env, self.parent, rate
        self.parent = _mean(list(workers.map(_evolve_member, context, seeds, ordered=True)))
        newest = self.parent.scaled(self.env.game.clear_lead)
        self.best = _mean([self.best, newest], [(generation - 1) * _AVERAGING, 1])
        return f"net {generation}"

    def checkpoint(self) -> dict[str, Array]:
        return self.parent.arrays("parent")

    def restore(self, weights: Weights) -> None:
        self.parent = Network.read(weights, self.inputs, "parent")
