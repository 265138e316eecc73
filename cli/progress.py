"""Progress and notices on stderr. The bar is drawn only if that is a terminal."""

import contextlib
import math
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any, Self

from ..base import results

_SECONDS_BETWEEN_UPDATES = 0.05
_MAX_SECONDS_BETWEEN_LINES = 60


class Progress:
    """Use it in a `with`. `total` may be games, seconds or anything else; None is unknown."""

    def __init__(
        self, title: str, total: float | None, done: float = 0, first_line_after: float = math.inf
    ) -> None:
        """Without a terminal, updates are printed as lines after `first_line_after` seconds."""
        self._title, self._total, self._started = title, total, time.monotonic()
        self._due = self._started + (0 if sys.stderr.isatty() else first_line_after)
        self._bar = None
        if sys.stderr.isatty():
            from rich import progress
            from rich.console import Console

            self._bar = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(20),
                progress.TaskProgressColumn(),
                progress.TimeRemainingColumn(),
                progress.TextColumn("{task.fields[note]}", markup=False),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=sys.stdout.isatty(),
                refresh_per_second=4,
            )
            self._task = self._bar.add_task(title, total=total, completed=int(done), note="")

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    @property
    def is_due(self) -> bool:
        """Whether an update is worth making, for a caller whose note is costly."""
        return time.monotonic() >= self._due

    def update(self, done: float, note: str = "") -> None:
        now = time.monotonic()
        if self._bar:
            self._bar.update(self._task, completed=done, note=note)
            self._due = now + _SECONDS_BETWEEN_UPDATES
        elif self.is_due:
            self.say(str(results.Progress(self._title, done, self._total, note)))
            # Exponential back-off: short work shows something, and a long log stays small.
            self._due = now + min(max(now - self._started, 1), _MAX_SECONDS_BETWEEN_LINES)

    def say(self, line: str) -> None:
        """Print a permanent line on stderr, above the bar if there is one."""
        print(line, file=sys.stderr, flush=True)


@contextlib.contextmanager
def listening(first_line_after: float = math.inf) -> Iterator[dict[str, Any]]:
    """A public function's `progress` and `notify`, as keywords. Each of its tasks gets a bar."""
    bars: dict[str, Progress] = {}
    began = time.monotonic()
    with contextlib.ExitStack() as shown:

        def show(found: results.Progress) -> None:
            if found.task not in bars:
                shown.close()
                bars.clear()
                wait = first_line_after - (time.monotonic() - began)
                bars[found.task] = shown.enter_context(
                    Progress(found.task, found.total, found.done, wait)
                )
            bars[found.task].update(found.done, found.note)

        yield {"progress": show, "notify": lambda line: print(line, file=sys.stderr, flush=True)}


def show_progress(title: str, total: int, counts: Iterable[int]) -> None:
    with Progress(title, total) as progress:
        for count in counts:
            progress.update(count)


def notify(message: str) -> None:
    print(f"anyply: {message}", file=sys.stderr)
