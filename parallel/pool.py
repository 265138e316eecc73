"""Worker processes on this machine.

Unlike those of `concurrent.futures`, they end with their parent however it dies, are replaced one
by one, and do not run the caller's script again.
"""

import collections
import contextlib
import os
import pickle
import queue
import threading
import traceback
from collections.abc import Generator, Iterator
from typing import IO, Any

import cloudpickle

from ..base.bootstrap import child_command
from ..base.process_tree import ProcessTree
from ..base.stdin import take_stdin
from .jobs import ATTEMPTS, Task, WorkerError, Workers, release

_TASK, _JOB, _RELEASE = b"T", b"J", b"R"
_SECONDS_TO_RELEASE = 10


def _write(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(8) + message)
    stream.flush()


def _messages(stream: IO[bytes]) -> Iterator[bytes]:
    while len(header := stream.read(8)) == 8:
        size = int.from_bytes(header)
        if len(message := stream.read(size)) < size:
            return
        yield message


class _Worker:
    def __init__(self, replies: "queue.SimpleQueue[tuple[_Worker, bytes | None]]") -> None:
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
        self._tree = ProcessTree(child_command(__name__), env=environment)
        self.process = self._tree.root
        self.has_task = False
        threading.Thread(target=self._listen, args=(replies,), daemon=True).start()

    def _listen(self, replies: "queue.SimpleQueue[tuple[_Worker, bytes | None]]") -> None:
        assert self.process.stdout
        with self.process.stdout as stream:
            for message in _messages(stream):
                replies.put((self, message))
        replies.put((self, None))

    def send(self, message: bytes) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError):  # the listener reports a death
            _write(self.process.stdin, message)

    def end(self) -> int:
        assert self.process.stdin
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        return self._tree.kill()  # it may have started a compiler


class Pool(Workers):
    def __init__(self, count: int) -> None:
        """Processes start as there is work for them."""
        self.count = count
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, Any] = {}
        self._replies: queue.SimpleQueue[tuple[_Worker, bytes | None]] = queue.SimpleQueue()

    def _run(
        self, function: Task, context: Any, jobs: Iterator[tuple[int, Any]]
    ) -> Generator[tuple[int, Any], None, None]:
        task = _TASK + cloudpickle.dumps((function, context))
        deaths = collections.Counter[int]()
        try:
            while len(self._busy) < self.count and (job := next(jobs, None)):
                self._assign(task, job)
            while self._busy:
                worker, job, reply = self._next_reply()
                if reply is None:
                    deaths[job[0]] += 1
                    if deaths[job[0]] == ATTEMPTS:
                        code = worker.process.returncode
                        raise WorkerError(f"{ATTEMPTS} workers died on one job (code {code})")
                    self._assign(task, job)
                    continue
                result, error = pickle.loads(reply)
                if error:
                    raise error
                if following := next(jobs, None):
                    self._assign(task, following)
                yield job[0], result
        finally:
            self._finish()

    def _assign(self, task: bytes, job: tuple[int, Any]) -> None:
        worker = self._idle.pop() if self._idle else _Worker(self._replies)
        self._busy[worker] = job
        if not worker.has_task:
            worker.send(task)
            worker.has_task = True
        worker.send(_JOB + cloudpickle.dumps(job[1]))

    def _next_reply(self, timeout: float | None = None) -> tuple[_Worker, Any, bytes | None]:
        """A worker that is busy no more, its job, and its reply, or None if it died."""
        while True:
            try:
                # Windows does not let Ctrl-C break into a wait that has no end.
                worker, reply = self._replies.get(timeout=timeout or 1)
            except queue.Empty:
                if timeout:
                    raise
                continue
            if reply is None:
                worker.end()
                self._idle = [other for other in self._idle if other is not worker]
            if worker in self._busy:
                self._idle += [worker] * (reply is not None)
                return worker, self._busy.pop(worker), reply

    def _finish(self) -> None:
        """Nobody wants the jobs that still run. The other workers let go of their contexts."""
        self._end_busy()
        for worker in [worker for worker in self._idle if worker.has_task]:
            self._idle.remove(worker)
            self._busy[worker], worker.has_task = None, False
            worker.send(_RELEASE)
        with contextlib.suppress(queue.Empty):
            while self._busy:
                self._next_reply(_SECONDS_TO_RELEASE)
        self._end_busy()

    def _end_busy(self) -> None:
        while self._busy:
            self._busy.popitem()[0].end()

    def close(self) -> None:
        self._end_busy()
        while self._idle:
            self._idle.pop().end()


def main() -> None:
    """A worker's loop. Whatever a job prints or reads must stay out of the pipes."""
    inbound, outbound = os.fdopen(take_stdin(), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        for message in _messages(inbound):
            messages.put(message)
        os._exit(0)  # the parent is gone, and a job may be deep in a search

    threading.Thread(target=listen, daemon=True).start()
    packed, task = b"", None
    while True:
        message = messages.get()
        if message.startswith(_TASK):
            packed = message[1:]
            continue
        try:
            if message == _RELEASE:
                finished, task, result = task, None, None
                release(finished and finished[1])
            else:
                task = task or pickle.loads(packed)
                result = task[0](task[1], pickle.loads(message[1:]))
            reply = cloudpickle.dumps((result, None))
        except Exception as error:
            error.add_note(f"In the worker:\n{traceback.format_exc()}")
            reply = cloudpickle.dumps((None, error))
        try:
            _write(outbound, reply)
        except OSError:
            os._exit(0)
