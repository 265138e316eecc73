"""The `Workers` interface, and its simplest form, which runs jobs in this process."""

import contextlib
import itertools
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, NamedTuple, Self, TypeVar

C = TypeVar("C")
J = TypeVar("J")
R = TypeVar("R")

NOT_YET = object()  # in place of a job that depends on a result which is still to come


class Task(NamedTuple):
    """What a worker gets once for all the jobs of a `map`."""

    function: Callable[[Any, Any], Any]
    context: Any

    def run(self, job: Any) -> Any:
        return self.function(self.context, job)

    def close(self) -> None:
        if close := getattr(self.context, "close", None):
            close()


class Numbered(NamedTuple):
    number: int
    value: Any  # a job or its result


NumberedResults = Generator[Numbered, None, None]


class WorkerError(OSError):
    """Workers keep dying, or cannot be reached."""


class Workers(ABC):
    count: int  # how many jobs run at once

    def map(
        self, function: Callable[[C, J], R], context: C, jobs: Iterable[J], ordered: bool = False
    ) -> Generator[R, None, None]:
        """`function(context, job)` for each job, as they finish or, if `ordered`, in order.

        `jobs` is read lazily, so it may be endless. Each worker gets its own copy of `context`
        once, and may cache things on it. If it has a `close` method, that is called at the end.
        If its `calls_python` is true, each thread of a cluster runs the jobs in a child process.
        A job's exception is raised here. After a NOT_YET, `jobs` is read again with each result.
        """
        waiting: dict[int, R] = {}
        next_number = 0
        with contextlib.closing(self._run(Task(function, context), _numbered(jobs))) as results:
            for number, result in results:
                if not ordered:
                    yield result
                    continue
                waiting[number] = result
                while next_number in waiting:
                    yield waiting.pop(next_number)
                    next_number += 1

    @abstractmethod
    def _run(self, task: Task, jobs: Iterator[Numbered | None]) -> NumberedResults:
        """The results as they finish. None stands for NOT_YET."""

    def close(self) -> None:  # noqa: B027 - a subclass may have nothing to close
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _numbered(jobs: Iterable[Any]) -> Iterator[Numbered | None]:
    numbers = itertools.count()
    return (None if job is NOT_YET else Numbered(next(numbers), job) for job in jobs)


class InProcess(Workers):
    count = 1

    def _run(self, task: Task, jobs: Iterator[Numbered | None]) -> NumberedResults:
        with contextlib.closing(task):
            for number, job in filter(None, jobs):
                yield Numbered(number, task.run(job))


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
