"""The functions that users' code may call: those that the fuzzer has compared with Python's."""

import builtins
import math
import operator
import warnings
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.np.numpy_support import as_dtype

from ...fingerprint import is_source
from ...struct import package_of
from ..diagnosis import CONSTANT, ONE_ITEM_TYPE
from . import idioms, lists
from .steps import Body, Step, item_of, literal_of

_IN_PLACE_NAMES = "add sub mul truediv floordiv mod pow lshift rshift and or xor"
IN_PLACE = {
    getattr(operator, f"__i{name}__"): getattr(operator, f"__{name}__")
    for name in _IN_PLACE_NAMES.split()
}
BITWISE = {operator.and_, operator.iand, operator.or_, operator.ior, operator.xor, operator.ixor}
ARITHMETIC = {
    *(IN_PLACE.keys() | IN_PLACE.values()) - BITWISE,
    *(operator.neg, operator.pos, operator.invert, abs, divmod, pow),
}
_TESTS = {
    *(operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge),
    *(operator.contains, operator.not_, operator.is_, operator.is_not),
}


def _functions(owner: Any, listed: dict[str, str]) -> dict[Any, list[str]]:
    return {
        getattr(owner, name): parameters.split()
        for names, parameters in listed.items()
        for name in names.split()
    }


# Each function, and the parameters that may be given.
FUNCTIONS = {
    **_functions(
        builtins,
        {
            "abs bool float int iter len list next round tuple": "x",
            "divmod pow": "x y",
            "enumerate": "iterable start",
            "max min range slice zip": "*",
        },
    ),
    **_functions(
        math,
        {
            "ceil floor trunc fabs isfinite isinf isnan sqrt exp expm1 log log2 log10 log1p": "x",
            "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh": "x",
            "degrees radians erf erfc gamma lgamma": "x",
            "atan2 copysign gcd hypot pow": "x y",
        },
    ),
    **_functions(
        np,
        {
            "bool_ int64 uint64 float64": "x",
            "empty ones zeros": "shape dtype",
            "empty_like ones_like zeros_like": "a dtype",
            "full": "shape fill_value dtype",
            "full_like": "a fill_value dtype",
            "array asarray": "object dtype",
            "arange": "start stop step dtype",
            "eye": "N",
            "ndindex": "*",
            "all any argmax argmin count_nonzero max amax mean min amin prod sum": "a",
            "argwhere copy cumsum diff flatnonzero ndenumerate nonzero sort unique": "a",
            "flip fliplr flipud shape size transpose": "a",
            "abs ceil floor invert logical_not negative sign sqrt square": "x",
            "add subtract multiply floor_divide mod maximum minimum equal not_equal": "x y",
            "bitwise_and bitwise_or bitwise_xor logical_and logical_or logical_xor": "x y",
            "append array_equal outer repeat reshape roll searchsorted": "x y",
            "rot90 tril triu": "m k",
            "bincount": "x minlength",
            "argsort": "a kind",
            "concatenate stack": "arrays axis",
            "hstack vstack": "tup",
            "clip where": "x y z",
        },
    ),
    **_functions(
        np.ndarray,
        {
            "all any argmax argmin max mean min prod sum": "self",
            "copy cumsum flatten item nonzero sort transpose": "self",
            "argsort": "self kind",
            "astype fill repeat": "self x",
            "clip": "self min max",
            "reshape": "*",
        },
    ),
    **_functions(
        list,
        {
            "clear copy reverse sort": "self",
            "append count extend index pop remove": "self x",
            "insert": "self index x",
        },
    ),
    **_functions(set, {"add update": "self x"}),
    **_functions(dict, {"items keys values": "self", "get": "self key default"}),
}
MATH = {function for function in FUNCTIONS if package_of(function) == "math"}
_ATTRIBUTES = {"T", "dtype", "flat", "ndim", "shape", "size"}
_CHANGING = {*IN_PLACE, np.ndarray.fill, np.ndarray.sort, operator.setitem}
_OPERATORS = {*ARITHMETIC, *BITWISE, *_TESTS, operator.getitem, operator.setitem, setattr}
_VIEWS = {
    *(getattr, operator.getitem, *IN_PLACE, *idioms.VIEWS.values(), np.asarray, np.rot90),
    *(np.flip, np.fliplr, np.flipud, np.reshape, np.transpose),
    *(np.ndarray.reshape, np.ndarray.transpose),
}
POWERS = {operator.pow, operator.ipow, pow}
SHIFTS = {operator.lshift, operator.ilshift, operator.rshift, operator.irshift}
SUMS = {np.sum, np.ndarray.sum, np.mean, np.ndarray.mean}


def objection(body: Body, step: Step) -> str | None:
    """Why the step could differ from Python's, and what to write instead."""
    function = step.function
    if function is getattr:
        name, is_method = step.statement.value.attr, isinstance(step.result, types.BoundFunction)
        if step.has_arrays and not is_method and name not in _ATTRIBUTES:
            return f"`{name}` cannot be compiled. Write a loop"
        return None
    if isinstance(step.result, types.LiteralList):
        return ONE_ITEM_TYPE
    if _makes_word_of_negative(step):
        return "a `U64` cannot hold a negative number, or be combined with one. Write `~U64(...)`"
    if function is None or hasattr(function, "is_primitive"):
        return None
    if is_source(function):
        is_ordered = function in (idioms.REDUCTIONS["sum"], idioms.REDUCTIONS["mean"])
        if is_ordered and isinstance(item_of(step.kinds[0]), types.Float):
            return "numpy adds floats along an axis in an order of its own. Write a loop"
        return None
    if function not in _OPERATORS and (cause := _unlisted(step)):
        return cause
    if cause := lists.objection(step) or _of_power(body, step):
        return cause
    if not step.has_arrays or lists.is_collection_type(step.kinds[0]):
        return _of_any(step) or _unlike_numpy(step)
    return _of_any(step) or _of_arrays(step) or _of_overlap(body, step) or _unlike_numpy(step)


def _makes_word_of_negative(step: Step) -> bool:
    constants = [it.literal_value for it in step.kinds if isinstance(it, types.IntegerLiteral)]
    if step.function is None:  # a variable or a result that is a word elsewhere
        is_word = step.result == types.uint64
    else:
        is_word = step.function in {*ARITHMETIC, *BITWISE, *_TESTS} and types.uint64 in step.kinds
    return is_word and any(constant < 0 for constant in constants)


def _unlisted(step: Step) -> str | None:
    name = getattr(step.function, "__name__", "this call")
    if (parameters := FUNCTIONS.get(step.function)) is None:
        return f"`{name}` cannot be compiled. Write a loop"
    if unknown := sorted(step.keywords.keys() - parameters):
        return f"`{unknown[0]}=` cannot be compiled here. Write a loop"
    positional = [it for it in parameters if it not in ("kind", "minlength")]
    if parameters != ["*"] and len(step.operands) > len(positional):
        is_output = isinstance(step.function, np.ufunc)
        remedy = (
            f"Assign its result, as in `a[:] = np.{name}(...)`" if is_output else "Write a loop"
        )
        return f"`{name}` cannot be compiled with so many arguments. {remedy}"
    return None


def _of_power(body: Body, step: Step) -> str | None:
    if step.function not in POWERS or isinstance(step.result, types.Float):
        return None
    exponent = body.step_of(step.operands[1])
    if (exponent and exponent.function is operator.neg) or (literal_of(step.kinds[1]) or 0) < 0:
        return "an integer to a negative power is a float. Make the base one, as in `2.0 ** -n`"
    return None


def _of_any(step: Step) -> str | None:
    function, kinds = step.function, step.kinds
    if function is operator.invert and isinstance(kinds[0], types.Boolean):
        return "`~True` is -2, unless the bool is numpy's. Write `not`"
    if function in (operator.is_, operator.is_not) and types.none not in kinds:
        return "`is` can be compiled only with None. Write `==`"
    if function in _TESTS | MATH and types.float32 in map(item_of, kinds):
        return "`np.float32` would be rounded differently here. Write `float(array[i])`"
    if function in _CHANGING:
        changed = getattr(kinds[0], "array_type", kinds[0])  # that of `.flat`
        if isinstance(changed, types.Array) and not changed.mutable:
            return CONSTANT
    if function is np.arange and types.float64 in (*kinds, *step.keyword_kinds.values()):
        return "`np.arange` can be compiled only for integers. Scale its result"
    return None


def _of_arrays(step: Step) -> str | None:
    function, first, items = step.function, step.kinds[0], list(map(item_of, step.kinds))
    if function in (np.argsort, np.ndarray.argsort):
        if literal_of(step.keyword_kinds.get("kind")) not in ("stable", "mergesort"):
            return 'numpy leaves ties in no fixed order. Write `argsort(..., kind="stable")`'
    elif function in (np.reshape, np.ndarray.reshape) and first.layout != "C":
        return "a transposed array cannot be reshaped. Write `.copy().reshape(...)`"
    elif function in SUMS and isinstance(items[0], types.Float):
        if items[0] != types.float64 or (first.ndim > 1 and first.layout != "C"):
            return "numpy adds these floats in an order of its own. Write `.astype(float).ravel()`"
    elif function in POWERS | SHIFTS:
        count = literal_of(step.kinds[1])
        is_square = function in POWERS and count == 2
        if not (is_square or set(items) == {types.int64}):
            return "powers and shifts of arrays can be compiled only for `int`. Write a loop"
    elif function in (operator.getitem, operator.setitem):
        parts = step.kinds[1] if isinstance(step.kinds[1], types.BaseTuple) else ()
        has_masks = any(item_of(part) == types.boolean for part in parts)
        if has_masks and any(_moves_axes(part) for part in parts):
            return "this use of a mask cannot be compiled. Index in two steps"
    return None


def _of_overlap(body: Body, step: Step) -> str | None:
    """Of all numpy's writes, only one through a mask reads what it has just written."""
    is_masked = step.function is operator.setitem and item_of(step.kinds[1]) == types.boolean
    if not is_masked or step.kinds[0].ndim != step.kinds[1].ndim:
        return None
    target, *sources = step.operands
    for source, kind in zip(sources, step.kinds[1:], strict=True):
        if not (_is_array(kind) and kind.mutable and kind.dtype == step.kinds[0].dtype):
            continue
        base = _base(body, source)
        is_new = source.is_temp and base and base.function and base is body.step_of(source)
        if not is_new and _may_overlap(_base(body, target), base):
            return "the mask or the values may be a view of the array. Write `.copy()` after each"
    return None


def _base(body: Body, array: Any) -> Step | None:
    """The step that made the array of which this may be a view; None if that is not known."""
    step = body.step_of(array)
    if step is None or step.function is None:
        return step if step and isinstance(step.statement.value, ir.Arg | ir.Global) else None
    if step.function is operator.getitem and _is_array(step.kinds[1]):
        return step
    if step.function in _VIEWS:
        return _base(body, step.operands[0]) if _is_array(step.kinds[0]) else None
    return None if is_source(step.function) else step


def _may_overlap(one: Step | None, other: Step | None) -> bool:
    if one is None or other is None:
        return True
    return one is other or one.function is other.function is None  # two arguments


def _moves_axes(part: Any) -> bool:
    return part in (types.none, types.ellipsis) or getattr(part, "ndim", 1) != 1


def _unlike_numpy(step: Step) -> str | None:
    """Asks numpy itself, with samples, whether it takes these types and what type it gives."""
    is_numpys = step.has_arrays or isinstance(step.function, np.ufunc) or _is_array(step.result)
    is_lists = getattr(step.function, "__objclass__", None) is list
    if is_lists or not is_numpys or step.function in (operator.getitem, operator.setitem, bool):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            keywords = {name: _sample(kind) for name, kind in step.keyword_kinds.items()}
            found = step.function(*map(_sample, step.kinds), **keywords)
    except TypeError as error:
        return f"numpy raises an error for these types: {error}"
    except (ValueError, LookupError, OverflowError):
        return None  # the samples do not fit, which says nothing of the types
    if isinstance(step.result, types.Array | types.Number | types.Boolean):
        dtype, ndim = np.asarray(found).dtype, getattr(step.result, "ndim", 0)
        if (dtype, np.ndim(found)) != (as_dtype(item_of(step.result)), ndim):
            return (
                f"numpy gives {dtype} here, and compiled code would not. Give the arrays the dtype"
                " `int` or `float`, as with `.astype(int)`"
            )
    return None


def _is_array(kind: Any) -> bool:
    return isinstance(kind, types.Array)


def _sample(kind: Any) -> Any:
    if isinstance(kind, types.IntegerLiteral | types.StringLiteral):
        return kind.literal_value
    if isinstance(kind, types.Array):
        return np.ones((1,) * kind.ndim, as_dtype(kind.dtype))
    if isinstance(kind, types.BaseTuple):
        return tuple(map(_sample, kind))
    if isinstance(kind, types.List):
        return [_sample(kind.dtype)]
    if isinstance(kind, types.DTypeSpec):
        return as_dtype(kind.dtype)
    if isinstance(kind, types.Number | types.Boolean):
        one = as_dtype(types.unliteral(kind)).type(1)
        return one.item() if one.dtype in (bool, np.int64, float) else one
    if kind == types.none:
        return None
    raise LookupError(kind)
