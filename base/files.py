"""Reads text files in any common encoding, and writes files atomically."""

import contextlib
import glob
import io
import itertools
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, TextIO

from .errors import InputError, brief

if sys.platform != "win32":
    import fcntl

# Given more code pages to choose from, chardet takes a lone accent for a letter of another script.
CODE_PAGES = ("cp1252", "cp1251")
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_BLOCK = 1 << 16
# In Asian code pages, the byte after a high one may be a bracket.
_WORDS_BEYOND_ASCII = re.compile(rb"[A-Za-z ]{0,20}(?:[\x80-\xff][@-~]?[A-Za-z ]{0,20})+")


def user_path(text: str | Path) -> Path:
    """The path with `~` expanded. It works even if the locale cannot encode the name."""
    if "\0" in str(text):
        raise InputError(f"'{brief(str(text))}' is no file name")
    return Path(os.path.expanduser(os.fsdecode(str(text).encode(errors="surrogateescape"))))


def open_binary(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {brief(str(path), 200)}: {error.strerror}") from None


def open_regular(path: Path) -> io.BufferedReader:
    """For stored data. Reading a pipe or a device may never end."""
    if os.path.exists(path) and not path.is_file():
        raise InputError(f"cannot read {brief(str(path), 200)}: it is not a regular file")
    return open_binary(path)


def decode_stream(
    stream: io.BufferedReader, code_pages: Sequence[str] = CODE_PAGES, declared: str | None = None
) -> TextIO:
    """The whole stream in one encoding: Unicode, the `declared` one, or one of `code_pages`."""
    import chardet  # imported late, since the engine's start reads no text file

    found = chardet.detect(_sample(stream), include_encodings=(*_UNICODE, *code_pages))
    # chardet also takes text for binary if an old program has padded it with NUL.
    if not found["encoding"] and not chardet.detect(stream.peek().replace(b"\0", b""))["encoding"]:
        name = getattr(stream, "name", None)
        what = brief(name, 200) if isinstance(name, str) else "the input"
        raise InputError(f"{what} is not a text file; if it is compressed, unpack it first")
    encoding = (found["encoding"] or "utf-8").lower()
    if declared and not encoding.startswith("utf"):  # an editor that converts leaves the old name
        encoding = declared
    return io.TextIOWrapper(stream, encoding, "replace")


def _sample(stream: io.BufferedReader) -> bytes:
    """The first words that are not ASCII. Among many moves, a few names would not count."""
    data = stream.peek(_BLOCK)
    if b"\0" in data:  # UTF-16 cannot be cut at single bytes
        return data
    if stream.seekable():
        offset = stream.tell()
        blocks = iter(lambda: stream.read(_BLOCK) + stream.readline(_BLOCK), b"")
        data = b"".join(itertools.islice((it for it in blocks if not it.isascii()), 4))
        stream.seek(offset)
    return b"\n".join(dict.fromkeys(_WORDS_BEYOND_ASCII.findall(data)))


def peek_text(stream: io.BufferedReader) -> str:
    """The stream's start, unconsumed, for telling its format. Only its ASCII is reliable."""
    return stream.peek(4096)[:8192].replace(b"\0", b"").decode("utf-8-sig", "ignore")


def content_lines(
    stream: io.BufferedReader, is_content: Callable[[str], object], wanted: str, megabytes: int = 1
) -> Iterator[tuple[int, str]]:
    """Numbered lines, skipping blank lines, comments, and any title above the first content.

    `wanted` describes a good line, for error messages.
    """
    text, longest = decode_stream(stream), megabytes << 20
    title_line, has_content = 0, False
    for number, line in enumerate(iter(lambda: text.readline(longest), ""), 1):
        if len(line) == longest and not line.endswith("\n"):
            raise InputError(f"line {number} is longer than {megabytes} MB; each holds {wanted}")
        # Files that were joined keep their byte-order marks, and old programs leave Ctrl-Z or NUL.
        line = line.strip().strip("\ufeff\x1a\0").strip()
        if not line or line.startswith(("#", "%", ";", "//", "```")):
            continue
        has_content = has_content or bool(is_content(line))
        if has_content:
            yield number, line
        else:
            title_line = title_line or number
    if title_line and not has_content:
        raise InputError(f"line {title_line} and all below it lack what each holds: {wanted}")


@contextlib.contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Write to a temporary file, which replaces `path` only if the block ends without an error.

    A symbolic link stays a link, and a replaced file keeps its mode.
    """
    target = Path(os.path.realpath(path))
    try:
        with _partial_file(target) as (partial, stream):
            if os.name == "posix" and target.exists():
                partial.chmod(target.stat().st_mode & 0o777)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
            if os.name == "nt":  # which cannot rename an open file, nor replace a read-only one
                stream.close()
                if target.exists():
                    target.chmod(0o666)
            partial.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def partial_path(target: Path) -> Path:
    """A new name under which to write `target` until it is whole."""
    return target.with_name(f".{target.name[:50]}.{os.urandom(6).hex()}.tmp")


@contextlib.contextmanager
def _partial_file(target: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """Locked while it is open, which tells it from one that a killed writer left."""
    while True:
        partial = partial_path(target)
        try:
            with partial.open("xb") as stream:
                if sys.platform != "win32":
                    with contextlib.suppress(OSError):  # then nobody can lock it to clear it
                        fcntl.flock(stream, fcntl.LOCK_EX)
                if partial.exists():  # unless it was cleared just before the lock
                    yield partial, stream
                    return
        finally:
            with contextlib.suppress(OSError):
                partial.unlink()


def clear_partial_files(folder: Path, name: str | None = None) -> None:
    """Delete what killed writers left in `folder`: of the file `name`, or of all files."""
    stem = "*" if name is None else glob.escape(name[:50])
    for partial in folder.glob(f".{stem}.{'[0-9a-f]' * 12}.tmp"):
        with contextlib.suppress(OSError):  # its writer is alive
            if sys.platform == "win32":
                partial.unlink()
            else:
                with partial.open("r+b") as stream:
                    fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    partial.unlink()
