"""A child process and its descendants, which are killed when we exit, even by SIGKILL.

The whole tree counts, since engines are often started by a wrapper script. It has its own process
group, so that Ctrl-C in the terminal does not look like an engine crash.
"""

import contextlib
import functools
import subprocess
import sys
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
    from .windows_job import CREATE_SUSPENDED, Job

    def _start(command: Sequence[str], options: dict[str, Any]) -> _Started:
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | CREATE_SUSPENDED
        with contextlib.ExitStack() as on_error:
            job = on_error.enter_context(contextlib.closing(Job()))
            root = subprocess.Popen(command, creationflags=flags, **options)
            on_error.callback(root.kill)
            job.adopt(root.pid)
            on_error.pop_all()
        return root, job.close

else:

    def _start(command: Sequence[str], options: dict[str, Any]) -> _Started:
        _watchdog()  # first, to shorten the time for which the child is unwatched
        root = subprocess.Popen(command, start_new_session=True, **options)
        _notify_watchdog(f"+{root.pid}")

        def kill() -> None:
            watchdog.kill_group(root.pid)
            _notify_watchdog(f"-{root.pid}")

        return root, kill

    @functools.cache
    def _watchdog() -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-I", "-S", watchdog.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def _notify_watchdog(line: str) -> None:
        pipe = _watchdog().stdin
        assert pipe
        with contextlib.suppress(OSError):
            pipe.write(line.encode() + b"\n")
