"""An Othello position, seen from the side to move."""

from typing import NamedTuple

from ...jit.bits import U64, bit, mix
from .bitboards import flips


class Position(NamedTuple):
    own: U64
    other: U64
    side: int


def after_move(pos: Position, square: int) -> Position:
    flipped = flips(pos.own, pos.other, square)
    return Position(pos.other ^ flipped, pos.own | flipped | bit(square), 1 - pos.side)


def after_pass(pos: Position) -> Position:
    return Position(pos.other, pos.own, 1 - pos.side)


def key_of(pos: Position) -> U64:
    # The two mixes run in parallel, so they take half as long as a chain of two.
    return mix(0, pos.own) ^ mix(0x5851F42D4C957F2D, pos.other) + pos.side
