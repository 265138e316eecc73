"""Othello's exact endgame solver: a null-window search around `beta`, with scores in discs.

It orders moves by fastest-first and parity, and uses stability cut-offs, the transposition table
and enhanced transposition cut-offs (ETC).
"""

import numpy as np

from ...jit.bits import U64, bit, lowest, popcount, signed, unsigned
from ...jit.marks import routine
from ...jit.memory import Array
from ...jit.vectors import load, or_lanes
from ..parts.endgame import Bounds, SolverContext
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
_MIN_TABLE_EMPTIES = 8
_MIN_ETC_EMPTIES = 12
_MIN_EVAL_EMPTIES = 12
_MIN_PRESEARCH_EMPTIES = 18
_STABILITY_SLACK = 8

# Move ordering weights, in hundredths of a disc.
_MOBILITY_WEIGHT = 500
_PARITY_WEIGHT = 90
_POTENTIAL_WEIGHT = 100
_SQUARE_VALUES = np.pad(
    np.array([[260, -30, 50, 30], [-30, -110, 0, 0], [50, 0, 40, 20], [30, 0, 20, 20]]),
    (0, 4),
    "symmetric",
).ravel()
_TABLE_MOVE = 1 << 40
# A listed move's words: its order score above its square, the opponent's discs, and its replies.
_RANK, _DISCS, _REPLIES, _MOVE_WORDS = range(4)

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
    if beta > 64 - 2 * popcount(pos.other) + 2 * empties - _STABILITY_SLACK:
        upper_bound = 64 - 2 * popcount(stable_discs(pos.other, ~(pos.own | pos.other)))
        if upper_bound < beta:
            return upper_bound
    if empties < _MIN_SORT_EMPTIES:
        return solve_few(context, pos.own, pos.other, moves, beta, parity, empties)
    return _solve_sorted(context, pos, moves, beta, parity, empties, ply)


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


def _potential_mobility(discs: U64, empty: U64) -> int:
    """The empty squares next to `discs`, where the other side may get moves later."""
    row = discs | (discs & 0x7F7F7F7F7F7F7F7F) << 1 | ((discs >> 1) & 0x7F7F7F7F7F7F7F7F)
    return popcount((row | row << 8 | row >> 8) & empty)


def _order_score(after: Position, square: int, replies: U64) -> int:
    """Fastest-first: the fewer replies a move leaves, the smaller its subtree."""
    mobility = popcount(replies) + popcount(replies & CORNERS)
    potential = _potential_mobility(after.other, ~(after.own | after.other))
    return int(_SQUARE_VALUES[square]) - _MOBILITY_WEIGHT * mobility - _POTENTIAL_WEIGHT * potential


def _list_moves(context: SolverContext, pos: Position, moves: U64, parity: U64, row: Array) -> int:
    """Write each move's words to `row`, and return their number."""
    end = 0
    while moves:
        square = lowest(moves)
        moves &= moves - 1
        after = after_move(pos, square)
        replies = legal_squares(after.own, after.other)
        bonus = _PARITY_WEIGHT if parity & bit(square) else 0
        rank = _order_score(after, square, replies) + bonus
        row[end + _RANK] = rank << 6 | square
        row[end + _DISCS], row[end + _REPLIES] = signed(after.own), signed(replies)
        end += _MOVE_WORDS
        context.nodes += 1
    return end


def _child(pos: Position, row: Array, at: int) -> Position:
    own = unsigned(row[at + _DISCS])
    return Position(own, (pos.own | pos.other | bit(row[at + _RANK] & 63)) ^ own, 1 - pos.side)


def _table_cutoff(bounds: Bounds, beta: int) -> int:
    if bounds.lower >= 100 * beta:
        return bounds.lower // 100
    return bounds.upper // 100 if bounds.upper < 100 * beta else NO_SCORE


@routine
def _solve_sorted(
    context: SolverContext,
    pos: Position,
    moves: U64,
    beta: int,
    parity: U64,
    empties: int,
    ply: int,
) -> int:
    if not moves:
        if not (replies := legal_squares(pos.other, pos.own)):
            return final_difference(popcount(pos.own), popcount(pos.other))
        return -_solve_sorted(context, after_pass(pos), replies, 1 - beta, parity, empties, ply + 1)
    key, table_move, row = U64(0), -1, context.moves[ply]
    if empties >= _MIN_TABLE_EMPTIES:
        key = key_of(pos)
        context.prefetch(key)
    end = _list_moves(context, pos, moves, parity, row)  # overlaps with the prefetch
    if empties >= _MIN_TABLE_EMPTIES:
        bounds = context.probe(key)
        table_move, score = bounds.move_key, _table_cutoff(bounds, beta)
        if score != NO_SCORE:
            return score
    if empties >= _MIN_ETC_EMPTIES:
        proven = _etc_bound(context, pos, row, end)
        if proven >= beta:
            return proven

    best, best_square, is_presearched = NO_SCORE, 0, empties < _MIN_EVAL_EMPTIES
    while end:
        # With no table move to try, order the rest by a shallow search.
        if table_move < 0 and not is_presearched and end > _MOVE_WORDS:
            is_presearched, depth = True, max(empties - _MIN_PRESEARCH_EMPTIES + 2, 0) // 2
            for at in range(0, end, _MOVE_WORDS):
                row[at + _RANK] -= context.estimate(_child(pos, row, at), depth, ply + 1) << 6
        top, top_rank = 0, -_TABLE_MOVE
        for at in range(0, end, _MOVE_WORDS):
            rank = _TABLE_MOVE if (row[at + _RANK] & 63) == table_move else row[at + _RANK]
            top, top_rank = (at, rank) if rank > top_rank else (top, top_rank)
        square, after = int(row[top + _RANK]) & 63, _child(pos, row, top)
        replies = unsigned(row[top + _REPLIES])
        table_move, end = -1, end - _MOVE_WORDS
        for word in range(_MOVE_WORDS):  # the last move fills the gap
            row[top + word] = row[end + word]
        next_parity = parity ^ QUADRANTS[square]
        score = -_solve_many(context, after, replies, 1 - beta, next_parity, empties - 1, ply + 1)
        if score > best:
            best, best_square = score, square
            if score >= beta:
                break
        if context.is_halted():
            return 0
    if empties >= _MIN_TABLE_EMPTIES and not context.is_halted():
        context.store(key, empties, 100 * best, best >= beta, best_square)
    return best


def _etc_bound(context: SolverContext, pos: Position, row: Array, end: int) -> int:
    """ETC: the best lower bound that the children's table entries prove."""
    for at in range(0, end, _MOVE_WORDS):
        context.prefetch(key_of(_child(pos, row, at)))
    best = NO_SCORE
    for at in range(0, end, _MOVE_WORDS):
        best = max(best, -context.probe(key_of(_child(pos, row, at))).upper // 100)
    return best
