"""WTHOR, the database of the Fédération Française d'Othello. Read only."""

import contextlib
import functools
import io
import struct
from collections.abc import Iterator
from pathlib import Path

from ....base.errors import InputError
from ...game import AnyGame
from ..record import Format, Record, RecordEntry, Upload
from .notation import recorded_result, result_by_lead, start

_HEADER = struct.Struct("<4xI2xHBB2x")  # games, their year, board size, whether they are puzzles
_GAME = struct.Struct("<HHHBx60s")  # tournament, Black, White, Black's discs, moves
_MAX_NAME_BYTES = 2 << 20  # room for all 65,536 numbers


def _companion(stream: io.BufferedReader, file_name: str) -> bytes:
    """The file of that name that came with the games, or that is in their folder."""
    if isinstance(stream, Upload):
        return stream.companions.get(file_name, b"")
    with contextlib.suppress(OSError, AttributeError, TypeError):  # not every stream is a file
        for name in file_name, file_name.lower():
            if (path := Path(stream.name).with_name(name)).is_file():
                with path.open("rb") as file:
                    return file.read(_MAX_NAME_BYTES)
    return b""


def _names(stream: io.BufferedReader, file_name: str, width: int) -> dict[int, str]:
    """Names by number, from a file of players or tournaments."""
    data = _companion(stream, file_name)[_HEADER.size : _MAX_NAME_BYTES]
    fields = (data[offset : offset + width] for offset in range(0, len(data), width))
    return dict(enumerate(field.split(b"\0")[0].decode("latin-1") for field in fields))


@functools.cache
def _cell(code: int) -> str:
    row, column = divmod(code, 10)
    return f"{'abcdefgh'[column - 1]}{row}" if 1 <= row <= 8 and 1 <= column <= 8 else f"<{code}>"


def _read(stream: io.BufferedReader, game: AnyGame | None) -> Iterator[RecordEntry]:
    header = stream.read(_HEADER.size)
    count, year, size, are_puzzles = _HEADER.unpack(header.ljust(_HEADER.size, b"\xff"))
    if size not in (0, 8) or are_puzzles:
        raise InputError("the header is not that of WTHOR games on 8 by 8 squares")
    players, events = _names(stream, "WTHOR.JOU", 20), _names(stream, "WTHOR.TRN", 26)
    for index in range(count):
        data = stream.read(_GAME.size)
        if len(data) < _GAME.size:
            cause = f"the file is cut short: it has {index} of its {count} games"
            yield RecordEntry.failing(InputError(cause))
            return
        event, black, white, discs, moves = _GAME.unpack(data)
        tags = {
            "first": players.get(black, f"player {black} in WTHOR.JOU"),
            "second": players.get(white, f"player {white} in WTHOR.JOU"),
            "event": events.get(event, f"tournament {event} in WTHOR.TRN"),
            "date": str(year),
        }
        result = f"{discs}-{64 - discs}" if discs <= 64 else ""
        outcome = result_by_lead(2 * discs - 64) if result else None
        read = functools.partial(_record, game, moves, discs, tags)
        yield RecordEntry(tags, result, read, game_name="othello", outcome=outcome)
    if stream.read(_GAME.size).strip(b"\0\x1a"):
        cause = f"the file goes on after the {count} games that its header counts"
        yield RecordEntry.failing(InputError(cause))


def _record(game: AnyGame | None, moves: bytes, discs: int, tags: dict[str, str]) -> Record:
    state = start(game).after(map(_cell, moves.rstrip(b"\0")))
    result = recorded_result(state, 2 * discs - 64) if discs <= 64 else None
    return Record(state, result, dict(tags))


WTHOR = Format("wthor", (".wtb",), _read)
