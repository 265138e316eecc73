"""Fully connected layers, in stored form and for compiled code. Both kinds of net use them."""

import dataclasses
from typing import ClassVar, NamedTuple, Self

import numpy as np

from ...base.errors import InputError
from ...jit.memory import Array, zeros
from ...jit.struct import Static, Struct
from ...jit.vectors import Vector, lanes_for, load, maximum, minimum, padded, store, sum_lanes
from ..weights import Weights

ACTIVATIONS = ("relu", "sigmoid", "tanh")
MAX_UNITS = 512  # in one layer
MAX_HIDDEN_LAYERS = 8

_RELU, _SIGMOID = 0, 1
TANH_LIMIT = 4.97  # where `tanh_fraction` reaches 1
_MAX_OUTPUT = 1e15  # far below where float32 or int64 overflow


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
        activation, hidden = weights.settings.get("activation"), weights.settings.get("layers")
        if activation not in ACTIVATIONS:
            raise InputError(f"its activation is none of {', '.join(ACTIVATIONS)}")
        if not isinstance(hidden, list) or not are_layer_sizes(hidden):
            raise InputError("its header has no valid 'layers'")
        layers = tuple(
            weights.array(f"{prefix}{index}", np.float32, shape)
            for index, shape in enumerate(layer_shapes(inputs, hidden))
        )
        bound = 1.0
        for layer in layers:
            bound = max(bound, 1) * np.abs(layer).sum(axis=0, dtype=float).max()
            if bound > _MAX_OUTPUT:
                raise InputError("its weights are too large to compute with")
        return cls(layers, activation)


def are_layer_sizes(hidden: list[int]) -> bool:
    fit = all(type(size) is int and 1 <= size <= MAX_UNITS for size in hidden)
    return fit and 1 <= len(hidden) <= MAX_HIDDEN_LAYERS


def layer_shapes(inputs: int, hidden: list[int]) -> list[tuple[int, int]]:
    return [(size + 1, units) for size, units in zip([inputs, *hidden], [*hidden, 1], strict=True)]


def activate(sums: Vector, kind: int) -> Vector:
    """`kind` is an index of ACTIVATIONS."""
    if kind == _RELU:
        return maximum(sums, 0.0)
    x = minimum(maximum(sums * 0.5 if kind == _SIGMOID else sums, -TANH_LIMIT), TANH_LIMIT)
    above, below = tanh_fraction(x)
    return above / below * 0.5 + 0.5 if kind == _SIGMOID else above / below


def tanh_fraction(x: Vector) -> tuple[Vector, Vector]:
    """Vectors have no `exp`. Up to TANH_LIMIT, this Padé approximant is within 0.0001 of tanh."""
    square = x * x
    above = x * (135135.0 + square * (17325.0 + square * (378.0 + square)))
    return above, 135135.0 + square * (62370.0 + square * (3150.0 + square * 28.0))


class Head(Struct):
    """The forward pass from the first layer's sums to the output."""

    activations: ClassVar[tuple[str, ...]] = ACTIVATIONS

    activation: int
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
    def create(cls, network: Network) -> Self:
        _, *middle, last = network.layers
        lanes, inner_lanes = lanes_for(network.hidden[0]), lanes_for(max([1, *network.hidden[1:]]))
        widest = max(lanes, inner_lanes)
        inner = zeros((len(middle), widest, inner_lanes), np.float32)
        biases = zeros((len(middle), inner_lanes), np.float32)
        for index, layer in enumerate(middle):
            inner[index, : len(layer) - 1] = padded(layer[:-1], inner_lanes)
            biases[index] = padded(layer[-1], inner_lanes)
        return cls(
            Static(cls.activations.index(network.activation)),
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
        return activate(sums, self.activation)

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
