"""Tables on disk: a file for each, which engines map into memory and so share.

A file is a header and then the table's words, little-endian. The CRC-32 covers the file's name too.
"""

import mmap
import re
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...base.errors import InputError, brief, listing
from ...base.files import atomic_write, open_regular
from ...base.outputs import FileKind
from ...games.game import AnyGame
from ...jit.memory import Array
from .layout import MAX_PIECES, Layout, layouts, table_rules
from .probe import ENTRY_WORDS, NEVER

_MAGIC, _VERSION, _SUFFIX = b"anyply table", 1, ".table"
_HEADER = struct.Struct("<12sII44x")  # the magic, the version and the checksum


def file_name(layout: Layout) -> str:
    return f"{table_rules(layout.game).name}-{layout.name}{_SUFFIX}"


def write_table(folder: Path, layout: Layout, words: Array) -> None:
    with atomic_write(folder / file_name(layout)) as stream:
        stream.write(_HEADER.pack(_MAGIC, _VERSION, _checksum(layout, words)))
        stream.write(words.data)


def read_table(folder: Path, layout: Layout) -> Array:
    """The table's words, mapped and checked."""
    path = folder / file_name(layout)
    version, checksum = _read_header(path)
    if version != _VERSION:
        raise InputError(f"{path} has format {version}, and this anyply reads {_VERSION}")
    with open_regular(path) as stream:
        try:
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            raise InputError(f"{path} cannot be mapped ({error.strerror})") from None
    words = np.frombuffer(data, "<u2", (len(data) - _HEADER.size) // 2, _HEADER.size)
    if _checksum(layout, words) != checksum or not _is_in_range(layout, words):
        raise InputError(f"{path} is damaged")
    return words


def read_tables(folder: Path, game: AnyGame, warn: Callable[[str], None]) -> dict[Layout, Array]:
    """The game's sound tables. `warn` hears of damaged ones, and of gaps below the largest."""
    rules, shown = table_rules(game), brief(str(folder), 200)
    prefix, letters = f"{rules.name}-", re.escape("".join(kind.letter for kind in rules.pieces))
    try:
        names = {path.name for path in folder.iterdir()}
    except OSError as error:
        raise InputError(f"cannot read the tables in {shown}: {error.strerror}") from None
    pattern = re.compile(f"{re.escape(prefix)}([{letters}]+)v([{letters}]+){re.escape(_SUFFIX)}")
    sizes = [len(it[1] + it[2]) for it in map(pattern.fullmatch, names) if it]
    wanted = layouts(game, max((size for size in sizes if size <= MAX_PIECES), default=0))
    present = [layout for layout in wanted if file_name(layout) in names]
    if not present:
        raise InputError(f"{shown} holds no tables of {game.spec}; `anyply tables` makes them")
    if missing := [layout.name for layout in wanted if file_name(layout) not in names]:
        warn(f"{shown} lacks the tables {listing(missing, 10)}; `anyply tables` makes them")
    tables = {}
    for layout in present:
        try:
            tables[layout] = read_table(folder, layout)
        except InputError as error:
            warn(f"{error}, so it is not used; `anyply tables` makes it again")
    return tables


def _read_header(path: Path) -> tuple[int, int]:
    with open_regular(path) as stream:
        header = stream.read(_HEADER.size)
    if len(header) < _HEADER.size or not header.startswith(_MAGIC):
        raise InputError(f"{path} is no endgame table")
    _, version, checksum = _HEADER.unpack(header)
    return version, checksum


def _checksum(layout: Layout, words: Array) -> int:
    return zlib.crc32(words, zlib.crc32(file_name(layout).encode()))


def _is_in_range(layout: Layout, words: Array) -> bool:
    """Whether compiled code, which checks nothing, stays inside the table."""
    codes, entries = words[: layout.size], words[layout.size :]
    return bool(
        len(entries) > 0
        and codes.max() < len(entries) // ENTRY_WORDS
        and entries[::ENTRY_WORDS].max() <= 2
        and entries.max() <= NEVER
    )


TABLE_FILE = FileKind("endgame table", (_SUFFIX,), _read_header)
