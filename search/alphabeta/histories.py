"""How often each move has caused a cut-off, by what was on the board when it did."""

import numpy as np

from ...games.game import MOVE_KEYS
from ...games.parts.tactics import CAPTURE_KEYS, EXPOSURES, PIECE_TO_KEYS
from ...jit.memory import Array, zeros
from ...jit.struct import Struct
from ..techniques import Techniques

PAWN_SLOTS = 256
_LIMIT_BITS = 14


class Histories(Struct):
    """Each is by the side to move first. One whose technique is off has one entry for each."""

    quiet: Array  # by the move's exposure and key
    captures: Array  # by the capture's key
    pawns: Array  # by a hash of the pawns, and the move's piece-to
    counters: Array  # by the last move's piece-to, and this one's
    follow_ups: Array  # likewise, for the move before the last

    @classmethod
    def create(cls, techniques: Techniques) -> "Histories":
        def table(is_used: int, *shape: int) -> Array:
            return zeros((2, *(size if is_used else 1 for size in shape)), np.int16)

        return cls(
            quiet=table(True, EXPOSURES * MOVE_KEYS if techniques.threat_history else MOVE_KEYS),
            captures=table(techniques.capture_history, CAPTURE_KEYS),
            pawns=table(techniques.pawn_history, PAWN_SLOTS, PIECE_TO_KEYS),
            counters=table(techniques.continuation_history, PIECE_TO_KEYS, PIECE_TO_KEYS),
            follow_ups=table(techniques.continuation_history, PIECE_TO_KEYS, PIECE_TO_KEYS),
        )

    def clear(self) -> None:
        for table in self.quiet, self.captures, self.pawns, self.counters, self.follow_ups:
            table.fill(0)


def add_with_gravity(history: Array, key: int, change: int) -> None:
    """Each update decays the old value, which keeps it within its limit."""
    old = int(history[key])
    history[key] = old + change - ((old * abs(change)) >> _LIMIT_BITS)
