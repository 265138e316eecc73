"""Sends a game's or an evaluator's files to workers that share no disk with us."""

import hashlib
import os
import sys
import threading
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from ..base.files import atomic_write, open_binary, user_path
from ..evaluators.digest import object_digest
from ..games.registry import built_in_games, split_spec
from .packing import modules_in

_copying = threading.Lock()
_digests_seen: dict[str, list[str]] = {}  # for each plug-in, the digests of its versions, in order


class PortableSpec(NamedTuple):
    """A `spec`, such as `othello`, `mine.npz` or `hex.py:size=7`, with the files that it needs.

    It may also be the game or the evaluator itself, which needs no file.
    """

    spec: Any
    path: str = ""
    files: tuple[tuple[str, bytes], ...] = ()  # relative path and content, main file first

    @classmethod
    def of(cls, spec: object, names: Collection[str] = ()) -> "PortableSpec":
        """Read the files of `spec`. Load a plug-in first, so that its imports are included.

        A built-in game, or one of `names`, is never taken for a file.
        """
        if not isinstance(spec, str | os.PathLike):
            return cls(spec)
        spec = str(os.fspath(spec))
        is_code = split_spec(spec)[0].lower().endswith(".py")
        path = user_path(split_spec(spec)[0] if is_code else spec).absolute()
        if spec.lower() in (*built_in_games(), *names) or not os.path.isfile(path):
            return cls(spec)
        files, siblings = [], {file for _, file in modules_in(path.parent)} if is_code else set()
        for file in [path, *sorted(siblings - {path})]:
            with open_binary(file) as stream:
                files.append((file.relative_to(path.parent).as_posix(), stream.read()))
        return cls(spec, str(path), tuple(files))

    @property
    def digest(self) -> str:
        """A hash of the files' contents or of the object; empty for what is built in."""
        if not isinstance(self.spec, str):
            return object_digest(self.spec)
        digests = b"".join(hashlib.sha256(content).digest() for _, content in self.files)
        return hashlib.sha256(digests).hexdigest()[:20] if self.files else ""

    def local_spec(self) -> Any:
        """A spec for this process: the original files if they are unchanged here, else a copy."""
        if not self.files:
            return self.spec
        folder = Path(self.path).parent
        is_present = all(_has_content(folder / name, content) for name, content in self.files)
        if self._reload_needed() or not is_present:
            from ..jit.cache import cache_folder

            folder = cache_folder() / "received" / self.digest
            for name, content in self.files:
                if not _has_content(folder / name, content):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    with _copying, atomic_write(folder / name) as stream:
                        stream.write(content)
            if self._is_code:
                sys.path.insert(0, str(folder))  # ahead of the folders of earlier versions
        parameters = split_spec(self.spec)[1] if self._is_code else ""
        return str(folder / self.files[0][0]) + f":{parameters}" * bool(parameters)

    @property
    def _is_code(self) -> bool:
        return self.path.lower().endswith(".py")

    def _reload_needed(self) -> bool:
        """Whether the plug-in has been edited since this process first saw it.

        A cluster's worker outlives edits, and Python imports a file only once.
        """
        if not self._is_code:
            return False
        digests = _digests_seen.setdefault(self.path, [self.digest])
        if digests[-1] != self.digest:
            digests.append(self.digest)
            for name, _ in self.files[1:]:
                module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
                sys.modules.pop(module, None)
        return digests[0] != self.digest


def _has_content(path: Path, content: bytes) -> bool:
    try:
        return path.read_bytes() == content
    except OSError:
        return False
