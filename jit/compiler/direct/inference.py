"""Infers each variable's type at each point, following only the branches that can be taken."""

from typing import Any, NamedTuple

from numba import types

from ..frontend import typing_context
from .flow_graph import Block, argument_name
from .operations import Operation, UnsupportedError


class TypedBlock(NamedTuple):
    before: dict[str, Any]  # the types of the live variables
    operations: list[Operation]  # one for each step
    after: dict[str, Any]
    successors: tuple[int, ...]  # those that can follow


def infer(blocks: list[Block], arguments: tuple[Any, ...]) -> dict[int, TypedBlock]:
    """The blocks that can be reached, by their place in `blocks`."""
    entries = {0: {argument_name(index): kind for index, kind in enumerate(arguments)}}
    typed, waiting = {}, {0}
    while waiting:
        waiting.remove(place := min(waiting))
        done = typed[place] = _type_block(blocks[place], entries[place])
        for successor in done.successors:
            known = entries.get(successor)
            merged = _merged(known or {}, done.after, blocks[successor].live)
            if merged != known:
                entries[successor] = merged
                waiting.add(successor)
    return typed


def result_of(blocks: list[Block], typed: dict[int, TypedBlock], declared: Any) -> Any:
    returns = [place for place in sorted(typed) if not blocks[place].successors]
    kinds = [typed[place].after[blocks[place].operand] for place in returns]
    if declared is None:
        result = typing_context.unify_types(*kinds)
    else:
        result = declared if all(typing_context.can_convert(it, declared) for it in kinds) else None
    if result is None or isinstance(result, types.Optional):
        raise UnsupportedError
    return result


def _type_block(block: Block, before: dict[str, Any]) -> TypedBlock:
    kinds, operations, successors = dict(before), [], block.successors
    for target, operands, choose in block.steps:
        if not kinds.keys() >= set(operands):
            raise UnsupportedError(operands)  # not yet assigned on any path
        operations.append(choose(*[kinds[name] for name in operands]))
        kinds[target] = operations[-1].result
    if len(successors) == 2 and isinstance(kinds[block.operand], types.BooleanLiteral):
        successors = successors[:1] if kinds[block.operand].literal_value else successors[1:]
    return TypedBlock(before, operations, kinds, successors)


def _merged(known: dict[str, Any], arriving: dict[str, Any], live: set[str]) -> dict[str, Any]:
    merged = dict(known)
    for name in sorted(live & arriving.keys()):
        old, new = merged.setdefault(name, arriving[name]), arriving[name]
        if old is not new:
            merged[name] = typing_context.unify_pairs(old, new)
            if merged[name] is None or isinstance(merged[name], types.Optional):
                raise UnsupportedError(name)
    return merged
