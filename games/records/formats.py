"""Chooses the format of a file, and reads and writes records in it.

JSON lines serve every game. A game's own formats are `FORMATS` in the module here that has its
name, with the usual one first.
"""

import contextlib
import functools
import importlib
import importlib.util
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ...base.arguments import argument
from ...base.errors import InputError, brief
from ...base.files import atomic_write, open_binary, peek_text, user_path
from ...base.outputs import FileKind
from ..game import AnyGame
from ..registry import built_in_games
from ..state import State
from .jsonl import JSON_LINES
from .positions import POSITIONS, is_position
from .record import Format, Record, RecordEntry, Upload, Writer


@functools.cache
def _own_formats(name: str) -> tuple[Format, ...]:
    module = f"{__package__}.{name}"
    if name not in built_in_games() or importlib.util.find_spec(module) is None:
        return ()
    return tuple(importlib.import_module(module).FORMATS)


def formats_of(game: AnyGame | None) -> list[Format]:
    """The game's own formats, or every game's; then JSON lines."""
    names = [game.name] if game else built_in_games()
    return [*(found for name in names for found in _own_formats(name)), JSON_LINES]


def writable_formats(game: AnyGame | None) -> list[Format]:
    return [found for found in formats_of(game) if found.write]


def _suffix_list(formats: Iterable[Format]) -> str:
    return ", ".join(dict.fromkeys(found.suffixes[0] for found in formats))


def detect_format(path: Path, start: str, game: AnyGame | None) -> Format | None:
    """By the suffix, and where that leaves a choice, by the first bytes."""
    formats = formats_of(game)
    named = [found for found in formats if path.suffix.lower() in found.suffixes]
    # A .txt file may be in any format.
    candidates = [*named, *formats] if not named or path.suffix.lower() == ".txt" else named
    fitting = [found for found in candidates if found.recognises(start)]
    return next(iter(fitting or named), None)


def _format_of_bare_text(start: str, game: AnyGame | None) -> Format | None:
    """Positions or moves alone may be of many games, so the user must have named one."""
    if game is None:
        return None
    if any(is_position(line, game) for line in start.splitlines() if line.strip()):
        return POSITIONS
    first = State.start(game)
    for word in re.findall(r"(?m)^\W*(?:1\. *)?([\w-]+)", start):
        with contextlib.suppress(InputError):
            first.parse_move(word)
            return next((found for found in formats_of(game) if found.takes_bare_moves), None)
    return None


def _open_stdin() -> io.BufferedReader:
    """With room for all that a pipe holds, since that is all that tells its encoding."""
    return io.BufferedReader(io.FileIO(0, closefd=False), 1 << 16)


def read_records(path: str | Path, game: AnyGame | None = None) -> Iterator[Record | InputError]:
    """A record or an error for each game; raises InputError for the whole file. `-` is stdin."""
    with _open(path) as stream:
        if stream.peek(1):
            yield from _format_of(path, stream, game).read(stream, game)


def read_headers(path: str | Path, game: AnyGame | None = None) -> Iterator[RecordEntry]:
    """Like `read_records`, but it plays no move, and may overlook a game that has no header."""
    with _open(path) as stream:
        if stream.peek(1):
            found = _format_of(path, stream, game)
            yield from (found.skim or found.entries)(stream, game)


def _open(path: str | Path) -> io.BufferedReader:
    return _open_stdin() if path == "-" else open_binary(user_path(path))


def _format_of(path: str | Path, stream: io.BufferedReader, game: AnyGame | None) -> Format:
    start = peek_text(stream)
    found = detect_format(user_path(path), start, game) or _format_of_bare_text(start, game)
    if found is None:
        kind = f"{game.name} record" if game else "game record"
        known = _suffix_list(formats_of(game))
        needs = "" if game else f"with {argument('game')} "
        known += f", and {needs}a position on each line"
        raise InputError(f"{brief(str(path), 200)} is no {kind}; the formats are {known}")
    return found


def numbered_records(path: str, game: AnyGame | None) -> Iterator[tuple[int, Record | InputError]]:
    """Like `read_records`, numbered from 1. An error of the whole file is yielded as number 0."""
    number = 0
    try:
        for number, record in enumerate(read_records(path, game), 1):
            yield number, record
        if not number:
            raise InputError("it holds no games")
    except InputError as error:
        yield 0, error


def list_games(
    data: bytes, suffix: str, fallback: AnyGame, companions: Mapping[str, bytes] | None = None
) -> list[RecordEntry]:
    """The games of a file, by their headers. `companions` are files that came with it, by name.

    A file that does not name its game is tried as one of `fallback`.
    """
    found = detect_format(Path(f"record{suffix}"), peek_text(Upload(data, {})), None)
    if found is None:
        known = _suffix_list(formats_of(None))
        raise InputError(f"this file is no game record; the formats are {known}")

    def begins_with_record(game: AnyGame | None) -> bool:
        return isinstance(next(found.read(Upload(data, {}), game), None), Record)

    may_fall_back = found in formats_of(fallback) and not begins_with_record(None)
    game = fallback if may_fall_back and begins_with_record(fallback) else None
    return list(found.entries(Upload(data, companions or {}), game))


def writable_format(name: str, game: AnyGame | None) -> Format:
    formats = writable_formats(game)
    for found in formats:
        if name.lower() in (found.name, *found.suffixes):
            return found
    kind = f"{game.name} records" if game else "records"
    raise InputError(f"cannot write {kind} as '{brief(name)}'; use one of {_suffix_list(formats)}")


def writer_for(name: str, game: AnyGame | None) -> Writer:
    """Of the format that has this name or suffix. Raises InputError if the game has none."""
    write = writable_format(name, game).write
    assert write
    return write


def records_kind(path: Path, game: AnyGame | None) -> FileKind:
    """What `write_records` would write to `path`, for `claim_output`."""
    found = writable_format(path.suffix, game)

    def verify(file: Path) -> None:
        with open_binary(file) as stream:
            if not isinstance(next(found.read(stream, None), None), Record):
                raise InputError("it does not begin with a game that can be read")

    return FileKind(f"{path.suffix.lower()} records", found.suffixes, verify)


def write_records(path: str | Path, records: Iterable[Record], game: AnyGame | None = None) -> None:
    """In the format that the suffix names, whole or not at all."""
    file = user_path(path)
    writer_for(file.suffix, game)  # also with no records, the suffix must fit
    with atomic_write(file) as stream:
        for record in records:
            stream.write(writer_for(file.suffix, record.game)(record))
