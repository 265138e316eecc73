"""Weighted squares: each piece is worth what a table says for its cell."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...base.errors import InputError
from ...games.board import Board
from ...games.game import AnyGame, Grid, Position
from ...jit.bits import as_words, signed
from ...jit.memory import Array
from ...jit.struct import Static
from ..evaluator import MAX_EVALUATION, Evaluator, board_of

if TYPE_CHECKING:
    from ..weights import Weights

FAMILY = "squares"


class Squares(Evaluator):
    values: Array  # [stage, piece, cell] in hundredths, as the first player sees the board
    # [word of the planes, byte of it, that byte's value]: the first player's lead from those cells.
    # With two stages, the ending's sum is packed into the upper 32 bits.
    sums: Array
    is_tapered: int

    def evaluate(self, game: AnyGame, pos: Position) -> int:
        lead = 0
        for index, word in enumerate(as_words(game.planes(pos))):
            for byte in range(8):
                lead += int(self.sums[index, byte, (word >> (8 * byte)) & 255])
        if game.side(pos):
            lead = -lead
        if not self.is_tapered:
            return lead
        # Adding half of the lower field undoes the borrow of a negative opening score.
        ending = (lead + (1 << 31)) >> 32
        opening = signed(lead - (ending << 32))
        return opening + (ending - opening) * game.phase(pos) // max(game.phases - 1, 1)


def material(game: AnyGame) -> Squares:
    board = board_of(game, "material").visible
    return from_grids(game, [[[1.0] * board.columns] * board.rows])


def from_grids(game: AnyGame, grids: Sequence[Grid]) -> Squares:
    """`grids` is one grid, which is multiplied by each piece's value, or one for each piece.

    For a tapered evaluation it is the opening's grids for each piece, and then the ending's.
    """
    board = board_of(game, "squares")
    cells = np.array([_by_cell(board, grid) for grid in grids])
    if len(grids) == 1:
        cells = np.array([piece.value * cells[0] for piece in board.pieces])
    elif board.variable_cells:  # their kind of piece has no grid
        cells = cells.reshape(-1, len(board.visible.pieces), len(board.cells))
        cells = np.pad(cells, [(0, 0), (0, 1), (0, 0)])
    values = np.rint(100 * cells.reshape(-1, len(board.pieces), len(board.cells)))
    return _from_values(board, values)


def from_weights(weights: "Weights", game: AnyGame) -> Squares:
    board = board_of(game, "squares")
    values = weights.array("values", np.int64, (None, len(board.pieces), len(board.cells)))
    if len(values) not in (1, 2):
        raise InputError(f"it has {len(values)} stages, not 1 or 2")
    return _from_values(board, values)


def grid_shapes(board: Board) -> list[tuple[int, int]]:
    """Rows and columns of: the whole board, its top-left quarter, and its playable cells."""
    board = board.visible
    shapes = [(board.rows, board.columns), (-(-board.rows // 2), -(-board.columns // 2))]
    if len(board.cells) % board.rows == 0:
        shapes.append((board.rows, len(board.cells) // board.rows))
    return list(dict.fromkeys(shapes))


def _by_cell(board: Board, grid: Grid) -> list[float]:
    if board.variable_cells:
        return [*_by_cell(board.visible, grid), *[0.0] * board.variable_cells]
    shape = len(grid), len(grid[0])
    if shape == (board.rows, board.columns):
        return [grid[cell.row][cell.column] for cell in board.cells]
    if shape == grid_shapes(board)[1]:
        return [
            grid[min(row, board.rows - 1 - row)][min(column, board.columns - 1 - column)]
            for _, row, column, _ in board.cells
        ]
    as_drawn = sorted(board.cells, key=lambda cell: (cell.row, cell.column))
    values = dict(zip(as_drawn, (value for row in grid for value in row), strict=True))
    return [values[cell] for cell in board.cells]


def _from_values(board: Board, values: Array) -> Squares:
    if not np.abs(values, dtype=float).max(axis=1).sum(axis=1).max() <= MAX_EVALUATION:
        raise InputError(f"the values add up to over {MAX_EVALUATION // 100:,}; scale them down")
    values, is_tapered = values.astype(np.int64), len(values) == 2
    packed = values[0] + (values[1] << 32) if is_tapered else values[0]
    by_bit = np.zeros((2 * len(board.pieces) * board.words, 64), np.int64)
    for side, sign in (0, 1), (1, -1):
        for cell, viewed in zip(board.cells, board.view(side), strict=True):
            for piece in range(len(board.pieces)):
                by_bit[board.locate(side, piece, cell)] = sign * packed[piece, viewed]
    bits_of_byte = (np.arange(256) >> np.arange(8)[:, None]) & 1
    sums = by_bit.reshape(-1, 8, 8) @ bits_of_byte
    return Squares(values, sums if is_tapered else sums.astype(np.int32), Static(is_tapered))
