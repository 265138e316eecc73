"""Makes generators cheap: they are inlined, and `pack_items` runs one without ever suspending it.

Numba makes a generator a state machine, in which LLVM no longer sees the loops, so it neither
unrolls them nor drops their index checks. Here each generator has a sink, which is normally closed.
While it is open, `yield` appends to it and goes on. After inlining that is known, and only plain
loops are left.
"""

import operator
from collections.abc import Iterator
from types import FunctionType
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel.models import GeneratorModel
from numba.core.generators import GeneratorLower
from numba.core.imputils import call_iternext, for_iter
from numba.core.lowering import Lower
from numba.core.typing.templates import signature

from .. import packed
from .frontend import define, patch
from .functions import emit_call, unit_for
from .primitives import is_item, packed_item

_I1, _I64 = ir.IntType(1), ir.IntType(64)
_SINK = ir.LiteralStructType([_I1, _I64.as_pointer(), _I64, _I64])
_IS_OPEN, _DATA, _COUNT, _CAPACITY = range(4)
_SINK_FIELD = 3  # of a generator, after Numba's resume index, arguments and variables
_OUT = types.Array(types.int64, 1, "C")


def _field(builder: Any, record: Any, index: int) -> Any:
    return cgutils.gep_inbounds(builder, record, 0, index)


def _append(context: Any, builder: Any, sink: Any, kind: Any, item: Any) -> None:
    data, count, capacity = (
        builder.load(_field(builder, sink, index)) for index in (_DATA, _COUNT, _CAPACITY)
    )
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", count, capacity)):
        context.call_conv.return_user_exc(builder, IndexError)
    builder.store(packed_item(context, builder, kind, item), builder.gep(data, [count]))
    builder.store(builder.add(count, _I64(1), flags=["nuw"]), _field(builder, sink, _COUNT))


def _type_pack_items(items: Any, out: Any) -> Any:
    items = items.type if isinstance(items, types.Optional) else items
    fits = isinstance(items, types.IterableType) and is_item(items.iterator_type.yield_type)
    return signature(types.int64, items, _OUT) if fits else None


@define(packed.pack_items, _type_pack_items)
def _pack_items(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    kind, items = typed.args[0], values[0]
    out = context.make_array(_OUT)(context, builder, values[1])
    opened = cgutils.make_anonymous_struct(builder, [_I1(1), out.data, _I64(0), out.nitems])
    if isinstance(kind, types.Generator):
        sink = _field(builder, items, _SINK_FIELD)
        builder.store(opened, sink)
        call_iternext(context, builder, kind, items)
    else:
        sink = cgutils.alloca_once_value(builder, opened)
        with for_iter(context, builder, kind, items) as loop:
            _append(context, builder, sink, kind.iterator_type.yield_type, loop.value)
    return builder.load(_field(builder, sink, _COUNT))


def _contains(items: Iterator[Any], wanted: Any) -> bool:
    for item in items:
        if item == wanted:
            return True
    return False


def _type_contains(items: Any, wanted: Any) -> Any:
    if not isinstance(items, types.Generator):
        return None
    unit = unit_for(cast(FunctionType, _contains), (items, wanted))
    return signature(types.boolean, *unit.arguments)


@define(operator.contains, _type_contains, types.Generator, types.Any)
def _call_contains(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    return emit_call(_contains, context, builder, typed.args, values)


def _add_sinks() -> None:
    create_model, suspend = GeneratorModel.__init__, Lower.lower_yield

    def create(model: Any, *arguments: Any) -> None:
        create_model(model, *arguments)
        patch(model, "_be_type", ir.LiteralStructType([*model._be_type.elements, _SINK]))
        patch(model, "_be_ptr_type", model._be_type.as_pointer())

    def lower_yield(lowering: Any, result: Any, statement: Any) -> Any:
        context, builder, kind = lowering.context, lowering.builder, lowering.gentype.yield_type
        if not is_item(kind):
            return suspend(lowering, result, statement)
        (generator,) = context.call_conv.get_arguments(builder.function)
        sink, name = _field(builder, generator, _SINK_FIELD), statement.value.name
        with builder.if_else(builder.load(_field(builder, sink, _IS_OPEN))) as (opened, closed):
            with opened:
                item = context.cast(builder, lowering.loadvar(name), lowering.typeof(name), kind)
                _append(context, builder, sink, kind, item)
            with closed:
                suspend(lowering, result, statement)
        return context.get_constant_generic(builder, result, None)

    def close_sink(_: Any, lowering: Any, generator: Any) -> Any:
        return lowering.builder.insert_value(generator, _SINK(None), _SINK_FIELD)

    patch(GeneratorModel, "__init__", create)
    patch(Lower, "lower_yield", lower_yield)
    patch(GeneratorLower, "box_generator_struct", close_sink)


def _inline_steps() -> None:
    lower_step = GeneratorLower.lower_next_func

    def lower_inlined(generator: Any, lowering: Any) -> None:
        lower_step(generator, lowering)
        lowering.function.attributes.add("alwaysinline")

    patch(GeneratorLower, "lower_next_func", lower_inlined)


_add_sinks()
_inline_steps()
