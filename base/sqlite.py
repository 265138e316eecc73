"""How the SQLite stores notice damage, which SQLite does not: each row ends with a checksum.

They keep SQLite's rollback journal, since WAL does not work on a network drive.
"""

import json
import sqlite3
import zlib
from collections.abc import Sequence
from typing import Any, TypeAlias

Row: TypeAlias = Sequence[Any]


def sealed(values: Row) -> Row:
    """The values, of the types that SQLite will give back, and then their checksum."""
    return *values, zlib.crc32(json.dumps(values, default=repr).encode())


def is_sealed(row: Row) -> bool:
    return sealed(row[:-1]) == row


def has_sound_structure(db: sqlite3.Connection) -> bool:
    """Damage between the rows can hide some of them, which no row's checksum shows."""
    try:
        return db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        return False


def is_damage(error: Exception) -> bool:
    """Whether the file's contents are at fault, and not the disk or another program."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
