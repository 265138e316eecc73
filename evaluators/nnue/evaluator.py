"""The net inside the search. All of it is integer arithmetic, so every machine scores alike."""

import dataclasses
import itertools
from typing import Self

import numpy as np

from ...games.game import AnyGame, Position
from ...jit.bits import U64, as_words, unsigned
from ...jit.memory import Array, aligned, zeros
from ...jit.struct import Static
from ...jit.vectors import (
    Vector,
    convert,
    lanes_for,
    load,
    maximum,
    minimum,
    padded,
    store,
    sum_lanes,
)
from ..accumulator import by_spot, changed_pieces, has_any, take_piece
from ..evaluator import Evaluator
from ..regression.evaluator import piece_count
from ..wdl import Wdl
from ..weights import Weights
from .quantised import SCALE_BITS, UNIT_BITS, QuantisedNet

_CHUNK = 64  # units: both views' sums of so many take half of AVX2's registers
_END = 0xFFFF_FFFF  # of the changes. A count would have LLVM unroll their loop, and mispredict more


class Nnue(Evaluator):
    """Each view has its own sums, which are updated as in `accumulator`, a chunk at a time.

    The first chunk finds the pieces that have changed, and lists their rows for the others.
    There is a slot of sums for each way to mirror the two views, so a king that changes wings
    costs no refresh from an empty board.
    """

    net: QuantisedNet
    rows: Array  # [row, chunk, lane], and a last row of zeros
    row_numbers: Array  # [slot, pair, spot, view]
    digits: Array  # [pair, spot, place]: what that piece adds to each pattern's index
    pattern_rows: Array  # [entry, chunk, view, lane]: side by side, to share a cache line
    starts: tuple[int, ...]  # of each place's table, compiled in
    output: Array  # [side to move, phase, view, chunk, lane]
    biases: Array  # [phase]
    planes: Array  # [slot, pair, owner]: the position that `sums` is for
    sums: Array  # [slot, chunk, view, lane]
    indices: Array  # [place]: the patterns' in that position. A net with patterns has one slot
    changes: Array  # scratch: [change, the row added and the row subtracted, view]
    king_words: tuple[int, int]
    king_masks: tuple[U64, U64]
    first_bits: int
    scale: int
    chunks: int
    lanes: int
    places: int
    index_lanes: int
    mirrors: int

    predicts_margin = True

    @classmethod
    def create(cls, net: QuantisedNet) -> Self:
        shape, lanes = net.architecture, min(net.architecture.units, _CHUNK)
        layout, identity, chunks = shape.layout, shape.images[0], shape.units // lanes
        rows = np.concatenate([net.first, 0 * net.first[:1]]).reshape(-1, chunks, lanes)
        images = [shape.cell_rows(image) for image in (shape.images if shape.king else [identity])]
        row_numbers = [
            by_spot(np.stack([first[0], second[1]], axis=-1), none=len(net.first))
            for second, first in itertools.product(images, images)
        ]
        slots, pairs = len(row_numbers), len(row_numbers[0])
        sums = zeros((slots, chunks, 2, lanes), np.int16)
        sums[:] = rows[shape.bias_row, :, np.newaxis]
        tables = net.tables.reshape(-1, chunks, lanes)
        pattern_rows = zeros((len(tables), chunks, 2, lanes), np.int8)
        pattern_rows[:, :, 0] = tables
        pattern_rows[:, :, 1] = tables.take(layout.image_entries(identity, swaps_owners=True), 0)
        index_lanes = lanes_for(len(layout.places) or 1)
        by_phase = net.output[shape.bucket_of_phase].reshape(-1, 2, chunks, lanes)
        words, masks = shape.mirror_tests()
        return cls(
            net=net,
            rows=aligned(rows),
            row_numbers=aligned(np.array(row_numbers), np.uint32),
            digits=padded(by_spot(shape.digits(identity)).astype(np.uint16), index_lanes),
            pattern_rows=pattern_rows,
            starts=tuple(map(Static, layout.starts or [0])),
            output=aligned(np.array([by_phase, by_phase[:, ::-1]])),
            biases=net.biases[shape.bucket_of_phase],
            planes=zeros((slots, pairs, 2), np.uint64),
            sums=sums,
            indices=zeros(index_lanes, np.uint16),
            changes=zeros((128 * pairs + 1, 2, 2), np.uint32),
            king_words=(Static(words[0]), Static(words[1])),
            king_masks=masks,
            first_bits=net.first_bits,
            scale=net.scale,
            chunks=Static(chunks),
            lanes=Static(lanes),
            places=Static(len(layout.places)),
            index_lanes=Static(index_lanes),
            mirrors=Static(bool(shape.king)),
        )

    def for_thread(self) -> Self:
        own = {it: aligned(getattr(self, it)) for it in ("planes", "sums", "indices", "changes")}
        return dataclasses.replace(self, **own)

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
        slot, output = 0, self.output[side, phase]
        if self.mirrors:
            words, kings = as_words(planes), as_words(self.king_words)
            slot = 1 if words[kings[0]] & self.king_masks[0] else 0
            slot += 2 if words[kings[1]] & self.king_masks[1] else 0
        self.update_first_chunk(planes, slot)
        total = self.chunk_output(slot, 0, output)
        for chunk in range(1, self.chunks):
            self.update_later_chunk(slot, chunk)
            total += self.chunk_output(slot, chunk, output)
        return ((total * self.scale) >> SCALE_BITS) + int(self.biases[phase])

    def update_first_chunk(self, planes: tuple[U64, ...], slot: int) -> None:
        sums, words, count = self.sums[slot, 0], as_words(planes), 0
        first, second = load(sums[0], self.lanes), load(sums[1], self.lanes)
        indices, half = load(self.indices, self.index_lanes), len(words) // 2
        for pair in range(half):
            numbers, digits = self.row_numbers[slot, pair], self.digits[pair]
            came, went = changed_pieces(self.planes[slot, pair], words[pair], words[half + pair])
            while has_any(came, went):
                added, came = take_piece(came)
                removed, went = take_piece(went)
                first = self.changed(first, 0, numbers[added, 0], numbers[removed, 0])
                second = self.changed(second, 0, numbers[added, 1], numbers[removed, 1])
                if self.chunks > 1:
                    store(self.changes[count, 0], load(numbers[added], 2))
                    store(self.changes[count, 1], load(numbers[removed], 2))
                    count += 1
                if self.places:
                    indices = indices + load(digits[added], self.index_lanes)
                    indices = indices - load(digits[removed], self.index_lanes)
        self.changes[count, 0, 0] = _END
        if self.places:
            store(self.indices, indices)
        store(sums[0], first)
        store(sums[1], second)

    def update_later_chunk(self, slot: int, chunk: int) -> None:
        sums, index = self.sums[slot, chunk], 0
        first, second = load(sums[0], self.lanes), load(sums[1], self.lanes)
        while self.changes[index, 0, 0] != _END:
            added, removed = self.changes[index, 0], self.changes[index, 1]
            first = self.changed(first, chunk, added[0], removed[0])
            second = self.changed(second, chunk, added[1], removed[1])
            index += 1
        store(sums[0], first)
        store(sums[1], second)

    def changed(self, sums: Vector, chunk: int, added: int, removed: int) -> Vector:
        sums = sums + load(self.rows[added, chunk], self.lanes)
        return sums - load(self.rows[removed, chunk], self.lanes)

    def chunk_output(self, slot: int, chunk: int, output: Array) -> int:
        sums, starts = self.sums[slot, chunk], as_words(self.starts)
        first, second = load(sums[0], self.lanes), load(sums[1], self.lanes)
        for place in range(self.places):
            rows = self.pattern_rows[starts[place] + unsigned(self.indices[place]), chunk]
            first = first + convert(load(rows[0], self.lanes), np.int16)
            second = second + convert(load(rows[1], self.lanes), np.int16)
        terms = self.weighted(first, output[0, chunk]) + self.weighted(second, output[1, chunk])
        return int(sum_lanes(terms))

    def weighted(self, sums: Vector, weights: Array) -> Vector:
        sums = minimum(maximum(sums, 0), 1 << self.first_bits)
        # LLVM turns these widenings into one 16-bit multiply-high and one multiply-add.
        clipped = convert(sums << (UNIT_BITS - self.first_bits), np.int32)
        squares = convert(convert((clipped * clipped) >> 16, np.int16), np.int32)
        return squares * convert(load(weights, self.lanes), np.int32)


def from_weights(weights: Weights, game: AnyGame) -> Nnue:
    return Nnue.create(QuantisedNet.read(weights, game))
