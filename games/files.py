"""Opens users' files as people really save them, and writes files whole or not at all."""

import codecs
import contextlib
import io
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, TextIO

from .errors import InputError, brief


def _as_latin(error: UnicodeError) -> tuple[str, int]:
    """Read a byte that is no UTF-8 as Windows' Latin-1, so that a file needs only one pass."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.start + 1].decode("cp1252", "replace"), error.start + 1


codecs.register_error("anyply-latin", _as_latin)


def user_path(text: str | Path) -> Path:
    """The path that `text` names, also where the locale cannot spell it."""
    if "\0" in str(text):
        raise InputError(f"'{brief(str(text))}' is no file name")
    return Path(os.path.expanduser(os.fsdecode(str(text).encode(errors="surrogateescape"))))


def detect_encoding(start: bytes) -> str:
    """The encoding of text that begins with these bytes."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(start) >= 4 and start[1:4:2] == b"\0\0" and 0 not in start[0:4:2]:
        return "utf-16-le"
    if len(start) >= 4 and start[0:4:2] == b"\0\0" and 0 not in start[1:4:2]:
        return "utf-16-be"
    return "utf-8-sig"


def open_binary(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {brief(str(path), 200)}: {error.strerror}") from None


def decode_stream(stream: io.BufferedReader) -> TextIO:
    """Text from UTF-8, UTF-16 or Latin-1 bytes, with any line ends and no byte-order mark."""
    encoding = detect_encoding(stream.peek(4)[:4])
    errors = "anyply-latin" if encoding == "utf-8-sig" else "replace"
    return io.TextIOWrapper(stream, encoding, errors)


def content_lines(
    stream: io.BufferedReader, is_content: Callable[[str], object], wanted: str, megabytes: int = 1
) -> Iterator[tuple[int, str]]:
    """The lines with their numbers, but for blank ones, comments, and a title above the content.

    `wanted` is what a line should hold, for an error's message.
    """
    text, longest = decode_stream(stream), megabytes << 20
    title_line, has_content = 0, False
    for number, line in enumerate(iter(lambda: text.readline(longest), ""), 1):
        if len(line) == longest and not line.endswith("\n"):
            raise InputError(f"line {number} is longer than {megabytes} MB; each holds {wanted}")
        # Files that were joined keep their byte-order marks, and DOS ends one with Ctrl-Z.
        line = line.strip().strip("\ufeff\x1a")
        if not line or line.startswith(("#", "%", ";", "//")):
            continue
        has_content = has_content or bool(is_content(line))
        if has_content:
            yield number, line
        else:
            title_line = title_line or number
    if title_line and not has_content:
        raise InputError(f"line {title_line} and all below it lack what each holds: {wanted}")


def open_text(path: Path) -> TextIO:
    return decode_stream(open_binary(path))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` once the block has ended without an error."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
