"""Progress and notices on stderr. The bar is drawn only if that is a terminal."""

import contextlib
import math
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...base.results import Listener, Notify, Progress
from ..parallel.settings import Reporting

if TYPE_CHECKING:
    import rich.progress

_MAX_SECONDS_BETWEEN_LINES = 60


class ProgressBar:
    """Each task gets a new bar."""

    def __init__(self, first_line_after: float) -> None:
        """Without a terminal, progress is printed as lines after `first_line_after` seconds."""
        self.last: Progress | None = None
        self._bar: rich.progress.Progress | None = None
        self._first_due = self._due = time.monotonic() + first_line_after
        self._task_began = 0.0

    def show(self, found: Progress) -> None:
        now = time.monotonic()
        if not self.last or self.last.task != found.task:
            self.hide()
            self._task_began, self._due = now, self._first_due
        self.last = found
        if sys.stderr.isatty():
            self._bar = self._bar or _started_bar(found)
            self._bar.update(self._bar.task_ids[0], completed=found.done, note=found.note)
        elif now >= self._due:
            say(str(found))
            # Exponential back-off: short work shows something, and a long log stays small.
            self._due = now + min(max(now - self._task_began, 1), _MAX_SECONDS_BETWEEN_LINES)

    def hide(self) -> None:
        """Until the next `show`."""
        if self._bar:
            self._bar.stop()
        self._bar = None


def _started_bar(first: Progress) -> "rich.progress.Progress":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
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
    bar.add_task(first.task, total=first.total, completed=int(first.done), note="")
    bar.start()
    return bar


def say(line: str) -> None:
    """Print a permanent line, above the bar if there is one."""
    print(line, file=sys.stderr, flush=True)


def notify(message: str) -> None:
    say(f"anyply: {message}")


@contextlib.contextmanager
def reported(
    settings: Reporting, first_line_after: float = math.inf, on_notice: Notify = say
) -> Iterator[ProgressBar]:
    """In this block, the work with these settings shows its progress and notices."""
    bar = ProgressBar(first_line_after)
    settings.listener = Listener(bar.show, on_notice)
    try:
        yield bar
    finally:
        bar.hide()
