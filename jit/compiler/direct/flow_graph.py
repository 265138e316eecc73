"""A function's basic blocks, each a list of steps on named variables."""

import operator
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple

from numba.core import analysis, bytecode, interpreter, ir

from . import operations
from .operations import Operation, UnsupportedError


class Instruction(NamedTuple):
    target: str  # empty if there is no result
    operands: tuple[str, ...]
    choose: Callable[..., Operation]  # from the operands' types


class Block(NamedTuple):
    steps: list[Instruction]
    operand: str  # the condition or the result; empty for a jump
    successors: tuple[int, ...]  # none for a return, and for a branch the true one first
    live: set[str]  # the variables that may be read before they are assigned


class _Reader(interpreter.Interpreter):
    def post_process(self, peepholes: list[Any], source: Any) -> Any:
        """Of these passes only one matters here, for `(*items, last)`, and a long tuple."""
        if "BUILD_LIST" in (step.opname for step in self.bytecode):
            return interpreter.peep_hole_list_to_tuple(source)
        return source


def argument_name(index: int) -> str:
    return f"argument {index}"


def flow_graph(function: FunctionType) -> list[Block]:
    """The blocks in reverse postorder, so only a loop leads to an earlier one."""
    identity = bytecode.FunctionIdentity.from_function(function)
    source = _Reader(identity).interpret(bytecode.ByteCode(identity)).blocks
    labels, live = _reverse_postorder(source), live_variables(source)
    places = {label: place for place, label in enumerate(labels)}
    blocks = []
    for label in labels:
        *body, end = source[label].body
        match end:
            case ir.Jump():
                operand = ""
            case ir.Branch(cond=variable) | ir.Return(value=variable):
                operand = variable.name
            case _:
                raise UnsupportedError(end)
        successors = tuple(places[target] for target in end.get_targets())
        blocks.append(Block(list(map(_step, body)), operand, successors, live[label]))
    return blocks


def _reverse_postorder(blocks: dict[int, Any]) -> list[int]:
    order, seen = [], set()

    def visit(label: int) -> None:
        seen.add(label)
        for target in sorted(blocks[label].terminator.get_targets(), reverse=True):
            if target not in seen:
                visit(target)
        order.append(label)

    visit(min(blocks))
    return order[::-1]


def live_variables(blocks: dict[int, Any]) -> dict[int, set[str]]:
    """For each of Numba's blocks, the variables that some path reads before it assigns them."""
    uses, has_grown = analysis.compute_use_defs(blocks), True
    live: dict[int, set[str]] = uses.usemap
    while has_grown:
        has_grown = False
        for label, block in reversed(blocks.items()):
            for successor in block.terminator.get_targets():
                if new := live[successor] - uses.defmap[label] - live[label]:
                    live[label] |= new
                    has_grown = True
    return live


def _step(statement: Any) -> Instruction:
    target = ""
    match statement:
        case ir.Assign(value=ir.Arg() as argument):
            return Instruction(
                statement.target.name, (argument_name(argument.index),), operations.copy
            )
        case ir.Assign():
            target, (choose, *operands) = statement.target.name, _expression(statement.value)
        case ir.SetItem():
            choose = operations.set_item
            operands = [statement.target, statement.index, statement.value]
        case ir.SetAttr():
            choose = partial(operations.set_attribute, statement.attr)
            operands = [statement.target, statement.value]
        case _:
            raise UnsupportedError(statement)
    return Instruction(target, tuple(variable.name for variable in operands), choose)


def _expression(value: Any) -> tuple[Any, ...]:
    """What chooses its operation, and then its operands."""
    if isinstance(value, ir.Var):
        return operations.copy, value
    if isinstance(value, ir.Const | ir.Global | ir.FreeVar):
        return (partial(operations.constant, value.value),)
    match getattr(value, "op", None):
        case "cast":
            return operations.copy, value.value
        case "getattr":
            return partial(operations.get_attribute, value.attr), value.value
        case "call" if not value.varkwarg:
            keywords = dict(value.kws)
            choose = partial(operations.call, tuple(keywords), value.vararg is not None)
            spread = [value.vararg] if value.vararg else []
            return choose, value.func, *value.args, *keywords.values(), *spread
        case "unary":
            return partial(operations.apply, value.fn), value.value
        case "binop" if value.fn is not operator.pow:  # whose type can turn on its exponent
            return partial(operations.apply, value.fn), value.lhs, value.rhs
        case "inplace_binop" if value.fn is not operator.ipow:
            choose = partial(operations.apply_in_place, value.fn, value.immutable_fn)
            return choose, value.lhs, value.rhs
        case "getitem":
            return operations.get_item, value.value, value.index
        case "static_getitem":
            return partial(operations.tuple_item, value.index), value.value
        case "build_tuple":
            return operations.build_tuple, *value.items
        case "exhaust_iter":
            return partial(operations.unpack, value.count), value.value
        case "getiter" | "iternext":
            return partial(operations.iterate, value.op), value.value
        case "pair_first" | "pair_second":
            return partial(operations.pair_item, value.op == "pair_second"), value.value
    raise UnsupportedError(value)
