"""Legal move generation. Check and pin masks narrow the targets, so no move is made to test it."""

import numpy as np

from ...jit.bits import U64, bit, lowest, popcount
from ...jit.marks import routine
from ...jit.memory import Array
from .attacks import (
    ANTIDIAGONAL,
    BACK_RANKS,
    DIAGONAL,
    FILE,
    FILE_A,
    FILE_H,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    LINES,
    between,
    bishop_attacks,
    bishop_lines,
    forward,
    home_rank,
    line_through,
    only_if,
    pawn_attacks,
    rook_attacks,
    rook_lines,
)
from .position import (
    BISHOP,
    CASTLING_MARK,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    Position,
    en_passant_capturers,
    en_passant_square,
    new_move,
    promoting_to,
)

_THIRD_RANK = U64(0xFF0000)
_FILE_C, _FILE_G = FILE_A << 2, FILE_A << 6


def _castling_squares(king: int, rook: int) -> tuple[int, int]:
    """For these files, on the first rank: the squares that must be empty, and the king's path."""

    def path(origin: int, target: int) -> int:
        span = (2 << max(origin, target)) - (1 << min(origin, target))
        return (span & ~(1 << origin)) | 1 << target

    king_target, rook_target = (6, 5) if rook > king else (2, 3)
    king_path = path(king, king_target)
    return (king_path | path(rook, rook_target)) & ~(1 << rook), king_path


_CASTLING_SQUARES = np.array(
    [[_castling_squares(king, rook) for rook in range(8)] for king in range(8)], np.uint64
)
_MUST_BE_EMPTY, _KINGS_PATH = range(2)


@routine
def legal_moves(pos: Position, out: Array) -> int:
    return generate(pos, out, False)


@routine
def count_legal_moves(pos: Position) -> int:
    return generate(pos, None, False)


def has_free_pawn_push(pos: Position) -> bool:
    """A fast sufficient test for a legal move: a push by a pawn that cannot be pinned."""
    king = lowest(pos.kings & pos.own)
    free = pos.pawns & pos.own & ~(bishop_lines(king) | (rook_lines(king) ^ LINES[king, FILE]))
    return not pos.checkers and (forward(free, pos.plies & 1) & ~(pos.own | pos.other)) != 0


def generate(pos: Position, out: Array, only_captures: bool) -> int:
    """Write the moves, or only count them if `out` is None. Queening counts as a capture."""
    king, occupied = lowest(pos.kings & pos.own), pos.own | pos.other
    wanted = pos.other if only_captures else ~pos.own
    pinned = _pinned(pos, king)
    # In Chess960 a rook may be pinned on its home rank, and castling would then expose the king.
    rooks = pos.rights & home_rank(pos.plies & 1) & ~pinned
    if only_captures or pos.checkers:
        rooks = U64(0)
    count = _add_king_moves(pos, out, king, wanted, rooks)
    if pos.checkers & (pos.checkers - 1):  # double check
        return count
    check_mask = pos.checkers | between(king, lowest(pos.checkers)) if pos.checkers else ~U64(0)
    count = _add_pawn_moves(pos, out, count, only_captures, pinned, check_mask)
    wanted &= check_mask

    knights = pos.knights & pos.own & ~pinned
    while knights:
        origin = lowest(knights)
        knights &= knights - 1
        count = _add(out, count, KNIGHT, origin, KNIGHT_ATTACKS[origin] & wanted)

    sliders = pos.diagonal & pos.own
    while sliders:
        origin = lowest(sliders)
        sliders &= sliders - 1
        targets = _along_pin(bishop_attacks(origin, occupied) & wanted, origin, pinned, king)
        count = _add(out, count, _slider_kind(pos, origin, BISHOP), origin, targets)

    sliders = pos.straight & pos.own
    while sliders:
        origin = lowest(sliders)
        sliders &= sliders - 1
        targets = _along_pin(rook_attacks(origin, occupied) & wanted, origin, pinned, king)
        count = _add(out, count, _slider_kind(pos, origin, ROOK), origin, targets)
    return count


def _slider_kind(pos: Position, square: int, kind: int) -> int:
    return QUEEN if pos.diagonal & pos.straight & bit(square) else kind


def _along_pin(targets: U64, origin: int, pinned: U64, king: int) -> U64:
    return targets & line_through(king, origin) if pinned & bit(origin) else targets


def _add(out: Array, count: int, piece: int, origin: int, targets: U64) -> int:
    if out is None:
        return count + popcount(targets)
    while targets:
        out[count] = new_move(piece, origin, lowest(targets))
        count += 1
        targets &= targets - 1
    return count


def _pinned(pos: Position, king: int) -> U64:
    pinned = U64(0)
    snipers = ((bishop_lines(king) & pos.diagonal) | (rook_lines(king) & pos.straight)) & pos.other
    while snipers:
        blockers = between(king, lowest(snipers)) & (pos.own | pos.other)
        snipers &= snipers - 1
        if not blockers & (blockers - 1):
            pinned |= blockers
    return pinned


def _add_king_moves(pos: Position, out: Array, king: int, wanted: U64, rooks: U64) -> int:
    """Its steps to the `wanted` squares, and castling with the `rooks`."""
    steps, occupied = KING_ATTACKS[king] & wanted, (pos.own | pos.other) ^ bit(king)
    long_path = short_path = U64(0)
    if rooks:
        long_path = _castling_path(king, rooks & (bit(king) - 1), occupied)
        short_path = _castling_path(king, rooks & ~(bit(king) - 1), occupied)
    if not steps | long_path | short_path:
        return 0
    attacked = _attacked(pos, steps | long_path | short_path, occupied)
    castles = long_path & _FILE_C if not long_path & attacked else U64(0)
    castles |= short_path & _FILE_G if not short_path & attacked else U64(0)
    near = castles & (KING_ATTACKS[king] | bit(king))
    count = _add(out, 0, KING, king, (steps & ~attacked) | (castles ^ near))
    return _add(out, count, KING, king | CASTLING_MARK, near)


def _castling_path(king: int, rook: U64, occupied: U64) -> U64:
    """The squares that the king enters, or none if there is no rook or a piece is in the way."""
    if not rook:
        return U64(0)
    squares, rank_start = _CASTLING_SQUARES[king & 7, lowest(rook) & 7], king & 56
    if (occupied >> rank_start) & squares[_MUST_BE_EMPTY]:
        return U64(0)
    return U64(squares[_KINGS_PATH] << rank_start)


def _attacked(pos: Position, squares: U64, occupied: U64) -> U64:
    """Those of `squares` that the opponent attacks, and maybe others."""
    attacked = pawn_attacks(pos.pawns & pos.other, ~pos.plies & 1)
    attacked |= KING_ATTACKS[lowest(pos.kings & pos.other)]
    squares &= ~attacked
    while squares:
        square = lowest(squares)
        squares &= squares - 1
        threats = (
            (KNIGHT_ATTACKS[square] & pos.knights)
            | (bishop_attacks(square, occupied) & pos.diagonal)
            | (rook_attacks(square, occupied) & pos.straight)
        )
        attacked |= only_if((threats & pos.other) != 0, bit(square))
    return U64(attacked)


def _add_pawn_moves(
    pos: Position, out: Array, count: int, only_captures: bool, pinned: U64, check_mask: U64
) -> int:
    side, king = pos.plies & 1, lowest(pos.kings & pos.own)
    pawns, empty, step = pos.pawns & pos.own, ~(pos.own | pos.other), 8 - 16 * side

    # A pinned pawn may still move along its line to the king.
    east = forward(pawns & ~FILE_H & (~pinned | LINES[king, DIAGONAL + side]), side) << 1
    west = forward(pawns & ~FILE_A & (~pinned | LINES[king, ANTIDIAGONAL - side]), side) >> 1
    single = forward(pawns & (~pinned | LINES[king, FILE]), side) & empty
    double = forward(single & (_THIRD_RANK << (24 * side)), side) & empty
    if only_captures:
        single, double = single & BACK_RANKS, U64(0)
    count = _add_pawns(out, count, only_captures, east & pos.other & check_mask, step + 1)
    count = _add_pawns(out, count, only_captures, west & pos.other & check_mask, step - 1)
    count = _add_pawns(out, count, only_captures, single & check_mask, step)
    count = _add_pawns(out, count, only_captures, double & check_mask, 2 * step)

    if passed := en_passant_square(pos):
        takers = en_passant_capturers(pos, passed)
        while takers:
            count = _add(out, count, PAWN, lowest(takers), passed)
            takers &= takers - 1
    return count


def _add_pawns(out: Array, count: int, only_captures: bool, targets: U64, step: int) -> int:
    if out is None:
        return count + popcount(targets) + 3 * popcount(targets & BACK_RANKS)
    while targets:
        target = lowest(targets)
        targets &= targets - 1
        move = new_move(PAWN, target - step, target)
        out[count] = move
        count += 1
        if not only_captures and bit(target) & BACK_RANKS:
            for piece in range(KNIGHT, QUEEN):
                out[count] = promoting_to(move, piece)
                count += 1
    return count
