"""The compile cache: a checksummed file for each function and set of argument shapes."""

import contextlib
import hashlib
import importlib.util
import os
import re
import sys
import time
from pathlib import Path

import llvmlite
import numpy as np

from ..base.errors import InputError
from ..base.files import atomic_write, clear_partial_files
from .machine import processor

_KEPT_SECONDS = 30 * 24 * 3600  # since an entry was last used
_MOST_BYTES = 500 << 20
_ENTRY = re.compile(r"\w+-[0-9a-f]{24}\.(bin|lock)|received-[0-9a-f]{24}")


def checks_bounds() -> bool:
    return os.environ.get("ANYPLY_BOUNDS_CHECK", "") not in ("", "0")


def compiles_quickly() -> bool:
    """For the tests, which spend more time in LLVM's optimiser than it saves them."""
    return os.environ.get("ANYPLY_QUICK_COMPILE", "") not in ("", "0")


def cache_folder() -> Path:
    if chosen := os.environ.get("ANYPLY_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("anyply", appauthor=False)


def cache_path(name: str, fingerprint: str) -> Path:
    key = (fingerprint, processor(), sys.platform, checks_bounds(), compiles_quickly(), _versions())
    return cache_folder() / f"{name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}.bin"


def read_entry(path: Path | None) -> bytes | None:
    """None if it is missing or damaged."""
    data = b""
    if path:
        with contextlib.suppress(OSError):
            data = path.read_bytes()
            os.utime(path)  # it is in use, so it is not evicted
    checksum, body = data[:32], data[32:]
    return body if hashlib.sha256(body).digest() == checksum else None


def write_entry(path: Path | None, body: bytes) -> None:
    """With no cache to write to, each start does the work again."""
    if path:
        with contextlib.suppress(InputError), atomic_write(path) as stream:
            stream.write(hashlib.sha256(body).digest() + body)


def evict() -> None:
    """Delete the entries that have long been unused, and the oldest ones of too large a cache."""
    import shutil

    entries, total = [], 0
    with contextlib.suppress(OSError):
        clear_partial_files(cache_folder())
        for path in cache_folder().iterdir():
            with contextlib.suppress(FileNotFoundError):  # another process has evicted it
                if _ENTRY.fullmatch(path.name):
                    entries.append((path.stat().st_mtime, path.stat().st_size, path))
    for used, size, path in sorted(entries, reverse=True):
        total += size
        is_old = time.time() - used > _KEPT_SECONDS
        with contextlib.suppress(OSError):
            if path.is_dir() and is_old:
                shutil.rmtree(path)
            elif is_old or total > _MOST_BYTES:
                path.unlink()


def _versions() -> tuple[object, ...]:
    # Importing Numba, or asking importlib.metadata, would cost more than the rest of start-up.
    spec = importlib.util.find_spec("numba")
    stamp = Path(spec.origin).with_name("_version.py") if spec and spec.origin else None
    numba = stamp.read_bytes() if stamp and stamp.exists() else None
    return numba, llvmlite.__version__, np.__version__, sys.version_info[:2]
