"""A match's output folder: the store, the records, the logs and an export."""

import contextlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ...base.errors import InputError, usage_errors
from ...base.files import atomic_write, clear_partial_files, open_binary
from ...base.outputs import (
    FileKind,
    claim_output,
    clear_other_kind,
    has_content,
    hold_output,
    make_folder,
    needs_force,
    objection_to,
)
from ...games.records.formats import records_kind, write_records
from ...games.records.jsonl import from_json
from ..parallel.jobs import Workers
from .identity import inputs_of, match_terms, resume
from .match import Match
from .store import RECORDS_NAME, STORE_KIND, STORE_NAME, MatchStore
from .worker import FinishedGame


def _verify_log(path: Path) -> None:
    with open_binary(path) as stream:
        if not re.match(rb" *\d+\.\d{3} ", stream.read(20)):
            raise InputError("it does not begin with a time")


_LOG_KIND = FileKind("game's dialogue", (".log",), _verify_log)


class MatchFolder:
    """Checks every output file, and opens the store. It holds the folder until it is closed."""

    def __init__(
        self, match: Match, path: Path, export: Path | None, keeps_log: bool, force: bool
    ) -> None:
        self._match, self._path, self._export, self._force = match, path, export, force
        self._records, self._logs = path / RECORDS_NAME, path / "logs" if keeps_log else None
        with usage_errors():
            self._claim_outputs()
        with contextlib.ExitStack() as stack:
            stack.enter_context(hold_output(path))
            if force:
                clear_other_kind(path / STORE_NAME, STORE_KIND)
            store = self._store = MatchStore(path / STORE_NAME, match.game)
            if store.terms and store.summaries:
                last_id = max(store.summaries)
                self._terms, self._is_upgraded = resume(match, store.terms, last_id, path)
            else:
                self._terms, self._is_upgraded = match_terms(match), False
            if self._records.exists():
                self._check_records()
            self.close = stack.pop_all().close

    def _claim_outputs(self) -> None:
        match, export, store = self._match, self._export, self._path / STORE_NAME
        make_folder(self._logs or self._path)
        inputs = inputs_of(match.settings, match.engines)
        for file in filter(None, [export, self._records]):
            claim_output(file, records_kind(file, match.game), inputs, self._force)
        others = [(store, STORE_KIND)]
        if self._logs:
            clear_partial_files(self._logs)
            others += [(log, _LOG_KIND) for log in self._logs.glob("[0-9]" * 6 + "*.log")]
        if self._force:
            return
        for file, kind in others:
            if cause := objection_to(file, kind, inputs):
                raise needs_force(cause)
        if export and has_content(export) and not match.total:
            raise needs_force(f"a match of no games would empty {export}")
        if has_content(self._records) and not has_content(store):
            raise needs_force(
                f"{self._path} has a {RECORDS_NAME} of its own, and no games in {STORE_NAME}"
            )

    def _check_records(self) -> None:
        """No line may be lost, but for those of damaged games, which are played again."""
        store = self._store
        is_damaged = store.damaged or not store.is_sound
        intact = {hash(record.encode()) for _, record in store.records()}
        with open_binary(self._records) as stream:
            for number, line in enumerate(map(bytes.strip, stream), 1):
                if not line or hash(line) in intact:
                    continue
                game_id = _id_of(line)
                if is_damaged and game_id and game_id not in store.summaries:
                    store.damaged.add(game_id)
                elif not self._force:
                    raise needs_force(
                        f"line {number} of {self._records} would be lost: it is not in {STORE_NAME}"
                    )
        if is_damaged:  # now, since a repaired store no longer shows why it lacks them
            self._write_lines(record for _, record in store.records())

    def play(self, workers: Workers, on_counted: Callable[[], None]) -> None:
        """Play the games that are missing."""
        match, store, warn = self._match, self._store, self._match.notices.warn
        if not store.is_sound:
            warn(f"{STORE_NAME} is damaged; any game that it has lost is played again")
        for game_id in sorted(filter(match.includes, store.damaged)):
            warn(f"game {game_id} in {STORE_NAME} is damaged, so it is played again")

        def on_finished(played: FinishedGame) -> None:
            add(played)
            if self._is_upgraded:
                warn("the stored games were played by another version of anyply")
            if self._logs:
                with atomic_write(self._logs / f"{played.summary.id:06}.log") as stream:
                    stream.write(played.log.encode(errors="replace"))

        with store.writing(self._terms) as add:
            match.play(workers, dict(store.summaries), on_counted, on_finished, bool(self._logs))

    def write_records(self) -> None:
        """Write the counted games to the folder and the export. With none, no file is emptied."""
        match = self._match
        if match.standings.games or not self._records.exists():
            self._write_lines(self._counted_lines())
        if self._export and (match.standings.games or self._force or not self._export.exists()):
            games = (from_json(json.loads(line), match.game) for line in self._counted_lines())
            write_records(self._export, games, match.game)

    def _write_lines(self, lines: Iterable[str]) -> None:
        with atomic_write(self._records) as stream:
            stream.writelines(line.encode() + b"\n" for line in lines)

    def _counted_lines(self) -> Iterator[str]:
        for game_id, record in self._store.records():
            if game_id <= self._match.last_id and self._match.includes(game_id):
                yield record


def _id_of(line: bytes) -> int | None:
    try:
        return int(json.loads(line)["tags"]["round"])
    except (ValueError, KeyError, TypeError):
        return None
