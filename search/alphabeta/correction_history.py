"""Correction history: the evaluator's mean error in earlier positions with a part in common."""

import numpy as np

from ...jit.bits import U64, scale_down
from ...jit.memory import Array, zeros
from ...jit.struct import Struct

Keys = tuple[U64, U64, U64, U64]

_SLOTS = 1 << 14
_GRAIN = 20  # so much in the sum of a position's entries corrects its score by 1


class CorrectionHistory(Struct):
    entries: Array  # [side to move, which of the keys, slot]
    limit: int

    @classmethod
    def create(cls, is_used: bool, limit: int) -> "CorrectionHistory":
        sides = 2 if is_used else 0
        return cls(zeros((sides, 4, _SLOTS), np.int16 if limit < 1 << 15 else int), limit)

    def correction(self, side: int, keys: Keys) -> int:
        total = 0
        for kind, key in enumerate(keys):
            total += int(self.entries[side, kind, scale_down(key, _SLOTS)])
        return total // _GRAIN

    def update(self, side: int, keys: Keys, error: int, depth: int) -> None:
        bonus = min(max(error * depth // 6, -self.limit // 4), self.limit // 4)
        for kind, key in enumerate(keys):
            slot = scale_down(key, _SLOTS)
            old = int(self.entries[side, kind, slot])
            self.entries[side, kind, slot] = old + bonus - old * abs(bonus) // self.limit
