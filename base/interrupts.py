"""Lets Ctrl-C end a long compiled call."""

import functools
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
    from concurrent.futures import wait

    future = _executor().submit(work)
    try:
        while not wait([future], _POLL_SECONDS).done:
            pass
    finally:
        while not future.done():
            halt()  # again and again, in case the work had not begun
            wait([future], _POLL_SECONDS)
    return future.result()


@functools.cache
def _executor() -> "Executor":
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1, "interruptible")
