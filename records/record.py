"""A recorded game, and what a file format must offer."""

import io
import itertools
import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from ..base.errors import InputError
from ..games.game import AnyGame
from ..games.state import Result, State

T = TypeVar("T")

MAX_NESTING = 1000  # of variations
NO_REASON = "as recorded"  # of a result that the rules do not explain
DRAWS = ("1/2-1/2", "1/2", "0.5-0.5", "0,5-0,5")  # spellings of a drawn result
PLAYER_TAGS = ("first", "second")  # the players' names, by side


@dataclass
class Record:
    """One game. Each format translates the common tags: PLAYER_TAGS, `event`, `site`, `date` and
    `round`. Other tags keep their names."""

    state: State  # the final state, which holds the history
    result: Result | None = None  # as recorded, or else by the rules
    tags: dict[str, str] = field(default_factory=dict)
    comments: dict[int, str] = field(default_factory=dict)  # by the plies played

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

    @property
    def player_names(self) -> list[str]:
        return [self.tags.get(tag, "") for tag in PLAYER_TAGS]

    @property
    def conflicting_result(self) -> Result | None:
        """The result by the rules, if they end the game with another winner than the recorded one.

        There is no conflict in playing on past an unclaimed draw, or in counting dead stones.
        """
        recorded, by_rules = self.result, self.state.final_result
        if recorded and by_rules and self.state.is_over and recorded != self.state.result:
            return by_rules if by_rules.winner != recorded.winner else None
        return None


Writer = Callable[[Record], bytes]


class Format(NamedTuple):
    """A file format.

    `read` yields a record or an error for each game, and goes on after an error. Its game is None
    unless the user named one. `write` gives one game's bytes; a file is those one after another.
    `recognises` gets the start of a file whose suffix does not settle its format.
    """

    name: str
    suffixes: tuple[str, ...]  # with the dot, in lower case
    read: Callable[[io.BufferedReader, AnyGame | None], Iterator[Record | InputError]]
    write: Writer | None = None
    recognises: Callable[[str], bool] = lambda _: False
    takes_bare_moves: bool = False  # it can read a file that has only moves


def one_line(text: str) -> str:
    """Replace each line end and other control character with a space."""
    return re.sub("\r\n|[\0-\b\n-\x1f\x7f\x85\u2028\u2029\ufeff]", " ", text)


def unused_name(name: str, used: Container[str]) -> str:
    """Append underscores until the name is free, so that no tag replaces another."""
    return next(it for count in itertools.count() if (it := name + "_" * count) not in used)


def encoded(text: str, what: str) -> bytes:
    """As UTF-8. Refuses text that the readers, which hold 1 MB at a time, could not read back."""
    if len(text) >= 1 << 20:
        raise InputError(f"{what} would be longer than 1 MB; write .jsonl, which has room for it")
    return text.encode(errors="replace")


def parse_each(
    items: Iterable[T | InputError], parse: Callable[[T], Record]
) -> Iterator[Record | InputError]:
    """Errors are yielded, so that a broken game does not hide the later ones."""
    for item in items:
        try:
            yield item if isinstance(item, InputError) else parse(item)
        except InputError as error:
            yield error


def parse_lines(
    lines: Iterable[tuple[int, str]], parse: Callable[[str], Record]
) -> Iterator[Record | InputError]:
    """For a format with a game on each of the numbered `lines`."""
    for number, line in lines:
        try:
            yield parse(line)
        except InputError as error:
            yield InputError(f"line {number}: {error}")
