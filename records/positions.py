"""A position on each line, for any game, with EPD's operations: `POSITION; bm MOVE; id NAME`."""

import contextlib
import io
import re
from collections.abc import Iterator

from ..base.errors import InputError, brief
from ..base.files import content_lines
from ..games.game import AnyGame
from ..games.state import State
from .record import Entry, Format, Record, parse_lines

_OPERATION = re.compile(r'(?:"[^"]*"|[^;])+')
NAMES_ANSWER = re.compile(r"(?i);\s*[abd]m\s")


def is_position(line: str, game: AnyGame) -> bool:
    """Also for a problem with a bad position, which must get its error and not pass for a title."""
    with contextlib.suppress(InputError):
        return bool(State.start(game, line.partition(";")[0]))
    return bool(NAMES_ANSWER.search(line))


def operations(line: str) -> dict[str, str]:
    """Those after the line's position, by name."""
    tags = {}
    for text in filter(str.strip, _OPERATION.findall(line.partition(";")[2])):
        name, *operand = text.split(maxsplit=1)
        if not name[0].isalnum():
            raise InputError(f"'{brief(text.strip())}' is no operation, such as bm MOVE or id NAME")
        tags[name] = "".join(operand).strip().strip('"')
    return tags


def _parse(line: str, game: AnyGame) -> Record:
    return Record(State.start(game, line.partition(";")[0]), tags=operations(line))


def _entries(stream: io.BufferedReader, game: AnyGame | None) -> Iterator[Entry]:
    assert game  # a position does not name its game
    lines = content_lines(stream, lambda line: is_position(line, game), "a position")
    return parse_lines(lines, lambda line: _parse(line, game))


POSITIONS = Format("positions", (".txt",), _entries)
