"""How a `CellGame` is shown: the names of its cells, and which of them a move names."""

import collections
import math
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np

from ..board import Board, Cell
from .survey import Played

_USUAL_SHARE = 0.8  # of the moves must change the cells that they name; a pass names none
_LONGEST_ROW = 20


def blank_board(shape: tuple[int, ...]) -> Board:
    """As numpy prints the array: row 0 is on top, and layers lie below one another."""
    size = math.prod(shape)
    if len(shape) == 1:
        columns = min(size, _LONGEST_ROW)
        cells = tuple(Cell(str(index), *divmod(index, columns), index) for index in range(size))
        rows = math.ceil(size / columns)
        down = tuple(str(row * columns) for row in range(rows)) if rows > 1 else ()
        across = tuple(map(str, range(columns)))
        return Board(rows, columns, cells, row_labels=down, column_labels=across)
    rows, columns = size // shape[-1], shape[-1]
    letters = tuple(map(_column_name, range(columns)))
    numbers = tuple(str(row + 1) for row in range(rows))
    cells = tuple(
        Cell(letters[column] + numbers[row], row, column, row * columns + column)
        for row, column in np.ndindex(rows, columns)
    )
    return Board(rows, columns, cells, row_labels=numbers, column_labels=letters)


def _column_name(column: int) -> str:
    """After z comes aa."""
    rounds, letter = divmod(column, 26)
    prefix = ascii_lowercase[rounds - 1] if rounds else ""
    return prefix + ascii_lowercase[letter]


class Coordinates(NamedTuple):
    """A move begins with so many `cells`, each given by one number for each axis of `shape`."""

    shape: tuple[int, ...]
    cells: int = 0
    order: int = 1  # -1 if the column comes before the row
    offsets: tuple[int, ...] = (0, 0)  # by side: moves may count from 1, or from a side's own pits

    def indices(self, move: Any, side: int) -> list[int]:
        """The flat index of each cell that the move names. None of them if one is off the board."""
        items = move if isinstance(move, tuple) else (move + self.offsets[side],)
        axes = len(self.shape)
        places = [
            items[start : start + axes][:: self.order]
            for start in range(0, self.cells * axes, axes)
        ]
        try:
            return [int(np.ravel_multi_index(place, self.shape)) for place in places]
        except ValueError:
            return []


def find_coordinates(shape: tuple[int, ...], played: Sequence[Played]) -> Coordinates:
    """The first reading by which moves name cells that they change."""
    sample = played[:: 1 + len(played) // 200]
    for reading in _readings(shape, sample) if sample else ():
        hits = [it for it in sample if _changes_what_it_names(it, reading)]
        if len(hits) >= _USUAL_SHARE * len(sample):
            return reading
    return Coordinates(shape)


def _changes_what_it_names(played: Played, reading: Coordinates) -> bool:
    named = reading.indices(played.move, played.side)
    return bool(named) and bool((played.before != played.after)[named].all())


def _readings(shape: tuple[int, ...], played: Sequence[Played]) -> Iterator[Coordinates]:
    flat, move = (math.prod(shape),), played[0].move
    if not isinstance(move, tuple):
        yield Coordinates(flat, 1, offsets=(_offset(played, 0), _offset(played, 1)))
        return
    for axes in shape, flat:
        for cells in range(len(move) // len(axes), 0, -1):
            yield Coordinates(axes, cells)
            yield Coordinates(axes, cells, -1)


def _offset(played: Sequence[Played], side: int) -> int:
    """From a move's number to the cell that it most often changes, and best of all empties."""
    votes: collections.Counter[int] = collections.Counter({0: 1})
    for before, mover, move, after in played:
        if mover == side and not isinstance(move, tuple):
            for cell in np.flatnonzero(before != after).tolist():
                votes[cell - move] += 3 if after[cell] == 0 else 2
    return votes.most_common(1)[0][0]
