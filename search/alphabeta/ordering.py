"""Which move to try next: the table's, then by the game's priority, killers and history."""

from typing import NamedTuple

from ...games.game import NO_MOVE, Position
from ...jit.bits import U64, scale_down
from ...jit.memory import Array
from .histories import PAWN_SLOTS, add_with_gravity
from .searcher import Searcher

PRIORITY = 1 << 20  # one step of the game's priority outweighs killers and history
_KILLER = 1 << 17
_CAPTURE_WEIGHT = 1 << 12  # so a capture's history is worth up to 64 such steps


class _QuietRows(NamedTuple):
    """What the histories of one position's quiet moves are read from."""

    by_key: Array
    counters: Array
    follow_ups: Array
    pawns: Array
    threats: U64


def put_first(s: Searcher, count: int, ply: int, table_move_key: int) -> bool:
    """Put the table's move first. It often cuts off, so that the others need no scores."""
    moves = s.moves[ply]
    for index in range(count if table_move_key >= 0 else 0):
        if s.game.move_key(int(moves[index])) == table_move_key:
            moves[0], moves[index] = moves[index], moves[0]
            return True
    return False


def score_good_captures(s: Searcher, pos: Position, count: int, ply: int, tried: int) -> int:
    """Bring them to the front of the untried moves, and return where they end.

    One often cuts off, and then the many quiet moves need no scores.
    """
    moves, end = s.moves[ply], tried
    for index in range(tried, count if s.techniques.capture_history else 0):
        move = int(moves[index])
        if s.is_capture(pos, move) and (priority := s.game.priority(pos, move, 1)) > 0:
            moves[index], moves[end] = moves[end], move
            s.move_scores[ply, end] = priority * PRIORITY + _CAPTURE_WEIGHT * _capture_score(
                s, pos, move
            )
            end += 1
    return end


def score_moves(s: Searcher, pos: Position, count: int, depth: int, ply: int, tried: int) -> None:
    """Score all moves but the first `tried`."""
    game, moves, move_scores = s.game, s.moves[ply], s.move_scores[ply]
    first, second, rows = s.killers[ply, 0], s.killers[ply, 1], _quiet_rows(s, pos, ply)
    for index in range(max(tried, 0), count):
        move = int(moves[index])
        if s.techniques.capture_history and s.is_capture(pos, move):
            score = _CAPTURE_WEIGHT * _capture_score(s, pos, move)
        else:
            score = _quiet_score(s, rows, move)
            score += 2 * _KILLER if move == first else _KILLER if move == second else 0
            if s.techniques.capture_history and depth and not game.is_quiet(pos, move):
                score += s.parameters.forcing_bonus
        move_scores[index] = game.priority(pos, move, depth) * PRIORITY + score


def history_score(s: Searcher, pos: Position, move: int, ply: int) -> int:
    if s.techniques.capture_history and s.is_capture(pos, move):
        return _capture_score(s, pos, move)
    return _quiet_score(s, _quiet_rows(s, pos, ply), move)


def _capture_score(s: Searcher, pos: Position, move: int) -> int:
    return int(s.histories.captures[s.game.side(pos), s.tactics.capture_key(pos, move)])


def _quiet_rows(s: Searcher, pos: Position, ply: int) -> _QuietRows:
    histories, side = s.histories, s.game.side(pos)
    return _QuietRows(
        histories.quiet[side],
        histories.counters[side, s.piece_tos[ply + 1]],
        histories.follow_ups[side, s.piece_tos[ply]],
        _pawn_history(s, pos),
        U64(s.threats[ply]),
    )


def _quiet_score(s: Searcher, rows: _QuietRows, move: int) -> int:
    total, piece_to = int(rows.by_key[s.history_key(move, rows.threats)]), s.tactics.piece_to(move)
    if s.techniques.continuation_history:
        total += int(rows.counters[piece_to]) + int(rows.follow_ups[piece_to])
    if s.techniques.pawn_history:
        total += int(rows.pawns[piece_to])
    return total


def pick_move(s: Searcher, tried: int, count: int, ply: int) -> int:
    """Swap the best untried move into place. Most nodes need only one, so nothing is sorted."""
    moves, move_scores = s.moves[ply], s.move_scores[ply]
    best, best_score = tried, move_scores[tried]
    for index in range(tried + 1, count):
        if move_scores[index] > best_score:
            best, best_score = index, move_scores[index]
    move = int(moves[best])
    moves[best], move_scores[best] = moves[tried], move_scores[tried]
    moves[tried] = move
    return move


def add_killer(s: Searcher, move: int, ply: int) -> None:
    if s.killers[ply, 0] != move:
        s.killers[ply, 1] = s.killers[ply, 0]
        s.killers[ply, 0] = move


def clear_killers(s: Searcher, ply: int) -> None:
    """Where continuation history remembers the rest, a killer serves only its siblings."""
    if s.techniques.continuation_history:
        s.killers[ply, 0] = s.killers[ply, 1] = NO_MOVE


def update_histories(s: Searcher, pos: Position, index: int, depth: int, ply: int) -> None:
    """Reward the move at `index`, and penalise those that were tried before it.

    A move that was pruned has been replaced by NO_MOVE.
    """
    moves, side, bonus = s.moves[ply], s.game.side(pos), _bonus(s, depth)
    is_quiet = not s.is_capture(pos, int(moves[index]))
    if is_quiet:
        add_killer(s, moves[index], ply)
    elif not s.techniques.capture_history:
        return
    for tried in range(index + 1):
        move, change = int(moves[tried]), bonus if tried == index else -bonus
        if move == NO_MOVE:
            continue
        if s.is_capture(pos, move):
            if s.techniques.capture_history:
                key = s.tactics.capture_key(pos, move)
                add_with_gravity(s.histories.captures[side], key, change)
        elif is_quiet:
            piece_to = s.tactics.piece_to(move)
            _update_quiet(s, side, s.history_key(move, U64(s.threats[ply])), piece_to, ply, change)
            if s.techniques.pawn_history:
                add_with_gravity(_pawn_history(s, pos), piece_to, change)


def reward_last_move(s: Searcher, pos: Position, depth: int, ply: int) -> None:
    """For a position that has failed low: no reply to the opponent's move was good enough."""
    if s.techniques.continuation_history and s.quiet_keys[ply] != NO_MOVE:
        key, piece_to = int(s.quiet_keys[ply]), int(s.piece_tos[ply + 1])
        change = _bonus(s, depth) * s.parameters.fail_low_percent // 100
        _update_quiet(s, 1 - s.game.side(pos), key, piece_to, ply - 1, change)


def _bonus(s: Searcher, depth: int) -> int:
    if s.techniques.continuation_history:
        p = s.parameters
        return min(p.history_bonus * (2 * depth - 1) // 2, p.max_history_bonus)
    return min(16 * depth * depth, 1600)


def _update_quiet(s: Searcher, side: int, key: int, piece_to: int, ply: int, change: int) -> None:
    histories = s.histories
    add_with_gravity(histories.quiet[side], key, change)
    if s.techniques.continuation_history:
        add_with_gravity(histories.counters[side, s.piece_tos[ply + 1]], piece_to, change)
        add_with_gravity(histories.follow_ups[side, s.piece_tos[ply]], piece_to, change)


def _pawn_history(s: Searcher, pos: Position) -> Array:
    pawns, _, _ = s.tactics.correction_keys(pos)
    slot = scale_down(pawns, PAWN_SLOTS) if s.techniques.pawn_history else 0
    return s.histories.pawns[s.game.side(pos), slot]
