"""The net in floats, with its gradients and its optimiser, in compiled code.

A batch is worked one chunk of units at a time. So the weights in use fit the nearest caches, and
threads that take different chunks never write to the same weight.
"""

import math
from typing import Self

import numpy as np

from ....evaluators.nnue.architecture import Architecture
from ....evaluators.nnue.quantised import FloatLayers
from ....jit.memory import Array, aligned, zeros
from ....jit.struct import Static, Struct
from ....jit.vectors import (
    Vector,
    load,
    maximum,
    minimum,
    square_root,
    store,
    sum_lanes,
    where_nonzero,
)
from .inputs import OUTPUT_ROWS, Inputs

_CHUNK, _SMALL_CHUNK = 32, 16  # units. The second, a cache line, gives a small net two threads
_BETA1, _BETA2, _EPSILON = 0.9, 0.999, 1e-8
_MAX_WEIGHT = 2.0  # which bounds the sums, and so leaves bits for the quantised net
_MAX_PATTERN_WEIGHT = 127 / 256  # to fit a byte, with 8 bits after the point
_RATE, _CORRECTION, _DECAY, _RIDGE = range(4)  # in `rates`


def initial_weights(shape: Architecture, rng: np.random.Generator) -> Array:
    """The first layer's rows; then each bucket's output, and one that is added to them all.

    That shared output lets a rare phase learn from the others.
    """
    weights = np.zeros((shape.rows + OUTPUT_ROWS * (shape.buckets + 1), shape.units), np.float32)
    weights[: shape.bias_row] = rng.normal(0, 0.04, (shape.bias_row, shape.units))
    weights[shape.bias_row] = 0.3  # so that no unit starts dead
    shared = rng.choice([-1, 1], shape.units) / math.sqrt(2 * shape.units)
    weights[-OUTPUT_ROWS:-1] = shared, -shared
    return weights


def to_layers(shape: Architecture, weights: Array, unit: float) -> FloatLayers:
    """An output of 1 is a score of `unit`."""
    rows = weights[shape.rows :].reshape(-1, OUTPUT_ROWS, shape.units)
    outputs = (rows[:-1] + rows[-1]) * unit
    return FloatLayers(weights[: shape.rows], outputs[:, :2], outputs[:, 2, 0])


def from_layers(layers: FloatLayers, unit: float, initial: Array) -> Array:
    """Further units of `initial` are added, with outputs of 0, so that no score changes."""
    rows, units = layers.first.shape
    outputs = np.zeros((len(layers.biases), OUTPUT_ROWS, units))
    outputs[:, :2], outputs[:, 2, 0] = layers.output / unit, layers.biases / unit
    shared, weights = outputs.mean(axis=0), initial.copy()
    weights[rows:] = 0
    weights[:, :units] = np.concatenate([layers.first, *(outputs - shared), shared])
    return weights


class FloatNet(Struct):
    weights: Array  # [chunk, row, lane]
    gradients: Array
    means: Array  # Adam's moments of the gradients
    variances: Array
    rates: Array
    hidden: Array  # [chunk, sample, view, lane]: the batch's clipped sums, the mover's view first
    outputs: Array  # [chunk, sample]: each chunk's part of the output
    slopes: Array  # [sample]: of the loss by the output
    bias_row: int
    output_row: int
    shared_row: int
    lanes: int

    @classmethod
    def create(cls, shape: Architecture, weights: Array, batch: int) -> Self:
        """`weights` is [row, unit]."""
        lanes = _CHUNK if shape.units > _CHUNK else min(shape.units, _SMALL_CHUNK)
        chunked = aligned(weights.reshape(len(weights), -1, lanes).swapaxes(0, 1))
        return cls(
            weights=chunked,
            gradients=zeros(chunked.shape, np.float32),
            means=zeros(chunked.shape, np.float32),
            variances=zeros(chunked.shape, np.float32),
            rates=zeros(4, np.float64),
            hidden=zeros((len(chunked), batch, 2, lanes), np.float32),
            outputs=zeros((len(chunked), batch), np.float32),
            slopes=zeros(batch, np.float32),
            bias_row=shape.bias_row,
            output_row=shape.rows,
            shared_row=len(weights) - OUTPUT_ROWS,
            lanes=Static(lanes),
        )

    def set_rates(self, steps: int, rate: float, decay: float, ridge: float) -> None:
        """The ridge penalty is on the patterns' rows, which are seldom seen."""
        self.rates[:] = rate, 1 / (1 - _BETA2**steps), decay, ridge

    def forward(self, inputs: Inputs, chunk: int, count: int) -> None:
        """Write the chunk's `hidden` and `outputs` for the first `count` samples."""
        weights, lanes, shared = self.weights[chunk], self.lanes, self.shared_row
        for sample in range(count):
            mover = opponent = load(weights[self.bias_row], lanes)
            for index in range(inputs.starts[sample], inputs.stops[sample]):
                mover = mover + load(weights[inputs.rows[index, 0]], lanes)
                opponent = opponent + load(weights[inputs.rows[index, 1]], lanes)
            mover = minimum(maximum(mover, 0.0), 1.0)
            opponent = minimum(maximum(opponent, 0.0), 1.0)
            store(self.hidden[chunk, sample, 0], mover)
            store(self.hidden[chunk, sample, 1], opponent)
            own = int(inputs.output_rows[sample])
            terms = mover * mover * self.output_weights(chunk, own, 0)
            terms = terms + opponent * opponent * self.output_weights(chunk, own, 1)
            self.outputs[chunk, sample] = sum_lanes(terms)
            if chunk == 0:
                self.outputs[chunk, sample] += weights[own + 2, 0] + weights[shared + 2, 0]

    def output_weights(self, chunk: int, own: int, view: int) -> Vector:
        shared = load(self.weights[chunk, self.shared_row + view], self.lanes)
        return load(self.weights[chunk, own + view], self.lanes) + shared

    def backward(self, inputs: Inputs, chunk: int, count: int) -> None:
        """Add up the chunk's gradients, from the `slopes`."""
        for sample in range(count):
            own, slope = int(inputs.output_rows[sample]), self.slopes[sample]
            if chunk == 0:
                self.gradients[chunk, own + 2, 0] += slope
                self.gradients[chunk, self.shared_row + 2, 0] += slope
            mover = self.backpropagate(chunk, sample, own, 0)
            opponent = self.backpropagate(chunk, sample, own, 1)
            self.add_gradient(chunk, self.bias_row, mover + opponent)
            for index in range(inputs.starts[sample], inputs.stops[sample]):
                self.add_gradient(chunk, inputs.rows[index, 0], mover)
                self.add_gradient(chunk, inputs.rows[index, 1], opponent)

    def backpropagate(self, chunk: int, sample: int, own: int, view: int) -> Vector:
        """Add to the output weights' gradients, and return that of the view's sums."""
        clipped = load(self.hidden[chunk, sample, view], self.lanes)
        scaled = clipped * self.slopes[sample]
        self.add_gradient(chunk, own + view, clipped * scaled)
        self.add_gradient(chunk, self.shared_row + view, clipped * scaled)
        gradient = (scaled + scaled) * self.output_weights(chunk, own, view)
        return where_nonzero(1.0 - clipped, gradient)  # a unit at its ceiling passes none

    def add_gradient(self, chunk: int, row: int, gradient: Vector) -> None:
        gradients = self.gradients[chunk, row]
        store(gradients, load(gradients, self.lanes) + gradient)

    def adam_step(self, chunk: int) -> None:
        """Move the chunk's weights by their gradients, which start again from 0."""
        lanes, rate, decay = self.lanes, float(self.rates[_RATE]), float(self.rates[_DECAY])
        correction, pattern_ridge = float(self.rates[_CORRECTION]), float(self.rates[_RIDGE])
        for row in range(self.weights.shape[1]):
            weights = load(self.weights[chunk, row], lanes)
            is_pattern = self.bias_row < row < self.output_row
            ridge = pattern_ridge if is_pattern else 0.0
            limit = _MAX_PATTERN_WEIGHT if is_pattern else _MAX_WEIGHT
            gradient = load(self.gradients[chunk, row], lanes) + weights * ridge
            # The constants keep a row that is never seen from sinking into slow, denormal floats.
            mean = load(self.means[chunk, row], lanes) * _BETA1 + gradient * (1 - _BETA1) + 1e-20
            variance = load(self.variances[chunk, row], lanes) * _BETA2 + 1e-20
            variance = variance + gradient * gradient * (1 - _BETA2)
            step = mean / (square_root(variance * correction) + _EPSILON) + weights * decay
            store(self.weights[chunk, row], minimum(maximum(weights - step * rate, -limit), limit))
            store(self.means[chunk, row], mean)
            store(self.variances[chunk, row], variance)
            store(self.gradients[chunk, row], gradient * 0.0)


def by_row(chunked: Array) -> Array:
    """From [chunk, row, lane] to [row, unit]."""
    return np.concatenate(chunked, axis=1)


def predict(network: FloatNet, inputs: Inputs, count: int, start: int, stop: int) -> None:
    for chunk in range(start, stop):
        network.forward(inputs, chunk, count)


def learn(network: FloatNet, inputs: Inputs, count: int, start: int, stop: int) -> None:
    for chunk in range(start, stop):
        network.backward(inputs, chunk, count)
        network.adam_step(chunk)
