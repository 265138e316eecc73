"""Reads text files in any common encoding, and writes files atomically."""

import contextlib
import glob
import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from .errors import InputError, brief

if sys.platform != "win32":
    import fcntl

# Given more code pages to choose from, chardet takes a lone accent for a letter of another script.
WESTERN = ("cp1252",)
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_BLOCK = 1 << 16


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


def encoding_of(data: bytes, code_pages: Sequence[str] = WESTERN) -> str:
    """The encoding of `data`, in lower case: a form of Unicode, or one of `code_pages`."""
    import chardet  # imported late, since the engine's start reads no text file

    found = chardet.detect(data, max_bytes=1 << 20, include_encodings=(*_UNICODE, *code_pages))
    return (found["encoding"] or code_pages[0]).lower()  # None for binary data


def decode(data: bytes, code_pages: Sequence[str] = WESTERN) -> str:
    return data.decode(encoding_of(data, code_pages), "replace")


def peek_text(stream: io.BufferedReader) -> str:
    """The start of the text, without consuming it."""
    return decode(stream.peek(4096))


def decode_stream(stream: io.BufferedReader) -> TextIO:
    """Text from UTF-8, UTF-16 or Latin-1 bytes, with any line ends and no byte-order mark."""
    if (encoding := encoding_of(stream.peek(4096))).startswith("utf-16"):
        return io.TextIOWrapper(stream, encoding, "replace")
    return io.TextIOWrapper(io.BufferedReader(_Utf8Transcoder(stream)), "utf-8-sig")


class _Utf8Transcoder(io.RawIOBase):
    """Converts to UTF-8, detecting each line's encoding separately.

    A collection of games is often joined from many files, and its first accent may come late.
    """

    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream, self._ready = stream, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._ready.readinto(buffer):
            return count
        block = self._stream.read1(_BLOCK)
        if not block.endswith(b"\n"):
            block += self._stream.readline(_BLOCK)
        for _ in range(3):  # a longer line is cut, but not inside a character
            if not block[-1:].isascii() and b"\x80" <= self._stream.peek(1)[:1] < b"\xc0":
                block += self._stream.read(1)
        if not block.isascii():
            # Most files are UTF-8 throughout, and one call for many lines is much quicker.
            parts = [block] if encoding_of(block) == "utf-8" else block.splitlines(True)
            block = b"".join(it if it.isascii() else decode(it).encode() for it in parts)
        self._ready = io.BytesIO(block)
        return self._ready.readinto(buffer)

    def close(self) -> None:
        self._stream.close()
        super().close()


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
        # Files that were joined keep their byte-order marks, and DOS ends one with Ctrl-Z.
        line = line.strip().strip("\ufeff\x1a")
        if not line or line.startswith(("#", "%", ";", "//", "```")):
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
