"""Cuts a file into games, and reads their tags. No move is played, so this is quick."""

import itertools
import re
from collections.abc import Iterator
from typing import TextIO

from .tags import canonical_name
from .tokens import Token, tokens

MAX_CHARACTERS = 16 << 20  # of one game
_MAX_TITLE_TOKENS = 5000
_MOVE_LIKE = re.compile(r"(?i)[a-h][1-8]|^[0-9]{1,2}[-x:][0-9]{1,2}\b|^[O0]-?[O0]")


class GameText:
    """Takes one game's tokens, and knows where the game ends."""

    def __init__(self, first_line: int) -> None:
        self.first_line = self.last_line = first_line
        self.tags: dict[str, str] = {}
        self.terminator = ""
        self.size = 0
        self._parts: list[str] = []
        self._nesting = self._move_count = 0
        self._has_movetext = self._is_broken = False

    @property
    def text(self) -> str:
        return "".join(self._parts)

    @property
    def is_empty(self) -> bool:
        return not (self.tags or self._move_count or self._is_broken or self._nesting)

    def ends_before(self, token: Token) -> bool:
        if self.terminator:
            return token.kind != "comment" or token.line > self.last_line
        if token.kind in ("tag", "bad_tag"):
            return self._has_movetext or (
                token.after_blank_line and canonical_name(token.name) in self.tags
            )
        if token.kind != "number" or token.text not in ("1", "1.", "1 .") or self._nesting:
            return False
        if self._move_count == 1:  # some write "1. e4 1. e5"
            return token.line > self.last_line and "FEN" not in self.tags
        return self._move_count > 1

    def take(self, token: Token) -> None:
        kind, self.last_line = token.kind, token.line
        self.size += len(token.source)
        if self.size <= MAX_CHARACTERS:
            self._parts.append(token.source)
        self._has_movetext |= kind not in ("tag", "bad_tag", "comment", "nag")
        if kind == "tag":
            self.tags[canonical_name(token.name)] = token.text
        elif kind in ("bad_tag", "open_comment") or (kind == "close" and not self._nesting):
            self._is_broken = True
        elif kind in ("open", "close"):
            self._nesting += 1 if kind == "open" else -1
        elif not self._nesting:
            self._move_count += {"move": 1, "other": 1, "moves": 2}.get(kind, 0)
            if kind == "result":
                self.terminator = token.text
            elif kind == "setup" and not self._move_count:
                self.tags["FEN"] = token.text


def split_games(stream: TextIO, token_kinds: str) -> Iterator[GameText]:
    game = None
    for token in _skip_title(tokens(stream, token_kinds, skims=True)):
        if not game or game.ends_before(token):
            if game and not game.is_empty:
                yield game
            game = GameText(token.source_line)
        game.take(token)
    if game and not game.is_empty:
        yield game


def _is_title(line: list[Token]) -> bool:
    """A title begins with a plain word, or begins with a number and has a word but no move."""
    first = next((token for token in line if token.kind != "nag"), None)
    if not first or (first.kind in ("move", "other") and not re.search(r"O-|\d", first.text)):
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
