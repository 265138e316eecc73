"""Says why a function does not compile, in its author's terms: where, the cause and the remedy."""

import linecache
import re
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FunctionType

from numba.core.errors import NumbaError, TypingError

from .containers import MIXED_WITH_CONSTANT

_UNKNOWN = "this cannot be compiled. Write it as a loop over integers"
CONSTANT = "a constant array cannot change. Make a scratch array in the function"
ONE_ITEM_TYPE = "all items of a list must have one type. Start it with that type, as in `[0.0] * 9`"
_WRITES_CONSTANT, _WRONG_TYPES = "setitem(readonly", "it does not take these types"
BAD_CALL = "a wrong call of "
_CALLEE_FAILED = "anyply_refusal_"  # and its number: one word, which Numba's messages keep whole
# What Numba says, and what that means.
_TYPING_ERRORS = {
    BAD_CALL + r"(.*)": "{}",
    r"Unknown attribute '(\w+)' of type variables": "`{}` is not one of the game's `variables`",
    r"attribute '(\w+)' of type variables|setattr.*variables": "this is not one of the game's"
    " `variables`, or not of the form of its start value",
    r"(?:getiter|>>> \w+\().*fixed set": "a constant set can be compiled only for `in` and"
    " `len`, since its order is not fixed. Make it a list",
    r"local set": "a set that is made here holds integers, or tuples of them, and has only `add`,"
    " `update` with a list, `in`, `len` and loops. Otherwise use a list",
    r"named values": 'a dict whose keys are text can be compiled only for `table["name"]`',
    r"attribute '\w+' of type fixed (?:dict|set)|setitem\(fixed dict": "a constant dict or set"
    " cannot change. Keep all that changes in a list or in the position",
    MIXED_WITH_CONSTANT: "a constant list and another are mixed here. Write `list(...)` around the"
    " constant",
    r"LiteralList|list\.(?:append|insert|extend)|invalid setitem with value": ONE_ITEM_TYPE,
    r"Unsupported use of cell variable": "this uses a variable that has no value yet. Move it down",
    r"Can't unify yield type": "every `yield` must give the same type: always an integer, or always"
    " a tuple of the same length",
    r"Can't unify return type": "every `return` must give the same type",
    r"Cannot unify .* for '([A-Za-z_]\w*)": "`{}` holds two types. Give each its own name",
    r"Unknown attribute '(\w+)' of type (?:array|Module)": "`{}` cannot be compiled. Write a loop",
    r"Unknown attribute '(\w+)'": "`{}` cannot be compiled. A game's constants are numbers, tuples,"
    " lists, dicts or arrays",
    r"unsupported NumPy function '([\w.]+)'": "`{}` cannot be compiled. Write a loop",
    r"Untyped global name '(\w+)'": "`{}` cannot be compiled. Use numbers, lists, numpy arrays"
    " and your own functions",
    r"(?:>>> .*|got )OptionalType": "a value here may be None, and this use of it cannot be"
    " compiled. In place of None use a number, as in (-1, -1)",
    r"'NoneType' object has no attribute 'args'": "an array here is a constant, which cannot"
    " change, or cannot hold the result, as with `/=` on integers; or a value may be None",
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
    r"NRT required": "a class that is `unchecked` cannot make arrays or lists. Take that line out",
}


class CompileError(BaseException):
    """Its text has a line for each cause. Not an `Exception`, which Numba would catch and wrap."""

    def __init__(self, causes: str | dict[tuple[str, int], str]) -> None:
        """Each cause goes by its file and line."""
        self.causes = {(causes, 0): causes} if isinstance(causes, str) else causes
        super().__init__("\n".join(text for _, text in sorted(self.causes.items())))


def joined(errors: Iterable[CompileError]) -> CompileError:
    """Of several causes on one line, the first is kept."""
    causes: dict[tuple[str, int], str] = {}
    for error in errors:
        causes = error.causes | causes
    return CompileError(causes)


def refusal(function: FunctionType, line: int | None, cause: str) -> CompileError:
    code = function.__code__
    file, line = function.__globals__.get("__file__", code.co_filename), line or code.co_firstlineno
    source = linecache.getline(file, line).strip()
    names = [name for name in code.co_qualname.split(".") if not name.startswith("<")]
    where = f"{file}, line {line}, in {(names or [code.co_name])[-1]}"
    return CompileError(
        {(file, line): f"{where}{f' (`{source[:100]}`)' if source else ''}: {cause}"}
    )


_callees_errors: list[CompileError] = []


def as_typing_error(error: CompileError) -> Exception:
    """For the caller of a function that was refused. Its inference then goes on to other lines."""
    _callees_errors.append(error)
    refused: Exception = TypingError(f"{_CALLEE_FAILED}{len(_callees_errors) - 1}")
    return refused


def callees_errors(error: Exception) -> list[CompileError]:
    return [_callees_errors[int(it)] for it in re.findall(rf"{_CALLEE_FAILED}(\d+)", str(error))]


def is_consequence(error: Exception) -> bool:
    """Whether it only says that a value has no type, for which another error gives the cause."""
    return "Undecided type" in str(error)


def is_our_fault(error: Exception) -> bool:
    """Whether our compiler's own code failed, as opposed to Numba refusing something."""
    files = [Path(frame.f_code.co_filename) for frame, _ in traceback.walk_tb(error.__traceback__)]
    last = [file for file in files if file.is_relative_to(Path(__file__).parent)][-1]
    runs_numba = last.name in ("idioms.py", "inference.py")
    is_ours = last == files[-1] or (last.parent.name == "faithful" and not runs_numba)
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


def explain(function: FunctionType, error: Exception) -> CompileError:
    if causes := callees_errors(error):
        return joined(causes)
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
