"""One step of the evolution strategy: try random mutants, and move towards the fitter ones.

Each unit evolves for itself. A mutant is the net with all the weights of one unit nudged up or
down at random, and it meets its mirror image, which has the opposite nudges. The fitter of the two
is the one whose scores lie closer to the samples' labels. With the
blame on one unit, a trial says far more than one in which the whole net has changed.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ...evaluators.accumulator import input_count, input_numbers
from ...evaluators.net.layers import ACTIVATIONS, Network, activate
from ...games.board import Board
from ...jit.bits import lowest
from ...jit.call import Call
from ...jit.memory import Array, zeros
from ...jit.struct import Static, Struct
from ...jit.vectors import Vector, convert, lanes_for, load, maximum, store, sum_lanes
from ..selfplay.targets import Samples

BATCH = 256  # positions that a step's mutants are tried on
_NUDGE = 0.01
_OUTGOING = 0.3  # a unit's one outgoing weight matters more than the others, so it moves less
_PAIRS = 64  # of mutants, for each unit and step
_DEEP_PAIRS = 8


def loss(output: Vector, label: Vector) -> Vector:
    """An output of 1 is a clear lead, whose label is a half."""
    error = output / (maximum(output, 0.0 - output) + 1.0) - label
    return error * error


def dense_inputs(board: Board, samples: Samples) -> Array:
    """[sample, input] as a net sees them."""
    bits = samples.planes[..., None] >> np.arange(64, dtype=np.uint64) & 1
    sample, word, place = np.nonzero(bits)
    inputs = np.zeros((len(bits), input_count(board)), np.float32)
    inputs[sample, input_numbers(board)[samples.sides[sample], word, place]] = 1
    return inputs


class Trials(Struct):
    """For one hidden layer. Each lane of a vector tries the mutant of another unit."""

    activation: int
    lanes: int
    genes: Array  # [row, unit]: a row for each input, then the biases, then the outgoing weights
    signs: Array  # pair p nudges row r by `signs[p + r]`, so that few random numbers are needed
    leads: Array  # [pair, unit]: by how much the mutant was fitter than its mirror image
    pulls: Array  # like `genes`: all nudges, weighted by their leads
    input_numbers: Array
    inputs: Array  # scratch: those that are on
    planes: Array
    sides: Array
    labels: Array

    @classmethod
    def create(cls, board: Board, network: Network) -> Self:
        lanes, rows = lanes_for(network.hidden[0]), input_count(board) + 2
        numbers = input_numbers(board)
        return cls(
            Static(ACTIVATIONS.index(network.activation)),
            Static(lanes),
            genes=zeros((rows, lanes), np.float32),
            signs=zeros((rows + _PAIRS, lanes), np.int8),
            leads=zeros((_PAIRS, lanes), np.float32),
            pulls=zeros((rows, lanes), np.float32),
            input_numbers=numbers,
            inputs=zeros(rows),
            planes=zeros((BATCH, numbers.shape[1]), np.uint64),
            sides=zeros(BATCH),
            labels=zeros(BATCH, np.float32),
        )

    def list_inputs(self, example: int) -> int:
        self.inputs[0] = len(self.genes) - 2  # the bias is always on
        count = 1
        for index in range(self.planes.shape[1]):
            word = self.planes[example, index]
            while word:
                self.inputs[count] = self.input_numbers[self.sides[example], index, lowest(word)]
                count += 1
                word &= word - 1
        return count

    def try_example(self, example: int, output_bias: float) -> None:
        count, last = self.list_inputs(example), len(self.genes) - 1
        sums = load(self.genes[self.inputs[0]], self.lanes)
        for index in range(1, count):
            sums = sums + load(self.genes[self.inputs[index]], self.lanes)
        outgoing = load(self.genes[last], self.lanes)
        shares = activate(sums, self.activation) * outgoing
        from_others = sum_lanes(shares) + np.float32(output_bias) - shares
        label = self.labels[example]
        for pair in range(_PAIRS):
            signs = load(self.signs[pair + self.inputs[0]], self.lanes)
            for index in range(1, count):
                signs = signs + load(self.signs[pair + self.inputs[index]], self.lanes)
            shift = convert(signs, np.float32) * _NUDGE
            turn = convert(load(self.signs[pair + last], self.lanes), np.float32)
            turn = turn * (_NUDGE * _OUTGOING)
            mutant = from_others + activate(sums + shift, self.activation) * (outgoing + turn)
            mirror = from_others + activate(sums - shift, self.activation) * (outgoing - turn)
            lead = loss(mirror, label) - loss(mutant, label)
            store(self.leads[pair], load(self.leads[pair], self.lanes) + lead)


def run_trials(trials: Trials, bias: Array, examples: int) -> None:
    for example in range(examples):
        trials.try_example(example, bias[0])
    for row in range(len(trials.genes)):
        pull = load(trials.pulls[row], trials.lanes)
        for pair in range(_PAIRS):
            signs = convert(load(trials.signs[pair + row], trials.lanes), np.float32)
            pull = pull + signs * load(trials.leads[pair], trials.lanes)
        store(trials.pulls[row], pull)


def _random_signs(rng: np.random.Generator, shape: Sequence[int]) -> Array:
    count = int(np.prod(shape))
    bits = np.unpackbits(np.frombuffer(rng.bytes(-(-count // 8)), np.uint8), count=count)
    return (2 * bits.view(np.int8) - 1).reshape(shape)


def _evenly(pulls: Array, leads: Array) -> Array:
    """Each unit moves about equally far, however much it matters to the output."""
    return pulls / (np.sqrt(np.square(leads).sum(axis=0)) + np.float32(1e-12))


class ShallowMutants:
    def __init__(self, board: Board, network: Network) -> None:
        self._trials, self._bias = Trials.create(board, network), zeros(1, np.float32)
        self.calls = [Call(run_trials, self._trials, self._bias, 0)]

    def step(self, network: Network, batch: Samples, rng: np.random.Generator) -> list[Array]:
        """Which way each layer should move, in steps of about 1."""
        trials, (first, last), units = self._trials, network.layers, network.hidden[0]
        trials.genes[:-1, :units], trials.genes[-1, :units] = first, last[:-1, 0]
        self._bias[:] = last[-1]
        trials.signs[:] = _random_signs(rng, trials.signs.shape)
        trials.leads.fill(0)
        trials.pulls.fill(0)
        count = len(batch.sides)
        trials.planes[:count], trials.sides[:count], trials.labels[:count] = (
            batch.planes,
            batch.sides,
            batch.labels,
        )
        self.calls[0](count)
        moves = _evenly(trials.pulls, trials.leads)[:, :units]
        return [moves[:-1], np.append(_OUTGOING * moves[-1], np.float32(0))[:, None]]


class DeepMutants:
    """For several hidden layers, where each mutant must be followed through the later ones."""

    def __init__(self, board: Board, network: Network) -> None:
        self._board = board
        self._activation = ACTIVATIONS.index(network.activation)
        self.calls: list[Call] = []

    def step(self, network: Network, batch: Samples, rng: np.random.Generator) -> list[Array]:
        inputs, moves = dense_inputs(self._board, batch), []
        for index, layer in enumerate(network.layers):
            sums, later = _through(inputs, layer), network.layers[index + 1 :]
            signs = _random_signs(rng, (_DEEP_PAIRS, *layer.shape)).astype(np.float32)
            leads = np.array(
                [self._leads(sums, _through(inputs, _NUDGE * one), later, batch) for one in signs]
            )
            move = _evenly(np.einsum("piu,pu->iu", signs, leads), leads)
            moves.append(move if later else _OUTGOING * move)
            inputs = activate(sums, self._activation)
        return moves

    def _leads(self, sums: Array, shift: Array, later: Sequence[Array], batch: Samples) -> Array:
        mirror, mutant = (
            loss(self._outputs(sums, sums + way * shift, later), batch.labels[:, None])
            for way in (-1, 1)
        )
        return (mirror - mutant).sum(axis=0)

    def _outputs(self, sums: Array, changed: Array, later: Sequence[Array]) -> Array:
        """[example, unit]: the net's output if that unit alone has its `changed` sum."""
        if not later:
            return changed
        values = activate(sums, self._activation)
        change = activate(changed, self._activation) - values
        sums = _through(values, later[0])[:, None] + change[..., None] * later[0][:-1]
        for layer in later[1:]:
            sums = _through(activate(sums, self._activation), layer)
        return sums[..., 0]


def _through(values: Array, layer: Array) -> Array:
    # Not `@`, whose rounding may depend on the number of threads.
    return np.einsum("...i,iu->...u", values, layer[:-1]) + layer[-1]
