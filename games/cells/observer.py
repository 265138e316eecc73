"""A `CellGame`'s own planes and owners for a policy net, which it indexes as it does its cells."""

from typing import Any, Self

import numpy as np

from ...jit.marks import checked
from ...jit.memory import Array, zeros
from ...jit.packed import unpack_bytes, unpack_variables
from ...jit.struct import Struct
from ..observations import Observer, checked_plane_count
from .rules import CellRules, Packed


class Filler(Struct):
    """Calls one of the game's optional methods. This one stands for a method that it lacks."""

    shaped: Array  # what the method gets
    rows: Array  # the same numbers, as [plane, cell]

    @classmethod
    def of(cls, shape: tuple[int, ...], cells: int) -> Self:
        shaped = zeros(shape, np.float64)
        return cls(shaped, shaped.reshape(-1, cells))

    def call(self, game: CellRules, pos: Packed) -> None:
        pass

    def move_row(self, row: int, out: Array) -> None:
        for cell in range(len(self.rows[row])):
            out[cell], self.rows[row, cell] = self.rows[row, cell], 0


class PlaneFiller(Filler):
    @checked
    def call(self, game: CellRules, pos: Packed) -> None:
        cells, given = (
            unpack_bytes(pos[:-1], game.shape),
            unpack_variables(pos[:-1], game.variables),
        )
        game.definition.fill_planes(cells, pos[-1], self.shaped, *given)


class OwnerFiller(Filler):
    @checked
    def call(self, game: CellRules, pos: Packed) -> None:
        cells, given = (
            unpack_bytes(pos[:-1], game.shape),
            unpack_variables(pos[:-1], game.variables),
        )
        game.definition.fill_owners(cells, pos[-1], self.shaped, *given)


class CellObserver(Observer):
    """The planes of the variables come before the game's own."""

    game: CellRules
    plane_filler: Filler
    owner_filler: Filler

    @classmethod
    def of(cls, game: CellRules) -> Self:
        written: Any = game.definition
        count, cells = checked_plane_count(written), len(game.blank.cells)
        planes = PlaneFiller if hasattr(written, "fill_planes") else Filler
        owners = OwnerFiller if hasattr(written, "fill_owners") else Filler
        return cls.create(
            game,
            game.extra_planes + count,
            plane_filler=planes.of((count, *game.shape), cells),
            owner_filler=owners.of(game.shape, cells),
        )

    @property
    def has_owners(self) -> bool:
        return isinstance(self.owner_filler, OwnerFiller)

    def fill_planes(self, pos: Packed) -> None:
        self.game.fill_planes(pos, self.extra)
        self.plane_filler.call(self.game, pos)
        count = len(self.plane_filler.rows)
        for row in range(count):
            self.plane_filler.move_row(row, self.extra[len(self.extra) - count + row])

    def fill_owners(self, pos: Packed) -> None:
        self.owner_filler.call(self.game, pos)
        self.owner_filler.move_row(0, self.owners)
