"""Users' functions that stay in Python, and the way by which compiled code calls them."""

import ctypes
import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .faults import report_error, reported_fault
from .fingerprint import SourceDigest
from .marks import primitive

FAILED = -(1 << 63)  # no callback's result
_CALLBACK_TYPE = ctypes.CFUNCTYPE(ctypes.c_int64)


@dataclasses.dataclass(frozen=True, eq=False)
class UsersFunction:
    """Any callable of a user's. It is packed with the modules beside it, as their classes are."""

    call: Callable[..., Any]

    @property
    def _bare(self) -> Any:
        return self.call.func if isinstance(self.call, functools.partial) else self.call

    @property
    def name(self) -> str:
        return str(getattr(self._bare, "__name__", type(self._bare).__name__)).strip("<>")

    @property
    def module(self) -> str:
        return str(getattr(self._bare, "__module__", ""))

    @property
    def place(self) -> str:
        """Where it is defined."""
        for function in inspect.unwrap(self._bare), type(self._bare).__call__:
            if code := getattr(function, "__code__", None):
                return f"{Path(code.co_filename).name}, line {code.co_firstlineno}, in {self.name}"
        return self.name

    @property
    def digest(self) -> str:
        """Of its source, and of the values that it names."""
        return SourceDigest(SimpleNamespace(call=self.call), ["call", "__call__"]).text


class Callback:
    """Gives a function with no arguments an `address` for `call_back`, for one thread at a time."""

    def __init__(self, function: Callable[[], int]) -> None:
        results = _results_of(function)
        next(results)
        self._pointer = _CALLBACK_TYPE(results.__next__)
        self.address: int = ctypes.cast(self._pointer, ctypes.c_void_p).value or 0


def _results_of(function: Callable[[], int]) -> Iterator[int]:
    """No exception may reach ctypes, which would print it and go on.

    A Ctrl-C that came during compiled code is raised as soon as Python runs again. A function would
    be before its `try` then, but a generator resumes inside it.
    """
    while True:
        try:
            yield FAILED
            while True:
                yield function()
        except GeneratorExit:
            return
        except BaseException as error:
            report_error(error)


@primitive
def call_back(address: int) -> int:
    """Run a `Callback`, which takes the GIL meanwhile. What it raises ends the whole `Call`."""
    result: int = _CALLBACK_TYPE(address)()
    if error := reported_fault([]):
        raise error
    return result
