"""A `CellGame`'s `layout`: its board, and the ways to turn it. Also the ring of a sowing game."""

import itertools
import math
import numbers
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ...base.errors import InputError, brief
from ...jit.memory import Array
from ..board import Board, Cell, Permutation
from ..layout import BoardLayout

_NEAR = 0.15  # of the least distance between cells: so far may a rounded point be from its place
_WIDEST = 200  # times that distance
_MOST_PLACES_PER_CELL, _PACKED_COLUMNS = 16, 20
# As `symmetry.images` names them: what each does to (x, y), with y downward.
_NAMED_TURNS = {
    "same": ((1, 0), (0, 1)),
    "flipped": ((1, 0), (0, -1)),
    "rotated": ((-1, 0), (0, -1)),
    "mirrored": ((-1, 0), (0, 1)),
    "transposed": ((0, 1), (1, 0)),
    "transposed and rotated": ((0, -1), (-1, 0)),
    "turned left": ((0, 1), (-1, 0)),
    "turned right": ((0, -1), (1, 0)),
}


def layout_board(layout: Mapping[Any, Any], lines: Any) -> Board:
    """Evaluators still need a grid: it has a row for each y in use, and a column for each x."""
    names = [str(name) for name in layout]
    for name in names:
        if name.split() != [name]:
            raise InputError(f"a cell's name in `layout` must be one word, not '{brief(name)}'")
    if len({name.lower() for name in names}) < len(names):
        raise InputError("two names in `layout` differ only in their capitals; rename one")
    points = _points(layout)
    columns, rows = (np.unique(axis.round(2), return_inverse=True)[1] for axis in points.T)
    if (rows.max() + 1) * (columns.max() + 1) > _MOST_PLACES_PER_CELL * len(names):
        rows, columns = np.divmod(np.arange(len(names)), _PACKED_COLUMNS)
    cells = tuple(map(Cell, names, rows.tolist(), columns.tolist(), range(len(names))))
    drawn = BoardLayout(tuple(map(tuple, points.tolist())), tuple(_segments(names, lines)))
    return Board(int(rows.max()) + 1, int(columns.max()) + 1, cells, layout=drawn)


def _points(layout: Mapping[Any, Any]) -> Array:
    for name, point in layout.items():
        is_pair = isinstance(point, tuple | list | np.ndarray) and len(point) == 2
        if not (is_pair and all(isinstance(x, numbers.Real) and math.isfinite(x) for x in point)):
            raise InputError(f"`layout` must give {name} its (x, y), not {brief(repr(point))}")
    points = np.array(list(layout.values()), float) * (1, -1)
    points -= points.min(axis=0)
    if len(points) == 1:
        return points
    distances = _distances(points, points)
    np.fill_diagonal(distances, np.inf)
    if _WIDEST * distances.min() <= points.max():
        nearest = np.unravel_index(distances.argmin(), distances.shape)
        one, other = (list(layout)[index] for index in nearest)
        raise InputError(f"`layout` puts {one} and {other} in one place, or nearly; part them")
    return (points / distances.min()).round(3)


def _distances(points: Array, others: Array) -> Array:
    return np.linalg.norm(points[:, None] - others, axis=2)


def _segments(names: list[str], lines: Any) -> Iterator[tuple[int, int]]:
    """A line may pass through more than two cells."""
    for line in lines:
        if not isinstance(line, tuple | list) or len(line) < 2:
            raise InputError(
                f'each of `layout_lines` names two cells or more, as ("a1", "d1") does, but'
                f" {brief(repr(line))} does not"
            )
        if unknown := [name for name in line if str(name) not in names]:
            raise InputError(f"`layout_lines` names {unknown[0]!r}, which is not in `layout`")
        cells = [names.index(str(name)) for name in line]
        yield from itertools.pairwise(cells)


def layout_images(layout: BoardLayout) -> dict[str, Permutation]:
    """The ways to turn and mirror the points onto themselves. The identity comes first."""
    points = np.array(layout.points) - np.mean(layout.points, axis=0)
    candidates = [(name, np.array(turn).T) for name, turn in _NAMED_TURNS.items()]
    found: dict[Permutation, str] = {}
    for name, matrix in [*candidates, *_other_turns(points)]:
        distances = _distances(points @ matrix, points)
        if distances.min(axis=1).max() < _NEAR:
            found.setdefault(tuple(distances.argmin(axis=1).tolist()), name)
    return {name: image for image, name in found.items()}


def _other_turns(points: Array) -> Iterator[tuple[str, Array]]:
    """Those that take the outermost point to one as far out, as on a hexagon or a triangle.

    The points are first stretched to spread alike in every direction, since a regular shape is
    often given by whole coordinates, which squash or shear it.
    """
    if np.linalg.matrix_rank(points, tol=_NEAR) < 2:
        return
    stretch = np.linalg.cholesky(np.linalg.inv(np.cov(points.T)))
    x, y = (points @ stretch).T
    radii, angles = np.hypot(x, y), np.arctan2(y, x)
    first = angles[radii.argmax()]
    for last in sorted(angles[radii > 0.97 * radii.max()]):
        for angle, sign in (last - first, 1), (last + first, -1):
            cos, sin = math.cos(angle), math.sin(angle)
            matrix = stretch @ [[cos, sin], [-sign * sin, sign * cos]] @ np.linalg.inv(stretch)
            degrees = round(math.degrees(angle)) % 360
            yield f"turned by {degrees}" if sign > 0 else f"mirrored at {degrees // 2}", matrix


def ring_layout(size: int, has_stores: bool) -> BoardLayout:
    """Pits in two rows, anticlockwise. A side's last cell may be its store, at its right end."""
    pits, margin = (size // 2 - 1, 1) if has_stores else (size // 2, 0)
    near = [(margin + pit, 1.0) for pit in range(pits)]
    if has_stores:
        near.append((pits + 1, 0.5))
    right = pits - 1 + 2 * margin
    return BoardLayout((*near, *((right - x, 1 - y) for x, y in near)))
