"""Sends a game's or an evaluator's files to workers that share no disk with us."""

import hashlib
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from ...base.files import open_binary, user_path
from ...evaluators.digest import object_digest
from ...evaluators.python import is_function
from ...games.plugins import function_of_state
from ...games.registry import built_in_games, split_spec
from ...jit.packing import files_imported_from
from ...jit.plugins import folder_at, folder_with


class PortableSpec(NamedTuple):
    """A `spec`, such as `othello`, `mine.npz` or `hex.py:size=7`, with the files that it needs.

    It may also be the game, the evaluator or the agent itself, which needs no file.
    """

    spec: Any
    path: str = ""
    files: tuple[tuple[str, bytes], ...] = ()  # relative path and content, main file first
    files_digest: str = ""

    @classmethod
    def of(cls, spec: object, names: Collection[str] = ()) -> "PortableSpec":
        """Read the files of `spec`. Load a plug-in first, so that its data are included.

        A built-in game, or one of `names`, is never taken for a file.
        """
        if not isinstance(spec, str | os.PathLike):
            return cls(function_of_state(spec, "an evaluator") if is_function(spec) else spec)
        spec = str(os.fspath(spec))
        is_code = _is_code(spec)
        path = user_path(split_spec(spec)[0] if is_code else spec).absolute()
        if spec.lower() in (*built_in_games(), *names) or not os.path.isfile(path):
            return cls(spec)
        if not is_code:
            return cls(spec, str(path), ((path.name, _content(path)),), _digest([path]))
        path = path.resolve()
        folder = folder_at(path.parent, reloads=False)
        # Stored matches hold this digest, so it must count the modules that the caller uses too.
        imported = folder.imported_on_load | files_imported_from(path.parent)
        digest = _digest([path, *sorted(imported - {path})])
        return cls(spec, str(path), tuple(folder.contents(path).items()), digest)

    @property
    def digest(self) -> str:
        """A hash of the loaded files or of the object; empty for what is built in. It is stored."""
        return self.files_digest if isinstance(self.spec, str) else object_digest(self.spec)

    def local_spec(self) -> Any:
        """A spec for this process: the original files if they are unchanged here, else a copy."""
        if not self.files:
            return self.spec
        file = folder_with(Path(self.path).parent, dict(self.files)) / self.files[0][0]
        parameters = split_spec(self.spec)[1] if _is_code(self.spec) else ""
        return f"{file}:{parameters}" if parameters else str(file)


def _is_code(spec: str) -> bool:
    return split_spec(spec)[0].lower().endswith(".py")


def _content(path: Path) -> bytes:
    with open_binary(path) as stream:
        return stream.read()


def _digest(paths: list[Path]) -> str:
    digests = b"".join(hashlib.sha256(_content(path)).digest() for path in paths)
    return hashlib.sha256(digests).hexdigest()[:20]
