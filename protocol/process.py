"""An external engine's process. No read or write of its pipes can block us past a deadline."""

import collections
import contextlib
import os
import queue
import select
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from typing import IO

from ..base.errors import InputError, brief
from ..base.process_tree import ProcessTree

Log = Callable[[str, str], None]  # a mark (> to the engine, < from it, ! its stderr) and a line

_MAX_LINE = 1 << 20
_READ_SIZE, _MAX_UNREAD_CHUNKS = 1 << 16, 1000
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


class _PolledPipes:
    """Served by the caller's thread, since a change of thread costs more than a quick move."""

    def __init__(self, to_engine: IO[bytes], from_engine: IO[bytes]) -> None:
        self._to_engine, self._from_engine, self._unsent = to_engine, from_engine, b""
        os.set_blocking(to_engine.fileno(), False)
        self._poll = select.poll()
        self._poll.register(from_engine, select.POLLIN)

    def write(self, data: bytes) -> None:
        self._unsent += data
        try:
            self._unsent = self._unsent[os.write(self._to_engine.fileno(), self._unsent) :]
        except BlockingIOError:
            pass
        except OSError:  # it has died, which reading shows
            self._unsent = b""

    def read(self, seconds: float) -> bytes | None:
        """None if nothing has come, and empty at the end."""
        if self._unsent:
            self.write(b"")
            seconds = min(seconds, 0.001)
        if self._poll.poll(1000 * seconds):
            return os.read(self._from_engine.fileno(), _READ_SIZE)
        return None

    def end_input(self) -> None:
        self._to_engine.close()

    def close(self) -> None:
        self._from_engine.close()


class _ThreadedPipes:
    """For Windows, which cannot poll a pipe, and for an engine that prints while we are away."""

    def __init__(self, to_engine: IO[bytes], from_engine: IO[bytes]) -> None:
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._incoming: queue.Queue[bytes] = queue.Queue(_MAX_UNREAD_CHUNKS)
        self._is_ended = False
        self._threads = [_started(self._write, to_engine), _started(self._read, from_engine)]

    def write(self, data: bytes) -> None:
        self._outgoing.put(data)

    def read(self, seconds: float) -> bytes | None:
        try:
            return self._incoming.get(timeout=seconds)
        except queue.Empty:
            return None

    def end_input(self) -> None:
        self._outgoing.put(None)
        self._is_ended = True

    def close(self) -> None:
        for thread in self._threads:
            thread.join(1)

    def _write(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stream:
            for data in iter(self._outgoing.get, None):
                stream.write(data)
                stream.flush()

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            while data := os.read(stream.fileno(), _READ_SIZE):
                self._enqueue(data)
        self._enqueue(b"")

    def _enqueue(self, data: bytes) -> None:
        while not self._is_ended:
            with contextlib.suppress(queue.Full):
                return self._incoming.put(data, timeout=0.1)


def _started(work: Callable[[IO[bytes]], None], stream: IO[bytes]) -> threading.Thread:
    thread = threading.Thread(target=work, args=(stream,), daemon=True)
    thread.start()
    return thread


class Process:
    def __init__(
        self, command: Sequence[str], folder: str | None, log: Log | None, ponders: bool
    ) -> None:
        self._log, self._last_stderr_line = log, ""
        self._lines, self._partial_line = collections.deque[str](), b""
        try:
            self._tree = ProcessTree(command, stderr=subprocess.PIPE, cwd=folder)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(f"cannot start {brief(command[0], 200)}: {cause}") from None
        process = self._process = self._tree.root
        assert process.stdin and process.stdout and process.stderr
        kind = _PolledPipes if hasattr(select, "poll") and not ponders else _ThreadedPipes
        self._pipes = kind(process.stdin, process.stdout)
        self._stderr_reader = _started(self._read_stderr, process.stderr)

    def send(self, *lines: str) -> None:
        if self._log:
            for line in lines:
                self._log(">", line)
        self._pipes.write("\n".join([*lines, ""]).encode(errors="surrogateescape"))

    def receive(self, deadline: float) -> str:
        """The next line, stripped, and blank ones too. `deadline` is on `time.monotonic`."""
        while not self._lines:
            if (left := deadline - time.monotonic()) <= 0:
                raise EngineTimeoutError("did not answer in time")
            if data := self._pipes.read(min(left, 0.5)):
                self._take(data)
            elif data is not None or self._process.poll() is not None:
                # It has ended, though a child of it may hold the pipe open.
                if not self._partial_line:
                    raise EngineCrashError(self._describe_end())
                self._take(b"\n")
        return self._lines.popleft()

    def _take(self, data: bytes) -> None:
        *lines, self._partial_line = (self._partial_line + data).split(b"\n")
        if len(self._partial_line) >= _MAX_LINE:
            lines.append(self._partial_line)
            self._partial_line = b""
        for line in map(_decoded, lines):
            self._lines.append(line)
            if self._log:
                self._log("<", line)

    def end(self, gracefully: bool) -> None:
        """Kill the engine. If `gracefully`, it first gets `quit` and a moment to exit by itself."""
        if gracefully:
            self.send("quit")
        self._pipes.end_input()
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_QUIT if gracefully else 0)
        finally:
            self._tree.kill()
            self._pipes.close()
        self._stderr_reader.join(1)

    def _describe_end(self) -> str:
        try:
            code = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return "closed its output"
        self._stderr_reader.join(1)
        how = f"signal {-code}" if code < 0 else f"exit code {code}"
        last_line = brief(self._last_stderr_line, 200)
        return f"crashed ({how}): {last_line}" if last_line else f"crashed ({how})"

    def _read_stderr(self, stream: IO[bytes]) -> None:
        with stream:
            while data := stream.readline(_MAX_LINE):
                line = _decoded(data)
                if self._log:
                    self._log("!", line)
                self._last_stderr_line = line or self._last_stderr_line


def _decoded(line: bytes) -> str:
    return line.decode(errors="replace").removeprefix("\ufeff").strip()
