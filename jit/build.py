"""Gets machine code for a function: from the cache, or from a compiler in a child process."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from importlib.machinery import PathFinder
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
            self._load(cached)

    def start(self) -> None:
        """Compile in the background, unless that is done or under way."""
        if not self.finished.is_set() and self._starting.acquire(blocking=False):
            threading.Thread(target=self._compile, name="compiler", daemon=True).start()

    def wait(self, seconds: float) -> bool:
        """Whether it has finished. An interrupted compiler is started again."""
        deadline = time.monotonic() + seconds
        while True:
            self.start()
            left = deadline - time.monotonic()
            if self.finished.wait(min(left, _POLL_SECONDS)) or left <= _POLL_SECONDS:
                return self.finished.is_set()

    def _compile(self) -> None:
        try:
            self._load(self._run_child())
        except KeyboardInterrupt:  # no fault of the code, and a notebook will ask for it again
            self._starting.release()
        except Exception as error:  # whatever went wrong, the uncompiled code still plays
            self.failure = str(error) or type(error).__name__
            self.finished.set()

    def _run_child(self) -> Compiled:
        import pickle
        import signal
        import subprocess

        import cloudpickle

        from ..base.bootstrap import child_command

        for name in {it.__module__ for it in (self._function, *_classes_of(self._arguments))}:
            if name in sys.modules and not _is_importable(name):
                cloudpickle.register_pickle_by_value(sys.modules[name])
        job = cloudpickle.dumps((self._function, self._arguments))
        child = subprocess.run(
            child_command("anyply.jit.compiler.child"),
            input=pickle.dumps((sys.path, self._path, self._fingerprint, job)),
            capture_output=True,
            check=False,
        )
        if compiled := Compiled.from_bytes(child.stdout):
            return compiled
        reason = child.stderr.decode(errors="replace").strip()
        if child.returncode == -signal.SIGINT or "KeyboardInterrupt" in reason:
            raise KeyboardInterrupt
        raise RuntimeError(reason or f"the compiler ended with code {child.returncode}")

    def _load(self, compiled: Compiled) -> None:
        try:
            self.entry = load_object(*compiled)
        except (OSError, RuntimeError) as error:
            self.failure = str(error)
        self.finished.set()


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
