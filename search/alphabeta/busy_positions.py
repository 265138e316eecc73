"""The positions that threads are searching now, so that the others take different moves first.

This is ABDADA, in its simple form. A lost or stale mark only changes the order of moves.
"""

from ...jit.bits import U64, scale_down, signed
from ...jit.memory import Array, zeros
from ...jit.struct import Struct, Variable

_SLOTS = 1 << 12


class BusyPositions(Struct):
    keys: Array
    is_shared = Variable()  # one thread has no use for marks

    @classmethod
    def create(cls) -> "BusyPositions":
        return cls(zeros(_SLOTS))

    def has(self, key: U64) -> bool:
        return bool(self.keys[scale_down(key, _SLOTS)] == signed(key))

    def mark(self, key: U64, is_busy: bool) -> None:
        self.keys[scale_down(key, _SLOTS)] = signed(key) * is_busy
