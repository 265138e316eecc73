"""Lets Ctrl-C end a long compiled call."""

import contextlib
import functools
import queue
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
_POLL_SECONDS = 0.1  # on Windows, Ctrl-C does not end a wait


def interruptibly(work: Callable[[], T], halt: Callable[[], None]) -> T:
    """Returns `work()`. On Ctrl-C, it calls `halt`, which must make the work return soon.

    Python handles a signal only on the main thread, and never inside a foreign call. So the work
    goes to another thread, which costs some tens of microseconds.
    """
    if threading.current_thread() is not threading.main_thread():
        return work()
    # We never wait on the future: Ctrl-C could leave its lock taken, and both threads stuck.
    results: list[T] = []
    errors: list[BaseException] = []
    ended: queue.SimpleQueue[None] = queue.SimpleQueue()

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        ended.put(None)

    def wait() -> None:
        with contextlib.suppress(queue.Empty):
            ended.get(timeout=_POLL_SECONDS)

    _executor().submit(run)
    try:
        while not (results or errors):
            wait()
    finally:
        while not (results or errors):
            halt()  # again and again, in case the work had not begun
            wait()
    if errors:
        raise errors.pop()
    return results.pop()


@functools.cache
def _executor() -> "Executor":
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1, "interruptible")
