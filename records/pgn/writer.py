"""Writes a game in export form."""

import itertools
import re
import textwrap
from collections.abc import Iterable, Iterator

from ..record import Record, encoded, one_line
from .dialect import Dialect
from .tags import result_text, written_tags


def game_bytes(dialect: Dialect, record: Record) -> bytes:
    lines = [*_tag_lines(record, dialect), "", *_wrapped(_movetext(record, dialect)), ""]
    return b"".join(encoded(f"{line}\n", "a tag") for line in lines)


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
    """Braces become parentheses: PGN has no escapes, and readers differ on nesting."""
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
