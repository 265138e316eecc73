"""Patterns: groups of cells whose contents, read as the digits of a number, index a table."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...base.errors import InputError, brief
from ...games.board import Board, Cell, Permutation
from ...jit.memory import Array

MAX_TABLE = 3**12
MAX_ENTRIES = 1 << 23  # of all tables together
MAX_PLACES = 1000
_BLOCK_CELLS, _LINE_CELLS, _WHOLE_BOARD_CELLS = 9, 8, 10
_DERIVED_PLACES = 112  # more would slow the search by more than they would improve it


class Pattern(NamedTuple):
    """A cell's digit is 0 if it is empty, and 1 + 2 * kind + owner for one of `pieces`."""

    cells: tuple[int, ...]  # indices into the board's cells; the lowest digit comes first
    pieces: tuple[int, ...] = (0,)

    @property
    def base(self) -> int:
        return 1 + 2 * len(self.pieces)

    @property
    def size(self) -> int:
        return int(self.base ** len(self.cells))

    @property
    def footprint(self) -> tuple[frozenset[int], tuple[int, ...]]:
        """Equal for patterns that differ only in the order of their cells."""
        return frozenset(self.cells), self.pieces

    def image(self, symmetry: Permutation) -> "Pattern":
        return self._replace(cells=tuple(symmetry[cell] for cell in self.cells))


class PatternLayout:
    """Where the weights lie. A pattern has one table, shared by its places: its symmetric images.

    The entries of the game's `feature_tables` come last, two for each feature: the mover's and
    the opponent's.
    """

    def __init__(
        self, board: Board, patterns: Iterable[Pattern], feature_tables: Mapping[str, int] = {}
    ) -> None:
        """A pattern that is an image of an earlier one is dropped."""
        self.board = board
        self.patterns: list[Pattern] = []
        self.places: list[Pattern] = []
        self.starts: list[int] = []  # for each place, where its table begins among all entries
        self.entries = 0
        covered = set()
        for pattern in patterns:
            if pattern.footprint in covered:
                continue
            for place in map(pattern.image, board.symmetries):
                if place.footprint not in covered:
                    covered.add(place.footprint)
                    self.places.append(place)
                    self.starts.append(self.entries)
            self.patterns.append(pattern)
            self.entries += pattern.size
            if self.entries > MAX_ENTRIES or len(self.places) > MAX_PLACES:
                raise InputError(
                    f"the patterns are too many: at most {MAX_PLACES:,} with their images,"
                    f" and {MAX_ENTRIES:,} weights in all"
                )
        self.feature_tables, self.first_feature = dict(feature_tables), self.entries
        self.entries += 2 * sum(self.feature_tables.values())

    @property
    def names(self) -> list[list[str]]:
        """The patterns as `parse_patterns` reads them."""
        pieces, cells = self.board.pieces, self.board.cells
        return [
            [*(pieces[n].name for n in pattern.pieces), *(cells[n].name for n in pattern.cells)]
            for pattern in self.patterns
        ]

    @property
    def index_bits(self) -> int:
        # Twice the features' entries, to leave room for the trainer's padding.
        feature_codes = 2 * (self.entries - self.first_feature)
        sizes = [feature_codes, *(pattern.size for pattern in self.patterns)]
        return 16 if max(sizes) <= 1 << 16 else 32

    def image_entries(self, symmetry: Permutation, swaps_owners: bool) -> Array:
        """For each entry of the patterns' tables, the one that it becomes under a symmetry."""
        numbers = {place.footprint: number for number, place in enumerate(self.places)}
        tables = [np.zeros(0, np.int64)]
        for image in (pattern.image(symmetry) for pattern in self.patterns):
            number = numbers[image.footprint]
            indices = _reindexed(image, self.places[number], swaps_owners)
            tables.append(self.starts[number] + indices)
        return np.concatenate(tables)

    def digits(self) -> Array:
        """[owner, piece, cell, place]: what that piece adds to that place's index."""
        shape = 2, len(self.board.pieces), len(self.board.cells), len(self.places)
        rows = np.zeros(shape, np.int64)
        for lane, place in enumerate(self.places):
            powers = place.base ** np.arange(len(place.cells))
            for owner, (kind, piece) in itertools.product((0, 1), enumerate(place.pieces)):
                rows[owner, piece, place.cells, lane] = (1 + 2 * kind + owner) * powers
        return rows


def parse_patterns(board: Board, groups: object) -> list[Pattern]:
    """A group names cells, and may name kinds of piece. The default is the board's first kind."""
    if not isinstance(groups, Sequence) or not all(
        isinstance(group, Sequence) and all(isinstance(name, str) for name in group)
        for group in groups
    ):
        raise InputError("there are no valid 'patterns': they must be groups of names")
    cell_index = {cell.name: index for index, cell in enumerate(board.cells)}
    piece_index = {piece.name: index for index, piece in enumerate(board.pieces)}
    patterns = []
    for group in groups:
        label = f"the pattern '{brief(' '.join(map(str, group)))}'"
        if unknown := [name for name in group if name not in (cell_index.keys() | piece_index)]:
            raise InputError(f"{label} names '{brief(str(unknown[0]))}', which is no cell or piece")
        cells = tuple(cell_index[name] for name in group if name in cell_index)
        pieces = sorted(piece_index[name] for name in group if name not in cell_index)
        pattern = Pattern(cells, tuple(pieces) or (0,))
        if not cells or len(set(group)) < len(group):
            raise InputError(f"{label} must name some cells, and each only once")
        if pattern.size > MAX_TABLE:
            raise InputError(f"{label} needs over {MAX_TABLE:,} weights; give it fewer cells")
        patterns.append(pattern)
    return patterns


def derive_patterns(board: Board) -> list[Pattern]:
    """For a game that names none: a small board whole, or else square blocks and straight lines."""
    board = board.visible
    if len(board.cells) <= _WHOLE_BOARD_CELLS:
        return [Pattern(tuple(range(len(board.cells))))]
    for stride in itertools.count(1):
        groups = [*_blocks(board, stride), *(_lines(board) if stride == 1 else ())]
        patterns = [Pattern(tuple(group)) for group in groups if len(group) > 1]
        places = {p.image(symmetry).footprint for p in patterns for symmetry in board.symmetries}
        if len(places) <= _DERIVED_PLACES:
            break
    return patterns


def _blocks(board: Board, stride: int) -> list[list[int]]:
    """The largest squares that hold few enough cells: 3x3, or 4x4 on the dark squares alone."""
    found: list[list[int]] = []
    for side in range(2, 6):
        blocks = [
            [index for index, cell in enumerate(board.cells) if _is_in(cell, top, left, side)]
            for top in _window_starts(board.rows, side, stride)
            for left in _window_starts(board.columns, side, stride)
        ]
        if max(map(len, blocks)) <= _BLOCK_CELLS:
            found = blocks
    return found


def _is_in(cell: Cell, top: int, left: int, side: int) -> bool:
    return top <= cell.row < top + side and left <= cell.column < left + side


def _lines(board: Board) -> Iterator[list[int]]:
    """Rows, columns and diagonals of four cells or more. Long ones are cut, with an overlap."""
    as_drawn = sorted(enumerate(board.cells), key=lambda item: (item[1].row, item[1].column))
    for down, across in (1, 0), (0, 1), (1, 1), (1, -1):
        lines = defaultdict(list)
        for index, cell in as_drawn:
            lines[down * cell.row + across * cell.column].append(index)
        for line in lines.values():
            if len(line) >= 4:
                for start in _window_starts(len(line), _LINE_CELLS, _LINE_CELLS // 2):
                    yield line[start : start + _LINE_CELLS]


def _window_starts(length: int, width: int, stride: int) -> list[int]:
    """Counted from both ends, so that a mirror image adds no new window."""
    last = max(length - width, 0)
    from_start = range(0, last // 2 + 1, stride)
    starts = {*from_start, *(last - start for start in from_start)}
    return sorted(starts | {last // 2} if last - 2 * from_start[-1] > width else starts)


def _reindexed(image: Pattern, place: Pattern, swaps_owners: bool) -> Array:
    """For each index of `image`, the index of the same contents in `place`'s order of cells."""
    digits = np.arange(image.base)
    if swaps_owners:
        digits[1:] = digits[1:].reshape(-1, 2)[:, ::-1].ravel()
    indices = np.zeros(1, np.int64)
    for cell in image.cells:
        indices = np.add.outer(digits * image.base ** place.cells.index(cell), indices).ravel()
    return indices
