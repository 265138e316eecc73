"""How a `CellGame` is shown: the names of its cells, and which of them a move names."""

import collections
import dataclasses
import math
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np

from ..board import Board, Cell
from .inputs import has_counts
from .layouts import ring_layout
from .survey import CellSurvey, Played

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
        """The flat index of each cell that the move names. None of them if one is off the board.

        On a flat board such a number stands for no cell, as for a piece that comes from the hand.
        """
        items = move if isinstance(move, tuple) else (move + self.offsets[side],)
        axes = len(self.shape)
        if axes == 1:
            return [item for item in items[: self.cells] if 0 <= item < self.shape[0]]
        places = [
            items[start : start + axes][:: self.order]
            for start in range(0, self.cells * axes, axes)
        ]
        try:
            return [int(np.ravel_multi_index(place, self.shape)) for place in places]
        except ValueError:
            return []


def layout_text(names: Sequence[str], move: Any, cells: int) -> str:
    """Of a tuple that begins with so many cells: `a1-d1`, or `@d1` if the first is no cell."""
    words = [names[item] if 0 <= item < len(names) else "" for item in move[:cells]]
    text = "-".join([*words, *map(str, move[cells:])]).rstrip("-")
    return f"@{text[1:]}" if text.startswith("-") else text or "pass"


def with_pits(
    board: Board, found: CellSurvey, coordinates: Coordinates, played: Sequence[Played]
) -> Board:
    """A row whose halves belong to the two sides becomes a ring, as in a sowing game.

    A cell that no move names is a store, of the side that most often adds to it.
    """
    size = len(board.cells)
    named = {index for it in played for index in coordinates.indices(it.move, it.side)}
    unnamed = sorted(set(range(size)) - named)
    half_turn = tuple((index + size // 2) % size for index in range(size))
    if not board.layout and board.rows == 1 and size > 4 and found.view == half_turn:
        look = "pits" if board.look == "plain" and has_counts(found) else board.look
        ring = ring_layout(size, has_stores=unnamed == [size // 2 - 1, size - 1])
        board = dataclasses.replace(board, layout=ring, look=look, column_labels=())
    if not (board.layout and board.look == "pits" and len(unnamed) == 2):
        return board
    lead = sum((it.after - it.before) * (-1 if it.side else 1) for it in played)
    stores = tuple((cell, 0 if np.asarray(lead)[cell] > 0 else 1) for cell in unnamed)
    return dataclasses.replace(board, layout=board.layout._replace(stores=stores))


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
