"""The compile cache: one checksummed object file for each function and set of argument shapes."""

import hashlib
import importlib.util
import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import llvmlite

from .machine import processor


class Compiled(NamedTuple):
    code: bytes
    imports: list[str]

    def to_bytes(self) -> bytes:
        body = json.dumps(self.imports).encode() + b"\n" + self.code
        return hashlib.sha256(body).digest() + body

    @classmethod
    def from_bytes(cls, data: bytes) -> "Compiled | None":
        """None if the data is damaged."""
        checksum, body = data[:32], data[32:]
        if hashlib.sha256(body).digest() != checksum:
            return None
        imports, _, code = body.partition(b"\n")
        return cls(code, json.loads(imports))


def checks_bounds() -> bool:
    return os.environ.get("ANYPLY_BOUNDS_CHECK", "") not in ("", "0")


def cache_folder() -> Path:
    if chosen := os.environ.get("ANYPLY_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("anyply", appauthor=False)


def cache_path(name: str, fingerprint: str) -> Path:
    key = (fingerprint, processor(), sys.platform, checks_bounds(), _versions())
    return cache_folder() / f"{name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}.bin"


def read_cached(path: Path) -> Compiled | None:
    try:
        return Compiled.from_bytes(path.read_bytes())
    except OSError:
        return None


def _versions() -> tuple[object, ...]:
    # Importing Numba, or asking importlib.metadata, would cost more than the rest of start-up.
    spec = importlib.util.find_spec("numba")
    stamp = Path(spec.origin).with_name("_version.py") if spec and spec.origin else None
    numba = stamp.read_bytes() if stamp and stamp.exists() else None
    return numba, llvmlite.__version__, sys.version_info[:2]
