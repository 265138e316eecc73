"""The regression's sparse design matrix, in a compact form, and its products with vectors.

A row is a short list of codes, each an index into a table of its own: one for each place of a
pattern, one for each byte of the planes, one for the tempo, and one for each feature that a
position can have. The matrix `expansion` maps codes to the columns that `shape` describes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse

from ....evaluators.accumulator import Accumulator, rows_by_bit
from ....evaluators.regression.patterns import PatternLayout
from ....games.game import AnyGame, part_of
from ....games.parts.features import Features
from ....jit.bits import U64, unsigned
from ....jit.call import Call, run_compiled
from ....jit.memory import Array, zeros
from ....jit.struct import Static, Struct
from ....jit.vectors import load, padded, store
from ..selfplay.targets import Samples
from .shape import column_count, square_columns

_BYTE_CODES = 2 * 256  # for each side to move


class DesignRows(NamedTuple):
    """The samples of one phase. They are kept together so that its weights stay in the cache."""

    codes: Array
    labels: Array


class Encoder(Struct):
    features: Features
    accumulator: Accumulator
    places: int
    slots: int  # for features, at the end of a row
    first_padding: int  # the codes from here on fill the slots that have no feature


class DesignMatrix:
    def __init__(self, game: AnyGame, layout: PatternLayout, phases: int) -> None:
        board, places, features = layout.board, len(layout.places), part_of(game, Features)
        self._phases, slots = phases, features.max_features if layout.feature_tables else 0
        # An accumulator needs a lane, even if there are no patterns.
        digits = padded(layout.digits().astype(f"uint{layout.index_bits}"), max(places, 1))
        accumulator = Accumulator.create(board, digits, np.zeros(places))
        first_padding = layout.entries - layout.first_feature
        self._encoder = Encoder(features, accumulator, Static(places), Static(slots), first_padding)

        # Each bit's column plus 1, or 0 off the board: [side to move, byte of the planes, bit].
        numbers = 1 + square_columns(layout)[..., None]
        by_bit = rows_by_bit(board, numbers).reshape(2, -1, 8)
        byte_starts = layout.entries + slots + _BYTE_CODES * np.arange(by_bit.shape[1])
        tempo = byte_starts[-1] + _BYTE_CODES
        starts = [*layout.starts, *byte_starts, tempo]
        padding = tempo + 1 + np.arange(-(len(starts) + slots) % 4)  # to a multiple of 4
        self._starts = np.array([*starts, *padding, *[layout.first_feature] * slots], np.uint32)
        self.code_bytes = len(self._starts) * digits.itemsize  # of a row

        bits_of_byte = (np.arange(256)[:, None] >> np.arange(8)) & 1
        side, byte, value, bit = np.nonzero(by_bit[:, :, None] * bits_of_byte)
        entries = np.arange(layout.entries)
        codes = np.r_[entries, byte_starts[byte] + 256 * side + value, tempo]
        columns = np.r_[entries, by_bit[side, byte, bit] - 1, column_count(layout) - 1]
        self.expansion = scipy.sparse.csr_array(  # [code, column]
            (np.ones(len(codes), np.float32), (codes, columns)),
            shape=(tempo + 1 + len(padding), column_count(layout)),
        )

    def rows(self, batches: Sequence[Samples]) -> list[DesignRows]:
        """The samples, encoded and sorted by phase."""
        counts = sum(np.bincount(batch.phases, minlength=self._phases) for batch in batches)
        ends = np.cumsum(counts)
        codes = zeros((int(ends[-1]), len(self._starts)), self._encoder.accumulator.rows.dtype)
        rows, free = DesignRows(codes, zeros(len(codes), np.float32)), ends - counts
        for batch in batches:
            run_compiled(_encode, self._encoder, batch, free, rows)
        return list(map(DesignRows, *(np.split(column, ends[:-1]) for column in rows)))

    def calls(self, batch: Samples) -> list[Call]:
        """What to compile ahead."""
        floats = zeros(0, np.float32)
        rows = DesignRows(
            zeros((0, len(self._starts)), self._encoder.accumulator.rows.dtype), floats
        )
        return [
            Call(_encode, self._encoder, batch, zeros(0), rows),
            Call(_multiply, rows.codes, self._starts, floats, floats, floats),
        ]

    # Weights and sums are by code, and 32-bit floats.

    def predict(self, rows: DesignRows, weights: Array) -> Array:
        """The matrix times `weights`."""
        scores = np.ones_like(rows.labels)
        run_compiled(_multiply, rows.codes, self._starts, weights, scores, weights[:0])
        return scores

    def back_project(self, rows: DesignRows, amounts: Array, weights: Array | None = None) -> Array:
        """The transposed matrix times `amounts`; with `weights`, times their predictions too."""
        sums = np.zeros(self.expansion.shape[0], np.float32)
        weights = sums[:0] if weights is None else weights
        run_compiled(_multiply, rows.codes, self._starts, weights, amounts, sums)
        return sums


def _encode(encoder: Encoder, batch: Samples, free: Array, out: DesignRows) -> None:
    """Write each sample to the next `free` row of its phase."""
    accumulator, places = encoder.accumulator, encoder.places
    for index in range(len(batch.labels)):
        side, phase, planes = int(batch.sides[index]), batch.phases[index], batch.planes[index]
        codes, out.labels[free[phase]] = out.codes[free[phase]], batch.labels[index]
        free[phase] += 1
        indices = load(accumulator.sums[side], accumulator.lanes)
        half = len(planes) // 2
        for word in range(half):
            first, second = planes[word], planes[half + word]
            indices = accumulator.update_pair(indices, side, word, first, second)
        for word in range(len(planes)):
            for byte in range(8):
                codes[places + 8 * word + byte] = 256 * side + int(
                    (planes[word] >> (8 * byte)) & 255
                )
        store(accumulator.sums[side], indices)
        for place in range(places):
            codes[place] = accumulator.sums[side, place]
        if encoder.slots:
            slots = codes[len(codes) - encoder.slots :]
            # Each empty slot gets a code of its own, or its additions would form one slow chain.
            for slot in range(encoder.features.list_features(planes, side, slots), encoder.slots):
                slots[slot] = encoder.first_padding + slot


def _multiply(rows: Array, starts: Array, weights: Array, amounts: Array, sums: Array) -> None:
    """Both products in one pass. An empty `weights` or `sums` skips that product.

    Each amount is multiplied by its row's prediction. The result is added to `sums` at the row's
    codes, or without `sums`, is left in `amounts`.
    """
    for row in range(len(rows)):
        codes, amount = rows[row], amounts[row]
        if len(weights):
            total = np.float32(0)
            for at in range(0, len(codes), 4):  # unrolled, to shorten the dependency chain
                total += (
                    weights[_code(codes, starts, at)] + weights[_code(codes, starts, at + 1)]
                ) + (weights[_code(codes, starts, at + 2)] + weights[_code(codes, starts, at + 3)])
            amount *= total
        if len(sums):
            for at in range(len(codes)):
                sums[_code(codes, starts, at)] += amount
        else:
            amounts[row] = amount


def _code(codes: Array, starts: Array, at: int) -> U64:
    return unsigned(starts[at]) + unsigned(codes[at])
