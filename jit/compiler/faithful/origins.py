"""Finds the numbers that are numpy's when uncompiled, and refuses them where that shows.

Numba has one type for `True` and `np.True_`, but `True + True` is 2 and `np.True_ + np.True_` is
`np.True_`. It also widens an `np.int8`, which in numpy wraps around. So each variable gets marks
for what it may hold. Marks from a parameter are settled at each call, from the function's summary.
"""

import inspect
import operator
import sys
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import ir

from ...constants import parts_of
from ...struct import package_of
from ..diagnosis import CompileError
from . import idioms, lists
from .allowed import ARITHMETIC, BITWISE
from .steps import Body, Step, is_small


class Origin(Enum):
    NUMPY = "a scalar of numpy's, or something that gives one. A game's cells give Python's"
    SMALL = "a number of fewer than 64 bits"


class Mark(NamedTuple):
    origin: Origin
    parameter: int | None = None  # if given, it holds only where that argument has this origin


class CallSummary(NamedTuple):
    result: set[Mark]
    stored: set[Mark]  # in any list or in a game's variables, which its caller may share
    refusals: dict[Mark, CompileError]


_summaries: dict[tuple[Any, tuple[Any, ...]], CallSummary] = {}

_GIVES_PYTHONS = {
    *(bool, float, int, len, range, round, np.ndarray.item, np.ndindex),
    *(operator.contains, operator.is_, operator.is_not, operator.not_),
    *(idioms.any_, idioms.all_, idioms.float_, idioms.to_list, list.count, list.index),
}
_KEEPS_CELLS = {  # these give Python's integers for the cells; the rest of numpy may not
    *(np.empty_like, np.full_like, np.ones_like, np.zeros_like),
    *(getattr(np.ndarray, name) for name in ("all", "any", "max", "min", "sum", "astype")),
    *(getattr(np.ndarray, name) for name in ("copy", "flatten", "reshape", "transpose")),
}
_SMALL = (
    "this computes with an item of an array of small numbers, such as `np.int8`, which wraps around"
    " in numpy. Write `int(array[i])` or `float(array[i])`, or give the array the dtype `int`"
)
_BOOLS = (
    "these may be numpy's bools, which are no numbers: `np.True_ + np.True_` is `np.True_`."
    " Write `int(...)` around each"
)
_WORDS = "numpy makes a float of a `U64` and an array's item. Write `int(...)` around the item"
_FLOATS = "`sum` adds numpy's floats and Python's differently. Write `float(...)` around each"


def trace(body: Body, arguments: tuple[Any, ...]) -> Iterator[CompileError]:
    """Where a number's origin would change a result. It also keeps the function's summary."""
    marks: dict[str, set[Mark]] = defaultdict(set)
    for step in body.steps:  # the items of a `*tuple` are assigned by no step
        for operand in step.operands:
            marks[operand.name] = marks[body.spread_from.get(operand.name, operand.name)]
    assignments = [step for step in body.steps if isinstance(step.statement, ir.Assign)]
    stored: set[Mark] = set()
    has_grown = True
    while has_grown:
        count = len(stored)
        stored.update(*(_stored_by(body, step, marks) for step in body.steps))
        has_grown = len(stored) > count
        for step in assignments:
            found, known = _marks_of(body, step, marks), marks[step.statement.target.name]
            if lists.is_changeable(step.result):
                found = found | stored
            has_grown |= not found <= known
            known |= found
    summary = _summaries[body.function, tuple(arguments)] = CallSummary(set(), stored, {})
    for step in body.steps:
        value = getattr(step.statement, "value", None)
        if isinstance(step.statement, ir.Return) or isinstance(value, ir.Yield):
            summary.result.update(marks[step.operands[0].name])
        for origin, operand, error in _restrictions(body, step):
            for mark in marks[operand.name]:
                if mark == Mark(origin):
                    yield error
                elif mark.origin is origin:
                    summary.refusals.setdefault(mark, error)


def _called(body: Body, step: Step) -> tuple[CallSummary | None, dict[int, Any]]:
    """For a call of a user's function: its summary, and the variables given for its parameters."""
    summary = _summaries.get((step.function, body.parameter_kinds(step)))
    if summary is None:
        return None, {}
    names = list(inspect.signature(step.function).parameters)
    named = {names.index(name): variable for name, variable in step.keywords.items()}
    return summary, dict(enumerate(step.operands)) | named


def _at_call(found: set[Mark], given: dict[int, Any], marks: dict[str, set[Mark]]) -> set[Mark]:
    """A callee's marks as the caller's."""
    settled = {mark for mark in found if mark.parameter is None}
    for origin, parameter in found:
        if parameter in given:
            settled |= {it for it in marks[given[parameter].name] if it.origin is origin}
    return settled


def _stored_by(body: Body, step: Step, marks: dict[str, set[Mark]]) -> set[Mark]:
    if step.function in lists.STORING and lists.is_changeable(step.kinds[0]):
        return marks[step.operands[-1].name]
    summary, given = _called(body, step)
    return _at_call(summary.stored, given, marks) if summary else set()


def _marks_of(body: Body, step: Step, marks: dict[str, set[Mark]]) -> set[Mark]:
    if step.result == types.uint64:
        return set()  # always numpy's, as its type says
    found = _inherited(body, step, marks)
    if isinstance(step.result, types.Array | types.Boolean):
        return {mark for mark in found if mark.origin is Origin.NUMPY}
    if any(map(is_small, _parts(step.result))):
        return found | {Mark(Origin.SMALL)}
    return found


def _inherited(body: Body, step: Step, marks: dict[str, set[Mark]]) -> set[Mark]:
    value, function, numpy = step.statement.value, step.function, {Mark(Origin.NUMPY)}
    if isinstance(value, ir.Arg):
        return {Mark(origin, value.index) for origin in Origin}
    if isinstance(value, ir.Const | ir.Global | ir.FreeVar):
        return numpy if _is_numpys(value.value) else set()
    if function is getattr:
        return _of_attribute(step, value.attr, marks)
    summary, given = _called(body, step)
    if summary:
        return _at_call(summary.result, given, marks)
    if hasattr(function, "constant"):
        return numpy if _is_numpys(function.constant) else set()
    package = _package_of(function)
    if function in _GIVES_PYTHONS or package == "math" or hasattr(function, "is_primitive"):
        return set()
    if package == "numpy" and function not in _KEEPS_CELLS:
        return numpy
    if function is operator.getitem:
        return marks[step.operands[0].name]
    found = {mark for it in (*step.operands, *step.keywords.values()) for mark in marks[it.name]}
    is_of_words = package == "_operator" and types.uint64 in step.kinds
    return found | numpy if is_of_words else found


def _of_attribute(step: Step, name: str, marks: dict[str, set[Mark]]) -> set[Mark]:
    owner, numpy = step.kinds[0], {Mark(Origin.NUMPY)}
    if isinstance(owner, types.Array):
        return {"T": marks[step.operands[0].name], "flat": numpy}.get(name, set())
    if isinstance(owner, types.BaseTuple) or lists.is_collection_type(owner):
        return marks[step.operands[0].name]
    constant = getattr(getattr(owner, "cls", None) or getattr(owner, "pymod", None), name, None)
    if (field := getattr(owner, "fields", {}).get(name)) and field[0].kind == "constant":
        constant = field[0].detail.value
    has_arrays = any(isinstance(part, types.Array) for part in _parts(step.result))
    return numpy if has_arrays or _is_numpys(constant) else set()


def _package_of(function: Any) -> str:
    return package_of(getattr(function, "__objclass__", function))  # an array's method has a class


def _is_numpys(value: Any) -> bool:
    if parts := parts_of(value):
        return any(map(_is_numpys, parts))
    return isinstance(value, np.ndarray | np.generic) and not isinstance(value, np.uint64)


def _parts(kind: Any) -> Iterator[Any]:
    """The type itself, or those of a tuple's items."""
    if isinstance(kind, types.BaseTuple):
        for item in kind:
            yield from _parts(item)
    elif isinstance(kind, types.IterableType) and not isinstance(kind, types.Array):
        yield from _parts(kind.iterator_type.yield_type)
    else:
        yield kind


def _restrictions(body: Body, step: Step) -> Iterator[tuple[Origin, Any, CompileError]]:
    """The origins that an operand must not have."""
    summary, given = _called(body, step)
    for (origin, parameter), error in summary.refusals.items() if summary else ():
        if parameter in given:
            yield origin, given[parameter], error
    key = getattr(step.keyword_kinds.get("key"), "typing_key", None)  # which our own code calls
    for of_key in (it for (function, _), it in _summaries.items() if function is key):
        for (origin, _), error in of_key.refusals.items():
            yield from ((origin, it, error) for it in (*step.operands, step.keywords["key"]))
    for origin, cause in _causes(step):
        for operand in step.operands[1:] if step.function is operator.getitem else step.operands:
            yield origin, operand, body.refusal(step.statement, cause)


def _causes(step: Step) -> Iterator[tuple[Origin, str]]:
    function, are_bools = step.function, [isinstance(it, types.Boolean) for it in step.kinds]
    if function is idioms.sum_:
        if any(is_small(getattr(kind, "dtype", None)) for kind in step.kinds):
            yield Origin.NUMPY, _SMALL
        yield Origin.SMALL, _SMALL
        if step.result == types.float64 and sys.version_info >= (3, 12):
            yield Origin.NUMPY, _FLOATS
    elif function in ARITHMETIC | BITWISE and not step.has_arrays:
        yield Origin.SMALL, _SMALL
        if all(are_bools) and function not in BITWISE:
            yield Origin.NUMPY, _BOOLS
        if types.uint64 in step.kinds and types.int64 in step.kinds:
            yield Origin.NUMPY, _WORDS
    elif function in (range, operator.getitem) and any(are_bools):
        yield Origin.NUMPY, _BOOLS
