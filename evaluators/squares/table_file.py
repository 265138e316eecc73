"""Reads a user's table of square values, from a text editor or a spreadsheet."""

import csv
import itertools
import re
from pathlib import Path

from ...base.errors import InputError, brief, error_context
from ...base.files import decode_stream, open_binary
from ...games.board import Board
from ...games.game import AnyGame, Grid
from ..evaluator import board_of
from .evaluator import Squares, from_grids, grid_shapes

_MAX_CHARACTERS = 1 << 20
_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]{1,2})?")
# What a spreadsheet saves for a formula that failed, such as #DIV/0! or #N/A. It is no comment.
_ERROR_CELL = r"#(?:[A-Z\u00a1\u00bf][A-Z/0]*[!?]|N/?[ABDV])(?=[\t\"',;]| +[-+0-9]|\s*$)"
# A cell that was meant as a number: such an error, or an accountant's negative, as (2) or 2-.
_BAD_NUMBER = re.compile(rf"{_ERROR_CELL}|\([0-9.,]{{1,3}}\)|[0-9.,]+-")
_COMMENT = re.compile(rf"(?!{_ERROR_CELL})#|//")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_TO_ASCII = str.maketrans({"\u2212": "-", "\u2013": "-", "\u00a0": " ", "|": " "})


def read_table(path: Path, game: AnyGame) -> Squares:
    board = board_of(game, "squares").visible
    with decode_stream(open_binary(path)) as stream:
        text = stream.read(_MAX_CHARACTERS + 1)
    with error_context(str(path)):
        if len(text) > _MAX_CHARACTERS or "\0" in text:
            raise InputError("this is neither a table of numbers nor a weights file")
        return from_grids(game, _split_into_grids(_numeric_rows(text), board))


def _cells(line: str, delimiter: str) -> list[str]:
    """Without the empty ones with which a spreadsheet pads its rows."""
    line = " ".join(line.split()) if delimiter == " " else line
    row = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
    cells = [cell.strip().strip("'") for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _numeric_rows(text: str) -> dict[int, list[float]]:
    """The rows, by line number. Titles and headings are left out."""
    lines = [_COMMENT.split(line)[0] for line in text.translate(_TO_ASCII).split("\n")]
    # A comma may be a decimal mark, so the delimiter is the one that gives the most numbers.
    tables = {delimiter: [_cells(line, delimiter) for line in lines] for delimiter in ";\t, "}
    delimiter = max(tables, key=lambda it: _fitness(tables[it]))
    width, rows = max(map(_count_numbers, tables[delimiter])), {}
    for number, cells in enumerate(tables[delimiter], 1):
        fields = list(itertools.dropwhile(lambda cell: not cell, cells))
        count = _count_numbers(fields) + len(list(filter(_BAD_NUMBER.fullmatch, fields)))
        is_as_wide = delimiter != " " and len(fields) >= width  # with spaces, a title may be too
        if 2 * count <= len(fields) and not (count and is_as_wide):
            continue
        for column, field in enumerate(fields, len(cells) - len(fields) + 1):
            if not _NUMBER.fullmatch(field):
                fault = f"'{brief(field)}' is not a number" if field else "a cell is empty"
                raise InputError(f"line {number}: {fault} (column {column})")
        rows[number] = fields
    if not rows:
        raise InputError("it holds no rows of numbers")
    _refuse_thousands_separators(rows)
    return {line: [float(field.replace(",", ".")) for field in row] for line, row in rows.items()}


def _fitness(table: list[list[str]]) -> tuple[int, int]:
    """The numbers in rows that have nothing else, and then all the numbers."""
    counts = [(_count_numbers(cells), len(cells)) for cells in table]
    return sum(count for count, width in counts if count == width), sum(it for it, _ in counts)


def _count_numbers(cells: list[str]) -> int:
    return len(list(filter(_NUMBER.fullmatch, cells)))


def _refuse_thousands_separators(rows: dict[int, list[str]]) -> None:
    """1,200 is a decimal only if a number such as 0,5 shows it, and none has a decimal point."""
    fields = [field for row in rows.values() for field in row]
    with_commas = [field for field in fields if "," in field]
    has_points = any("." in field for field in fields)
    if with_commas and (has_points or all(map(_THOUSANDS.fullmatch, with_commas))):
        for number, row in rows.items():
            if field := next(filter(_THOUSANDS.fullmatch, row), None):
                raise InputError(f"line {number}: '{field}' is ambiguous; use no thousands marks")


def _split_into_grids(lines: dict[int, list[float]], board: Board) -> list[Grid]:
    """A heading or an index column of consecutive numbers, as pandas writes, is left out."""
    first, *below = rows = list(lines.values())
    has_heading = bool(below) and _is_consecutive(first, 0, 1)
    if grids := _grids(rows, board):
        return grids
    if has_heading and (grids := _grids(below, board)) and len(first) >= len(grids[0][0]):
        return grids
    if has_heading and len(first) + 1 == len(below[0]):
        rows = [row[1:] for row in below]
    for number, row in zip(list(lines)[-len(rows) :], rows, strict=True):
        if len(row) != len(rows[0]):
            raise InputError(
                f"line {number} has {len(row)} numbers, but the first row has {len(rows[0])};"
                " start a line that is no row with #"
            )
    wanted = " or ".join(f"{height} rows of {width}" for height, width in grid_shapes(board))
    raise InputError(f"it has {len(rows)} rows of {len(rows[0])} numbers; this game needs {wanted}")


def _is_consecutive(numbers: list[float], *starts: int) -> bool:
    return any(numbers == list(range(start, start + len(numbers))) for start in starts)


def _grids(rows: list[list[float]], board: Board) -> list[Grid]:
    """The rows as grids, or an empty list if they do not fit the board."""
    counts, widths = {1, len(board.pieces), 2 * len(board.pieces)}, set(map(len, rows))
    for height, width in grid_shapes(board):
        grids = [rows[top : top + height] for top in range(0, len(rows), height)]
        if len(rows) % height or len(grids) not in counts:
            continue
        if widths == {width}:
            return list(grids)
        # Rows numbered from 1 are refused if the board's top row is not 1: they may be upside down.
        labels = [float(label) for label in board.row_labels[:height] if label.isdigit()]
        columns = [[row[0] for row in grid] for grid in grids]
        is_labelled = all(column == labels or _is_consecutive(column, 0) for column in columns)
        starts = (0, 1) if labels[:1] in ([], [1]) else (0,)
        is_indexed = _is_consecutive([row[0] for row in rows], *starts)
        if widths == {width + 1} and (is_labelled or is_indexed):
            return [[row[1:] for row in grid] for grid in grids]
    return []
