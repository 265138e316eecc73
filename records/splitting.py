"""Cuts a stream of records into games before parsing, so a broken game affects no other."""

import re
from collections.abc import Iterator
from typing import TextIO

from ..base.errors import InputError

_CHUNK = 1 << 16  # longer than any match of a marker


def split_before(
    stream: TextIO, marker: re.Pattern[str], megabytes: int
) -> Iterator[str | InputError]:
    """Split the text before each `marker`. A piece over `megabytes` becomes an error."""
    parts: list[str] = []
    size, text = 0, stream.read(_CHUNK)

    def piece(end: str) -> str | InputError:
        if size + len(end) > megabytes << 20:
            return InputError(f"the game's text is longer than {megabytes} MB")
        return "".join([*parts, end])

    while text:
        following, cut = stream.read(_CHUNK), 0
        for found in marker.finditer(text + following):
            if found.start() >= len(text):
                break
            yield piece(text[cut : found.start()])
            parts, size, cut = [], 0, found.start()
        size += len(text) - cut
        if size <= megabytes << 20:
            parts.append(text[cut:])
        text = following
    yield piece("")
