"""What the search has found the evaluator to miss, remembered for positions that look alike.

Alike are those with the same pieces of the board's first kind (the pawns), and those with the same
other pieces of one side.
"""

import numpy as np

from ...games.game import AnyGame, Position
from ...jit.bits import U64, mix, scale_down
from ...jit.memory import Array, zeros
from ...jit.struct import Struct

_SLOTS = 1 << 13
_LIMIT = 1024
_PER_HUNDREDTH = 20  # of the three records' sum
_SPREAD = U64(0x9E3779B97F4A7C15)


class Hindsight(Struct):
    records: Array  # [side to move, kind of likeness, slot]

    @classmethod
    def create(cls, is_used: bool) -> "Hindsight":
        return cls(zeros((2 * is_used, 3, _SLOTS), np.int16))

    def correction(self, game: AnyGame, pos: Position) -> int:
        records, total = self.records[game.side(pos)], 0
        for kind, slot in enumerate(_slots(game, pos)):
            total += int(records[kind, slot])
        return total // _PER_HUNDREDTH

    def learn(self, game: AnyGame, pos: Position, error: int, depth: int) -> None:
        records = self.records[game.side(pos)]
        change = min(max(error * depth // 6, -_LIMIT // 4), _LIMIT // 4)
        for kind, slot in enumerate(_slots(game, pos)):
            old = int(records[kind, slot])
            records[kind, slot] = old + change - old * abs(change) // _LIMIT


def _slots(game: AnyGame, pos: Position) -> tuple[int, int, int]:
    words = game.plane_words(pos)
    half = len(words) // 2
    first = second = U64(0)
    for index in range(1, half):
        first = (first ^ first >> 29 ^ words[index]) * _SPREAD
        second = (second ^ second >> 29 ^ words[half + index]) * _SPREAD
    structure = mix(words[0] * _SPREAD, words[half])
    return scale_down(structure, _SLOTS), scale_down(first, _SLOTS), scale_down(second, _SLOTS)
