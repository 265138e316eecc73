"""Positional superko, without playing each move to see where it leads. Compiled.

A move can bring back a board only if that has the mover's stones and one more. So each board is
noted with a sum over either side's stones, to which a stone adds a power of two that tells its
point, up to a multiple of 32. Only the moves that an earlier sum points to are played and compared.
"""

from ...jit.bits import U64, as_words, mix, signed
from ...jit.memory import Array
from ...jit.vectors import Vector, sum_lanes
from ..repetition import Superko
from .position import PASS, SIDE, Position, stones
from .rules import GoRules

_PLY_WORDS = 3  # for each ply: Black's sum, White's sum, and the board's key
_KEY = 2
_LOW_HALF = U64(0xFFFF_FFFF)
_ALL_POINTS = -1


def _sum_of(points: Vector) -> int:
    return int(sum_lanes((points & _LOW_HALF) + (points >> 32)))


def _has_stood(key: int, past: Array, here: int) -> bool:
    for earlier in range(0, here, _PLY_WORDS):
        if past[earlier + _KEY] == key:
            return True
    return False


class GoWithSuperko(GoRules, Superko):
    past_words = _PLY_WORDS

    def superko_key(self, pos: Position) -> int:
        key = U64(0)
        for word in as_words(self.planes(pos)):
            key = mix(key, word)
        return signed(key) if self.superko else 0

    def drop_repeats(self, pos: Position, past: Array, ply: int, moves: Array, count: int) -> int:
        if not self.superko:
            return count
        black, white = stones(pos)
        here, side = _PLY_WORDS * ply, pos[SIDE]
        past[here], past[here + 1] = _sum_of(black), _sum_of(white)
        past[here + _KEY] = self.superko_key(pos)

        own, other, suspects = int(past[here + side]), int(past[here + 1 - side]), 0
        for earlier in range(0, here, _PLY_WORDS):
            extra = int(past[earlier + side]) - own
            if extra > 0 and (extra & (extra - 1)) == 0:
                suspects |= extra
            # A suicide takes stones away, but none of the opponent's.
            if extra < 0 and self.suicide and past[earlier + 1 - side] == other:
                suspects = _ALL_POINTS
        if suspects == 0:
            return count

        kept = 0
        for index in range(count):
            move = int(moves[index])
            is_suspect = move != PASS and ((suspects >> (move % 32)) & 1) != 0
            if not (is_suspect and _has_stood(self.superko_key(self.play(pos, move)), past, here)):
                moves[kept] = move
                kept += 1
        return kept
