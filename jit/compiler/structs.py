"""Structs in compiled code: one pointer to their words, from which fields load as needed."""

import functools
import inspect
from types import FunctionType
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core.errors import TypingError
from numba.core.imputils import lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, register_model

from ..constants import is_collection
from ..packed import Variables
from ..struct import Shape, Variable, is_users
from .arrays import array_of, read_only
from .containers import emit_constant, kind_of_constant
from .functions import call_template, emit_call, result_stops, unit_for, users_methods

INT64 = ir.IntType(64)
_MISSING = object()


class StructType(types.Type):
    def __init__(self, shape: Shape) -> None:
        self.shape, self.cls, self._hash = shape, shape.detail, hash(shape)
        self.fields: dict[str, tuple[Shape, int]] = {}
        slot = self.cls._variable_count
        for name, part in zip(shape.names, shape.parts, strict=True):
            self.fields[name] = part, slot
            slot += part.word_count
        super().__init__(self.cls.__name__)

    @property
    def key(self) -> Shape:
        return self.shape

    def __hash__(self) -> int:
        return self._hash

    def member(self, name: str) -> Any:
        member = inspect.getattr_static(self.cls, name, _MISSING)
        function = getattr(member, "__func__", member)  # of a static method
        if isinstance(function, FunctionType) and is_users(function) and not self.cls.unchecked:
            users_methods[function] = name
        if stop := dict(self.shape.stops).get(name):
            result_stops[function, None if isinstance(member, staticmethod) else self] = name, stop
        return member


@register_model(StructType)
class _StructModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: StructType) -> None:
        super().__init__(manager, kind, INT64.as_pointer())


@functools.cache
def type_of(shape: Shape) -> Any:
    """None for a value that compiled code cannot see."""
    match shape.kind:
        case "opaque":
            return None
        case "static":
            return types.literal(shape.detail)
        case "constant":
            return _constant_type(shape.detail.value)
        case "struct":
            return StructType(shape)
        case "array":
            dtype, inner = shape.detail
            return types.Array(numba.from_dtype(dtype), 1 + len(inner), "C")
        case "tuple":
            parts = [type_of(part) for part in shape.parts]
            return None if None in parts else types.BaseTuple.from_types(parts, shape.detail)
        case _:
            return getattr(types, shape.kind)


def load_value(context: Any, builder: Any, shape: Shape, words: Any, slot: int) -> Any:
    """Read the value that `to_words` wrote from `slot` on."""

    def word(offset: int = 0) -> Any:
        loaded = builder.load(builder.gep(words, [INT64(slot + offset)]))
        loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
        return loaded

    match shape.kind:
        case "static":
            return INT64(shape.detail)
        case "constant":
            return emit_constant(context, builder, type_of(shape), shape.detail.value)
        case "struct":
            return builder.inttoptr(word(), INT64.as_pointer())
        case "boolean":
            return builder.trunc(word(), ir.IntType(1))
        case "float64":
            return builder.bitcast(word(), ir.DoubleType())
        case "tuple":
            items = []
            for part in shape.parts:
                items.append(load_value(context, builder, part, words, slot))
                slot += part.word_count
            return context.make_tuple(builder, type_of(shape), items)
        case "array":
            lengths = [word(1), *map(INT64, shape.detail[1])]
            return array_of(context, builder, type_of(shape), word(), lengths)
        case _:
            return word()


def _constant_type(value: Any) -> Any:
    if type(value) in (int, bool) and -(2**63) <= value < 2**63:
        return types.literal(value)
    try:
        if is_collection(value) and not isinstance(value, Variables):
            return kind_of_constant(value)
        return read_only(numba.typeof(value))
    except ValueError:
        return None


@infer_getattr
class _Attributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> Any:
        if name in owner.fields:
            return type_of(owner.fields[name][0])
        member = owner.member(name)
        if isinstance(member, Variable):
            return types.int64
        if isinstance(member, FunctionType):
            return types.BoundFunction(call_template(member, owner), owner)
        if isinstance(member, staticmethod):
            return numba.typeof(member.__func__)
        if isinstance(member, property) and isinstance(member.fget, FunctionType):
            return unit_for(member.fget, (owner,)).result
        return _constant_type(member)


@lower_getattr_generic(StructType)
def _get(context: Any, builder: Any, owner: StructType, words: Any, name: str) -> Any:
    if name in owner.fields:
        shape, slot = owner.fields[name]
        return load_value(context, builder, shape, words, slot)
    member = owner.member(name)
    if isinstance(member, Variable):
        address = builder.gep(words, [INT64(member.slot)])
        if member.shared:  # atomic, or LLVM could hoist the load out of a polling loop
            return builder.load_atomic(address, "monotonic", 8)
        return builder.load(address)
    if isinstance(member, property) and isinstance(member.fget, FunctionType):
        return emit_call(member.fget, context, builder, (owner,), (words,))
    if isinstance(member, staticmethod):
        return context.get_dummy_value()
    if is_collection(member) and not isinstance(member, Variables):
        return emit_constant(context, builder, _constant_type(member), member)
    return context.get_constant_generic(builder, types.unliteral(_constant_type(member)), member)


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, typed: Any, values: Any, name: str) -> None:
    member = typed.args[0].member(name)
    if not isinstance(member, Variable):
        raise TypingError(f"{name} is fixed; only a Variable can be assigned to")
    value = context.cast(builder, values[1], typed.args[1], types.int64)
    address = builder.gep(values[0], [INT64(member.slot)])
    if member.shared:
        builder.store_atomic(value, address, "monotonic", 8)
    else:
        builder.store(value, address)
