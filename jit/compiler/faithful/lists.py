"""What users' code may do with lists, with constant collections and with a game's variables.

Numba converts an item to its list's type without a word, and lets any sequence pass for a list.
"""

import operator
from typing import Any

import numpy as np
from numba import types

from ..containers import FixedList, Keyed, NamedValues, family_of
from ..diagnosis import ONE_ITEM_TYPE
from ..frontend import typing_context
from ..namespaces import NamespaceType
from ..sets import LocalSet, are_equal, contains
from .steps import Step, is_small

STORING = {list.append, list.extend, list.insert, operator.iadd, operator.setitem, setattr}
STORING |= {set.add, set.update}
_CHANGING = {*STORING, list.clear, list.pop, list.remove, list.reverse, list.sort, operator.imul}
_TAKING_AN_ITEM = {operator.contains, list.count, list.index, list.remove}
_FOR_VIEWS = {bool, enumerate, iter, len, list, max, min, zip, operator.contains, operator.not_}
_FOR_VIEWS |= {operator.is_, operator.is_not}
_FOR_TUPLES = {*_FOR_VIEWS, operator.getitem, list.count, list.index, np.array, np.asarray}
_CONSTANT = (
    "a constant list cannot change, nor one that may be a constant. Change a copy: `list(...)`"
)


def is_collection_type(kind: Any) -> bool:
    return isinstance(kind, types.List | Keyed | NamedValues | NamespaceType)


def is_changeable(kind: Any) -> bool:
    return type(kind) is types.List or isinstance(kind, LocalSet | NamespaceType)


def objection(step: Step) -> str | None:
    """For a step that applies one of Python's or numpy's functions."""
    function, kinds = step.function, step.kinds
    if not any(map(is_collection_type, kinds)):
        return None
    owner = kinds[0]
    if isinstance(owner, NamespaceType):
        return _of_variable(step) if function is setattr else None
    if function in _CHANGING and isinstance(owner, FixedList):
        return _CONSTANT
    allowed = {"tuple": _FOR_TUPLES, "view": _FOR_VIEWS}
    for kind in kinds[:1] if function in _CHANGING | {dict.get} else kinds:
        if isinstance(kind, FixedList) and function not in allowed.get(kind.family, [function]):
            return "this may be a tuple, a range or a dict's view, and no list. Write `list(...)`"
    if function in (np.array, np.asarray) and is_small(step.result.dtype):
        return "a list cannot be compiled into an array of small numbers. Use the dtype `int`"
    if isinstance(owner, types.List):
        return _of_list(step, owner)
    return None


def _of_list(step: Step, owner: Any) -> str | None:
    function, last = step.function, step.kinds[-1]
    is_slice = function is operator.setitem and isinstance(step.kinds[1], types.SliceType)
    if is_slice and holds_memory(owner.dtype):
        return "a slice of a list of lists or arrays cannot be assigned to. Make a new list"
    if function in (operator.iadd, list.extend) or is_slice:
        last = last.iterator_type.yield_type
    elif function not in STORING | _TAKING_AN_ITEM:
        return None
    is_searched, item = function in _TAKING_AN_ITEM, owner.dtype
    if is_searched and isinstance(item, types.List) and {*map(family_of, (item, last))} != {"list"}:
        return "rows of unlike lengths can be compared only as lists. Write them as lists"
    if is_searched and function is not operator.contains and isinstance(item, types.Optional):
        return "an item here may be None, and only `in` can be compiled for that. Write a loop"
    if function in STORING and not _fits(last, owner.dtype):
        return ONE_ITEM_TYPE
    return None


def _of_variable(step: Step) -> str | None:
    name, kind = step.statement.attr, step.kinds[1]
    if _fits(kind, step.kinds[0].fields[name]):
        return None
    return f"`{name}` must keep the form of its start value: an integer, or a tuple or list of them"


def _fits(kind: Any, place: Any) -> bool:
    """Whether a value loses nothing in a place of that type."""
    kind = types.unliteral(kind)
    if isinstance(kind, types.BaseTuple) and isinstance(place, types.BaseTuple):
        return len(kind) == len(place) and all(map(_fits, kind, place))
    if isinstance(kind, types.List) and type(place) is types.List:
        return type(kind) is types.List and kind.dtype == place.dtype
    if isinstance(kind, types.IntEnumMember):
        return bool(place == types.int64)
    return bool(typing_context.unify_pairs(kind, place) == place)


def holds_memory(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return any(map(holds_memory, kind))
    return not isinstance(kind, types.Number | types.Boolean)


def stand_in(step: Step) -> Any:
    """What to call in place of Numba's own, if anything."""
    if not (step.kinds and isinstance(step.kinds[0], types.List)):
        return None
    if step.function is operator.contains:
        return contains
    if holds_memory(step.kinds[0].dtype) and len(step.operands) == 2:
        return {list.pop: _pop, list.remove: _remove}.get(step.function)
    return None


def differ(one: Any, other: Any) -> bool:
    return not are_equal(one, other)


def _pop(items: list[Any], index: int) -> Any:
    """Numba's own leaves a stale reference behind the end, which the next `append` frees."""
    place = index + len(items) if index < 0 else index
    if place < 0:
        raise IndexError("pop index out of range")
    item = items[place]
    for later in range(place + 1, len(items)):
        items[later - 1] = items[later]
    items.pop()
    return item


def _remove(items: list[Any], item: Any) -> None:
    _pop(items, items.index(item))
