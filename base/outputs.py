"""The check before any output is written, so that a mistyped file name loses no work.

An output never replaces one of the inputs, a read-only file, or a file of another kind. Work that
resumes from its output holds it, since two runs would each overwrite what the other has added.
"""

import contextlib
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from .arguments import argument
from .errors import InputError, UsageError, brief
from .files import atomic_write, clear_partial_files, user_path

# An output may have one of these suffixes only if it is of that kind. Any other suffix is allowed.
_KNOWN_SUFFIXES = {
    *(".npz", ".npy", ".sqlite", ".sqlite3", ".py", ".json", ".jsonl", ".ndjson"),
    *(".pgn", ".epd", ".fen", ".pdn", ".sgf", ".ggf", ".obf", ".wtb"),
    *(".csv", ".tsv", ".txt", ".md", ".html", ".xml", ".docx", ".xlsx", ".odt", ".ods"),
    *(".png", ".jpg", ".jpeg", ".svg", ".pdf"),
}


class FileKind(NamedTuple):
    name: str  # for messages, such as "PGN records"
    suffixes: tuple[str, ...]  # with the dot, in lower case, the usual one first
    verify: Callable[[Path], object]  # raises InputError for a file of another kind


def claim_output(
    path: Path, kind: FileKind, reads: Iterable[str | Path] = (), force: bool | None = False
) -> None:
    """Raise UsageError unless `kind` may be written to `path`. Call it before the long work.

    `reads` are the work's inputs: `-` is stdin, and a name that is no file is ignored. `force` is
    None where the user has no way to give it.
    """
    target = Path(os.path.realpath(path))
    try:
        obstacle = _obstacle(path, target.parent)
    except OSError as error:
        obstacle = str(error.strerror)
    if obstacle:
        raise UsageError(f"cannot write {brief(str(path), 200)}: {obstacle}")
    if not force and (cause := objection_to(path, kind, reads)):
        raise UsageError(cause) if force is None else needs_force(cause)
    clear_partial_files(target.parent, target.name)


def objection_to(path: Path, kind: FileKind, reads: Iterable[str | Path]) -> str:
    """Why only `force` may write `kind` to `path`; or empty."""
    name = brief(str(path), 200)
    if path.exists():
        found = path.stat()
        if any(_is_same_file(found, source) for source in reads):
            return f"{name} is also an input"
        # The mode counts too, since root may write anything.
        if not found.st_mode & stat.S_IWUSR or not os.access(path, os.W_OK):
            return f"{name} is read-only"
        if cause := _kind_mismatch(path, kind):
            return f"{name} exists, and holds no {kind.name} ({cause})"
    if not has_content(path) and path.suffix.lower() in _KNOWN_SUFFIXES.difference(kind.suffixes):
        return (
            f"{name} would hold {kind.name}, whose suffix is {kind.suffixes[0]}, not {path.suffix}"
        )
    return ""


def needs_force(cause: str) -> UsageError:
    return UsageError(
        f"{cause}; give another name, or {argument('force', True)} to write it anyway"
    )


@contextlib.contextmanager
def hold_output(path: Path, remedy: str | None = None) -> Iterator[None]:
    """Refuse other runs this file or folder, until the block ends or this process is killed."""
    import filelock  # imported late, since the engine's start holds nothing

    target = Path(os.path.realpath(path))
    is_folder = target.is_dir()
    lock_file = target / ".lock" if is_folder else target.with_name(f".{target.name[:200]}.lock")
    try:
        lock = filelock.FileLock(lock_file).acquire(blocking=False)
    except filelock.Timeout:
        remedy = remedy or f"give another {argument('out')}"
        raise InputError(f"another run is writing {path}; wait for it, or {remedy}") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    with lock:
        try:
            if is_folder:
                clear_partial_files(target)
            yield
        finally:
            # Before it is released: filelock tries again if it has locked a deleted file.
            with contextlib.suppress(OSError):
                lock_file.unlink()


def clear_other_kind(path: Path, kind: FileKind) -> None:
    """Empty a file of another kind, so that a forced run starts afresh instead of resuming it."""
    if _kind_mismatch(path, kind):
        with atomic_write(path):
            pass


def make_folder(path: Path) -> None:
    """With its parents, unless it exists."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot use {error.filename} as a folder: {error.strerror}") from None


def has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _kind_mismatch(path: Path, kind: FileKind) -> str:
    """Why the file is of another kind. Empty if it is of this kind, has no bytes, or is missing."""
    try:
        if has_content(path):
            kind.verify(path)
    except InputError as error:
        return str(error).removeprefix(f"{path}: ")
    return ""


def _obstacle(path: Path, folder: Path) -> str:
    """What even `force` cannot get past; or empty."""
    if not folder.is_dir():
        return f"there is no folder {brief(str(folder), 200)}"
    with contextlib.suppress(FileNotFoundError):
        if not stat.S_ISREG(mode := path.stat().st_mode):
            return (
                f"it is {'a folder' if stat.S_ISDIR(mode) else 'a device or a pipe'}; name a file"
            )
    return "" if os.access(folder, os.W_OK) else "its folder is read-only"


def _is_same_file(output: os.stat_result, source: str | Path) -> bool:
    """Compares inodes, so links and redirected standard input are caught too."""
    try:
        return os.path.samestat(output, os.fstat(0) if source == "-" else user_path(source).stat())
    except OSError:
        return False
