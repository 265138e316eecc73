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
from typing import IO, Any

import cloudpickle

from ...base.bootstrap import child_command
from ...base.errors import InputError
from ...base.process_tree import ProcessTree
from ...base.stdin import take_stdin
from ...jit.faults import users_fault
from ...jit.packing import pack
from .jobs import Numbered, NumberedResults, Task, WorkerError, Workers

_TASK, _JOB, _RELEASE = b"T", b"J", b"R"
_SECONDS_TO_RELEASE = 10
_SECONDS_KEPT = 60
_MAX_ATTEMPTS = 3  # after killing this many workers, the job itself is taken to be at fault

_Replies = queue.SimpleQueue[tuple["_Worker", bytes | None]]  # None says that the worker died


def _write_message(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(8) + message)
    stream.flush()


def _read_messages(stream: IO[bytes]) -> Iterator[bytes]:
    while len(header := stream.read(8)) == 8:
        size = int.from_bytes(header)
        if len(message := stream.read(size)) < size:
            return
        yield message


class _Worker:
    def __init__(self, replies: _Replies) -> None:
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
        self._tree = ProcessTree(child_command(__name__), env=environment)
        self.process = self._tree.root
        self.has_task = False
        threading.Thread(target=self._read_replies, args=(replies,), daemon=True).start()

    def _read_replies(self, replies: _Replies) -> None:
        assert self.process.stdout
        with self.process.stdout as stream:
            for message in _read_messages(stream):
                replies.put((self, message))
        replies.put((self, None))

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    def send(self, message: bytes) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError):  # if it died, `_read_replies` says so
            _write_message(self.process.stdin, message)

    def kill(self) -> int:
        assert self.process.stdin
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        return self._tree.kill()  # the whole tree, since it may have started a compiler


class Pool(Workers):
    def __init__(self, count: int) -> None:
        """Processes are started on demand."""
        self.count = count
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, Any] = {}
        self._replies: _Replies = queue.SimpleQueue()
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

    def _run(self, task: Task, jobs: Iterator[Numbered]) -> NumberedResults:
        packed = _TASK + pack(task)
        deaths = collections.Counter[int]()
        try:
            while len(self._busy) < self.count and (job := next(jobs, None)):
                self._assign(packed, job)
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
                if following := next(jobs, None):
                    self._assign(packed, following)
                yield Numbered(job.number, result)
        finally:
            self._end_run()

    def _assign(self, task: bytes, job: Numbered) -> None:
        worker = self._idle.pop() if self._idle else _Worker(self._replies)
        self._busy[worker] = job
        if not worker.has_task:
            worker.send(task)
            worker.has_task = True
        worker.send(_JOB + cloudpickle.dumps(job.value))

    def _next_reply(self, timeout: float | None = None) -> tuple[_Worker, Any, bytes | None]:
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
    """A worker's main loop. It moves the pipes off stdin and stdout, which a job may use."""
    inbound, outbound = os.fdopen(take_stdin(), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        for message in _read_messages(inbound):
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
        try:
            _write_message(outbound, reply)
        except OSError:
            os._exit(0)
