"""Makes the `Game` that a `CellGame` stands for, with a board for evaluators and for people."""

import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ...base.errors import IllegalMoveError, InputError, brief
from ...jit.bits import U64, unsigned
from ...jit.faults import users_faults
from ...jit.memory import Array
from ...jit.packed import byte_masks, pack_bytes, unpack_bytes, unpack_item, unpack_variables
from ..actions import MoveReader, MoveReading
from ..board import Board, Cell, Piece
from ..game import OWN_EVALUATOR, GameDefinition
from ..observations import Observed, Observer
from .actions import cell_readers
from .declarations import constants_of
from .inputs import has_counts, plan_planes
from .notation import Coordinates, find_coordinates, layout_text, with_pits
from .observer import CellObserver
from .rules import CellRules, Packed, call_with_variables, takes
from .survey import CellSurvey, random_games, survey
from .variable_inputs import Digit, copy_table, plan_marks, plane_table, with_marks
from .variables import shown_variables


class CellAdapter(CellRules, MoveReading, Observed):
    """Each game gets a subclass, whose constants are compiled in."""

    board: ClassVar[Board]
    found: ClassVar[CellSurvey]
    coordinates: ClassVar[Coordinates]
    first_position: ClassVar[Packed]
    lows: ClassVar[tuple[int, ...]]
    highs: ClassVar[tuple[int, ...]]
    keep: ClassVar[tuple[tuple[U64, ...], ...]]

    has_exact_reader = False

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

    def start(self) -> Packed:
        return self.first_position

    def planes(self, pos: Packed) -> tuple[U64, ...]:
        return byte_masks(
            pos[:-1], self.lows, self.highs, self.keep[1] if pos[-1] else self.keep[0]
        )

    def observer(self) -> Observer:
        return CellObserver.of(self)

    def move_readers(self) -> Sequence[MoveReader]:
        return cell_readers(self, self.coordinates)

    def move_path(self, pos: Packed, move: int) -> tuple[str, ...]:
        indices = self.coordinates.indices(unpack_item(move, 0), pos[-1])
        return tuple(self.board.cells[index].name for index in indices)

    def move_text(self, pos: Packed, move: int) -> str:
        if self._names_moves_by_variables:
            return self._text_of(pos, move)
        if move not in self._texts:
            self._texts[move] = self._text_of(pos, move)
        return self._texts[move]

    @cached_property
    def _texts(self) -> dict[int, str]:
        return {}

    @cached_property
    def _names_moves_by_variables(self) -> bool:
        return bool(self.variables.names) and takes(self.definition.move_text, 2)

    def _text_of(self, pos: Packed, move: int) -> str:
        item = unpack_item(move, 0)
        given = unpack_variables(pos[:-1], self.variables)
        if (text := call_with_variables(self.definition.move_text, [item], given)) is not None:
            return str(text)
        if self.blank.layout and self.coordinates.cells:
            names = list(self.blank.by_name)
            if isinstance(item, tuple):
                return layout_text(names, item, self.coordinates.cells)
            if self.coordinates.offsets == (0, 0) and 0 <= item < len(names):
                return names[int(item)]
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
        named = [move for move in legal if wanted.strip("()") in self._other_texts(pos, move)]
        if len(named) != 1:
            raise IllegalMoveError("is illegal")
        return named[0]

    def _other_texts(self, pos: Packed, move: int) -> Iterator[str]:
        yield str(unpack_item(move, 0)).strip("(,)").replace(" ", "")
        for joint in "", "-":
            path = joint.join(self.move_path(pos, move)).lower()
            if path[:1].isalpha():
                yield path

    @cached_property
    def _plain_values(self) -> dict[int | None, int]:
        """By side, if each side has one kind of piece. Such a disc needs no number."""
        owners = {it: side for it in self.found.values if (side := self._owner_of(it)) is not None}
        values: dict[int | None, int] = {side: value for value, side in owners.items()}
        return values if len(values) == len(owners) else {}

    @cached_property
    def _shows_counts(self) -> bool:
        return has_counts(self.found) or self.board.look == "pits"

    def _owner_of(self, value: int) -> int | None:
        return None if self._shows_counts else self.found.owners.get(value)

    def _shown(self, value: int) -> tuple[int | None, Piece]:
        side = self._owner_of(value)
        if side in self._plain_values:
            return side, Piece("piece", "XO")
        return side, Piece(str(value), "##", figure=str(value))

    def shown_pieces(self, pos: Packed) -> Iterator[tuple[Cell, int | None, Piece]]:
        for cell, value in zip(self.blank.cells, self.cells_of(pos).tolist(), strict=True):
            if value or self._shows_counts:
                yield cell, *self._shown(value)

    def placeable_pieces(self) -> list[tuple[int | None, Piece]]:
        return [self._shown(value) for value in sorted(self.found.values)]

    def with_pieces(
        self, pos: Packed, pieces: Mapping[Cell, tuple[int | None, str]], side: int
    ) -> Packed:
        """By way of its text, which is checked."""
        values = {
            cell.name: self._plain_values.get(owner, name) for cell, (owner, name) in pieces.items()
        }
        cells = ",".join(str(values.get(cell.name, 0)) for cell in self.blank.cells)
        _, _, *variables = self.position_text(pos).split()
        return self.parse_position(" ".join([cells, str(side), *variables]))

    def shown_variables(self, pos: Packed) -> list[str]:
        numbers, names = self.numbers_of(pos), list(self.blank.by_name)
        return shown_variables(self.variables, self.found.roles, numbers, self.sides, names)

    def own_drawing(self, pos: Packed) -> str:
        if not callable(draw := getattr(self.definition, "draw", None)):
            return ""
        with users_faults(self.definition):
            first = [unpack_bytes(pos[:-1], self.shape), pos[-1]]
            text = call_with_variables(draw, first, unpack_variables(pos[:-1], self.variables))
            if not isinstance(text, str):
                raise InputError(f"draw() must return the board as text, not {brief(repr(text))}")
        return text

    def draw(self, pos: Packed) -> str:
        if drawing := self.own_drawing(pos):
            return drawing
        shown = {
            cell: it.figure or it.symbols[side or 0] for cell, side, it in self.shown_pieces(pos)
        }
        return "\n".join([self.board.visible.draw_symbols(shown), *self.shown_variables(pos)])


class CellAdapterWithVariables(CellAdapter):
    no_marks: ClassVar[Packed]  # the words of the cells that stand for the variables, all 0
    first_number: ClassVar[int]  # its place in a position
    digits: ClassVar[Array]  # a row for each `Digit`
    copies: ClassVar[Array]  # the `copy_table`
    variable_planes: ClassVar[Array]  # the `plane_table`

    def planes(self, pos: Packed) -> tuple[U64, ...]:
        marks = unpack_bytes(self.no_marks, (8 * len(self.no_marks),))
        for index in range(len(self.digits)):
            digit = self.digits[index]
            place, low, shift, mask = int(digit[0]), int(digit[1]), int(digit[2]), int(digit[3])
            first, levels = int(digit[4]), int(digit[5])
            number = pos[self.first_number + place]
            marked = (unsigned(number - low) >> shift) & unsigned(mask) if number > low else U64(0)
            for level in range(levels):
                marks[first + level] = 1 if level < marked else 0
        for index in range(len(self.copies)):
            if (cell := self.named_cell(pos, index)) >= 0:
                marks[self.copies[index, 0] + cell] = 1
        words = pos[: self.first_number] + pack_bytes(marks, self.no_marks)
        return byte_masks(words, self.lows, self.highs, self.keep[1] if pos[-1] else self.keep[0])

    def named_cell(self, pos: Packed, copy: int) -> int:
        """The cell that a variable names, or -1."""
        place, cell = self.first_number + int(self.copies[copy, 1]), 0
        for axis in range(len(self.shape)):
            if length := int(self.copies[copy, 2 + axis]):
                number = pos[place + axis]
                cell = cell * length + number if cell >= 0 and 0 <= number < length else -1
        return cell

    def fill_planes(self, pos: Packed, out: Array) -> None:
        counts = len(self.variable_planes) - len(self.copies)
        for index in range(len(self.variable_planes)):
            row = self.variable_planes[index]
            plane = row[4] if pos[-1] else row[3]
            if index < counts:
                level = (pos[self.first_number + int(row[0])] - int(row[1])) / int(row[2])
                for cell in range(8 * self.first_number):
                    out[plane, cell] = level
            elif (cell := self.named_cell(pos, index - counts)) >= 0:
                out[plane, cell] = 1


def adapt(definition: GameDefinition) -> CellAdapter:
    """Plays some random games, so a fault in the rules may show here, as an InputError."""
    kind, constants = type(definition), constants_of(definition)
    rules = type(kind.__name__, (CellRules,), constants)(definition)
    games, played = random_games(rules)
    found = survey(rules, games, played)
    marks = plan_marks(found)
    pieces, lows, highs, keep = plan_planes(found, marks.owners)
    coordinates = find_coordinates(rules.shape, played)
    board = dataclasses.replace(
        with_pits(rules.blank, found, coordinates, played),
        pieces=pieces,
        symmetry=tuple(found.symmetries.values()),
        second_view="same" if found.view_name in ("", "same") else found.view,
    )
    move = played[0].move if played else 0
    constants |= {
        "board": board,
        "found": found,
        "first_position": games[0][0],
        "coordinates": coordinates,
        "some_move": (0,) * len(move) if isinstance(move, tuple) else 0,
        "clear_lead": 100 * max(round(found.mean_margin / 200), 1),
        "lows": lows,
        "highs": highs,
        "keep": keep,
    }
    if callable(getattr(definition, "evaluate", None)):
        constants["default_evaluator"] = OWN_EVALUATOR
    base = CellAdapter
    if rules.variables.names:
        base = CellAdapterWithVariables
        constants |= {
            "board": with_marks(board, marks, first_bit=8 * len(rules.empty)),
            "no_marks": (0,) * math.ceil(len(marks.owners) / 8),
            "first_number": len(rules.empty),
            "digits": np.array(marks.digits, int).reshape(-1, len(Digit._fields)),
            "copies": copy_table(marks, rules.shape),
            "variable_planes": plane_table(marks, found),
            "extra_planes": len(plane_table(marks, found)),
        }
    adapter: CellAdapter = type(kind.__name__, (base,), constants)(definition)
    return adapter
