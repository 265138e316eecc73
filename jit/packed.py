"""Small integers packed eight to a word, so that a whole array can be passed as a tuple."""

import dataclasses
import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from .bits import U64
from .marks import primitive
from .memory import Array

ITEM_BITS = 48  # of `pack_item`; a tuple's length lies above them, and then its items' signs
SIGNS_SHIFT = ITEM_BITS + 3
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


class Variables(NamedTuple):
    """The names of a game's variables, and their start values: integers, tuples and lists."""

    names: tuple[str, ...] = ()
    start: tuple[Any, ...] = ()
    size: int = 0  # how many integers they hold in all


@functools.cache
def _namespace_class(names: tuple[str, ...]) -> type:
    """It has slots, so that a misspelt name is an error."""
    return dataclasses.make_dataclass("variables", names, slots=True)


def _filled(start: Any, numbers: Iterator[int]) -> Any:
    if isinstance(start, int):
        return next(numbers)
    return type(start)([_filled(part, numbers) for part in start])


@primitive
def unpack_variables(words: Sequence[int], like: Variables) -> tuple[Any, ...]:
    """The last words as an object with these variables, alone in a tuple; empty if there are none.

    Compiled, it is on the stack, so it must not be returned.
    """
    if not like.names:
        return ()
    return (_namespace_class(like.names)(*_filled(like.start, iter(words[-like.size :]))),)


@primitive
def pack_variables(given: tuple[Any, ...], like: Variables) -> tuple[int, ...]:
    """The inverse of `unpack_variables`."""
    words: list[int] = []
    for name, start in zip(like.names, like.start, strict=True):
        value = getattr(given[0], name)
        try:
            words += numbers_in(value, start)
        except (TypeError, ValueError):
            raise ValueError(
                f"the variable `{name}` is {value!r}, but must keep the form of its start value,"
                f" {start!r}, with integers of 64 bits"
            ) from None
    return tuple(words)


def numbers_in(value: Any, start: Any) -> list[int]:
    """Raises TypeError or ValueError if it has not the form of `start`."""
    if not isinstance(start, int):
        return [it for pair in zip(value, start, strict=True) for it in numbers_in(*pair)]
    if not (isinstance(value, int | np.integer | np.bool_) and -(2**63) <= int(value) < 2**63):
        raise TypeError
    return [int(value)]


def pack_item(item: Any) -> int:
    """An integer, or a short tuple of small ones, as one number that is not negative."""
    if isinstance(item, int | np.integer):
        if abs(int(item)) < _ITEM_VALUES // 2:
            return int(item) % _ITEM_VALUES
    elif isinstance(item, tuple) and 0 < len(item) <= LONGEST_ITEM:
        try:
            return int.from_bytes(bytes(item), "little") + len(item) * _ITEM_VALUES
        except (TypeError, ValueError):
            if all(isinstance(part, int | np.integer) and -256 <= part < 256 for part in item):
                signs = sum(1 << index for index, part in enumerate(item) if part < 0)
                return pack_item(tuple(int(part) % 256 for part in item)) + (signs << SIGNS_SHIFT)
    raise OverflowError(
        f"a move is an integer, or a tuple of up to {LONGEST_ITEM} integers that are each -256 to"
        f" 255; {item!r} is not"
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
    signs, rest = divmod(int(number), 1 << SIGNS_SHIFT)
    length, value = divmod(rest, _ITEM_VALUES)
    if signs:
        parts = enumerate(value.to_bytes(length, "little"))
        return tuple(part - 256 if (signs >> index) & 1 else part for index, part in parts)
    if length:
        return tuple(value.to_bytes(length, "little"))
    return value if value < _ITEM_VALUES // 2 else value - _ITEM_VALUES
