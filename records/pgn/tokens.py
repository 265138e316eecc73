"""The tokeniser, which holds a bounded part of the file in memory."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

DOTS = r"(?: [ ]?[.\u2026] )*"  # after a move's number
DASH = "[-\u2010-\u2014\u2212]"
TAG_NAME = r"\w[\w+#=:-]*"
_MAX_TOKEN = 1 << 20
_TO_ASCII = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-") | {"\u00d7": "x", "\u00bd": "1/2"}
)
# A comment that runs into the next game's tags has lost its brace, and must not swallow that game.
_IN_COMMENT = r'(?:[^}\n]+|\n(?![ \t]*\n\[\w+[ \t]+"|\[Event[ \t]+"))*'

_COMMON_KINDS = rf"""
      (?P<ignored>  %.* | ```\w* | \$[0-9]+ | [!?.\u2026]+ )
    | (?P<tag>      \[ [ \t]* (?P<name>{TAG_NAME}) \s* ["\u201c]
                    (?P<value> (?:[^"\\\n]|\\.)* (?="\s*\]) | .*? ) ["\u201d] \s* \] )
    | (?P<bad_tag>  \[ .* )
    | (?P<comment>  \{{ {_IN_COMMENT} \}}? )
    | (?P<open>     \( )
    | (?P<close>    \) )
"""
_SPACE = r"( [\s\ufeff\x1a]*+ )"
_OTHER = r"(?P<other> [^\s(){\[]+ ) | (?P<nothing> \Z )"


class Token(NamedTuple):
    kind: str  # a group of the pattern, or "open_comment"
    text: str  # a tag's value, a comment's words, a number with its dots, or a normalised move
    line: int
    name: str  # of a tag
    after_blank_line: bool


def _matches(stream: TextIO, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    text, offset, has_more = "", 0, True
    while True:
        if has_more and len(text) - offset < _MAX_TOKEN:
            more = stream.read(2 * _MAX_TOKEN)
            text, offset, has_more = text[offset:] + more, 0, bool(more)
        found = pattern.match(text, offset, offset + _MAX_TOKEN)
        if not found or not found[0]:
            return
        offset = found.end()
        yield found


def _content(kind: str, found: re.Match[str]) -> str:
    text = found[kind]
    if kind == "move":
        return normalised(text).rstrip("*")
    if kind == "tag":
        value = found["value"]
        return re.sub(r'\\(["\\])', r"\1", value) if "\\" in value else value
    if kind in ("comment", "line_comment"):
        return " ".join(text[1 : -1 if kind == "comment" else None].split())
    if kind == "result":
        return normalised(text)
    return found["fen"] if kind == "setup" else text


def normalised(text: str) -> str:
    """A move or result without spaces, and with ASCII for typographic signs."""
    return "".join(text.translate(_TO_ASCII).split())


def tokens(stream: TextIO, own_kinds: str) -> Iterator[Token]:
    """`own_kinds` is a verbose pattern with the groups `result`, `number` and `move`, and maybe
    `line_comment`, `glyph` (ignored) and `setup` (which holds `fen`)."""
    line, pattern = 1, f"{_SPACE} (?: {_COMMON_KINDS} | {own_kinds} | {_OTHER} )"
    for found in _matches(stream, re.compile(pattern, re.VERBOSE)):
        kind, gap = found.lastgroup or "", found[1].count("\n")
        line += gap
        text = found[kind]
        if kind == "number" or (kind == "move" and text.isalnum() and text.isascii()):
            yield tuple.__new__(Token, (kind, text, line, "", gap > 1))  # the fast path
            continue
        if kind not in ("ignored", "glyph", "nothing"):
            content = _content(kind, found)
            if kind in ("comment", "line_comment"):
                is_closed = kind == "line_comment" or text[-1] == "}"
                kind = "comment" if is_closed else "open_comment"
            yield Token(kind, content, line, found["name"] or "", gap > 1)
        line += text.count("\n")
