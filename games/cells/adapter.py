"""Makes the `Game` that a `CellGame` stands for, with a board for evaluators and for people."""

import dataclasses
import math
import numbers
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar

from ...base.errors import IllegalMoveError, InputError
from ...jit.bits import U64
from ...jit.packed import byte_masks, unpack_item
from ..board import Board, Cell, Piece
from ..game import GameDefinition
from .inputs import has_counts, plan_planes
from .notation import Coordinates, blank_board, find_coordinates
from .rules import MAX_CELLS, CellRules, Packed
from .survey import CellSurvey, random_games, survey

_MOST_MOVES = 100_000
_LOOKS = "plain", "felt", "chequered", "lines", "hex"


class CellAdapter(CellRules):
    """Each game gets a subclass, whose constants are compiled in."""

    board: ClassVar[Board]
    found: ClassVar[CellSurvey]
    coordinates: ClassVar[Coordinates]
    lows: ClassVar[tuple[int, ...]]
    highs: ClassVar[tuple[int, ...]]
    keep: ClassVar[tuple[tuple[U64, ...], ...]]

    def __getattr__(self, name: str) -> Any:
        """The game's parameters."""
        if name != "definition" and name in self.definition.__dataclass_fields__:
            return getattr(self.definition, name)
        raise AttributeError(name)

    @property
    def spec(self) -> str:
        return str(self.definition.spec)

    def parameters(self) -> list["dataclasses.Field[Any]"]:  # type: ignore[override]
        return list(self.definition.parameters())

    @property
    def goal_text(self) -> str:
        return str(self.definition.goal_text)

    def planes(self, pos: Packed) -> tuple[U64, ...]:
        return byte_masks(
            pos[:-1], self.lows, self.highs, self.keep[1] if pos[-1] else self.keep[0]
        )

    def move_path(self, pos: Packed, move: int) -> tuple[str, ...]:
        indices = self.coordinates.indices(unpack_item(move, 0), pos[-1])
        return tuple(self.board.cells[index].name for index in indices)

    def move_text(self, pos: Packed, move: int) -> str:
        if move not in self._texts:
            self._texts[move] = self._text_of(pos, move)
        return self._texts[move]

    @cached_property
    def _texts(self) -> dict[int, str]:
        return {}

    def _text_of(self, pos: Packed, move: int) -> str:
        item = unpack_item(move, 0)
        if (text := self.definition.move_text(item)) is not None:
            return str(text)
        if not isinstance(item, tuple):
            return str(item)
        axes = len(self.coordinates.shape)
        path = self.move_path(pos, move) if axes > 1 else ()
        return "-".join(filter(None, ["".join(path), *map(str, item[axes * len(path) :])]))

    def parse_move(self, pos: Packed, text: str, legal: Sequence[int]) -> int:
        """Also by the move's numbers, as in `1,0,2,0`, or by a cell that only one move names."""
        wanted = text.lower()
        for move in legal:
            if self.move_text(pos, move).lower() == wanted:
                return move
        named = [
            move
            for move in legal
            if wanted.strip("()") == str(unpack_item(move, 0)).strip("(,)").replace(" ", "")
            or (not wanted.isdigit() and wanted == "".join(self.move_path(pos, move)))
        ]
        if len(named) != 1:
            raise IllegalMoveError("is illegal")
        return named[0]

    def shown_pieces(self, pos: Packed) -> Iterator[tuple[Cell, int | None, Piece]]:
        found, is_count = self.found, has_counts(self.found)
        owned = [value for value in found.values if value in found.owners]
        # A disc needs no number where each side has one kind of piece.
        is_plain = len(owned) == len({found.owners[value] for value in owned})
        for cell, value in zip(self.board.cells, self.cells_of(pos).tolist(), strict=True):
            side = None if is_count else found.owners.get(value)
            if side is not None and is_plain:
                yield cell, side, Piece("piece", "XO")
            elif value or is_count:
                yield cell, side, Piece(str(value), "##", figure=str(value))

    def draw(self, pos: Packed) -> str:
        shown = {
            cell: it.figure or it.symbols[side or 0] for cell, side, it in self.shown_pieces(pos)
        }
        return self.board.draw_symbols(shown)


def adapt(definition: GameDefinition) -> CellAdapter:
    """Plays some random games, so a fault in the rules may show here, as an InputError."""
    kind, constants = type(definition), _constants(definition)
    rules = type(kind.__name__, (CellRules,), constants)(definition)
    games, played = random_games(rules)
    found = survey(rules, games, played)
    pieces, lows, highs, keep = plan_planes(found)
    board = dataclasses.replace(
        blank_board(rules.shape),
        pieces=pieces,
        look=rules.definition.look,
        symmetry=tuple(found.symmetries.values()),
        second_view="same" if found.view_name in ("", "same") else found.view,
    )
    move = played[0].move if played else 0
    constants |= {
        "board": board,
        "found": found,
        "coordinates": find_coordinates(rules.shape, played),
        "some_move": (0,) * len(move) if isinstance(move, tuple) else 0,
        "clear_lead": 100 * max(round(found.mean_margin / 200), 1),
        "lows": lows,
        "highs": highs,
        "keep": keep,
    }
    adapter: CellAdapter = type(kind.__name__, (CellAdapter,), constants)(definition)
    return adapter


def _constants(definition: Any) -> dict[str, Any]:
    name, shape = type(definition).__name__, getattr(definition, "shape", None)
    shape = (shape,) if isinstance(shape, numbers.Integral) else shape
    if not (isinstance(shape, tuple | list) and shape and all(map(_is_positive, shape))):
        raise InputError(f"{name} needs a `shape`, such as `shape = (8, 8)` or `shape = (14,)`")
    if math.prod(shape) > MAX_CELLS:
        raise InputError(f"{name} has {math.prod(shape):,} cells, and the limit is {MAX_CELLS}")
    if not _is_positive(definition.max_moves) or definition.max_moves > _MOST_MOVES:
        raise InputError(f"the `max_moves` of {name} must be from 1 to {_MOST_MOVES:,}")
    if definition.look not in _LOOKS:
        raise InputError(f"the `look` of {name} must be one of {', '.join(_LOOKS)}")
    return {
        "__module__": __name__,
        "name": definition.name,
        "sides": tuple(definition.sides),
        "shape": tuple(map(int, shape)),
        "max_moves": int(definition.max_moves),
    }


def _is_positive(number: object) -> bool:
    return isinstance(number, numbers.Integral) and int(number) > 0
