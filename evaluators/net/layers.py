"""Fully connected layers, in stored form and for compiled code."""

import dataclasses
from typing import NamedTuple, Self

import numpy as np

from ...base.errors import InputError
from ...jit.memory import Array, zeros
from ...jit.struct import Static, Struct
from ...jit.vectors import Vector, lanes_for, load, maximum, minimum, padded, store, sum_lanes
from ..weights import Weights

ACTIVATIONS = ("relu", "sigmoid", "tanh", "identity")
MAX_UNITS = 1024  # in one layer
MAX_LAYERS = 32

_RELU, _SIGMOID, _TANH, _IDENTITY = range(4)
_TANH_LIMIT = 4.97  # where `_tanh_fraction` reaches 1
_MAX_VALUE = 1e30  # of any unit: well within float32


class Network(NamedTuple):
    """Each layer is float32 [input, unit], with the biases as its last row.

    The last layer has one unit, and no activation.
    """

    layers: tuple[Array, ...]
    activation: str

    @property
    def hidden(self) -> list[int]:
        return [layer.shape[1] for layer in self.layers[:-1]]

    def arrays(self, prefix: str = "layer") -> dict[str, Array]:
        return {f"{prefix}{index}": layer for index, layer in enumerate(self.layers)}

    def scaled(self, factor: float) -> "Network":
        """A copy whose output is multiplied by `factor`."""
        return self._replace(layers=(*self.layers[:-1], self.layers[-1] * np.float32(factor)))

    @classmethod
    def read(cls, weights: Weights, inputs: int, prefix: str = "layer") -> Self:
        activation = weights.settings.get("activation")
        count = sum(name.startswith(prefix) for name in weights.arrays)
        hidden = weights.settings.get("layers", [None] * (count - 1))  # an imported net names none
        if activation not in ACTIVATIONS:
            raise InputError(f"its activation is none of {', '.join(ACTIVATIONS)}")
        if not isinstance(hidden, list) or len(hidden) < count - 1:
            raise InputError("its header has no valid 'layers'")
        if not 1 <= count <= MAX_LAYERS:
            raise InputError(f"it has {count} layers; give from 1 to {MAX_LAYERS}")
        layers, bounds = [], np.ones(inputs)
        for index, units in enumerate([*hidden, 1]):
            layers.append(weights.array(f"{prefix}{index}", np.float32, (len(bounds) + 1, units)))
            bounds = np.append(bounds, 1) @ np.abs(layers[-1])
            if not 1 <= len(bounds) <= MAX_UNITS:
                raise InputError(
                    f"layer {index} has {len(bounds)} units; give from 1 to {MAX_UNITS}"
                )
            if bounds.max() > _MAX_VALUE:
                raise InputError(f"the weights of layer {index} are too large to compute with")
            if activation in ("sigmoid", "tanh"):
                bounds = np.ones_like(bounds)
        if count == 1:  # a linear model is one unit that is passed on as it is
            return cls((*layers, np.array([[1], [0]], np.float32)), "identity")
        return cls(tuple(layers), activation)


def layer_shapes(inputs: int, hidden: list[int]) -> list[tuple[int, int]]:
    return [(size + 1, units) for size, units in zip([inputs, *hidden], [*hidden, 1], strict=True)]


def activate(sums: Vector, kind: int) -> Vector:
    """`kind` is an index of ACTIVATIONS."""
    if kind == _IDENTITY:
        return sums
    if kind == _RELU:
        return maximum(sums, 0.0)
    above, below = _tanh_fraction(sums * 0.5 if kind == _SIGMOID else sums)
    return above / below * 0.5 + 0.5 if kind == _SIGMOID else above / below


def _tanh_fraction(sums: Vector) -> tuple[Vector, Vector]:
    """Vectors have no `exp`. This Padé approximant is within 0.0001 of tanh."""
    x = minimum(maximum(sums, -_TANH_LIMIT), _TANH_LIMIT)
    square = x * x
    above = x * (135135.0 + square * (17325.0 + square * (378.0 + square)))
    return above, 135135.0 + square * (62370.0 + square * (3150.0 + square * 28.0))


class Head(Struct):
    """The forward pass from the first layer's sums to the output."""

    activation: int
    is_precise: int
    lanes: int  # of the first layer
    inner_lanes: int
    inner_count: int
    inner: Array  # [further hidden layer, input, lane]
    inner_biases: Array
    inner_inputs: Array  # how many each of them has
    output: Array
    output_bias: float
    values: Array  # scratch: the units of one layer

    @classmethod
    def create(cls, network: Network, is_precise: bool = False) -> Self:
        _, *middle, last = network.layers
        lanes, inner_lanes = lanes_for(network.hidden[0]), lanes_for(max([1, *network.hidden[1:]]))
        widest = max(lanes, inner_lanes)
        inner = zeros((len(middle), widest, inner_lanes), np.float32)
        biases = zeros((len(middle), inner_lanes), np.float32)
        for index, layer in enumerate(middle):
            inner[index, : len(layer) - 1] = padded(layer[:-1], inner_lanes)
            biases[index] = padded(layer[-1], inner_lanes)
        return cls(
            Static(ACTIVATIONS.index(network.activation)),
            Static(is_precise),
            Static(lanes),
            Static(inner_lanes),
            Static(len(middle)),
            inner,
            biases,
            np.array(network.hidden),
            padded(last[:-1, 0], widest),
            float(last[-1, 0]),
            zeros(widest, np.float32),
        )

    def for_thread(self) -> Self:
        return dataclasses.replace(self, values=zeros(len(self.values), np.float32))

    def activate(self, sums: Vector) -> Vector:
        if not self.is_precise or self.activation == _RELU or self.activation == _IDENTITY:
            return activate(sums, self.activation)
        # The approximation is far closer at half the argument, and tanh 2x = 2t / (1 + t^2).
        above, below = _tanh_fraction(sums * (0.25 if self.activation == _SIGMOID else 0.5))
        ratio = above * below / (above * above + below * below)
        return ratio + 0.5 if self.activation == _SIGMOID else ratio * 2.0

    def forward(self, sums: Vector) -> float:
        first = self.activate(sums)
        if self.inner_count == 0:
            return self.output_bias + float(sum_lanes(first * load(self.output, self.lanes)))
        store(self.values, first)
        for layer in range(self.inner_count):
            total = load(self.inner_biases[layer], self.inner_lanes)
            for unit in range(self.inner_inputs[layer]):
                total = total + load(self.inner[layer, unit], self.inner_lanes) * self.values[unit]
            store(self.values, self.activate(total))
        last = load(self.values, self.inner_lanes) * load(self.output, self.inner_lanes)
        return self.output_bias + float(sum_lanes(last))
