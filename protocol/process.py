"""An external engine's process. Threads serve its pipes, so it can never block us."""

import contextlib
import queue
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import IO

from ..base.errors import InputError, brief
from ..base.process_tree import ProcessTree

Log = Callable[[str, str], None]  # a mark (> to the engine, < from it, ! its stderr) and a line

_MAX_LINE = 1 << 20
_MAX_UNREAD_LINES = 1000
_SECONDS_TO_QUIT = 1.0


class EngineError(Exception):
    """The engine forfeits its game. The message completes a sentence: `white crashed`."""

    kind = "protocol error"


class EngineCrashError(EngineError):
    kind = "crash"


class EngineMoveError(EngineError):
    kind = "illegal move"


class EngineTimeoutError(EngineError):
    kind = "time"


class Process:
    def __init__(self, command: Sequence[str], folder: str | None, log: Log | None) -> None:
        self._log = log or (lambda mark, line: None)
        self._outgoing: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._incoming: queue.Queue[str | None] = queue.Queue(_MAX_UNREAD_LINES)
        self._last_stderr_line = ""
        self._is_ended = False
        try:
            self._tree = ProcessTree(command, stderr=subprocess.PIPE, cwd=folder)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(f"cannot start {brief(command[0], 200)}: {cause}") from None
        self._process = self._tree.root
        self._threads = [
            threading.Thread(target=work, daemon=True)
            for work in (self._write, self._read, self._read_stderr)
        ]
        for thread in self._threads:
            thread.start()

    def send(self, line: str) -> None:
        self._log(">", line)
        self._outgoing.put(line)

    def receive(self, deadline: float) -> str:
        """The next line, stripped, and blank ones too. `deadline` is on `time.monotonic`."""
        while (left := deadline - time.monotonic()) > 0:
            try:
                line = self._incoming.get(timeout=min(left, 0.5))
            except queue.Empty:
                if self._process.poll() is None:
                    continue
                line = None  # a child of the dead engine holds the pipe open
            if line is None:
                raise EngineCrashError(self._describe_end())
            return line
        raise EngineTimeoutError("did not answer in time")

    def end(self, gracefully: bool) -> None:
        """Kill the engine. If `gracefully`, it first gets `quit` and a moment to exit by itself."""
        if gracefully:
            self.send("quit")
        self._outgoing.put(None)
        self._is_ended = True
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_QUIT if gracefully else 0)
        finally:
            self._tree.kill()
        for thread in self._threads:
            thread.join(1)

    def _describe_end(self) -> str:
        try:
            code = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return "closed its output"
        self._threads[-1].join(1)
        how = f"signal {-code}" if code < 0 else f"exit code {code}"
        last_line = brief(self._last_stderr_line, 200)
        return f"crashed ({how}): {last_line}" if last_line else f"crashed ({how})"

    def _write(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as stream:
            for line in iter(self._outgoing.get, None):
                stream.write(line.encode(errors="surrogateescape") + b"\n")
                stream.flush()

    def _read(self) -> None:
        for line in _lines(self._process.stdout):
            self._log("<", line)
            self._enqueue(line)
        self._enqueue(None)

    def _enqueue(self, line: str | None) -> None:
        while not self._is_ended:
            with contextlib.suppress(queue.Full):
                return self._incoming.put(line, timeout=0.1)

    def _read_stderr(self) -> None:
        for line in _lines(self._process.stderr):
            self._log("!", line)
            self._last_stderr_line = line or self._last_stderr_line


def _lines(stream: IO[bytes] | None) -> Iterator[str]:
    assert stream
    with stream:
        while line := stream.readline(_MAX_LINE):
            yield line.decode("utf-8-sig", "replace").strip()
