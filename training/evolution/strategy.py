"""The default recipe: an evolution strategy for a net that scores positions inside the search.

In each generation, every member of the population starts as the parent. It plays its own games,
against itself and the sparring partner, and then evolves on their positions. The members' mean is
the next parent, and the leader is the mean of the last few parents.
"""

from collections.abc import Sequence

import numpy as np

from ...base.errors import InputError
from ...evaluators.accumulator import input_count
from ...evaluators.evaluator import board_of
from ...evaluators.net.evaluator import Net
from ...evaluators.net.layers import ACTIVATIONS, Network, activate
from ...evaluators.weights import Weights
from ...games.board import Board
from ...jit.call import Call
from ...jit.memory import Array
from ...parallel.jobs import Workers
from ..selfplay.games import concatenated
from ..selfplay.players import SearchPlayer
from ..selfplay.runner import GameRunner
from ..selfplay.targets import Samples
from .episodes import NO_OPPONENT, Learner
from .perturbations import BATCH, DeepMutants, ShallowMutants, dense_inputs
from .recipe import Recipe, Settings, Stage, ready

_GAMES = 128  # for each member and generation
_SPARRING_EVERY = 4  # games
_FIRST_STRIDE = 0.004  # about how far a step moves each weight
_SETTLING = 20  # generations, after which the stride begins to shrink
_FIRST_WEIGHTS = 0.1  # their spread
_FADING = 0.02  # of each weight, for a stride of 1
_LEADERS_MEMORY = 1 / 12  # the share of all generations that the leader is a mean of


class Episodes:
    """One net's games."""

    def __init__(self, stage: Stage, network: Network, is_learning: bool) -> None:
        game = stage.game
        net = Net.create(board_of(game, "net"), network)
        players = (SearchPlayer.create(game, it, stage.depth) for it in (net, stage.opponent))
        self.runner = GameRunner.create(game)
        self.learner = Learner.create(game, *players)
        self.learner.is_learning = is_learning
        self.call = self.runner.seat(self.learner)

    def play(self, seed: int, opening: int, opponent_side: int) -> int:
        """The final score for side 0."""
        self.learner.opponent_side = opponent_side
        return self.runner.play([ready(self.call)], seed, opening)


class Symmetry:
    """Units come in families that see the board's images, and so share their weights."""

    def __init__(self, board: Board, network: Network) -> None:
        first, second = network.layers[:2]
        images = board.symmetries
        family, image = np.divmod(np.arange(first.shape[1]), len(images))
        rows = np.arange(len(first) - 1).reshape(-1, len(board.cells))
        seen = np.array([[*rows[:, cells].ravel(), len(first) - 1] for cells in images])
        # For each weight of the first two layers, the number of the gene that it copies.
        incoming = (family[:, None] * len(first) + seen[image]).T
        outgoing = np.arange(second.size).reshape(second.shape)[[*family, -1]]
        self._genes = [incoming, outgoing] if len(images) > 1 else []

    def share(self, layers: list[Array]) -> list[Array]:
        """The copies of each gene pool their values, whose spread stays the same."""
        for index, genes in enumerate(self._genes):
            totals = np.bincount(genes.ravel(), layers[index].ravel())
            copies = np.maximum(np.bincount(genes.ravel()), 1)
            layers[index] = (totals / np.sqrt(copies)).astype(np.float32)[genes]
        return layers


def _mutants(board: Board, network: Network) -> ShallowMutants | DeepMutants:
    return (ShallowMutants if len(network.hidden) == 1 else DeepMutants)(board, network)


def _gather(stage: Stage, network: Network, rng: np.random.Generator) -> Samples:
    episodes, parts = Episodes(stage, network.scaled(stage.game.clear_lead), True), []
    for number in range(_GAMES):
        opening = int(rng.integers(2 * stage.opening + 1))
        opponent_side = NO_OPPONENT if number % _SPARRING_EVERY else int(rng.integers(2))
        episodes.play(int(rng.integers(1 << 62)), opening, opponent_side)
        parts.append(episodes.learner.take_samples(episodes.runner))
    return concatenated(parts)


def _centre(move: Array, usual: Array) -> None:
    """Count each input from its usual value, or each weight would also act as a second bias."""
    move[:-1] -= usual[:, None] * move[-1]
    move[-1] -= (usual[:, None] * move[:-1]).sum(axis=0)


def _wire_piece_difference(board: Board, network: Network, worth_of_piece: float) -> None:
    """Two families of units carry the lead in pieces to the output, one for each sign."""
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
    last[: 2 * size, 0] = signs * worth_of_piece / response


def evolve_member(context: tuple[Stage, Network, float], seed: int) -> Network:
    stage, network, stride = context
    board, rng = board_of(stage.game, "net"), np.random.default_rng(seed)
    samples = _gather(stage, network, rng)
    if not len(samples.sides):  # every move was forced
        return network
    mutants, symmetry = _mutants(board, network), Symmetry(board, network)
    for call in mutants.calls:
        call.compile()
    order = rng.permutation(len(samples.sides))
    usual = dense_inputs(board, samples.take(order[: 4 * BATCH])).mean(axis=0)
    for chosen in np.array_split(order, len(order) // BATCH + 1):
        moves = mutants.step(network, samples.take(chosen), rng)
        _centre(moves[0], usual)
        pairs = zip(network.layers, symmetry.share(moves), strict=True)
        layers = (layer + stride * (move - _FADING * layer) for layer, move in pairs)
        network = network._replace(layers=tuple(layers))
    return network


def face_yardstick(context: tuple[Stage, Network], openings: range) -> list[int]:
    stage, episodes = context[0], Episodes(*context, is_learning=False)
    return [
        episodes.play(seed, stage.opening, opponent_side) * (2 * opponent_side - 1)
        for seed in openings
        for opponent_side in (0, 1)
    ]


def _blend(networks: Sequence[Network], shares: Sequence[float] | None = None) -> Network:
    stacks = zip(*(network.layers for network in networks), strict=True)
    layers = (np.average(stack, axis=0, weights=shares).astype(np.float32) for stack in stacks)
    return networks[0]._replace(layers=tuple(layers))


class Strategy(Recipe):
    evaluator = "net"
    defaults = Settings("strategy", [64], "relu", 8, "squares", depth=2, history=1)
    face_yardstick = face_yardstick

    parent: Network  # its output counts clear leads, not hundredths

    @property
    def inputs(self) -> int:
        return input_count(self.board)

    @property
    def games_per_generation(self) -> int:
        return self.settings.population * _GAMES

    def begin(self, saved: Sequence[Network]) -> None:
        if len(saved) > 1:
            raise InputError("this recipe starts from one net; --recipe classic takes several")
        if saved:
            self.leader = saved[0]
            self.parent = saved[0].scaled(1 / self.stage.game.clear_lead)
            return
        rng = self.rng(0)
        spreads = [_FIRST_WEIGHTS, *(size**-0.5 for size in self.settings.layers)]
        spreads[-1] /= 4
        layers = [
            spread * rng.standard_normal(shape, np.float32)
            for spread, shape in zip(spreads, self.shapes, strict=True)
        ]
        network = Network(tuple(layers), self.settings.activation)
        self.parent = network._replace(layers=tuple(Symmetry(self.board, network).share(layers)))
        game = self.stage.game
        if game.has_captures:
            _wire_piece_difference(self.board, self.parent, 100 / game.clear_lead)
        self.leader = self.parent.scaled(game.clear_lead)

    def calls(self) -> list[Call]:
        return [
            Episodes(self.stage, self.leader, False).call,
            *_mutants(self.board, self.parent).calls,
        ]

    def advance(self, generation: int, workers: Workers) -> str:
        stride = _FIRST_STRIDE / (1 + generation / _SETTLING) ** 0.5
        seeds = self.rng(generation).integers(1 << 62, size=self.settings.population).tolist()
        context = self.stage, self.parent, stride
        self.parent = _blend(list(workers.map(evolve_member, context, seeds, ordered=True)))
        newest = self.parent.scaled(self.stage.game.clear_lead)
        self.leader = _blend([self.leader, newest], [(generation - 1) * _LEADERS_MEMORY, 1])
        return f"net {generation}"

    def checkpoint(self) -> dict[str, Array]:
        return self.parent.arrays("parent")

    def restore(self, weights: Weights) -> None:
        self.leader = Network.read(weights, self.inputs)
        self.parent = Network.read(weights, self.inputs, "parent")
