"""Errors in users' code, told with their file and line.

Compiled code knows no lines. When a user's method fails there, the caller reports the method's
name and arguments (compiler/faults.py), and the method is run on them again in Python.
"""

import collections
import contextlib
import ctypes
import json
import math
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from ..base.errors import InputError, brief
from .struct import Guard, ResultRange, Struct, checked_ranges, is_installed, is_users, to_words

REPORT_SYMBOL = "anyply_report_fault"

_thread = threading.local()


class PluginError(InputError):
    """A user's game or evaluator failed."""


def describe_exception(
    error: BaseException, owners: Sequence[object] = (), fallback: str = "", limit: int = 0
) -> str:
    """An exception, with the last line of a user's code that led to it.

    If it arose in our code, from what a method of one of the `owners` returned, with that method's.
    `fallback` is the place if there is no other. With a `limit`, the message is cut to one line.
    """
    place = _place_of(error, owners) or fallback
    has_message = isinstance(error, InputError | NotImplementedError) and str(error)
    text = str(error) if has_message else f"{type(error).__name__}: {error}"
    text = brief(" ".join(text.split()), limit) if limit else text
    return f"{text} ({place})" if place and not isinstance(error, PluginError) else text


def users_fault(error: Exception, owners: Sequence[object] = ()) -> Exception:
    """A PluginError if a user's code caused the error, and else the error itself."""
    is_told = isinstance(error, PluginError) or (isinstance(error, InputError) and not owners)
    if is_told or not _place_of(error, owners):
        return error
    fault = PluginError(describe_exception(error, owners))
    fault.__cause__ = error
    return fault


@contextlib.contextmanager
def users_faults(*owners: object) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        fault = users_fault(error, owners)
        raise fault from fault.__cause__


def users_line(frames: Iterable[tuple[FrameType, int]]) -> str:
    """The place of the first frame that is a user's; empty if there is none."""
    for frame, line in frames:
        if _is_users_frame(frame):
            code = frame.f_code
            inside = "" if code.co_name == "<module>" else f", in {code.co_name}"
            return f"{Path(code.co_filename).name}, line {line}{inside}"
    return ""


def _place_of(error: BaseException, owners: Sequence[object]) -> str:
    import traceback

    frames = list(traceback.walk_tb(error.__traceback__))[::-1]
    if place := users_line(frames):
        return place
    # Our methods that call a user's are named after theirs.
    names = [
        frame.f_code.co_name.removeprefix("legal_").removeprefix("probe_") for frame, _ in frames
    ]
    places = (place_of(owner, name) for name in names for owner in owners)
    return next(filter(None, places), "")


def _is_users_frame(frame: FrameType) -> bool:
    if not is_users(frame):
        return False
    is_plug_in = isinstance(frame.f_locals.get("self"), Struct)
    return is_plug_in or not is_installed(frame.f_code.co_filename)


def place_of(owner: object, method: str) -> str:
    """Where a user has defined this method; empty if they have not."""
    function = getattr(type(owner), method, None)
    if not (is_users(function) and (code := getattr(function, "__code__", None))):
        return ""
    return f"{Path(code.co_filename).name}, line {code.co_firstlineno}, in {method}"


def guard_results(owner: Struct) -> None:
    """From now on, a result that is out of its range is an error in Python too."""

    def guarded(name: str, method: Any, allowed: ResultRange, /, *given: Any, **named: Any) -> Any:
        result = method(*given, **named)
        if fault := allowed.fault(result):
            place = place_of(owner, name) or place_of(owner, allowed.source)
            raise PluginError(f"{fault} ({place or type(owner).__name__})")
        return result

    for name, allowed in checked_ranges(owner).items():
        vars(owner).setdefault(name, Guard(guarded, name, getattr(owner, name), allowed))


def explain_difference(subject: object, method: str) -> str:
    place = place_of(subject, method) or type(subject).__name__
    return (
        f"{place}: compiled and uncompiled code disagree on {method}() in a random game, so the"
        " uncompiled code is used. Does a number outgrow 64 bits?"
    )


def _report(text: bytes, words: Any) -> None:
    """Compiled code calls this, with JSON: the method's name, and the layouts of its arguments."""
    method, layouts = json.loads(text)
    reader = (words[index] for index in range(1 << 30))
    _thread.fault = method, [_read(layout, reader) for layout in layouts]


report = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.POINTER(ctypes.c_int64))(_report)


class _Address(int):
    """Stands for a struct."""


def _read(layout: list[Any], words: Iterator[int]) -> Any:
    match layout:
        case ["tuple", names, parts]:
            items = [_read(part, words) for part in parts]
            return collections.namedtuple("Position", names)(*items) if names else tuple(items)
        case ["array", dtype]:
            address, length = next(words), next(words)
            content = ctypes.string_at(address, length * np.dtype(dtype).itemsize)
            return np.frombuffer(content, dtype).copy()
        case ["struct"]:
            return _Address(next(words))
        case ["number", dtype]:
            number = np.int64(next(words)).view(dtype)
            return number if dtype == "uint64" else number.item()
    return None


def report_error(error: BaseException) -> None:
    """For Python that compiled code has called."""
    _thread.error = error


def reported_fault(structs: Sequence[Struct]) -> BaseException | None:
    """The error of the method that this thread's compiled code has reported, if any."""
    called_back: BaseException | None = vars(_thread).pop("error", None)
    if called_back is not None:
        return called_back
    if not (reported := vars(_thread).pop("fault", None)):
        return None
    by_address = {to_words(it)[0]: it for it in structs}
    method, given = reported
    arguments = [by_address.get(it) if isinstance(it, _Address) else it for it in given]
    owners = [it for it in structs if place_of(it, method) or method in checked_ranges(it)]
    if not owners:
        return None
    # A static method has no `self`.
    has_self = bool(arguments) and hasattr(arguments[0], method)
    owner = arguments.pop(0) if has_self else owners[0]
    place = place_of(owner, method) or place_of(owners[0], method)
    try:
        with np.errstate(divide="raise", invalid="raise"):  # numpy's scalars would only warn
            result = getattr(owner, method)(*arguments)
    except Exception as error:
        return users_fault(error, owners)
    if result is None or (isinstance(result, float | np.floating) and not math.isfinite(result)):
        return PluginError(f"{method}() returned {result} ({place})")
    return PluginError(
        f"{method}() fails when compiled, but not in Python; does a number outgrow 64 bits?"
        f" ({place})"
    )
