"""Python's rules for variables: none is read before it is assigned, and closures see changes."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

from numba import types
from numba.core import ir
from numba.core.ir_utils import build_definitions, get_definition, guard

from ..diagnosis import CompileError, refusal
from ..direct.flow_graph import live_variables
from .steps import Body

_CONSUMERS = all, any, list, max, min, next, set, sorted, sum  # their results hold no generator


def _reads(statement: Any) -> set[str]:
    value = statement.value if isinstance(statement, ir.Assign) else statement
    if isinstance(value, ir.Var):
        return {value.name}
    return {it.name for it in value.list_vars()} if isinstance(value, ir.Inst) else set()


def _assignments(code: Any) -> Iterator[Any]:
    for block in code.blocks.values():
        yield from block.find_insts(ir.Assign)


def _following(code: Any, first: Any, ends: Callable[[Any], bool]) -> Iterator[Any]:
    """The statements that can run after `first`, and before one that `ends` the search."""
    waiting = [
        block.body[index + 1 :]
        for block in code.blocks.values()
        for index, statement in enumerate(block.body)
        if statement is first
    ]
    seen: set[int] = set()
    while waiting:
        for statement in waiting.pop():
            if ends(statement):
                break
            yield statement
            if statement.is_terminator:
                labels = set(statement.get_targets()) - seen
                waiting += [code.blocks[label].body for label in labels]
                seen |= labels


def _require_assigned(is_assigned: bool) -> None:
    if not is_assigned:
        raise UnboundLocalError


def _set_aside(code: Any) -> set[str]:
    """The temporaries that only keep a variable's value, and put it back.

    From Python 3.12 on, a comprehension does so with its own variables, which may be unassigned.
    """
    definitions, found, names = build_definitions(code.blocks), set(), set()
    for statement in _assignments(code):
        if isinstance(statement.value, ir.Var) and statement.value.is_temp:
            source, *others = definitions[statement.value.name] or [None]
            if not others and isinstance(source, ir.Var) and source.name == statement.target.name:
                found.add(statement.value.name)
                names.add(source.name)
    # Numba may have made such a copy twice, and never read the first.
    read = {name for block in code.blocks.values() for it in block.body for name in _reads(it)}
    for copy in _assignments(code):
        is_unread = copy.target.is_temp and copy.target.name not in read
        if is_unread and isinstance(copy.value, ir.Var) and copy.value.name in names:
            found.add(copy.target.name)
    return found


def check_assignments(code: Any) -> None:
    """Numba reads an unassigned variable as 0. Give each that may be so a flag, and test that."""
    first = code.blocks[min(code.blocks)]
    unassigned = live_variables(code.blocks)[min(code.blocks)]
    names = sorted(name for name in unassigned if not name.startswith("$"))
    flags = {name: first.scope.redefine("$is_assigned", first.loc) for name in names}
    aside = {
        it: first.scope.redefine("$was_assigned", first.loc) for it in sorted(_set_aside(code))
    }
    for block in code.blocks.values():
        statements, block.body = block.body, []
        for statement in statements:
            place, target, source = statement.loc, "", ""
            if isinstance(statement, ir.Assign):
                target = statement.target.name
                source = statement.value.name if isinstance(statement.value, ir.Var) else ""
            if target in aside and source in flags:  # no reading: the flag goes with the value
                block.body += [ir.Assign(flags[source], aside[target], place), statement]
                continue
            for name in sorted(_reads(statement) & flags.keys()):
                callee, result = (block.scope.redefine("$check", place) for _ in range(2))
                block.append(ir.Assign(ir.Global("check", _require_assigned, place), callee, place))
                block.append(
                    ir.Assign(ir.Expr.call(callee, [flags[name]], (), place), result, place)
                )
            block.append(statement)
            if target in flags:
                block.append(
                    ir.Assign(aside.get(source, ir.Const(True, place)), flags[target], place)
                )
    first.body[:0] = [ir.Assign(ir.Const(False, first.loc), it, first.loc) for it in flags.values()]
    code._definitions = build_definitions(code.blocks)


def changing_closures(code: Any) -> Iterator[CompileError]:
    """A compiled inner function or generator expression has copies of the variables it uses."""
    for made in _assignments(code):
        if getattr(made.value, "op", None) == "make_function":
            yield from _later_changes(code, made)


def _later_changes(code: Any, made: Any) -> Iterator[CompileError]:
    holders = _holders(code, made)

    def replaces_it(statement: Any) -> bool:
        return statement is made

    for change in _following(code, made, replaces_it):
        name = change.target.unversioned_name if isinstance(change, ir.Assign) else None
        if name not in made.value.code.co_freevars:
            continue
        if any(_reads(it) & holders for it in _following(code, change, replaces_it)):
            cause = (
                f"`{name}` changes here, while the generator expression or function of line"
                f" {made.loc.line} may still read it. Give the new value a name of its own"
            )
            yield refusal(code.func_id.func, change.loc.line, cause)


def _holders(code: Any, made: Any) -> set[str]:
    """The variables that may hold the function, or a generator that it made."""

    def passes_on(value: Any) -> bool:
        if getattr(value, "op", None) != "call":
            kept = "getiter", "build_tuple", "make_function"
            return isinstance(value, ir.Var) or getattr(value, "op", None) in kept
        callee = guard(get_definition, code, value.func)
        if callee is made.value:
            return bool(made.value.code.co_flags & inspect.CO_GENERATOR)
        return not (isinstance(callee, ir.Global) and any(callee.value is it for it in _CONSUMERS))

    found, holders = {made.target.name}, set[str]()
    while not found <= holders:
        holders |= found
        found = {
            it.target.name
            for it in _assignments(code)
            if _reads(it) & holders and passes_on(it.value)
        }
    return holders


def shared_iterators(body: Body) -> Iterator[CompileError]:
    """A compiled generator keeps copies of its iterators, so only one name may advance each."""
    for step in body.steps:
        if step.function is next or getattr(step.function, "__name__", "") == "_next":
            continue
        for operand, kind in zip(step.operands, step.kinds, strict=True):
            if isinstance(kind, types.IteratorType) and not operand.is_temp:
                yield from _later_use(body, step.statement, operand.unversioned_name)


def _later_use(body: Body, use: Any, name: str) -> Iterator[CompileError]:
    def is_named(variable: Any) -> bool:
        return isinstance(variable, ir.Var) and variable.unversioned_name == name

    def uses_it(statement: Any) -> bool:
        if not isinstance(statement, ir.Assign):
            return False
        value, target = statement.value, statement.target
        if isinstance(value, ir.Var):  # Numba's own copies do not count
            return is_named(value) and not (target.is_temp or is_named(target))
        return isinstance(value, ir.Expr) and any(map(is_named, value.list_vars()))

    def replaces_it(statement: Any) -> bool:
        is_assignment = isinstance(statement, ir.Assign)
        return is_assignment and is_named(statement.target) and not is_named(statement.value)

    if uses_it(use) and (
        later := next(filter(uses_it, _following(body.code, use, replaces_it)), None)
    ):
        cause = f"`{name}` is an iterator that may be partly used up. Make a new one here"
        yield body.refusal(later, cause)
