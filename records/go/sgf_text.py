"""SGF's syntax, through sgfmill's grammar: encodings, game trees and escapes."""

import contextlib
import io
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from sgfmill import sgf_grammar

from ...base.errors import InputError
from ...base.files import WESTERN, decode_stream, encoding_of
from ..splitting import split_before
from ..tree import MAX_NESTING

Node: TypeAlias = dict[str, list[bytes]]  # each property's values, in UTF-8 and still escaped

# Only a game's first node has these properties, so this is never the start of a variation.
# The Nihon Ki-in's files leave out the semicolon.
ROOT = re.compile(
    r"\(\s{0,9};?(?=(?:[\sA-Za-z]{0,20}+\[[^\]]{0,500}+\]){0,60}?\s{0,9}(?:GM|FF|SZ|CA)\[[\w:-]{1,30}\])"
)
_LOWER_CASE_NAME = re.compile(rb"(?<![A-Za-z])[a-z]{1,9}(?=\s{0,9}\[)")
_VALUE_OR_NAME = re.compile(rb"(?s)(\[(?:[^\]\\]|\\.)*+\]?)|" + _LOWER_CASE_NAME.pattern)
_CODE_PAGES = (*WESTERN, "cp932", "gb18030", "cp949", "big5")
_MAX_MEGABYTES = 16


def main_lines(stream: io.BufferedReader) -> Iterator[list[Node] | InputError]:
    """Each game's main line. Decode before parsing: in Shift JIS, a second byte may be `]`."""
    is_utf16 = encoding_of(stream.peek(4096)).startswith("utf-16")
    text = decode_stream(stream) if is_utf16 else io.TextIOWrapper(stream, "latin-1", newline="")
    is_empty = True
    for piece in split_before(text, ROOT, _MAX_MEGABYTES):
        try:
            if isinstance(piece, InputError):
                raise piece
            lines = list(map(_main_line, _trees(piece if is_utf16 else _decode(piece))))
        except InputError as error:
            lines = [error]
        is_empty = is_empty and not lines
        yield from lines
    if is_empty:
        raise InputError("there is no SGF game; one begins with (;")


def _decode(raw: str) -> str:
    """`raw` has a character for each byte. Editors that save as UTF-8 leave the old CA in."""
    if raw.isascii():
        return raw
    data = raw.encode("latin-1")
    encoding = encoding_of(data, _CODE_PAGES)
    if not encoding.startswith("utf-8"):
        encoding = _declared_code_page(raw) or encoding
    return data.decode(encoding, "replace")


def _declared_code_page(raw: str) -> str | None:
    if found := re.search(r"CA\[\s*([\w-]{1,30})\s*\]", raw, re.ASCII):
        name = found[1].lower()
        with contextlib.suppress(LookupError, UnicodeError):
            if not name.startswith("utf") and b"(;[]".decode(name, "replace") == "(;[]":
                return "gb18030" if name == "gb2312" else name  # such files are mostly GBK
    return None


def _trees(text: str) -> list[Any]:
    if (root := ROOT.match(text)) and not root[0].endswith(";"):
        text = f"(;{text[1:]}"
    data = text.encode(errors="replace")
    if _LOWER_CASE_NAME.search(data):  # sgfmill would drop those properties silently
        data = _VALUE_OR_NAME.sub(lambda found: found[1] or found[0].upper(), data)
    try:
        return sgf_grammar.parse_sgf_collection(data) if re.search(rb"\(\s*;", data) else []
    except ValueError as error:
        moves = sum(token in (("I", b"B"), ("I", b"W")) for token in sgf_grammar.tokenise(data)[0])
        cause = str(error).partition(": ")[2]
        raise InputError(f"the SGF is broken near move {moves}: {cause}") from None


def _main_line(tree: Any) -> list[Node] | InputError:
    level = [tree]
    for _ in range(MAX_NESTING):
        if not (level := [child for parent in level for child in parent.children]):
            return list(sgf_grammar.main_sequence_iter(tree))
    return InputError(f"the variations are nested more than {MAX_NESTING:,} deep")


def unescaped(raw: bytes) -> str:
    return str(sgf_grammar.text_value(raw).decode().strip())


def text_of(node: Node, name: str) -> str:
    return unescaped(node[name][0]) if name in node else ""


def escaped(text: str) -> bytes:
    """Also escapes `[` where the text could otherwise match ROOT."""
    data = sgf_grammar.escape_text(text.encode(errors="replace"))
    return bytes(data.replace(b"[", rb"\[") if "(" in text else data)


def serialised(nodes: list[Node]) -> bytes:
    tree = sgf_grammar.Coarse_game_tree()
    tree.sequence = nodes
    return bytes(sgf_grammar.serialise_game_tree(tree))
