"""The `Workers` interface, and its simplest form, which runs jobs in this process."""

import contextlib
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, Self, TypeVar

C = TypeVar("C")
J = TypeVar("J")
R = TypeVar("R")

Task = Callable[[Any, Any], Any]
ATTEMPTS = 3  # a job that kills so many workers is itself at fault


class WorkerError(OSError):
    """Workers keep dying, or cannot be reached."""


class Workers(ABC):
    count: int  # how many jobs run at once

    def map(
        self, function: Callable[[C, J], R], context: C, jobs: Iterable[J], ordered: bool = False
    ) -> Generator[R, None, None]:
        """`function(context, job)` for each job, as they finish or, if `ordered`, in order.

        Jobs are drawn as workers come free, so there may be no end of them. `context` is sent to
        each worker once, and each has its own copy, on which it may cache what is costly to build.
        If that has a method `close`, it is called at the end. A job's exception is raised here.
        """
        early: dict[int, R] = {}
        due = 0
        with contextlib.closing(self._run(function, context, enumerate(jobs))) as results:
            for number, result in results:
                early[number if ordered else due] = result
                while due in early:
                    yield early.pop(due)
                    due += 1

    @abstractmethod
    def _run(
        self, function: Task, context: Any, jobs: Iterator[tuple[int, Any]]
    ) -> Generator[tuple[int, Any], None, None]:
        """Each job's number with its result."""

    def close(self) -> None:  # noqa: B027 - there may be nothing to let go of
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class InProcess(Workers):
    count = 1

    def _run(
        self, function: Task, context: Any, jobs: Iterator[tuple[int, Any]]
    ) -> Generator[tuple[int, Any], None, None]:
        try:
            for number, job in jobs:
                yield number, function(context, job)
        finally:
            release(context)


def release(context: object) -> None:
    if close := getattr(context, "close", None):
        close()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
