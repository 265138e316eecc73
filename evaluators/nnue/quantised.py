"""A net in whole numbers, as it is stored and played. Its sums are sure not to overflow."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ...base.errors import InputError
from ...games.game import AnyGame
from ...jit.memory import Array
from ..evaluator import MAX_EVALUATION
from ..wdl import Wdl
from ..weights import Weights
from .architecture import Architecture

UNIT_BITS = 14  # a clipped unit is scaled to so many bits, and its square to ACTIVATION_BITS
ACTIVATION_BITS = 2 * UNIT_BITS - 16
SCALE_BITS = 32
SEARCHES = "alphabeta", "mcts"

_FIRST_BITS = range(12, 1, -1)
_MAX_OUTPUT_SUM = (1 << (31 - ACTIVATION_BITS)) - 1


class FloatLayers(NamedTuple):
    first: Array  # [row, unit]
    output: Array  # [bucket, the mover's view and then the opponent's, unit], in hundredths
    biases: Array  # [bucket], in hundredths


@dataclass(frozen=True)
class QuantisedNet:
    architecture: Architecture
    first: Array  # int16, in which 1 is `1 << first_bits`: the cells' rows and the bias
    tables: Array  # int8, on that scale: the patterns' rows, which are too many for the caches
    output: Array  # int16
    biases: Array  # int32
    first_bits: int
    scale: int  # from the output's sum to hundredths, with SCALE_BITS after the point
    wdl: Wdl
    search: str = ""  # that plays best with it; empty for the game's own

    @classmethod
    def of(cls, architecture: Architecture, layers: FloatLayers, wdl: Wdl) -> Self:
        """With as many bits as the worst case leaves room for."""
        for bits in _FIRST_BITS:
            rows = np.rint(layers.first * np.float32(1 << bits))
            first, tables = np.split(rows, [architecture.bias_row + 1])
            are_bytes = np.abs(tables).max(initial=0) < 1 << 7
            if are_bytes and _largest_sum(architecture, first, tables) < 1 << 15:
                break
        sizes = np.abs(layers.output.astype(float))
        room = _MAX_OUTPUT_SUM - architecture.units  # rounding adds up to a half for each weight
        step = max(sizes.max() / 32767, sizes.sum(axis=(1, 2)).max() / room)
        scale = math.floor(step * (1 << (SCALE_BITS - ACTIVATION_BITS))) + 1
        output = np.rint(layers.output / _output_step(scale)).astype(np.int16)
        biases = np.rint(layers.biases).astype(np.int32)
        first, tables = first.astype(np.int16), tables.astype(np.int8)
        return cls(architecture, first, tables, output, biases, bits, scale, wdl)

    def floats(self) -> FloatLayers:
        first = np.concatenate([self.first, self.tables]) / np.float32(1 << self.first_bits)
        return FloatLayers(first, self.output * _output_step(self.scale), self.biases.astype(float))

    def as_weights(self, game: AnyGame, command: str, seed: int, **notes: Any) -> Weights:
        arrays = {"first": self.first, "output": self.output, "biases": self.biases}
        arrays |= {"tables": self.tables} if len(self.tables) else {}
        numbers = {"first_bits": self.first_bits, "scale": self.scale, "wdl": list(self.wdl)}
        settings = self.architecture.settings | numbers | {"search": self.search} | notes
        return Weights("nnue", game.spec, arrays, settings, command, seed)

    @classmethod
    def read(cls, weights: Weights, game: AnyGame) -> Self:
        shape = Architecture.from_settings(game, weights.settings)
        bits: Any
        scale: Any
        bits, scale, wdl = map(weights.settings.get, ("first_bits", "scale", "wdl"))
        if {type(bits), type(scale)} != {int} or bits not in _FIRST_BITS or not 0 < scale < 1 << 31:
            raise InputError("its header has no valid 'first_bits' and 'scale'")
        if not isinstance(wdl, list) or list(map(type, wdl)) != [float, float]:
            raise InputError("its header has no valid 'wdl'")
        if not (0 <= wdl[0] <= MAX_EVALUATION and 1 <= wdl[1] <= MAX_EVALUATION):
            raise InputError("its 'wdl' is out of range")
        first = weights.array("first", np.int16, (shape.bias_row + 1, shape.units))
        tables = np.zeros((shape.layout.entries, shape.units), np.int8)
        tables = weights.array("tables", np.int8, tables.shape) if len(tables) else tables
        output = weights.array("output", np.int16, (shape.buckets, 2, shape.units))
        output_sum = np.abs(output.astype(int)).sum(axis=(1, 2)).max()
        if _largest_sum(shape, first, tables) >= 1 << 15 or output_sum > _MAX_OUTPUT_SUM:
            raise InputError("its weights are too large to compute with")
        biases = weights.array("biases", np.int32, (shape.buckets,))
        if (search := weights.settings.get("search", "")) not in ("", *SEARCHES):
            raise InputError("its header has no valid 'search'")
        return cls(shape, first, tables, output, biases, bits, scale, Wdl(*wdl), search)


def _output_step(scale: int) -> float:
    return scale / (1 << (SCALE_BITS - ACTIVATION_BITS))


def _largest_sum(architecture: Architecture, first: Array, tables: Array) -> float:
    """The furthest from 0 that any board can take a unit: a cell holds one piece at most."""
    layout, bias_row = architecture.layout, architecture.bias_row
    by_cell = first[:bias_row].reshape(-1, len(architecture.board.cells), architecture.units)
    starts, counts = np.unique(np.array(layout.starts, int), return_counts=True)
    sums = []
    for extreme in np.max, np.min:
        total = extreme(by_cell, axis=0, initial=0).sum(axis=0, dtype=float) + first[bias_row]
        for table, count in zip(np.split(tables, starts[1:]), counts, strict=False):
            total += count * float(extreme(table))  # over all units, which is far quicker
        sums.append(np.abs(total).max())
    return float(max(sums))
