"""A fully connected net that scores positions, for any game with a board.

Its inputs are 0 or 1, one for each (owner, piece, cell) as the mover sees the board, the mover's
pieces first. Its output is the score in hundredths.
"""

from typing import Self

import numpy as np

from ...games.board import Board
from ...games.game import AnyGame, Position
from ...games.inputs import input_count
from ...jit.memory import Array
from ...jit.vectors import convert, load, padded
from ..accumulator import Accumulator
from ..evaluator import Evaluator, board_of
from ..weights import Weights
from .layers import Head, Network


class Net(Evaluator):
    accumulator: Accumulator  # the first layer, quantised to int16
    scales: Array  # for each unit, from its quantised sum to the true one
    head: Head

    @classmethod
    def create(cls, board: Board, network: Network) -> Self:
        first = network.layers[0].astype(float)
        rows = first[:-1].reshape(2, len(board.pieces), len(board.cells), -1)
        # Scale each unit so that its largest possible sum fits: a cell holds one piece at most,
        # and rounding adds at most a half for each.
        largest = np.abs(rows).max(axis=(0, 1)).sum(axis=0) + np.abs(first[-1])
        scales = np.maximum(largest, 1e-9) / (np.iinfo(np.int16).max - len(board.cells))
        int_rows, bias = (np.rint(part / scales).astype(np.int16) for part in (rows, first[-1]))
        accumulator, head = Accumulator.create(board, int_rows, bias), Head.create(network)
        return cls(accumulator, padded(scales.astype(np.float32), head.lanes), head)

    def for_thread(self) -> Self:
        return type(self)(self.accumulator.for_thread(), self.scales, self.head.for_thread())

    def evaluate(self, game: AnyGame, pos: Position) -> int:
        sums = self.accumulator.update(game.planes(pos), game.side(pos))
        scales = load(self.scales, self.head.lanes)
        return int(self.head.forward(convert(sums, np.float32) * scales))


def from_weights(weights: Weights, game: AnyGame) -> Net:
    board = board_of(game, "net")
    return Net.create(board, Network.read(weights, input_count(board)))
