"""Lets compiled code, which takes a fixed number of arrays, read any number of them."""

from collections.abc import Sequence

from numpy.lib.stride_tricks import as_strided

from .memory import Array


def span(arrays: Sequence[Array]) -> tuple[Array, list[int]]:
    """A read-only view of the addresses from the first array to the last, and each one's start.

    The arrays are flat, and of one type. Keep them alive, and never read between them.
    """
    first = min(arrays, key=lambda array: array.ctypes.data)
    starts = [(array.ctypes.data - first.ctypes.data) // first.itemsize for array in arrays]
    length = max(start + len(array) for start, array in zip(starts, arrays, strict=True))
    return as_strided(first, (length,), (first.itemsize,), writeable=False), starts
