"""Draughts as a `Game`. The default variant is international, by the rules of the FMJD."""

import dataclasses
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from ...base.errors import InputError
from ...jit.bits import U64, lowest, mix, popcount, unsigned
from ...jit.memory import Array
from ..actions import ChangeReader, MoveReader, MoveReading
from ..board import Board
from ..game import LOSS, Game, Grid, later_parameter
from ..parts.customs import Customs
from ..parts.patterns import MovePatterns, Pattern
from ..parts.tablebase import PieceRules, Tablebase, TableRules
from ..rules import rules_of
from . import bitboards, draws
from .bitboards import Position, crowned_square, dark_squares, far_row
from .board import block_patterns, centre_tables, draw_numbers
from .draws import NO_LIMIT
from .notation import Notation
from .variants import SECTION_64, VARIANTS, Variant

# Phases, spaced so that each gets its own weights in a model of five stages.
_LATE_GAME, _KINGS_ENDING, _DRAWN_ENDING = 6, 9, 12
_ENDS_MASK = 0xFFFF


def _ends_of(start: int, end: int) -> int:
    return (start << 8) | end


class Draughts(Game[Position], Tablebase, Customs, MovePatterns, MoveReading):
    variant: str = later_parameter("international", tuple(VARIANTS))
    rules: Variant = dataclasses.field(init=False)
    first_position: Position = dataclasses.field(init=False)

    titles: ClassVar = {
        "Draughts": {"variant": "international"},
        "Checkers": {"variant": "english"},
        "Russian draughts": {"variant": "russian"},
        "Brazilian draughts": {"variant": "brazilian"},
    }
    default_evaluator = "nnue"
    default_protocol = "hub"
    search_tuning: ClassVar = {
        "techniques": "quiescence forced-extension reductions probcut",
        "bench_depth": 14,
        "aspiration_margin": 15,
        "widest_aspiration_margin": 3000,
        "reduction_percent": 160,
        "probcut_error": (20.0, 0.0, 0.0, 0.0, 0.0, 5.0),
        "base_moves": 12.0,
        "moves_per_piece": 2 / 3,
    }
    phases = _DRAWN_ENDING + 1

    def __post_init__(self) -> None:
        self.rules = VARIANTS[self.variant]
        size, rows = self.rules.size, self.rules.size // 2 - 1
        bottom, top = dark_squares(range(size - rows, size), size), dark_squares(range(rows), size)
        self.first_position = self.position_of(bottom, top, U64(0), 0)

    @cached_property
    def notation(self) -> Notation:
        return Notation(self.rules)

    @cached_property
    def board(self) -> Board:  # type: ignore[override]
        return self.notation.board

    @property
    def sides(self) -> tuple[str, str]:  # type: ignore[override]
        return self.rules.sides

    def start(self) -> Position:
        return self.first_position

    def position_of(self, own: U64, other: U64, kings: U64, side: int) -> Position:
        """With no moves counted towards a draw. Compiled."""
        plies_left = draws.ending_limit(self.rules, own, other, kings)
        on_diagonal = draws.diagonal_limit(self.rules, own, other, kings)
        return Position(own, other, kings, 0, plies_left, on_diagonal, side)

    def moves(self, pos: Position, out: Array) -> int:
        if bitboards.must_capture(self.rules, pos):
            return bitboards.capturing_moves(self.rules, pos, out)
        return bitboards.quiet_moves(self.rules, pos, out)

    def count_moves(self, pos: Position, scratch: Array) -> int:
        if bitboards.must_capture(self.rules, pos):
            return bitboards.count_captures(self.rules, pos, scratch)
        return bitboards.count_quiet_moves(self.rules, pos)

    def is_over(self, pos: Position, scratch: Array) -> bool:
        return bitboards.is_blocked(self.rules, pos)

    def forced(self, pos: Position) -> bool:
        return bitboards.must_capture(self.rules, pos)

    def play(self, pos: Position, move: int) -> Position:
        squares = unsigned(move)
        start, taken = squares & pos.own, squares & pos.other
        end = (squares ^ start ^ taken) or start  # a capture may run in a circle
        own, other = (pos.own ^ start) | end, pos.other ^ taken
        crowned = crowned_square(self.rules, pos.side, end, taken)
        if not pos.kings:
            return Position(other, own, crowned, 0, NO_LIMIT, NO_LIMIT, 1 - pos.side)
        is_king = (pos.kings & start) != 0
        kings = (pos.kings & ~squares) | (end if is_king else crowned)
        king_plies = pos.king_plies + 1 if is_king and not taken else 0
        plies_left, on_diagonal = draws.limits_after(self.rules, pos, own, other, kings)
        return Position(other, own, kings, king_plies, plies_left, on_diagonal, 1 - pos.side)

    def outcome(self, pos: Position) -> int:
        return LOSS

    def drawn(self, pos: Position) -> bool:
        return self.plies_to_draw(pos) <= 0 and not bitboards.is_blocked(self.rules, pos)

    def reversible_plies(self, pos: Position) -> int:
        return pos.king_plies

    def plies_to_draw(self, pos: Position) -> int:
        return draws.plies_to_draw(self.rules, pos)

    def hash(self, pos: Position) -> U64:
        key = mix(mix(unsigned(pos.side << 63), pos.own), pos.other)
        return mix(key, pos.kings) if pos.kings else key

    def move_key(self, move: int) -> int:
        return int((unsigned(move) * 0x2545F4914F6CDD1D) >> 50)

    def move_readers(self) -> Sequence[MoveReader]:
        return [ChangeReader(cells=2)]

    def is_quiet(self, pos: Position, move: int) -> bool:
        return not unsigned(move) & pos.other

    def ending(self, pos: Position) -> str:
        if bitboards.is_blocked(self.rules, pos):
            return f"{self.sides[pos.side]} has no {'move' if pos.own else 'pieces'} left"
        return draws.draw_reason(self.rules, pos)

    def planes(self, pos: Position) -> tuple[U64, U64, U64, U64]:
        first, second = (pos.other, pos.own) if pos.side else (pos.own, pos.other)
        return first & ~pos.kings, first & pos.kings, second & ~pos.kings, second & pos.kings

    def phase(self, pos: Position) -> int:
        """From the number of pieces. The last two are drawish endings with kings on both sides."""
        own, other = popcount(pos.own), popcount(pos.other)
        if pos.own & pos.kings and pos.other & pos.kings and abs(own - other) <= 2:
            # On 10x10, it takes four pieces to catch a king.
            return _DRAWN_ENDING if max(own, other) <= 3 else _KINGS_ENDING
        at_start = self.rules.size * (self.rules.size // 2 - 1)
        return min(max(at_start - own - other, 0) // (at_start // 8), _LATE_GAME)

    def tables(self) -> dict[str, Sequence[Grid]]:
        return {"centre": centre_tables(self.rules, self.board)}

    def patterns(self) -> Sequence[Sequence[str]]:
        return block_patterns(self.board)

    def move_text(self, pos: Position, move: int) -> str:
        may_be_ambiguous = popcount(unsigned(move) & pos.other) > 1
        legal = rules_of(self).step(pos).moves if may_be_ambiguous else []
        return self.notation.write_move(pos, move, legal)

    def move_path(self, pos: Position, move: int) -> tuple[str, ...]:
        return self.notation.names(next(self.notation.routes(pos, move)))

    def move_paths(self, pos: Position, move: int) -> list[tuple[str, ...]]:
        return [self.notation.names(route) for route in self.notation.routes(pos, move)]

    def parse_move(self, pos: Position, text: str, legal: Sequence[int]) -> int:
        return self.notation.read_move(pos, text, legal)

    def move_pattern(self, text: str) -> Pattern | None:
        ends = self.notation.read_ends(text)
        return (_ENDS_MASK, _ends_of(*ends)) if ends else None

    def move_facts(self, pos: Position, move: int) -> int:
        start, end = unsigned(move) & pos.own, unsigned(move) & ~(pos.own | pos.other)
        return _ends_of(lowest(start), lowest(end or start))

    def set_up(self, planes: tuple[U64, ...], side: int) -> Position:
        uncrowned = (planes[0] & far_row(self.rules, 0)) | (planes[2] & far_row(self.rules, 1))
        if uncrowned and self.rules.crowns_in_passing:  # `crowned_square` relies on this
            name = self.board.by_bit[lowest(uncrowned)].name
            raise InputError(f"a man on {name} would have been crowned; write K{name}")
        pieces, kings = (planes[0] | planes[1], planes[2] | planes[3]), planes[1] | planes[3]
        return self.position_of(pieces[side], pieces[1 - side], kings, side)

    def position_text(self, pos: Position) -> str:
        return self.notation.write_fen(self.planes(pos), pos.side)

    def parse_position(self, text: str) -> Position:
        return self.set_up(*self.notation.read_fen(text))

    def draw(self, pos: Position) -> str:
        picture = self.board.draw(self.planes(pos))
        return picture if self.board.row_labels else draw_numbers(self.board, picture)

    # For endgame tables.

    def table_rules(self) -> TableRules:
        name = "draughts" if self.variant == "international" else self.variant
        return TableRules(name, (PieceRules("M", rows=range(1, self.rules.size)), PieceRules("K")))

    def place(self, planes: Array, side: int) -> Position:
        own = U64(planes[2 * side] | planes[2 * side + 1])
        other = U64(planes[2 - 2 * side] | planes[3 - 2 * side])
        return self.position_of(own, other, U64(planes[1] | planes[3]), side)

    def is_reversible(self, pos: Position, move: int) -> bool:
        return (unsigned(move) & (pos.other | (pos.own & ~pos.kings))) == 0

    def has_one_count(self, pos: Position) -> bool:
        """Under Section 64, a man's move may restart the count of king moves but not the others."""
        return self.rules.draw_rules != SECTION_64 or popcount(pos.own | pos.other) <= 3

    def about_to_draw(self, pos: Position) -> Position:
        return Position(
            pos.own,
            pos.other,
            pos.kings,
            self.rules.max_king_plies - 1,
            NO_LIMIT if pos.plies_left == NO_LIMIT else 1,
            NO_LIMIT if pos.diagonal_plies_left == NO_LIMIT else 1,
            pos.side,
        )

    def origins(self, plane: int, square: int, empty: U64) -> U64:
        return bitboards.king_steps(self.rules, square, empty)
