"""A match's output folder: the store, the records, the logs and an export."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self

from ..base.errors import InputError
from ..base.files import atomic_write, open_binary
from ..base.outputs import (
    FileKind,
    OutputRefusedError,
    check_output,
    clear_other_kind,
    has_content,
    make_folder,
)
from ..parallel.jobs import Workers
from ..records.formats import records_kind, write_records
from ..records.jsonl import from_json
from .identity import files_of, inputs_of, is_built_in, name_key, settings_of
from .match import Match
from .results import GameSummary
from .store import RECORDS_NAME, STORE_KIND, STORE_NAME, Store
from .worker import FinishedGame, fingerprint_of


def _verify_log(path: Path) -> None:
    with open_binary(path) as stream:
        if not re.match(rb" *\d+\.\d{3} ", stream.read(20)):
            raise InputError("it does not begin with a time")


_LOG_KIND = FileKind("game's dialogue", (".log",), _verify_log)


class MatchFolder:
    """The constructor checks every output file. Entering it opens and locks the store."""

    def __init__(
        self,
        match: Match,
        path: Path,
        export: Path | None = None,
        keeps_log: bool = False,
        force: bool = False,
    ) -> None:
        self._match, self._path, self._export, self._force = match, path, export, force
        self._records = path / RECORDS_NAME
        self._logs = path / "logs" if keeps_log else None
        outputs = [(export, records_kind(export, match.game))] if export else []
        make_folder(self._logs or path)
        outputs.append((path / STORE_NAME, STORE_KIND))
        outputs.append((self._records, records_kind(self._records, match.game)))
        if self._logs:
            outputs += [(log, _LOG_KIND) for log in self._logs.glob("[0-9]" * 6 + "*.log")]
        inputs = inputs_of(match)
        for file, kind in outputs:
            check_output(file, kind, inputs, force)
        if export and not (match.total or force) and has_content(export):
            raise OutputRefusedError(f"a match of no games would empty {export}")

    def __enter__(self) -> Self:
        match = self._match
        if self._force:
            clear_other_kind(self._path / STORE_NAME, STORE_KIND)
        # An engine with no name keeps the one that it has in the stored games.
        unnamed = {name_key(at): at for at, it in enumerate(match.settings.engines) if not it.name}
        self._store = Store(
            self._path,
            settings_of(match),
            files_of(match),
            may_differ=lambda key: key in unnamed or is_built_in(key),
            force=self._force,
        )
        try:
            for key in unnamed.keys() & self._store.differences:
                match.rename(unnamed[key], self._store.differences[key])
            self._check_games()
        except BaseException:
            self._store.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._store.close()

    def _check_games(self) -> None:
        """Mark damaged games to be played again, and check that no record would be lost."""
        intact, damaged = set(), self._store.damaged
        for summary, record in self._store.games():
            if self._is_intact(summary, record):
                intact.add(hash(record.encode()))
            else:
                damaged.add(summary.id)
        if self._force or not self._records.exists():
            return
        with open_binary(self._records) as stream:
            for number, line in enumerate(map(bytes.strip, stream), 1):
                if line and hash(line) not in intact:
                    cause = f", whose game {min(damaged)} is damaged" if damaged else ""
                    raise OutputRefusedError(
                        f"line {number} of {self._records} would be lost:"
                        f" it is not in {STORE_NAME}{cause}"
                    )

    def _is_intact(self, summary: GameSummary, record: str) -> bool:
        """The moves are checked against their fingerprint, which is faster than replaying them."""
        try:
            fields = json.loads(record)
            result = from_json(fields | {"moves": []}, self._match.game).result
            return (
                record.isascii()
                and fingerprint_of(fields) == summary.fingerprint
                and (result and result.winner) == summary.winner
                and result is not None
                and summary.players == self._match.players_of(summary.id)
            )
        except (ValueError, KeyError, TypeError):
            return False

    def play(
        self, workers: Workers, on_counted: Callable[[], None], notify: Callable[[str], None]
    ) -> None:
        """Play the games that are missing. `notify` gets the warnings."""
        for game_id in sorted(filter(self._match.includes, self._store.damaged)):
            notify(f"warning: game {game_id} in {STORE_NAME} is damaged, so it is played again")
        is_upgraded = any(map(is_built_in, self._store.differences))

        def on_finished(played: FinishedGame) -> None:
            nonlocal is_upgraded
            if is_upgraded:
                notify("warning: the stored games were played by another version of anyply")
                is_upgraded = False
            if self._logs:
                with atomic_write(self._logs / f"{played.summary.id:06}.log") as stream:
                    stream.write(played.log.encode(errors="replace"))

        self._match.play(workers, self._store, on_counted, on_finished, bool(self._logs), notify)

    def write_records(self) -> None:
        """Write the counted games to the folder and the export. With none, no file is emptied."""
        match = self._match
        if match.standings.games or not self._records.exists():
            with atomic_write(self._records) as stream:
                stream.writelines(line.encode() + b"\n" for line in self._lines())
        if self._export and (match.standings.games or self._force or not self._export.exists()):
            games = (from_json(json.loads(line), match.game) for line in self._lines())
            write_records(self._export, games, match.game)

    def _lines(self) -> Iterator[str]:
        for summary, record in self._store.games():
            if summary.id <= self._match.last_id and self._match.includes(summary.id):
                yield record
