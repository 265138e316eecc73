"""Reads games from tokens. Only main lines are kept."""

import io
import itertools
import re
from collections.abc import Iterator

from ...base.errors import InputError, brief
from ...base.files import decode_stream
from ...games.game import AnyGame
from ...games.registry import load_game
from ..ambiguity import Candidates
from ..record import Record
from ..tree import MAX_NESTING
from .dialect import Dialect
from .tags import canonical_name, read_tags
from .tokens import Token, tokens

_MAX_TITLE_TOKENS = 5000
_MOVE_LIKE = re.compile(r"(?i)[a-h][1-8]|^[0-9]{1,2}[-x:][0-9]{1,2}\b|^[O0]-?[O0]")


def read_games(
    dialect: Dialect, stream: io.BufferedReader, game: AnyGame | None
) -> Iterator[Record | InputError]:
    game = game or load_game(dialect.game_name)
    reader = _GameReader(dialect, game)
    for token in _skip_title(tokens(decode_stream(stream), dialect.token_kinds)):
        if reader.has_ended or reader.ends_before(token):
            if not reader.is_empty:
                yield reader.finish()
            reader = _GameReader(dialect, game)
        reader.take(token)
    if not reader.is_empty:
        yield reader.finish()


class _GameReader:
    """Takes one game's tokens. After an error it only looks for the game's end."""

    def __init__(self, dialect: Dialect, game: AnyGame) -> None:
        self._dialect, self._game = dialect, game
        self._tags: dict[str, str] = {}
        self._comments: dict[int, list[str]] = {}
        self._candidates: Candidates | None = None  # until the first move
        self._error: InputError | None = None
        self._nesting = self._move_count = self._line = 0
        self._move_number = 1
        self._has_movetext = False
        self._terminator = ""
        self.has_ended = False

    @property
    def is_empty(self) -> bool:
        return not (self._tags or self._candidates or self._error or self._nesting)

    def ends_before(self, token: Token) -> bool:
        """Whether the token begins the next game, although this one had no terminator."""
        if token.kind in ("tag", "bad_tag"):
            return self._has_movetext or (
                token.after_blank_line and canonical_name(token.name) in self._tags
            )
        if token.kind != "number" or token.text not in ("1", "1.", "1 .") or self._nesting:
            return False
        if self._move_count == 1:  # some write "1. e4 1. e5"
            return token.line > self._line and "FEN" not in self._tags
        return self._move_count > 1

    def take(self, token: Token) -> None:
        kind, self._line = token.kind, token.line
        if kind in ("move", "other"):
            self._has_movetext = True
            self._move_count += not self._nesting
        elif kind == "tag":
            self._tags[canonical_name(token.name)] = token.text
        elif kind not in ("bad_tag", "comment"):
            self._has_movetext = True
            self.has_ended = kind == "result" and not self._nesting
            self._nesting += (kind == "open") - (kind == "close")
        if not self._error:
            try:
                self._read(token)
            except InputError as error:
                self._error = self._with_line(error)
        if self._nesting < 0:
            self._nesting = 0

    def finish(self) -> Record | InputError:
        if self._error:
            return self._error
        if self._nesting:
            return self._with_line(InputError("a variation is never closed; add its )"))
        try:
            state = (self._candidates or self._start("")).resolve()
        except InputError as error:
            return self._with_line(error)
        record = read_tags(self._dialect, self._tags, state, self._terminator)
        record.comments = {ply: " ".join(texts) for ply, texts in self._comments.items()}
        return record

    def _with_line(self, error: InputError) -> InputError:
        """Add the line number, unless the error is a move's, which has its own."""
        has_line = str(error).startswith("line ")
        return error if has_line else type(error)(f"line {self._line}: {error}")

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
            plies = self._candidates.states[0].plies if self._candidates else 0
            self._comments.setdefault(plies, []).append(text)
        elif kind == "result":
            self._terminator = text
        elif kind == "setup" and self._candidates:
            raise InputError("a set-up after the first move is not supported; start a game there")
        elif kind == "setup":
            self._tags["FEN"] = text

    def _play(self, text: str) -> None:
        candidates = self._candidates = self._candidates or self._start(text)
        side = candidates.states[0].side
        candidates.play(text, self._move_number, self._line)
        self._move_number += side

    def _start(self, first_move: str) -> Candidates:
        state = self._dialect.first_state(self._game, self._tags, first_move)
        self._move_number = max(self._move_number, self._dialect.first_number(state))
        return Candidates(state)


def _is_title(line: list[Token]) -> bool:
    """A title begins with a plain word, or begins with a number and has a word but no move."""
    first = line[0]
    if first.kind in ("move", "other") and not re.search(r"O-|\d", first.text):
        return True
    words = [token.text for token in line if token.kind in ("move", "other")]
    has_word = any(re.search(r"[^\W\d]{3}", word) for word in words)
    is_plain = first.kind in ("move", "other", "number")
    return is_plain and has_word and not any(map(_MOVE_LIKE.search, words))


def _skip_title(found: Iterator[Token]) -> Iterator[Token]:
    """A title ends with its last line, or at a tag or a numbered move."""
    head = list(itertools.islice(found, _MAX_TITLE_TOKENS))
    start = 0
    for _, group in itertools.groupby(head, lambda token: token.line):
        line = list(group)
        length = next((n for n in range(len(line)) if _begins_game(line[n : n + 2])), len(line))
        if not length or not _is_title(line[:length]):
            break
        start += length
        if length < len(line):
            break
    else:  # with no game below it, a title is an error
        return itertools.chain(head, found)
    return itertools.chain(head[start:], found)


def _begins_game(pair: list[Token]) -> bool:
    kinds = [token.kind for token in pair]
    return kinds[0] == "tag" or (
        kinds == ["number", "move"] and bool(_MOVE_LIKE.search(pair[1].text))
    )
