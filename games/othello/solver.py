"""Othello's exact endgame solver: a null-window search around `beta`, with scores in discs.

It orders moves by fastest-first, parity and the evaluator, and uses stability cut-offs, the
transposition table and enhanced transposition cut-offs (ETC).
"""

import numpy as np

from ...jit.bits import U64, bit, lowest, popcount, signed, unsigned
from ...jit.marks import routine
from ...jit.memory import Array
from ...jit.vectors import load, or_lanes
from ..parts.endgame import CACHE_BITS, Bounds, SolverContext
from .bitboards import (
    CORNERS,
    RAYS,
    STEPS,
    Position,
    after_move,
    after_pass,
    final_difference,
    key_of,
    legal_squares,
)
from .last_empties import NO_SCORE, QUADRANTS, solve_few, solve_one, solve_three, solve_two

# The fewest empty squares at which each technique is worth its cost.
_MIN_SORT_EMPTIES = 6
_MIN_TABLE_EMPTIES = 11
_MIN_ETC_EMPTIES = 12
_MIN_EVAL_EMPTIES = 13
_STABILITY_MARGIN = 4

# Move ordering weights, in hundredths of a disc.
_MOBILITY_WEIGHT = 350
_HOLE_WEIGHT = 150  # for a reply with no empty square beside it, which gains a tempo
_PARITY_WEIGHT = 90
_SQUARE_VALUES = np.pad(
    np.array([[160, -20, 30, 20], [-20, -70, 0, 0], [30, 0, 25, 10], [20, 0, 10, 10]]),
    (0, 4),
    "symmetric",
).ravel()
_SAFE_LEAD = 3000  # of the evaluation over beta: a greater one makes the proof no cheaper
_NO_RANK = -(1 << 40)
# A listed move has a word at its square in each part of a row: the opponent's discs after it,
# the opponent's replies, and its rank, which is its order score above its square.
_DISCS, _REPLIES, _RANK = 0, 64, 128

_OWN, _OTHER, _BOUND = range(3)  # a cache entry's words
_OWN_FACTOR, _OTHER_FACTOR = U64(0x9E3779B97F4A7C15), U64(0xD6E8FEB86659FD93)

_SIDES, _ENDS = 0x8181818181818181, 0xFF000000000000FF
# For each direction, the squares at which a line ends.
_BORDERS = np.array([_SIDES, _ENDS, _SIDES | _ENDS, _SIDES | _ENDS], np.uint64)
_LINES = RAYS[:, 0] | RAYS[:, 1]


def solve(context: SolverContext, pos: Position, beta: int, ply: int) -> int:
    own, other = pos.own, pos.other
    empty = ~(own | other)
    empties, parity = popcount(empty), U64(0)
    for corner in (0, 7, 56, 63):
        parity |= QUADRANTS[corner] if popcount(empty & QUADRANTS[corner]) & 1 else U64(0)
    if empties > 3:
        return _solve_many(context, pos, legal_squares(own, other), beta, parity, empties, ply)
    if empties == 3:
        return solve_three(context, own, other, beta, parity)
    if empties == 2:
        return solve_two(context, own, other, beta, empty)
    if empties == 1:
        return solve_one(own, other, lowest(empty))
    return final_difference(popcount(own), popcount(other))


def _solve_many(
    context: SolverContext,
    pos: Position,
    moves: U64,
    beta: int,
    parity: U64,
    empties: int,
    ply: int,
) -> int:
    # Stability cut-off: the opponent's stable discs bound our score. Finding them is slow, so try
    # only if beta is high enough for a cut-off to be likely.
    if beta > 64 - 2 * popcount(pos.other) + 2 * empties + _STABILITY_MARGIN:
        upper_bound = 64 - 2 * popcount(stable_discs(pos.other, ~(pos.own | pos.other)))
        if upper_bound < beta:
            return upper_bound
    if empties < _MIN_SORT_EMPTIES:
        return solve_few(context, pos.own, pos.other, moves, beta, parity, empties)
    if empties < _MIN_TABLE_EMPTIES:
        return _solve_with_cache(context, pos, moves, beta, parity, empties, ply)
    return _solve_with_table(context, pos, moves, beta, parity, empties, ply)


def stable_discs(discs: U64, empty: U64) -> U64:
    """Some that can never be flipped: each of their lines is full, ends, or has one beside them."""
    open_lines = load(_LINES[lowest(empty)], 4)
    rest = empty & (empty - 1)
    while rest:
        open_lines = open_lines | load(_LINES[lowest(rest)], 4)
        rest &= rest - 1
    exposed, step = open_lines & ~load(_BORDERS, 4), load(STEPS, 4)
    stable, found = U64(0), discs & ~or_lanes(exposed)
    while found != stable:
        stable = found
        # A shift that wraps around lands on a border, where nothing is exposed.
        found = discs & ~or_lanes(exposed & ~(stable << step | stable >> step))
    return stable


def _neighbours(squares: U64) -> U64:
    beside = (squares & 0x7F7F7F7F7F7F7F7F) << 1 | ((squares >> 1) & 0x7F7F7F7F7F7F7F7F)
    rows = squares | beside
    return beside | rows << 8 | rows >> 8


def _list_moves(context: SolverContext, pos: Position, moves: U64, parity: U64, row: Array) -> int:
    """Write each move's words to `row`, and return the square to try first.

    That is fastest-first: the fewer replies a move leaves, the smaller its subtree.
    """
    top, holes = _NO_RANK, ~_neighbours(~(pos.own | pos.other))
    context.nodes += popcount(moves)
    while moves:
        square = lowest(moves)
        moves &= moves - 1
        after = after_move(pos, square)
        replies = legal_squares(after.own, after.other)
        score = int(_SQUARE_VALUES[square]) + _PARITY_WEIGHT * int((parity >> square) & 1)
        score -= _MOBILITY_WEIGHT * (popcount(replies) + popcount(replies & CORNERS))
        score -= _HOLE_WEIGHT * popcount(replies & holes)
        rank = score << 6 | square
        row[_DISCS + square], row[_REPLIES + square] = signed(after.own), signed(replies)
        row[_RANK + square], top = rank, max(top, rank)
    return top & 63


def _best_ranked(moves: U64, row: Array) -> int:
    top = _NO_RANK
    while moves:
        top = max(top, int(row[_RANK + lowest(moves)]))
        moves &= moves - 1
    return top & 63


def _child(pos: Position, row: Array, square: int) -> Position:
    own = unsigned(row[_DISCS + square])
    return Position(own, (pos.own | pos.other | bit(square)) ^ own, 1 - pos.side)


def _table_cutoff(bounds: Bounds, beta: int) -> int:
    if bounds.lower >= 100 * beta:
        return bounds.lower // 100
    return bounds.upper // 100 if bounds.upper < 100 * beta else NO_SCORE


@routine
def _solve_with_cache(
    context: SolverContext,
    pos: Position,
    moves: U64,
    beta: int,
    parity: U64,
    empties: int,
    ply: int,
) -> int:
    """So near the end, the wait for the transposition table would cost more than it saves."""
    if not moves:
        return _solve_pass(context, pos, beta, parity, empties, ply)
    mixed = pos.own * _OWN_FACTOR + pos.other * _OTHER_FACTOR
    entry = context.solver_cache[mixed >> (64 - CACHE_BITS)]
    if entry[_OWN] == signed(pos.own) and entry[_OTHER] == signed(pos.other):
        # Scores are even, which leaves the lowest bit to mark a lower bound.
        bound, is_lower = int(entry[_BOUND]) & ~1, (entry[_BOUND] & 1) != 0
        if (bound >= beta) == is_lower:
            return bound
    first = _list_moves(context, pos, moves, parity, context.moves[ply])
    best, _ = _solve_moves(context, pos, moves, first, U64(0), beta, parity, empties, ply)
    if not context.is_halted():
        entry[_OWN], entry[_OTHER] = signed(pos.own), signed(pos.other)
        entry[_BOUND] = best | 1 if best >= beta else best
    return best


@routine
def _solve_with_table(
    context: SolverContext,
    pos: Position,
    moves: U64,
    beta: int,
    parity: U64,
    empties: int,
    ply: int,
) -> int:
    if not moves:
        return _solve_pass(context, pos, beta, parity, empties, ply)
    key, row = key_of(pos), context.moves[ply]
    context.prefetch(key)
    first = _list_moves(context, pos, moves, parity, row)  # overlaps with the prefetch
    bounds = context.probe(key)
    score = _table_cutoff(bounds, beta)
    if score != NO_SCORE:
        return score
    if empties >= _MIN_ETC_EMPTIES:
        proven = _etc_bound(context, pos, moves, row)
        if proven >= beta:
            return proven
    to_evaluate = moves if empties >= _MIN_EVAL_EMPTIES else U64(0)
    if 0 <= bounds.move_key < 64 and moves & bit(bounds.move_key):
        first = bounds.move_key
        to_evaluate &= ~bit(first)
    best, square = _solve_moves(context, pos, moves, first, to_evaluate, beta, parity, empties, ply)
    if not context.is_halted():
        context.store(key, empties, 100 * best, best >= beta, square)
    return best


def _solve_pass(
    context: SolverContext, pos: Position, beta: int, parity: U64, empties: int, ply: int
) -> int:
    if replies := legal_squares(pos.other, pos.own):
        return -_solve_many(context, after_pass(pos), replies, 1 - beta, parity, empties, ply + 1)
    return final_difference(popcount(pos.own), popcount(pos.other))


def _solve_moves(
    context: SolverContext,
    pos: Position,
    moves: U64,
    square: int,
    to_evaluate: U64,
    beta: int,
    parity: U64,
    empties: int,
    ply: int,
) -> tuple[int, int]:
    """The best score of the listed moves, from `square` on, and its square.

    An evaluation can only lower a rank. So a move needs none until it has come to the top.
    """
    best, best_square, row = NO_SCORE, 0, context.moves[ply]
    while True:
        after, others = _child(pos, row, square), moves ^ bit(square)
        if others and to_evaluate & bit(square):
            to_evaluate ^= bit(square)
            lead = -context.estimate(after) - 100 * beta
            row[_RANK + square] -= max(_SAFE_LEAD - lead, 0) << 6
        else:
            replies, odd = unsigned(row[_REPLIES + square]), parity ^ QUADRANTS[square]
            score = -_solve_many(context, after, replies, 1 - beta, odd, empties - 1, ply + 1)
            if score > best:
                best, best_square = score, square
            moves = others
            if best >= beta or not moves or context.is_halted():
                return best, best_square
        square = _best_ranked(moves, row)


def _etc_bound(context: SolverContext, pos: Position, moves: U64, row: Array) -> int:
    """ETC: the best lower bound that the children's table entries prove."""
    rest = moves
    while rest:
        context.prefetch(key_of(_child(pos, row, lowest(rest))))
        rest &= rest - 1
    best = NO_SCORE
    while moves:
        best = max(best, -context.probe(key_of(_child(pos, row, lowest(moves)))).upper // 100)
        moves &= moves - 1
    return best
