"""A `CellGame`'s rules as those of a `Game`.

A position is the cells, eight to a word; the variables' integers, one to a word; and the side to
move. Each call unpacks them anew, so a user's method can spoil no other position.
"""

import inspect
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

import numpy as np

from ...base.errors import InputError, brief, whole_number
from ...jit.faults import describe_exception
from ...jit.marks import checked, routine
from ...jit.memory import Array, zeros
from ...jit.packed import (
    Variables,
    numbers_in,
    pack_bytes,
    pack_item,
    pack_items,
    pack_variables,
    unpack_bytes,
    unpack_item,
    unpack_variables,
)
from ..board import Board
from ..game import MAX_MARGIN, Game, GameDefinition
from .variables import parse_variables, variables_text

Packed = tuple[int, ...]

_LARGEST_SCORE = 1e18  # which still fits an integer; a search clips it


class CellRules(Game[Packed]):
    """The rules alone. `adapter` adds what is learned from playing them."""

    definition: Any  # the `CellGame`

    shape: ClassVar[tuple[int, ...]]
    blank: ClassVar[Board]  # the cells' names and places
    empty: ClassVar[Packed]  # the words of the cells, all 0
    variables: ClassVar[Variables]
    some_move: ClassVar[Any] = 0  # shows the compiler the type of the moves

    def written(self) -> GameDefinition:
        definition: GameDefinition = self.definition
        return definition

    def start(self) -> Packed:
        cells = unpack_bytes(self.empty, self.shape)
        given = unpack_variables(
            numbers_in(self.variables.start, self.variables.start), self.variables
        )
        returned = call_with_variables(self.definition.start, [cells], given)
        if returned is not None and returned is not cells:
            raise InputError(
                "start() must change `cells`, as in `cells[:] = ...`, and return nothing"
            )
        return self.position_of(cells, 0, pack_variables(given, self.variables))

    def position_of(self, cells: Array, side: int, numbers: Sequence[int] = ()) -> Packed:
        return (*pack_bytes(cells, self.empty), *numbers, side)

    def numbers_of(self, pos: Packed) -> Packed:
        """The variables' integers."""
        return pos[len(self.empty) : -1]

    def cells_of(self, pos: Packed) -> Array:
        """A flat array."""
        return np.asarray(unpack_bytes(pos[:-1], self.shape)).ravel()

    def cell_array(self, pos: Packed) -> Array:
        return self.cells_of(pos).reshape(self.shape)

    def variables_of(self, pos: Packed) -> Any:
        return next(iter(unpack_variables(pos[:-1], self.variables)), None)

    @routine
    @checked
    def moves(self, pos: Packed, out: Array) -> int:
        cells, given = (
            unpack_bytes(pos[:-1], self.shape),
            unpack_variables(pos[:-1], self.variables),
        )
        return pack_items(self.definition.moves(cells, pos[-1], *given), out[: self.max_moves])

    @checked
    def is_over(self, pos: Packed, scratch: Array) -> bool:
        cells, given = (
            unpack_bytes(pos[:-1], self.shape),
            unpack_variables(pos[:-1], self.variables),
        )
        for _ in self.definition.moves(cells, pos[-1], *given):
            return False
        return True

    @checked
    def play(self, pos: Packed, move: int) -> Packed:
        cells, given = (
            unpack_bytes(pos[:-1], self.shape),
            unpack_variables(pos[:-1], self.variables),
        )
        side = self.definition.play(cells, pos[-1], unpack_item(move, self.some_move), *given)
        if side != 0 and side != 1:
            raise InputError("play() must return the side to move next, which is 0 or 1")
        words = pack_bytes(cells, self.empty) + pack_variables(given, self.variables)
        return words + (int(side),)  # noqa: RUF005 - as it is compiled

    @checked
    def outcome(self, pos: Packed) -> int:
        cells, given = (
            unpack_bytes(pos[:-1], self.shape),
            unpack_variables(pos[:-1], self.variables),
        )
        found = self.definition.outcome(cells, pos[-1], *given)
        if found is None or found != int(found) or abs(found) >= MAX_MARGIN:
            raise InputError(
                "outcome() must return WIN, DRAW, LOSS or a whole number of hundredths"
            )
        return int(found)

    @checked
    def own_score(self, pos: Packed) -> int:
        cells, given = (
            unpack_bytes(pos[:-1], self.shape),
            unpack_variables(pos[:-1], self.variables),
        )
        score = self.definition.evaluate(cells, pos[-1], *given)
        if score is None or not abs(score) < _LARGEST_SCORE:
            raise InputError("evaluate() must return a finite number of hundredths")
        return int(score)

    def legal_moves(self, pos: Packed) -> list[int]:
        """Uncompiled, with checks that compiled code does not need."""
        cells, given = (
            unpack_bytes(pos[:-1], self.shape),
            unpack_variables(pos[:-1], self.variables),
        )
        found: Iterable[Any] | None = self.definition.moves(cells, pos[-1], *given)
        if found is None:
            raise InputError("moves() must yield each move, or return a list: [] once it is over")
        moves = []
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
        if pack_variables(given, self.variables) != self.numbers_of(pos):
            raise InputError("moves() changes a variable; only play() may")
        return moves

    def position_text(self, pos: Packed) -> str:
        rows = self.cells_of(pos).reshape(-1, self.shape[-1]).tolist()
        cells = "/".join(",".join(map(str, row)) for row in rows)
        return " ".join(
            [cells, str(pos[-1]), *variables_text(self.variables, self.numbers_of(pos))]
        )

    def parse_position(self, text: str) -> Packed:
        settings = [word for word in text.split() if "=" in word and self.variables.names]
        rest = " ".join(word for word in text.split() if word not in settings)
        *words, side = rest.replace("/", " ").replace(",", " ").split() or [""]
        size = math.prod(self.shape)
        if len(words) != size or side not in ("0", "1"):
            form = f"{size} numbers with commas between, a space, and 0 or 1 to move"
            form += ", and then its variables" if self.variables.names else ""
            raise InputError(f"a position of {self.name} is {form}: '{brief(text)}'")
        values = [whole_number(word, "each cell", 4) for word in words]
        numbers = parse_variables(self.variables, settings)
        try:
            pos = self.position_of(np.array(values), int(side), numbers)
            if not self.moves(pos, zeros(self.max_moves)):
                self.outcome(pos)
        except Exception as error:
            cause = describe_exception(error, [self.definition])
            raise InputError(f"the position '{brief(text)}' cannot be played: {cause}") from None
        return pos

    def draw(self, pos: Packed) -> str:
        cells = str(self.cells_of(pos).reshape(self.shape))
        return "\n".join([cells, *variables_text(self.variables, self.numbers_of(pos))])


def takes(method: Callable[..., Any], count: int) -> bool:
    """Whether it can be called with so many arguments."""
    try:
        inspect.signature(method).bind(*range(count))
    except TypeError:
        return False
    return True


def call_with_variables(
    method: Callable[..., Any], first: list[Any], given: tuple[Any, ...]
) -> Any:
    """A method that is not compiled need not take the variables."""
    return method(*first, *given) if given and takes(method, len(first) + 1) else method(*first)
