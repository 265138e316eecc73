"""Game records, and the file formats that hold them.

JSON lines serve every game. A game's own formats are `FORMATS` in its `records` module, with the
usual one first.
"""

import contextlib
import functools
import importlib
import importlib.util
import io
import itertools
import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

from .errors import InputError, brief
from .files import decode, open_binary, replacing, user_path
from .game import AnyGame
from .outputs import FileKind
from .registry import built_in_games
from .state import Result, State

MAX_NESTING = 1000
NO_REASON = "as recorded"  # of a result that the rules do not explain
DRAWS = ("1/2-1/2", "1/2", "0.5-0.5", "0,5-0,5")  # as people write one
PLAYER_TAGS = ("first", "second")  # the players' names, by side


@dataclass
class Record:
    """One game. Formats translate their own words for the tags that all share.

    Those are PLAYER_TAGS, `event`, `site`, `date` and `round`. Other tags keep their own names.
    """

    state: State  # the last one, which holds the history
    result: Result | None = None  # as recorded; where none is, the rules' own
    tags: dict[str, str] = field(default_factory=dict)
    comments: dict[int, str] = field(default_factory=dict)  # after so many plies

    def __post_init__(self) -> None:
        self.result = self.result or self.state.final_result

    @property
    def game(self) -> AnyGame:
        return self.state.game

    @property
    def fen(self) -> str | None:
        """The first position, or None if that is the game's usual start."""
        first = self.state.history()[0]
        return None if first.position == self.game.start() else first.fen

    @property
    def moves(self) -> list[str]:
        steps = itertools.pairwise(self.state.history())
        return [state.move_text(after.last_move) for state, after in steps]


class Format(NamedTuple):
    """`read` streams: it yields a record or an error for each game, and goes on after an error.

    Its game is None unless the user named one; `files.decode_stream` turns its stream into text.
    `write` raises InputError for a game that the format cannot hold. `recognises` is shown the
    start of a file whose suffix does not settle its format. A format that `takes_bare_moves` reads
    a file of nothing else.
    """

    name: str
    suffixes: tuple[str, ...]  # with the dot, in lower case
    read: Callable[[io.BufferedReader, AnyGame | None], Iterator[Record | InputError]]
    write: Callable[[Iterable[Record], BinaryIO], None] | None = None
    recognises: Callable[[str], bool] = lambda _: False
    takes_bare_moves: bool = False


def one_line(text: str) -> str:
    """With a space for each line end and other control character, which formats give no room."""
    return re.sub("\r\n|[\0-\b\n-\x1f\x7f\x85\u2028\u2029\ufeff]", " ", text)


def unused_name(name: str, used: Container[str]) -> str:
    """Where a format makes the names of two tags alike, both tags are kept."""
    return next(it for count in itertools.count() if (it := name + "_" * count) not in used)


def encoded(text: str, what: str) -> bytes:
    """For the formats whose readers take up to 1 MB at a time."""
    if len(text) >= 1 << 20:
        raise InputError(f"{what} would be longer than 1 MB; write .jsonl, which has room for it")
    return text.encode(errors="replace")


def record_of_each(
    lines: Iterable[tuple[int, str]], parse: Callable[[str], Record]
) -> Iterator[Record | InputError]:
    """For a format with a game on each of the numbered `lines`."""
    for number, line in lines:
        try:
            yield parse(line)
        except InputError as error:
            yield InputError(f"line {number}: {error}")


@functools.cache
def _own_formats(name: str) -> tuple[Format, ...]:
    module = f"{__package__}.{name}.records"
    if name not in built_in_games() or importlib.util.find_spec(module) is None:
        return ()
    return tuple(importlib.import_module(module).FORMATS)


def formats_of(game: AnyGame | None) -> list[Format]:
    """The game's own formats, or every game's; then JSON lines."""
    from .jsonl import JSON_LINES

    names = [game.name] if game else built_in_games()
    return [*(found for name in names for found in _own_formats(name)), JSON_LINES]


def _known(formats: Iterable[Format]) -> str:
    return ", ".join(dict.fromkeys(found.suffixes[0] for found in formats))


def detect_format(path: Path, start: bytes, game: AnyGame | None) -> Format | None:
    """By the suffix, and where that leaves a choice, by the first bytes."""
    formats = formats_of(game)
    named = [found for found in formats if path.suffix.lower() in found.suffixes]
    text = decode(start)
    # People save anything as text.
    candidates = [*named, *formats] if not named or path.suffix.lower() == ".txt" else named
    fitting = [found for found in candidates if found.recognises(text)]
    return next(iter(fitting or named), None)


def _format_of_bare_moves(start: bytes, game: AnyGame | None) -> Format | None:
    """`d3` may be a move of many games, so it is a record only once the user has named one."""
    if game is None:
        return None
    first = State.start(game)
    for word in re.findall(r"(?m)^\W*(?:1\. *)?([\w-]+)", decode(start)):
        with contextlib.suppress(InputError):
            first.parse_move(word)
            return next((found for found in formats_of(game) if found.takes_bare_moves), None)
    return None


def read_records(path: str | Path, game: AnyGame | None = None) -> Iterator[Record | InputError]:
    """A record or an error for each game; raises InputError for the whole file. `-` is stdin."""
    file = user_path(path)
    with open(0, "rb", closefd=False) if path == "-" else open_binary(file) as stream:
        start = stream.peek(4096)
        if not start:
            return
        found = detect_format(file, start, game) or _format_of_bare_moves(start, game)
        if found is None:
            kind = f"{game.name} record" if game else "game record"
            raise InputError(
                f"{brief(str(path), 200)} is no {kind}; the formats are {_known(formats_of(game))}"
            )
        yield from found.read(stream, game)


def writable_format(name: str, game: AnyGame | None) -> Format:
    """The format that has this name or suffix."""
    formats = [found for found in formats_of(game) if found.write]
    for found in formats:
        if name.lower() in (found.name.lower(), *found.suffixes):
            return found
    kind = f"{game.name} records" if game else "records"
    raise InputError(f"cannot write {kind} as '{brief(name)}'; use one of {_known(formats)}")


def records_kind(path: Path, game: AnyGame | None) -> FileKind:
    """What `write_records` would write to `path`, for `check_output`."""
    found = writable_format(path.suffix, game)

    def verify(file: Path) -> None:
        with open_binary(file) as stream:
            if not isinstance(next(found.read(stream, None), None), Record):
                raise InputError("it does not begin with a game that can be read")

    return FileKind(f"{path.suffix.lower()} records", found.suffixes, verify)


def write_records(path: str | Path, records: Iterable[Record], game: AnyGame | None = None) -> None:
    """In the format that the suffix names, whole or not at all."""
    file = user_path(path)
    write = writable_format(file.suffix, game).write
    assert write
    with replacing(file) as stream:
        write(records, stream)
