"""Writes a game in export form."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ....base.errors import InputError
from ..record import Record, encoded, one_line
from ..tree import MARKS, Node
from .dialect import Dialect
from .tags import result_text, written_tags

_OPEN, _CLOSE = "(\1", "\1)"  # no space goes beside the control character
_LINE = re.compile(r"[^ ](?:.{0,77}[^ ])?(?= |$)|[^ ]+")  # up to 79 characters, or one longer word


def game_bytes(dialect: Dialect, record: Record) -> bytes:
    record.check_writable()
    dialect = dialect.for_game(record.game)
    lines = [*_tag_lines(record, dialect), "", *_wrapped(_movetext(record, dialect)), ""]
    return b"".join(encoded(f"{line}\n", "a tag") for line in lines)


def _tag_lines(record: Record, dialect: Dialect) -> Iterator[str]:
    for name, value in written_tags(dialect, record).items():
        escaped = re.sub(r'["\\]', r"\\\g<0>", one_line(value))
        yield f'[{name} "{escaped}"]'


def _wrapped(words: Iterable[str]) -> list[str]:
    """No line begins with `[` or `%`, which readers take for the next game or for an escape.

    A command such as `[%eval 0.30]` stays on one line, for readers that expect the space.
    """
    text = re.sub(r" (?=[\[%])", "\0", re.sub(" ?\1 ?", "", " ".join(words)))
    text = re.sub(r"(\[%\w+) ", "\\1\0", text)
    return [line.replace("\0", " ") for line in _LINE.findall(text)]


def _comment(text: str) -> str:
    """Braces become parentheses: PGN has no escapes, and readers differ on nesting."""
    if not text:
        return ""
    words = " ".join(one_line(text).replace("{", "(").replace("}", ")").split())
    return encoded(f" {{{words}}} ", "a comment").decode().strip() if words else ""


def _movetext(record: Record, dialect: Dialect) -> Iterator[str]:
    root = record.root
    yield from _notes(root.nags, root.comment)
    # Each item is a text, or a node with its move's number and whether it begins a variation.
    stack: list[str | tuple[Node, int, bool]] = []
    stack += [(node, dialect.first_number(root.state), False) for node in root.children[:1]]
    needs_number = True
    while stack:
        if isinstance(item := stack.pop(), str):
            yield item
            needs_number = True
            continue
        node, number, is_variation = item
        assert node.parent
        side, siblings = node.parent.state.side, node.parent.children
        if node.comment_before and (comment := _comment(node.comment_before)):
            yield comment
            needs_number = True
        move, nags = _move_and_nags(node, dialect)
        if node.has_move and (side == 0 or needs_number):
            yield f"{number}{'...' if side else '.'}"
        if move:
            yield move
        needs_number = False
        if nags or node.comment:
            yield from _notes(nags, node.comment)
            needs_number = bool(_comment(node.comment))
        if node.children:
            next_number = number + 1 if side > node.state.side else number
            stack.append((node.children[0], next_number, False))
        if len(siblings) > 1 and not is_variation:
            for other in reversed(siblings[1:]):
                stack += [_CLOSE, (other, number, True), _OPEN]
    yield dialect.terminator(result_text(dialect, record))


def _notes(nags: Iterable[int], comment: str) -> list[str]:
    return [*(f"${nag}" for nag in nags), *filter(None, [_comment(comment)])]


def _move_and_nags(node: Node, dialect: Dialect) -> tuple[str, Sequence[int]]:
    assert node.parent
    if not node.has_move:
        if node.state is not node.parent.state:
            raise InputError("a set-up after the first move cannot be written; write .jsonl")
        return re.sub(r"[(){}\[;%*]", "", one_line(node.unplayed)), node.nags
    text = dialect.move_text(node.parent.state, node.state)
    if dialect.joins_marks and node.nags and node.mark:
        return text + node.mark, [nag for nag in node.nags if nag != MARKS[node.mark]]
    return text, node.nags
