"""The classic net, which scores each legal move and so needs no search.

Its inputs are a row of cells for the move (-1 from, +1 to), then a row for each of the last
boards, newest first. All are as the mover sees them: its first kind of piece is 1, its second 2,
and the opponent's are negative.
"""

import math
import random
from collections.abc import Sequence
from typing import Self

import numpy as np

from ...base.errors import InputError
from ...games.board import Board
from ...games.game import AnyGame, Position
from ...games.state import State
from ...jit.bits import U64, as_words, lowest
from ...jit.memory import Array
from ...jit.struct import Static, Struct
from ...jit.vectors import Vector, load, padded
from ..evaluator import Policy, board_of
from ..net.layers import Head, Network
from ..weights import Weights

MAX_HISTORY = 16


class MoveNet(Struct):
    rows: Array  # [row of inputs, cell, lane]
    bias: Array
    cells: Array  # [side to move, word of a plane, bit]: the cell as that side sees it
    pieces: int
    words: int  # in a plane
    head: Head

    @classmethod
    def create(cls, board: Board, network: Network) -> Self:
        head = Head.create(network)
        first = padded(network.layers[0], head.lanes)
        cells = np.zeros((2, 64 * board.words), np.int64)
        cells[:, [cell.bit for cell in board.cells]] = board.view(0), board.view(1)
        rows = first[:-1].reshape(-1, len(board.cells), head.lanes)
        counts = Static(len(board.pieces)), Static(board.words)
        return cls(rows, first[-1], cells.reshape(2, -1, 64), *counts, head)

    def best_move(
        self, game: AnyGame, pos: Position, past: Array, ply: int, moves: Array, count: int
    ) -> int:
        """`past[ply]` holds the planes of `pos`, and the rows before it those of the game."""
        side = game.side(pos)
        boards = self.board_sums(past, ply, side)
        best, best_score = 0, -math.inf
        for index in range(count):
            after = as_words(game.planes(game.play(pos, int(moves[index]))))
            score = self.head.forward(self.with_move(boards, past[ply], after, side))
            if score > best_score:
                best, best_score = index, score
        return int(moves[best])

    def board_sums(self, past: Array, ply: int, side: int) -> Vector:
        """The first layer's sums for the last boards. Those before the game's start are empty."""
        sums = load(self.bias, self.head.lanes)
        for age in range(min(len(self.rows) - 1, ply + 1)):
            for index in range(2 * self.pieces * self.words):
                plane = index // self.words
                value = (1 + plane % self.pieces) * (1 if plane // self.pieces == side else -1)
                cells = self.cells[side, index % self.words]
                sums = self.add(sums, 1 + age, cells, past[ply - age, index], value)
        return sums

    def with_move(self, sums: Vector, before: Array, after: tuple[U64, ...], side: int) -> Vector:
        """Add the move's inputs, found by comparing the mover's pieces before and after it."""
        for word in range(self.words):
            own = own_after = others = U64(0)
            for piece in range(self.pieces):
                own |= before[(side * self.pieces + piece) * self.words + word]
                own_after |= after[(side * self.pieces + piece) * self.words + word]
                others |= before[((1 - side) * self.pieces + piece) * self.words + word]
            gained = own_after & ~own
            # If a piece arrived on an empty cell, any others gained were flipped, as in Othello.
            sums = self.add(sums, 0, self.cells[side, word], (gained & ~others) or gained, 1)
            sums = self.add(sums, 0, self.cells[side, word], own & ~own_after, -1)
        return sums

    def add(self, sums: Vector, row: int, cells: Array, word: U64, value: int) -> Vector:
        while word:
            sums = sums + load(self.rows[row, cells[lowest(word)]], self.head.lanes) * value
            word &= word - 1
        return sums


class MoveNetPolicy(Policy):
    """Runs uncompiled: a move takes about a millisecond, so compiling would not pay."""

    def __init__(self, net: MoveNet) -> None:
        self.net = net

    def choose(self, state: State, moves: Sequence[int], rng: random.Random) -> int:
        game, recent = state.game, state.history()[-MAX_HISTORY:]
        past = np.array([as_words(game.planes(step.position)) for step in recent], np.uint64)
        return self.net.best_move(game, state.position, past, len(past) - 1, moves, len(moves))


def input_count(board: Board, history: int) -> int:
    return (1 + history) * len(board.cells)


def from_weights(weights: Weights, game: AnyGame) -> MoveNetPolicy:
    board, history = board_of(game, "net"), weights.settings.get("history")
    if type(history) is not int or not 1 <= history <= MAX_HISTORY:
        raise InputError("its header has no valid 'history'")
    network = Network.read(weights, input_count(board, history))
    return MoveNetPolicy(MoveNet.create(board, network))
