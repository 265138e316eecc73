"""The moves that threads are searching, or have seen fail low, in this iteration.

With these the threads divide a node's moves between them, as in ABDADA. The transposition table
cannot tell that a move is done: each thread may reduce it differently, and pruning stores nothing.
"""

from ...jit.bits import U64, scale_down, signed
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable
from ..scores import INFINITY

UNKNOWN, BUSY = INFINITY, INFINITY + 1  # in place of a score
_SLOTS = 1 << 13


class SharedMoves(Struct):
    """An entry is a score, and the key xor that score, so a torn write never matches."""

    entries: Array
    is_used = Variable()  # only when several threads search

    @classmethod
    def create(cls) -> "SharedMoves":
        return cls(zeros((_SLOTS, 2)))

    def probe(self, key: U64) -> int:
        """An upper bound on the move's score, or BUSY, or UNKNOWN."""
        entry = self.entries[scale_down(key, _SLOTS)]
        score = int(entry[0])
        return score if (entry[1] ^ score) == signed(key) else UNKNOWN

    def store(self, key: U64, score: int) -> None:
        entry = self.entries[scale_down(key, _SLOTS)]
        entry[0], entry[1] = score, score ^ signed(key)
