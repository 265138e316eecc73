"""Which tables a game has, and how each numbers its positions.

A table holds one material, with either side to move. The same material with the colours swapped is
looked up there too. A position's number has a digit for each group of like pieces, and one for
the side to move. The groups that advance come first, so positions that differ only by reversible
moves form a slice of consecutive numbers, and an advance always leads to an earlier slice.
"""

import dataclasses
import functools
import itertools
import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.errors import InputError
from ...games.board import Board, Permutation
from ...games.game import AnyGame
from ...games.parts.tablebase import PieceRules, Tablebase, TableRules
from ...jit.memory import Array

MAX_PIECES = 8
MAX_SYMMETRIES = 8

Material = tuple[int, ...]  # how many pieces each plane has


class Group(NamedTuple):
    """The pieces of one plane. Their digit is the colex rank of their squares among `squares`."""

    plane: int
    pieces: int
    squares: tuple[int, ...]  # bits, the furthest advanced first
    advances: bool

    @property
    def size(self) -> int:
        return math.comb(len(self.squares), self.pieces)


def table_rules(game: AnyGame) -> TableRules:
    if not isinstance(game, Tablebase):
        raise InputError(f"{game.name} has no endgame tables, since it numbers no positions")
    return game.table_rules()


def layouts(game: AnyGame, pieces: int) -> list["Layout"]:
    """All the tables of up to so many pieces. Each comes after those that its moves lead to."""
    kinds = table_rules(game).pieces
    royal = [index for index, kind in enumerate(kinds) if kind.is_royal]
    others = [index for index, kind in enumerate(kinds) if not kind.is_royal]
    armies = [
        tuple((*royal, *extra).count(index) for index in range(len(kinds)))
        for count in range(0 if royal else 1, pieces - len(royal))
        for extra in itertools.combinations_with_replacement(others, count)
    ]
    armies.sort(key=lambda army: (sum(army), army[::-1]), reverse=True)
    pairs = itertools.combinations_with_replacement(armies, 2)
    found = [Layout(game, one + other) for one, other in pairs if sum(one + other) <= pieces]
    return sorted(found, key=lambda layout: layout.stage)


class Layout:
    def __init__(self, game: AnyGame, material: Material) -> None:
        assert game.board
        self.game, self.material, self.pieces = game, material, sum(material)
        self.board, self._rules = game.board, table_rules(game)
        self._kinds = len(self._rules.pieces)

    @property
    def name(self) -> str:
        """Such as KQvKR."""
        letters = [self._rules_of(plane).letter * n for plane, n in enumerate(self.material)]
        armies = letters[: self._kinds], letters[self._kinds :]
        return "v".join("".join(reversed(army)) for army in armies)

    @property
    def stage(self) -> tuple[int, int]:
        """A capture or a promotion leads to a table of an earlier stage."""
        advancing = (n for plane, n in enumerate(self.material) if self._rules_of(plane).rows)
        return self.pieces, sum(advancing)

    @cached_property
    def groups(self) -> list[Group]:
        """In the order of their digits. The first leads: it is confined to break the symmetry."""
        lead, *others = self._whole_groups
        least = {
            min(self.images[:, square].tolist(), key=lead.squares.index) for square in lead.squares
        }
        return [lead._replace(squares=tuple(it for it in lead.squares if it in least)), *others]

    @cached_property
    def images(self) -> Array:
        """[symmetry, square], for the symmetries that the table uses. The identity comes first."""
        lead, symmetry = self._whole_groups[0], self._rules.symmetry
        if lead.pieces > 1:
            symmetry = "none"
        elif lead.advances and symmetry == "all":
            symmetry = "mirror"
        board = dataclasses.replace(self.board, symmetry=symmetry)
        return np.array([_by_bit(board, permutation) for permutation in board.symmetries])

    @cached_property
    def slice_size(self) -> int:
        return 2 * math.prod(group.size for group in self.groups if not group.advances)

    @cached_property
    def size(self) -> int:
        return 2 * math.prod(group.size for group in self.groups)

    @cached_property
    def strides(self) -> list[int]:
        """What a step of each group's digit adds. A step of the side's adds half a slice."""
        sizes = [group.size for group in self.groups]
        return [
            math.prod(sizes[index + 1 :]) * (2 if group.advances else 1)
            for index, group in enumerate(self.groups)
        ]

    def plane_of(self, plane: int, is_swapped: bool) -> int:
        return (plane + self._kinds) % len(self.material) if is_swapped else plane

    def ordinals(self, is_swapped: bool) -> Array:
        """[symmetry, group, square]: the place of the square's image in the group's, or -1."""
        found = np.full((MAX_SYMMETRIES, MAX_PIECES, 64), -1, np.int8)
        images = self.images[:, _by_bit(self.board, self.board.view(1 if is_swapped else 0))]
        for index, group in enumerate(self.groups):
            places = np.full(64, -1)
            places[list(group.squares)] = range(len(group.squares))
            found[: len(images), index] = places[images]
        return found

    @cached_property
    def _whole_groups(self) -> list[Group]:
        groups = [
            Group(plane, count, _squares(self.game, plane), bool(self._rules_of(plane).rows))
            for plane, count in enumerate(self.material)
            if count
        ]
        # A leading piece's moves cost the most to take back, and a royal one has few.
        groups.sort(key=lambda group: not self._rules_of(group.plane).is_royal)
        return sorted(groups, key=lambda group: (not group.advances, group.pieces))

    def _rules_of(self, plane: int) -> PieceRules:
        return self._rules.pieces[plane % self._kinds]


def plane_squares(game: AnyGame) -> list[int]:
    """For each plane, the squares where its pieces may stand, as a bitboard."""
    planes = range(2 * len(table_rules(game).pieces))
    return [sum(1 << square for square in _squares(game, plane)) for plane in planes]


@functools.lru_cache(maxsize=64)
def _squares(game: AnyGame, plane: int) -> tuple[int, ...]:
    board, kinds = game.board, table_rules(game).pieces
    assert board
    side, kind = divmod(plane, len(kinds))
    view, rows = _by_bit(board, board.view(side)), kinds[kind].rows or range(board.rows)
    cells = sorted(board.cells, key=lambda cell: (cell.row, cell.column))
    return tuple(view[cell.bit] for cell in cells if cell.row in rows)


def _by_bit(board: Board, permutation: Permutation) -> list[int]:
    image = list(range(64))
    for cell, index in zip(board.cells, permutation, strict=True):
        image[cell.bit] = board.cells[index].bit
    return image
