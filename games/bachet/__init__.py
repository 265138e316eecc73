"""Bachet's game: take 1 to `take` stones from one heap. Whoever cannot move loses."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from ...base.errors import IllegalMoveError, InputError, MalformedMoveError, brief, whole_number
from ...jit.bits import U64
from ...jit.memory import Array
from ..board import Board, Cell
from ..game import LOSS, Game
from ..parts.customs import Customs
from ..parts.endgame import Endgame

MAX_STONES = 1000
_DIGITS = MAX_STONES.bit_length()
_STONES_IN_A_ROW = 25


class Position(NamedTuple):
    stones: int
    side: int


def _heap(planes: Sequence[U64]) -> list[int]:
    return [int(planes[0] | planes[1])]


class Bachet(Game[Position], Endgame, Customs):
    stones: int = 11
    take: int = 2

    sides = ("player 1", "player 2")
    usual_parameters: ClassVar = {"stones": {}, "take": {}}
    max_moves = MAX_STONES
    max_depth = MAX_STONES + 1
    search_tuning: ClassVar = {"bench_depth": 1000}
    # Evaluators need cells: they see the heap's binary digits, as pieces of the side to move.
    board = Board(
        1,
        _DIGITS,
        tuple(Cell(str(1 << place), 0, _DIGITS - 1 - place, place) for place in range(_DIGITS)),
        piles=_heap,
    )

    def __post_init__(self) -> None:
        if not 1 <= self.stones <= MAX_STONES:
            raise InputError(f"bachet's stones must be from 1 to {MAX_STONES}, not {self.stones}")
        # The default `take` is allowed even on a smaller heap.
        if not 1 <= self.take <= max(self.stones, Bachet.take):
            raise InputError(f"bachet's take must be from 1 to {self.stones}, not {self.take}")

    def start(self) -> Position:
        return Position(self.stones, 0)

    def moves(self, pos: Position, out: Array) -> int:
        count = self.count_moves(pos, out)
        for index in range(count):
            out[index] = index + 1
        return count

    def count_moves(self, pos: Position, scratch: Array) -> int:
        return min(pos.stones, self.take)

    def play(self, pos: Position, move: int) -> Position:
        return Position(pos.stones - move, 1 - pos.side)

    def outcome(self, pos: Position) -> int:
        return LOSS

    def priority(self, pos: Position, move: int, depth: int) -> int:
        return move  # short lines first: their table entries cut off the longer ones

    def plies_left(self, pos: Position) -> int:
        return pos.stones

    def solving_nodes(self, pos: Position) -> float:
        return 2 * pos.stones * self.take  # with the table, each heap is searched about once

    @property
    def goal_text(self) -> str:
        return f"Take 1 to {self.take} stones. Whoever takes the last stone wins."

    def ending(self, pos: Position) -> str:
        return "the last stone is taken"

    def planes(self, pos: Position) -> tuple[U64, U64]:
        return (U64(0), U64(pos.stones)) if pos.side else (U64(pos.stones), U64(0))

    def move_text(self, pos: Position, move: int) -> str:
        return str(move)

    def parse_move(self, pos: Position, text: str, legal: Sequence[int]) -> int:
        try:
            move = whole_number(text, "a move")
        except InputError:
            raise MalformedMoveError("is malformed: give a number of stones") from None
        if move not in legal:
            raise IllegalMoveError("is illegal")
        return move

    def position_text(self, pos: Position) -> str:
        return f"{pos.stones} {pos.side + 1}"

    def parse_position(self, text: str) -> Position:
        words = text.split()
        if len(words) != 2 or words[1] not in ("1", "2"):
            raise InputError(f"a position is the stones, a space, and 1 or 2, not '{brief(text)}'")
        stones = whole_number(words[0], "the heap")
        if not 0 <= stones <= MAX_STONES:
            raise InputError(f"the heap must be from 0 to {MAX_STONES} stones, not {stones}")
        return Position(stones, int(words[1]) - 1)

    def draw(self, pos: Position) -> str:
        rows = [
            " ".join("o" * min(_STONES_IN_A_ROW, pos.stones - drawn))
            for drawn in range(0, pos.stones, _STONES_IN_A_ROW)
        ]
        return "\n".join([*rows, f"stones: {pos.stones}, take 1 to {self.take}"])


GAME = Bachet
