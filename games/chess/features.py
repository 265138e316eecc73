"""The terms of the `regression` evaluator beyond squares and patterns: mobility, kings, pawns.

Black's pieces are flipped, so each side is seen as White. A term is an index into a table of
learned weights. The tables' names are stored in weights files, so they cannot change.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ...jit.bits import U64, bit, lowest, popcount, swap_bytes
from ...jit.memory import Array
from ..parts.features import FeatureTables, add_feature
from .attacks import (
    DARK_SQUARES,
    FILE_A,
    FILE_H,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    RANK_1,
    bishop_attacks,
    distance,
    on_both_colours,
    pawn_attacks,
    rook_attacks,
)

TABLES = FeatureTables()
_MOBILITY = TABLES.add("mobility", 4, 28)  # the piece, knight to queen; its safe squares
_KING_TROPISM = TABLES.add("approach", 4, 8, 8)  # the piece; files, ranks to the enemy king
_KING_ATTACK = TABLES.add("siege", 2, 5, 12)  # own queen; attackers of the king ring; their attacks
_WEAK_RING = TABLES.add("holes", 2, 3, 5)  # own queen; attackers; weak squares in the ring
_SAFE_CHECKS = TABLES.add("safe checks", 2, 2, 16)  # own queen; owner; a bit for each piece
_FLIGHTS = TABLES.add("flights", 2, 9)  # own queen; the enemy king's flight squares
_SHELTER = TABLES.add("shelter", 8, 64)  # the king's file; own pawns on the 3x2 in front of it
_STORM = TABLES.add("storm", 64)  # enemy pawns on the 3x2 one rank further
_KING_FILES = TABLES.add("king's files", 2, 64)  # enemy queen; each side's pawns on three files
_PASSER = TABLES.add("passer", 6, 5, 2)  # rank; the state of its path; whether it is connected
_PASSER_KINGS = TABLES.add("escort", 6, 6, 6)  # rank; each king's distance to its stop square
_ISOLATED = TABLES.add("isolated", 5, 3)  # isolated pawns; doubled pawns
_BACKWARD = TABLES.add("backward", 4, 4)  # backward pawns; weak pawns on half-open files
_THREATS = TABLES.add("threats", 2, 3, 3)  # owner; by pawns on pieces; by pieces on larger ones
_HANGING = TABLES.add("loose", 2, 3, 3)  # owner; hanging pieces; hanging pawns
_PRESSURE = TABLES.add("pressure", 3, 5)  # pawn push threats; attacked men that no pawn defends
_ROOK_FILES = TABLES.add("rooks' files", 3, 3)  # open; half open
_OUTPOSTS = TABLES.add("outposts", 3, 2, 3)  # knights; a bishop; minor pieces behind a pawn
_BISHOPS = TABLES.add("bishops", 3, 9)  # a pair, one, or one of opposite colour; pawns
_SPACE = TABLES.add("space", 16)  # safely attacked squares in the enemy's half, halved
_IMBALANCE = TABLES.add("armies", 24, 24, 3)  # each side's material key; own pawns
_PAWN_IMBALANCE = TABLES.add("infantry", 24, 9)  # own material key; own pawns
_OPPOSITE_BISHOPS = TABLES.add("opposite bishops", 2, 9)  # no other pieces; own pawns
MAX_FEATURES = 2 * (2 * 15 + 19)  # two for each man but the king, and one for each other table

_ENEMY_HALF = U64(0xFFFFFFFF00000000)
_OUTPOST_RANKS = U64(0x0000FFFFFF000000)
_ATTACKER = 256
_BLOCKED, _GUARDED, _STEP_FREE, _PATH_FREE, _UNSTOPPABLE = range(5)


class Pieces(NamedTuple):
    pawns: U64
    knights: U64
    bishops: U64
    rooks: U64
    queens: U64
    king: U64


class Attacks(NamedTuple):
    """The squares that one side attacks, by kind of piece."""

    pawns: U64
    knights: U64
    bishops: U64
    rooks: U64
    queens: U64
    non_king: U64
    twice: U64
    on_ring: int  # on the enemy king's ring: _ATTACKER for each attacker, and 1 for each attack


def list_features(planes: Sequence[U64], side: int, out: Array) -> int:
    white = Pieces(planes[0], planes[1], planes[2], planes[3], planes[4], planes[5])
    black = Pieces(planes[6], planes[7], planes[8], planes[9], planes[10], planes[11])
    count, white_attacks = _add_mobility(out, 0, side, white, black)
    own, enemy = _flipped(black), _flipped(white)
    count, ours = _add_mobility(out, count, 1 - side, own, enemy)
    theirs = _flipped_attacks(white_attacks)
    for owner in (1 - side, side):  # Black, then White
        count = _add_king_attack(out, count, owner, own, enemy, ours, theirs)
        count = _add_threats(out, count, owner, own, enemy, ours, theirs)
        count = _add_passers(out, count, owner, own, enemy, ours, theirs)
        count = _add_shelter(out, count, owner, own, enemy)
        count = _add_structure(out, count, owner, own, enemy)
        count = _add_material(out, count, owner, own, enemy)
        own, enemy, ours, theirs = white, black, white_attacks, _flipped_attacks(ours)
    return count


def _add_mobility(
    out: Array, count: int, owner: int, own: Pieces, enemy: Pieces
) -> tuple[int, Attacks]:
    """Also returns the side's attacks, which the other terms need."""
    occupied, king = _all(own) | _all(enemy), lowest(enemy.king)
    ring = _king_ring(king)
    safe = ~(pawn_attacks(enemy.pawns, 1) | own.king | (own.pawns & (occupied >> 8 | RANK_1 << 8)))
    by_pawns = non_king = pawn_attacks(own.pawns, 0)
    twice = ((own.pawns & ~FILE_H) << 9) & ((own.pawns & ~FILE_A) << 7)
    by_knights = by_bishops = by_rooks = by_queens = U64(0)
    on_ring = 0
    for kind in range(4):
        pieces, by_kind = own[1 + kind], U64(0)
        while pieces:
            square = lowest(pieces)
            pieces &= pieces - 1
            attacks = _piece_attacks(kind, square, occupied, own)
            twice |= non_king & attacks
            non_king |= attacks
            by_kind |= attacks
            on_ring += (_ATTACKER if attacks & ring else 0) + popcount(attacks & ring)
            offset = 8 * abs((square & 7) - (king & 7)) + abs((square >> 3) - (king >> 3))
            count = add_feature(out, count, owner, _MOBILITY + 28 * kind + popcount(attacks & safe))
            count = add_feature(out, count, owner, _KING_TROPISM + 64 * kind + offset)
        # Rotate, so that after the four kinds each set is in its place.
        by_knights, by_bishops, by_rooks, by_queens = by_bishops, by_rooks, by_queens, by_kind
    twice |= non_king & KING_ATTACKS[lowest(own.king)]
    found = Attacks(by_pawns, by_knights, by_bishops, by_rooks, by_queens, non_king, twice, on_ring)
    return count, found


def _piece_attacks(kind: int, square: int, occupied: U64, own: Pieces) -> U64:
    """Of a knight, bishop, rook or queen. Bishops x-ray queens, and rooks x-ray both majors."""
    if kind == 0:
        return U64(KNIGHT_ATTACKS[square])
    if kind == 1:
        return bishop_attacks(square, occupied ^ own.queens)
    if kind == 2:
        return rook_attacks(square, occupied ^ own.queens ^ own.rooks)
    return bishop_attacks(square, occupied) | rook_attacks(square, occupied)


def _add_king_attack(
    out: Array, count: int, owner: int, own: Pieces, enemy: Pieces, ours: Attacks, theirs: Attacks
) -> int:
    king, queen = lowest(enemy.king), _any(own.queens)
    occupied, beside = _all(own) | _all(enemy), KING_ATTACKS[king]
    attackers, hits = min(ours.on_ring // _ATTACKER, 4), min(ours.on_ring % _ATTACKER, 11)
    weak_squares = min(popcount(_king_ring(king) & ours.non_king & ~theirs.non_king), 4)
    safe = ~(_all(own) | theirs.non_king) & (~beside | ours.twice)
    diagonal, straight = bishop_attacks(king, occupied) & safe, rook_attacks(king, occupied) & safe
    checks = _any(KNIGHT_ATTACKS[king] & safe & ours.knights) + 2 * _any(diagonal & ours.bishops)
    checks += 4 * _any(straight & ours.rooks) + 8 * _any((diagonal | straight) & ours.queens)
    flights = popcount(beside & ~(_all(enemy) | ours.non_king | KING_ATTACKS[lowest(own.king)]))
    count = add_feature(out, count, owner, _KING_ATTACK + 12 * (5 * queen + attackers) + hits)
    weak_index = 5 * (3 * queen + min(attackers, 2)) + weak_squares
    count = add_feature(out, count, owner, _WEAK_RING + weak_index)
    count = add_feature(out, count, owner, _SAFE_CHECKS + 16 * (2 * queen + owner) + checks)
    return add_feature(out, count, owner, _FLIGHTS + 9 * queen + flights)


def _add_threats(
    out: Array, count: int, owner: int, own: Pieces, enemy: Pieces, ours: Attacks, theirs: Attacks
) -> int:
    pieces, minors = _pieces(enemy), ours.knights | ours.bishops
    attacked = ours.non_king | KING_ATTACKS[lowest(own.king)]
    defended = theirs.non_king | KING_ATTACKS[lowest(enemy.king)]
    by_pawns = _count(2, ours.pawns & pieces)
    by_pieces = _count(2, (minors & enemy.rooks) | ((minors | ours.rooks) & enemy.queens))
    count = add_feature(out, count, owner, _THREATS + 3 * (3 * owner + by_pawns) + by_pieces)
    hanging = attacked & (~defended | (ours.twice & ~(theirs.twice | theirs.pawns)))
    hanging_index = 3 * (3 * owner + _count(2, hanging & pieces)) + _count(2, hanging & enemy.pawns)
    count = add_feature(out, count, owner, _HANGING + hanging_index)
    pushes = (own.pawns << 8) & ~(_all(own) | _all(enemy) | theirs.pawns) & (attacked | ~defended)
    victims = _count(4, (minors | ours.rooks) & (pieces | enemy.pawns) & ~theirs.pawns)
    pushed_at = _count(2, pawn_attacks(pushes, 0) & pieces)
    count = add_feature(out, count, owner, _PRESSURE + 5 * pushed_at + victims)
    space = _count(31, ours.non_king & _ENEMY_HALF & ~theirs.pawns) // 2
    return add_feature(out, count, owner, _SPACE + space)


def _add_passers(
    out: Array, count: int, owner: int, own: Pieces, enemy: Pieces, ours: Attacks, theirs: Attacks
) -> int:
    stopped = _south_fill(enemy.pawns >> 8 | pawn_attacks(enemy.pawns, 1) | own.pawns >> 8)
    passers, king = own.pawns & ~stopped, lowest(enemy.king)
    occupied, guarded = _all(own) | _all(enemy), theirs.non_king | KING_ATTACKS[king]
    while passers:
        square = lowest(passers)
        passers &= passers - 1
        rank, ahead, path = (square >> 3) - 1, bit(square + 8), FILE_A << (square + 8)
        if occupied & ahead:
            state = _BLOCKED
        elif not _pieces(enemy) and distance(king, square | 56) - owner > min(6 - rank, 5):
            state = _UNSTOPPABLE
        elif guarded & ahead & ~ours.non_king:
            state = _GUARDED
        else:
            state = _STEP_FREE if path & (guarded | _all(enemy)) else _PATH_FREE
        connected = _any(ours.pawns & (bit(square) | ahead))
        near = min(distance(lowest(own.king), square + 8), 5)
        far = min(distance(king, square + 8), 5)
        count = add_feature(out, count, owner, _PASSER + 2 * (5 * rank + state) + connected)
        count = add_feature(out, count, owner, _PASSER_KINGS + 6 * (6 * rank + near) + far)
    return count


def _add_shelter(out: Array, count: int, owner: int, own: Pieces, enemy: Pieces) -> int:
    king = lowest(own.king)
    left = min(max((king & 7) - 1, 0), 5)
    corner = (king & 56) + left  # of the three files around the king, on its rank
    before, against = (own.pawns >> corner) >> 8, enemy.pawns >> corner
    files = int(_south_fill(before) & 7) + 8 * int(_south_fill(against) & 7)
    count = add_feature(out, count, owner, _SHELTER + 64 * (king & 7) + _two_rows(before))
    count = add_feature(out, count, owner, _STORM + _two_rows(against >> 16))
    return add_feature(out, count, owner, _KING_FILES + 64 * _any(enemy.queens) + files)


def _add_structure(out: Array, count: int, owner: int, own: Pieces, enemy: Pieces) -> int:
    pawns, guarded = own.pawns, pawn_attacks(own.pawns, 0)
    files, enemy_files = _file_fill(pawns), _file_fill(enemy.pawns)
    isolated = pawns & ~((files & ~FILE_H) << 1 | (files & ~FILE_A) >> 1)
    doubled = pawns & _south_fill(pawns >> 8)
    may_be_guarded = swap_bytes(_south_fill(swap_bytes(guarded)))
    backward = pawns & ((pawn_attacks(enemy.pawns, 1) & ~may_be_guarded) >> 8) & ~isolated
    exposed = _count(3, (backward | isolated) & ~enemy_files)
    count = add_feature(out, count, owner, _ISOLATED + 3 * _count(4, isolated) + _count(2, doubled))
    count = add_feature(out, count, owner, _BACKWARD + 4 * _count(3, backward) + exposed)

    rooks = own.rooks & ~files
    on_files = 3 * _count(2, rooks & ~enemy_files) + _count(2, rooks & enemy_files)
    count = add_feature(out, count, owner, _ROOK_FILES + on_files)
    outposts = guarded & _OUTPOST_RANKS & ~_south_fill(pawn_attacks(enemy.pawns, 1))
    held = 2 * _count(2, own.knights & outposts) + _count(1, own.bishops & outposts)
    behind_pawns = _count(2, (own.knights | own.bishops) & ((pawns | enemy.pawns) >> 8))
    return add_feature(out, count, owner, _OUTPOSTS + 3 * held + behind_pawns)


def _add_material(out: Array, count: int, owner: int, own: Pieces, enemy: Pieces) -> int:
    pawns, key, enemy_key = _count(8, own.pawns), _material_key(own), _material_key(enemy)
    count = add_feature(out, count, owner, _IMBALANCE + 3 * (24 * key + enemy_key) + min(pawns, 2))
    count = add_feature(out, count, owner, _PAWN_IMBALANCE + 9 * key + pawns)
    if on_both_colours(own.bishops):
        return add_feature(out, count, owner, _BISHOPS + pawns)
    if not own.bishops:
        return count
    colour = DARK_SQUARES if own.bishops & DARK_SQUARES else ~DARK_SQUARES
    is_opposite = enemy.bishops != 0 and not enemy.bishops & colour
    pawns_on_colour = _count(8, own.pawns & colour)
    count = add_feature(out, count, owner, _BISHOPS + (18 if is_opposite else 9) + pawns_on_colour)
    if is_opposite and popcount(enemy.bishops) == 1:
        alone = 1 if popcount(_pieces(own) | _pieces(enemy)) == 2 else 0
        count = add_feature(out, count, owner, _OPPOSITE_BISHOPS + 9 * alone + pawns)
    return count


def _material_key(men: Pieces) -> int:
    minors = _count(3, men.knights | men.bishops)
    return 12 * _count(1, men.queens) + 4 * _count(2, men.rooks) + minors


def _pieces(men: Pieces) -> U64:
    return men.knights | men.bishops | men.rooks | men.queens


def _all(men: Pieces) -> U64:
    return _pieces(men) | men.pawns | men.king


def _flipped(men: Pieces) -> Pieces:
    pawns, knights, bishops, rooks, queens, king = men
    minors = swap_bytes(knights), swap_bytes(bishops)
    majors = swap_bytes(rooks), swap_bytes(queens)
    return Pieces(swap_bytes(pawns), *minors, *majors, swap_bytes(king))


def _flipped_attacks(attacks: Attacks) -> Attacks:
    pawns, knights, bishops, rooks, queens, non_king, twice, on_ring = attacks
    minors = swap_bytes(knights), swap_bytes(bishops)
    majors = swap_bytes(rooks), swap_bytes(queens)
    by_several = swap_bytes(non_king), swap_bytes(twice)
    return Attacks(swap_bytes(pawns), *minors, *majors, *by_several, on_ring)


def _king_ring(king: int) -> U64:
    """The 3x3 squares around a king, moved one step in from the edge."""
    centre = 8 * min(max(king >> 3, 1), 6) + min(max(king & 7, 1), 6)
    return U64(KING_ATTACKS[centre] | bit(centre))


def _south_fill(squares: U64) -> U64:
    squares |= squares >> 8
    squares |= squares >> 16
    return squares | squares >> 32


def _file_fill(squares: U64) -> U64:
    return (_south_fill(squares) & RANK_1) * FILE_A


def _two_rows(squares: U64) -> int:
    """The three lowest squares of the first two ranks, as six bits."""
    return int((squares & 7) | ((squares >> 5) & 56))


def _any(squares: U64) -> int:
    return 1 if squares else 0


def _count(cap: int, squares: U64) -> int:
    return min(popcount(squares), cap)
