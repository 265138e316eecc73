"""For each kind of step and its operands' types: the result's type, and how to emit it.

A constant is a literal type. Comparing two of them gives a third, which decides a branch.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from numba import types
from numba.core import cgutils, typing

from .. import arrays
from ..frontend import REALS, typing_context
from .builder import context

_FOLDED = {
    *(operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge),
    *(operator.not_, bool, slice),
}


class UnsupportedError(Exception):
    """The function needs Numba's own passes, to compile or to say why it cannot."""


class Operation(NamedTuple):
    result: Any
    emit: Callable[..., Any]  # takes a builder and the operands' values


def _found(answer: Any) -> Any:
    if answer is None:
        raise UnsupportedError
    return answer


@cache
def copy(kind: Any) -> Operation:
    return Operation(kind, lambda _, value: value)


_constants: dict[int, Operation] = {}  # by identity; each keeps its value alive


def constant(value: Any) -> Operation:
    if id(value) not in _constants:
        try:
            kind = types.maybe_literal(value) or typing_context.resolve_value_type(value)
        except ValueError:
            raise UnsupportedError(value) from None
        kind = arrays.read_only(kind)
        if isinstance(kind, types.BaseAnonymousTuple):
            literals = list(map(types.maybe_literal, value))
            kind = types.Tuple(literals) if all(literals) else kind
        _constants[id(value)] = Operation(
            kind, lambda builder, *_: context.get_constant_generic(builder, kind, value)
        )
    return _constants[id(value)]


def _folded(function: Any, kinds: tuple[Any, ...]) -> Operation | None:
    if function is len and len(kinds) == 1 and isinstance(kinds[0], types.BaseTuple):
        return constant(len(kinds[0]))
    if function in (operator.is_, operator.is_not) and types.none in kinds:
        return constant(function(*kinds))  # types are interned, and no type here is optional
    if function in _FOLDED and all(map(_is_known, kinds)):
        return constant(function(*[getattr(kind, "literal_value", None) for kind in kinds]))
    return None


def _is_known(kind: Any) -> bool:
    """Not a word beyond int64, which a negative integer may equal."""
    is_literal = isinstance(kind, types.IntegerLiteral | types.BooleanLiteral)
    return kind is types.none or (is_literal and kind.literal_type != types.uint64)


@cache
def get_attribute(name: str, owner: Any) -> Operation:
    kind = _found(typing_context.resolve_getattr(owner, name))
    if isinstance(kind, types.BoundFunction):
        return Operation(kind, lambda builder, value: builder.cast(value, owner, kind.this))
    if get := context.get_getattr(owner, name):
        return Operation(kind, lambda builder, value: get(context, builder, owner, value, name))
    return Operation(kind, lambda *_: context.get_dummy_value())


@cache
def set_attribute(name: str, owner: Any, kind: Any) -> Operation:
    typed = _found(typing_context.resolve_setattr(owner, name, kind))
    assign = context.get_setattr(name, typed)

    def emit(builder: Any, target: Any, value: Any) -> None:
        assign(builder, (target, builder.cast(value, kind, typed.args[1])))

    return Operation(types.none, emit)


@cache
def call(keywords: tuple[str, ...], is_spread: bool, callee: Any, *kinds: Any) -> Operation:
    """The operands are the callee, its arguments by position, by keyword, and a `*tuple`."""
    if is_spread:
        if keywords or not isinstance(kinds[-1], types.BaseTuple):
            raise UnsupportedError
        inner = call((), False, callee, *kinds[:-1], *kinds[-1])
        return Operation(inner.result, lambda b, *all: inner.emit(b, *all[:-1], *b.items(all[-1])))
    if isinstance(callee, types.Function) and (folded := _folded(callee.typing_key, kinds)):
        return folded
    count = len(kinds) - len(keywords)
    named = dict(zip(keywords, kinds[count:], strict=True))
    typed = _found(typing_context.resolve_function_type(callee, kinds[:count], named))
    implementation, sources = context.get_function(callee, typed), _sources(typed, count, keywords)
    if len(sources) != len(typed.args) or isinstance(typed.return_type, types.Optional):
        raise UnsupportedError

    def emit(builder: Any, receiver: Any, *values: Any) -> Any:
        def argument(source: Any, kind: Any) -> Any:
            if isinstance(source, int):
                return builder.cast(values[source], kinds[source], kind)
            if isinstance(source, tuple):
                return cgutils.make_anonymous_struct(builder, list(map(argument, source, kind)))
            return context.get_constant_generic(builder, kind, source.default)

        arguments = list(map(argument, sources, typed.args))
        result = implementation(builder, [receiver, *arguments] if typed.recvr else arguments)
        return context.get_dummy_value() if result is None else result

    return Operation(typed.return_type, emit)


def _sources(typed: Any, count: int, keywords: tuple[str, ...]) -> list[Any]:
    """For each parameter, its argument's index, several for `*more`, or itself for its default."""
    if typed.pysig is None and not keywords:
        return list(range(count))
    named = {name: count + index for index, name in enumerate(keywords)}
    handlers = (lambda *it: it[2]), (lambda *it: it[1]), (lambda *it: tuple(it[2]))
    return list(typing.fold_arguments(_found(typed.pysig), range(count), named, *handlers))


@cache
def apply(function: Any, *kinds: Any) -> Operation:
    if folded := _folded(function, kinds):
        return folded
    if function is operator.contains and isinstance(kinds[0], types.BaseTuple):
        return _contains(*kinds)
    # With literals, each would be typed anew.
    plain = [types.unliteral(it) if isinstance(it, types.IntegerLiteral) else it for it in kinds]
    inner = call((), False, constant(function).result, *plain)
    return Operation(inner.result, lambda builder, *values: inner.emit(builder, None, *values))


def _contains(owner: Any, wanted: Any) -> Operation:
    tests = [apply(operator.eq, kind, wanted) for kind in owner]
    if not all(isinstance(test.result, types.Boolean) for test in tests):
        raise UnsupportedError

    def emit(builder: Any, items: Any, value: Any) -> Any:
        found = cgutils.false_bit
        for test, item in zip(tests, builder.items(items), strict=True):
            found = builder.or_(found, test.emit(builder, item, value))
        return found

    return Operation(types.boolean, emit)


def apply_in_place(changing: Any, plain: Any, left: Any, right: Any) -> Operation:
    return apply(changing if left.mutable else plain, left, right)


@cache
def build_tuple(*kinds: Any) -> Operation:
    kind = types.Tuple(kinds)
    empty = context.get_constant_undef(kind)
    return Operation(kind, lambda builder, *values: builder.filled(empty, enumerate(values)))


def unpack(count: int, kind: Any) -> Operation:
    if not isinstance(kind, types.BaseTuple) or len(kind) != count:
        raise UnsupportedError
    return copy(kind)


def tuple_item(index: int, kind: Any) -> Operation:
    if not -len(kind) <= index < len(kind):
        raise UnsupportedError
    place = range(len(kind))[index]
    return Operation(kind[place], lambda builder, value, *_: builder.extract_value(value, place))


@cache
def get_item(owner: Any, index: Any) -> Operation:
    if isinstance(owner, types.BaseTuple) and isinstance(index, types.IntegerLiteral):
        return tuple_item(index.literal_value, owner)
    if isinstance(owner, types.BaseTuple) and isinstance(index, types.SliceLiteral):
        part = build_tuple(*owner.types[index.literal_value])
        return Operation(
            part.result, lambda b, value, _: part.emit(b, *b.items(value)[index.literal_value])
        )
    if not (count := _count_of_indices(owner, index)):
        return apply(operator.getitem, owner, index)

    def emit(builder: Any, array: Any, indices: Any) -> Any:
        address = builder.address(owner, array, index, indices)
        if count == owner.ndim:
            return context.unpack_value(builder, owner.dtype, address)
        shape = builder.items(builder.extract_value(array, arrays.SHAPE))
        return arrays.array_of(context, builder, result, address, shape[count:])

    result = owner.dtype if count == owner.ndim else owner.copy(ndim=owner.ndim - count)
    return Operation(result, emit)


@cache
def set_item(owner: Any, index: Any, kind: Any) -> Operation:
    count = _count_of_indices(owner, index)
    if not (count and count == owner.ndim and owner.mutable and isinstance(kind, REALS)):
        return apply(operator.setitem, owner, index, kind)

    def emit(builder: Any, array: Any, indices: Any, value: Any) -> None:
        address = builder.address(owner, array, index, indices)
        context.pack_value(builder, owner.dtype, builder.cast(value, kind, owner.dtype), address)

    return Operation(types.none, emit)


def _count_of_indices(owner: Any, index: Any) -> int:
    """0 unless integers index a plain array. Numba's general code for that is far longer."""
    parts = list(index) if isinstance(index, types.BaseTuple) else [index]
    fits = arrays.is_plain(owner) and all(isinstance(part, types.Integer) for part in parts)
    return len(parts) if fits and len(parts) <= owner.ndim else 0


@cache
def iterate(step: str, kind: Any) -> Operation:
    typed = _found(typing_context.resolve_function_type(step, (kind,), {}))
    implementation = context.get_function(step, typed)
    return Operation(
        typed.return_type,
        lambda builder, value: implementation(builder, (builder.cast(value, kind, *typed.args),)),
    )


def pair_item(is_second: bool, pair: Any) -> Operation:
    kind = pair.second_type if is_second else pair.first_type
    return Operation(kind, lambda builder, value: builder.extract_value(value, int(is_second)))
