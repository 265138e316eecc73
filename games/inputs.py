"""A position as a model's inputs: 0 or 1 for each (owner, piece, cell) as the mover sees the board.

The mover's pieces come first. Nets, data sets and `State.inputs` all number them this way.
"""

import functools
from collections.abc import Callable
from typing import Self

import numpy as np

from ..base.errors import InputError
from ..jit.bits import as_words, lowest
from ..jit.memory import Array, zeros
from .board import Board, input_board
from .game import AnyGame, Position
from .rules import HEAD, PatientCall, Words, rules_of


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
    inputs = np.empty((len(planes), places.shape[1]), np.float32)
    for side in 0, 1:
        words = planes[sides == side].astype("<u8")
        bits = np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
        inputs[sides == side] = bits.take(places[side], axis=1)  # quicker than indexing
    return inputs


@functools.lru_cache(maxsize=64)
def _bit_places(game: AnyGame) -> Array:
    """[side to move, input]: its bit among all of the planes'."""
    board = input_board(game)
    numbers = input_numbers(board, missing=input_count(board)).reshape(2, -1)
    return np.argsort(numbers)[:, : input_count(board)]


def _spread(game: AnyGame, places: Array, values: Array, out: Array, pos: Position) -> None:
    for index in range(len(out)):
        out[index] = 0
    first = game.side(pos) * (len(places) // 2)
    for word in as_words(game.planes(pos)):
        left = word
        while left:
            index = first + lowest(left)
            if places[index] >= 0:
                out[places[index]] = values[index]
            left &= left - 1
        first += 64


class Spreader:
    """Makes an array of one position, by one compiled call.

    `bind(out)` gives that call, for one thread. It writes the flat `out`, and takes `pos` last.
    """

    def __init__(
        self, game: AnyGame, shape: tuple[int, ...], bind: Callable[[Array], PatientCall]
    ) -> None:
        self._game, self._shape, self._bind = game, shape, bind
        self._words = len(game.start())
        self._position_words = slice(HEAD, HEAD + self._words)
        self._idle = [self._new_lane()]  # one for each thread, as in `Rules`
        self.call = self._idle[0][0]

    @classmethod
    def of_pieces(cls, game: AnyGame, shape: tuple[int, ...], places: Array, values: Array) -> Self:
        """`places` and `values` are [side to move, word of the planes, bit]: where that piece goes
        in the flat array, or -1 for nowhere, and the number that stands for it.
        """
        start, tables = game.start(), (places.ravel(), values.astype(np.float32).ravel())
        if len(game.planes(start)) != places.shape[1]:
            raise InputError(f"planes() must return {places.shape[1]} bitboards, to fit the board")
        return cls(game, shape, lambda out: PatientCall(_spread, game, *tables, out, start))

    def _new_lane(self) -> tuple[PatientCall, memoryview, Array]:
        out = zeros(self._shape, np.float32)
        call = self._bind(out.ravel())
        return call, call.last_words(self._words), out

    def array(self, row: Words) -> Array:
        """A new one, of float32."""
        try:
            lane = self._idle.pop()
        except IndexError:
            lane = self._new_lane()
        try:
            call, position, out = lane
            position[:] = row[self._position_words]
            if call.run_if_compiled() is None:
                call.run_uncompiled(rules_of(self._game).position_in(row))
            return out.copy()
        finally:
            self._idle.append(lane)


@functools.lru_cache(maxsize=64)
def input_spreader(game: AnyGame) -> Spreader:
    board = input_board(game)
    numbers = input_numbers(board, missing=-1)
    return Spreader.of_pieces(game, (input_count(board),), numbers, np.ones_like(numbers))


@functools.lru_cache(maxsize=64)
def cell_spreader(game: AnyGame) -> Spreader:
    """[row, column] as drawn: k for the first player's k-th kind of piece, -k for the second's."""
    if not (board := game.board):
        raise InputError(f"{game.name} has no `board`, and so no cells; read `state.position`")
    places = np.full((2, 2 * len(board.pieces) * board.words, 64), -1)
    values = np.zeros_like(places)
    for cell in board.cells:
        for side, piece in np.ndindex(2, len(board.pieces)):
            word, bit = board.locate(side, piece, cell)
            places[:, word, bit] = cell.row * board.columns + cell.column
            values[:, word, bit] = -(piece + 1) if side else piece + 1
    return Spreader.of_pieces(game, (board.rows, board.columns), places, values)
