"""Checks and stand-ins, for the steps that Numba would run by C's rules.

As in all our own code, a negative index here does not count from the end.
"""

import functools
import math
import operator
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from numba import types
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import signature

from ... import bits
from ...marks import routine
from ..frontend import add_typer
from ..sets import are_equal, contains
from . import idioms, lists
from .allowed import IN_PLACE, MATH, POWERS, SHIFTS, SUMS
from .steps import Body, Step, is_small, item_of, literal_of

_WHOLE = {int, round, math.ceil, math.floor, math.trunc, np.int64, np.uint64}
_FILLED_FROM = {np.array: 0, np.asarray: 0, np.full: 1, np.full_like: 1}


def guard(body: Body, step: Step) -> None:
    function, operands = step.function, step.operands
    if stand_in := lists.stand_in(step) or _for_none(body, step):
        body.call_instead(step, stand_in, *operands)
    elif function in (operator.getitem, operator.setitem):
        _guard_indexing(body, step)
    elif stand_in := _stand_in(step):
        body.call_instead(step, stand_in, *operands)
    elif function in _WHOLE and step.kinds and isinstance(step.kinds[0], types.Float):
        body.call_before(step, _require_whole, *operands)
    elif function in MATH and isinstance(step.result, types.Float):
        body.call_after(step, _require_domain, step.statement.target, operands[0], operands[-1])
    elif function is np.ndarray.fill or (function in IN_PLACE and step.has_arrays):
        _guard_store(body, step, step.kinds[0], operands[1])
    elif function is np.bincount:
        body.call_before(step, _require_counts, operands[0])
    elif function in _FILLED_FROM:
        given = [*operands, *step.keywords.values()]
        value = step.keywords.get("fill_value") or given[_FILLED_FROM[function]]
        _guard_store(body, step, step.result, value)


def _for_none(body: Body, step: Step) -> Any:
    """The stand-in for a comparison of a value that may be None."""
    if step.has_arrays or not any(map(body.may_be_none, step.operands)):
        return None
    if step.function is operator.contains:
        is_tuple = isinstance(types.unliteral(step.kinds[0]), types.UniTuple)
        return contains if is_tuple else None
    return {operator.eq: are_equal, operator.ne: lists.differ}.get(step.function)


def _stand_in(step: Step) -> Any:
    function, kinds = step.function, step.kinds
    if function in IN_PLACE and isinstance(kinds[0], types.Array):
        plain = _operator(step, IN_PLACE[function])
        if plain or isinstance(kinds[1], types.Array):
            return _in_place(plain or IN_PLACE[function])
    elif function in POWERS | SHIFTS:
        return _operator(step, IN_PLACE.get(function, function))
    elif function is bits.bit:
        return _bit
    elif function in (np.argsort, np.ndarray.argsort):
        return _stable_order
    elif function in SUMS and step.has_arrays and item_of(kinds[0]) == types.float64:
        return _sum_of_floats if function.__name__ == "sum" else _mean_of_floats
    elif function is idioms.sum_ and step.result == types.float64 and sys.version_info >= (3, 12):
        return _compensated_sum
    return None


def _operator(step: Step, function: Any) -> Any:
    """The stand-in for a power or a shift, if it needs one."""
    count = literal_of(step.kinds[1])
    if function in POWERS and isinstance(step.result, types.Float):
        return _float_power
    if function not in POWERS | SHIFTS or (count is not None and 0 <= count < 64):
        return None
    if function is operator.lshift:
        return _shift_items_left if step.has_arrays else _shift_left
    if function is operator.rshift:
        return _shift_items_right if step.has_arrays else _shift_right
    return _power_of_items if step.has_arrays else _whole_power


# Numbers


def _require_whole(number: float) -> None:
    if not abs(number) < 2.0**63:
        raise OverflowError("no integer of 64 bits is near this float")


def _require_domain(result: float, x: float, y: float) -> None:
    """As Python's `math`: no NaN comes from numbers, and no infinity from finite ones."""
    if math.isnan(result) and not (math.isnan(x) or math.isnan(y)):
        raise ValueError("math domain error")
    if math.isinf(result) and math.isfinite(x) and math.isfinite(y):
        raise OverflowError("math range error")


def _float_power(base: float, exponent: float) -> float:
    result = math.pow(float(base), float(exponent))
    _require_domain(result, base, exponent)
    return result


def _whole_power(base: int, exponent: int) -> Any:
    if exponent < 0 and abs(base) != 1:
        raise ValueError("an integer to a negative power is a float")
    return base**exponent


def _shift_left(number: int, count: int) -> int:
    if count < 0:
        raise ValueError("negative shift count")
    return number << count if count < 64 else 0


def _shift_right(number: int, count: int) -> int:
    if count < 0:
        raise ValueError("negative shift count")
    return number >> count if count < 64 else number >> 63 >> 1


def _bit(index: int) -> int:
    if not 0 <= index < 64:
        raise ValueError("a word has the bits 0 to 63")
    return bits.bit(index)


def _compensated_sum(items: Iterable[float], start: float = 0) -> float:
    """Neumaier's summation, which is `sum` since Python 3.12."""
    total, lost = float(start), 0.0
    for item in items:
        larger, smaller = (total, float(item)) if abs(total) >= abs(item) else (float(item), total)
        total += item
        lost += (larger - total) + smaller
    return total + lost if math.isfinite(lost) else total


# Arrays


def _shift_items_left(items: Any, counts: Any) -> Any:
    return (items << (counts & 63)) * ((counts >= 0) & (counts < 64))


def _shift_items_right(items: Any, counts: Any) -> Any:
    is_outside = (counts < 0) | (counts > 63)
    return items >> ((counts & 63) | (63 * is_outside))


def _power_of_items(items: Any, exponents: Any) -> Any:
    result = items**exponents
    if result.size and np.any(np.asarray(exponents) < 0):
        raise ValueError("integers to negative powers are not allowed")
    return result


def _stable_order(items: Any) -> Any:
    """An insertion sort, since Numba's merge sort needs its runtime. NaNs go last."""
    order = np.arange(len(items))
    for index, item in enumerate(items):
        place = index
        while place and item == item and not items[order[place - 1]] <= item:
            order[place] = order[place - 1]
            place -= 1
        order[place] = index
    return order


def _require_counts(items: Any) -> None:
    if np.any(items < 0):
        raise ValueError("a negative number cannot be counted")


@functools.cache
def _in_place(apply: Any) -> Any:
    def in_place(array: Any, other: Any) -> Any:
        """All is read before any is written, as in numpy, since the two may overlap."""
        result = apply(array, other)
        if result.shape != array.shape:
            raise ValueError("the shapes differ")
        array[:] = result
        return array

    return in_place


@routine
def _pairwise_sum(items: Any) -> float:
    """In numpy's order, so that it rounds alike: by halves, and then in eight interleaved sums."""
    if len(items) > 128:
        half = len(items) // 16 * 8
        return _pairwise_sum(items[:half]) + _pairwise_sum(items[half:])
    sums, whole = np.zeros(8), len(items) // 8 * 8
    for index in range(whole):
        sums[index % 8] += items[index]
    total = ((sums[0] + sums[1]) + (sums[2] + sums[3])) + (
        (sums[4] + sums[5]) + (sums[6] + sums[7])
    )
    for item in items[whole:]:
        total += item
    return float(total)


def _sum_of_floats(array: Any) -> float:
    return _pairwise_sum(array.ravel())


def _mean_of_floats(array: Any) -> float:
    return _sum_of_floats(array) / int(array.size)


# Indexing


def _guard_indexing(body: Body, step: Step) -> None:
    (owner, index, *_), (owner_kind, index_kind, *_) = step.operands, step.kinds
    is_store, statement = step.function is operator.setitem, step.statement
    is_flat = isinstance(owner_kind, types.NumpyFlatType)
    if not (is_flat or isinstance(owner_kind, types.Array)):
        return
    if is_store:
        _guard_store(body, step, owner_kind.array_type if is_flat else owner_kind, statement.value)
    if is_flat:
        body.call_instead(step, _set_flat if is_store else _get_flat, *step.operands)
        return
    if _is_masked(owner_kind, index_kind):
        body.call_before(step, _require_same_shape, owner, index)
        if is_store:  # the mask and the value may be views of the array
            mask, value = (_copied(body, step, it) for it in (index, statement.value))
            put = _put_masked if isinstance(step.kinds[2], types.Array) else _fill_masked
            body.call_instead(step, put, owner, mask, value)
        else:
            body.call_instead(step, _get_masked, owner, index)
        return
    is_tuple = isinstance(index_kind, types.BaseTuple)
    parts = list(index_kind) if is_tuple else [index_kind]
    has_arrays = any(isinstance(part, types.Array) for part in parts)
    is_one_item = sum(isinstance(part, types.Integer) for part in parts) == owner_kind.ndim
    may_write_none = is_store and not is_one_item and not isinstance(step.kinds[2], types.BaseTuple)
    if not (may_write_none or has_arrays) or {types.none, types.ellipsis} & set(parts):
        return
    # Numba tests an index only where it reaches an item, and never the length of a mask.
    indices = body.items(step.statement, index) if is_tuple else [index]
    for axis, (part, kind) in enumerate(zip(indices, parts, strict=True)):
        if isinstance(kind, types.Integer):
            body.call_before(step, _require_index, owner, body.constant(step, axis), part)
        elif isinstance(kind, types.Array):
            require = _require_mask if kind.dtype == types.boolean else _require_indices
            body.call_before(step, require, owner, body.constant(step, axis), part)
    if is_store and has_arrays:  # the value and the indices may be views of the array
        *indices, value = (_copied(body, step, it) for it in (*indices, statement.value))
        body.store_instead(step, indices if is_tuple else indices[0], value)


def _copied(body: Body, step: Step, variable: Any) -> Any:
    is_array = isinstance(body.kind_of(variable), types.Array)
    return body.call_before(step, np.copy, variable) if is_array else variable


def _guard_store(body: Body, step: Step, array: Any, value: Any) -> None:
    """An array's items are converted silently, but a number that does not fit is an error."""
    if not isinstance(array, types.Array) or not isinstance(array.dtype, types.Integer):
        return
    kind = body.kind_of(value)
    items = body.items(step.statement, value) if isinstance(kind, types.BaseTuple) else [value]
    for item in items:
        kind, limits = body.kind_of(item), np.iinfo(str(array.dtype))
        if isinstance(kind, types.BaseTuple):
            _guard_store(body, step, array, item)
        elif isinstance(kind, types.Number) and is_small(array.dtype):
            low, high = (body.constant(step, int(it)) for it in (limits.min, limits.max))
            body.call_before(step, _require_between, item, low, high)
        elif isinstance(kind, types.Float):
            body.call_before(step, _require_whole, item)


def _require_between(number: Any, low: int, high: int) -> None:
    if not low - 1 < number < high + 1:
        raise OverflowError("the number does not fit the array")


def _require_index(array: Any, axis: int, index: int) -> None:
    if not -array.shape[axis] <= int(index) < array.shape[axis]:
        raise IndexError("index out of range")


def _require_indices(array: Any, axis: int, indices: Any) -> None:
    for index in indices.flat:
        _require_index(array, axis, index)


def _require_mask(array: Any, axis: int, mask: Any) -> None:
    if len(mask) not in (0, array.shape[axis]):
        raise IndexError("a mask must have its array's shape")


def _flat_index(items: Any, index: int) -> int:
    if not -len(items) <= index < len(items):
        raise IndexError("index out of range")
    return index + len(items) if index < 0 else index


def _get_flat(items: Any, index: int) -> Any:
    return items[_flat_index(items, int(index))]


def _set_flat(items: Any, index: int, value: Any) -> None:
    items[_flat_index(items, int(index))] = value


# Masks of several dimensions, as in `cells[cells == 1] = 2`. Numba allows one.


def _is_masked(array: Any, index: Any) -> bool:
    are_arrays = isinstance(array, types.Array) and isinstance(index, types.Array)
    return are_arrays and index.dtype == types.boolean and array.ndim == index.ndim > 1


def _type_masked(array: Any, index: Any, value: Any = None) -> Any:
    """Only in checked code, since no other gets the stand-ins."""
    if not (_is_masked(array, index) and ConfigStack().top().nrt):
        return None
    if value is None:
        return signature(types.Array(array.dtype, 1, "C"), array, index)
    return signature(types.none, array, index, value) if array.mutable else None


def _require_same_shape(array: Any, mask: Any) -> None:
    if array.shape != mask.shape:
        raise IndexError("a mask must have its array's shape")


def _get_masked(array: Any, mask: Any) -> Any:
    found, count = np.empty(array.size, array.dtype), 0
    for index in np.ndindex(array.shape):
        if mask[index]:
            found[count] = array[index]
            count += 1
    return found[:count]


def _fill_masked(array: Any, mask: Any, value: Any) -> None:
    if value is None:  # an error in numpy even where the mask is empty
        raise TypeError("None is no number")
    for index in np.ndindex(array.shape):
        if mask[index]:
            array[index] = value


def _put_masked(array: Any, mask: Any, values: Any) -> None:
    if len(values) != 1 and len(values) != mask.sum():
        raise ValueError("a mask needs one value, or one for each of its cells")
    count = 0
    for index in np.ndindex(array.shape):
        if mask[index]:
            array[index] = values[count % len(values)]
            count += 1


add_typer(operator.getitem, _type_masked)
add_typer(operator.setitem, _type_masked)
