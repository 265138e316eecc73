"""Says why a function does not compile, in its author's terms: where, the cause and the remedy."""

import builtins
import collections
import dis
import inspect
import itertools
import linecache
import re
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from numba.core.errors import NumbaError, TypingError

from ..fingerprint import codes_in
from ..struct import is_installed, is_users, package_of

_LIST = (
    "a list cannot be compiled. For fixed values write a tuple, (1, 2); to collect values use a"
    " scratch array, np.zeros(100, int), and a count; in `sum([...])`, drop the brackets;"
    " and in `moves`, yield each move"
)
_DICT = "a dict cannot be compiled. Index a tuple or an array by the key"
_SET = (
    "a set cannot be compiled. Mark cells in a scratch array, np.zeros_like(cells), and for fixed"
    " values write a tuple"
)
_TEXT = "text cannot be built in compiled code. Use numbers, and name moves in `move_text`"
_MODELS = (
    "Copy its numbers into arrays; or, for a linear model or a fully connected net, use"
    " `anyply.net_evaluator`"
)
_ATTRIBUTES = "LOAD_ATTR", "LOAD_METHOD"
_UNKNOWN = "this cannot be compiled. Write it as a loop over integers"
_YIELD_FROM = "`yield from` cannot be compiled. Write `for item in ...: yield item`"
_STARRED_CALL = (
    "a call with both `*` and a keyword cannot be compiled. Pass that argument by its position"
)
CONSTANT = "a constant array cannot change. Make a scratch array in the function"
_WRITES_CONSTANT, _WRONG_TYPES = "setitem(readonly", "it does not take these types"
_OBJECTS: dict[object, str] = {
    **dict.fromkeys([list, sorted, collections.deque], _LIST),
    **dict.fromkeys([dict, collections.defaultdict, collections.Counter], _DICT),
    **dict.fromkeys([set, frozenset], _SET),
    print: "`print` cannot be compiled. Take it out, or set ANYPLY_UNCOMPILED=1 while you debug",
}
_INSTRUCTIONS = {
    "BUILD_LIST": _LIST,
    "BUILD_MAP": _DICT,
    "BUILD_CONST_KEY_MAP": _DICT,
    "BUILD_SET": _SET,
    "UNPACK_EX": "`*rest` is a list, which cannot be compiled. Name each item, or take a slice",
    "FORMAT_VALUE": _TEXT,
    "FORMAT_SIMPLE": _TEXT,
    "SEND": _YIELD_FROM,
    "PUSH_EXC_INFO": "`try` and `with` cannot be compiled. Test first, as in `if 0 <= row < 8`",
    "IMPORT_NAME": "`import` cannot be compiled. Move it to the top of the file",
    "DELETE_FAST": "`del` cannot be compiled. Take it out",
    "STORE_OUTER": "`:=` in a generator expression and `nonlocal` cannot be compiled. Write a loop",
    "STORE_GLOBAL": "a global cannot change. Keep all that changes in the position",
}
# What Numba says, and what that means.
_TYPING_ERRORS = {
    r"Can't unify yield type": "every `yield` must give the same type: always an integer, or always"
    " a tuple of the same length",
    r"Can't unify return type": "every `return` must give the same type",
    r"Cannot unify .* for '([A-Za-z_]\w*)": "`{}` holds two types. Give each its own name",
    r"Unknown attribute '(\w+)' of type (?:array|Module)": "`{}` cannot be compiled. Write a loop",
    r"Unknown attribute '(\w+)'": "`{}` cannot be compiled. A game's constants are numbers, tuples"
    " or arrays, set in the class and not in `__init__`",
    r"unsupported NumPy function '([\w.]+)'": "`{}` cannot be compiled. Write a loop",
    r"Untyped global name '(\w+)'": "`{}` cannot be compiled. Use numbers, tuples, numpy arrays"
    " and your own functions",
    r"Cannot capture the non-constant": "a lambda that uses a variable cannot be compiled. Write a"
    " loop",
    r"(?:>>> .*|got )OptionalType": "a value here may be None, and this use of it cannot be"
    " compiled. In place of None use a number, as in (-1, -1)",
    r"'NoneType' object has no attribute 'args'": "an array here is a constant, which cannot"
    " change, or cannot hold the result, as with `/=` on integers; or a value may be None",
    r"yield in a closure": "a generator inside a function cannot be compiled. Make it a method",
    r"signature:\s+>>> getitem\(.*, bool\)": "a bool cannot be an index. Write `int(...)`",
    r"signature:\s+>>> (?:getitem|static_getitem)\(Tuple": "only a tuple whose items have one type"
    " can be indexed by a variable",
    r"getiter with parameters \(Tuple": "a loop needs a tuple whose items all have one type",
    re.escape(_WRITES_CONSTANT): CONSTANT,
    r"unexpected keyword argument '(\w+)'": "`{}=` cannot be compiled here. Write a loop",
    r"signature:\s+>>> (\w+)\(.* generator\(": "this use of `{}` on a generator cannot be compiled."
    " Write a loop",
    r"signature:\s+>>> \w*[gs]etitem\([^,]*\(.*?\), (?:\w*Tuple\([^)]*)?float": "an index must be"
    " an integer. Divide with `//`, and make scratch arrays with `int`: np.zeros(100, int)",
    r"signature:\s+>>> (.*)": "{} cannot be compiled for these types. Write it as a loop over"
    " integers",
    r"only a Variable can be assigned|setattr": "`self` cannot change. Keep all that changes in the"
    " position",
    f"dyn globals|{_WRONG_TYPES}": _UNKNOWN,
    r"NRT required": "a class that is `unchecked` cannot make arrays. Take that line out",
}


class CompileError(BaseException):
    """The first cause of a failure. Not an `Exception`, which Numba would catch and wrap."""


def refusal(function: FunctionType, line: int | None, cause: str) -> CompileError:
    code = function.__code__
    file = function.__globals__.get("__file__", code.co_filename)
    source = linecache.getline(file, line or code.co_firstlineno).strip()
    where = f"{file}, line {line or code.co_firstlineno}, in {code.co_name}"
    return CompileError(f"{where}{f' (`{source[:100]}`)' if source else ''}: {cause}")


def _instructions(outer: CodeType) -> Iterator[dis.Instruction]:
    for code in codes_in(outer):
        for step in dis.get_instructions(code):
            is_outer = step.opname == "STORE_DEREF" and step.argval in code.co_freevars
            yield step._replace(opname="STORE_OUTER") if is_outer else step


def _line(instruction: dis.Instruction) -> int | None:
    return instruction.positions.lineno if instruction.positions else None


def is_our_fault(error: Exception) -> bool:
    """Whether our compiler's own code failed, as opposed to Numba refusing something."""
    files = [Path(frame.f_code.co_filename) for frame, _ in traceback.walk_tb(error.__traceback__)]
    last = [file for file in files if file.is_relative_to(Path(__file__).parent)][-1]
    is_ours = last == files[-1] or (last.parent.name == "faithful" and last.name != "idioms.py")
    return is_ours and not isinstance(error, NumbaError)


def our_fault(error: Exception) -> CompileError:
    where = traceback.extract_tb(error.__traceback__)[-1]
    return CompileError(
        "anyply's compiler has a bug, and your code is not at fault. Please report this:"
        f" {type(error).__name__} in {Path(where.filename).name}, line {where.lineno}: {error}"
    )


def callers_fault(function: FunctionType, error: Exception) -> Exception:
    """For a function of ours that a user's calls: Numba then fails at the user's line."""
    cause = _WRITES_CONSTANT if _WRITES_CONSTANT in str(error) else _WRONG_TYPES
    refused: Exception = TypingError(f"{function.__name__}: {cause}")
    return refused


def _loaded(function: FunctionType, owner: Any, step: dis.Instruction) -> Any:
    """The constant that an instruction loads, if that is known."""
    if step.opname == "LOAD_GLOBAL":
        return collections.ChainMap(function.__globals__, vars(builtins)).get(step.argval)
    if step.opname == "LOAD_DEREF" and step.argval in function.__code__.co_freevars:
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        return cells[step.argval].cell_contents
    if step.opname in _ATTRIBUTES and owner:
        return inspect.getattr_static(owner.cls, step.argval, None)
    return step.argval if step.opname == "LOAD_CONST" else None


def _library_of(value: Any) -> str | None:
    """The installed library, other than those that compile, that a value comes from."""
    name = package_of(value)
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    return name if is_installed(file) and name not in ("anyply", "numba", "numpy") else None


def _refuse_libraries(function: FunctionType, owner: Any, seen: set[FunctionType]) -> None:
    """In its helpers too: nothing is gained by mending a list that is only passed to a model."""
    seen.add(function)
    fields = owner.fields if owner else {}
    opaque = {name for name, (shape, _) in fields.items() if shape.kind == "opaque"}
    for before, step in itertools.pairwise(_instructions(function.__code__)):
        value = _loaded(function, owner, step)
        is_of_self = step.opname in _ATTRIBUTES and before.argrepr.split(", ")[-1] == "self"
        if (library := _library_of(value)) and library != package_of(function):
            cause = f"comes from {library}, which cannot be compiled. {_MODELS}"
        elif hasattr(value, "cache_info"):
            cause = "is cached by functools, which cannot be compiled. Keep its results in an array"
        elif is_of_self and step.argval in opaque:
            cause = f"cannot be compiled, since it is no number, tuple or array. {_MODELS}"
        else:
            if isinstance(value, FunctionType) and is_users(value) and value not in seen:
                _refuse_libraries(value, owner if is_of_self else None, seen)
            continue
        raise refusal(function, _line(step), f"`{step.argval}` {cause}")


def refuse_objects(function: FunctionType, owner: Any) -> None:
    """Raise if the function uses what only the interpreter has. `owner` is the type of `self`."""
    _refuse_libraries(function, owner, set())
    steps = list(_instructions(function.__code__))
    # The interpreter builds `(row, *point)` and `f(row, *point)` in a list, but Numba does not.
    tuples = {it.positions for it in steps if "LIST_TO_TUPLE" in it.opname + it.argrepr}
    calls = {it.positions for it in steps if it.opname == "CALL_FUNCTION_EX"}
    for step, following in zip(steps, [*steps[1:], steps[0]], strict=True):
        if step.opname == "BUILD_LIST" and step.positions in tuples:
            continue
        if step.opname in ("BUILD_MAP", "BUILD_CONST_KEY_MAP") and step.positions in calls:
            raise refusal(function, _line(step), _STARRED_CALL)
        value = _loaded(function, owner, step)
        kind = value if inspect.isclass(value) or inspect.isbuiltin(value) else type(value)
        if cause := _INSTRUCTIONS.get(step.opname) or _OBJECTS.get(kind):
            if type(value) in _OBJECTS and step.opname != "LOAD_CONST":
                cause = f"`{step.argval}` is a {type(value).__name__}, and {cause}"
            raise refusal(function, _line(step) or _line(following), cause)


def recursion(caller: FunctionType, callee: FunctionType) -> CompileError:
    calls = (it for it in _instructions(caller.__code__) if it.argval == callee.__name__)
    cause = (
        f"`{callee.__name__}` calls itself, and recursion cannot be compiled. Write a loop, and"
        " keep the work that is left on a stack: a scratch array, np.zeros(400, int), and a count"
    )
    return refusal(caller, next(map(_line, calls), None), cause)


def explain(function: FunctionType, error: Exception) -> CompileError:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))  # no colour codes in a protocol line
    line = _line_of_error(function.__code__.co_filename, error, text)
    for pattern, meaning in _TYPING_ERRORS.items():
        if found := re.search(pattern, text):
            return refusal(function, line, meaning.format(*found.groups()))
    sentences = [it.strip() for it in text.splitlines() if it.strip() and "Failed in" not in it]
    return refusal(function, line, " ".join(sentences[:2]) or _UNKNOWN)


def _line_of_error(file: str, error: Exception, text: str) -> int | None:
    """From the error, or its text, or else from the statement that Numba was working on."""

    def line_at(thing: object) -> int | None:
        place = getattr(thing, "loc", None)
        return getattr(place, "line", None) if getattr(place, "filename", None) == file else None

    named = map(int, re.findall(rf'{re.escape(file)}(?:", line | \()(\d+)', text))
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    busy = [line_at(frame.f_locals.get("self")) for frame in reversed(frames)]
    return next(filter(None, [line_at(error), *named, *busy]), None)
