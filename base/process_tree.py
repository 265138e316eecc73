"""A child process and its descendants, which are killed when we exit, even by SIGKILL.

The whole tree counts, since engines are often started by a wrapper script. It has its own process
group, so that Ctrl-C in the terminal does not look like an engine crash.
"""

import contextlib
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any

from . import watchdog

_Started = tuple["subprocess.Popen[bytes]", Callable[[], None]]  # and how to kill its tree


class ProcessTree:
    def __init__(self, command: Sequence[str], **options: Any) -> None:
        """Takes `Popen`'s options and raises its errors. Standard input and output are pipes."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.root, self._kill = _start(command, pipes | options)
        self._is_killed = False

    def kill(self) -> int:
        """End whatever still runs, and return the root's exit code."""
        if not self._is_killed:  # only once: the system may reuse its id or handle
            self._is_killed = True
            self._kill()
            self.root.kill()
        return self.root.wait()


if sys.platform == "win32":
    from .windows_job import CREATE_SUSPENDED, JobObject

    def _start(command: Sequence[str], options: dict[str, Any]) -> _Started:
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | CREATE_SUSPENDED
        with contextlib.ExitStack() as on_error:
            job = on_error.enter_context(contextlib.closing(JobObject()))
            root = subprocess.Popen(command, creationflags=flags, **options)
            on_error.callback(root.kill)
            job.adopt(root.pid)
            on_error.pop_all()
        return root, job.close

else:

    class _Watchdog:
        """Its process runs for as long as there is a tree to watch."""

        def __init__(self) -> None:
            self._lock, self._users = threading.RLock(), 0

        def acquire(self) -> None:
            with self._lock:
                if not self._users:
                    self._process = subprocess.Popen(
                        [sys.executable, "-I", "-S", watchdog.__file__],
                        stdin=subprocess.PIPE,
                        stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL,
                        bufsize=0,
                        start_new_session=True,
                    )
                self._users += 1

        def notify(self, line: str) -> None:
            assert self._process.stdin
            with contextlib.suppress(OSError):
                self._process.stdin.write(line.encode() + b"\n")

        def release(self) -> None:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._process.kill()
                    self._process.communicate()

    _watchdog = _Watchdog()

    def _start(command: Sequence[str], options: dict[str, Any]) -> _Started:
        _watchdog.acquire()  # first, to shorten the time for which the child is unwatched
        try:
            root = subprocess.Popen(command, start_new_session=True, **options)
        except BaseException:
            _watchdog.release()
            raise
        _watchdog.notify(f"+{root.pid}")

        def kill() -> None:
            watchdog.kill_group(root.pid)
            _watchdog.notify(f"-{root.pid}")
            _watchdog.release()

        return root, kill
