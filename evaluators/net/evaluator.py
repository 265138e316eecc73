"""A fully connected net that scores positions, for any game with a board.

Its inputs are 0 or 1, one for each (owner, piece, cell) as the mover sees the board, the mover's
pieces first. Its output is the score in hundredths.
"""

from typing import Self

import numpy as np

from ...games.board import Board
from ...games.game import AnyGame, Position
from ...jit.memory import Array
from ...jit.vectors import convert, load, padded
from ..accumulator import Accumulator, input_count
from ..evaluator import Evaluator, board_of
from ..weights import Weights
from .layers import Head, Network


class Net(Evaluator):
    accumulator: Accumulator  # the first layer in int16, which never drifts as floats would
    steps: Array  # what 1 is worth there, for each unit
    head: Head

    @classmethod
    def create(cls, board: Board, network: Network) -> Self:
        first = network.layers[0].astype(float)
        rows = first[:-1].reshape(2, len(board.pieces), len(board.cells), -1)
        # A cell holds one piece at most, and rounding adds at most a half for each.
        reach = np.abs(rows).max(axis=(0, 1)).sum(axis=0) + np.abs(first[-1])
        steps = np.maximum(reach, 1e-9) / (np.iinfo(np.int16).max - len(board.cells))
        whole_rows, bias = (np.rint(part / steps).astype(np.int16) for part in (rows, first[-1]))
        accumulator, head = Accumulator.create(board, whole_rows, bias), Head.create(network)
        return cls(accumulator, padded(steps.astype(np.float32), head.lanes), head)

    def for_thread(self) -> Self:
        return type(self)(self.accumulator.for_thread(), self.steps, self.head.for_thread())

    def evaluate(self, game: AnyGame, pos: Position) -> int:
        sums = self.accumulator.update(game.planes(pos), game.side(pos))
        return int(self.head.finish(convert(sums, np.float32) * load(self.steps, self.head.lanes)))


def from_weights(weights: Weights, game: AnyGame) -> Net:
    board = board_of(game, "net")
    return Net.create(board, Network.read(weights, input_count(board)))
