"""Short vectors of numbers. LLVM picks AVX2, SSE2 or NEON; uncompiled they are numpy arrays.

`+ - * & | ^ << >> ~` work lane by lane (`/` too, for floats), between vectors of one type or a
vector and a scalar. Write `a = a + b`, not `a += b`: uncompiled, that changes every alias of `a`.
"""

from typing import Any, TypeAlias

import numpy as np

from .marks import primitive
from .memory import Array, zeros

Vector: TypeAlias = Any


@primitive
def pack(values: tuple[Any, ...]) -> Vector:
    """A vector of the tuple's values, which are all of one type."""
    return np.array(values)


@primitive
def load(row: Array, lanes: int) -> Vector:
    """The first `lanes` items of `row`. `lanes` is a constant, and a power of two."""
    return row[:lanes].copy()


@primitive
def store(row: Array, vector: Vector) -> None:
    row[: len(vector)] = vector


@primitive
def lane(vector: Vector, index: int) -> Any:
    return vector[index]


@primitive
def shuffle(vector: Vector, order: tuple[int, ...]) -> Vector:
    """The lanes that the constant tuple `order` names."""
    return vector[list(order)]


@primitive
def convert(vector: Vector, dtype: Any) -> Vector:
    """Each lane as a number of another type, such as `np.int32`."""
    return vector.astype(dtype)


@primitive
def where_nonzero(test: Vector, value: Vector) -> Vector:
    """`value` in the lanes where `test` is not zero, and zero elsewhere."""
    return value * (test != 0)


@primitive
def maximum(vector: Vector, other: Any) -> Vector:
    return np.maximum(vector, other)


@primitive
def minimum(vector: Vector, other: Any) -> Vector:
    return np.minimum(vector, other)


@primitive
def square_root(vector: Vector) -> Vector:
    return np.sqrt(vector)


@primitive
def or_lanes(vector: Vector) -> Any:
    return np.bitwise_or.reduce(vector)


@primitive
def sum_lanes(vector: Vector) -> Any:
    """The sum, in the lanes' own type. Floats are added in no fixed order."""
    return np.add.reduce(vector, dtype=vector.dtype)


def lanes_for(units: int) -> int:
    return max(1 << (units - 1).bit_length(), 8)


def padded(values: Array, lanes: int) -> Array:
    """An aligned copy, with zeros added to each row."""
    copy = zeros((*values.shape[:-1], lanes), values.dtype)
    copy[..., : values.shape[-1]] = values
    return copy
