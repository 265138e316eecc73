"""A fully connected net that scores positions, for any game with a board.

Its inputs are 0 or 1, one for each (owner, piece, cell) as the mover sees the board, the mover's
pieces first. Its output is the score in hundredths.
"""

import math
from typing import Self

import numpy as np

from ...games.board import Board
from ...games.game import AnyGame, Position
from ...games.inputs import input_count
from ...jit.memory import Array
from ...jit.vectors import convert, load, padded
from ..accumulator import Accumulator
from ..evaluator import MAX_EVALUATION, Evaluator, board_of
from ..weights import Weights
from .layers import Head, Network

IMPORTED = "imported_net"  # the family of its weights, where an evolved one's is "net"


class Net(Evaluator):
    """An evolved net has learned with its own rounding errors, so it takes quick short cuts.

    One that was fitted elsewhere must give its source's scores. So it is precise: its first layer
    has 32 bits and not 16, and its activations are as close as float32.
    """

    accumulator: Accumulator  # the first layer, in whole numbers
    scales: Array  # for each unit, from its quantised sum to the true one
    head: Head

    @classmethod
    def create(cls, board: Board, network: Network, is_precise: bool = False) -> Self:
        first = network.layers[0].astype(float)
        rows = first[:-1].reshape(2, len(board.pieces), len(board.cells), -1)
        # Scale each unit so that its largest possible sum fits: a cell holds one piece at most,
        # and rounding adds at most a half for each.
        largest = np.abs(rows).max(axis=(0, 1)).sum(axis=0) + np.abs(first[-1])
        kind, least = (np.int32, 1e-20) if is_precise else (np.int16, 1e-9)
        scales = np.maximum(largest, least) / (np.iinfo(kind).max - len(board.cells))
        int_rows, bias = (np.rint(part / scales).astype(kind) for part in (rows, first[-1]))
        accumulator, head = (
            Accumulator.create(board, int_rows, bias),
            Head.create(network, is_precise),
        )
        return cls(accumulator, padded(scales.astype(np.float32), head.lanes), head)

    @property
    def predicts_margin(self) -> bool:  # type: ignore[override]
        """A model learns that from the scores of a data set."""
        return self.head.is_precise != 0

    def for_thread(self) -> Self:
        return type(self)(self.accumulator.for_thread(), self.scales, self.head.for_thread())

    def evaluate(self, game: AnyGame, pos: Position) -> int:
        sums = self.accumulator.update(game.planes(pos), game.side(pos))
        score = self.head.forward(convert(sums, np.float32) * load(self.scales, self.head.lanes))
        score = min(max(score, -MAX_EVALUATION), MAX_EVALUATION)
        return math.floor(score + 0.5) if self.head.is_precise else int(score)


def from_weights(weights: Weights, game: AnyGame) -> Net:
    board = board_of(game, "net")
    network = Network.read(weights, input_count(board))
    return Net.create(board, network, is_precise=weights.evaluator == IMPORTED)
