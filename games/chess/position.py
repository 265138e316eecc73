"""The position, the encoding of moves, and making a move (copy-make)."""

from typing import NamedTuple

from ...jit.bits import U64, bit, lowest
from ...jit.marks import routine
from .attacks import (
    BACK_RANKS,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    between,
    bishop_attacks,
    bishop_lines,
    forward,
    home_rank,
    only_if,
    pawn_attacks,
    rook_attacks,
    rook_lines,
)

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)


class Position(NamedTuple):
    pawns: U64
    knights: U64
    diagonal: U64  # bishops and queens
    straight: U64  # rooks and queens
    kings: U64
    own: U64  # the mover's pieces
    other: U64
    rights: U64  # the rooks that may castle, and the square where a pawn may take en passant
    checkers: U64
    clock: int  # plies since the last capture or pawn move
    plies: int  # since White's first move, so odd when Black is to move


# A move's bits, from the top: the moving piece (3), QUEEN minus the promotion piece (2), the target
# (6) and the origin (6). Castling is a move of the king to the c-file or the g-file. In Chess960
# that may be one step or none, and then this bit tells it from an ordinary move.
CASTLING_MARK = 1 << 12


def new_move(piece: int, origin: int, target: int) -> int:
    return piece << 14 | target << 6 | origin


def origin_of(move: int) -> int:
    return move & 63


def target_of(move: int) -> int:
    return (move >> 6) & 63


def piece_of(move: int) -> int:
    return move >> 14


def promotion_of(move: int) -> int:
    """What a promoting pawn becomes."""
    return QUEEN - ((move >> 12) & 3)


def promoting_to(move: int, piece: int) -> int:
    return move | ((QUEEN - piece) << 12)


def is_promotion(move: int) -> bool:
    return piece_of(move) == PAWN and (bit(target_of(move)) & BACK_RANKS) != 0


def is_castling(move: int) -> bool:
    is_far = 2 <= abs(target_of(move) - origin_of(move)) <= 6  # a step is 1, 7, 8 or 9
    return piece_of(move) == KING and (is_far or (move & CASTLING_MARK) != 0)


def is_kingside(move: int) -> bool:
    """Of a castling move."""
    return (target_of(move) & 7) == 6


def castling_rook(pos: Position, move: int) -> U64:
    rooks, below = pos.rights & home_rank(pos.plies & 1), bit(origin_of(move)) - 1
    return rooks & ~below if is_kingside(move) else rooks & below


def is_capture(pos: Position, move: int) -> bool:
    victims = pos.other | en_passant_square(pos) if piece_of(move) == PAWN else pos.other
    return (victims & bit(target_of(move))) != 0


def by_kind(pos: Position) -> tuple[U64, U64, U64, U64, U64]:
    return pos.pawns, pos.knights, pos.diagonal, pos.straight, pos.kings


def moves_diagonally(piece: int) -> bool:
    return (piece == BISHOP) | (piece == QUEEN)  # `or` would branch


def moves_straight(piece: int) -> bool:
    return (piece == ROOK) | (piece == QUEEN)


def en_passant_square(pos: Position) -> U64:
    return pos.rights & ~BACK_RANKS


def piece_on(pos: Position, square: int) -> int:
    """For any square but a king's. An empty one gives PAWN, which en passant takes."""
    knight = int((pos.knights >> square) & 1)
    diagonal, straight = int((pos.diagonal >> square) & 1), int((pos.straight >> square) & 1)
    queen = diagonal & straight  # QUEEN is one less than BISHOP + ROOK
    return KNIGHT * knight + BISHOP * diagonal + ROOK * straight - queen


def attackers(pos: Position, square: int, side: int, occupied: U64) -> U64:
    """The pieces that would attack `square` if they were all `side`'s."""
    return U64(
        (pawn_attacks(bit(square), 1 - side) & pos.pawns)
        | (KNIGHT_ATTACKS[square] & pos.knights)
        | (KING_ATTACKS[square] & pos.kings)
        | (bishop_attacks(square, occupied) & pos.diagonal)
        | (rook_attacks(square, occupied) & pos.straight)
    )


@routine
def attacked_squares(pos: Position) -> U64:
    """By the opponent."""
    occupied, attacked = pos.own | pos.other, pawn_attacks(pos.pawns & pos.other, ~pos.plies & 1)
    attacked |= KING_ATTACKS[lowest(pos.kings & pos.other)]
    pieces = pos.knights & pos.other
    while pieces:
        attacked |= KNIGHT_ATTACKS[lowest(pieces)]
        pieces &= pieces - 1
    pieces = pos.diagonal & pos.other
    while pieces:
        attacked |= bishop_attacks(lowest(pieces), occupied)
        pieces &= pieces - 1
    pieces = pos.straight & pos.other
    while pieces:
        attacked |= rook_attacks(lowest(pieces), occupied)
        pieces &= pieces - 1
    return U64(attacked)


def find_checkers(pos: Position) -> U64:
    king = lowest(pos.kings & pos.own)
    return attackers(pos, king, ~pos.plies & 1, pos.own | pos.other) & pos.other


def gives_direct_check(pos: Position, move: int) -> bool:
    king, piece, target = lowest(pos.kings & pos.other), piece_of(move), target_of(move)
    reach = (
        only_if(piece == PAWN, pawn_attacks(bit(king), ~pos.plies & 1))
        | only_if(piece == KNIGHT, KNIGHT_ATTACKS[king])
        | only_if(moves_diagonally(piece), bishop_lines(king))
        | only_if(moves_straight(piece), rook_lines(king))
    )
    return (reach & bit(target)) != 0 and not between(king, target) & (pos.own | pos.other)


@routine
def en_passant_capturers(pos: Position, target: U64) -> U64:
    """The pawns that may legally capture. Two pawns leave one rank, so each is tested in full."""
    enemy, king = ~pos.plies & 1, lowest(pos.kings & pos.own)
    survivors = pos.other & ~forward(target, enemy)
    takers = untried = pawn_attacks(target, enemy) & pos.pawns & pos.own
    while untried:
        pawn = bit(lowest(untried))
        untried ^= pawn
        if attackers(pos, king, enemy, (pos.own ^ pawn) | target | survivors) & survivors:
            takers ^= pawn
    return takers


def play(pos: Position, move: int) -> Position:
    piece, side = piece_of(move), pos.plies & 1
    origin, target = bit(origin_of(move)), bit(target_of(move))
    emptied = origin | target
    rights = pos.rights & BACK_RANKS & ~emptied
    clock = 0 if piece == PAWN or target & pos.other else pos.clock + 1
    passed = rook = U64(0)
    if piece == PAWN:
        if target & BACK_RANKS:
            piece = promotion_of(move)
        elif target & pos.rights:
            emptied |= forward(target, 1 - side)
        passed = forward(origin, side) & forward(target, 1 - side)
    elif piece == KING:
        rights &= ~home_rank(side)
        if is_castling(move):
            emptied |= castling_rook(pos, move)
            rook = target >> 1 if is_kingside(move) else target << 1

    kept = ~emptied
    kinds = (
        (pos.pawns & kept) | only_if(piece == PAWN, target),
        (pos.knights & kept) | only_if(piece == KNIGHT, target),
        (pos.diagonal & kept) | only_if(moves_diagonally(piece), target),
        (pos.straight & kept) | only_if(moves_straight(piece), target) | rook,
        (pos.kings & kept) | only_if(piece == KING, target),
    )
    own, other = pos.other & kept, (pos.own & kept) | target | rook
    after = Position(*kinds, own, other, rights, U64(0), clock, pos.plies + 1)
    # Keep the en passant square only if a capture is legal, so that repetitions hash alike.
    if pawn_attacks(passed, side) & after.pawns & after.own and en_passant_capturers(after, passed):
        rights |= passed
    return Position(*kinds, own, other, rights, find_checkers(after), clock, after.plies)


def null_move(pos: Position) -> Position:
    """The null move, for a mover who is not in check."""
    rights = pos.rights & BACK_RANKS
    return Position(*by_kind(pos), pos.other, pos.own, rights, U64(0), 0, pos.plies + 1)
