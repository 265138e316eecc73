"""Calls a game's rules from plain Python: compiled once the code is ready, and thread-safe."""

import functools
import threading
from typing import NamedTuple

from ..jit.bits import as_words, signed
from ..jit.call import Call
from ..jit.memory import Array, zeros
from .game import NO_MOVE, NULL_MOVE, AnyGame, Position, part_of
from .parts.tactics import Tactics

_COMPILE_AFTER_STEPS = 5000  # compile in the background, which long record files need
_KEY, _SIDE, _REVERSIBLE_PLIES, _DRAWN, _WORDS = range(5)  # places in `fields`


class Reached(NamedTuple):
    """A position with everything that `State` needs of it, from one compiled call."""

    position: Position
    moves: list[int]
    key: int
    side: int
    reversible_plies: int
    drawn: bool


def take_step(game: AnyGame, fields: Array, moves: Array, pos: Position, move: int) -> int:
    """Describes the next position in `fields` and `moves`. Compiled."""
    after = pos if move == NO_MOVE else game.play(pos, move)
    count = game.moves(after, moves)
    fields[_KEY] = signed(game.hash(after))
    fields[_SIDE] = game.side(after)
    fields[_REVERSIBLE_PLIES] = game.reversible_plies(after)
    fields[_DRAWN] = 1 if count > 0 and game.drawn(after) else 0
    for index, word in enumerate(as_words(after)):
        fields[_WORDS + index] = signed(word)
    return count


class Rules:
    def __init__(self, game: AnyGame) -> None:
        self._game, self._model = game, game.start()
        self._fields, self._moves = zeros(_WORDS + len(self._model)), zeros(game.max_moves)
        self.call = Call(take_step, game, self._fields, self._moves, self._model, NO_MOVE)
        self._words = self._fields[_WORDS:].view("uint64")
        self._int_fields = [index for index, part in enumerate(self._model) if type(part) is int]
        self._lock, self._steps = threading.Lock(), 0

    @property
    def is_busy(self) -> bool:
        """Whether it has taken so many steps that compiling pays."""
        return self._steps >= _COMPILE_AFTER_STEPS

    def position_of(self, words: Array) -> Position:
        """From its signed words."""
        parts = [*words.view("uint64").flat]
        for index in self._int_fields:
            parts[index] = int(words[index])
        return tuple.__new__(type(self._model), parts)

    def step(self, pos: Position, move: int = NO_MOVE) -> Reached:
        """Play the legal `move`, if one is given, and describe the position."""
        if move == NULL_MOVE:
            pos, move = part_of(self._game, Tactics).after_null_move(pos), NO_MOVE
        with self._lock:
            self._steps += 1
            if self._steps == _COMPILE_AFTER_STEPS:
                self.call.compile(0)
            count = self.call(pos, move)
            fields, moves = self._fields.tolist(), self._moves[:count].tolist()
            parts = [*self._words.flat]  # much faster than `like`, for reading records
        for index in self._int_fields:
            parts[index] = fields[_WORDS + index]
        position = tuple.__new__(type(self._model), parts)
        key, side, reversible_plies, drawn = fields[:_WORDS]
        return tuple.__new__(Reached, (position, moves, key, side, reversible_plies, drawn != 0))


@functools.lru_cache(maxsize=64)
def rules_of(game: AnyGame) -> Rules:
    return Rules(game)
