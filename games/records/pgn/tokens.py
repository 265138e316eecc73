"""The tokeniser, which holds a bounded part of the file in memory."""

import functools
import io
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TextIO

from ..tree import MARKS

DOTS = r"(?: [ ]?[.\u2026] )*"  # after a move's number
DASH = "[-\u2010-\u2014\u2212]"
TAG_NAME = r"\w[\w+#=:-]*"
_MAX_TOKEN = 1 << 20
_TO_ASCII = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-") | {"\u00d7": "x", "\u00bd": "1/2"}
)
# A comment that runs into the next game's tags has lost its brace, and must not swallow that game.
_IN_COMMENT = r'(?:[^}\n]+|\n(?![ \t]*\n\[\w+[ \t]+"|\[Event[ \t]+"))*'

_NAGS = MARKS | {"(!)": 5, "(?)": 6, "N": 146, "=": 10, "+=": 14, "=+": 15, "+-": 18, "-+": 19}
_NAGS |= {"+/=": 14, "=/+": 15, "+/-": 16, "-/+": 17, "\u25a1": 7, "\u221e": 13, "\u2a72": 14}
_NAGS |= {"\u2a71": 15, "\u00b1": 16, "\u2213": 17, "\u2191": 36, "\u2192": 40, "\u21c6": 132}
_VERDICT = rf"\+/?(?:{DASH}|=) | (?:{DASH}|=)/?\+ | [=\u00b1\u2213\u221e\u2a71\u2a72]"
_ENDS_IN_VERDICT = re.compile(rf"(?x) (.{{2,9}}?) ({_VERDICT})")

_COMMON_KINDS = rf"""
      (?P<nag>      \$[0-9]{{1,9}}(?![0-9]) | [!?]+ | \([!?]\) | {_VERDICT} | N(?=\s)
                    | [\u25a1\u2191\u2192\u21c6] )
    | (?P<ignored>  %.* | ```\w* | \$[0-9]+ | [.\u2026]+ )
    | (?P<tag>      \[ [ \t]* (?P<name>{TAG_NAME}) \s* ["\u201c]
                    (?P<value> (?:[^"\\\n]|\\.)* (?="\s*\]) | .*? ) ["\u201d] \s* \] )
    | (?P<bad_tag>  \[ .* )
    | (?P<comment>  \{{ {_IN_COMMENT} \}}? )
    | (?P<open>     \( )
    | (?P<close>    \) )
"""
# Plain moves from the second on, with their notes. No game can end within them.
_MOVES = rf"""
    (?P<moves> (?= [0-9]+\. ) (?: \s*+ (?:
          (?!1\.) [0-9]{{1,9}} \.++
        | (?: [A-Za-z][\w+#=-]*+ | (?![012]-[012]\b) [0-9]++ (?:[-x][0-9]++)++ ) [!?]*+ (?=\s)
        | \$[0-9]++ | \{{ (?>{_IN_COMMENT}) \}} )){{3,}}+ )
"""
# Lines of tags as programs write them, but for the last.
_TAGS = r"""(?P<tags> (?: \[ \w++ [ ] " [^"\\\n]*+ " \] \n (?=\[) )++ )"""
# Such a word means the same whatever stands around it, if those are such words too.
_PLAIN_WORD = re.compile(r"(?a)\*|\w(?:[\w.=/-]{0,14}[\w.+#])?")
_SPACE = r"( [\s\ufeff\x1a\0]*+ )"
_OTHER = r"(?P<other> [^\s\0(){\[]+ ) | (?P<nothing> \Z )"


class Token(NamedTuple):
    kind: str  # a group of the pattern, or "open_comment"
    text: str  # a tag's value, a comment's words, a number with its dots, or a normalised move
    line: int
    name: str  # of a tag
    after_blank_line: bool
    source: str  # all the text since the token before
    source_line: int  # where that text begins


def normalised(text: str) -> str:
    """A move or result without spaces, and with ASCII for typographic signs."""
    return "".join(text.translate(_TO_ASCII).split())


def nag_of(text: str) -> int:
    """The number of a `nag` token."""
    if text[0] == "$":
        return int(text[1:])
    return _NAGS.get(normalised(text)) or _NAGS[text[:2]]  # some write !!!


@functools.cache
def _pattern(own_kinds: str, skims: bool) -> re.Pattern[str]:
    kinds = [_COMMON_KINDS, own_kinds, _OTHER]
    if skims:
        kinds[:0] = _TAGS, _MOVES
    return re.compile(f"{_SPACE} (?: {' | '.join(kinds)} )", re.VERBOSE)


def tokens(stream: TextIO, own_kinds: str, line: int = 1, skims: bool = False) -> Iterator[Token]:
    """`own_kinds` is a verbose pattern with the groups `result`, `number` and `move`, and maybe
    `line_comment`, `glyph` (ignored) and `setup` (which holds `fen`).

    If it `skims`, then after the first tag many moves may come as one token, `moves`, and
    many tags as `tags`.
    """
    pattern, source, source_line = _pattern(own_kinds, False), "", line
    buffer, offset, has_more = "", 0, True
    while True:
        if has_more and len(buffer) - offset < _MAX_TOKEN:
            more = stream.read(2 * _MAX_TOKEN)
            buffer, offset, has_more = buffer[offset:] + more, 0, bool(more)
        found = pattern.match(buffer, offset, offset + _MAX_TOKEN)
        if not found or not found[0]:
            return
        kind, gap, offset = found.lastgroup or "", found[1].count("\n"), found.end()
        line += gap
        text = found[kind]
        source += found[0]
        if kind == "number" or (kind == "move" and text.isalnum() and text.isascii()):
            # The fast path.
            yield tuple.__new__(Token, (kind, text, line, "", gap > 1, source, source_line))
        elif kind in ("ignored", "glyph", "nothing"):
            if len(source) > _MAX_TOKEN:  # only the place matters, so keep the memory bounded
                source = "\n" * min(source.count("\n"), _MAX_TOKEN // 2) + " "
            continue
        else:
            if kind == "tag":
                pattern = _pattern(own_kinds, skims)
            for part, content in _parts(kind, found):
                yield Token(part, content, line, found["name"] or "", gap > 1, source, source_line)
                source = ""
            line += text.count("\n")
        source, source_line = "", line


class PlainWord(NamedTuple):
    """The texts of its tokens. Those that it lacks are empty."""

    number: str = ""
    move: str = ""
    result: str = ""


class NotPlainError(Exception):
    pass


@functools.cache
def word_reader(own_kinds: str) -> Callable[[str], PlainWord]:
    """A file has few distinct words, so each need be tokenised only once."""

    @functools.lru_cache(maxsize=1 << 14)
    def read(word: str) -> PlainWord:
        found = [*tokens(io.StringIO(f"{word} "), own_kinds)] if _PLAIN_WORD.fullmatch(word) else []
        texts = {token.kind: token.text for token in found}
        is_whole = "".join(texts.values()) == word and texts.get("number", ".").endswith(".")
        if not is_whole or [*texts] not in (["number"], ["move"], ["number", "move"], ["result"]):
            raise NotPlainError
        return PlainWord(**texts)

    return read


def _parts(kind: str, found: re.Match[str]) -> list[tuple[str, str]]:
    """The kind and content of each token in a match."""
    text = found[kind]
    if kind == "move":
        text = normalised(text).rstrip("*")
        if parts := _ENDS_IN_VERDICT.fullmatch(text):
            return [("move", parts[1]), ("nag", parts[2])]
    elif kind == "tag":
        value = found["value"]
        text = re.sub(r'\\(["\\])', r"\1", value) if "\\" in value else value
    elif kind == "comment":
        kind = kind if text.endswith("}") else "open_comment"
        text = " ".join(text[1:].removesuffix("}").split())
    elif kind == "line_comment":
        kind, text = "comment", " ".join(text[1:].split())
    elif kind == "result":
        text = normalised(text)
    elif kind == "setup":
        text = found["fen"]
    return [(kind, text)]
