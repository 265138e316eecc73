"""A variant's board and pieces, the patterns of `regression`, and the tables of `squares`."""

import dataclasses
from string import ascii_lowercase

from ..board import Board, Cell, Piece
from ..game import Grid
from .bitboards import bit_at
from .variants import Variant

# By the board's size: a man's bonus on each row, from the far one to its own back row.
_ROW_BONUSES = {
    8: (0, 0.2, 0.1, 0.05, 0.03, 0.01, 0, 0.08),
    10: (0, 0.4, 0.2, 0.08, 0.04, 0.03, 0.02, 0.01, 0, 0.05),
}


def new_board(rules: Variant) -> Board:
    """The first player is at the bottom. The cells are in the order of their numbers."""
    size, lines = int(rules.size), range(rules.size)
    places = [(row, column) for row in lines for column in lines if (row + column) % 2]
    if rules.sides[0] == "black":  # the numbers begin on Black's side
        places.reverse()
    cells = [Cell(str(number), *it, bit_at(*it)) for number, it in enumerate(places, 1)]
    colours = "".join(side[0] for side in rules.sides)
    king = Piece("king", colours.upper(), 3.0 if rules.kings_fly else 1.3, figure="⛃")
    pieces = Piece("man", colours), king
    board = Board(size, size, tuple(cells), pieces, look="chequered", second_view="rotated")
    if rules.notation == "numeric":
        return board
    files, ranks = tuple(ascii_lowercase[:size]), tuple(str(size - row) for row in lines)
    named = tuple(cell._replace(name=files[cell.column] + ranks[cell.row]) for cell in cells)
    return dataclasses.replace(board, cells=named, row_labels=ranks, column_labels=files)


def centre_tables(rules: Variant, board: Board) -> list[Grid]:
    """Bonuses for men in the centre, near promotion and on their own back row.

    A flying king belongs on the long diagonal, and any other in the centre.
    """
    lines, last, value = range(board.rows), board.rows - 1, board.pieces[1].value

    def centre(line: int) -> float:
        return 0.015 * min(line, last - line)

    def king(row: int, column: int) -> float:
        if rules.kings_fly:
            return value + 0.1 if row + column == last else value
        return value + centre(row) + centre(column)

    men = [[1 + bonus + centre(column) for column in lines] for bonus in _ROW_BONUSES[board.rows]]
    return [men, [[king(row, column) for column in lines] for row in lines]]


def block_patterns(board: Board) -> list[list[str]]:
    """Overlapping blocks of four rows and four columns."""
    spans = [range(first, first + 4) for first in range(0, board.rows - 2, 2)]
    cells = sorted(board.cells, key=lambda cell: cell.bit)
    return [
        [cell.name for cell in cells if cell.row in rows and cell.column in columns]
        for rows in spans
        for columns in spans
    ]


def draw_numbers(board: Board, picture: str) -> str:
    """The picture of a position, and beside it the squares' numbers."""
    rows, cells = picture.split("\n"), sorted(board.cells, key=lambda cell: cell.bit)
    for row, line in enumerate(rows):
        numbers = "  ".join(f"{cell.name:>2}" for cell in cells if cell.row == row)
        rows[row] = line.ljust(2 * board.columns + (6 if row % 2 else 8)) + numbers
    return "\n".join(rows)
