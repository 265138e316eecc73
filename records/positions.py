"""A position on each line, for any game, with EPD's operations: `POSITION; bm MOVE; id NAME`."""

import contextlib
import io
from collections.abc import Iterator

from ..base.errors import InputError
from ..base.files import content_lines
from ..games.game import AnyGame
from ..games.state import State
from .record import Entry, Format, Record, parse_lines


def is_position(line: str, game: AnyGame) -> bool:
    with contextlib.suppress(InputError):
        return bool(_parse(line, game))
    return False


def _parse(line: str, game: AnyGame) -> Record:
    fen, *operations = line.split(";")
    pairs = (text.strip().partition(" ") for text in operations if text.strip())
    return Record(State.start(game, fen), tags={name: it.strip(' "') for name, _, it in pairs})


def _entries(stream: io.BufferedReader, game: AnyGame | None) -> Iterator[Entry]:
    assert game  # a position does not name its game
    lines = content_lines(stream, lambda line: is_position(line, game), "a position")
    return parse_lines(lines, lambda line: _parse(line, game))


POSITIONS = Format("positions", (".txt",), _entries)
