"""Gets machine code for a function: from the cache, or from a compiler in a child process."""

import os
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from types import FunctionType

from .cache import Compiled, cache_path, read_cached
from .fingerprint import class_digest, fingerprint
from .machine import Entry, load_object
from .struct import Shape

_POLL_SECONDS = 0.5


class Build:
    """The machine code of one function for one set of argument shapes, once there is any."""

    def __init__(self, function: FunctionType, arguments: Shape) -> None:
        self.entry: Entry | None = None
        self.failure: str | None = None
        self.finished = threading.Event()
        self._function, self._arguments = function, arguments
        self._starting = threading.Lock()
        self._fingerprint = fingerprint(function, arguments)
        self._path = cache_path(function.__name__.strip("<>"), self._fingerprint)
        if os.environ.get("ANYPLY_UNCOMPILED", "") not in ("", "0"):
            self.finished.set()
        elif cached := read_cached(self._path):
            self.load(cached)

    def claim(self) -> bool:
        """Whether it falls to the caller to compile this: that is neither done nor under way."""
        return not self.finished.is_set() and self._starting.acquire(blocking=False)

    def wait(self, seconds: float) -> bool:
        """Whether it has finished. An interrupted compiler is started again."""
        deadline = time.monotonic() + seconds
        while True:
            start([self])
            left = deadline - time.monotonic()
            if self.finished.wait(min(left, _POLL_SECONDS)) or left <= _POLL_SECONDS:
                return self.finished.is_set()

    def job(self) -> tuple[Path, str, bytes]:
        import cloudpickle

        for name in {it.__module__ for it in (self._function, *_classes_of(self._arguments))}:
            if name in sys.modules and not _is_importable(name):
                cloudpickle.register_pickle_by_value(sys.modules[name])
        return self._path, self._fingerprint, cloudpickle.dumps((self._function, self._arguments))

    def load(self, compiled: Compiled) -> None:
        try:
            self.entry = load_object(*compiled)
        except (OSError, RuntimeError) as error:
            self.failure = str(error)
        self.finished.set()

    def fail(self, error: Exception) -> None:
        self.failure = str(error) or type(error).__name__
        self.finished.set()

    def release(self) -> None:
        self._starting.release()


def start(builds: Iterable[Build]) -> None:
    """Compile in the background, in one process, which types what they have in common once."""
    if claimed := [build for build in builds if build.claim()]:
        threading.Thread(target=_compile, args=[claimed], name="compiler", daemon=True).start()


def _compile(builds: list[Build]) -> None:
    """Whatever goes wrong, the uncompiled code still plays."""
    jobs = {}
    for build in builds:
        try:
            jobs[build] = build.job()
        except Exception as error:
            build.fail(error)
    while jobs:
        try:
            _run_child(jobs)
        except KeyboardInterrupt:  # no fault of the code, and a notebook will ask for it again
            for build in jobs:
                build.release()
            return
        except Exception as error:
            (build := next(iter(jobs))).fail(error)
            del jobs[build]


def _run_child(jobs: dict[Build, tuple[Path, str, bytes]]) -> None:
    """Takes each job that succeeds out of `jobs`, and raises at the first that fails."""
    import base64
    import pickle
    import signal
    import subprocess

    from ..base.bootstrap import child_command

    child = subprocess.run(
        child_command("anyply.jit.compiler.child"),
        input=pickle.dumps((sys.path, list(jobs.values()))),
        capture_output=True,
        check=False,
    )
    for build, line in zip(list(jobs), child.stdout.split(b"\n")[:-1], strict=False):
        if not (compiled := Compiled.from_bytes(base64.b64decode(line))):
            break
        build.load(compiled)
        del jobs[build]
    if jobs:
        reason = child.stderr.decode(errors="replace").strip()
        if child.returncode == -signal.SIGINT or "KeyboardInterrupt" in reason:
            raise KeyboardInterrupt
        raise RuntimeError(reason or f"the compiler ended with code {child.returncode}")


def _classes_of(shape: Shape) -> Iterator[type]:
    if isinstance(shape.detail, type):
        yield shape.detail
    for part in shape.parts:
        yield from _classes_of(part)


def _is_importable(module: str) -> bool:
    top = module.partition(".")[0]
    return top in ("anyply", "builtins") or PathFinder.find_spec(top) is not None


_builds: dict[tuple[object, ...], Build] = {}
_looking_up = threading.Lock()


def build_for(function: FunctionType, arguments: Shape) -> Build:
    key = function, arguments, *map(class_digest, dict.fromkeys(_classes_of(arguments)))
    with _looking_up:
        if key not in _builds:
            _builds[key] = Build(function, arguments)
        return _builds[key]
