"""Operations on 64-bit words: about one instruction each when compiled.

Compiled or not, arithmetic that mixes a `U64` with an `int` gives a `U64` and wraps around.
"""

import warnings
from typing import TYPE_CHECKING

import numpy as np

from .marks import primitive

if TYPE_CHECKING:
    U64 = int
else:
    U64 = np.uint64

# Hashes and bit tricks wrap around on purpose.
warnings.filterwarnings("ignore", "overflow encountered in scalar", RuntimeWarning)

_MASK = (1 << 64) - 1
_GOLDEN_RATIO = U64(0x9E3779B97F4A7C15)
_MULTIPLIER = U64(0xD6E8FEB86659FD93)


@primitive
def bit(index: int) -> U64:
    """The word with only bit `index` (0-63) set."""
    return U64(1 << int(index))


@primitive
def popcount(word: U64) -> int:
    """How many bits are set."""
    return (int(word) & _MASK).bit_count()


@primitive
def lowest(word: U64) -> int:
    """The index of the lowest set bit; 64 for an empty word."""
    value = int(word)
    return (value & -value).bit_length() - 1 if value else 64


@primitive
def highest(word: U64) -> int:
    """The index of the highest set bit; -1 for an empty word."""
    return (int(word) & _MASK).bit_length() - 1


@primitive
def swap_bytes(word: U64) -> U64:
    return U64(int.from_bytes(int(word).to_bytes(8, "little"), "big"))


@primitive
def scale_down(word: U64, size: int) -> int:
    """Map a uniform word onto 0..size-1, without a division."""
    return int(word) * int(size) >> 64


@primitive
def signed(word: U64) -> int:
    """The same 64 bits as a signed integer."""
    value = int(word) & _MASK
    return value - (value >> 63 << 64)


@primitive
def unsigned(value: int) -> U64:
    """The same 64 bits as a word."""
    return U64(int(value) & _MASK)


@primitive
def as_words(values: tuple[int, ...]) -> tuple[U64, ...]:
    """A tuple of mixed integers as a tuple of words, which compiled code can loop over.

    Compiled, a long one is an array on the stack, so it must not be returned.
    """
    return tuple(map(unsigned, values))


def mix(key: U64, word: U64) -> U64:
    """Fold `word` into a hash. Start from 0."""
    key = (unsigned(key) + _MULTIPLIER ^ unsigned(word)) * _GOLDEN_RATIO
    key = (key ^ key >> 32) * _MULTIPLIER
    return key ^ key >> 32
