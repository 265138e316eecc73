"""Small integers packed eight to a word, so that a whole array can be passed as a tuple."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .bits import U64
from .marks import primitive
from .memory import Array

ITEM_BITS = 48  # of `pack_item`; a tuple's length lies above them
LONGEST_ITEM = ITEM_BITS // 8
_ITEM_VALUES = 1 << ITEM_BITS

_get_item = np.ndarray.__getitem__


class _Integers(np.ndarray[Any, Any]):
    """Its items are Python's integers, as they are to compiled code: in numpy, True + True is 1."""

    def __getitem__(self, key: Any) -> Any:
        found = _get_item(self, key)
        return found.item() if isinstance(found, np.generic) else found

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array.item() if array.ndim == 0 else super().__array_wrap__(array, context, False)


@primitive
def unpack_bytes(words: Sequence[int], shape: tuple[int, ...]) -> Array:
    """The signed bytes as an array of 64-bit integers.

    Compiled, it is on the stack, so it must not be returned.
    """
    values = np.array(words, "<i8").view(np.int8)[: math.prod(shape)]
    return values.astype(np.int64).reshape(shape).view(_Integers)


@primitive
def pack_bytes(array: Array, like: Sequence[int]) -> tuple[int, ...]:
    """The inverse of `unpack_bytes(like, ...)`, for the array that it gave."""
    values, packed = np.asarray(array).ravel(), np.zeros(8 * len(like), np.int8)
    packed[: len(values)] = values
    if len(wrong := values[packed[: len(values)] != values]):
        raise OverflowError(f"the value {wrong[0]} does not fit a cell, which holds -128 to 127")
    return tuple(packed.view("<i8").tolist())


@primitive
def byte_masks(
    words: Sequence[int], lows: Sequence[int], highs: Sequence[int], keep: Sequence[U64]
) -> tuple[U64, ...]:
    """For each range, and each 64 bytes: a bit for each byte in the range, if `keep` has it too."""
    values = np.array([*words, *[0] * (-len(words) % 8)], "<i8").view(np.int8)
    is_inside = (np.array(lows)[:, None] <= values) & (values <= np.array(highs)[:, None])
    return tuple(np.packbits(is_inside, bitorder="little").view("<u8") & np.array(keep, U64))


def pack_item(item: Any) -> int:
    """An integer, or a short tuple of bytes, as one number that is not negative."""
    if isinstance(item, int | np.integer):
        if abs(int(item)) < _ITEM_VALUES // 2:
            return int(item) % _ITEM_VALUES
    elif isinstance(item, tuple) and 0 < len(item) <= LONGEST_ITEM:
        try:
            return int.from_bytes(bytes(item), "little") + len(item) * _ITEM_VALUES
        except (TypeError, ValueError):
            pass
    raise OverflowError(
        f"a move is an integer, or a tuple of up to {LONGEST_ITEM} integers that are each 0 to 255;"
        f" {item!r} is not"
    )


@primitive
def pack_items(items: Iterable[Any], out: Array) -> int:
    """Write `pack_item` of each to `out`, and return their number. Too many raise IndexError."""
    count = 0
    for count, item in enumerate(items, 1):
        out[count - 1] = pack_item(item)
    return count


@primitive
def unpack_item(number: int, like: Any) -> Any:
    """The inverse of `pack_item`. Compiled code takes the type from `like`."""
    length, value = divmod(int(number), _ITEM_VALUES)
    if length:
        return tuple(value.to_bytes(length, "little"))
    return value if value < _ITEM_VALUES // 2 else value - _ITEM_VALUES
