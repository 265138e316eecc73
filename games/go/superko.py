"""Positional superko, at a cost per move that does not grow with the game's length."""

import struct
import threading

from ..rules import rules_of
from ..state import State
from .bitboards import WORDS, adjacent, to_points
from .position import PASS, Position, stones
from .rules import GoRules

Stones = tuple[int, int]  # Black's and White's, each as one long integer
_BYTES = struct.Struct(f"<{WORDS}Q")


def stones_of(pos: Position) -> Stones:
    black, white = _BYTES.pack(*pos[:WORDS]), _BYTES.pack(*pos[WORDS : 2 * WORDS])
    return int.from_bytes(black, "little"), int.from_bytes(white, "little")


class _BoardHistory:
    """The ply at which each board first stood, shared by the states of one line of play."""

    def __init__(self, first_seen: dict[Stones, int], plies: int) -> None:
        self.first_seen, self.plies = first_seen, plies
        self.stone_sets = {stone_set for board in first_seen for stone_set in board}

    def extended(self, state: State) -> "_BoardHistory":
        history = self
        if self.plies != state.plies:  # another move was played from the same state before
            shared = {board: ply for board, ply in self.first_seen.items() if ply < state.plies}
            history = _BoardHistory(shared, state.plies)
        board = stones_of(state.position)
        history.first_seen.setdefault(board, state.plies)
        history.stone_sets.update(board)
        history.plies += 1
        return history


_lock = threading.Lock()


def _history_of(state: State) -> _BoardHistory:
    with _lock:
        new: list[State] = []
        known: State | None = state
        while known and not known.memo:
            new.append(known)
            known = known.previous
        history: _BoardHistory = known.memo if known else _BoardHistory({}, 0)
        for later in reversed(new):
            history = later.memo = history.extended(later)
        return history


def without_superko_moves(game: GoRules, state: State, moves: list[int]) -> list[int]:
    history, pos = _history_of(state), state.position
    own = stones_of(pos)[state.side]
    # Filter cheaply first: a move can repeat a board only if the mover's stones have stood so.
    candidates = {move for move in moves if (own | (1 << move)) in history.stone_sets}
    if game.suicide:
        black, white = stones(pos)
        next_to_empty = adjacent(game.empty_points(black | white))
        candidates |= set(moves) - {PASS, *to_points(next_to_empty)}
    step, never = rules_of(game).step, state.plies + 1
    repeats = {
        move
        for move in candidates
        if history.first_seen.get(stones_of(step(pos, move).position), never) < never
    }
    return [move for move in moves if move not in repeats] if repeats else moves
