"""Indexing by a mask of several dimensions, as in `cells[cells == 1] = 2`. Numba allows one."""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core.typing.templates import signature
from numba.np import arrayobj

from .frontend import add_typer, lower
from .functions import emit_call


def _require_same_shape(array: Any, mask: Any) -> None:
    if array.shape != mask.shape:
        raise IndexError("a mask must have its array's shape")


def _get(array: Any, mask: Any) -> Any:
    _require_same_shape(array, mask)
    found, count = np.empty(array.size, array.dtype), 0
    for index in np.ndindex(array.shape):
        if mask[index]:
            found[count] = array[index]
            count += 1
    return found[:count]


def _fill(array: Any, mask: Any, value: Any) -> None:
    _require_same_shape(array, mask)
    chosen = mask.copy()  # it may be a view of `array`
    for index in np.ndindex(array.shape):
        if chosen[index]:
            array[index] = value


def _put(array: Any, mask: Any, values: Any) -> None:
    _require_same_shape(array, mask)
    chosen, items, count = mask.copy(), values.copy(), 0
    if len(items) != 1 and len(items) != chosen.sum():
        raise ValueError("a mask needs one value, or one for each of its cells")
    for index in np.ndindex(array.shape):
        if chosen[index]:
            array[index] = items[count % len(items)]
            count += 1


def _is_masked(array: Any, index: Any) -> bool:
    are_arrays = isinstance(array, types.Array) and isinstance(index, types.Array)
    return are_arrays and index.dtype == types.boolean and array.ndim == index.ndim > 1


def _type_get(array: Any, index: Any) -> Any:
    if _is_masked(array, index):
        return signature(types.Array(array.dtype, 1, "C"), array, index)
    return None


def _type_set(array: Any, index: Any, value: Any) -> Any:
    if not (_is_masked(array, index) and array.mutable):
        return None
    is_array = isinstance(value, types.Array)
    return signature(types.none, array, index, value if is_array else array.dtype)


def _lower_get(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    if _is_masked(*typed.args):
        return emit_call(_get, context, builder, typed.args, values)
    return arrayobj.fancy_getitem_array(context, builder, typed, values)


def _lower_set(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    array, index, value = typed.args
    if not _is_masked(array, index):
        return arrayobj.setitem_array(context, builder, typed, values)
    if isinstance(value, types.Array):
        return emit_call(_put, context, builder, typed.args, values)
    wide = types.int64 if isinstance(value, types.Integer) else value  # as a call passes it
    values = [*values[:2], context.cast(builder, values[2], value, wide)]
    return emit_call(_fill, context, builder, (array, index, wide), values)


add_typer(operator.getitem, _type_get)
add_typer(operator.setitem, _type_set)
lower(operator.getitem, _lower_get, types.Array, types.Array)
lower(operator.setitem, _lower_set, types.Array, types.Array, types.Any)
