"""Calls a plain Python function as machine code."""

import copy
import functools
import math
import os
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

from .build import Arguments, build_for, failure_of, is_settled, start
from .constants import Snapshot, is_collection, is_plain_data
from .faults import guard_results, users_fault
from .fingerprint import Fingerprint, global_names
from .machine import Entry
from .struct import Struct, is_users, structs_in

# Uncompiled, the deepest search nests a few frames for each of a thousand plies.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))

_SLOW = "warning: working slowly, since this does not compile: %s"
_KNOWN_FAILURES = "ANYPLY_KNOWN_FAILURES"  # in the environment, so that workers repeat none
_POLL_SECONDS = 0.5


class Call:
    """A function bound to its arguments. It runs compiled once its code is ready, else uncompiled.

    The function returns an integer or None, and leaves other results in its arguments. A `Call`
    serves one thread at a time.

    All compiled code is run through here. So this is where a user's game or evaluator must first
    have passed its `Comparison`, and where an error in one becomes a `PluginError`.
    """

    def __init__(self, function: Callable[..., int | None], *arguments: Any) -> None:
        self._function, self._arguments = function, Arguments(arguments)
        self._build = build_for(function, arguments)
        structs = list(dict.fromkeys(structs_in(arguments)))
        self._users = [it for it in structs if is_users(type(it))]
        for owner in self._users:
            guard_results(owner)
        comparisons = [it._comparison(structs) for it in structs] if self._users else []
        verdicts = [build_for(it.probe, it.arguments, it) for it in comparisons if it]
        self._needs = [*verdicts, self._build]
        self._compiled_in = list(_compiled_in(self._users, self._build.fingerprint))
        self._entry: Entry | None = None
        self._change: str | None = None
        self._is_awaited = False  # whether anyone has asked for it to be compiled

    def rebound(self, *arguments: Any) -> Self:
        """On other values of the same shapes. A new `Call` would hash a user's code again."""
        other = copy.copy(self)
        other._arguments = Arguments(arguments)
        return other

    @property
    def is_compiled(self) -> bool:
        return self._ready_entry() is not None

    def _ready_entry(self) -> Entry | None:
        for look_up, name, value in self._compiled_in:
            if look_up(name, None) is not value:
                self._change = f"`{name}` has changed; make the game or the evaluator anew"
                self._entry = None
        if not self._entry and is_settled(self._needs) and not self._failure():
            self._entry = self._build.entry
        return self._entry

    def _failure(self) -> str | None:
        """In one line."""
        first, *others = self.all_failures.split("\n")
        return f"{first} (`anyply check` lists {len(others)} more)" if others else first or None

    @property
    def all_failures(self) -> str:
        """A line for each place that does not compile."""
        # While it compiles, a change may be the code's own, for which the compiler names the line.
        return failure_of(self._needs) or (self._change if self._build.entry else None) or ""

    @property
    def failure(self) -> str | None:
        """Why the function is not compiled, once that is known.

        Whoever reads it tells the user. If nobody has, running the function logs a warning.
        """
        self._ready_entry()
        if failure := self._failure():
            _is_news(failure)
        return failure

    def warn(self) -> None:
        """Log why it is not compiled, unless the user has been told."""
        if self._is_awaited and (failure := self._failure()) and _is_news(failure):
            import logging

            logging.getLogger("anyply").warning(_SLOW, failure)

    def compile(self, timeout: float | None = None) -> bool:
        """Start the compiler if need be, and wait for it. Returns whether it has finished."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while not start_compiling([self]):  # each time, since Ctrl-C may have ended the compiler
            if (left := deadline - time.monotonic()) <= 0:
                return False
            for build in self._needs:
                if not build.finished.is_set():
                    build.finished.wait(min(left, _POLL_SECONDS))
                    break
        return True

    def __call__(self, *last: Any) -> int:
        """Run, with `last` in place of the last arguments: integers, or flat tuples of them.

        Pass the same number of them each time.
        """
        entry = self._entry
        if entry is None or self._compiled_in:
            entry = self._ready_entry()
        if entry:
            return self._arguments.run(entry, *last)
        return self.run_uncompiled(*last)

    def run_uncompiled(self, *last: Any) -> int:
        self.warn()
        values = self._arguments.values
        try:
            return int(self._function(*values[: len(values) - len(last)], *last) or 0)
        except Exception as error:
            fault = users_fault(error, self._users) if self._users else error
            raise fault from fault.__cause__

    def last_words(self, count: int) -> memoryview:
        """Where compiled code reads its last arguments, as signed words."""
        return memoryview(self._arguments.words).cast("B").cast("q")[-count:]

    def run_if_compiled(self) -> int | None:
        """Run on the `last_words` as they are, which is the quickest way. None if not compiled."""
        entry = self._entry
        for look_up, name, value in self._compiled_in:
            if look_up(name, None) is not value:
                entry = None
        if entry is None and not (entry := self._ready_entry()):
            return None
        words = self._arguments.words
        if entry(words):
            raise self._arguments.fault()
        result: int = words[0]
        return result


class Helper(threading.Thread):
    """A thread that helps a search. `finish` raises what it raised, such as a user's error."""

    error: Exception | None = None

    def run(self) -> None:
        try:
            super().run()
        except Exception as error:
            self.error = error

    @staticmethod
    def finish(helpers: Sequence["Helper"]) -> None:
        for helper in helpers:
            helper.join()
        for helper in helpers:
            if helper.error:
                raise helper.error


def _compiled_in(
    owners: Sequence[Struct], fingerprint: Fingerprint
) -> Iterator[tuple[Callable[[str, None], object], str, object]]:
    """The attributes and globals that compiled code takes as fixed, each with its look-up."""
    names = fingerprint.users_names
    for owner in owners:
        scopes = reversed(type(owner).__mro__)
        members = {name: it for scope in scopes for name, it in vars(scope).items()}
        constants = {name: it for name, it in members.items() if not hasattr(it, "__get__")}
        for name, value in (constants | owner._compiled_fields).items():
            if name in names:
                yield from _look_ups(functools.partial(getattr, owner), name, value)
    used = {
        (id(function.__globals__), name): function.__globals__
        for function in fingerprint.users_functions
        for name in function.__globals__.keys() & global_names(function.__code__)
    }
    for (_, name), scope in used.items() if owners else ():
        yield from _look_ups(scope.get, name, scope[name])


def _look_ups(
    look_up: Callable[[str, None], object], name: str, value: object
) -> Iterator[tuple[Callable[[str, None], object], str, object]]:
    """A list or a dict can also change in place."""
    if is_collection(value) and is_plain_data(value):
        value = Snapshot(value)
    if isinstance(value, Snapshot):
        yield value.is_current, name, True
        value = value.source
    yield look_up, name, value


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


def compiler_failures(function: Callable[..., int | None], *arguments: Any) -> list[str]:
    """The places in it that do not compile. Unlike a `Call`, it does not stop at a `Comparison`."""
    build = build_for(function, arguments)
    start([[build]])
    build.finished.wait()
    return (build.failure or "").splitlines()


def start_compiling(calls: Sequence[Call]) -> bool:
    """Compile the calls together, in the background. Returns whether all have finished."""
    for call in calls:
        call._is_awaited = True
    start([call._needs for call in calls])
    return all(is_settled(call._needs) for call in calls)


def compile_all(calls: Sequence[Call], report: Callable[[str], None]) -> None:
    """Compile the calls and wait for them. `report` is told of a wait or a failure."""
    if not start_compiling(calls):
        report("compiling ...")
    for call in calls:
        call.compile()
    if failure := next((call.failure for call in calls if call.failure), None):
        report(_SLOW % failure)
