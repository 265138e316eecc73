"""Makes a `CellGame`'s variables inputs of the evaluators, as further cells of its board.

A count is a thermometer: a row of cells, of which so many are marked. A wide one has two, for its
high and its low digit. A variable that names a cell has a copy of the board, with one mark. So the
board's symmetries and the second player's view only permute these cells, as they do the others.

A policy net has a plane for each variable instead, which every cell then sees.
"""

import dataclasses
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...jit.memory import Array
from ..board import Board, Cell, Permutation
from .survey import CellSurvey

_MOST_LEVELS, _LEVELS_IN_ALL = 16, 128  # of one digit, and of all the numbers' high digits


class Digit(NamedTuple):
    """It marks `(number - low) >> shift & mask` of its cells, or all of them."""

    place: int  # among the numbers
    low: int
    shift: int
    mask: int
    first: int  # of its cells
    levels: int


class Marks(NamedTuple):
    """The cells that stand for the variables. They are counted from 0 here."""

    digits: list[Digit]
    copies: dict[tuple[int, ...], int]  # for numbers that name a cell: the first of their cells
    owners: list[int | None]  # of each cell; None where it is the mover
    partners: list[int]  # each cell's counterpart for the other side, or itself


def plan_marks(found: CellSurvey) -> Marks:
    roles, size = found.roles, len(found.view)
    partner = _partners(found)
    owner = {pair[side]: side for pair in roles.pairs for side in (0, 1)}
    marks, spans = Marks([], {}, [], []), dict[int, range]()
    counts = [it for it in range(len(found.ranges)) if not any(it in cell for cell in roles.cells)]
    most_levels = min(_MOST_LEVELS, _LEVELS_IN_ALL // max(len(counts), 1))

    def add(place: int, count: int) -> int:
        first = len(marks.owners)
        # Where the sides are not alike, the plane tells a net who is to move.
        marks.owners.extend([owner.get(place) if found.view_name else 0] * count)
        spans[place] = range(spans[place].start if place in spans else first, first + count)
        return first

    for places in roles.cells:
        marks.copies[places] = add(places[0], size)
    for place in counts:
        low, high = found.ranges[place]
        other_low, other_high = found.ranges[partner.get(place, place)]
        low, high = min(low, other_low), max(high, other_high)
        for shift, mask, levels in _digits(high - low, most_levels):
            marks.digits.append(Digit(place, low, shift, mask, add(place, levels), levels))
    for place, span in spans.items():
        marks.partners.extend(spans.get(partner.get(place, place), span))
    return marks


def _digits(span: int, most_levels: int) -> Iterator[tuple[int, int, int]]:
    """Each one's shift, mask and levels. Good play may go further than random play did."""
    if span < most_levels:
        yield 0, -1, min(span + span // 2 + 1, most_levels)
        return
    shift = (span // most_levels).bit_length()
    yield shift, -1, most_levels
    bits = min(shift, most_levels.bit_length() - 1)
    yield shift - bits, (1 << bits) - 1, (1 << bits) - 1


def with_marks(board: Board, marks: Marks, first_bit: int) -> Board:
    """`board` has its symmetries and its view as permutations, and the marks' kind of piece."""
    size, count = len(board.cells), len(marks.owners)

    def extended(image: Permutation, swaps_sides: bool) -> Permutation:
        targets = np.array(marks.partners if swaps_sides else range(count))
        for first in marks.copies.values():
            targets[first : first + size] = targets[first] + np.array(image)
        return (*image, *(size + targets).tolist())

    cells = [
        Cell(f"(variables {n})", board.rows + n // board.columns, n % board.columns, first_bit + n)
        for n in range(count)
    ]
    return dataclasses.replace(
        board,
        rows=board.rows + math.ceil(count / board.columns),
        cells=(*board.cells, *cells),
        symmetry=tuple(extended(image, False) for image in board.symmetries),
        second_view=extended(board.view(1), True),
        variable_cells=count,
    )


def copy_table(marks: Marks, shape: tuple[int, ...]) -> Array:
    """For compiled code. Of each copy: its first cell, its first place, and its axes' lengths."""
    table = np.zeros((len(marks.copies), 2 + len(shape)), int)
    for row, (places, first) in zip(table, marks.copies.items(), strict=True):
        axes = shape if len(places) > 1 else (math.prod(shape),)
        row[: 2 + len(axes)] = first, places[0], *axes
    return table


def plane_table(marks: Marks, found: CellSurvey) -> Array:
    """For a policy net, a row for each count and then each copy.

    It has the place of the number, the least value seen and the range; and for each side to move,
    the plane, since the mover's variable of a pair comes first.
    """
    lows = {digit.place: digit.low for digit in marks.digits}
    places = [*lows, *(named[0] for named in marks.copies)]
    partner, rows = _partners(found), []
    for plane, place in enumerate(places):
        low, other = lows.get(place, 0), partner.get(place, place)
        span = max(found.ranges[place][1] - low, found.ranges[other][1] - low, 1)
        rows.append((place, low, min(span, 2**62), plane, places.index(other)))
    return np.array(rows, int)


def _partners(found: CellSurvey) -> dict[int, int]:
    pairs = found.roles.pairs if found.view_name else ()
    return dict(pairs) | {second: first for first, second in pairs}
