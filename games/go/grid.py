"""The names of the points, and where handicap stones go."""

import functools

from ...base.errors import InputError
from ..board import Board, Cell
from .bitboards import WORDS, point_at

LETTERS = "abcdefghjklmnopqrst"  # no i


class Grid(Board):
    words = WORDS  # whatever the size, so that all sizes share their compiled code


@functools.cache
def grid(size: int) -> Board:
    rows = range(size - 1, -1, -1)
    cells = tuple(
        Cell(f"{LETTERS[column]}{row + 1}", size - 1 - row, column, point_at(column, row))
        for row in rows
        for column in range(size)
    )
    return Grid(
        size,
        size,
        cells,
        symmetry="all",
        look="lines",
        row_labels=tuple(str(row + 1) for row in rows),
        column_labels=tuple(LETTERS[:size]),
    )


def max_handicap(size: int) -> int:
    """How many stones have fixed places."""
    if size < 7:
        return 0
    return 9 if size % 2 and size > 7 else 4


def handicap_points(size: int, count: int) -> list[int]:
    """The fixed places, as GTP defines them."""
    if not 2 <= count <= max_handicap(size):
        allowed = f"2 to {max_handicap(size)} stones" if max_handicap(size) else "no fixed handicap"
        raise InputError(f"a {size}x{size} board takes {allowed}, not {count}")
    low = 3 if size >= 12 else 2
    middle, high = size // 2, size - 1 - low
    corners = [(low, low), (high, high), (low, high), (high, low)]
    sides = [(low, middle), (high, middle), (middle, low), (middle, high)]
    places = [*corners, *sides, (middle, middle)][:count]
    if count in (5, 7):
        places[-1] = middle, middle
    return [point_at(column, row) for column, row in places]


def free_handicap_points(size: int, count: int) -> list[int]:
    """The fixed places, then each stone as far as it can be from the others and from the edge."""
    if not 2 <= count < size * size:
        raise InputError(f"a {size}x{size} board takes 2 to {size * size - 1} stones, not {count}")
    fixed = min(count, max_handicap(size))
    chosen = handicap_points(size, fixed) if fixed else []
    cells = grid(size).by_bit
    # The squared distance to the nearest stone, or to the point's mirror image beyond the edge.
    room = {
        point: min(cell.row, cell.column, size - 1 - cell.row, size - 1 - cell.column) ** 2 * 4
        for point, cell in cells.items()
    }
    for index in range(count):
        if index >= fixed:
            chosen.append(max(room, key=room.__getitem__))
        stone = cells[chosen[index]]
        del room[stone.bit]
        for point in room:
            gap = (cells[point].row - stone.row) ** 2 + (cells[point].column - stone.column) ** 2
            room[point] = min(room[point], gap)
    return chosen
