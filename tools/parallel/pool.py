"""A pool of worker processes on this machine.

The libraries' pools do not suit long, resumable runs. With loky, which we tried, a killed parent
leaves its children running, and one dead worker breaks the whole executor. These workers die with
their parent, and a dead one is replaced while the others carry on. Unlike `multiprocessing`, they
do not import the caller's script again, so it needs no `__main__` guard.

A worker takes about a second to start, so a pool that ends well waits a while for the next call.
"""

import atexit
import collections
import contextlib
import os
import pickle
import queue
import sys
import threading
import traceback
from collections.abc import Iterator
from typing import Any

import cloudpickle

from ...base.errors import InputError
from ...base.worker import Replies, Worker, connect_to_parent
from ...jit.faults import users_fault
from ...jit.packing import pack
from .jobs import Numbered, NumberedResults, Task, WorkerError, Workers

_TASK, _JOB, _RELEASE = b"T", b"J", b"R"
_SECONDS_TO_RELEASE = 10
_SECONDS_KEPT = 60
_MAX_ATTEMPTS = 3  # after killing this many workers, the job itself is taken to be at fault


class Pool(Workers):
    def __init__(self, count: int) -> None:
        """Processes are started on demand."""
        self.count = count
        self._idle: list[Worker] = []
        self._busy: dict[Worker, Any] = {}
        self._replies: Replies = queue.SimpleQueue()
        self._inherited = _inherited()
        self._expiry: threading.Timer | None = None

    @classmethod
    def borrow(cls, count: int) -> "Pool":
        """The pool that an earlier call left, if its workers would start the same way now."""
        pool = _take_spare()
        if pool and pool._inherited == _inherited():
            pool.count = count
            while len(pool._idle) > count or not all(worker.is_alive for worker in pool._idle):
                pool._idle.pop().kill()
            return pool
        if pool:
            pool.close()
        return cls(count)

    def __exit__(self, error: object = None, *_: object) -> None:
        if error or self._busy or not self._idle or any(it.has_task for it in self._idle):
            self.close()
            return
        _close_spare()
        self._expiry = threading.Timer(_SECONDS_KEPT, _close_spare)
        self._expiry.daemon = True
        self._expiry.start()
        _spare.append(self)

    def _run(self, task: Task, jobs: Iterator[Numbered | None]) -> NumberedResults:
        try:
            yield from self._results(_TASK + pack(task), jobs)
        finally:
            self._end_run()

    def _results(self, packed: bytes, jobs: Iterator[Numbered | None]) -> NumberedResults:
        deaths = collections.Counter[int]()

        def assign_more() -> None:
            while len(self._busy) < self.count and (job := next(jobs, None)):
                self._assign(packed, job)

        assign_more()
        while self._busy:
            worker, job, reply = self._next_reply()
            if reply is None:
                deaths[job.number] += 1
                if deaths[job.number] == _MAX_ATTEMPTS:
                    code = worker.process.returncode
                    raise WorkerError(f"{_MAX_ATTEMPTS} workers died on one job (code {code})")
                self._assign(packed, job)
                continue
            result, error = pickle.loads(reply)
            if error:
                raise error
            assign_more()
            yield Numbered(job.number, result)
            assign_more()  # those that have waited for this result

    def _assign(self, task: bytes, job: Numbered) -> None:
        worker = self._idle.pop() if self._idle else Worker(__name__, self._replies)
        self._busy[worker] = job
        if not worker.has_task:
            worker.send(task)
            worker.has_task = True
        worker.send(_JOB + cloudpickle.dumps(job.value))

    def _next_reply(self, timeout: float | None = None) -> tuple[Worker, Any, bytes | None]:
        """Wait for a busy worker. Returns it, its job, and its reply, which is None if it died."""
        while True:
            try:
                # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
                worker, reply = self._replies.get(timeout=timeout or 1)
            except queue.Empty:
                if timeout:
                    raise
                continue
            if reply is None:
                worker.kill()
                self._idle = [other for other in self._idle if other is not worker]
            if worker in self._busy:
                if reply is not None:
                    self._idle.append(worker)
                return worker, self._busy.pop(worker), reply

    def _end_run(self) -> None:
        """Kill the workers that are still busy, and have the others close their contexts."""
        self._kill_busy()
        for worker in [worker for worker in self._idle if worker.has_task]:
            self._idle.remove(worker)
            self._busy[worker], worker.has_task = None, False
            worker.send(_RELEASE)
        with contextlib.suppress(queue.Empty):
            while self._busy:
                self._next_reply(_SECONDS_TO_RELEASE)
        self._kill_busy()

    def _kill_busy(self) -> None:
        while self._busy:
            self._busy.popitem()[0].kill()

    def close(self) -> None:
        self._kill_busy()
        while self._idle:
            self._idle.pop().kill()


class RemoteTask:
    """Stands for a packed `Task`, which it keeps in a worker process of its own."""

    def __init__(self, packed: bytes) -> None:
        self._packed, self._pool = _TASK + packed, Pool(1)

    def run(self, job: Any) -> Any:
        [finished] = self._pool._results(self._packed, iter([Numbered(0, job)]))
        return finished.value

    def close(self) -> None:
        self._pool._end_run()
        self._pool.close()


def _inherited() -> object:
    return os.getcwd(), list(sys.path), dict(os.environ)


_spare: list[Pool] = []


def _take_spare() -> Pool | None:
    try:
        pool = _spare.pop()  # in one step, since the timer's thread may do so too
    except IndexError:
        return None
    assert pool._expiry
    pool._expiry.cancel()
    return pool


@atexit.register
def _close_spare() -> None:
    if pool := _take_spare():
        pool.close()


if hasattr(os, "register_at_fork"):  # a forked copy of us must leave our workers alone
    os.register_at_fork(after_in_child=_spare.clear)


def main() -> None:
    """A worker's main loop."""
    messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    send = connect_to_parent(messages.put)
    packed, task = b"", None
    while True:
        message = messages.get()
        if message.startswith(_TASK):
            packed = message[1:]
            continue
        try:
            if message == _RELEASE:
                finished, task, result = task, None, None
                if finished:
                    finished.close()
            else:
                task = task or pickle.loads(packed)
                result = task.run(pickle.loads(message[1:]))
            reply = cloudpickle.dumps((result, None))
        except Exception as raised:
            error = users_fault(raised)  # its traceback does not survive pickling
            if not isinstance(error, InputError):  # whose message says it all
                error.add_note(f"In the worker:\n{traceback.format_exc()}")
            reply = cloudpickle.dumps((None, error))
        send(reply)
