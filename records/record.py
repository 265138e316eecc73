"""A recorded game, and what a file format must offer."""

import io
import itertools
import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

from ..base.errors import InputError
from ..games.game import AnyGame
from ..games.state import Result, State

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
