"""Random numbers that come out the same compiled and uncompiled."""

from .bits import U64, mix, scale_down, signed, unsigned
from .struct import Struct, Variable


class Random(Struct):
    """A counter-based generator: each number is the hash of a count. Use one for each thread."""

    counter = Variable()

    def seed(self, seed: int) -> None:
        self.counter = signed(mix(0, seed))

    def word(self) -> U64:
        self.counter = signed(unsigned(self.counter) + 1)
        return mix(0, self.counter)

    def below(self, limit: int) -> int:
        return scale_down(self.word(), limit)
