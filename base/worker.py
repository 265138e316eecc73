"""A child process of our own, which answers messages and ends with its parent."""

import contextlib
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterator
from typing import IO, TypeAlias

from .bootstrap import child_command
from .process_tree import ProcessTree
from .stdin import take_stdin

Replies: TypeAlias = queue.SimpleQueue[tuple["Worker", bytes | None]]  # None says that it died

# With a fixed hash seed, users' code goes through a set of texts in the same order in each worker.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}


def _write_message(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(8) + message)
    stream.flush()


def _read_messages(stream: IO[bytes]) -> Iterator[bytes]:
    while len(header := stream.read(8)) == 8:
        size = int.from_bytes(header)
        if len(message := stream.read(size)) < size:
            return
        yield message


class Worker:
    def __init__(self, module: str, replies: Replies) -> None:
        """The process runs the module's `main`, which calls `connect_to_parent`."""
        self._tree = ProcessTree(child_command(module), env={**_ENVIRONMENT, **os.environ})
        self.process = self._tree.root
        self.has_task = False
        threading.Thread(target=self._read_replies, args=(replies,), daemon=True).start()

    def _read_replies(self, replies: Replies) -> None:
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


def connect_to_parent(on_message: Callable[[bytes], None]) -> Callable[[bytes], None]:
    """In the child. `on_message` is called on another thread. Returns the function that replies.

    The pipes move off stdin and stdout, which users' code may use.
    """
    inbound, outbound = os.fdopen(take_stdin(), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr  # which writes each line at once, so a kill loses none

    def listen() -> None:
        for message in _read_messages(inbound):
            on_message(message)
        os._exit(0)  # the parent is gone, and a job may be deep in a search

    def reply(message: bytes) -> None:
        try:
            _write_message(outbound, message)
        except OSError:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    return reply
