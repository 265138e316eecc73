"""Positional superko, at a cost for each move that does not grow with the game's length."""

import struct
import threading
import weakref

from ...jit.vectors import pack
from ..rules import rules_of
from ..state import State
from .bitboards import WORDS, beside, to_points
from .position import PASS, Position, stones
from .rules import GoRules

Stones = tuple[int, int]  # Black's and White's, each as one long integer
_BYTES = struct.Struct(f"<{WORDS}Q")


def stones_of(pos: Position) -> Stones:
    black, white = _BYTES.pack(*pos[:WORDS]), _BYTES.pack(*pos[WORDS : 2 * WORDS])
    return int.from_bytes(black, "little"), int.from_bytes(white, "little")


class _Line:
    """The boards of one line of play. Its states share it, and each ignores the later plies."""

    def __init__(self, first_seen: dict[Stones, int], plies: int) -> None:
        self.first_seen, self.plies = first_seen, plies
        self.halves = {half for board in first_seen for half in board}

    def continued(self, state: State) -> "_Line":
        line = self
        if self.plies != state.plies:  # another move was played from the same state before
            shared = {board: ply for board, ply in self.first_seen.items() if ply < state.plies}
            line = _Line(shared, state.plies)
        board = stones_of(state.position)
        line.first_seen.setdefault(board, state.plies)
        line.halves.update(board)
        line.plies += 1
        return line


_lines: weakref.WeakKeyDictionary[State, _Line] = weakref.WeakKeyDictionary()
_growing = threading.Lock()


def _line_to(state: State) -> _Line:
    with _growing:
        new: list[State] = []
        known: State | None = state
        while known and known not in _lines:
            new.append(known)
            known = known.previous
        line = _lines[known] if known else _Line({}, 0)
        for later in reversed(new):
            line = _lines[later] = line.continued(later)
        return line


def without_repeats(game: GoRules, state: State, moves: list[int]) -> list[int]:
    line, pos = _line_to(state), state.position
    own = stones_of(pos)[state.side]
    # Whatever a move captures, the mover's stones are known, and seldom have stood so before.
    suspects = {move for move in moves if own | 1 << move in line.halves}
    if game.suicide:
        black, white = stones(pos)
        airy = beside(pack(game.on_board) & ~(black | white))
        suspects |= set(moves) - {PASS, *to_points(airy)}
    step, never = rules_of(game).step, state.plies + 1
    repeats = {
        move
        for move in suspects
        if line.first_seen.get(stones_of(step(pos, move).position), never) < never
    }
    return [move for move in moves if move not in repeats] if repeats else moves
