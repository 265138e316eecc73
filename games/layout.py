"""Where cells are drawn on a board that is no grid, and that drawing as text."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

Point = tuple[float, float]
Run = tuple[str, int | None]  # characters, and the cell that they show, if any


class BoardLayout(NamedTuple):
    """A point is (x, y) from the top left, and the nearest two are 1 apart. Cells go by index."""

    points: tuple[Point, ...]
    lines: tuple[tuple[int, int], ...] = ()
    stores: tuple[tuple[int, int], ...] = ()  # in a sowing game, each store and its side

    @property
    def size(self) -> Point:
        """The largest x and y."""
        return max(x for x, _ in self.points), max(y for _, y in self.points)

    def turned(self) -> "BoardLayout":
        """As seen from the other end."""
        right, bottom = self.size
        return self._replace(points=tuple((right - x, bottom - y) for x, y in self.points))

    def runs(self, labels: Sequence[str], width: int = 0) -> list[list[Run]]:
        """Lines of text with each cell's label, which gets room for at least `width` characters."""
        width = max(width, *map(len, labels))
        places = self._places(width)
        columns, rows = (max(axis) + 1 for axis in zip(*places, strict=True))
        canvas: list[list[Run]] = [[(" ", None)] * (columns + width - 1) for _ in range(rows)]
        for first, second in self.lines:
            for column, row, stroke in _strokes(places[first], places[second]):
                place = column + (width - 1) // 2
                is_crossing = {canvas[row][place][0], stroke} == {"/", "\\"}
                canvas[row][place] = "X" if is_crossing else stroke, None
        for cell, ((column, row), label) in enumerate(zip(places, labels, strict=True)):
            start = column + (width - len(label)) // 2
            canvas[row][start : start + len(label)] = [(letter, cell) for letter in label]
        return [
            [
                ("".join(letter for letter, _ in run), cell)
                for cell, run in itertools.groupby(line, key=lambda it: it[1])
            ]
            for line in canvas
        ]

    def text(self, labels: Sequence[str], width: int = 0) -> list[str]:
        return ["".join(text for text, _ in line) for line in self.runs(labels, width)]

    def _places(self, width: int) -> list[tuple[int, int]]:
        """Each cell's column and row among the characters."""
        heights = sorted({round(y, 2) for _, y in self.points})
        step = max(min((b - a for a, b in itertools.pairwise(heights)), default=1), 0.5)
        rows_per_step = 2 if self.lines and step > 0.6 else 1  # room for a stroke between cells
        across = max(4, 2 * math.ceil(0.6 * width))
        return [
            (math.floor(x * across + 0.5), math.floor(y / step * rows_per_step + 0.5))
            for x, y in self.points
        ]


def _strokes(start: tuple[int, int], end: tuple[int, int]) -> list[tuple[int, int, str]]:
    """The column, row and character of each step between two places."""
    across, down = end[0] - start[0], end[1] - start[1]
    if abs(across) > 4 * abs(down):
        stroke, steps = "-", abs(across)
    elif 2 * abs(across) < abs(down):
        stroke, steps = "|", abs(down)
    else:
        stroke, steps = "\\" if across * down > 0 else "/", abs(down)
    return [
        (start[0] + round(across * step / steps), start[1] + round(down * step / steps), stroke)
        for step in range(1, steps)
    ]
