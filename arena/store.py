"""A match's SQLite store. Each game is committed as it ends, so a kill loses none."""

import contextlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..base.arguments import argument
from ..base.errors import InputError, brief
from ..base.files import open_binary
from ..base.outputs import FileKind, OutputRefusedError, has_content, hold_output
from .results import GameSummary
from .worker import FinishedGame

STORE_NAME, RECORDS_NAME = "match.sqlite", "games.jsonl"
_APPLICATION_ID, _VERSION = 0x616E794D, 1
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {_VERSION};
CREATE TABLE terms (settings TEXT NOT NULL, files TEXT NOT NULL);
CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    first INTEGER NOT NULL, second INTEGER NOT NULL, winner INTEGER,
    fault TEXT NOT NULL, fingerprint INTEGER NOT NULL,
    first_seconds REAL NOT NULL, second_seconds REAL NOT NULL,
    first_moves INTEGER NOT NULL, second_moves INTEGER NOT NULL,
    record TEXT NOT NULL
);
INSERT INTO terms VALUES ('{{}}', '{{}}');
COMMIT;
"""


def _verify_store(path: Path) -> None:
    with open_binary(path) as stream:
        header = stream.read(72)
    if not header.startswith(b"SQLite format 3") or header[68:] != _APPLICATION_ID.to_bytes(4):
        raise InputError("it is another program's, or damaged")


STORE_KIND = FileKind("match", (".sqlite",), _verify_store)


class Store:
    """One runner at a time holds its lock, until `close`; other programs may read it."""

    def __init__(
        self,
        folder: Path,
        settings: Mapping[str, str],
        files: Mapping[str, str],
        may_differ: Callable[[str], bool] = lambda _: False,
        force: bool = False,
    ) -> None:
        """Refuses a store with other `settings` or `files`, except for keys that `may_differ`."""
        self._folder, self._path = folder, folder / STORE_NAME
        self.differences: dict[str, str] = {}  # the stored values of such keys, where they differ
        self.damaged: set[int] = set()  # games that count as missing, until they are replaced
        with contextlib.ExitStack() as stack:
            stack.enter_context(hold_output(folder))
            if has_content(folder / RECORDS_NAME) and not (force or has_content(self._path)):
                raise OutputRefusedError(
                    f"{folder} has a {RECORDS_NAME} of its own, and no games in {STORE_NAME}"
                )
            with self._translating_errors():
                self._db = sqlite3.connect(self._path, isolation_level=None, timeout=30)
                stack.callback(self._db.close)
                self._db.text_factory = lambda text: text.decode(errors="replace")
                self._check_format()
            self._check_resumable(settings, files, may_differ)
            self._closing = stack.pop_all()

    def close(self) -> None:
        self._closing.close()

    def _check_format(self) -> None:
        if not self._query("SELECT count(*) FROM sqlite_master")[0]:
            self._db.executescript(_SCHEMA)
        if self._query("PRAGMA application_id")[0] != _APPLICATION_ID:
            raise InputError(f"{self._path} is not the store of a match; {_give_another()}")
        if self._query("PRAGMA user_version")[0] > _VERSION:
            raise InputError(f"{self._path} is of a newer format; upgrade anyply to use it")
        # With WAL, a commit need not wait for the disk, yet a power cut cannot corrupt the store.
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = NORMAL")

    def _check_resumable(
        self,
        settings: Mapping[str, str],
        files: Mapping[str, str],
        may_differ: Callable[[str], bool],
    ) -> None:
        if not self._query("SELECT 1 FROM games LIMIT 1"):
            self._query(
                "UPDATE terms SET settings = ?, files = ?", *map(json.dumps, (settings, files))
            )
            return
        with self._translating_errors():
            old_settings, old_files = map(json.loads, self._query("SELECT * FROM terms"))
        for old, new in (old_settings, settings), (old_files, files):
            self.differences |= {
                name: old[name] for name in old if may_differ(name) and old[name] != new.get(name)
            }
        changes = [
            f"{_spelt(name)} was {brief(old_settings.get(name, 'not set'))}"
            f" and is now {brief(settings.get(name, 'not set'))}"
            for name in {**old_settings, **settings}
            if old_settings.get(name) != settings.get(name) and not may_differ(name)
        ]
        # A file that has appeared since is ignored: it is an engine's output, such as its log.
        changes = changes or [
            f"{name} has changed"
            for name in old_files
            if old_files[name] != files.get(name) and not may_differ(name)
        ]
        if changes:
            raise InputError(
                f"cannot resume the match in {self._folder}: {'; '.join(changes)}."
                f" Undo that, or {_give_another()}"
            )

    def add(self, played: FinishedGame) -> None:
        game = played.summary
        row = game.id, *game.players, game.winner, game.fault, game.fingerprint
        self._query(
            "INSERT OR REPLACE INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(*row, *game.seconds, *game.moves, played.record),
        )
        self.damaged.discard(game.id)

    def summary(self, game_id: int) -> GameSummary | None:
        row = self._query("SELECT * FROM games WHERE id = ?", game_id)
        return _summary_of(row) if row and game_id not in self.damaged else None

    def games(self) -> Iterator[tuple[GameSummary, str]]:
        """Each game with its JSON line, in order."""
        with self._translating_errors():
            for row in self._db.execute("SELECT * FROM games ORDER BY id"):
                yield _summary_of(row), row[-1]

    def _query(self, statement: str, *values: object) -> Any:
        with self._translating_errors():
            return self._db.execute(statement, values).fetchone()

    @contextlib.contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise InputError(
                f"cannot use {self._path}: {error}. The games in it are safe: see to the disk,"
                " and run the same command again"
            ) from None
        except (sqlite3.DatabaseError, json.JSONDecodeError, UnicodeDecodeError) as error:
            raise InputError(f"{self._path} is damaged ({error}); {_give_another()}") from None


def _give_another() -> str:
    return f"give another {argument('out')}"


def _spelt(setting: str) -> str:
    """Settings are stored under the names of their flags."""
    return argument(setting[2:].replace("-", "_")) if setting.startswith("--") else setting


def _summary_of(row: Any) -> GameSummary:
    return GameSummary._make([row[0], row[1:3], *row[3:6], row[6:8], row[8:10]])
