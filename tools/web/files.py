"""The file of games that the page has open, and the files that it saves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...base.errors import InputError, error_context
from ...games.game import AnyGame
from ...games.records.formats import writer_for
from ...games.records.record import PLAYER_TAGS, Record, RecordEntry
from ..analysis.report import review_html
from .records import describe_record, record_of

REPORT_SUFFIX = ".html"


class OpenFile(NamedTuple):
    entries: Sequence[RecordEntry] = ()
    suffix: str = ""

    def rows(self) -> list[list[str]]:
        """For each game: the players, the event, the date and the result."""
        names = *PLAYER_TAGS, "event", "date"
        return [
            [*(_known(entry.tags.get(name, "")) for name in names), entry.result]
            for entry in self.entries
        ]

    def _entry(self, number: int) -> RecordEntry:
        if not 1 <= number <= len(self.entries):
            raise InputError(f"the file has no game {number}")
        return self.entries[number - 1]

    def describe(self, number: int) -> dict[str, Any]:
        """The game of this number, from 1, or why it cannot be read."""
        entry = self._entry(number)
        try:
            record = entry.read()
        except InputError as error:
            return {"error": str(error)}
        return {"record": describe_record(record)}

    def export(self, suffix: str, games: Sequence[object], fallback: AnyGame) -> bytes:
        """Each of `games` is a record from the page, or the number of one of this file's games.

        Those are copied as they are if the format stays, so even an unreadable one is not lost.
        """
        if suffix == REPORT_SUFFIX:
            records = (self._read(place, game, fallback) for place, game in enumerate(games, 1))
            return review_html(records).encode()
        parts = []
        for place, game in enumerate(games, 1):
            source = self._entry(game).source if isinstance(game, int) else b""
            if source and suffix == self.suffix:
                parts.append(source)
                continue
            record = self._read(place, game, fallback)
            with error_context(f"game {place}"):
                parts.append(writer_for(suffix, record.game)(record))
        return b"".join(parts)

    def _read(self, place: int, game: object, fallback: AnyGame) -> Record:
        with error_context(f"game {place}"):
            return self._entry(game).read() if isinstance(game, int) else record_of(game, fallback)


def _known(text: str) -> str:
    """Without PGN's question marks for what is not known, and short enough for a list."""
    return text.replace(".??", "")[:100] if text.strip("?. ") else ""
