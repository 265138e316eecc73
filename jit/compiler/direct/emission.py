"""Writes a typed function's instructions.

A variable is an LLVM value. Where paths with different values meet, it passes through the stack,
from which LLVM lifts it again.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from numba import types
from numba.core import callconv, cgutils

from .builder import Builder, context
from .flow_graph import Block, argument_name
from .inference import TypedBlock


class _Edge(NamedTuple):
    block: Any  # LLVM's, and still without its jump
    values: dict[str, Any]
    kinds: dict[str, Any]


class _Join(NamedTuple):
    block: Any
    slots: dict[str, Any]
    kinds: dict[str, Any]


def emit_body(
    builder: Builder,
    blocks: list[Block],
    typed: dict[int, TypedBlock],
    arguments: Sequence[Any],
    result: Any,
) -> None:
    first = builder.append_basic_block()
    builder.branch(first)
    values = {argument_name(index): value for index, value in enumerate(arguments)}
    arriving = {0: [_Edge(first, values, typed[0].before)]}
    loops = {it for place, block in typed.items() for it in block.successors if it <= place}
    joins: dict[int, _Join] = {}
    while arriving:
        place = min(arriving)
        block, (before, operations, after, successors) = blocks[place], typed[place]
        later = blocks[place:] if place in loops else []
        changing = {step.target for it in later for step in it.steps}
        joins[place], values = _enter(builder, arriving.pop(place), before, changing)
        for step, operation in zip(block.steps, operations, strict=True):
            values[step.target] = operation.emit(builder, *[values[it] for it in step.operands])

        exits = [builder.block] if successors else []
        if not successors:
            value = builder.cast(values[block.operand], after[block.operand], result)
            builder.store(
                context.get_return_value(builder, result, value), builder.function.args[0]
            )
            builder.ret(callconv.RETCODE_OK)
        elif len(successors) == 2:
            test = builder.cast(values[block.operand], after[block.operand], types.boolean)
            exits = [builder.append_basic_block() for _ in successors]
            builder.cbranch(test, *exits)
        for successor, last in zip(successors, exits, strict=True):
            if successor <= place:
                _jump(builder, _Edge(last, values, after), joins[successor])
            else:
                arriving.setdefault(successor, []).append(_Edge(last, values, after))


def _enter(
    builder: Builder, edges: list[_Edge], kinds: dict[str, Any], changing: set[str]
) -> tuple[_Join, dict[str, Any]]:
    """Start a block. Returns the way into it for a loop, which is `changing` some variables."""
    values, slots = {}, {}
    for name, kind in kinds.items():
        value = edges[0].values.get(name)
        is_same = all(it.values.get(name) is value and it.kinds.get(name) is kind for it in edges)
        if is_same and name not in changing:
            values[name] = value
        else:
            slots[name] = cgutils.alloca_once(builder, context.get_value_type(kind))
    if len(edges) == 1 and not slots and not changing:
        builder.position_at_end(edges[0].block)
        return _Join(None, slots, kinds), values
    join = _Join(builder.append_basic_block(), slots, kinds)
    for edge in edges:
        _jump(builder, edge, join)
    builder.position_at_end(join.block)
    return join, values | {name: builder.load(slot) for name, slot in slots.items()}


def _jump(builder: Builder, edge: _Edge, join: _Join) -> None:
    builder.position_at_end(edge.block)
    for name, slot in join.slots.items():
        if name in edge.values:
            builder.store(builder.cast(edge.values[name], edge.kinds[name], join.kinds[name]), slot)
    builder.branch(join.block)
