"""An incrementally updated sum of one row of weights for each piece, as in NNUE.

It keeps the planes of the last position that it evaluated, and adds or subtracts only the rows of
the pieces that differ. So the search need not tell it of moves, or undo them. The rows are
integers, so updates gather no rounding error, even if sums wrap around.

One loop serves both players' words of a kind, a pair: its mispredicted end costs more than its
rows. Each turn adds one piece and subtracts one, and either may be none.
"""

import dataclasses
from typing import NamedTuple, Self

import numpy as np

from ..games.board import Board
from ..games.inputs import input_numbers
from ..jit.bits import U64, as_words, lowest
from ..jit.memory import Array, aligned, zeros
from ..jit.struct import Static, Struct
from ..jit.vectors import Vector, lanes_for, load, padded, store


class Spots(NamedTuple):
    """Some of the pieces of a pair. A spot is the bit, plus 64 for the second player."""

    first: U64
    second: U64


def changed_pieces(before: Array, first: U64, second: U64) -> tuple[Spots, Spots]:
    """Those that came and those that went since the pair `before`, which is brought up to date."""
    old_first, old_second = before[0], before[1]
    before[0], before[1] = first, second
    came = Spots(first & ~old_first, second & ~old_second)
    return came, Spots(old_first & ~first, old_second & ~second)


def has_any(came: Spots, went: Spots) -> bool:
    return (came.first | came.second | went.first | went.second) != 0


def take_piece(pieces: Spots) -> tuple[int, Spots]:
    """The lowest spot, which is 128 if there is none, and the other pieces."""
    first, second = pieces.first, pieces.second
    spot = lowest(first) if first else 64 + lowest(second)
    return spot, Spots(first & (first - 1), second if first else second & (second - 1))


def by_spot(by_bit: Array, none: int = 0) -> Array:
    """From [word of the planes, bit, ...] to [pair, spot, ...]."""
    first, second = np.split(by_bit, 2)
    return np.concatenate([first, second, np.full_like(first[:, :1], none)], axis=1)


def rows_by_bit(board: Board, rows: Array) -> Array:
    """From [owner, piece, cell, lane] to [side to move, word of the planes, bit, lane]."""
    # A last row of zeros serves the bits that are off the board.
    by_input = np.concatenate([rows.reshape(-1, rows.shape[-1]), 0 * rows[0, 0, :1]])
    return by_input[input_numbers(board, missing=-1)]


class Accumulator(Struct):
    """One vector for each side to move."""

    rows: Array  # [side, pair, spot, lane]
    sums: Array  # [side, lane]
    planes: Array  # [side, pair, owner]: the position that `sums` is for
    lanes: int

    @classmethod
    def create(cls, board: Board, rows: Array, bias: Array) -> Self:
        """`rows` is [owner, piece, cell, lane] as the mover, owner 0, sees the board."""
        lanes = lanes_for(rows.shape[-1])
        sums = zeros((2, lanes), rows.dtype)
        sums[:, : len(bias)] = bias
        rows = padded(np.array([by_spot(it) for it in rows_by_bit(board, rows)]), lanes)
        return cls(rows, sums, zeros((*rows.shape[:2], 2), np.uint64), Static(lanes))

    def for_thread(self) -> Self:
        return dataclasses.replace(self, sums=aligned(self.sums), planes=aligned(self.planes))

    def update(self, planes: tuple[U64, ...], side: int) -> Vector:
        """The bias plus the rows of these pieces. It is also left in `sums[side]`. Compiled."""
        total = load(self.sums[side], self.lanes)
        words = as_words(planes)
        half = len(words) // 2
        for pair in range(half):
            total = self.update_pair(total, side, pair, words[pair], words[half + pair])
        store(self.sums[side], total)
        return total

    def update_pair(self, total: Vector, side: int, pair: int, first: U64, second: U64) -> Vector:
        """`total`, changed by what differs in one word of each player's planes."""
        rows = self.rows[side, pair]
        came, went = changed_pieces(self.planes[side, pair], first, second)
        while has_any(came, went):
            added, came = take_piece(came)
            removed, went = take_piece(went)
            total = total + load(rows[added], self.lanes) - load(rows[removed], self.lanes)
        return total
