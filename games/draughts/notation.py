"""Squares by number, moves as PDN writes them, and PDN's FEN."""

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
from .bitboards import BITS, STEPS, Position, diagonal

_SQUARES = {place: square for square, place in BITS.items()}
_MOVE = re.compile(r"[0-9]{1,2}(?:[-x:][0-9]{1,2}){1,40}")
_PIECES = re.compile(r"(K?)([0-9]{1,3})(?:-K?([0-9]{1,3}))?")


class MoveParts(NamedTuple):
    start: int
    end: int
    taken: list[int]


def squares_of(bitboard: int) -> list[int]:
    rest, squares = int(bitboard), []
    while rest:
        squares.append(_SQUARES[(rest & -rest).bit_length() - 1])
        rest &= rest - 1
    return squares


def parts_of(pos: Position, move: int) -> MoveParts:
    own, other = int(pos.own), int(pos.other)
    (start,) = squares_of(move & own)
    (end,) = squares_of(move & ~(own | other)) or [start]
    return MoveParts(start, end, squares_of(move & other))


def routes(pos: Position, move: int) -> Iterator[list[int]]:
    """Each way to play the move, as its start and every square that it lands on."""
    start, end, taken = parts_of(pos, move)
    occupied = set(squares_of(pos.own | pos.other)) - {start}
    reach = 9 if int(pos.kings) >> BITS[start] & 1 else 1

    def walk(route: list[int], targets: set[int]) -> Iterator[list[int]]:
        if not targets and route[-1] == end:
            yield route
        for step in STEPS:
            line = [_SQUARES[place] for place in diagonal(BITS[route[-1]], step)]
            stops = [index for index, square in enumerate(line) if square in occupied] + [len(line)]
            if len(stops) > 1 and stops[0] < reach and line[stops[0]] in targets:
                for landing in line[stops[0] + 1 : stops[1]][:reach]:
                    yield from walk([*route, landing], targets - {line[stops[0]]})

    return walk([start], set(taken)) if taken else iter([[start, end]])


def _long_text(pos: Position, move: int) -> str:
    return "x".join(map(str, next(routes(pos, move))))


def write_move(pos: Position, move: int, legal: Sequence[int]) -> str:
    """Start and end, with the landing squares too if another of the `legal` moves shares them."""
    start, end, taken = parts_of(pos, move)
    if not taken:
        return f"{start}-{end}"
    if any(other != move and parts_of(pos, other)[:2] == (start, end) for other in legal):
        return _long_text(pos, move)
    return f"{start}x{end}"


def _fits(pos: Position, move: int, squares: list[int]) -> bool:
    start, end, taken = parts_of(pos, move)
    if squares[:2] == [start, end] and sorted(squares[2:]) in ([], taken):
        return True
    return squares[-1] == end and squares in routes(pos, move)


def read_move(pos: Position, text: str, legal: Sequence[int]) -> int:
    """From start and end, from the whole route, or from Hub's start, end and taken pieces.

    The last two cannot be confused: a route visits empty squares only.
    """
    if not _MOVE.fullmatch(text.lower()):
        raise MalformedMoveError("is malformed: write a move as 32-28 or 28x19")
    squares = [int(number) for number in re.findall("[0-9]+", text)]
    if not all(square in BITS for square in squares):
        raise MalformedMoveError("is malformed: the squares are 1 to 50")
    start = 1 << BITS[squares[0]] & int(pos.own)
    found = [move for move in legal if move & start and _fits(pos, move, squares)]
    if not found:
        raise IllegalMoveError("is illegal")
    if len(found) > 1:
        choices = " or ".join(sorted(_long_text(pos, move) for move in found))
        raise AmbiguousMoveError(f"is ambiguous: write {choices}")
    return found[0]


def write_fen(planes: Sequence[U64], side: int) -> str:
    fields = ["WB"[side]]
    for colour, men, kings in zip("WB", planes[::2], planes[1::2], strict=True):
        crowned = squares_of(kings)
        names = ("K" * (square in crowned) + str(square) for square in squares_of(men | kings))
        fields.append(colour + ",".join(names))
    return ":".join(fields)


def read_fen(text: str) -> tuple[tuple[U64, ...], int]:
    """The planes and the side to move."""
    try:
        return _read_fen(re.sub(r"\s*([:,K-])\s*", r"\1", " ".join(text.upper().split())))
    except InputError as error:
        raise InputError(f"the position '{brief(text)}' {error}") from None


def _read_fen(text: str) -> tuple[tuple[U64, ...], int]:
    side, *fields = text.removesuffix(".").split(":")
    fields = [field for field in fields if not re.fullmatch("[HF][0-9]+", field)]  # move counters
    if side not in ("W", "B") or sorted(field[:1] for field in fields) != ["B", "W"]:
        raise InputError("must be the side to move and each side's pieces, as in W:W31-50:B1-20")
    planes = [0] * 4
    for field in fields:
        for item in filter(None, field[1:].strip().split(",")):
            found = _PIECES.fullmatch(item)
            if not found:
                raise InputError(f"has '{brief(item)}', which is no square such as 7, K7 or 7-10")
            first, last = int(found[2]), int(found[3] or found[2])
            if not 1 <= first <= last <= 50:
                raise InputError(f"has '{item}', but the squares run from 1 to 50")
            for square in range(first, last + 1):
                if sum(planes) >> BITS[square] & 1:
                    raise InputError(f"has two pieces on square {square}")
                planes[2 * (field[0] == "B") + bool(found[1])] |= 1 << BITS[square]
    return tuple(map(U64, planes)), "WB".index(side)
