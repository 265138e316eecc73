"""Static exchange evaluation (SEE): a move's material gain after all recaptures on its square."""

import numpy as np

from ...jit.bits import U64, bit, lowest
from ...jit.marks import routine
from ...jit.memory import Array
from .attacks import bishop_attacks, pawn_attacks, rook_attacks
from .moves import generate
from .position import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    Position,
    attackers,
    is_capture,
    origin_of,
    piece_of,
    piece_on,
    target_of,
)

PIECE_VALUES = np.array([100, 300, 300, 500, 900, 0])  # a king is never recaptured


@routine
def good_captures(pos: Position, out: Array) -> int:
    """The captures and promotions to a queen that lose no material."""
    kept = 0
    for index in range(generate(pos, out, True)):
        move = int(out[index])
        out[kept] = move
        kept += 0 if loses_material(pos, move) else 1
    return kept


def loses_material(pos: Position, move: int) -> bool:
    return see_below(pos, move, 0)


def see_below(pos: Position, move: int, threshold: int) -> bool:
    """Pins are ignored, and a promoted pawn is worth a pawn."""
    taken = int(PIECE_VALUES[piece_on(pos, target_of(move))]) if is_capture(pos, move) else 0
    gain, risk = taken - threshold, int(PIECE_VALUES[piece_of(move)])
    return gain < 0 or (gain < risk and _loses_exchange(pos, move, gain, risk))


@routine
def _loses_exchange(pos: Position, move: int, gain: int, risk: int) -> bool:
    """The mover is `gain` ahead, with a piece worth `risk` on the square."""
    square, side = target_of(move), pos.plies & 1
    occupied = (pos.own | pos.other) & ~(bit(origin_of(move)) | bit(square))
    pawns = pawn_attacks(bit(square), side) & pos.other
    pawns |= pawn_attacks(bit(square), 1 - side) & pos.own
    attacking = (attackers(pos, square, side, occupied) & ~pos.pawns) | (pawns & pos.pawns)
    is_movers_turn = False
    while takers := attacking & occupied & (pos.own if is_movers_turn else pos.other):
        piece, takers = _least_valuable(pos, takers)
        if piece == KING and attacking & occupied & (pos.other if is_movers_turn else pos.own):
            break
        gain += risk if is_movers_turn else -risk
        if (gain >= 0) != is_movers_turn:  # even with no recapture, this one falls short
            break
        risk, is_movers_turn = int(PIECE_VALUES[piece]), not is_movers_turn
        occupied ^= bit(lowest(takers))
        attacking |= bishop_attacks(square, occupied) & pos.diagonal
        attacking |= rook_attacks(square, occupied) & pos.straight
    return is_movers_turn  # the side that stops capturing is the one behind


def _least_valuable(pos: Position, pieces: U64) -> tuple[int, U64]:
    if found := pieces & pos.pawns:
        return PAWN, found
    if found := pieces & pos.knights:
        return KNIGHT, found
    if found := pieces & pos.diagonal & ~pos.straight:
        return BISHOP, found
    if found := pieces & pos.straight & ~pos.diagonal:
        return ROOK, found
    if found := pieces & pos.straight:
        return QUEEN, found
    return KING, pieces
