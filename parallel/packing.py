"""Pickles work for another process, with the code of the user's own games and evaluators.

A worker cannot import a script or a notebook. On a cluster it lacks the modules beside them too,
and a worker that lives on would keep their old versions. So all of these go by value.
"""

import functools
import io
import os
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from ..base.errors import InputError
from ..jit.struct import Struct

_CACHED_FUNCTION = type(functools.cache(len))


def pack(value: object) -> bytes:
    packer = _Packer(stream := io.BytesIO())
    try:
        packer.dump(value)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"cannot send the game or evaluator to a worker: {error}") from None
    finally:
        for module in packer.registered:
            cloudpickle.unregister_pickle_by_value(module)
    return stream.getvalue()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.registered: list[ModuleType] = []

    def reducer_override(self, value: Any) -> Any:
        by_value = cloudpickle.list_registry_pickle_by_value
        if isinstance(value, type) and issubclass(value, Struct) and (folder := _folder_of(value)):
            for module, _ in modules_in(folder):
                if module.__name__ not in by_value():
                    cloudpickle.register_pickle_by_value(module)
                    self.registered.append(module)
        if isinstance(value, _CACHED_FUNCTION) and value.__module__ in ("__main__", *by_value()):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _folder_of(kind: type) -> Path | None:
    """The folder that a user's class is imported from; None for an installed class."""
    package = kind.__module__.partition(".")[0]
    if package == "anyply":
        return None
    module = sys.modules.get(package)
    if not (file := getattr(module, "__file__", None)):
        return Path.cwd() if package == "__main__" else None  # a notebook
    folder = Path(file).absolute().parents[hasattr(module, "__path__")]
    return None if folder.name in ("site-packages", "dist-packages") else folder


def modules_in(folder: Path) -> Iterator[tuple[ModuleType, Path]]:
    """The modules that have been imported from this folder, with their files."""
    roots = str(folder), os.path.realpath(folder)
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        is_ours = name.partition(".")[0] in ("anyply", "__main__")
        if isinstance(file, str) and file.startswith(roots) and not is_ours:
            # Match by module name, which excludes a virtualenv inside the folder.
            stem = folder.joinpath(*name.split("."))
            for candidate in stem.with_suffix(".py"), stem / "__init__.py":
                if os.path.realpath(file) == os.path.realpath(candidate):
                    yield module, candidate
