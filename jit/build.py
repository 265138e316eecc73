"""Gets machine code for a function: from the cache, or from a compiler in a child process."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from types import FunctionType
from typing import NamedTuple

from .cache import Compiled, cache_path, read_cached, read_entry, write_entry
from .fingerprint import Fingerprint
from .machine import Entry, load_object
from .struct import Shape, is_users


class BuildJob(NamedTuple):
    """What the compiler's process is given."""

    path: Path | None  # in the cache; None for code that reaches a value with no digest
    fingerprint: str
    packed: bytes  # the function and the shape of its arguments


class Build:
    """The machine code of one function for one set of argument shapes, once there is any."""

    def __init__(self, function: FunctionType, arguments: Shape, fingerprint: Fingerprint) -> None:
        self.entry: Entry | None = None
        self.failure: str | None = None
        self.finished = threading.Event()
        self.fingerprint = fingerprint
        self._function, self._arguments = function, arguments
        self._starting = threading.Lock()
        if os.environ.get("ANYPLY_UNCOMPILED", "") not in ("", "0"):
            self.finished.set()
        else:
            self._look_in_cache()

    def _look_in_cache(self) -> None:
        if cached := self.cached():
            self.load(cached)

    def _path(self, fingerprint: Fingerprint, more: str = "") -> Path | None:
        name = self._function.__name__.strip("<>")
        return None if fingerprint.opaque else cache_path(name, fingerprint.text + more)

    def cached(self) -> Compiled | None:
        return read_cached(self._path(self.fingerprint))

    def claim(self) -> bool:
        """Whether it falls to the caller to compile this: that is neither done nor under way."""
        return not self.finished.is_set() and self._starting.acquire(blocking=False)

    def release(self) -> None:
        self._starting.release()

    def job(self) -> BuildJob:
        from .packing import pack

        # Anew, since a list that the code reaches may have grown while it ran uncompiled.
        now = Fingerprint(self._function, self._arguments)
        return BuildJob(
            self._path(now), now.text, pack((self._function, self._arguments), now.names)
        )

    def load(self, compiled: Compiled) -> None:
        try:
            self.entry = load_object(*compiled)
        except (OSError, RuntimeError) as error:
            self.failure = str(error)
        self.finished.set()

    def fail(self, error: Exception) -> None:
        self.failure = str(error) or type(error).__name__
        self.finished.set()


class Verdict(Build):
    """Whether a user's code means the same compiled as in Python. It has a `failure` if not.

    The function is a probe. `compare` runs its machine code, and names a method that differs, for
    `explain` to put in words. The answer is cached for the code and these `values`.
    """

    def __init__(
        self,
        function: FunctionType,
        arguments: Shape,
        fingerprint: Fingerprint,
        values: str,
        compare: Callable[[Entry], str],
        explain: Callable[[str], str],
    ) -> None:
        self._values, self._compare, self._explain = values, compare, explain
        super().__init__(function, arguments, fingerprint)

    @property
    def _answer_path(self) -> Path | None:
        return self._path(self.fingerprint, f"verdict on {self._values}")

    def _look_in_cache(self) -> None:
        if (method := read_entry(self._answer_path)) is not None:
            self._conclude(method.decode())

    def load(self, compiled: Compiled) -> None:
        try:
            method = self._compare(load_object(*compiled))
        except Exception as error:
            self.fail(error)
        else:
            write_entry(self._answer_path, method.encode())
            self._conclude(method)

    def _conclude(self, method: str) -> None:
        self.failure = self._explain(method) if method else None
        self.finished.set()


Needs = Sequence[Build]  # all that one call needs, which is of no use once a part has failed


def failure_of(needs: Needs) -> str | None:
    return next((build.failure for build in needs if build.failure), None)


def is_settled(needs: Needs) -> bool:
    return bool(failure_of(needs)) or all(build.finished.is_set() for build in needs)


def start(wanted: Sequence[Needs]) -> None:
    """Compile in the background, in one process, which types what they have in common once."""
    if claimed := [build for build in _still_needed(wanted) if build.claim()]:
        arguments = claimed, wanted
        threading.Thread(target=_compile, args=arguments, name="compiler", daemon=True).start()


def _still_needed(wanted: Sequence[Needs]) -> Iterable[Build]:
    return dict.fromkeys(build for needs in wanted if not failure_of(needs) for build in needs)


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
            jobs = {build: job for build, job in jobs.items() if not build.finished.is_set()}
    except KeyboardInterrupt:  # no fault of the code, and a notebook will ask for it again
        pass
    finally:
        for build in claimed:
            build.release()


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
        waiting.pop(0).load(Compiled.from_bytes(base64.b64decode(line)))
    if waiting:
        reason = child.stderr.decode(errors="replace").strip()
        if child.returncode == -signal.SIGINT or "KeyboardInterrupt" in reason:
            raise KeyboardInterrupt
        waiting[0].fail(RuntimeError(reason or f"the compiler ended with code {child.returncode}"))


def _classes_of(shape: Shape) -> Iterator[type]:
    if isinstance(shape.detail, type):
        yield shape.detail
    for part in shape.parts:
        yield from _classes_of(part)


_builds: dict[tuple[object, ...], Build] = {}
_looking_up = threading.Lock()


def build_for(
    function: FunctionType,
    arguments: Shape,
    make: Callable[[FunctionType, Shape, Fingerprint], Build] = Build,
    values: str | None = None,
) -> Build:
    """One for the whole process. In a notebook, a user's helper may change under their class."""
    key: tuple[object, ...] = function, arguments, values
    fingerprint = None
    if any(map(is_users, _classes_of(arguments))):
        fingerprint = Fingerprint(function, arguments)
        key += (fingerprint.key,)
    with _looking_up:
        if key not in _builds:
            fingerprint = fingerprint or Fingerprint(function, arguments)
            _builds[key] = make(function, arguments, fingerprint)
        return _builds[key]
