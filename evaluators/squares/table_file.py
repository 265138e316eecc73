"""Reads a user's table of square values, from a text editor or a spreadsheet."""

import csv
import itertools
import re
from pathlib import Path

from ...base.errors import InputError, brief
from ...base.files import open_text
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
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_TO_ASCII = str.maketrans({"\u2212": "-", "\u2013": "-", "\u00a0": " ", "|": " "})


def read_table(path: Path, game: AnyGame) -> Squares:
    board = board_of(game, "squares")
    with open_text(path) as stream:
        text = stream.read(_MAX_CHARACTERS + 1)
    try:
        if len(text) > _MAX_CHARACTERS or "\0" in text:
            raise InputError("this is neither a table of numbers nor a weights file")
        return from_grids(game, _split_into_grids(_numeric_rows(text), board))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _fields(line: str) -> list[str]:
    """A line's cells, without its comment. A comma may be a separator or a decimal mark."""
    line = re.split(rf"(?!{_ERROR_CELL})#|//", line.translate(_TO_ASCII))[0].strip()
    words = line.split()
    if ";" in line:
        fields = line.split(";")
    elif "," in line and (len(words) == 1 or '"' in line or re.search(r",\s|\s,|,.*,\S*,", line)):
        is_spaced = len(words) > 1 and all(_NUMBER.fullmatch(w) and w[-1] != "," for w in words)
        fields = words if is_spaced else next(csv.reader([line[:10_000]], skipinitialspace=True))
    else:
        fields = words
    fields = [field.strip().strip("\"'").strip() for field in fields]
    while fields and not fields[-1]:  # a spreadsheet pads its rows
        fields.pop()
    return fields


def _numeric_rows(text: str) -> dict[int, list[float]]:
    """The rows, by line number. A line that is mostly words is a title or a heading."""
    rows = {}
    for number, line in enumerate(text.split("\n"), 1):
        cells = _fields(line)
        fields = list(itertools.dropwhile(lambda cell: not cell, cells))
        invalid = [field for field in fields if not _NUMBER.fullmatch(field)]
        is_row = len(fields) > 2 and any(_BAD_NUMBER.fullmatch(field) for field in invalid)
        if 2 * len(invalid) >= len(fields) and not is_row:
            continue
        if invalid:
            fault = f"'{brief(invalid[0])}' is not a number" if invalid[0] else "a cell is empty"
            column = cells.index(invalid[0], len(cells) - len(fields)) + 1
            raise InputError(f"line {number}: {fault} (column {column})")
        rows[number] = fields
    if not rows:
        raise InputError("it holds no rows of numbers")
    _refuse_thousands_separators(rows)
    return {line: [float(field.replace(",", ".")) for field in row] for line, row in rows.items()}


def _refuse_thousands_separators(rows: dict[int, list[str]]) -> None:
    """1,200 is read as a decimal, which cannot be right if other numbers have a decimal point."""
    if {".", ","} <= {mark for row in rows.values() for field in row for mark in field}:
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
