"""The evolution strategy's step: estimate the gradient from antithetic random perturbations.

A perturbation adds sigma to each weight of one unit, or subtracts it, at random. Its antithetic
twin has the opposite signs. The unit moves towards whichever has the lower loss on a batch.
Perturbing one unit at a time gives a far less noisy estimate than perturbing the whole net.
"""

from collections.abc import Sequence

import numpy as np

from ....evaluators.evaluator import board_of
from ....evaluators.net.layers import ACTIVATIONS, Network, activate
from ....games.game import AnyGame
from ....games.inputs import input_count, input_numbers, inputs_of
from ....jit.bits import lowest
from ....jit.call import Call
from ....jit.memory import Array, zeros
from ....jit.struct import Static, Struct
from ....jit.vectors import Vector, convert, lanes_for, load, maximum, store, sum_lanes
from ..selfplay.targets import Samples

BATCH = 256  # samples for one step
_SIGMA = 0.01
_OUTPUT_SCALE = 0.3  # a unit's output weight matters more than its others, so it moves less
_PAIRS = 64  # of antithetic perturbations, for each unit and step
_DEEP_PAIRS = 8


def loss(output: Vector, label: Vector) -> Vector:
    """The squared error after softsign. An output of 1 is a clear lead, whose label is a half."""
    error = output / (maximum(output, 0.0 - output) + 1.0) - label
    return error * error


class Perturbations(Struct):
    """Tries them on a net with one hidden layer. Each lane of a vector perturbs another unit."""

    activation: int
    lanes: int
    weights: Array  # [row, unit]: a row for each input, then the biases, then the output weights
    output_bias: Array
    signs: Array  # pair p perturbs row r by `signs[p + r]`, so that few random numbers are needed
    gains: Array  # [pair, unit]: by how much the perturbation's loss is below its twin's
    direction: Array  # like `weights`: the sum of all perturbations, weighted by their gains
    input_numbers: Array
    active: Array  # scratch: the inputs that are 1
    batch: Samples

    def list_active(self, sample: int) -> int:
        self.active[0] = len(self.weights) - 2  # the bias is always on
        count, side = 1, self.batch.sides[sample]
        for index in range(self.batch.planes.shape[1]):
            word = self.batch.planes[sample, index]
            while word:
                self.active[count] = self.input_numbers[side, index, lowest(word)]
                count += 1
                word &= word - 1
        return count

    def add_gains(self, sample: int) -> None:
        count, last = self.list_active(sample), len(self.weights) - 1
        sums = load(self.weights[self.active[0]], self.lanes)
        for index in range(1, count):
            sums = sums + load(self.weights[self.active[index]], self.lanes)
        outgoing = load(self.weights[last], self.lanes)
        terms = activate(sums, self.activation) * outgoing
        others = sum_lanes(terms) + self.output_bias[0] - terms  # the output less each unit's term
        label = self.batch.labels[sample]
        for pair in range(_PAIRS):
            signs = load(self.signs[pair + self.active[0]], self.lanes)
            for index in range(1, count):
                signs = signs + load(self.signs[pair + self.active[index]], self.lanes)
            shift = convert(signs, np.float32) * _SIGMA
            out_shift = convert(load(self.signs[pair + last], self.lanes), np.float32)
            out_shift = out_shift * (_SIGMA * _OUTPUT_SCALE)
            plus = others + activate(sums + shift, self.activation) * (outgoing + out_shift)
            minus = others + activate(sums - shift, self.activation) * (outgoing - out_shift)
            gain = loss(minus, label) - loss(plus, label)
            store(self.gains[pair], load(self.gains[pair], self.lanes) + gain)

    def find_direction(self, samples: int) -> None:
        for sample in range(samples):
            self.add_gains(sample)
        for row in range(len(self.weights)):
            total = load(self.direction[row], self.lanes)
            for pair in range(_PAIRS):
                signs = convert(load(self.signs[pair + row], self.lanes), np.float32)
                total = total + signs * load(self.gains[pair], self.lanes)
            store(self.direction[row], total)


class ShallowEstimator:
    """For one hidden layer, in compiled code."""

    def __init__(self, game: AnyGame, network: Network) -> None:
        board = board_of(game, "net")
        lanes, rows = lanes_for(network.hidden[0]), input_count(board) + 2
        self._trials = Perturbations(
            Static(ACTIVATIONS.index(network.activation)),
            Static(lanes),
            weights=zeros((rows, lanes), np.float32),
            output_bias=zeros(1, np.float32),
            signs=zeros((rows + _PAIRS, lanes), np.int8),
            gains=zeros((_PAIRS, lanes), np.float32),
            direction=zeros((rows, lanes), np.float32),
            input_numbers=input_numbers(board),
            active=zeros(rows),
            batch=Samples.empty(game, BATCH),
        )
        self.calls = [Call(Perturbations.find_direction, self._trials, 0)]

    def step(self, network: Network, batch: Samples, rng: np.random.Generator) -> list[Array]:
        """The update for each layer, in which a weight changes by about 1."""
        trials, (first, last), units = self._trials, network.layers, network.hidden[0]
        trials.weights[:-1, :units], trials.weights[-1, :units] = first, last[:-1, 0]
        trials.output_bias[:] = last[-1]
        trials.signs[:] = _random_signs(rng, trials.signs.shape)
        trials.gains[:] = trials.direction[:] = 0
        for column, values in zip(trials.batch, batch, strict=True):
            column[: len(values)] = values
        self.calls[0](len(batch.labels))
        update = _normalised(trials.direction, trials.gains)[:, :units]
        return [update[:-1], np.append(_OUTPUT_SCALE * update[-1], np.float32(0))[:, None]]


class DeepEstimator:
    """For several hidden layers, where a perturbation must pass through the later ones."""

    def __init__(self, game: AnyGame, network: Network) -> None:
        self._game = game
        self._activation = ACTIVATIONS.index(network.activation)
        self.calls: list[Call] = []

    def step(self, network: Network, batch: Samples, rng: np.random.Generator) -> list[Array]:
        inputs, updates = inputs_of(self._game, batch.planes, batch.sides), []
        for index, layer in enumerate(network.layers):
            sums, later = _affine(inputs, layer), network.layers[index + 1 :]
            signs = _random_signs(rng, (_DEEP_PAIRS, *layer.shape)).astype(np.float32)
            shifts = (_affine(inputs, _SIGMA * one) for one in signs)
            gains = np.array([self._gains(sums, shift, later, batch) for shift in shifts])
            update = _normalised(np.einsum("piu,pu->iu", signs, gains), gains)
            updates.append(update if later else _OUTPUT_SCALE * update)
            inputs = activate(sums, self._activation)
        return updates

    def _gains(self, sums: Array, shift: Array, later: Sequence[Array], batch: Samples) -> Array:
        minus, plus = (
            loss(self._outputs(sums, sums + sign * shift, later), batch.labels[:, None])
            for sign in (-1, 1)
        )
        return (minus - plus).sum(axis=0)

    def _outputs(self, sums: Array, changed: Array, later: Sequence[Array]) -> Array:
        """[sample, unit]: the net's output if that unit alone has its `changed` sum."""
        if not later:
            return changed
        values = activate(sums, self._activation)
        change = activate(changed, self._activation) - values
        sums = _affine(values, later[0])[:, None] + change[..., None] * later[0][:-1]
        for layer in later[1:]:
            sums = _affine(activate(sums, self._activation), layer)
        return sums[..., 0]


def estimator_for(game: AnyGame, network: Network) -> ShallowEstimator | DeepEstimator:
    return (ShallowEstimator if len(network.hidden) == 1 else DeepEstimator)(game, network)


def _random_signs(rng: np.random.Generator, shape: Sequence[int]) -> Array:
    count = int(np.prod(shape))
    bits = np.unpackbits(np.frombuffer(rng.bytes(-(-count // 8)), np.uint8), count=count)
    return (2 * bits.view(np.int8) - 1).reshape(shape)


def _normalised(direction: Array, gains: Array) -> Array:
    """Scaled so that each unit moves about equally far, however much it matters to the output."""
    return direction / (np.sqrt(np.square(gains).sum(axis=0)) + np.float32(1e-12))


def _affine(values: Array, layer: Array) -> Array:
    # Not `@`, whose rounding may depend on the number of threads.
    return np.einsum("...i,iu->...u", values, layer[:-1]) + layer[-1]
