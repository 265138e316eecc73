"""The net inside the search. All of it is integer arithmetic, so every machine scores alike."""

import dataclasses
import itertools
from typing import Self

import numpy as np

from ...games.game import AnyGame, Position
from ...jit.bits import U64, as_words, unsigned
from ...jit.memory import Array, aligned, zeros
from ...jit.struct import Static
from ...jit.vectors import Vector, convert, load, maximum, minimum, sum_lanes
from ..accumulator import Accumulator
from ..evaluator import Evaluator
from ..regression.evaluator import piece_count
from ..wdl import Wdl
from ..weights import Weights
from .quantised import SCALE_BITS, UNIT_BITS, QuantisedNet


class Nnue(Evaluator):
    """A vector holds the first player's view, then the second's, so one update serves both.

    The accumulator has those lanes and then each pattern's index. It keeps a sum for each way to
    mirror the two views, so a king that changes wings costs no refresh from an empty board.
    """

    net: QuantisedNet
    accumulator: Accumulator
    pattern_rows: Array  # [entry, lane]
    starts: tuple[int, ...]  # of each place's table, compiled in
    output: Array  # [side to move, phase, lane]
    biases: Array  # [phase]
    king_words: tuple[int, int]
    king_masks: tuple[U64, U64]
    first_bits: int
    scale: int
    lanes: int
    places: int
    mirrors: int

    predicts_margin = True

    @classmethod
    def create(cls, net: QuantisedNet) -> Self:
        shape, first, tables = net.architecture, net.first, net.tables
        layout, identity = shape.layout, shape.images[0]
        images = [shape.cell_rows(image) for image in (shape.images if shape.king else [identity])]
        rows = [
            np.concatenate([first[one[0]], first[other[1]], shape.digits(identity)], axis=-1)
            for other, one in itertools.product(images, images)
        ]
        bias = np.r_[first[shape.bias_row], first[shape.bias_row], [0] * len(layout.places)]
        pattern_rows = zeros((len(tables), 2 * shape.units), np.int8)
        pattern_rows[:, : shape.units] = tables
        swapped = layout.image_entries(identity, swaps_owners=True)
        pattern_rows[:, shape.units :] = tables.take(swapped, axis=0)
        by_phase = net.output[shape.bucket_of_phase]
        words, masks = shape.mirror_tests()
        return cls(
            net=net,
            accumulator=Accumulator.of(np.array(rows).astype(np.uint16), bias.astype(np.uint16)),
            pattern_rows=pattern_rows,
            starts=tuple(map(Static, layout.starts or [0])),
            output=aligned(np.array([by_phase, by_phase[:, ::-1]]).reshape(2, len(by_phase), -1)),
            biases=net.biases[shape.bucket_of_phase],
            king_words=(Static(words[0]), Static(words[1])),
            king_masks=masks,
            first_bits=net.first_bits,
            scale=net.scale,
            lanes=Static(2 * shape.units),
            places=Static(len(layout.places)),
            mirrors=Static(bool(shape.king)),
        )

    def for_thread(self) -> Self:
        return dataclasses.replace(self, accumulator=self.accumulator.for_thread())

    def wdl(self, game: AnyGame) -> Wdl:
        return self.net.wdl

    def preferred_search(self, game: AnyGame) -> str:
        return self.net.search or game.default_search

    def evaluate(self, game: AnyGame, pos: Position) -> int:
        return self.score_cells(game.planes(pos), game.side(pos), self.phase(game, pos))

    def phase(self, game: AnyGame, pos: Position) -> int:
        phase = game.phase(pos) if game.phases > 1 else piece_count(game, pos)
        return min(max(phase, 0), len(self.biases) - 1)

    def score_cells(self, planes: tuple[U64, ...], side: int, phase: int) -> int:
        sums = minimum(maximum(self.first_layer(planes), 0), 1 << self.first_bits)
        # LLVM turns these widenings into one 16-bit multiply-high and one multiply-add.
        clipped = convert(sums << (UNIT_BITS - self.first_bits), np.int32)
        squares = convert(convert((clipped * clipped) >> 16, np.int16), np.int32)
        weights = convert(load(self.output[side, phase], self.lanes), np.int32)
        total = int(sum_lanes(squares * weights))
        return ((total * self.scale) >> SCALE_BITS) + int(self.biases[phase])

    def first_layer(self, planes: tuple[U64, ...]) -> Vector:
        slot = 0
        if self.mirrors:
            words, kings = as_words(planes), as_words(self.king_words)
            slot = 1 if words[kings[0]] & self.king_masks[0] else 0
            slot += 2 if words[kings[1]] & self.king_masks[1] else 0
        self.accumulator.update(planes, slot)
        lanes, starts = self.accumulator.sums[slot], as_words(self.starts)
        sums = convert(load(lanes, self.lanes), np.int16)
        for place in range(self.places):
            entry = starts[place] + unsigned(lanes[self.lanes + place])
            sums = sums + convert(load(self.pattern_rows[entry], self.lanes), np.int16)
        return sums


def from_weights(weights: Weights, game: AnyGame) -> Nnue:
    return Nnue.create(QuantisedNet.read(weights, game))
