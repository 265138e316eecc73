"""The net in floats, with its gradients and its optimiser, in compiled code."""

import math
from typing import Self

import numpy as np

from ....evaluators.nnue.architecture import Architecture
from ....evaluators.nnue.quantised import FloatLayers
from ....jit.bits import U64, lowest, popcount
from ....jit.memory import Array, aligned, prefetch, zeros
from ....jit.randomness import Random
from ....jit.struct import Static, Struct
from ....jit.vectors import (
    Vector,
    lanes_for,
    load,
    maximum,
    minimum,
    padded,
    square_root,
    store,
    sum_lanes,
    where_nonzero,
)
from ..selfplay.targets import Samples

_OUTPUT_ROWS = 3  # for each bucket: the mover's view, the opponent's, and the bias in lane 0
_BETA1, _BETA2, _EPSILON = 0.9, 0.999, 1e-8
_MAX_WEIGHT = 2.0  # which bounds the sums, and so leaves bits for the quantised net
_MAX_PATTERN_WEIGHT = 127 / 256  # to fit a byte, with 8 bits after the point
_PREFETCHED = 4  # samples ahead
_RATE, _CORRECTION, _DECAY, _RIDGE = range(4)  # in `adam_rates`


def initial_weights(shape: Architecture, rng: np.random.Generator) -> Array:
    """The first layer's rows; then each bucket's output, and one that is added to them all.

    That shared output lets a rare phase learn from the others.
    """
    weights = np.zeros((shape.rows + _OUTPUT_ROWS * (shape.buckets + 1), shape.units), np.float32)
    weights[: shape.bias_row] = rng.normal(0, 0.04, (shape.bias_row, shape.units))
    weights[shape.bias_row] = 0.3  # so that no unit starts dead
    shared = rng.choice([-1, 1], shape.units) / math.sqrt(2 * shape.units)
    weights[-_OUTPUT_ROWS:-1] = shared, -shared
    return weights


def to_layers(shape: Architecture, weights: Array, unit: float) -> FloatLayers:
    """An output of 1 is a score of `unit`."""
    rows = weights[shape.rows :].reshape(-1, _OUTPUT_ROWS, shape.units)
    outputs = (rows[:-1] + rows[-1]) * unit
    return FloatLayers(weights[: shape.rows], outputs[:, :2], outputs[:, 2, 0])


def from_layers(layers: FloatLayers, unit: float, initial: Array) -> Array:
    """Further units of `initial` are added, with outputs of 0, so that no score changes."""
    rows, units = layers.first.shape
    outputs = np.zeros((len(layers.biases), _OUTPUT_ROWS, units))
    outputs[:, :2], outputs[:, 2, 0] = layers.output / unit, layers.biases / unit
    shared, weights = outputs.mean(axis=0), initial.copy()
    weights[rows:] = 0
    weights[:, :units] = np.concatenate([layers.first, *(outputs - shared), shared])
    return weights


class FloatNet(Struct):
    weights: Array  # [row, unit]
    gradients: Array
    means: Array  # Adam's moments of the gradients
    variances: Array
    cell_rows: Array  # [image, view, word, bit]
    digits: Array  # [image, word, bit, place]
    starts: Array  # [place]: the first row of its table
    swapped_rows: Array  # for a pattern's row, that of the second player's view
    bucket_of_phase: Array
    king_words: tuple[int, int]
    king_masks: tuple[U64, U64]
    random: Random
    active: Array  # scratch: [view, the rows that a sample adds]
    indices: Array  # scratch: its patterns' indices
    bias_row: int
    output_row: int
    unit: float  # the label that an output of 1 stands for; 0 if labels are the output's tanh
    by_pieces: bool
    mirrors: bool
    units: int
    places: int
    index_lanes: int

    @classmethod
    def create(cls, shape: Architecture, weights: Array, margin_unit: float) -> Self:
        layout, lanes = shape.layout, lanes_for(len(shape.layout.places) or 1)
        first_pattern = shape.bias_row + 1
        swapped = first_pattern + layout.image_entries(shape.images[0], swaps_owners=True)
        cell_rows = np.array([shape.cell_rows(image) for image in shape.images], np.int32)
        king_words, king_masks = shape.mirror_tests()
        digits = np.array([shape.digits(image) for image in shape.images], np.uint16)
        return cls(
            weights=aligned(weights),
            gradients=zeros(weights.shape, np.float32),
            means=zeros(weights.shape, np.float32),
            variances=zeros(weights.shape, np.float32),
            cell_rows=cell_rows,
            digits=padded(digits, lanes),
            starts=first_pattern + np.array(layout.starts, np.int64),
            swapped_rows=np.r_[np.arange(first_pattern), swapped].astype(np.int32),
            bucket_of_phase=shape.bucket_of_phase,
            king_words=king_words,
            king_masks=king_masks,
            random=Random(),
            active=zeros((2, cell_rows[0, 0].size + len(layout.places) + 1), np.int32),
            indices=zeros((2, lanes), np.uint16),
            bias_row=shape.bias_row,
            output_row=shape.rows,
            unit=float(margin_unit),
            by_pieces=shape.phases == 1,
            mirrors=bool(shape.king),
            units=Static(shape.units),
            places=Static(len(layout.places)),
            index_lanes=Static(lanes),
        )

    def list_rows(self, planes: Array, turn: int) -> int:
        """Fill `active`, with the board turned by that image. Returns the count for each view."""
        first = second = turn
        if self.mirrors:
            first = 1 if planes[self.king_words[0]] & self.king_masks[0] else 0
            second = 1 if planes[self.king_words[1]] & self.king_masks[1] else 0
        active, count = self.active, 1
        active[0, 0] = active[1, 0] = self.bias_row
        indices = load(self.indices[1], self.index_lanes)  # zeros
        for index in range(len(planes)):
            word = planes[index]
            while word:
                bit = lowest(word)
                active[0, count] = self.cell_rows[first, 0, index, bit]
                active[1, count] = self.cell_rows[second, 1, index, bit]
                if self.places:
                    indices = indices + load(self.digits[first, index, bit], self.index_lanes)
                count += 1
                word &= word - 1
        store(self.indices[0], indices)
        for place in range(self.places):
            row = self.starts[place] + int(self.indices[0, place])
            active[0, count + place], active[1, count + place] = row, self.swapped_rows[row]
        return count + self.places

    def row(self, index: int) -> Vector:
        return load(self.weights[index], self.units)

    def add_gradient(self, index: int, gradient: Vector) -> None:
        store(self.gradients[index], load(self.gradients[index], self.units) + gradient)

    def clipped_sums(self, view: int, count: int) -> Vector:
        sums = self.row(self.active[view, 0])
        for index in range(1, count):
            sums = sums + self.row(self.active[view, index])
        return minimum(maximum(sums, 0.0), 1.0)

    def first_output_row(self, samples: Samples, sample: int) -> int:
        phase = int(samples.phases[sample])
        if self.by_pieces:
            phase = 0
            for word in samples.planes[sample]:
                phase += popcount(word)
        bucket = self.bucket_of_phase[min(phase, len(self.bucket_of_phase) - 1)]
        return int(self.output_row + _OUTPUT_ROWS * bucket)

    def run(self, samples: Samples, sample: int, turn: int, learns: bool) -> float:
        """The output. If it `learns`, the gradient of the squared error is added up."""
        count, side = self.list_rows(samples.planes[sample], turn), int(samples.sides[sample])
        own, shared = self.first_output_row(samples, sample), len(self.weights) - _OUTPUT_ROWS
        mover, opponent = self.clipped_sums(side, count), self.clipped_sums(1 - side, count)
        terms = mover * mover * (self.row(own) + self.row(shared))
        terms = terms + opponent * opponent * (self.row(own + 1) + self.row(shared + 1))
        output = float(sum_lanes(terms) + self.weights[own + 2, 0] + self.weights[shared + 2, 0])
        if learns:
            label = float(samples.labels[sample])
            if self.unit:
                slope = 2 * (output - label / self.unit)
            else:
                expected = math.tanh(output)
                slope = 2 * (expected - label) * (1 - expected * expected)
            self.gradients[own + 2, 0] += slope
            self.gradients[shared + 2, 0] += slope
            self.backpropagate(mover, side, count, own, shared, slope)
            self.backpropagate(opponent, 1 - side, count, own + 1, shared + 1, slope)
        return output

    def backpropagate(
        self, clipped: Vector, view: int, count: int, own: int, shared: int, slope: float
    ) -> None:
        self.add_gradient(own, clipped * clipped * slope)
        self.add_gradient(shared, clipped * clipped * slope)
        gradient = clipped * (self.row(own) + self.row(shared)) * (2 * slope)
        gradient = where_nonzero(1.0 - clipped, gradient)  # a unit at its ceiling passes none
        for index in range(count):
            self.add_gradient(self.active[view, index], gradient)


def run_batch(
    network: FloatNet, samples: Samples, order: Array, outputs: Array, start: int, stop: int
) -> None:
    """Add up these samples' gradients; or, given room for `outputs`, only write those."""
    learns, images = len(outputs) == 0, len(network.cell_rows)
    for index in range(start, stop):
        ahead = order[min(index + _PREFETCHED, stop - 1)]
        prefetch(samples.planes[ahead], 0)
        prefetch(samples.planes[ahead], samples.planes.shape[1] - 1)
        prefetch(samples.sides, ahead)
        prefetch(samples.phases, ahead)
        prefetch(samples.labels, ahead)
        turn = network.random.below(images) if learns else 0
        output = network.run(samples, order[index], turn, learns)
        if not learns:
            outputs[index] = output


def adam_step(network: FloatNet, rates: Array) -> None:
    """Move the weights by their gradients, which start again from 0."""
    units, rate, decay = network.units, float(rates[_RATE]), float(rates[_DECAY])
    correction = float(rates[_CORRECTION])
    for row in range(len(network.weights)):
        weights = network.row(row)
        is_pattern = network.bias_row < row < network.output_row
        ridge = float(rates[_RIDGE]) if is_pattern else 0.0
        limit = _MAX_PATTERN_WEIGHT if is_pattern else _MAX_WEIGHT
        gradient = load(network.gradients[row], units) + weights * ridge
        # The constants keep a row that is never seen from sinking into slow, denormal floats.
        mean = load(network.means[row], units) * _BETA1 + gradient * (1 - _BETA1) + 1e-20
        variance = load(network.variances[row], units) * _BETA2 + 1e-20
        variance = variance + gradient * gradient * (1 - _BETA2)
        step = mean / (square_root(variance * correction) + _EPSILON) + weights * decay
        store(network.weights[row], minimum(maximum(weights - step * rate, -limit), limit))
        store(network.means[row], mean)
        store(network.variances[row], variance)
        store(network.gradients[row], gradient * 0.0)


def adam_rates(steps: int, rate: float, decay: float, ridge: float) -> Array:
    """For `adam_step`. The ridge penalty is on the patterns' rows, which are seldom seen."""
    return np.array([rate, 1 / (1 - _BETA2**steps), decay, ridge])
