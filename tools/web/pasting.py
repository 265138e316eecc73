"""Finds the games in pasted text, which has no file name and may not say which game it is."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...base.errors import InputError, brief
from ...games.game import AnyGame
from ...games.records.ambiguity import after_recorded
from ...games.records.formats import detect_format, formats_of, list_games, writer_for
from ...games.records.positions import POSITIONS
from ...games.records.record import Format, Record, Upload
from ...games.state import State

_LONGEST_BARE_TEXT = 200_000  # characters; a longer text is tried only as a file of records
_COMMAND = re.compile(r"(?s)(?:position\s+)?(?:startpos|fen\s(.*?))(?:\s+moves\b(.*))?")


class PastedFile(NamedTuple):
    """Several games, which the page opens as it does a file."""

    suffix: str
    text: str


_Reading = Callable[[], Record | PastedFile]


def read_pasted(text: str, shown: State, games: Sequence[AnyGame]) -> Record | PastedFile:
    """By the first reading that fits: as the `shown` game if possible, or else one of `games`."""
    text = text.lstrip("\ufeff").strip()
    found = detect_format(Path("pasted"), text[:8192], None)
    readings: list[_Reading] = []
    if len(text) <= _LONGEST_BARE_TEXT:
        readings += [*_bare_readings(text, shown.game), partial(_moves, text, shown)]
    as_records = partial(_records, text, found, shown.game)
    # A few bare moves fit many games, so another game's format is the better evidence.
    readings.insert(len(readings) if found in formats_of(shown.game) else 0, as_records)
    if len(text) <= _LONGEST_BARE_TEXT:
        readings += [reading for game in games for reading in _bare_readings(text, game)]
    for reading in readings:
        try:
            return reading()
        except InputError:
            continue
    if found:
        return as_records()  # for its error
    raise InputError(_why_not(text, shown.game, games))


def _bare_readings(text: str, game: AnyGame) -> Iterator[_Reading]:
    yield partial(_position, text, game)
    yield partial(_moves, text, State.start(game))
    yield partial(_positions, text, game)
    for found in formats_of(game):
        if found.takes_bare_moves and not re.search(r'\[\w+\s+"', text):
            yield partial(_annotated_moves, text, found, game)


def _records(text: str, found: Format | None, game: AnyGame) -> Record | PastedFile:
    entries = list_games(_encoded(text), found.suffixes[0], game) if found else []
    if not found or not entries:
        raise InputError("it holds no game")
    return entries[0].read() if len(entries) == 1 else PastedFile(found.suffixes[0], text)


def _position(text: str, game: AnyGame) -> Record:
    """Also as UCI's command has it, with any moves."""
    if command := _COMMAND.fullmatch(text):
        return Record(State.start(game, command[1]).after(command[2] or ""))
    if ";" in text or _is_position(text.partition("\n")[0], game) and "\n" in text:
        raise InputError("it is a list of positions")
    return Record(State.start(game, text))


def _is_position(text: str, game: AnyGame) -> bool:
    try:
        State.start(game, text)
    except InputError:
        return False
    return True


def _positions(text: str, game: AnyGame) -> Record | PastedFile:
    records = [entry.read() for entry in POSITIONS.entries(Upload(_encoded(text), {}), game)]
    if not records:
        raise InputError("it holds no position")
    if len(records) == 1:
        return records[0]
    return PastedFile(".jsonl", b"".join(map(writer_for(".jsonl", game), records)).decode())


def _moves(text: str, start: State) -> Record:
    words = re.sub(r"\b[0-9]+\s?[.\u2026]+|,(?=\s|[a-zA-Z])", " ", text).split()
    if not words:
        raise InputError("it holds no move")
    return Record(after_recorded(start, words))


def _annotated_moves(text: str, found: Format, game: AnyGame) -> Record:
    """With comments, variations or a result, but no tags."""
    entries = list(found.entries(Upload(_encoded(text), {}), game))
    if len(entries) != 1 or not (record := entries[0].read()).state.plies:
        raise InputError("it is not one game's moves")
    return record


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _why_not(text: str, shown: AnyGame, games: Sequence[AnyGame]) -> str:
    """The error of the game whose first move the text begins with, or else both of `shown`."""

    def error_of(reading: _Reading) -> str:
        try:
            reading()
        except InputError as error:
            return str(error)
        return ""

    start = text[:_LONGEST_BARE_TEXT]
    for game in shown, *games:
        error = error_of(partial(_moves, start, State.start(game)))
        if re.match(r"move (?!1 )[0-9]", error):
            return f"as moves of {game.name}, {error}"
    as_position = error_of(partial(_position, start, shown))
    return (
        f"'{brief(text)}' is no record, position or list of moves; as a position of"
        f" {shown.name}: {as_position}"
    )
