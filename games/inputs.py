"""A position as a model's inputs: 0 or 1 for each (owner, piece, cell) as the mover sees the board.

The mover's pieces come first. Nets, data sets and `State.inputs` all number them this way.
"""

import functools

import numpy as np

from ..base.errors import InputError
from ..jit.memory import Array
from .board import Board
from .game import AnyGame


def input_count(board: Board) -> int:
    return 2 * len(board.pieces) * len(board.cells)


def input_numbers(board: Board, missing: int = 0) -> Array:
    """[side to move, word of the planes, bit]: that piece's input, or else `missing`."""
    pieces, cells = len(board.pieces), len(board.cells)
    numbers = np.full((2, 2 * pieces * board.words, 64), missing)
    for mover in (0, 1):
        for cell, viewed in zip(board.cells, board.view(mover), strict=True):
            for side, piece in np.ndindex(2, pieces):
                kind = (side ^ mover) * pieces + piece
                numbers[mover][board.locate(side, piece, cell)] = kind * cells + viewed
    return numbers


def inputs_of(game: AnyGame, planes: Array, sides: Array) -> Array:
    """float32 [position, input], from uint64 [position, word] and each position's side to move."""
    places = _bit_places(game)
    bits = np.unpackbits(planes.astype("<u8").view(np.uint8), axis=1, bitorder="little")
    inputs = np.empty((len(planes), places.shape[1]), np.float32)
    for side in 0, 1:
        inputs[sides == side] = bits[sides == side][:, places[side]]
    return inputs


def input_board(game: AnyGame) -> Board:
    if game.board is None:
        raise InputError(f"a model's inputs are the cells of a board, and {game.name} has none")
    return game.board


@functools.lru_cache(maxsize=64)
def _bit_places(game: AnyGame) -> Array:
    """[side to move, input]: its bit among all of the planes'."""
    board = input_board(game)
    numbers = input_numbers(board, missing=input_count(board)).reshape(2, -1)
    return np.argsort(numbers)[:, : input_count(board)]
