"""A fully connected net that was fitted elsewhere.

An evolved net has learned with its own rounding errors. This one must give its source's scores, so
its first layer has 32 bits and its activations are as precise as float32.
"""

import math
from typing import ClassVar

import numpy as np

from ...base.errors import InputError
from ...games.game import AnyGame, Position
from ...games.inputs import input_count
from ...jit.vectors import Vector, convert, load, maximum, minimum, padded
from ..accumulator import Accumulator
from ..evaluator import MAX_EVALUATION, board_of
from ..weights import Weights
from .evaluator import Net
from .layers import TANH_LIMIT, Head, Network, tanh_fraction

FAMILY = "imported_net"
ACTIVATIONS = ("relu", "sigmoid", "tanh", "identity")
MAX_UNITS = 1024  # in one layer
MAX_LAYERS = 32

_RELU, _SIGMOID, _, _IDENTITY = range(4)
_MAX_VALUE = 1e30  # of any unit: well within float32


class PreciseHead(Head):
    activations: ClassVar[tuple[str, ...]] = ACTIVATIONS

    def activate(self, sums: Vector) -> Vector:
        if self.activation == _IDENTITY:
            return sums
        if self.activation == _RELU:
            return maximum(sums, 0.0)
        # The approximation is far closer at half the argument, and tanh 2x = 2t / (1 + t^2).
        half = sums * (0.25 if self.activation == _SIGMOID else 0.5)
        above, below = tanh_fraction(minimum(maximum(half, -TANH_LIMIT), TANH_LIMIT))
        ratio = above * below / (above * above + below * below)
        return ratio + 0.5 if self.activation == _SIGMOID else ratio * 2.0


class ImportedNet(Net):
    predicts_margin = True  # as the scores of a data set do

    def evaluate(self, game: AnyGame, pos: Position) -> int:
        sums = self.accumulator.update(game.planes(pos), game.side(pos))
        score = self.head.forward(convert(sums, np.float32) * load(self.scales, self.head.lanes))
        return math.floor(min(max(score, -MAX_EVALUATION), MAX_EVALUATION) + 0.5)


def from_weights(weights: Weights, game: AnyGame) -> ImportedNet:
    board = board_of(game, "net")
    network = _read(weights, input_count(board))
    if not network.hidden:  # a linear model is one unit that is passed on as it is
        network = Network((*network.layers, np.array([[1], [0]], np.float32)), "identity")
    first = network.layers[0].astype(float)
    scales = np.maximum(np.abs(first).sum(axis=0), 1e-20) / 2**30  # so that no sum overflows
    ints = np.rint(first / scales).astype(np.int32)
    rows = ints[:-1].reshape(2, len(board.pieces), len(board.cells), -1)
    head = PreciseHead.create(network)
    scales = padded(scales.astype(np.float32), head.lanes)
    return ImportedNet(Accumulator.create(board, rows, ints[-1]), scales, head)


def _read(weights: Weights, inputs: int) -> Network:
    activation, count = weights.settings.get("activation"), len(weights.arrays)
    if activation not in ACTIVATIONS:
        raise InputError(f"its activation is none of {', '.join(ACTIVATIONS)}")
    if not 1 <= count <= MAX_LAYERS:
        raise InputError(f"it has {count} layers; give from 1 to {MAX_LAYERS}")
    layers, bounds = [], np.ones(inputs)
    for index in range(count):
        units = 1 if index == count - 1 else None
        layers.append(weights.array(f"layer{index}", np.float32, (len(bounds) + 1, units)))
        bounds = np.append(bounds, 1) @ np.abs(layers[-1])
        if not 1 <= len(bounds) <= MAX_UNITS:
            raise InputError(f"layer {index} has {len(bounds)} units; give from 1 to {MAX_UNITS}")
        if bounds.max() > _MAX_VALUE:
            raise InputError(f"the weights of layer {index} are too large to compute with")
        if activation in ("sigmoid", "tanh"):
            bounds = np.ones_like(bounds)
    return Network(tuple(layers), activation)
