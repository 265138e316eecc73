"""Go's rules, with area or territory scoring. Black, written X, moves first; two passes end it."""

import dataclasses
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from ...base.errors import IllegalMoveError, InputError
from ...jit.bits import U64, lowest
from ...jit.memory import Array
from ...jit.vectors import Vector, lane, pack
from ..board import Board
from ..game import Game, later_parameter
from ..rules import Tally
from .bitboards import (
    MAX_SIZE,
    POINTS,
    WORDS,
    adjacent,
    areas,
    captured_chain,
    captured_stones,
    first_point,
    flood,
    from_points,
    is_any,
    neighbours,
    point_bit,
    size_of,
    to_points,
    words_of,
)
from .grid import grid, handicap_points
from .position import (
    KO,
    NO_POINT,
    PASS,
    PASSES,
    PRISONERS,
    SIDE,
    Position,
    own_and_other,
    position,
    stones,
)

MAX_KOMI = 1000
USUAL_KOMI = {"chinese": 7.5, "japanese": 6.5, "aga": 7.5, "nz": 7}  # by rules, in an even game
RULES = tuple(USUAL_KOMI)


class GoRules(Game[Position], Tally):
    size: int = 9
    komi: float = 7.5
    suicide: bool = False  # of two stones or more
    superko: bool = True  # positional; without it, only the simple ko rule holds
    handicap: int = 0
    rules: str = later_parameter("chinese", RULES, only_scores=True)
    free_handicap: int = later_parameter(0, only_scores=True)  # stones in a set-up position
    by_territory: bool = dataclasses.field(init=False)
    compensation: int = dataclasses.field(init=False)  # White's points for the handicap stones
    on_board: tuple[U64, ...] = dataclasses.field(init=False)
    first_position: Position = dataclasses.field(init=False)

    name = "go"
    sides = ("black", "white")
    max_moves = MAX_SIZE * MAX_SIZE + 1
    pass_move = PASS
    default_evaluator = "alphazero"
    default_search = "mcts"
    default_protocol = "gtp"
    clear_lead = 500
    search_tuning: ClassVar = {
        "bench_depth": 4,
        "base_moves": 0.0,
        "moves_per_empty_cell": 1 / 3,
        "min_moves": 17,
    }

    def __post_init__(self) -> None:
        if not 2 <= self.size <= MAX_SIZE:
            raise InputError(f"go's size must be from 2 to {MAX_SIZE}, not {self.size}")
        if not abs(self.komi) <= MAX_KOMI:
            raise InputError(f"go's komi must be from -{MAX_KOMI} to {MAX_KOMI}, not {self.komi:g}")
        if not 0 <= self.free_handicap < self.size**2:
            allowed = f"from 0 to {self.size**2 - 1}"
            raise InputError(f"go's free_handicap must be {allowed}, not {self.free_handicap}")
        given = self.handicap + self.free_handicap
        self.by_territory = self.rules == "japanese"
        self.compensation = {"chinese": given, "aga": max(given - 1, 0)}.get(self.rules, 0)
        self.komi = round(float(self.komi), 2) + 0.0  # adding zero drops the sign of -0.0
        self.on_board = words_of(from_points(self.board.by_bit))
        black = from_points(handicap_points(self.size, self.handicap) if self.handicap else ())
        self.first_position = position(
            black, from_points(()), NO_POINT, 0, 0, 1 if self.handicap else 0
        )

    @cached_property
    def board(self) -> Board:  # type: ignore[override]
        return grid(self.size)

    def start(self) -> Position:
        return self.first_position

    def empty_points(self, occupied: Vector) -> Vector:
        return pack(self.on_board) & ~occupied

    def moves(self, pos: Position, out: Array) -> int:
        if pos[PASSES] >= 2:
            return 0
        own, other = own_and_other(pos)
        empty = self.empty_points(own | other)
        open_points, has_liberty, count = empty & ~point_bit(pos[KO]), adjacent(empty), 0
        for word in range(WORDS - 1):
            left = lane(open_points, word)
            while left:
                place = lowest(left)
                left &= left - 1
                point = 64 * word + place
                is_next_to_empty = (lane(has_liberty, word) >> place) & 1
                if is_next_to_empty or self.can_fill(point, own, other, empty):
                    out[count] = point
                    count += 1
        out[count] = PASS
        return count + 1

    def can_fill(self, point: int, own: Vector, other: Vector, empty: Vector) -> bool:
        """Whether a point with no empty neighbour may be played."""
        stone = point_bit(point)
        lost = size_of(captured_chain(point, own | stone, empty ^ stone))
        if lost == 0 or (self.suicide and lost > 1):
            return True
        return is_any(captured_stones(point, other, empty ^ stone))

    def is_over(self, pos: Position, scratch: Array) -> bool:
        return bool(pos[PASSES] >= 2)

    def play(self, pos: Position, move: int) -> Position:
        own, other = own_and_other(pos)
        ko, passes, gain = NO_POINT, pos[PASSES] + 1, 0
        if move != PASS:
            own, passes = own | point_bit(move), 0
            empty = self.empty_points(own | other)
            taken = captured_stones(move, other, empty)
            other, gain = other ^ taken, size_of(taken)
            if gain == 0:
                lost = captured_chain(move, own, empty)
                own, gain = own ^ lost, -size_of(lost)
            elif gain == 1 and not is_any(neighbours(move) & (own | empty)):
                ko = first_point(taken)
        black, white = (other, own) if pos[SIDE] else (own, other)
        blacks_gain = -gain if pos[SIDE] else gain
        captured = pos[PRISONERS] + blacks_gain if self.by_territory else 0
        return position(black, white, ko, passes, captured, 1 - pos[SIDE])

    def lead_after_komi(self, points: int) -> int:
        """Black's lead in hundredths, if Black has `points` more than White on the board."""
        return 100 * (points - self.compensation) - round(100 * self.komi)

    def lead(self, black: Vector, white: Vector, captured: int) -> int:
        """Black's lead in hundredths, with all stones alive. `captured` is as PRISONERS."""
        black_area, white_area = areas(black, white, pack(self.on_board))
        points = size_of(black_area) - size_of(white_area)
        if self.by_territory:
            points += captured - size_of(black) + size_of(white)
        return self.lead_after_komi(points)

    def lead_without_dead(self, black: Vector, white: Vector, captured: int, dead: Vector) -> int:
        """The same, once the `dead` stones are prisoners too."""
        removed = size_of(white & dead) - size_of(black & dead)
        return self.lead(black & ~dead, white & ~dead, captured + removed)

    def outcome(self, pos: Position) -> int:
        black, white = stones(pos)
        lead = self.lead(black, white, pos[PRISONERS])
        return -lead if self.side(pos) else lead

    def planes(self, pos: Position) -> tuple[U64, ...]:
        return pos[:16]

    def fill_owners(self, pos: Position, owners: Array) -> None:
        black, white = stones(pos)
        black, white = areas(black, white, pack(self.on_board))
        left = black | white
        while point := first_point(left):
            left = left ^ point_bit(point)
            owners[point] = 1 if is_any(black & point_bit(point)) else -1

    def ending(self, pos: Position) -> str:
        return self.tally_text(self.tally(pos))

    def tally(self, pos: Position) -> int:
        black, white = stones(pos)
        black_area, white_area = areas(black, white, pack(self.on_board))
        return size_of(black_area) * POINTS + size_of(white_area)

    def tally_text(self, tally: int) -> str:
        return self.score_text(*divmod(tally, POINTS))

    def score_text(self, black: int, white: int) -> str:
        unit = "territory and prisoners" if self.by_territory else "area"
        extra = f", {self.compensation} for the handicap" if self.compensation else ""
        return f"{black}-{white} in {unit}, komi {self.komi:g}{extra}"

    def parse_move(self, pos: Position, text: str, legal: Sequence[int]) -> int:
        cell = self.board.by_name.get(text.lower())
        if cell is None:
            return super().parse_move(pos, text, [PASS] if PASS in legal else [])
        if cell.bit not in legal:
            raise IllegalMoveError(f"is illegal: {self._why_illegal(pos, cell.bit)}")
        return cell.bit

    def _why_illegal(self, pos: Position, point: int) -> str:
        own, other = own_and_other(pos)
        empty = self.empty_points(own | other)
        if not is_any(empty & point_bit(point)):
            return "the point is taken"
        if point == pos[KO]:
            return "it retakes the ko"
        return "it repeats a board" if self.can_fill(point, own, other, empty) else "it is suicide"

    def set_up(self, planes: tuple[U64, ...], side: int) -> Position:
        black, white = stones(planes)
        next_to_empty = adjacent(self.empty_points(black | white))
        for colour in black, white:
            if stuck := to_points(colour & ~flood(next_to_empty, colour)):
                raise InputError(f"the chain on {self.board.by_bit[stuck[0]].name} has no liberty")
        return position(black, white, NO_POINT, 0, 0, side)

    def position_text(self, pos: Position) -> str:
        cells, mover = super().position_text(pos).split()
        rows = [cells[start : start + self.size] for start in range(0, len(cells), self.size)]
        return f"{'/'.join(rows)} {mover}"
