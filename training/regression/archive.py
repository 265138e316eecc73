"""Where a round's games come from: self-play, or the user's records."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence

from ...arena.jobs import Workers
from ...evaluators.regression import Regression
from ...games.errors import InputError
from ...games.game import AnyGame
from ...games.records import Record, read_records
from ..selfplay.generate import Assignment, Trace
from ..selfplay.targets import trace_of

_JOB_SECONDS = 0.25
_RECORDS_AT_ONCE = 50


def played(
    workers: Workers, assignment: Assignment, numbers: range, deadline: float
) -> Iterator[Trace]:
    """These games in order, as far as the time goes, and at least one."""
    began, finished = time.monotonic(), 0

    def jobs() -> Iterator[range]:
        left = numbers
        while left and (left == numbers or time.monotonic() < deadline):
            pace = finished / workers.count / max(time.monotonic() - began, 1e-3)
            size = max(min(int(pace * _JOB_SECONDS), len(left) // workers.count), 1)
            yield left[:size]
            left = left[size:]

    for trace in workers.map(Assignment.play, assignment, jobs(), ordered=True):
        finished += len(trace.lengths)
        yield trace


class Archive:
    """The usable games of some record files, streamed."""

    def __init__(
        self,
        paths: Sequence[str],
        game: AnyGame,
        needs_margin: bool,
        skip: int,
        warn: Callable[[str], None],
    ) -> None:
        self._game, self._needs_margin, self._warn = game, needs_margin, warn
        self._records = itertools.islice(self._usable(paths), skip, None)
        self._next = next(self._records, None)

    @property
    def is_used_up(self) -> bool:
        return self._next is None

    def traces(self, count: int, judge: Regression, deadline: float) -> Iterator[Trace]:
        while count and self._next:
            more = itertools.islice(self._records, min(count, _RECORDS_AT_ONCE) - 1)
            records = [self._next, *more]
            self._next = next(self._records, None)
            count -= len(records)
            yield trace_of(records, judge)
            if time.monotonic() >= deadline:
                return

    def _usable(self, paths: Sequence[str]) -> Iterator[Record]:
        for path in paths:
            unusable = 0
            for found in read_records(path, self._game):
                if isinstance(found, InputError):
                    self._warn(f"skipped: {found}")
                elif self._game.is_played_as(found.game.spec) and self._has_label(found):
                    yield found
                else:
                    unusable += 1
            if unusable:
                lack = "a final margin" if self._needs_margin else "a result"
                self._warn(
                    f"{path}: skipped {unusable:,} games that lack {lack} or moves,"
                    f" or are not of {self._game.spec}"
                )

    def _has_label(self, record: Record) -> bool:
        result = record.result
        if result is None or record.state.plies == 0:
            return False
        return not self._needs_margin or result.winner is None or result.margin > 0
