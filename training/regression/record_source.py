"""The user's records as a source of games, in place of self-play."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence

from ...base.errors import InputError
from ...games.game import AnyGame
from ...records.formats import read_records
from ...records.record import Record
from ..selfplay.games import Trajectories, from_records
from ..selfplay.targets import Link

_RECORDS_AT_ONCE = 50


class RecordSource:
    """The usable games of some record files, streamed."""

    def __init__(
        self, paths: Sequence[str], game: AnyGame, link: Link, skip: int, say: Callable[[str], None]
    ) -> None:
        self._game, self._needs_margin, self._say = game, link.is_margin, say
        self._records = itertools.islice(self._usable(paths), skip, None)
        self._next = next(self._records, None)

    @property
    def is_exhausted(self) -> bool:
        return self._next is None

    def read(self, count: int, deadline: float) -> Iterator[Trajectories]:
        while count and self._next:
            more = itertools.islice(self._records, min(count, _RECORDS_AT_ONCE) - 1)
            records = [self._next, *more]
            self._next = next(self._records, None)
            count -= len(records)
            yield from_records(records)
            if time.monotonic() >= deadline:
                return

    def _usable(self, paths: Sequence[str]) -> Iterator[Record]:
        for path in paths:
            unusable = 0
            for found in read_records(path, self._game):
                if isinstance(found, InputError):
                    self._say(f"skipped: {found}")
                elif self._game.is_played_as(found.game.spec) and self._has_label(found):
                    yield found
                else:
                    unusable += 1
            if unusable:
                lack = "a final margin" if self._needs_margin else "a result"
                self._say(
                    f"{path}: skipped {unusable:,} games that lack {lack} or moves,"
                    f" or are not of {self._game.spec}"
                )

    def _has_label(self, record: Record) -> bool:
        result = record.result
        if result is None or record.state.plies == 0:
            return False
        return not self._needs_margin or result.winner is None or result.margin > 0
