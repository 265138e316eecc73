"""The one progress bar. It is drawn on stderr, if that is a terminal."""

import math
import sys
import time
from typing import Self

_SECONDS_BETWEEN_UPDATES = 0.05
_MOST_SECONDS_BETWEEN_LINES = 60


class Progress:
    """Use it in a `with`. `total` may be games, seconds or anything else; None is unknown."""

    def __init__(
        self, title: str, total: float | None, done: float = 0, first_line_after: float = math.inf
    ) -> None:
        """Without a terminal, updates are printed as lines, from so many seconds on."""
        self._title, self._total, self._began = title, total, time.monotonic()
        self._due = self._began + (0 if sys.stderr.isatty() else first_line_after)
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
            total = f" of {self._total:,.0f}" if self._total else ""
            self.say(f"{self._title}: {done:,.0f}{total}  {note}".rstrip())
            # The gaps double, so that short work shows something and long work fills no disk.
            self._due = now + min(max(now - self._began, 1), _MOST_SECONDS_BETWEEN_LINES)

    def say(self, line: str) -> None:
        """A line that stays: above the bar, or without one, on stderr all the same."""
        print(line, file=sys.stderr, flush=True)
