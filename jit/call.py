"""Calls a plain Python function as machine code."""

import ctypes
import math
import os
import sys
import zlib
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from .build import build_for, start
from .struct import shape_of, to_words

# Uncompiled, the deepest search nests a few frames for each of a thousand plies.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))

_SLOW = "warning: working slowly, since this does not compile: %s"
_KNOWN_FAILURES = "ANYPLY_KNOWN_FAILURES"  # in the environment, so that workers repeat none


class CompiledCodeError(RuntimeError):
    """Compiled code raised an exception, such as an index out of range with bounds checks on."""


class Call:
    """A function bound to its arguments. It runs compiled once its code is ready, else uncompiled.

    The function returns an integer or None, and leaves other results in its arguments. A `Call`
    serves one thread at a time.
    """

    def __init__(self, function: Callable[..., int | None], *arguments: Any) -> None:
        assert isinstance(function, FunctionType)
        self._function, self._arguments = function, arguments
        self._build = build_for(function, shape_of(arguments))
        words = [0, *to_words(arguments)]
        self._words = (ctypes.c_int64 * len(words))(*words)
        self._address = ctypes.addressof(self._words)

    @property
    def is_compiled(self) -> bool:
        return self._build.entry is not None

    @property
    def failure(self) -> str | None:
        """Why the function cannot be compiled, once that is known.

        Whoever reads it tells the user. If nobody has, running the function logs a warning.
        """
        if failure := self._build.failure:
            _is_news(failure)
        return failure

    def compile(self, timeout: float | None = None) -> bool:
        """Start the compiler if need be, and wait for it. Returns whether it has finished."""
        return self._build.wait(math.inf if timeout is None else timeout)

    def __call__(self, *last: Any) -> int:
        """Run, with `last` in place of the last arguments: integers, or flat tuples of them.

        Pass the same number of them each time.
        """
        entry = self._build.entry
        if entry is None:
            if (failure := self._build.failure) and _is_news(failure):
                import logging

                logging.getLogger("anyply").warning(_SLOW, failure)
            kept = self._arguments[: len(self._arguments) - len(last)]
            return int(self._function(*kept, *last) or 0)
        if last:
            flat: list[Any] = []
            for value in last:
                flat += value if isinstance(value, tuple) else (value,)
            self._words[-len(flat) :] = flat
        if entry(self._address):
            raise CompiledCodeError(
                f"{self._function.__name__} failed; to see where, run `anyply check` on your file,"
                " or set ANYPLY_UNCOMPILED=1"
            )
        return int(self._words[0])


def _is_news(failure: str) -> bool:
    """True only the first time."""
    known = os.environ.get(_KNOWN_FAILURES, "")
    digest = f"{zlib.crc32(failure.encode(errors='replace')):08x} "
    if is_new := digest not in known:
        os.environ[_KNOWN_FAILURES] = known + digest
    return is_new


def run_compiled(function: Callable[..., int | None], *arguments: Any) -> int:
    """Run `function` once, after waiting for the compiler."""
    call = Call(function, *arguments)
    call.compile()
    return call()


def start_compiling(calls: Sequence[Call]) -> bool:
    """Compile the calls together, in the background. Returns whether all have finished."""
    start(call._build for call in calls)
    return all(call._build.finished.is_set() for call in calls)


def compile_all(calls: Sequence[Call], report: Callable[[str], None]) -> None:
    """Compile the calls and wait for them. `report` is told of a wait or a failure."""
    if not start_compiling(calls):
        report("compiling ...")
    for call in calls:
        call.compile()
    if failure := next((call.failure for call in calls if call.failure), None):
        report(_SLOW % failure)
