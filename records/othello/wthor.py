"""WTHOR, the database of the Fédération Française d'Othello. Read only."""

import contextlib
import io
import struct
from collections.abc import Iterator
from pathlib import Path

from ...base.errors import InputError
from ...games.game import AnyGame
from ..record import Format, Record
from .notation import recorded_result, start

_HEADER = struct.Struct("<4xI2xHBB2x")  # games, their year, board size, whether they are puzzles
_GAME = struct.Struct("<HHHBx60s")  # tournament, Black, White, Black's discs, moves


def _names(stream: io.BufferedReader, file_name: str, width: int) -> dict[int, str]:
    """Names by number, from a file of players or tournaments in the same folder."""
    with contextlib.suppress(OSError, AttributeError, TypeError):  # not every stream is a file
        for name in file_name, file_name.lower():
            if (path := Path(stream.name).with_name(name)).is_file():
                with path.open("rb") as file:
                    data = file.read(_HEADER.size + (width << 16))[_HEADER.size :]
                fields = (data[offset : offset + width] for offset in range(0, len(data), width))
                return dict(enumerate(field.split(b"\0")[0].decode("latin-1") for field in fields))
    return {}


def _cell(code: int) -> str:
    row, column = divmod(code, 10)
    return f"{'abcdefgh'[column - 1]}{row}" if 1 <= row <= 8 and 1 <= column <= 8 else f"<{code}>"


def _read(stream: io.BufferedReader, game: AnyGame | None) -> Iterator[Record | InputError]:
    header = stream.read(_HEADER.size)
    count, year, size, are_puzzles = _HEADER.unpack(header.ljust(_HEADER.size, b"\xff"))
    if size not in (0, 8) or are_puzzles:
        raise InputError("the header is not that of WTHOR games on 8 by 8 squares")
    players, events = _names(stream, "WTHOR.JOU", 20), _names(stream, "WTHOR.TRN", 26)
    for index in range(count):
        data = stream.read(_GAME.size)
        if len(data) < _GAME.size:
            yield InputError(f"the file is cut short: it has {index} of its {count} games")
            return
        event, black, white, discs, moves = _GAME.unpack(data)
        tags = {
            "first": players.get(black, f"player {black}"),
            "second": players.get(white, f"player {white}"),
            "event": events.get(event, f"tournament {event}"),
            "date": str(year),
        }
        try:
            state = start(game).after(map(_cell, moves.rstrip(b"\0")))
        except InputError as error:
            yield error
        else:
            result = recorded_result(state, 2 * discs - 64) if discs <= 64 else None
            yield Record(state, result, tags)
    if stream.read(_GAME.size).strip(b"\0\x1a"):
        yield InputError(f"the file goes on after the {count} games that its header counts")


WTHOR = Format("wthor", (".wtb",), _read)
