"""Takes a `CellGame`'s move apart, for a policy net: the cells that it names, and the rest."""

import math

import numpy as np

from ...jit.memory import Array
from ...jit.packed import unpack_item
from ..actions import NO_CELL, MoveReader, fitting_variants
from ..board import input_board
from ..checks.trials import random_turns
from ..game import AnyGame, Position
from .notation import Coordinates

_SURVEYED_TURNS = 400
_NOTHING = 128  # an item from here up stands for "none", as 255 often does


class ItemReader(MoveReader):
    """Of a tuple, whose items are the move's bytes."""

    lengths: Array = None  # of the board's axes, in the order in which a move names them
    strides: Array = None
    radices: Array = None  # of the items after the cells

    def parts(self, game: AnyGame, pos: Position, move: int) -> tuple[int, int, int]:
        variant, first = 0, self.cells * len(self.lengths)
        for index in range(len(self.radices)):
            radix = int(self.radices[index])
            variant = variant * radix + min((move >> (8 * (first + index))) & 255, radix - 1)
        if self.cells == 0:
            return 0, 0, variant
        origin, target = self.cell(move, 0), self.cell(move, self.cells - 1)
        if origin == NO_CELL or target == NO_CELL:  # a piece enters the board, or leaves it
            origin = target = max(origin, target)
        return origin, target, variant

    def cell(self, move: int, which: int) -> int:
        index = 0
        for axis in range(len(self.lengths)):
            item = (move >> (8 * (which * len(self.lengths) + axis))) & 255
            if item >= self.lengths[axis]:
                return NO_CELL
            index += item * int(self.strides[axis])
        return index


class OffsetReader(MoveReader):
    """Of an integer that names a cell."""

    offsets: tuple[int, ...] = (0, 0)  # by side
    size: int = 0

    def parts(self, game: AnyGame, pos: Position, move: int) -> tuple[int, int, int]:
        cell = unpack_item(move, 0) + (self.offsets[1] if game.side(pos) else self.offsets[0])
        return 0, cell if 0 <= cell < self.size else NO_CELL, 0


def cell_readers(game: AnyGame, coordinates: Coordinates) -> list[MoveReader]:
    shape, cells = coordinates.shape, min(coordinates.cells, 2)
    turns = random_turns(game, _SURVEYED_TURNS)
    moves = [unpack_item(move, 0) for move in {move for turn in turns for move in turn.moves}]
    if not moves or not isinstance(moves[0], tuple):
        return [OffsetReader(1, 1, coordinates.offsets, math.prod(shape))] if cells else []
    rest = np.array(moves)[:, cells * len(shape) :]
    radices = np.where(rest < _NOTHING, rest, 0).max(axis=0) + 2  # one spare, for the unseen
    variants = fitting_variants(input_board(game), cells, math.prod(radices.tolist()))
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    lengths, steps = (np.array(it[:: coordinates.order]) for it in (shape, strides))
    return [ItemReader(cells, variants, lengths, steps, radices)]
