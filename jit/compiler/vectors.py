"""LLVM instructions for the primitives and operators of `vectors`."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import signature
from numba.extending import models, register_model

from .. import vectors
from .arrays import COUNT, DATA
from .frontend import add_typer, call_named, define, extreme_of, lower, target_context
from .primitives import broadcast, vector_of


class VectorType(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        if lanes & (lanes - 1):
            raise TypeError(f"a vector of {lanes} lanes: it must be a power of two")
        self.dtype, self.lanes = types.unliteral(dtype), lanes
        self.is_float = isinstance(dtype, types.Float)
        self.is_signed = getattr(dtype, "signed", True)
        self.llvm = ir.VectorType(target_context.get_value_type(self.dtype), lanes)
        self.suffix = f"v{lanes}{'f' if self.is_float else 'i'}{dtype.bitwidth}"
        super().__init__(f"Vector({self.dtype} x {lanes})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, kind.llvm)


def _define(function: Any, result: Callable[..., Any]) -> Callable[[Any], None]:
    """Register the decorated function to emit `function`. `result` computes its result type."""

    def typer(*kinds: Any) -> Any:
        kind = result(*kinds)
        return None if kind is None else signature(kind, *kinds)

    return define(function, typer)


def _address(context: Any, builder: Any, row: Any, vector: VectorType) -> Any:
    if context.enable_boundscheck:
        count = builder.extract_value(row, COUNT)
        cgutils.do_boundscheck(context, builder, count.type(vector.lanes - 1), count)
    return builder.bitcast(builder.extract_value(row, DATA), vector.llvm.as_pointer())


def _loaded_type(row: Any, lanes: Any) -> Any:
    is_known = isinstance(lanes, types.IntegerLiteral) and row.layout == "C"
    return VectorType(row.dtype, lanes.literal_value) if is_known else None


@_define(vectors.pack, lambda items: VectorType(items[0], len(items)))
def _pack(_: Any, builder: Any, typed: Any, values: Any) -> Any:
    return vector_of(builder, cgutils.unpack_tuple(builder, values[0]))


@_define(vectors.load, _loaded_type)
def _load(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    address = _address(context, builder, values[0], typed.return_type)
    return builder.load(address, align=1)


@_define(vectors.store, lambda row, vector: types.none if row.dtype == vector.dtype else None)
def _store(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    address = _address(context, builder, values[0], typed.args[1])
    builder.store(values[1], address, align=1)
    return context.get_dummy_value()


@_define(vectors.lane, lambda vector, _: vector.dtype)
def _lane(_: Any, builder: Any, _typed: Any, values: Any) -> Any:
    return builder.extract_element(*values)


@_define(vectors.shuffle, lambda vector, order: VectorType(vector.dtype, len(order)))
def _shuffle(_: Any, builder: Any, typed: Any, values: Any) -> Any:
    # LLVM folds this into one shuffle once it sees that the order is constant.
    order = cgutils.unpack_tuple(builder, values[1])
    items = [builder.extract_element(values[0], index) for index in order]
    return vector_of(builder, items)


@_define(vectors.convert, lambda vector, dtype: VectorType(dtype.instance_type, vector.lanes))
def _convert(_: Any, builder: Any, typed: Any, values: Any) -> Any:
    old, new = typed.args[0], typed.return_type
    grows = new.dtype.bitwidth > old.dtype.bitwidth
    if old.is_float and new.is_float:
        instruction = builder.fpext if grows else builder.fptrunc
    elif old.is_float:
        instruction = builder.fptosi if new.is_signed else builder.fptoui
    elif new.is_float:
        instruction = builder.sitofp if old.is_signed else builder.uitofp
    elif grows:
        instruction = builder.sext if old.is_signed else builder.zext
    else:
        instruction = builder.trunc
    return instruction(values[0], new.llvm)


@_define(vectors.where_nonzero, lambda _, value: value)
def _where_nonzero(_: Any, builder: Any, typed: Any, values: Any) -> Any:
    test, value = values
    compare = builder.fcmp_ordered if typed.args[0].is_float else builder.icmp_unsigned
    return builder.select(compare("!=", test, test.type(None)), value, value.type(None))


@_define(vectors.square_root, lambda vector: vector)
def _square_root(_: Any, builder: Any, typed: Any, values: Any) -> Any:
    kind = typed.return_type
    return call_named(builder, f"llvm.sqrt.{kind.suffix}", kind.llvm, *values)


@_define(vectors.or_lanes, lambda vector: vector.dtype)
def _or_lanes(_: Any, builder: Any, typed: Any, values: Any) -> Any:
    kind = typed.args[0]
    name = f"llvm.vector.reduce.or.{kind.suffix}"
    return call_named(builder, name, kind.llvm.element, *values)


@_define(vectors.sum_lanes, lambda vector: vector.dtype)
def _sum_lanes(_: Any, builder: Any, typed: Any, values: Any) -> Any:
    kind, item = typed.args[0], typed.args[0].llvm.element
    if not kind.is_float:
        return call_named(builder, f"llvm.vector.reduce.add.{kind.suffix}", item, *values)
    name = f"llvm.vector.reduce.fadd.{kind.suffix}"
    total = call_named(builder, name, item, item(-0.0), *values)
    total.fastmath.add("reassoc")
    return total


def _binary(function: Any, emit: Callable[[Any, VectorType, Any, Any], Any]) -> None:
    """A lane-by-lane operation, where either operand may be a scalar for all lanes."""

    def typer(*kinds: Any) -> Any:
        found = {kind for kind in kinds if isinstance(kind, VectorType)}
        if len(found) != 1:
            return None
        vector = found.pop()
        return signature(vector, *[kind if kind == vector else vector.dtype for kind in kinds])

    def lowered(_: Any, builder: Any, typed: Any, values: Any) -> Any:
        vector = typed.return_type
        left, right = (
            value if kind == vector else broadcast(builder, value, vector.lanes)
            for kind, value in zip(typed.args, values, strict=True)
        )
        return emit(builder, vector, left, right)

    add_typer(function, typer)
    for kinds in (VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType):
        lower(function, lowered, *kinds)


def _instruction(for_signed: str, for_unsigned: str = "", for_floats: str = "") -> Any:
    def emit(builder: Any, vector: VectorType, left: Any, right: Any) -> Any:
        for_integers = for_signed if vector.is_signed else for_unsigned or for_signed
        return getattr(builder, for_floats if vector.is_float else for_integers)(left, right)

    return emit


def _choose(comparison: str) -> Any:
    return lambda builder, vector, *pair: extreme_of(builder, comparison, vector.dtype, pair[::-1])


_binary(operator.add, _instruction("add", for_floats="fadd"))
_binary(operator.sub, _instruction("sub", for_floats="fsub"))
_binary(operator.mul, _instruction("mul", for_floats="fmul"))
_binary(operator.truediv, _instruction("", for_floats="fdiv"))
_binary(operator.and_, _instruction("and_"))
_binary(operator.or_, _instruction("or_"))
_binary(operator.xor, _instruction("xor"))
_binary(operator.lshift, _instruction("shl"))
_binary(operator.rshift, _instruction("ashr", "lshr"))
_binary(vectors.maximum, _choose(">"))
_binary(vectors.minimum, _choose("<"))


@define(
    operator.invert, lambda v: signature(v, v) if isinstance(v, VectorType) else None, VectorType
)
def _invert(_: Any, builder: Any, _typed: Any, values: Any) -> Any:
    return builder.not_(values[0])
