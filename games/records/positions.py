"""A position on each line, for any game, with EPD's operations: `POSITION; bm MOVE; id NAME`."""

import contextlib
import io
import re
from collections.abc import Iterator

from ...base.errors import InputError, brief
from ...base.files import content_lines
from ..game import AnyGame
from ..state import State
from .record import Format, Record, RecordEntry, parse_lines

_STRING = r'(?<!\\)"(?:[^"\\]|\\.)*+"'  # with escapes as python-chess has them
# In many suites a semicolon is missing, so one of the usual opcodes ends an operand too.
NEXT_OPCODE = r'\s(?:(?:[abd]m|id|ce|pv|ac[dns]|hmvc|fmvn)\s|c[0-9]\s++")'
_OPERATION = re.compile(
    rf'(?<![^\s;"])([A-Za-z]\w*)((?:{_STRING}|"[^"]*"|(?!{NEXT_OPCODE})[^;])*+)'
)
NAMES_ANSWER = re.compile(r"(?i);\s*+[abd]m\s")


def is_position(line: str, game: AnyGame) -> bool:
    """Also for a problem with a bad position, which must get its error and not pass for a title."""
    with contextlib.suppress(InputError):
        return bool(State.start(game, line.partition(";")[0]))
    return bool(NAMES_ANSWER.search(line))


def operations(text: str) -> dict[str, str]:
    """By opcode, from the text that follows a position."""
    return {name: _operand(operand.strip()) for name, operand in _OPERATION.findall(text)}


def _operand(text: str) -> str:
    if re.fullmatch(_STRING, text):
        return re.sub(r'\\(["\\])', r"\1", text[1:-1])
    return text.strip('"') if text.count('"') < 3 else text


def _parse(line: str, game: AnyGame) -> Record:
    position, _, rest = line.partition(";")
    bare = re.sub(_STRING, lambda string: string[0].replace(";", ","), rest)  # these end nothing
    if stray := re.search(r"(?:^|;)\s*+([^\w\s;][^;]*)", bare):
        raise InputError(f"'{brief(stray[1].strip())}' is no operation, such as bm MOVE or id NAME")
    return Record(State.start(game, position), tags=operations(rest))


def _entries(stream: io.BufferedReader, game: AnyGame | None) -> Iterator[RecordEntry]:
    assert game  # a position does not name its game
    lines = content_lines(stream, lambda line: is_position(line, game), "a position")
    return parse_lines(lines, lambda line: _parse(line, game))


POSITIONS = Format("positions", (".txt",), _entries)
