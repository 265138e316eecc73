"""Cache-aligned arrays, spans of several, prefetching and atomic operations."""

import math
import threading
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided

from .marks import primitive

# Compiled code reads plain integers from an array, which numpy's own annotations cannot say.
Array: TypeAlias = Any

_CACHE_LINE = 64
_atomic_lock = threading.Lock()


def zeros(shape: int | tuple[int, ...], dtype: Any = np.int64) -> Array:
    """A zeroed array that starts on a cache line and shares none with other data."""
    size = (shape if isinstance(shape, int) else math.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 2 * _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


def aligned(values: Array, dtype: Any = None) -> Array:
    """A copy of `values` with the alignment of `zeros`."""
    copy = zeros(values.shape, dtype or values.dtype)
    copy[...] = values
    return copy


def span(arrays: Sequence[Array]) -> tuple[Array, list[int]]:
    """A read-only view of the addresses from the first array to the last, and each one's start.

    So compiled code, which takes a fixed number of arrays, can read any number. They are flat, and
    of one type. Keep them alive, and never read between them.
    """
    first = min(arrays, key=lambda array: array.ctypes.data)
    starts = [(array.ctypes.data - first.ctypes.data) // first.itemsize for array in arrays]
    length = max(start + len(array) for start, array in zip(starts, arrays, strict=True))
    return as_strided(first, (length,), (first.itemsize,), writeable=False), starts


@primitive
def prefetch(array: Array, index: int) -> None:
    """Start to bring `array[index]` of a flat array into the cache."""


@primitive
def atomic_add(array: Array, index: int, amount: int) -> int:
    """Add to an integer of a flat array that other threads use. Returns its old value."""
    with _atomic_lock:
        old = int(array[index])
        array[index] = old + amount
    return old


@primitive
def compare_and_swap(array: Array, index: int, expected: int, new: int) -> bool:
    """Set `array[index]` to `new` if it holds `expected`, in one step. Returns whether it did."""
    with _atomic_lock:
        if array[index] != expected:
            return False
        array[index] = new
    return True
