"""A batch of samples as the rows of the net that each one uses, listed in compiled code."""

from typing import Self

import numpy as np

from ....evaluators.nnue.architecture import Architecture
from ....jit.bits import U64, lowest
from ....jit.memory import Array, prefetch, zeros
from ....jit.struct import Static, Struct
from ....jit.vectors import lane, lanes_for, load, padded
from ..selfplay.targets import Samples

OUTPUT_ROWS = 3  # for each bucket: the mover's view, the opponent's, and the bias in unit 0
_PREFETCHED = 4  # samples ahead


class Inputs(Struct):
    rows: Array  # [input, view], with the mover's view first
    starts: Array  # [sample]: its first input
    stops: Array
    output_rows: Array  # [sample]: the first of its bucket
    labels: Array
    turns: Array  # [sample]: which image of the board it is to use
    cell_rows: Array  # [image, view, word, bit]
    digits: Array  # [image, word, bit, place]
    no_digits: Array
    table_rows: Array  # [place]: the first row of its table
    swapped_rows: Array  # for a pattern's row, that of the second player's view
    output_row_of_phase: Array
    king_words: tuple[int, int]
    king_masks: tuple[U64, U64]
    most_inputs: int  # of one sample
    by_pieces: bool
    mirrors: bool
    places: int
    index_lanes: int

    @classmethod
    def create(cls, shape: Architecture, batch: int) -> Self:
        layout, lanes = shape.layout, lanes_for(len(shape.layout.places) or 1)
        first_pattern = shape.bias_row + 1
        swapped = first_pattern + layout.image_entries(shape.images[0], swaps_owners=True)
        cell_rows = np.array([shape.cell_rows(image) for image in shape.images], np.uint32)
        king_words, king_masks = shape.mirror_tests()
        digits = np.array([shape.digits(image) for image in shape.images], np.uint16)
        most_inputs = cell_rows[0, 0].size + len(layout.places)
        return cls(
            rows=zeros((batch * most_inputs, 2), np.uint16 if shape.rows < 1 << 16 else np.uint32),
            starts=zeros(batch),
            stops=zeros(batch),
            output_rows=zeros(batch, np.uint32),
            labels=zeros(batch, np.float32),
            turns=zeros(batch),
            cell_rows=cell_rows,
            digits=padded(digits, lanes),
            no_digits=zeros(lanes, np.uint16),
            table_rows=first_pattern + np.array(layout.starts, np.int64),
            swapped_rows=np.r_[np.arange(first_pattern), swapped].astype(np.uint32),
            output_row_of_phase=shape.rows + OUTPUT_ROWS * shape.bucket_of_phase,
            king_words=king_words,
            king_masks=king_masks,
            most_inputs=most_inputs,
            by_pieces=shape.phases == 1,
            mirrors=bool(shape.king),
            places=Static(len(layout.places)),
            index_lanes=Static(lanes),
        )

    def list_rows(self, planes: Array, side: int, turn: int, start: int) -> int:
        """Write a sample's `rows` from `start` on. Returns where they stop."""
        first = second = turn
        if self.mirrors:
            first = 1 if planes[self.king_words[0]] & self.king_masks[0] else 0
            second = 1 if planes[self.king_words[1]] & self.king_masks[1] else 0
        rows, stop, indices = self.rows, start, load(self.no_digits, self.index_lanes)
        for index in range(planes.shape[0]):
            word = planes[index]
            while word:
                bit = lowest(word)
                rows[stop, side] = self.cell_rows[first, 0, index, bit]
                rows[stop, 1 - side] = self.cell_rows[second, 1, index, bit]
                if self.places:
                    indices = indices + load(self.digits[first, index, bit], self.index_lanes)
                stop += 1
                word &= word - 1
        for place in range(self.places):
            row = self.table_rows[place] + int(lane(indices, place))
            rows[stop + place, side], rows[stop + place, 1 - side] = row, self.swapped_rows[row]
        return stop + self.places


def list_inputs(
    inputs: Inputs, samples: Samples, order: Array, first: int, start: int, stop: int
) -> None:
    """Fill the batch from `start` to `stop`. It holds the samples from `order[first]` on."""
    free = start * inputs.most_inputs  # which another thread's part cannot reach
    for index in range(start, stop):
        ahead = order[first + min(index + _PREFETCHED, stop - 1)]
        prefetch(samples.planes[ahead], 0)
        prefetch(samples.planes[ahead], samples.planes.shape[1] - 1)
        prefetch(samples.sides, ahead)
        prefetch(samples.phases, ahead)
        prefetch(samples.labels, ahead)
        sample = order[first + index]
        side, turn = int(samples.sides[sample]), int(inputs.turns[index])
        end = inputs.list_rows(samples.planes[sample], side, turn, free)
        pieces = end - free - inputs.places
        phase = pieces if inputs.by_pieces else int(samples.phases[sample])
        phase = min(phase, len(inputs.output_row_of_phase) - 1)
        inputs.output_rows[index] = inputs.output_row_of_phase[phase]
        inputs.starts[index], inputs.stops[index] = free, end
        inputs.labels[index] = samples.labels[sample]
        free = end
