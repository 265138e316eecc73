"""Tic-tac-toe: the shortest example of a game."""

from typing import ClassVar, NamedTuple

from ...base.errors import InputError
from ...jit.bits import U64, bit
from ...jit.memory import Array
from ..board import Board
from ..game import DRAW, LOSS, WIN, Game

LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)  # an octal digit is a row


class Position(NamedTuple):
    own: U64
    other: U64
    side: int


def has_line(marks: U64) -> bool:
    found = False
    for line in LINES:
        found |= (marks & line) == line
    return found


class TicTacToe(Game[Position]):
    sides = ("X", "O")
    max_moves = 9
    search_tuning: ClassVar = {"bench_depth": 9, "base_moves": 1.0, "moves_per_empty_cell": 0.5}
    board = Board.grid(3, 3, symmetry="all")

    def start(self) -> Position:
        return Position(U64(0), U64(0), 0)

    def moves(self, pos: Position, out: Array) -> int:
        count = 0
        if not has_line(pos.own) and not has_line(pos.other):
            for cell in range(9):
                if not (pos.own | pos.other) & bit(cell):
                    out[count] = cell
                    count += 1
        return count

    def play(self, pos: Position, move: int) -> Position:
        return Position(pos.other, pos.own | bit(move), 1 - pos.side)

    def outcome(self, pos: Position) -> int:
        if has_line(pos.other):
            return LOSS
        return WIN if has_line(pos.own) else DRAW

    @property
    def goal_text(self) -> str:
        return "Three in a row wins."

    def ending(self, pos: Position) -> str:
        return "three in a row" if self.outcome(pos) else "the board is full"

    def planes(self, pos: Position) -> tuple[U64, U64]:
        return (pos.other, pos.own) if pos.side else (pos.own, pos.other)

    def set_up(self, planes: tuple[U64, ...], side: int) -> Position:
        if has_line(planes[0]) and has_line(planes[1]):
            raise InputError("the position has two winners: both X and O have three in a row")
        return Position(planes[side], planes[1 - side], side)


GAME = TicTacToe
