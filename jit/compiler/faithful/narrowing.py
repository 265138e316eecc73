"""After `if cell is not None`, `cell` is a number. To Numba it may still be None."""

import operator
from typing import Any

from numba import types
from numba.core import analysis, ir
from numba.core.imputils import impl_ret_borrowed
from numba.core.ir_utils import get_definition, guard, replace_vars_stmt
from numba.core.typing.templates import signature
from numba.extending import overload

from ..frontend import define

_NARROWED = "$narrowed"


def present(value: Any) -> Any:
    """Compiled, it has the type of what it holds."""
    return value


@define(present, lambda kind: signature(*[getattr(kind, "type", kind)] * 2))
def _present(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    return impl_ret_borrowed(context, builder, typed.return_type, values[0])


@overload(bool)
def _is_true(value):  # type: ignore[no-untyped-def]
    if isinstance(value, types.Optional):
        return lambda value: value is not None and bool(present(value))
    return None


def narrow(code: Any, kinds: dict[str, Any]) -> bool:
    """Rename each such variable where the test has passed. Returns whether there was any."""
    graph, has_changed = analysis.compute_cfg_from_blocks(code.blocks), False
    for block in code.blocks.values():
        if not isinstance(block.terminator, ir.Branch):
            continue
        tested, label = _tested(code, block.terminator)
        is_optional = isinstance(kinds.get(tested.name), types.Optional)
        if not is_optional or len(list(graph.predecessors(label))) > 1:
            continue
        inside = [code.blocks[it] for it, above in graph.dominators().items() if label in above]
        uses = [it for each in inside for it in each.body if _reads(it, tested)]
        if uses:
            callee, result = (block.scope.redefine(_NARROWED, tested.loc) for _ in range(2))
            for statement in uses:
                replace_vars_stmt(statement, {tested.name: result})
            code.blocks[label].body[:0] = [
                ir.Assign(ir.Global("present", present, tested.loc), callee, tested.loc),
                ir.Assign(ir.Expr.call(callee, [tested], (), tested.loc), result, tested.loc),
            ]
            has_changed = True
    return has_changed


def _tested(code: Any, branch: Any) -> tuple[Any, int]:
    """The variable that a branch tests, and where it goes if that is not None."""
    tested = branch.cond
    made = guard(get_definition, code, tested)
    if getattr(made, "op", None) == "call" and _holds(code, made.func, bool) and made.args:
        tested = made.args[0]
        made = guard(get_definition, code, tested)
    is_identity = getattr(made, "op", None) == "binop" and made.fn in (
        operator.is_,
        operator.is_not,
    )
    if is_identity and _holds(code, made.rhs, None):
        return made.lhs, branch.falsebr if made.fn is operator.is_ else branch.truebr
    return tested, branch.truebr


def _holds(code: Any, variable: Any, value: object) -> bool:
    made = guard(get_definition, code, variable)
    return isinstance(made, ir.Const | ir.Global) and made.value is value


def _reads(statement: Any, variable: Any) -> bool:
    if isinstance(statement, ir.Assign) and (
        statement.target.name.startswith(_NARROWED) or getattr(statement.value, "op", None) == "phi"
    ):
        return False
    return any(it.name == variable.name for it in statement.list_vars())
