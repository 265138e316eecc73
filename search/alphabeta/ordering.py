"""Which move to try next: the table's, then by the game's priority, killers and history."""

from ...games.game import Position
from ...jit.memory import Array
from .searcher import Searcher

PRIORITY = 1 << 20  # one step of the game's priority outweighs all experience
_KILLER = 1 << 17
_HISTORY_LIMIT_BITS = 14


def bring_forward(s: Searcher, count: int, ply: int, hint: int) -> bool:
    """Put the move with the key `hint` first. It often makes ranking the others needless."""
    moves = s.moves[ply]
    for index in range(count if hint >= 0 else 0):
        if s.game.move_key(int(moves[index])) == hint:
            moves[0], moves[index] = moves[index], moves[0]
            return True
    return False


def rank_moves(s: Searcher, pos: Position, count: int, depth: int, ply: int, tried: int) -> None:
    """Rank all moves but the first `tried`."""
    game, moves, ranks = s.game, s.moves[ply], s.ranks[ply]
    side, first, second = game.side(pos), s.killers[ply, 0], s.killers[ply, 1]
    for index in range(max(tried, 0), count):
        move = int(moves[index])
        rank = game.priority(pos, move, depth) * PRIORITY + experience(s, side, move, ply)
        ranks[index] = rank + (2 * (move == first) + (move == second)) * _KILLER


def experience(s: Searcher, side: int, move: int, ply: int) -> int:
    """How well the move has done: anywhere, and after each of the last two moves."""
    total = int(s.history[side, s.game.move_key(move)])
    if s.techniques.follow_ups:
        gesture = s.game.gesture(move)
        total += int(s.follow_ups[side, s.gestures[ply + 1], gesture])
        total += int(s.follow_ups[2 + side, s.gestures[ply], gesture])
    return total


def next_move(s: Searcher, tried: int, count: int, ply: int) -> int:
    """Swap the best untried move into place. Most nodes need only one, so nothing is sorted."""
    moves, ranks = s.moves[ply], s.ranks[ply]
    best, best_rank = tried, ranks[tried]
    for index in range(tried + 1, count):
        if ranks[index] > best_rank:
            best, best_rank = index, ranks[index]
    move = int(moves[best])
    moves[best], ranks[best] = moves[tried], ranks[tried]
    moves[tried] = move
    return move


def note_killer(s: Searcher, move: int, ply: int) -> None:
    if s.killers[ply, 0] != move:
        s.killers[ply, 1] = s.killers[ply, 0]
        s.killers[ply, 0] = move


def note_cutoff(s: Searcher, pos: Position, index: int, depth: int, ply: int) -> None:
    """Reward the move at `index`, and mark down those that were tried before it.

    A move that was pruned unseen has been replaced by NO_MOVE.
    """
    game, moves = s.game, s.moves[ply]
    if not game.is_quiet(pos, int(moves[index])):
        return
    note_killer(s, moves[index], ply)
    side, bonus = game.side(pos), min(16 * depth * depth, 1600)
    if s.techniques.follow_ups:  # its many entries are each seen seldom, so must learn quickly
        bonus = min(200 * depth - 100, 1600)
    for tried in range(index + 1):
        move, change = int(moves[tried]), bonus if tried == index else -bonus
        if move >= 0 and game.is_quiet(pos, move):
            _learn(s.history[side], game.move_key(move), change)
            if s.techniques.follow_ups:
                _learn(s.follow_ups[side, s.gestures[ply + 1]], game.gesture(move), change)
                _learn(s.follow_ups[2 + side, s.gestures[ply]], game.gesture(move), change)


def _learn(record: Array, key: int, change: int) -> None:
    """Each step also decays the old value, which keeps it within its limit."""
    old = int(record[key])
    record[key] = old + change - (old * abs(change) >> _HISTORY_LIMIT_BITS)
