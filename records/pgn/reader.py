"""What chess's PGN shares with its relatives: tags, numbered moves, comments and variations.

A game's `records` module says what is its own in a `Dialect`. Only main lines are kept.
"""

import io
import itertools
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import BinaryIO, ClassVar

from ...base.errors import InputError, brief
from ...base.files import decode_stream
from ...games.game import AnyGame
from ...games.registry import load_game
from ...games.state import State
from ..ambiguity import Readings
from ..record import MAX_NESTING, Record, encoded, one_line
from .tags import read_tags, result_text, spelt, written_tags
from .tokens import Token, tokens

_TITLE_TOKENS = 5000  # a title's length at most
_LIKE_A_MOVE = re.compile(r"(?i)[a-h][1-8]|^[0-9]{1,2}[-x:][0-9]{1,2}\b|^[O0]-?[O0]")


class Dialect(ABC):
    name: ClassVar[str]
    game_name: ClassVar[str]
    token_kinds: ClassVar[str]  # as `tokens` takes them
    winners: ClassVar[Mapping[str, int | None]]  # by result; the first for each is the one written
    unknown_tags: ClassVar[Mapping[str, str]] = {}  # written where a record lacks them

    @abstractmethod
    def first_state(self, game: AnyGame, tags: Mapping[str, str], first_move: str) -> State:
        """Raises InputError for the tags of another variant."""

    @abstractmethod
    def setup_tags(self, fen: str | None) -> dict[str, str]:
        """The inverse of `first_state`."""

    def first_number(self, state: State) -> int:
        return 1

    def move_text(self, before: State, after: State) -> str:
        return before.move_text(after.last_move)

    def terminator(self, result: str) -> str:
        return result

    def read(
        self, stream: io.BufferedReader, game: AnyGame | None
    ) -> Iterator[Record | InputError]:
        games = _games(stream, self, game or load_game(self.game_name))
        return (reader.finish() for reader in games if not reader.is_empty)

    def write(self, records: Iterable[Record], stream: BinaryIO) -> None:
        for record in records:
            if record.game.name != self.game_name:
                raise InputError(f"{self.name} holds {self.game_name}, not {record.game.name}")
            lines = [*_tag_lines(record, self), "", *_wrapped(_movetext(record, self)), ""]
            stream.write(b"".join(encoded(f"{line}\n", "a tag") for line in lines))


class _GameReader:
    """Takes one game's tokens. After a fault it only looks for the game's end."""

    def __init__(self, dialect: Dialect, game: AnyGame) -> None:
        self._dialect, self._game = dialect, game
        self._tags: dict[str, str] = {}
        self._comments: dict[int, list[str]] = {}
        self._readings: Readings | None = None  # until the first move
        self._error: InputError | None = None
        self._nesting = self._move_count = self._line = 0
        self._move_number = 1
        self._has_movetext = False
        self._terminator = ""
        self.has_ended = False

    @property
    def is_empty(self) -> bool:
        return not (self._tags or self._readings or self._error or self._nesting)

    def is_before(self, token: Token) -> bool:
        """Whether the token is the next game's, although this one had no terminator."""
        if token.kind in ("tag", "bad_tag"):
            return self._has_movetext or (token.after_gap and spelt(token.name) in self._tags)
        if token.kind != "number" or token.text not in ("1", "1.", "1 .") or self._nesting:
            return False
        if self._move_count == 1:  # some give the reply its number too, with a single dot
            return token.line > self._line and "FEN" not in self._tags
        return self._move_count > 1

    def take(self, token: Token) -> None:
        kind, self._line = token.kind, token.line
        if kind in ("move", "other"):
            self._has_movetext = True
            self._move_count += not self._nesting
        elif kind == "tag":
            self._tags[spelt(token.name)] = token.text
        elif kind not in ("bad_tag", "comment"):
            self._has_movetext = True
            self.has_ended = kind == "result" and not self._nesting
            self._nesting += (kind == "open") - (kind == "close")
        if not self._error:
            try:
                self._read(token)
            except InputError as error:
                self._error = self._placed(error)
        if self._nesting < 0:
            self._nesting = 0

    def finish(self) -> Record | InputError:
        if self._error:
            return self._error
        if self._nesting:
            return self._placed(InputError("a variation is never closed; add its )"))
        try:
            state = (self._readings or self._start("")).settled()
        except InputError as error:
            return self._placed(error)
        record = read_tags(self._dialect, self._tags, state, self._terminator)
        record.comments = {ply: " ".join(texts) for ply, texts in self._comments.items()}
        return record

    def _placed(self, error: InputError) -> InputError:
        """The error of a move already names its line, which may be an earlier one."""
        is_placed = str(error).startswith("line ")
        return error if is_placed else type(error)(f"line {self._line}: {error}")

    def _read(self, token: Token) -> None:
        kind, text = token.kind, token.text
        if kind == "bad_tag":
            raise InputError(f"cannot read the tag '{brief(text)}'; write [Name \"value\"]")
        if kind == "open_comment":
            raise InputError("a comment is never closed, or is longer than 1 MB; add its }")
        if self._nesting:
            if self._nesting < 0:
                raise InputError("a ) closes no variation")
            if self._nesting > MAX_NESTING:
                raise InputError(f"variations are nested more than {MAX_NESTING:,} deep")
        elif kind in ("move", "other"):
            self._play(text)
        elif kind == "number":
            self._move_number = int(text.rstrip(" .\u2026"))
        elif kind == "comment" and text:
            plies = self._readings.states[0].plies if self._readings else 0
            self._comments.setdefault(plies, []).append(text)
        elif kind == "result":
            self._terminator = text
        elif kind == "setup" and self._readings:
            raise InputError("a set-up after the first move is not supported; start a game there")
        elif kind == "setup":
            self._tags["FEN"] = text

    def _play(self, text: str) -> None:
        readings = self._readings = self._readings or self._start(text)
        side = readings.states[0].side
        readings.play(text, self._move_number, self._line)
        self._move_number += side

    def _start(self, first_move: str) -> Readings:
        state = self._dialect.first_state(self._game, self._tags, first_move)
        self._move_number = max(self._move_number, self._dialect.first_number(state))
        return Readings(state)


def _is_title(line: list[Token]) -> bool:
    """It begins with a plain word; or with a year or the like, and has a word but no move."""
    first = line[0]
    if first.kind in ("move", "other") and not re.search(r"O-|\d", first.text):
        return True
    words = [token.text for token in line if token.kind in ("move", "other")]
    has_word = any(re.search(r"[^\W\d]{3}", word) for word in words)
    is_plain = first.kind in ("move", "other", "number")
    return is_plain and has_word and not any(map(_LIKE_A_MOVE.search, words))


def _below_title(found: Iterator[Token]) -> Iterator[Token]:
    """A title ends with its last line, or at a tag or a numbered move."""
    head = list(itertools.islice(found, _TITLE_TOKENS))
    place = 0
    for _, group in itertools.groupby(head, lambda token: token.line):
        line = list(group)
        length = next((n for n in range(len(line)) if _begins_game(line[n : n + 2])), len(line))
        if not length or not _is_title(line[:length]):
            break
        place += length
        if length < len(line):
            break
    else:  # with no game below it, a title is an error
        return itertools.chain(head, found)
    return itertools.chain(head[place:], found)


def _begins_game(pair: list[Token]) -> bool:
    kinds = [token.kind for token in pair]
    return kinds[0] == "tag" or (
        kinds == ["number", "move"] and bool(_LIKE_A_MOVE.search(pair[1].text))
    )


def _games(stream: io.BufferedReader, dialect: Dialect, game: AnyGame) -> Iterator[_GameReader]:
    reader = _GameReader(dialect, game)
    for token in _below_title(tokens(decode_stream(stream), dialect.token_kinds)):
        if reader.has_ended or reader.is_before(token):
            yield reader
            reader = _GameReader(dialect, game)
        reader.take(token)
    yield reader


def _tag_lines(record: Record, dialect: Dialect) -> Iterator[str]:
    for name, value in written_tags(dialect, record).items():
        escaped = re.sub(r'["\\]', r"\\\g<0>", one_line(value))
        yield f'[{name} "{escaped}"]'


def _wrapped(words: Iterable[str]) -> list[str]:
    """No line begins with `[` or `%`, which readers take for the next game or for an escape."""
    text = re.sub(r" (?=[\[%])", "\0", " ".join(words))
    lines = textwrap.wrap(text, 79, break_long_words=False, break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines]


def _comment(text: str) -> str:
    """A comment has no escapes, and readers differ on whether braces nest."""
    words = " ".join(one_line(text).replace("{", "(").replace("}", ")").split())
    return encoded(f" {{{words}}} ", "a comment").decode().strip() if words else ""


def _movetext(record: Record, dialect: Dialect) -> Iterator[str]:
    history = record.state.history()
    number = dialect.first_number(history[0])
    for ply, (state, after) in enumerate(itertools.zip_longest(history, history[1:])):
        if comment := ply in record.comments and _comment(record.comments[ply]):
            yield comment
        if after:
            if state.side == 0 or ply == 0 or comment:
                yield f"{number}{'...' if state.side else '.'}"
            yield dialect.move_text(state, after)
            number += state.side
    yield dialect.terminator(result_text(dialect, record.result))
