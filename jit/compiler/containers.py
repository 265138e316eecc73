"""Constant lists, dicts, sets and ragged tuples: their types, their data, and their look-ups.

A constant sequence lies in memory as one of Numba's lists does, so all that reads a list reads it
too. A dict or a set is such sequences, and a table of slots with open addressing.
"""

import enum
import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel.models import ListModel
from numba.core.errors import TypingError
from numba.core.typing.templates import signature
from numba.extending import (
    lower_cast,
    make_attribute_wrapper,
    models,
    overload,
    overload_method,
    register_model,
)

from ..constants import is_plain_data
from . import scratch
from .frontend import add_typer, define, lower, typing_context

_I8, _I64 = ir.IntType(8), ir.IntType(64)
_HASH_FACTOR = 31
MIXED_WITH_CONSTANT = "a list and a constant are mixed"


class FixedList(types.List):
    """It may not change. In Python it is a "list", a "tuple" (or a range) or a dict's "view"."""

    def __init__(self, dtype: Any, family: str) -> None:
        self.family = family
        super().__init__(dtype)
        self.name = f"fixed {family}({self.dtype})"

    @property
    def key(self) -> Any:
        return self.dtype, self.family

    def unify(self, context: Any, other: Any) -> Any:
        if isinstance(other, types.List) and other.dtype in (self.dtype, types.undefined):
            return FixedList(self.dtype, common_family([self, other]))
        return None

    def __unliteral__(self) -> Any:
        return self


def family_of(kind: Any) -> str:
    return getattr(kind, "family", "list") if isinstance(kind, types.List) else "tuple"


def common_family(kinds: Iterable[Any]) -> str:
    """The one that allows least."""
    return max(map(family_of, kinds), key=["list", "tuple", "view"].index)


class Keyed(types.Type):
    """A set or a dict. Its `parts` are lists, one of which has its keys."""


class FixedSet(Keyed):
    """It has no loop, since the order of a set's items can differ from one process to the next."""

    def __init__(self, key: Any) -> None:
        self.parts = {"_slots": FixedList(types.int64, "list"), "_keys": FixedList(key, "view")}
        super().__init__(f"fixed set({key})")


class FixedDict(FixedSet, types.IterableType):
    def __init__(self, key: Any, value: Any) -> None:
        super().__init__(key)
        self.value, self.name = value, f"fixed dict({key}, {value})"
        self.parts["_values"] = FixedList(value, "view")
        self.parts["_items"] = FixedList(types.BaseTuple.from_types([key, value]), "view")

    @property
    def iterator_type(self) -> Any:
        return self.parts["_keys"].iterator_type


class NamedValues(types.Type):
    """A dict whose keys are text. Each is looked up while compiling."""

    def __init__(self, parts: dict[str, Any]) -> None:
        self.parts = parts
        super().__init__(f"named values({parts})")


class PartsModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        fields = [(name.removeprefix("_"), part) for name, part in kind.parts.items()]
        if isinstance(kind, NamedValues):
            fields = [(f"value{index}", part) for index, (_, part) in enumerate(fields)]
        super().__init__(manager, kind, fields)


register_model(FixedList)(ListModel)
for _kind in FixedSet, FixedDict, NamedValues:
    register_model(_kind)(PartsModel)
for _name in "slots", "keys", "values", "items":
    make_attribute_wrapper(Keyed, _name, f"_{_name}")


# Types


def kind_of_constant(value: Any) -> Any:
    """Raises ValueError, with what is wrong with the value."""
    if not is_plain_data(value):
        raise ValueError(
            "holds what is no number, or too many. Keep numbers in it, or use an array"
        )
    return _common_kind([value])


def _common_kind(values: Sequence[Any]) -> Any:
    given = [value for value in values if value is not None]
    if len(given) < len(values):
        return types.Optional(_common_kind(given)) if given else types.none
    if not given:
        return types.int64
    if all(isinstance(value, int | float | np.number | np.bool_) for value in given):
        return _kind_of_numbers(given)
    if all(isinstance(value, list | tuple | range) for value in given):
        return _kind_of_sequences(given)
    if all(isinstance(value, set | frozenset) for value in given):
        return FixedSet(_kind_of_keys(given))
    if all(isinstance(value, dict) for value in given):
        return _kind_of_dicts(given)
    if any(isinstance(value, str) for value in given):
        raise ValueError(
            "holds text, which cannot be compiled. Use numbers, such as cells' indices"
        )
    raise ValueError("holds items of different kinds. Make them all numbers, or all rows")


def _kind_of_numbers(numbers: Sequence[Any]) -> Any:
    plain = {(type(it), it): it.value if isinstance(it, enum.Enum) else it for it in numbers}
    if any(type(it) is int and not -(2**63) <= it < 2**64 for it in plain.values()):
        raise ValueError("holds an integer of over 64 bits")
    kinds = set(map(numba.typeof, plain.values()))
    if not kinds <= {types.boolean, types.int64, types.uint64, types.float64}:
        raise ValueError("holds small numbers of numpy's. Write `int(...)` around each")
    if types.uint64 in kinds and min(plain.values()) < 0:
        raise ValueError("holds both a `U64` and a negative number")
    return typing_context.unify_types(*kinds)


def _kind_of_sequences(rows: Sequence[Any]) -> Any:
    """Tuples of one length stay tuples, unless they are tables of rows that differ."""
    items = [item for row in rows for item in row]
    family = "list" if all(isinstance(row, list) for row in rows) else "tuple"
    if len({(type(row), len(row)) for row in rows}) > 1 or not (
        items and isinstance(rows[0], tuple)
    ):
        return FixedList(_common_kind(items), family)
    columns = [_common_kind(column) for column in zip(*rows, strict=True)]
    as_tuple = types.BaseTuple.from_types(columns, type(rows[0]))
    is_record = hasattr(rows[0], "_fields") or all(isinstance(it, types.Number) for it in columns)
    if is_record or (len(set(columns)) == 1 and isinstance(columns[0], types.BaseTuple)):
        return as_tuple
    try:
        item = _common_kind(items)
    except ValueError:  # as for (cell, [neighbours])
        return as_tuple
    return as_tuple if isinstance(item, types.Number | types.Boolean) else FixedList(item, family)


def _kind_of_dicts(dicts: Sequence[Any]) -> Any:
    if any(hasattr(it, "__missing__") for it in dicts):
        raise ValueError("changes when a key is missing. Write `dict(...)` around it")
    names = list(dicts[0])
    if names and all(isinstance(name, str) for name in names):
        if any(it.keys() != dicts[0].keys() for it in dicts):
            raise ValueError("holds dicts with different names as keys")
        return NamedValues({name: _common_kind([it[name] for it in dicts]) for name in names})
    values = [value for it in dicts for value in it.values()]
    return FixedDict(_kind_of_keys(dicts), _common_kind(values))


def _kind_of_keys(collections: Sequence[Any]) -> Any:
    kind = _common_kind([key for collection in collections for key in collection])
    if not _is_key(kind):
        raise ValueError("has keys that are not all integers, or all tuples of one length")
    return kind


def _is_key(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return all(map(_is_key, kind))
    return isinstance(kind, types.Integer | types.Boolean | types.IntEnumMember)


# Data


def emit_constant(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    written = vars(builder.module).setdefault("constants", {})
    if (kind, id(value)) not in written:
        data = _data(context, builder.module, kind, value)
        written[kind, id(value)] = cgutils.global_constant(builder, "constant", data), value
    return context.unpack_value(builder, kind, written[kind, id(value)][0])


def _data(context: Any, module: Any, kind: Any, value: Any) -> Any:
    """The value as LLVM's constant, as it lies in memory."""
    llvm, data = context.get_data_type(kind), functools.partial(_data, context, module)
    if value is None:
        return llvm(None)
    if isinstance(kind, types.Optional):
        return llvm([data(kind.type, value), _I8(1)])
    if isinstance(kind, types.BaseTuple):
        return llvm([data(*item) for item in zip(kind, value, strict=True)])
    if isinstance(kind, NamedValues):
        return llvm([data(part, value[name]) for name, part in kind.parts.items()])
    if isinstance(kind, FixedSet):
        parts = [_slots(value), list(value)]
        if isinstance(kind, FixedDict):
            parts += [list(value.values()), list(value.items())]
        return llvm([data(*part) for part in zip(kind.parts.values(), parts, strict=True)])
    if isinstance(kind, FixedList):
        row = ir.ArrayType(context.get_data_type(kind.dtype), len(value))
        size, is_dirty = _I64(len(value)), _I8(0)
        payload = [size, size, is_dirty, row([data(kind.dtype, item) for item in value])]
        block = scratch.constant_block(module, payload)
        return llvm([block.bitcast(llvm.elements[0]), llvm.elements[1](None)])
    return llvm(float(value) if isinstance(kind, types.Float) else int(value))


def _slots(keys: Any) -> list[int]:
    """Each key's place among the keys, or -1. At least half of the slots are empty."""
    slots = [-1] * (2 << len(keys).bit_length())
    for place, key in enumerate(keys):
        slot = _hash(key) % len(slots)
        while slots[slot] >= 0:
            slot = (slot + 1) % len(slots)
        slots[slot] = place
    return slots


def _hash(key: Any) -> int:
    """Only its low bits are used, so it may wrap around when compiled."""
    if not isinstance(key, tuple):
        return int(key)
    return functools.reduce(lambda total, part: total * _HASH_FACTOR + _hash(part), key, 0)


@define(_hash, lambda key: signature(types.int64, key) if _is_key(key) else None)
def _emit_hash(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    def hashed(kind: Any, value: Any) -> Any:
        if not isinstance(kind, types.BaseTuple):
            return context.cast(builder, value, kind, types.int64)
        total = _I64(0)
        for part in zip(kind, cgutils.unpack_tuple(builder, value), strict=True):
            total = builder.add(builder.mul(total, _I64(_HASH_FACTOR)), hashed(*part))
        return total

    return hashed(typed.args[0], values[0])


def loader_of(value: Any) -> Callable[[], Any]:
    """A function that gives the constant in compiled code."""

    def load() -> Any:
        return value

    kind, vars(load)["constant"] = kind_of_constant(value), value
    emit = define(load, lambda: signature(kind))
    emit(lambda context, builder, *_: emit_constant(context, builder, kind, value))
    return load


# Sequences


@lower_cast(FixedList, FixedList)
@lower_cast(types.List, FixedList)
def _fix(_context: Any, _builder: Any, source: Any, target: Any, value: Any) -> Any:
    if source.dtype != target.dtype:
        raise TypingError(MIXED_WITH_CONSTANT)
    return value


@lower_cast(FixedList, types.List)
def _refuse_to_free(*_: Any) -> None:
    raise TypingError(MIXED_WITH_CONSTANT)


def _typer_of_new_list(other_kind: type) -> Callable[[Any, Any], Any]:
    """A slice of a constant list, its sum or its multiple is a list like any other."""

    def typer(fixed: Any, other: Any) -> Any:
        if not (isinstance(fixed, FixedList) and isinstance(other, other_kind)):
            return None
        if fixed.family != "list" or getattr(other, "dtype", fixed.dtype) != fixed.dtype:
            return None
        other = types.int64 if other_kind is types.Integer else other
        return signature(types.List(fixed.dtype), fixed, other)

    return typer


add_typer(operator.getitem, _typer_of_new_list(types.SliceType))
add_typer(operator.add, _typer_of_new_list(types.List))
add_typer(operator.mul, _typer_of_new_list(types.Integer))


@overload(operator.not_)
def _is_empty(items):  # type: ignore[no-untyped-def]
    return (lambda items: len(items) == 0) if isinstance(items, types.List | Keyed) else None


# Dicts and sets


def _place(table: Any, key: Any) -> int:
    """Among the keys, or -1."""
    if key is None:
        return -1
    slots = table._slots
    slot = _hash(key) & (len(slots) - 1)
    while slots[slot] >= 0 and table._keys[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return int(slots[slot])


@overload(operator.contains)
def _contains(table, key):  # type: ignore[no-untyped-def]
    return (lambda table, key: _place(table, key) >= 0) if isinstance(table, FixedSet) else None


@overload(len)
def _length(table):  # type: ignore[no-untyped-def]
    return (lambda table: len(table._keys)) if isinstance(table, Keyed) else None


@overload(bool)
def _has_keys(table):  # type: ignore[no-untyped-def]
    return (lambda table: len(table._keys) > 0) if isinstance(table, Keyed) else None


@overload(operator.getitem)
def _look_up(table, key):  # type: ignore[no-untyped-def]
    def look_up(table, key):  # type: ignore[no-untyped-def]
        place = _place(table, key)
        if place < 0:
            raise KeyError
        return table._values[place]

    return look_up if isinstance(table, FixedDict) else None


@overload_method(FixedDict, "get")
def _get(table, key, default=None):  # type: ignore[no-untyped-def]
    def get(table, key, default=None):  # type: ignore[no-untyped-def]
        place = _place(table, key)
        return default if place < 0 else table._values[place]

    return get


overload_method(FixedDict, "keys")(lambda table: lambda table: table._keys)
overload_method(FixedDict, "values")(lambda table: lambda table: table._values)
overload_method(FixedDict, "items")(lambda table: lambda table: table._items)


def _iterate_keys(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    keys = context.make_helper(builder, typed.args[0], values[0]).keys
    iterate = context.get_function("getiter", typed.replace(args=(typed.args[0].parts["_keys"],)))
    return iterate(builder, [keys])


lower("getiter", _iterate_keys, FixedDict)


def _type_named(table: Any, name: Any) -> Any:
    if isinstance(table, NamedValues) and getattr(name, "literal_value", None) in table.parts:
        return signature(table.parts[name.literal_value], table, name)
    return None


@define(operator.getitem, _type_named, NamedValues, types.StringLiteral)
def _get_named(_: Any, builder: Any, typed: Any, values: Any) -> Any:
    table, name = typed.args
    return builder.extract_value(values[0], list(table.parts).index(name.literal_value))
