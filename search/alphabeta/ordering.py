"""Which move to try next: the table's, then by the game's priority, killers and history."""

from ...games.game import Position
from ...jit.memory import Array
from .searcher import Searcher

PRIORITY = 1 << 20  # one step of the game's priority outweighs killers and history
_KILLER = 1 << 17
_HISTORY_LIMIT_BITS = 14


def put_first(s: Searcher, count: int, ply: int, table_move_key: int) -> bool:
    """Put the table's move first. It often cuts off, so that the others need no scores."""
    moves = s.moves[ply]
    for index in range(count if table_move_key >= 0 else 0):
        if s.game.move_key(int(moves[index])) == table_move_key:
            moves[0], moves[index] = moves[index], moves[0]
            return True
    return False


def score_moves(s: Searcher, pos: Position, count: int, depth: int, ply: int, tried: int) -> None:
    """Score all moves but the first `tried`."""
    game, moves, move_scores = s.game, s.moves[ply], s.move_scores[ply]
    side, first, second = game.side(pos), s.killers[ply, 0], s.killers[ply, 1]
    for index in range(max(tried, 0), count):
        move = int(moves[index])
        score = game.priority(pos, move, depth) * PRIORITY + history_score(s, side, move, ply)
        bonus = 2 * _KILLER if move == first else _KILLER if move == second else 0
        move_scores[index] = score + bonus


def history_score(s: Searcher, side: int, move: int, ply: int) -> int:
    """The move's history, and its continuation history after each of the last two moves."""
    total = int(s.history[side, s.game.move_key(move)])
    if s.techniques.continuation_history:
        piece_to = s.tactics.piece_to(move)
        total += int(s.continuation_history[side, s.piece_tos[ply + 1], piece_to])
        total += int(s.continuation_history[2 + side, s.piece_tos[ply], piece_to])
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


def update_histories(s: Searcher, pos: Position, index: int, depth: int, ply: int) -> None:
    """Reward the move at `index`, and penalise those that were tried before it.

    A move that was pruned has been replaced by NO_MOVE.
    """
    game, moves = s.game, s.moves[ply]
    if not game.is_quiet(pos, int(moves[index])):
        return
    add_killer(s, moves[index], ply)
    side, bonus = game.side(pos), min(16 * depth * depth, 1600)
    if s.techniques.continuation_history:
        p = s.parameters
        bonus = min(p.history_bonus * (2 * depth - 1) // 2, p.max_history_bonus)
    for tried in range(index + 1):
        move, change = int(moves[tried]), bonus if tried == index else -bonus
        if move >= 0 and game.is_quiet(pos, move):
            _update(s.history[side], game.move_key(move), change)
            if s.techniques.continuation_history:
                piece_to = s.tactics.piece_to(move)
                _update(s.continuation_history[side, s.piece_tos[ply + 1]], piece_to, change)
                _update(s.continuation_history[2 + side, s.piece_tos[ply]], piece_to, change)


def _update(history: Array, key: int, change: int) -> None:
    """History gravity: each update decays the old value, which keeps it within its limit."""
    old = int(history[key])
    history[key] = old + change - ((old * abs(change)) >> _HISTORY_LIMIT_BITS)
