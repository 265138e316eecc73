"""An incrementally updated sum of one row of weights for each piece, as in NNUE.

It keeps the planes of the last position that it evaluated, and adds or subtracts only the rows of
the pieces that differ. So the search need not tell it of moves, or undo them.
"""

import dataclasses
from typing import Self

import numpy as np

from ..games.board import Board
from ..games.inputs import input_numbers
from ..jit.bits import U64, as_words, lowest
from ..jit.memory import Array, aligned, zeros
from ..jit.struct import Static, Struct
from ..jit.vectors import Vector, lanes_for, load, padded, store


class Accumulator(Struct):
    rows: Array  # [slot, word of the planes, bit, lane]; a slot is a side to move or a king bucket
    sums: Array  # [slot, lane]
    planes: Array  # [slot, word]: the position that `sums` is for
    lanes: int

    @classmethod
    def create(cls, board: Board, rows: Array, bias: Array) -> Self:
        """`rows` is [owner, piece, cell, lane] as the mover, owner 0, sees the board."""
        # A last row of zeros serves the bits that are off the board.
        by_input = np.concatenate([rows.reshape(-1, rows.shape[-1]), 0 * rows[0, 0, :1]])
        return cls.of(by_input[input_numbers(board, missing=-1)], bias)

    @classmethod
    def of(cls, rows: Array, bias: Array) -> Self:
        """The rows are integers, so updates gather no rounding error, even if sums wrap around."""
        lanes = lanes_for(rows.shape[-1])
        sums = zeros((len(rows), lanes), rows.dtype)
        sums[:, : len(bias)] = bias
        return cls(padded(rows, lanes), sums, zeros(rows.shape[:2], np.uint64), Static(lanes))

    def for_thread(self) -> Self:
        return dataclasses.replace(self, sums=aligned(self.sums), planes=aligned(self.planes))

    def update(self, planes: tuple[U64, ...], slot: int) -> Vector:
        """The bias plus the rows of these pieces. It is also left in `sums[slot]`. Compiled."""
        total = load(self.sums[slot], self.lanes)
        for index, word in enumerate(as_words(planes)):
            total = self.update_word(total, slot, index, word)
        store(self.sums[slot], total)
        return total

    def update_word(self, total: Vector, slot: int, index: int, word: U64) -> Vector:
        """`total`, changed by what differs in one word of the planes."""
        rows, before = self.rows[slot, index], self.planes[slot, index]
        self.planes[slot, index] = word
        added, removed = word & ~before, before & ~word
        while added:
            total = total + load(rows[lowest(added)], self.lanes)
            added &= added - 1
        while removed:
            total = total - load(rows[lowest(removed)], self.lanes)
            removed &= removed - 1
        return total
