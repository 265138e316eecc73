"""Gets machine code for a function: from the cache, or from a compiler in a child process."""

import ctypes
import functools
import os
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .cache import cache_path, read_entry, write_entry
from .faults import explain_difference, reported_fault
from .fingerprint import Fingerprint
from .machine import Entry, load_object
from .struct import Comparison, is_users, shape_of, structs_in, to_words


class CompiledCodeError(RuntimeError):
    """Unchecked compiled code raised, as at an index out of range with bounds checks on."""


class Arguments:
    """Values as the words that machine code takes. The first word is for the result."""

    def __init__(self, values: tuple[Any, ...]) -> None:
        words = [0, *to_words(values)]
        self.values = values
        self.words = (ctypes.c_int64 * len(words))(*words)

    def run(self, entry: Entry, *last: Any) -> int:
        if last:
            flat: list[Any] = []
            for value in last:
                flat += value if isinstance(value, tuple) else (value,)
            self.words[-len(flat) :] = flat
        if entry(self.words):
            raise self.fault()
        return int(self.words[0])

    def fault(self) -> BaseException:
        return reported_fault(list(structs_in(self.values))) or CompiledCodeError(
            "unchecked compiled code failed; to see where, set ANYPLY_UNCOMPILED=1"
        )


class BuildJob(NamedTuple):
    """What the compiler's process is given."""

    path: Path | None  # in the cache; None for code that reaches a value with no digest
    fingerprint: str
    packed: bytes  # the function and the shape of its arguments


class Build:
    """The machine code of one function for one set of argument shapes, once there is any."""

    def __init__(self, fingerprint: Fingerprint) -> None:
        self.entry: Entry | None = None
        self.failure: str | None = None
        self.finished = threading.Event()
        self.compiling = threading.Lock()  # held by whoever it falls to
        self.fingerprint = fingerprint
        if _stays_uncompiled():
            self.finished.set()
        else:
            self._look_in_cache()

    def _look_in_cache(self) -> None:
        if cached := self.cached():
            self.load(cached)

    def cached(self) -> bytes | None:
        return read_entry(_path_of(self.fingerprint))

    def job(self) -> BuildJob:
        from .packing import pack

        # Anew, since a list that the code reaches may have grown while it ran uncompiled.
        now = Fingerprint(*self.fingerprint.program)
        return BuildJob(_path_of(now), now.text, pack(now.program, now.names))

    def load(self, compiled: bytes) -> None:
        try:
            self._use(load_object(compiled))
        except Exception as error:
            self.fail(error)
        self.finished.set()

    def _use(self, entry: Entry) -> None:
        self.entry = entry

    def fail(self, error: Exception) -> None:
        self.failure = str(error) or type(error).__name__
        self.finished.set()


class Verdict(Build):
    """Whether a user's code means the same compiled as in Python. It has a `failure` if not.

    The function is the comparison's probe. The answer is cached for the code and its `values`.
    """

    def __init__(self, fingerprint: Fingerprint, comparison: Comparison) -> None:
        self._comparison = comparison
        self._answer_path = _path_of(fingerprint, f"verdict on {comparison.values}")
        super().__init__(fingerprint)

    def _look_in_cache(self) -> None:
        if (method := read_entry(self._answer_path)) is not None:
            self._conclude(method.decode())

    def _use(self, entry: Entry) -> None:
        probe = functools.partial(Arguments(self._comparison.arguments).run, entry)
        method = self._comparison.run(probe)
        write_entry(self._answer_path, method.encode())
        self._conclude(method)

    def _conclude(self, method: str) -> None:
        self.failure = explain_difference(self._comparison.subject, method) if method else None
        self.finished.set()


def _stays_uncompiled() -> bool:
    return os.environ.get("ANYPLY_UNCOMPILED", "") not in ("", "0")


def _path_of(fingerprint: Fingerprint, more: str = "") -> Path | None:
    name = fingerprint.program[0].__name__.strip("<>")
    return None if fingerprint.opaque else cache_path(name, fingerprint.text + more)


Needs = Sequence[Build]  # all that one call needs, which is of no use once a part has failed


def failure_of(needs: Needs) -> str | None:
    return next((build.failure for build in needs if build.failure), None)


def is_settled(needs: Needs) -> bool:
    return bool(failure_of(needs)) or all(build.finished.is_set() for build in needs)


def start(wanted: Sequence[Needs]) -> None:
    """Compile in the background, in one process, which types what they have in common once."""
    if claimed := [
        build for build in _still_needed(wanted) if build.compiling.acquire(blocking=False)
    ]:
        arguments = claimed, wanted
        threading.Thread(target=_compile, args=arguments, name="compiler", daemon=True).start()


def _still_needed(wanted: Sequence[Needs]) -> Iterable[Build]:
    builds = (build for needs in wanted if not failure_of(needs) for build in needs)
    return dict.fromkeys(build for build in builds if not build.finished.is_set())


def _compile(claimed: list[Build], wanted: Sequence[Needs]) -> None:
    """Whatever goes wrong, the uncompiled code still plays."""
    jobs = {}
    try:
        for build in claimed:
            try:
                if cached := build.cached():
                    build.load(cached)
                else:
                    jobs[build] = build.job()
            except Exception as error:
                build.fail(error)
        while builds := [it for it in _still_needed(wanted) if it in jobs]:
            _run_child({build: jobs[build] for build in builds})
    except KeyboardInterrupt:  # no fault of the code, and a notebook will ask for it again
        pass
    finally:
        for build in claimed:
            build.compiling.release()


def _run_child(jobs: dict[Build, BuildJob]) -> None:
    """Finishes the jobs in order, up to the first that fails."""
    import base64
    import pickle
    import signal
    import subprocess

    from ..base.bootstrap import child_command

    waiting = list(jobs)
    try:
        child = subprocess.run(
            child_command("anyply.jit.compiler.child"),
            input=pickle.dumps(list(jobs.values())),
            capture_output=True,
            check=False,
        )
    except OSError as error:
        waiting[0].fail(error)
        return
    for line in child.stdout.split(b"\n")[:-1]:
        waiting.pop(0).load(base64.b64decode(line))
    if waiting:
        reason = child.stderr.decode(errors="replace").strip()
        if child.returncode == -signal.SIGINT or "KeyboardInterrupt" in reason:
            raise KeyboardInterrupt
        waiting[0].fail(RuntimeError(reason or f"the compiler ended with code {child.returncode}"))


_builds: dict[tuple[object, ...], Build] = {}
_looking_up = threading.Lock()


def build_for(
    function: Any, arguments: tuple[Any, ...], comparison: Comparison | None = None
) -> Build:
    """One for the whole process. In a notebook, a user's helper may change under their class."""
    shape, fingerprint = shape_of(arguments), None
    values = comparison.values if comparison else None
    key: tuple[object, ...] = function, shape, values, _stays_uncompiled()
    if any(is_users(type(it)) for it in structs_in(arguments)):
        fingerprint = Fingerprint(function, shape)
        key += (fingerprint.key,)
    with _looking_up:
        known = _builds.get(key)
        # Lists and dicts are compiled in. Code that changes one, such as a memo, has failed.
        is_stale = known and fingerprint and known.fingerprint.text != fingerprint.text
        if not known or (is_stale and not known.failure):
            fingerprint = fingerprint or Fingerprint(function, shape)
            _builds[key] = Verdict(fingerprint, comparison) if comparison else Build(fingerprint)
        return _builds[key]
