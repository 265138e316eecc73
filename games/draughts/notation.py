"""Moves as PDN writes them, and PDN's FEN.

Squares are numbers here. Where a variant writes names such as c3, it reads their numbers too.
"""

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...base.errors import (
    AmbiguousMoveError,
    IllegalMoveError,
    InputError,
    MalformedMoveError,
    brief,
)
from ...jit.bits import U64
from .bitboards import STEPS, Position, diagonal, far_row
from .board import new_board
from .variants import Variant

_NUMERIC_MOVE = re.compile(r"[0-9]{1,2}(?:[-x:][0-9]{1,2}){1,40}")
_ALGEBRAIC_MOVE = re.compile(r"[a-h][1-8]?(?:[-x:]?[a-h][1-8]){1,40}")
_PIECES = re.compile(r"(K?)(?:([A-H][1-8])|([0-9]{1,3})(?:-K?([0-9]{1,3}))?)")
# Russian records often have the Cyrillic letters that look like a, c, e and x.
CYRILLIC = "\u0430\u0441\u0435\u0445"
_TO_LATIN = str.maketrans(CYRILLIC, "acex")


class MoveParts(NamedTuple):
    start: int
    end: int
    taken: list[int]


class Notation:
    def __init__(self, rules: Variant) -> None:
        self.board, self._rules = new_board(rules), rules
        self._is_algebraic = rules.notation == "algebraic"
        self._colours = self.board.pieces[1].symbols  # by side
        numbered = list(enumerate(self.board.cells, 1))
        self._bits = {square: cell.bit for square, cell in numbered}
        self._names = {square: cell.name for square, cell in numbered}
        self._by_bit = {cell.bit: square for square, cell in numbered}
        self._by_name = {cell.name: square for square, cell in numbered}

    def _squares_of(self, bitboard: int) -> list[int]:
        rest, squares = int(bitboard), []
        while rest:
            squares.append(self._by_bit[(rest & -rest).bit_length() - 1])
            rest &= rest - 1
        return sorted(squares)

    def names(self, squares: Sequence[int]) -> tuple[str, ...]:
        return tuple(self._names[square] for square in squares)

    def parts_of(self, pos: Position, move: int) -> MoveParts:
        own, other = int(pos.own), int(pos.other)
        (start,) = self._squares_of(move & own)
        (end,) = self._squares_of(move & ~(own | other)) or [start]
        return MoveParts(start, end, self._squares_of(move & other))

    def routes(self, pos: Position, move: int) -> Iterator[list[int]]:
        """Each way to play the move, as its start and every square that it lands on."""
        rules, (start, end, taken) = self._rules, self.parts_of(pos, move)
        occupied = set(self._squares_of(pos.own | pos.other)) - {start}
        crowning = int(far_row(rules, pos.side)) if rules.crowns_in_passing else 0
        forward = STEPS[:2] if pos.side else STEPS[2:]

        def walk(route: list[int], targets: set[int], kings: int) -> Iterator[list[int]]:
            if not targets and route[-1] == end:
                yield route
            origin = self._bits[route[-1]]
            is_king = kings & (1 << origin)
            reach = rules.size if is_king and rules.kings_fly else 1
            for step in STEPS if is_king or rules.men_capture_backwards else forward:
                line = [self._by_bit[it] for it in diagonal(origin, step) if it in self._by_bit]
                stops = [index for index, it in enumerate(line) if it in occupied] + [len(line)]
                if len(stops) > 1 and stops[0] < reach and line[stops[0]] in targets:
                    for landing in line[stops[0] + 1 : stops[1]][:reach]:
                        rest = targets - {line[stops[0]]}
                        yield from walk([*route, landing], rest, -1 if is_king else crowning)

        return walk([start], set(taken), int(pos.kings)) if taken else iter([[start, end]])

    def _long_text(self, pos: Position, move: int) -> str:
        return "x".join(self.names(next(self.routes(pos, move))))

    def write_move(self, pos: Position, move: int, legal: Sequence[int]) -> str:
        """Start and end, with the landing squares too if another `legal` move shares them."""
        start, end, taken = self.parts_of(pos, move)
        if any(other != move and self.parts_of(pos, other)[:2] == (start, end) for other in legal):
            return self._long_text(pos, move)
        return ("x" if taken else "-").join(self.names((start, end)))

    def read_move(self, pos: Position, text: str, legal: Sequence[int]) -> int:
        """From start and end, from the whole route, or from Hub's start, end and taken pieces.

        The last two cannot be confused: a route visits empty squares only.
        """
        starts, rest = self._read_squares(text.lower().translate(_TO_LATIN))
        last = 1 << self._bits[rest[-1]]  # the end or a taken piece, and so one of the move's bits
        found = [
            move
            for start in starts
            if (piece := (1 << self._bits[start]) & int(pos.own))
            for move in legal
            if move & piece and move & last and self._fits(pos, move, [start, *rest])
        ]
        if len(found) > 1 and len(starts) == 1:  # a single jump has no longer text than this
            found = [move for move in found if len(self.parts_of(pos, move).taken) == 1] or found
        if not found:
            raise IllegalMoveError("is illegal")
        if len(found) > 1:
            texts = (self.write_move(pos, move, found) for move in found)
            raise AmbiguousMoveError(f"is ambiguous: write {' or '.join(sorted(texts))}")
        return found[0]

    def read_ends(self, text: str) -> tuple[int, int] | None:
        """The bits of a move's start and end, if the text gives those and no more."""
        with contextlib.suppress(InputError):
            starts, rest = self._read_squares(text.lower())
            if len(starts) == len(rest) == 1:
                return self._bits[starts[0]], self._bits[rest[0]]
        return None

    def _read_squares(self, text: str) -> tuple[list[int], list[int]]:
        """The squares on which the move may start, and its others. `cd4` starts on the c-file."""
        if _NUMERIC_MOVE.fullmatch(text):
            squares = [int(number) for number in re.findall("[0-9]+", text)]
            if not all(square in self._bits for square in squares):
                raise MalformedMoveError(f"is malformed: the squares are 1 to {len(self._bits)}")
            return squares[:1], squares[1:]
        if not (self._is_algebraic and _ALGEBRAIC_MOVE.fullmatch(text)):
            raise MalformedMoveError(f"is malformed: write a move as {self._examples()[0]}")
        first, *rest = re.findall("[a-h][1-8]?", text)
        for name in first, *rest:
            if len(name) == 2 and name not in self._by_name:
                raise IllegalMoveError(f"is illegal: {name} is a light square")
        starts = [square for name, square in self._by_name.items() if name.startswith(first)]
        return starts, [self._by_name[name] for name in rest]

    def _examples(self) -> tuple[str, str]:
        """Of moves, and of a position."""
        if self._is_algebraic:
            return "c3-d4 or d4xf6", "W:Wa1,Kc3:Bh8"
        if self._rules.size == 8:
            return "11-15 or 15x22", "B:W21-32:B1-12"
        return "32-28 or 28x19", "W:W31-50:B1-20"

    def _fits(self, pos: Position, move: int, squares: list[int]) -> bool:
        start, end, taken = self.parts_of(pos, move)
        if squares[:2] == [start, end] and sorted(squares[2:]) in ([], taken):
            return True
        return squares[-1] == end and squares in self.routes(pos, move)

    def write_fen(self, planes: Sequence[U64], side: int) -> str:
        fields = {}
        for colour, men, kings in zip(self._colours, planes[::2], planes[1::2], strict=True):
            crowned, squares = self._squares_of(kings), self._squares_of(men | kings)
            names = (("K" if it in crowned else "") + self._names[it] for it in squares)
            fields[colour] = ",".join(names)
        return f"{self._colours[side]}:W{fields['W']}:B{fields['B']}"

    def read_fen(self, text: str) -> tuple[tuple[U64, ...], int]:
        """The planes and the side to move."""
        try:
            return self._read_fen(re.sub(r"\s*([:,K-])\s*", r"\1", " ".join(text.upper().split())))
        except InputError as error:
            raise InputError(f"the position '{brief(text)}' {error}") from None

    def _read_fen(self, text: str) -> tuple[tuple[U64, ...], int]:
        side, *fields = text.removesuffix(".").split(":")
        fields = [field for field in fields if not re.fullmatch("[HF][0-9]+", field)]  # counters
        if side not in ("W", "B") or sorted(field[:1] for field in fields) != ["B", "W"]:
            example = self._examples()[1]
            raise InputError(f"must be the side to move and each side's pieces, as in {example}")
        planes = [0] * 4
        for field in fields:
            for item in filter(None, field[1:].strip().split(",")):
                plane = 2 * self._colours.index(field[0]) + (1 if item.startswith("K") else 0)
                for square in self._read_range(item):
                    if sum(planes) & (1 << self._bits[square]):
                        raise InputError(f"has two pieces on square {self._names[square]}")
                    planes[plane] |= 1 << self._bits[square]
        return tuple(map(U64, planes)), self._colours.index(side)

    def _read_range(self, item: str) -> Sequence[int]:
        found = _PIECES.fullmatch(item)
        if found and found[3]:
            first, last, count = int(found[3]), int(found[4] or found[3]), len(self._bits)
            if not 1 <= first <= last <= count:
                raise InputError(f"has '{item}', but the squares run from 1 to {count}")
            return range(first, last + 1)
        if found and found[2].lower() in self._by_name:
            return [self._by_name[found[2].lower()]]
        wanted = "dark square such as c3 or Kc3"
        if not self._is_algebraic:
            wanted = "square such as 7, K7 or 7-10"
        raise InputError(f"has '{brief(item)}', which is no {wanted}")
