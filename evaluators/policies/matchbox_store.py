"""The SQLite file of two learners' matchboxes. Each change is one transaction.

Format 2 adds the checksums to format 1, which gets them with its first change.
"""

import contextlib
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Self

from ...base.errors import InputError, brief
from ...base.outputs import FileKind
from ...base.sqlite import Row, has_sound_structure, is_sealed, sealed
from ...games.game import AnyGame

PLAYS = ("majority", "drawing")
LoggedGame = tuple[int, int, str]  # its number, the learner that started, and the moves

_APPLICATION_ID, _VERSION = 0x616E7942, 2
_SCHEMA = (  # of format 1
    f"PRAGMA application_id = {_APPLICATION_ID}",
    "CREATE TABLE facts (game TEXT, seed INTEGER, games INTEGER, play TEXT)",
    """CREATE TABLE tokens (
        learner INTEGER, box TEXT, move TEXT, count INTEGER NOT NULL,
        PRIMARY KEY (learner, box, move)
    )""",
    "CREATE TABLE log (number INTEGER PRIMARY KEY, starter INTEGER NOT NULL, moves TEXT NOT NULL)",
)
_COLUMNS = {
    "facts": "game, seed, games, play",
    "tokens": "learner, box, move, count",
    "log": "number, starter, moves",
}


class Header(NamedTuple):
    """The one row of the table `facts`."""

    game: str
    seed: int
    games: int  # played so far
    play: str  # how the engine picks a token


class Store:
    """Use it in a `with`. With a `seed`, a missing store is made."""

    def __init__(self, path: Path, game: AnyGame, seed: int | None = None) -> None:
        self._path = path
        # Even a reader needs write access, to roll back the transaction of a killed trainer.
        uri = f"{path.absolute().as_uri()}?mode={'rw' if seed is None else 'rwc'}"
        with contextlib.ExitStack() as on_failure, self._as_input_error():
            self._db = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=30)
            on_failure.callback(self._db.close)
            if seed is not None:
                self._create(Header(game.spec, seed, 0, PLAYS[0]))
            self.header = self._read_header()
            if self.header.game != game.spec:
                other = brief(self.header.game)
                raise InputError(f"{path}: the matchboxes are for {other}, not for {game.spec}")
            on_failure.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def _create(self, header: Header) -> None:
        if self._db.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
            with self._transaction():
                for statement in _SCHEMA:
                    self._db.execute(statement)
                self._db.execute("INSERT INTO facts VALUES (?, ?, ?, ?)", header)
                self._add_checksums()

    def _add_checksums(self) -> None:
        if self._db.execute("PRAGMA user_version").fetchone()[0] == _VERSION:
            return
        self._db.create_function("checksum_of", -1, lambda *values: sealed(values)[-1])
        for table, columns in _COLUMNS.items():
            self._db.execute(f"ALTER TABLE {table} ADD COLUMN checksum INTEGER")
            self._db.execute(f"UPDATE {table} SET checksum = checksum_of({columns})")
        self._db.execute(f"PRAGMA user_version = {_VERSION}")

    def _rows(self, table: str) -> Iterator[Row]:
        """Checked, and without their checksums."""
        width = len(_COLUMNS[table].split())
        with self._as_input_error():
            for row in self._db.execute(f"SELECT * FROM {table} ORDER BY rowid"):
                if len(row) != width and not is_sealed(row):
                    raise self._damaged(f"in `{table}`, {brief(str(row[:width]))} has changed")
                yield row[:width]

    def _damaged(self, cause: str) -> InputError:
        return InputError(f"{self._path} is damaged: {cause}; delete it, and train again")

    def _read_header(self) -> Header:
        if self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError(f"{self._path} is not from `anyply train matchbox`")
        if self._db.execute("PRAGMA user_version").fetchone()[0] > _VERSION:
            raise InputError(f"{self._path} is of a newer format; upgrade anyply to read it")
        row = next(self._rows("facts"), ())
        if list(map(type, row)) != [str, int, int, str] or row[2] < 0 or row[3] not in PLAYS:
            raise self._damaged("its table `facts` makes no sense")
        return Header(*row)

    def boxes(self, learner: int) -> dict[str, dict[str, int]]:
        found: dict[str, dict[str, int]] = {}
        with self._as_input_error():
            if not has_sound_structure(self._db):
                raise self._damaged("its tables and their index differ")
        for owner, box, move, count in self._rows("tokens"):
            if type(count) is not int or count < 1:
                cause = f"box {brief(str(box))} has {brief(str(count))} tokens for a move"
                raise self._damaged(cause)
            if owner == learner:
                found.setdefault(str(box), {})[str(move)] = count
        return found

    def logged_games(self) -> Iterator[LoggedGame]:
        return ((number, starter, moves) for number, starter, moves in self._rows("log"))

    def set_play(self, play: str) -> None:
        with self._transaction():
            self._write_header(self.header._replace(play=play))

    def _write_header(self, header: Header) -> None:
        if self._read_header() != self.header:
            raise InputError(f"another training is using {self._path}")
        self._add_checksums()
        self._db.execute("DELETE FROM facts")
        self._db.execute("INSERT INTO facts VALUES (?, ?, ?, ?, ?)", sealed(header))
        self.header = header

    def commit(
        self, games: int, tokens: Iterable[tuple[int, str, str, int]], log: Iterable[LoggedGame]
    ) -> None:
        """`tokens` are the learner, box, move and count of all that changed up to game `games`."""
        with self._transaction():
            self._write_header(self.header._replace(games=games))
            self._db.executemany(
                "INSERT INTO tokens VALUES (?, ?, ?, ?, ?) ON CONFLICT (learner, box, move)"
                " DO UPDATE SET count = excluded.count, checksum = excluded.checksum",
                map(sealed, tokens),
            )
            self._db.executemany("INSERT INTO log VALUES (?, ?, ?, ?)", map(sealed, log))

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._as_input_error(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextlib.contextmanager
    def _as_input_error(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:
            cause = brief(str(error))
            raise InputError(f"cannot use {self._path} as a matchbox store: {cause}") from None


def store_kind(game: AnyGame) -> FileKind:
    """This game's matchbox store, for `claim_output`."""

    def verify(path: Path) -> None:
        with Store(path, game):
            pass

    return FileKind(f"matchboxes for {game.spec}", (".sqlite", ".sqlite3"), verify)
