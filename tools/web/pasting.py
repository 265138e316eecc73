"""Finds the games in pasted text, which has no file name and may not say which game it is."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...base.errors import InputError, brief, error_context
from ...games.game import AnyGame
from ...games.records.ambiguity import after_recorded
from ...games.records.formats import detect_format, formats_of, list_games, writer_for
from ...games.records.positions import POSITIONS
from ...games.records.record import Format, Record, RecordEntry, Upload
from ...games.state import State

_LONGEST_BARE_TEXT = 30_000  # characters; a longer text is tried only as a file of records
_COMMAND = re.compile(r"(?s)(?:position\s+)?(?:startpos|fen\s(.*?))(?:\s+moves\b(.*))?")


class PastedFile(NamedTuple):
    """Several games, which the page opens as it does a file."""

    suffix: str
    text: str


_Reading = Callable[[], Record | PastedFile]


def read_pasted(text: str, shown: State, games: Sequence[AnyGame]) -> Record | PastedFile:
    """By the first reading that fits: as the `shown` game if possible, or else one of `games`."""
    text = text.lstrip("\ufeff").strip()
    if not text:
        raise InputError("there is no text to read")
    found = detect_format(Path("pasted"), text[:8192], None)
    if len(text) > _LONGEST_BARE_TEXT:
        return _records(text, found, shown.game)
    own: list[_Reading] = [*_bare_readings(text, shown.game), partial(_moves, text, shown)]
    if found:
        games = [game for game in games if found in formats_of(game)]
    elif likely := _games_opening_with(text, games):
        games = [game for game in games if game.name == likely[0].name]
    others = [reading for game in games for reading in _bare_readings(text, game)]
    as_records = partial(_sound_records, text, found, shown.game)
    # A few bare moves fit many games, so another game's format is the better evidence.
    first: list[_Reading] = [as_records, *own]
    if found in formats_of(shown.game):
        first = [*own, as_records]
    for reading in first + others:
        with contextlib.suppress(InputError):
            return reading()
    if found:
        return _records(text, found, shown.game)
    return _as_likeliest(text, shown.game, games)


def _games_opening_with(text: str, games: Sequence[AnyGame]) -> list[AnyGame]:
    """Those that allow its first two moves. With fewer first moves, that is less likely chance."""
    opening = " ".join(_words(text)[:2])
    fitting = [game for game in games if _fits(partial(_moves, opening, State.start(game)))]
    return sorted(fitting, key=lambda game: len(State.start(game).legal_moves))


def _as_likeliest(text: str, shown: AnyGame, games: Sequence[AnyGame]) -> Record:
    """No reading fits, so this raises the error that says the most."""
    if likely := _games_opening_with(text, [shown]) or _games_opening_with(text, games):
        with error_context(f"as moves of {likely[0].name}"):
            return _moves(text, State.start(likely[0]))
    nothing = f"'{brief(text)}' is no record, position or list of moves"
    with error_context(f"{nothing}; as a position of {shown.name}"):
        return _position(text, shown)


def _fits(reading: Callable[[], object]) -> bool:
    try:
        reading()
    except InputError:
        return False
    return True


def _bare_readings(text: str, game: AnyGame) -> Iterator[_Reading]:
    yield partial(_position, text, game)
    yield partial(_moves, text, State.start(game))
    yield partial(_positions, text, game)
    for found in formats_of(game):
        if found.takes_bare_moves and not re.search(r'\[\w+\s+"', text):
            yield partial(_annotated_moves, text, found, game)


def _entries(text: str, found: Format | None, game: AnyGame) -> list[RecordEntry]:
    if not found or not (entries := list_games(_encoded(text), found.suffixes[0], game)):
        raise InputError(f"'{brief(text)}' is no record of a game")
    return entries


def _records(text: str, found: Format | None, game: AnyGame) -> Record | PastedFile:
    entries = _entries(text, found, game)
    assert found
    return entries[0].read() if len(entries) == 1 else PastedFile(found.suffixes[0], text)


def _sound_records(text: str, found: Format | None, game: AnyGame) -> Record | PastedFile:
    """If a second game cannot be read, it may be the first one's next line."""
    for second in _entries(text, found, game)[1:2]:
        second.read()
    return _records(text, found, game)


def _position(text: str, game: AnyGame) -> Record:
    """Also as UCI's command has it, with any moves."""
    if command := _COMMAND.fullmatch(text):
        return Record(State.start(game, command[1]).after(command[2] or ""))
    first_line, _, more = text.partition("\n")
    if ";" in text or (more and _fits(partial(State.start, game, first_line))):
        raise InputError("it is a list of positions")
    return Record(State.start(game, text))


def _positions(text: str, game: AnyGame) -> Record | PastedFile:
    records = [entry.read() for entry in POSITIONS.entries(Upload(_encoded(text), {}), game)]
    if not records:
        raise InputError("it holds no position")
    if len(records) == 1:
        return records[0]
    return PastedFile(".jsonl", b"".join(map(writer_for(".jsonl", game), records)).decode())


def _words(text: str) -> list[str]:
    """Without move numbers, and the commas between moves."""
    return re.sub(r"\b[0-9]+\s?[.\u2026]+|,(?=\s|[a-zA-Z])", " ", text).split()


def _moves(text: str, start: State) -> Record:
    if not (words := _words(text)):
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
