"""The user's records as a source of games, in place of self-play."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence

from ...games.game import AnyGame
from ..recorded_games import usable_records
from ..selfplay.games import Trajectories, from_records
from ..selfplay.targets import Link

_RECORDS_AT_ONCE = 50


class RecordSource:
    """The usable games of some record files, streamed."""

    def __init__(
        self, paths: Sequence[str], game: AnyGame, link: Link, skip: int, say: Callable[[str], None]
    ) -> None:
        self._records = itertools.islice(
            usable_records(game, paths, say, link.is_margin), skip, None
        )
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
