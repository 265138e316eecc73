"""A match's SQLite store: its terms, and a row for each game.

A thread commits the finished games ten times a second, so that no game waits for the disk. Format 2
adds the checksums to format 1. An older or a damaged store is copied into a new one.
"""

import contextlib
import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from ...base.arguments import argument
from ...base.errors import InputError, brief
from ...base.files import open_binary, partial_path
from ...base.outputs import FileKind, has_content
from ...base.sqlite import Row, has_sound_structure, is_damage, is_sealed, sealed
from ...games.game import AnyGame
from ...games.records.jsonl import from_json
from ...games.state import Result
from .results import GameSummary
from .schedule import LineUp, MatchSchedule
from .worker import FinishedGame, fingerprint_of

STORE_NAME, RECORDS_NAME = "match.sqlite", "games.jsonl"
ENGINE_COUNT, LINE_UPS = "the number of engines", "the earlier line-ups"  # among the terms
_SECONDS_BETWEEN_COMMITS = 0.1
_APPLICATION_ID, _VERSION = 0x616E794D, 2
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {_VERSION};
CREATE TABLE terms (settings TEXT NOT NULL, files TEXT NOT NULL, checksum INTEGER NOT NULL);
CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    first INTEGER NOT NULL, second INTEGER NOT NULL, winner INTEGER,
    fault TEXT NOT NULL, fingerprint INTEGER NOT NULL,
    first_seconds REAL NOT NULL, second_seconds REAL NOT NULL,
    first_moves INTEGER NOT NULL, second_moves INTEGER NOT NULL,
    record TEXT NOT NULL, checksum INTEGER NOT NULL
);
"""
_INSERT = "INSERT OR REPLACE INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"


def _verify_store(path: Path) -> None:
    with open_binary(path) as stream:
        header = stream.read(72)
    if not header.startswith(b"SQLite format 3") or header[68:] != _APPLICATION_ID.to_bytes(4):
        raise InputError("it is another program's, or damaged")


STORE_KIND = FileKind("match", (".sqlite",), _verify_store)


class MatchTerms(NamedTuple):
    """What must not change when a match is resumed."""

    settings: dict[str, str]
    files: dict[str, str]  # digests

    @property
    def schedule(self) -> MatchSchedule:
        earlier = [LineUp(*it) for it in json.loads(self.settings.get(LINE_UPS, "[]"))]
        return MatchSchedule(
            int(self.settings[ENGINE_COUNT]), "--gauntlet" in self.settings, earlier
        )

    @property
    def names(self) -> list[str]:
        return [self.keys_of(player)["name"] for player in range(self.schedule.engines)]

    def keys_of(self, player: int) -> dict[str, str]:
        """An engine's settings."""
        label = f"engine {player + 1}'s "
        own = (key for key in self.settings if key.startswith(label))
        return {key.removeprefix(label): self.settings[key] for key in own}


class MatchStore:
    """Opening it only reads and checks it. To add games, call `writing`."""

    def __init__(self, path: Path, game: AnyGame | None) -> None:
        """The `game`, if it is known, helps to check format 1, which has no checksums."""
        self._path = path
        self.terms: MatchTerms | None = None
        self.summaries: dict[int, GameSummary] = {}  # of the intact games, by id
        self.damaged: set[int] = set()
        self.is_sound = True  # if not, games may be missing that `damaged` cannot name
        self._has_checksums = False
        self._uncommitted: list[Row] = []
        if has_content(path):
            with self._connected() as db:
                self._read(db, game)

    def _read(self, db: sqlite3.Connection, game: AnyGame | None) -> None:
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError(f"{self._path} is not the store of a match; {give_another_out()}")
        if db.execute("PRAGMA user_version").fetchone()[0] > _VERSION:
            raise InputError(f"{self._path} is of a newer format; upgrade anyply to use it")
        db.execute("PRAGMA journal_mode = DELETE")  # format 1 has WAL
        terms: Row = db.execute("SELECT * FROM terms").fetchone() or ()
        self._has_checksums = len(terms) != len(MatchTerms._fields)
        if self._has_checksums and not is_sealed(terms):
            raise sqlite3.DatabaseError("its settings have changed")
        self.terms = MatchTerms(json.loads(terms[0]), json.loads(terms[1]))
        try:
            schedule, _ = self.terms.schedule, self.terms.names
        except (KeyError, ValueError):
            raise sqlite3.DatabaseError("its settings have changed") from None
        self.is_sound = has_sound_structure(db)
        for row in self._readable_rows(db):
            if self._has_checksums:
                is_intact = is_sealed(row)
            else:
                is_intact = _is_plausible(_summary_of(row), _record_of(row), schedule, game)
            if is_intact:
                self.summaries[row[0]] = _summary_of(row)
            else:
                self.damaged.add(row[0])
        self.damaged -= self.summaries.keys()

    def _readable_rows(self, db: sqlite3.Connection) -> Iterator[Row]:
        """A damaged page ends a scan, so the rows behind it are read from the other end."""
        for order in "ASC", "DESC":
            try:
                yield from db.execute(f"SELECT * FROM games ORDER BY id {order}")
                return
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
                self.is_sound = False

    def records(self) -> Iterator[tuple[int, str]]:
        """The id and the JSON line of each intact game."""
        return ((row[0], _record_of(row)) for row in self._intact_rows())

    def _intact_rows(self) -> Iterator[Row]:
        if not self.summaries:
            return
        with self._connected() as db:
            for row in self._readable_rows(db):
                if self._has_checksums:
                    if is_sealed(row):
                        yield row
                elif row[0] in self.summaries:
                    yield sealed(row)

    @contextlib.contextmanager
    def writing(self, terms: MatchTerms) -> Iterator[Callable[[FinishedGame], None]]:
        """Gives the function that adds a game. The store takes these `terms`."""
        if terms != self.terms or self.damaged or not self.is_sound or not self._has_checksums:
            self._replace(terms, self._intact_rows())
        is_ending = threading.Event()

        def add(played: FinishedGame) -> None:
            if committing.done():
                committing.result()  # its error
            game = played.summary
            row = game.id, *game.players, game.winner, game.fault, game.fingerprint
            times = map(float, game.seconds)
            self._uncommitted.append(sealed((*row, *times, *game.moves, played.record)))
            self.summaries[game.id] = game

        with ThreadPoolExecutor(1) as thread:
            committing = thread.submit(self._commit_until, is_ending)
            try:
                yield add
            finally:
                is_ending.set()
                committing.result()

    def _commit_until(self, is_ending: threading.Event) -> None:
        with self._connected() as db:
            while not is_ending.wait(_SECONDS_BETWEEN_COMMITS):
                try:
                    self._commit(db)
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:  # someone is reading it
                        raise
            self._commit(db)

    def _commit(self, db: sqlite3.Connection) -> None:
        if rows := self._uncommitted[:]:
            with db:
                db.executemany(_INSERT, rows)
            del self._uncommitted[: len(rows)]

    def _replace(self, terms: MatchTerms, rows: Iterable[Row]) -> None:
        partial = partial_path(self._path)
        try:
            with self._connected(partial) as db, db:
                db.executescript(f"PRAGMA journal_mode = MEMORY; BEGIN; {_SCHEMA}")
                db.execute("INSERT INTO terms VALUES (?, ?, ?)", sealed([*map(json.dumps, terms)]))
                db.executemany(_INSERT, rows)
            for suffix in "-journal", "-wal":  # of a deleted store, but SQLite would apply them
                Path(f"{self._path}{suffix}").unlink(missing_ok=True)
            partial.replace(self._path)
        finally:
            partial.unlink(missing_ok=True)
        self._has_checksums = True

    @contextlib.contextmanager
    def _connected(self, path: Path | None = None) -> Iterator[sqlite3.Connection]:
        try:
            with contextlib.closing(sqlite3.connect(path or self._path, timeout=30)) as db:
                db.text_factory = lambda text: text.decode(errors="replace")
                yield db
        except (sqlite3.DatabaseError, json.JSONDecodeError, UnicodeDecodeError) as error:
            if is_damage(error):
                cause = f"{self._path} is damaged ({brief(str(error))})"
                raise InputError(f"{cause}; {give_another_out()}") from None
            raise InputError(
                f"cannot use {self._path}: {error}. The games in it are safe: see to the disk,"
                " and run the same command again"
            ) from None


def give_another_out() -> str:
    return f"give another {argument('out')}"


def _is_plausible(
    summary: GameSummary, record: str, schedule: MatchSchedule, game: AnyGame | None
) -> bool:
    """The moves are checked against their fingerprint, which is faster than replaying them."""
    try:
        fields = json.loads(record)
        if game:
            from_json(fields | {"moves": []}, game)
        return bool(
            record.isascii()
            and fingerprint_of(fields) == summary.fingerprint
            and fields["result"] == Result(summary.winner, "").word
            and summary.players == schedule[summary.id].players
        )
    except (ValueError, KeyError, TypeError):
        return False


def _summary_of(row: Row) -> GameSummary:
    game_id, first, second, winner, fault, fingerprint = row[:6]
    seconds, moves = (row[6], row[7]), (row[8], row[9])
    return GameSummary(game_id, (first, second), winner, fault, fingerprint, seconds, moves)


def _record_of(row: Row) -> str:
    return str(row[10])
