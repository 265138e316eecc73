"""The compiled look-up of a position, for the search, the root and the builder.

A table is an array of 16-bit words: a code for each position, then the `EndgameEntry` of each code.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...games.game import DRAW, AnyGame, Position
from ...games.parts.tablebase import Tablebase
from ...jit.bits import U64, bit, lowest, popcount
from ...jit.marks import routine
from ...jit.memory import Array, span, zeros
from ...jit.struct import Struct
from ..scores import INFINITY, MATE, margin_score
from .layout import MAX_PIECES, MAX_SYMMETRIES, Layout, plane_squares

UNKNOWN = 2  # an outcome, beside WIN, DRAW and LOSS
NEVER = 2047  # more plies than any count allows
ENTRY_WORDS = 4
TABLE_WIN = 20_000  # the margin that stands for a win whose length is not known
NO_RESULT = INFINITY

_BINOMIALS = np.array([[math.comb(n, k) for n in range(64)] for k in range(MAX_PIECES + 1)])
# The columns of `Prober.rows`:
_START, _ENTRIES, _SIDE_STRIDE, _IS_SWAPPED, _GROUPS = _COLUMNS = range(5)


class EndgameEntry(NamedTuple):
    """For the side to move. The last two say how many `plies_to_draw` the first two need."""

    outcome: int
    distance: int  # plies to the end, with best play
    outcome_needs: int  # in chess, this is DTZ
    distance_needs: int


class NoProber(Struct):
    """For a game that has no tables, so that its search compiles to no probe."""

    def may_hold(self, pos: Position) -> bool:
        return False

    def score(self, pos: Position, ply: int) -> int:
        return NO_RESULT


class Prober(NoProber):
    """Its shape does not depend on the tables, so a search compiles once, with or without them."""

    game: AnyGame
    part: Tablebase
    max_pieces: int
    squares: Array  # [plane]: where its pieces may stand; a set-up position may break that
    words: Array  # spans the tables
    tables: list[Array]  # keeps them alive
    # A row for each material, in the order of `keys`. A table has two, one with colours swapped.
    keys: Array
    rows: Array
    planes: Array  # [row, group]
    strides: Array  # [row, group]
    ordinals: Array  # [row, symmetry, group, square]
    symmetries: Array  # [row, the leading piece's square]: the first that brings it into its group

    @classmethod
    def create(cls, game: AnyGame, tables: Mapping[Layout, Array]) -> "Prober":
        assert isinstance(game, Tablebase)
        arrays = list(tables.values()) or [zeros(1, np.uint16)]
        words, starts = span(arrays)
        by_key = {
            material_key_of(layout, is_swapped): (layout, start, is_swapped)
            for layout, start in zip(tables, starts, strict=False)
            for is_swapped in (True, False)
        }
        count = len(by_key)
        prober = cls(
            game,
            game,
            max((layout.pieces for layout in tables), default=0),
            np.array(plane_squares(game), np.uint64),
            words,
            arrays,
            keys=np.array(sorted(by_key), np.int64),
            rows=zeros((count, len(_COLUMNS))),
            planes=zeros((count, MAX_PIECES)),
            strides=zeros((count, MAX_PIECES)),
            ordinals=zeros((count, MAX_SYMMETRIES, MAX_PIECES, 64), np.int8),
            symmetries=zeros((count, 64), np.int8),
        )
        for row, key in enumerate(sorted(by_key)):
            prober._fill_row(row, *by_key[key])
        return prober

    def _fill_row(self, row: int, layout: Layout, start: int, is_swapped: bool) -> None:
        count = len(layout.groups)
        self.rows[row] = start, start + layout.size, layout.slice_size // 2, is_swapped, count
        self.planes[row, :count] = [layout.plane_of(it.plane, is_swapped) for it in layout.groups]
        self.strides[row, :count] = layout.strides
        self.ordinals[row] = layout.ordinals(is_swapped)
        self.symmetries[row] = (self.ordinals[row, :, 0] >= 0).argmax(axis=0)

    def __getstate__(self) -> dict[str, object]:
        raise TypeError("tables are mapped into one process, so they cannot be pickled")

    def may_hold(self, pos: Position) -> bool:
        """A search probes only after an irreversible move, since tables know no repetitions."""
        return self.max_pieces != 0 and self.game.reversible_plies(pos) == 0

    def score(self, pos: Position, ply: int) -> int:
        """The search's score for the position, or NO_RESULT."""
        return _score(self, pos, ply)

    def probe(self, pos: Position) -> EndgameEntry:
        """The entry for the position's pieces, whatever its counts."""
        planes = self.game.planes(pos)
        row = self.row_of(planes)
        if row < 0 or self.part.has_rights(pos):
            return EndgameEntry(UNKNOWN, distance=0, outcome_needs=0, distance_needs=0)
        symmetry = int(self.symmetries[row, lowest(planes[self.planes[row, 0]])])
        number = self.number(row, symmetry, planes, self.game.side(pos))
        code = int(self.words[self.rows[row, _START] + number])
        at, words = self.rows[row, _ENTRIES] + ENTRY_WORDS * code, self.words
        return EndgameEntry(
            int(words[at]) - 1, int(words[at + 1]), int(words[at + 2]), int(words[at + 3])
        )

    def outcome_of(self, entry: EndgameEntry, pos: Position) -> int:
        """The entry's outcome under the position's counts."""
        if entry.outcome_needs <= max(self.game.plies_to_draw(pos), 0):
            return entry.outcome
        return DRAW if self.part.has_one_count(pos) else UNKNOWN

    def distance_holds(self, entry: EndgameEntry, pos: Position) -> bool:
        return entry.distance_needs <= max(self.game.plies_to_draw(pos), 0)

    def row_of(self, planes: Array) -> int:
        """The row for the planes' material, or -1."""
        key, pieces, strays = 0, 0, U64(0)
        for plane in range(len(planes)):
            key |= popcount(planes[plane]) << (4 * plane)
            pieces += popcount(planes[plane])
            strays |= planes[plane] & ~self.squares[plane]
        if pieces > self.max_pieces or not pieces or strays:
            return -1
        row, count = 0, len(self.keys)
        while count > 1:
            half = count >> 1
            row += half if self.keys[row + half] <= key else 0
            count -= half
        return row if self.keys[row] == key else -1

    def number(self, row: int, symmetry: int, planes: Array, side: int) -> int:
        number = int((side ^ self.rows[row, _IS_SWAPPED]) * self.rows[row, _SIDE_STRIDE])
        for group in range(self.rows[row, _GROUPS]):
            squares = planes[self.planes[row, group]]
            number += self.digit(row, symmetry, group, squares) * int(self.strides[row, group])
        return number

    def digit(self, row: int, symmetry: int, group: int, squares: U64) -> int:
        if not squares & (squares - 1):
            return int(self.ordinals[row, symmetry, group, lowest(squares)])
        places = U64(0)
        while squares:
            places |= bit(int(self.ordinals[row, symmetry, group, lowest(squares)]))
            squares &= squares - 1
        rank = count = 0
        while places:
            count += 1
            rank += int(_BINOMIALS[count, lowest(places)])
            places &= places - 1
        return rank


@routine
def _score(prober: Prober, pos: Position, ply: int) -> int:
    entry = prober.probe(pos)
    outcome = prober.outcome_of(entry, pos)
    if outcome == UNKNOWN:
        return NO_RESULT
    if prober.distance_holds(entry, pos):
        return outcome * (MATE - ply - entry.distance)
    return margin_score(outcome * (TABLE_WIN - ply))


def material_key_of(layout: Layout, is_swapped: bool) -> int:
    """As `Prober.row_of` computes it."""
    counts = enumerate(layout.material)
    return sum(count << (4 * layout.plane_of(plane, is_swapped)) for plane, count in counts)


def empty_prober(game: AnyGame) -> NoProber:
    return Prober.create(game, {}) if isinstance(game, Tablebase) else NoProber()
