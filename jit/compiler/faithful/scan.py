"""Reads a user's bytecode for what only the interpreter has. This needs no types."""

import builtins
import collections
import dis
import inspect
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ...constants import is_collection
from ...fingerprint import codes_in
from ...struct import LIBRARIES, is_installed, is_users, package_of
from ..containers import kind_of_constant
from ..diagnosis import CompileError, refusal
from . import idioms
from .allowed import FUNCTIONS
from .delegation import without_delegation

_DICT = (
    "a dict cannot be built in compiled code. Put a constant one at the top of the file; otherwise"
    " index a list by the key"
)
_TEXT = "text cannot be built in compiled code. Use numbers, and name moves in `move_text`"
_MODELS = (
    "Copy its numbers into arrays; or, for a linear model or a fully connected net, use"
    " `anyply.net_evaluator`"
)
_RECURSION = (
    "`{}` calls itself, and recursion cannot be compiled. Write a loop, and keep the work that is"
    " left in a list, as a stack"
)
_ATTRIBUTES = "LOAD_ATTR", "LOAD_METHOD"
_STARRED_CALL = (
    "a call with both `*` and a keyword cannot be compiled. Pass that argument by its position"
)
_MAKERS: dict[object, str] = {
    **dict.fromkeys([dict, collections.defaultdict, collections.Counter], _DICT),
    frozenset: "a frozenset cannot be made in compiled code. Write `set`",
    collections.deque: "a deque cannot be compiled. Use a list, and `pop(0)` for `popleft()`",
    print: "`print` cannot be compiled. Take it out, or set ANYPLY_UNCOMPILED=1 while you debug",
}
_INSTRUCTIONS = {
    "BUILD_MAP": _DICT,
    "BUILD_CONST_KEY_MAP": _DICT,
    "SET_ADD": "a set comprehension cannot be compiled. Write `set(... for ...)`",
    "SET_UPDATE": "a set of constants can be compiled only at the top of the file, or after `in`",
    "UNPACK_EX": "`*rest` cannot be compiled. Name each item, or take a slice",
    "FORMAT_VALUE": _TEXT,
    "FORMAT_SIMPLE": _TEXT,
    "SEND": "this `yield from` cannot be compiled. Write `for item in ...: yield item`",
    "PUSH_EXC_INFO": "`try` and `with` cannot be compiled. Test first, as in `if 0 <= row < 8`",
    "IMPORT_NAME": "`import` cannot be compiled. Move it to the top of the file",
    "DELETE_FAST": "`del` cannot be compiled. Take it out",
    "DELETE_SUBSCR": "`del` cannot be compiled. Write `pop`",
    "STORE_OUTER": "`:=` in a comprehension and `nonlocal` cannot be compiled. Write a loop",
    "STORE_GLOBAL": "a global cannot change. Keep all that changes in the position",
}


def _instructions(outer: CodeType) -> Iterator[dis.Instruction]:
    for code in codes_in(outer):
        for step in dis.get_instructions(code):
            is_outer = step.opname == "STORE_DEREF" and step.argval in code.co_freevars
            yield step._replace(opname="STORE_OUTER") if is_outer else step


def _steps(function: FunctionType, owner: Any) -> Iterator[tuple[dis.Instruction, int | None, Any]]:
    """Each instruction, its line, and the constant that it loads, if that is known."""
    steps = list(_instructions(without_delegation(function).__code__))
    lines = [step.positions and step.positions.lineno for step in steps]
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    value: Any = None
    for index, step in enumerate(steps):
        is_of_self = steps[index - 1].argrepr.split(", ")[-1] == "self"
        if step.opname == "LOAD_GLOBAL":
            value = collections.ChainMap(function.__globals__, vars(builtins)).get(step.argval)
        elif step.opname == "LOAD_DEREF" and step.argval in cells:
            value = cells[step.argval].cell_contents
        elif step.opname in _ATTRIBUTES and isinstance(value, ModuleType):
            value = getattr(value, step.argval, None)
        elif step.opname in _ATTRIBUTES and owner and is_of_self:
            value = _member(owner, step.argval)
        else:
            value = None
        yield step, next(filter(None, lines[index:]), None), value


_OPAQUE = object()


def _member(owner: Any, name: str) -> Any:
    if name not in owner.fields:
        member = inspect.getattr_static(owner.cls, name, None)
        return member.fget if isinstance(member, property) else getattr(member, "__func__", member)
    shape = owner.fields[name][0]
    if shape.kind == "constant":
        return shape.detail.value
    return _OPAQUE if shape.kind == "opaque" else None


def _with_helpers(function: FunctionType, owner: Any) -> list[FunctionType]:
    found = [function]
    for caller in found:
        for _, _, value in _steps(caller, owner):
            if isinstance(value, FunctionType) and is_users(value) and value not in found:
                found.append(value)
    return found


def _library_of(value: Any) -> str | None:
    """The installed library, other than those that compile, that a value comes from."""
    name = package_of(value)
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    return name if is_installed(file) and name not in ("anyply", "numba", "numpy") else None


def foreign_objects(function: FunctionType, owner: Any) -> Iterator[CompileError]:
    """Models and the like, in its helpers too. `owner` is the type of `self`."""
    for caller in _with_helpers(function, owner):
        for step, line, value in _steps(caller, owner):
            if (library := _library_of(value)) and library != package_of(caller):
                cause = f"comes from {library}, which cannot be compiled. {_MODELS}"
            elif hasattr(value, "cache_info"):
                cause = (
                    "is cached by functools, which cannot be compiled. Keep its results in a list"
                )
            elif value is _OPAQUE:
                cause = f"cannot be compiled, since it is no number, list or array. {_MODELS}"
            else:
                continue
            yield refusal(caller, line, f"`{step.argval}` {cause}")


def refusals(function: FunctionType, owner: Any) -> Iterator[CompileError]:
    for code in codes_in(function.__code__):
        if code.co_name in code.co_freevars:
            yield refusal(function, code.co_firstlineno, _RECURSION.format(code.co_name))
    steps = list(_steps(function, owner))
    calls = {step.positions for step, _, _ in steps if step.opname == "CALL_FUNCTION_EX"}
    # Since 3.15, `set(... for ...)` also has a loop of its own, which `idioms` leaves out.
    if any(it.opname == "LOAD_COMMON_CONSTANT" and it.argval is set for it, _, _ in steps):
        steps = [it for it in steps if it[0].opname != "SET_ADD"]
    for step, line, value in steps:
        is_maker = inspect.isclass(value) or inspect.isbuiltin(value)
        if step.opname in ("BUILD_MAP", "BUILD_CONST_KEY_MAP") and step.positions in calls:
            yield refusal(function, line, _STARRED_CALL)
        elif cause := _INSTRUCTIONS.get(step.opname) or (is_maker and _MAKERS.get(value)):
            yield refusal(function, line, cause)
        elif is_collection(value):
            try:
                kind_of_constant(value)
            except ValueError as error:
                yield refusal(function, line, f"`{step.argval}` {error}")


def further_refusals(function: FunctionType, owner: Any) -> Iterator[CompileError]:
    """For a function that has failed: those in the code that inference may not have reached."""
    for caller in _with_helpers(function, owner):
        yield from refusals(caller, owner)
        for step, line, value in _steps(caller, owner):
            if _is_unlisted(value) and step.argval not in idioms.NAMES:
                yield refusal(caller, line, f"`{step.argval}` cannot be compiled. Write a loop")


def _is_unlisted(value: Any) -> bool:
    """Whether it is a function of Python's or numpy's that users' code may not call."""
    is_type = inspect.isclass(value) and package_of(value) in ("builtins", "numpy")
    is_function = callable(value) and package_of(value) in LIBRARIES and not is_type
    return is_function and value not in FUNCTIONS


def recursion(caller: FunctionType, callee: FunctionType) -> CompileError:
    lines = (line for step, line, _ in _steps(caller, None) if step.argval == callee.__name__)
    return refusal(caller, next(lines, None), _RECURSION.format(callee.__name__))
