"""Plays a line of moves in one compiled call, which makes long record files quick to read.

Each move is given as a pattern, (mask, bits), and is the one legal move with `move & mask == bits`.
"""

import functools
import threading
from collections.abc import Sequence
from typing import TypeAlias

from ..jit.bits import as_words, signed
from ..jit.call import Call
from ..jit.memory import Array, zeros
from .game import AnyGame, Position
from .rules import Reached, rules_of
from .state import MAX_PLIES, State

Pattern: TypeAlias = tuple[int, int]
NO_MATCH: Pattern = 0, 1
MAX_RUN = 128  # moves in one call
_HEAD = 3  # of a row: the move, and the hash and side after it. The position's words follow.


def _play_run(
    game: AnyGame, patterns: Array, rows: Array, moves: Array, pos: Position, count: int
) -> int:
    """Writes a row for each move, until a pattern fits none or several. Compiled."""
    at = 0
    for ply in range(count):
        fits = move = 0
        for index in range(game.moves(pos, moves)):
            if (moves[index] & patterns[2 * ply]) == patterns[2 * ply + 1]:
                fits, move = fits + 1, int(moves[index])
        if fits != 1:
            return ply
        pos = game.play(pos, move)
        rows[at], rows[at + 1], rows[at + 2] = move, signed(game.hash(pos)), game.side(pos)
        at += _HEAD
        for word in as_words(pos):
            rows[at] = signed(word)
            at += 1
    return count


class _DeferredState(State):
    """Its position and legal moves become Python objects only when they are asked for."""

    def __init__(self, previous: State, head: list[int], rows: Array, row: int) -> None:
        self.game, self.previous, self.plies = previous.game, previous, previous.plies + 1
        self.last_move, self.key, self.side = head
        self._legal_moves, self._rows, self._row = None, rows, row

    @functools.cached_property
    def position(self) -> Position:
        return rules_of(self.game).position_of(self._rows[self._row, _HEAD:])

    @functools.cached_property
    def _step(self) -> Reached:  # type: ignore[override]
        return rules_of(self.game).step(self.position)


class Matcher:
    """For a game whose legal moves do not depend on its history."""

    def __init__(self, game: AnyGame) -> None:
        start, self._rules, self._lock = game.start(), rules_of(game), threading.Lock()
        patterns, rows = zeros(2 * MAX_RUN), zeros(MAX_RUN * (_HEAD + len(start)))
        self.call = Call(_play_run, game, patterns, rows, zeros(game.max_moves), start, 0)
        self._patterns, self._rows = patterns.reshape(MAX_RUN, 2), rows.reshape(MAX_RUN, -1)

    def is_ready(self) -> bool:
        """Uncompiled it gains nothing. The compiler starts once many moves have been played."""
        if self._rules.is_busy and not self.call.is_compiled:
            self.call.compile(0)
        return self.call.is_compiled

    def play(self, state: State, patterns: Sequence[Pattern]) -> list[State]:
        """The state after each move, for as long as each pattern fits just one, up to MAX_RUN."""
        if (count := min(len(patterns), MAX_RUN, MAX_PLIES - state.plies)) < 1:
            return []
        with self._lock:
            self._patterns[:count] = patterns[:count]
            rows = self._rows[: self.call(state.position, count)].copy()
        states: list[State] = []
        for row, head in enumerate(rows[:, :_HEAD].tolist()):
            state = _DeferredState(state, head, rows, row)
            states.append(state)
        return states


@functools.lru_cache(maxsize=8)
def matcher_of(game: AnyGame) -> Matcher:
    return Matcher(game)
