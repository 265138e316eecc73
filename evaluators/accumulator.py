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


def rows_by_bit(board: Board, rows: Array) -> Array:
    """From [owner, piece, cell, lane] to [side to move, word of the planes, bit, lane]."""
    # A last row of zeros serves the bits that are off the board.
    by_input = np.concatenate([rows.reshape(-1, rows.shape[-1]), 0 * rows[0, 0, :1]])
    return by_input[input_numbers(board, missing=-1)]


class Accumulator(Struct):
    """A slot is a side to move, or a way to mirror the views.

    One loop serves both players' words of a kind: its mispredicted end costs more than its rows.
    """

    rows: Array  # [slot, word of one player's planes, 64 * owners + bit, lane]
    sums: Array  # [slot, lane]
    planes: Array  # [slot, word]: the position that `sums` is for
    lanes: int

    @classmethod
    def create(cls, board: Board, rows: Array, bias: Array) -> Self:
        """`rows` is [owner, piece, cell, lane] as the mover, owner 0, sees the board."""
        return cls.of(rows_by_bit(board, rows), bias)

    @classmethod
    def of(cls, rows: Array, bias: Array) -> Self:
        """`rows` is [slot, word of the planes, bit, lane].

        They are integers, so updates gather no rounding error, even if sums wrap around.
        """
        lanes = lanes_for(rows.shape[-1])
        sums = zeros((len(rows), lanes), rows.dtype)
        sums[:, : len(bias)] = bias
        first, second = np.split(rows, 2, axis=1)
        by_owners = np.concatenate([0 * first, first, second, first + second], axis=2)
        return cls(padded(by_owners, lanes), sums, zeros(rows.shape[:2], np.uint64), Static(lanes))

    def for_thread(self) -> Self:
        return dataclasses.replace(self, sums=aligned(self.sums), planes=aligned(self.planes))

    def update(self, planes: tuple[U64, ...], slot: int) -> Vector:
        """The bias plus the rows of these pieces. It is also left in `sums[slot]`. Compiled."""
        total = load(self.sums[slot], self.lanes)
        words = as_words(planes)
        half = len(words) // 2
        for index in range(half):
            total = self.update_pair(total, slot, index, words[index], words[half + index])
        store(self.sums[slot], total)
        return total

    def update_pair(self, total: Vector, slot: int, index: int, first: U64, second: U64) -> Vector:
        """`total`, changed by what differs in one word of each player's planes."""
        rows, before = self.rows[slot, index], self.planes[slot]
        old_first, old_second = before[2 * index], before[2 * index + 1]
        before[2 * index], before[2 * index + 1] = first, second
        changed = (first ^ old_first) | (second ^ old_second)
        while changed:
            bit = lowest(changed)
            total = total + load(rows[_row(first, second, bit)], self.lanes)
            total = total - load(rows[_row(old_first, old_second, bit)], self.lanes)
            changed &= changed - 1
        return total


def _row(first: U64, second: U64, bit: int) -> int:
    """Empty cells share one row of zeros, which stays in the cache."""
    owners = int((first >> bit) & 1) + 2 * int((second >> bit) & 1)
    return 64 * owners + bit if owners else 0
