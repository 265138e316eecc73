"""Turns a `CellGame`'s values into kinds of piece, each with a plane for either side.

A value that is no side's, such as a count of seeds, must still lie in one side's plane. It goes
where the second player's view then sees the same as the first player's would.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...jit.bits import U64
from ..board import Piece
from .survey import CellSurvey

_MOST_WORDS = 128  # of all planes; with more kinds than fit, neighbouring values share one
_FEWEST_COUNTS = 7  # with so many different values, they are taken for counts
_LEAST, _MOST = -128, 127


class PieceKind(NamedTuple):
    ranges: tuple[range, range]  # of the values in each side's plane
    owner: int | None  # of all of them; None if they are shared out by cell or by turn
    value: int


class Planes(NamedTuple):
    """The pieces, and the arguments of `byte_masks` that give their planes."""

    pieces: tuple[Piece, ...]
    lows: tuple[int, ...]
    highs: tuple[int, ...]
    keep: tuple[tuple[U64, ...], ...]  # by side to move


def has_counts(found: CellSurvey) -> bool:
    return not found.swap and len(found.values) >= _FEWEST_COUNTS


def plan_planes(found: CellSurvey, mark_owners: Sequence[int | None]) -> Planes:
    """The cells that stand for variables follow the others, from the next word of a position on."""
    size, pieces = len(found.view), []
    kinds = _kinds(found, _MOST_WORDS // (2 * math.ceil(size / 64)))
    first_mark = 8 * math.ceil(size / 8)
    words = math.ceil((first_mark + len(mark_owners)) / 64)
    count = len(kinds) + 1 if mark_owners else len(kinds)
    masks = np.zeros((2, 2, count, 64 * words), bool)  # [side to move, plane's side, ...]
    for index, kind in enumerate(kinds):
        pieces.append(Piece(f"piece{index + 1}", "XO", float(kind.value)))
        for mover, side in np.ndindex(2, 2):
            owners = _shared_out(found, mover) if kind.owner is None else kind.owner
            has_own_values = kind.ranges[0] != kind.ranges[1]  # which tell the sides apart
            masks[mover, side, index, :size] = True if has_own_values else owners == side
    if mark_owners:
        pieces.append(Piece("variable", "XO", 0.0))
        kinds.append(PieceKind((range(1, 2), range(1, 2)), None, 0))
    for mover in 0, 1:
        for cell, owner in enumerate(mark_owners, first_mark):
            masks[mover, mover if owner is None else owner, -1, cell] = True
    keep = np.packbits(masks, bitorder="little").view("<u8").reshape(2, -1)
    ranges = [kind.ranges[side] for side in (0, 1) for kind in kinds]
    lows, highs = tuple(it[0] for it in ranges), tuple(it[-1] for it in ranges)
    return Planes(tuple(pieces), lows, highs, tuple(map(tuple, keep)))


def _kinds(found: CellSurvey, most: int) -> list[PieceKind]:
    pairs = [(it, other) for it, other in found.swap.items() if found.owners[it] == 0]
    kinds = [PieceKind((range(a, a + 1), range(b, b + 1)), 0, 1) for a, b in sorted(pairs)[:most]]
    others = [value for value in found.values if value not in found.swap]
    if not has_counts(found):
        for value in others:
            # Where the sides are not alike, a net tells them apart by the planes that they use.
            owner = None if found.view_name else found.owners.get(value, 0)
            values = range(value, value + 1)
            kinds.append(PieceKind((values, values), owner, 1 if value in found.owners else 0))
        return kinds[:most]

    # Good play reaches counts that random play does not, so the last kind has no upper end.
    low, high = min(others[0], 0), max(others[-1], 0)
    step = math.ceil((high - low) / (most - 2))
    for sign, end, limit in (1, high, _MOST), (-1, -low, -_LEAST):
        starts = list(range(1, end + 1, step))
        for start, stop in zip(starts, [*starts[1:], limit + 1], strict=False):
            values = range(start, stop) if sign > 0 else range(1 - stop, 1 - start)
            kinds.append(PieceKind((values, values), None if found.view_name else 0, sign * start))
    return kinds


def _shared_out(found: CellSurvey, mover: int) -> np.ndarray | int:
    """Each cell's side, if the view parts the board into two halves; or else the mover."""
    view = np.array(found.view)
    halves = (view < np.arange(len(view))).astype(int)
    is_parted = (halves != halves[view]).all() and all(
        (halves == halves[list(image)]).all() for image in found.symmetries.values()
    )
    return halves if is_parted else mover
