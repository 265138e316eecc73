"""A `CellGame`'s rules as those of a `Game`.

A position is the cells, eight to a word, and then the side to move. Each call unpacks them into an
array of its own, so a user's method can spoil no other position.
"""

import math
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np

from ...base.errors import InputError, brief, whole_number
from ...jit.faults import describe_exception
from ...jit.marks import checked, routine
from ...jit.memory import Array, zeros
from ...jit.packed import pack_bytes, pack_item, pack_items, unpack_bytes, unpack_item
from ..board import Board
from ..game import MAX_MARGIN, Game, GameDefinition

Packed = tuple[int, ...]


class CellRules(Game[Packed]):
    """The rules alone. `adapter` adds what is learned from playing them."""

    definition: Any  # the `CellGame`

    shape: ClassVar[tuple[int, ...]]
    blank: ClassVar[Board]  # the cells' names and places
    some_move: ClassVar[Any] = 0  # shows the compiler the type of the moves

    def written(self) -> GameDefinition:
        definition: GameDefinition = self.definition
        return definition

    def start(self) -> Packed:
        cells = unpack_bytes(self._empty, self.shape)
        returned = self.definition.start(cells)
        if returned is not None and returned is not cells:
            raise InputError(
                "start() must change `cells`, as in `cells[:] = ...`, and return nothing"
            )
        return self.position_of(cells, 0)

    @property
    def _empty(self) -> Packed:
        return (0,) * math.ceil(math.prod(self.shape) / 8)

    def position_of(self, cells: Array, side: int) -> Packed:
        return (*pack_bytes(cells, self._empty), side)

    def cells_of(self, pos: Packed) -> Array:
        """A flat array."""
        return np.asarray(unpack_bytes(pos[:-1], self.shape)).ravel()

    def cell_array(self, pos: Packed) -> Array:
        return self.cells_of(pos).reshape(self.shape)

    @routine
    @checked
    def moves(self, pos: Packed, out: Array) -> int:
        cells = unpack_bytes(pos[:-1], self.shape)
        return pack_items(self.definition.moves(cells, pos[-1]), out[: self.max_moves])

    @checked
    def is_over(self, pos: Packed, scratch: Array) -> bool:
        for _ in self.definition.moves(unpack_bytes(pos[:-1], self.shape), pos[-1]):
            return False
        return True

    @checked
    def play(self, pos: Packed, move: int) -> Packed:
        cells = unpack_bytes(pos[:-1], self.shape)
        side = self.definition.play(cells, pos[-1], unpack_item(move, self.some_move))
        if side != 0 and side != 1:
            raise InputError("play() must return the side to move next, which is 0 or 1")
        return pack_bytes(cells, pos[:-1]) + (int(side),)  # noqa: RUF005 - as it is compiled

    @checked
    def outcome(self, pos: Packed) -> int:
        found = self.definition.outcome(unpack_bytes(pos[:-1], self.shape), pos[-1])
        if found is None or found != int(found) or abs(found) >= MAX_MARGIN:
            raise InputError(
                "outcome() must return WIN, DRAW, LOSS or a whole number of hundredths"
            )
        return int(found)

    def legal_moves(self, pos: Packed) -> list[int]:
        """Uncompiled, with checks that compiled code does not need."""
        cells, moves = unpack_bytes(pos[:-1], self.shape), []
        found: Iterable[Any] | None = self.definition.moves(cells, pos[-1])
        if found is None:
            raise InputError("moves() must yield each move")
        for move in found:
            moves.append(pack_item(move))
            if len(moves) > self.max_moves:
                raise InputError(
                    f"moves() yields too many moves, over {self.max_moves:,}; if that is right,"
                    " set a larger `max_moves` in the class"
                )
        if (np.asarray(cells).ravel() != self.cells_of(pos)).any():
            raise InputError(
                "moves() changes the board; undo the change, or work on a copy: `cells.copy()`"
            )
        return moves

    def position_text(self, pos: Packed) -> str:
        rows = self.cells_of(pos).reshape(-1, self.shape[-1]).tolist()
        return "/".join(",".join(map(str, row)) for row in rows) + f" {pos[-1]}"

    def parse_position(self, text: str) -> Packed:
        *words, side = text.replace("/", " ").replace(",", " ").split() or [""]
        size = math.prod(self.shape)
        if len(words) != size or side not in ("0", "1"):
            form = f"{size} numbers with commas between, a space, and 0 or 1 to move"
            raise InputError(f"a position of {self.name} is {form}: '{brief(text)}'")
        values = [whole_number(word, "each cell", 4) for word in words]
        try:
            pos = self.position_of(np.array(values), int(side))
            if not self.moves(pos, zeros(self.max_moves)):
                self.outcome(pos)
        except Exception as error:
            cause = describe_exception(error, [self.definition])
            raise InputError(f"the position '{brief(text)}' cannot be played: {cause}") from None
        return pos

    def draw(self, pos: Packed) -> str:
        return str(self.cells_of(pos).reshape(self.shape))
