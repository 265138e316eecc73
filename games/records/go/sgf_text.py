"""SGF's syntax, through sgfmill's grammar: encodings, game trees and escapes."""

import codecs
import contextlib
import io
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from sgfmill import sgf_grammar

from ....base.errors import InputError
from ....base.files import CODE_PAGES, decode_stream, peek_text
from ..record import split_before

Properties: TypeAlias = dict[str, list[bytes]]  # each property's values, in UTF-8 and still escaped
Tree: TypeAlias = Any  # sgfmill's: a `sequence` of Properties, and then its `children`

# Only a game's first node has these properties, so this is never the start of a variation.
# The Nihon Ki-in's files have none of them, but name the players and leave out the semicolon.
_PROPERTIES = r"(?:[\sA-Za-z]{0,20}+\[[^\]]{0,500}+\]){0,60}?\s{0,9}"
ROOT = re.compile(
    rf"\(\s{{0,9}}(?:;?(?={_PROPERTIES}(?:GM|FF|SZ|CA)\[[\w:-]{{1,30}}\])|(?={_PROPERTIES}P[BW]\[))"
)
_START = re.compile(r"\(\s*;")
_VALUE = r"\[(?:[^\]\\]++|\\.)*+\]"
_TO_PARENTHESIS = re.compile(rf"(?s)(?:[^()\[]++|{_VALUE})*+([()])")
_FIRST_NODE = re.compile(rf"(?s)\(\s*;(?:[^();\[]++|{_VALUE})*+")
_PROPERTY = re.compile(rf"(?s)(?<![A-Za-z])([A-Za-z]++)\s*+({_VALUE})(?:\s*+{_VALUE})*+")
_LOWER_CASE_NAME = re.compile(rb"(?<![A-Za-z])[a-z]{1,9}(?=\s{0,9}\[)")
_VALUE_OR_NAME = re.compile(rb"(?s)(\[(?:[^\]\\]|\\.)*+\]?)|" + _LOWER_CASE_NAME.pattern)
_CODE_PAGES = (*CODE_PAGES, "cp932", "gb18030", "cp949", "big5")
# A file that declares one of these mostly has Windows's larger set of characters.
_SUPERSETS = {"gb2312": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
_MAX_MEGABYTES = 16


def game_texts(stream: io.BufferedReader) -> Iterator[str | InputError]:
    """Each game's text. Decode before parsing: in Shift JIS, a second byte may be `]`."""
    text = decode_stream(stream, _CODE_PAGES, _declared_code_page(peek_text(stream)))
    is_empty = True
    for piece in split_before(text, ROOT, _MAX_MEGABYTES):
        for game in [piece] if isinstance(piece, InputError) else _games_in(piece):
            is_empty = False
            yield game
    if is_empty:
        raise InputError("there is no SGF game; one begins with (;")


def _games_in(text: str) -> Iterator[str]:
    """Nearly always one: only a game with none of ROOT's properties shares a piece."""
    if (root := ROOT.match(text)) and not root[0].endswith(";"):
        text = f"(;{text[1:]}"
    offset = 0
    while start := _START.search(text, offset):
        offset, depth = start.end(), 1
        while depth and (found := _TO_PARENTHESIS.match(text, offset)):
            offset, depth = found.end(), depth + (1 if found[1] == "(" else -1)
        offset = len(text) if depth else offset
        yield text[start.start() : offset]


def _declared_code_page(start: str) -> str | None:
    if found := re.search(r"CA\[\s*(?!(?i:utf))([\w-]{1,30})\s*\]", start, re.ASCII):
        with contextlib.suppress(LookupError, UnicodeError):
            if b"(;[]".decode(name := codecs.lookup(found[1]).name, "replace") == "(;[]":
                return _SUPERSETS.get(name, name)
    return None


def parse_tree(text: str) -> Tree:
    data = text.encode(errors="replace")
    if _LOWER_CASE_NAME.search(data):  # sgfmill would drop those properties silently
        data = _VALUE_OR_NAME.sub(lambda found: found[1] or found[0].upper(), data)
    try:
        return sgf_grammar.parse_sgf_game(data)
    except ValueError as error:
        moves = sum(token in (("I", b"B"), ("I", b"W")) for token in sgf_grammar.tokenise(data)[0])
        raise InputError(f"the SGF is broken near move {moves}: {error}") from None


def parse_root(text: str) -> Properties:
    """The first value of each property of the first node. It is quick, since it checks nothing."""
    root: Properties = {}
    node = _FIRST_NODE.match(text)
    for name, value in _PROPERTY.findall(node[0] if node else ""):
        capitals = name if name.isupper() else re.sub("[a-z]", "", name) or name.upper()
        root.setdefault(capitals, [value[1:-1].encode(errors="replace")])
    return root


def in_utf8(text: str) -> bytes:
    """A game's text as a file's bytes, which declare their encoding."""
    if not text.isascii() and (root := _FIRST_NODE.match(text)):
        head = re.sub(r"(?<=[\];])\s*CA\[[^\]]*\]", "", root[0]).replace(";", ";CA[UTF-8]", 1)
        text = head + text[root.end() :]
    return f"{text}\n".encode(errors="replace")


def unescaped(raw: bytes) -> str:
    return str(sgf_grammar.text_value(raw).decode().strip())


def text_of(node: Properties, name: str) -> str:
    return unescaped(node[name][0]) if name in node else ""


def escaped(text: str) -> bytes:
    """Also escapes `[` where the text could otherwise match ROOT."""
    data = sgf_grammar.escape_text(text.encode(errors="replace"))
    return bytes(data.replace(b"[", rb"\[") if "(" in text else data)
