"""What chess's PGN shares with its relatives: tags, numbered moves, comments and variations.

A game's `records` module says what is its own in a `Dialect`. Only main lines are kept.
"""

import contextlib
import io
import itertools
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import BinaryIO, ClassVar

from .errors import InputError, brief
from .files import decode_stream
from .game import AnyGame
from .pgn_tokens import Token, in_plain, tokens
from .records import MAX_NESTING, PLAYER_TAGS, Record
from .registry import load_game
from .state import Result, State

_SHARED_TAGS = {name.title(): name for name in ("event", "site", "date", "round")}
_SHARED_TAGS |= zip(("White", "Black"), PLAYER_TAGS, strict=True)
# A record holds these in its result and its state.
_RULE_TAGS = ("Result", "Termination", "GameType", "Variant", "SetUp", "FEN")
_SPELLINGS = {name.lower(): name for name in (*_SHARED_TAGS, *_RULE_TAGS)}
_NO_REASON = "as recorded"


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
            words = " ".join(_movetext(record, self))
            lines = textwrap.wrap(words, 79, break_long_words=False, break_on_hyphens=False)
            text = "\n".join([*_tag_lines(record, self), "", *lines, "", ""])
            stream.write(text.encode(errors="replace"))


class _GameReader:
    """Takes one game's tokens. After a fault it only looks for the game's end."""

    def __init__(self, dialect: Dialect, game: AnyGame) -> None:
        self._dialect, self._game = dialect, game
        self._tags: dict[str, str] = {}
        self._comments: dict[int, list[str]] = {}
        self._state: State | None = None  # until the first move
        self._error: InputError | None = None
        self._nesting = 0
        self._move_number = 1
        self._has_movetext = False
        self._terminator = ""
        self._line = 0
        self.has_ended = False

    @property
    def is_empty(self) -> bool:
        return not (self._tags or self._state or self._error or self._nesting)

    def is_before(self, token: Token) -> bool:
        """Whether the token is the next game's, although this one had no terminator."""
        if token.kind not in ("tag", "bad_tag"):
            return False
        return self._has_movetext or (token.after_gap and _spelt(token.name) in self._tags)

    def take(self, token: Token) -> None:
        self._line = token.line
        self._has_movetext |= token.kind not in ("tag", "bad_tag", "comment")
        self.has_ended = token.kind == "result" and not self._nesting
        if token.kind == "tag":
            self._tags[_spelt(token.name)] = token.text
        elif token.kind in ("open", "close"):
            self._nesting += 1 if token.kind == "open" else -1
        with self._noting_errors():
            if not self._error:
                self._read(token)
        self._nesting = max(self._nesting, 0)

    def finish(self) -> Record | InputError:
        with self._noting_errors():
            if self._nesting:
                raise InputError("a variation is never closed; add its )")
            if not self._error:
                return self._record(self._state or self._first_state(""))
        assert self._error
        return self._error

    @contextlib.contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._error = self._error or type(error)(f"line {self._line}: {error}")

    def _read(self, token: Token) -> None:
        kind, text = token.kind, token.text
        if kind == "bad_tag":
            raise InputError(f"cannot read the tag '{brief(text)}'; write [Name \"value\"]")
        if kind == "open_comment":
            raise InputError("a comment is never closed, or is longer than 1 MB; add its }")
        if self._nesting < 0:
            raise InputError("a ) closes no variation")
        if self._nesting > MAX_NESTING:
            raise InputError(f"variations are nested more than {MAX_NESTING:,} deep")
        if self._nesting:
            return
        if kind in ("move", "other"):
            self._play(text)
        elif kind == "number":
            self._move_number = int(text)
        elif kind == "comment" and text:
            self._comments.setdefault(self._state.plies if self._state else 0, []).append(text)
        elif kind == "result":
            self._terminator = text
        elif kind == "setup" and self._state:
            raise InputError("a set-up after the first move is not supported; start a game there")
        elif kind == "setup":
            self._tags["FEN"] = text

    def _play(self, text: str) -> None:
        state = self._state or self._first_state(text)
        try:
            self._state = state.after([text], self._move_number)
        except InputError as error:
            mover = f"{self._game.sides[state.side]}'s " * str(error).startswith("move")
            raise type(error)(f"{mover}{error}") from None
        self._move_number += state.side

    def _first_state(self, first_move: str) -> State:
        state = self._dialect.first_state(self._game, self._tags, first_move)
        self._move_number = max(self._move_number, self._dialect.first_number(state))
        return state

    def _record(self, state: State) -> Record:
        tags, winners, result = self._tags, self._dialect.winners, None
        stated = in_plain(tags.get("Result", ""))
        if (text := stated if stated in winners else self._terminator) in winners:
            result = Result(winners[text], tags.get("Termination") or _NO_REASON)
            if state.result and state.result.winner == result.winner:
                result = state.result
        kept = {
            _SHARED_TAGS.get(name, name): value
            for name, value in tags.items()
            if name not in _RULE_TAGS and value != self._dialect.unknown_tags.get(name)
        }
        comments = {ply: " ".join(texts) for ply, texts in self._comments.items()}
        return Record(state, result, kept, comments)


def _spelt(tag_name: str) -> str:
    return _SPELLINGS.get(tag_name.lower(), tag_name)


def _below_title(found: Iterator[Token]) -> Iterator[Token]:
    """A title is lines that begin with a plain word, up to a tag or a numbered move."""
    title = before = None
    for token in found:
        is_text = token.kind in ("move", "other")
        if is_text and not re.search(r"O-|\d", token.text):
            title = token
        elif is_text and before and before.kind == "number":
            yield from itertools.chain([before, token], found)
            return
        elif token.kind == "tag" or not title or token.line != title.line:
            yield from itertools.chain([token], found)
            return
        before = token
    if title:
        yield title  # with no game below it, it is an error


def _games(stream: io.BufferedReader, dialect: Dialect, game: AnyGame) -> Iterator[_GameReader]:
    reader = _GameReader(dialect, game)
    for token in _below_title(tokens(decode_stream(stream), dialect.token_kinds)):
        if reader.has_ended or reader.is_before(token):
            yield reader
            reader = _GameReader(dialect, game)
        reader.take(token)
    yield reader


def _result_text(record: Record, dialect: Dialect) -> str:
    if record.result is None:
        return "*"
    return next(text for text, side in dialect.winners.items() if side == record.result.winner)


def _tag_lines(record: Record, dialect: Dialect) -> Iterator[str]:
    others, result = dict(record.tags), record.result
    tags = dict(dialect.unknown_tags)
    tags |= {name: others.pop(shared) for name, shared in _SHARED_TAGS.items() if shared in others}
    if "Date" in tags:
        tags["Date"] = re.sub(r"^(\d{4})-(\d\d)-(\d\d)$", r"\1.\2.\3", tags["Date"])
    tags["Result"] = _result_text(record, dialect)
    if result and result != record.state.result and result.reason != _NO_REASON:
        tags["Termination"] = result.reason
    tags |= dialect.setup_tags(record.fen)
    for name, value in others.items():
        word = re.sub(r"\W", "_", name, flags=re.ASCII)
        word = word[0].upper() + word[1:] if word[:1].isalpha() else f"X{word}"
        if _spelt(word) not in _RULE_TAGS:
            tags.setdefault(_spelt(word), value)
    for name, value in tags.items():
        escaped = re.sub(r'["\\]', r"\\\g<0>", " ".join(value.splitlines()))
        yield f'[{name} "{escaped}"]'


def _movetext(record: Record, dialect: Dialect) -> Iterator[str]:
    history = record.state.history()
    number = dialect.first_number(history[0])
    for ply, (state, after) in enumerate(itertools.zip_longest(history, history[1:])):
        if comment := " ".join(record.comments.get(ply, "").replace("}", ")").split()):
            yield f"{{{comment}}}"
        if after:
            if state.side == 0 or ply == 0 or comment:
                yield f"{number}{'...' if state.side else '.'}"
            yield dialect.move_text(state, after)
            number += state.side
    yield dialect.terminator(_result_text(record, dialect))
