"""Pickles work for another process, a worker or the compiler, with the user's own code.

That process cannot import a plug-in, a script or a notebook. On a cluster it lacks the modules
beside them too, and one that lives on would keep their old versions. So all of these go by value.
"""

import functools
import importlib
import io
import marshal
import opcode
import pickle
import sys
import threading
from collections.abc import Collection
from importlib.machinery import PathFinder
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from ..base.errors import InputError
from .callbacks import UsersFunction
from .fingerprint import codes_in
from .plugins import folder_at, folder_of, folder_with
from .struct import Struct, is_installed, is_users, package_of

_CACHED_FUNCTION = type(functools.cache(len))
_MODULE_PLUMBING = "__builtins__", "__loader__", "__spec__"
_packing = threading.Lock()  # cloudpickle has one registry for all threads


def pack(value: object, names: Collection[str] | None = None) -> bytes:
    """Of a module that goes by value, only these `names` are sent, if they are given."""
    packer = _Packer(stream := io.BytesIO(), names)
    with _packing:
        try:
            packer.dump(value)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"cannot send the game, evaluator or agent to a process: {error}; put it in a"
                " .py file, and give that file's name"
            ) from None
        finally:
            for module in packer.registered:
                cloudpickle.unregister_pickle_by_value(module)
    return stream.getvalue()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, stream: io.BytesIO, names: Collection[str] | None) -> None:
        super().__init__(stream)
        self.registered: list[ModuleType] = []
        self._names = names
        self._homes: set[Path | None] = set()  # the folders that the user's classes come from

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):  # cloudpickle would drop its file's name, which errors give
            return marshal.loads, (marshal.dumps(value),)
        if type(value).__name__ in ("Random", "RandomState"):
            # After `from random import choice`, a copy would miss the seeding for each game.
            for library in "random", "numpy.random":
                if value is _global_generator(library):
                    return _global_generator, (library,)
        if isinstance(value, UsersFunction) and (home := sys.modules.get(value.module)):
            self._homes.add(_home_of(home))
        if isinstance(value, ModuleType) and self._goes_by_value(value):
            names = vars(value).keys() if self._names is None else vars(value).keys() & self._names
            state = {name: vars(value)[name] for name in names if name not in _MODULE_PLUMBING}
            return ModuleType, (value.__name__,), state
        if isinstance(value, type | FunctionType | _CACHED_FUNCTION) and is_users(value):
            module = sys.modules.get(value.__module__)
            if module and isinstance(value, type) and issubclass(value, Struct):
                self._homes.add(_home_of(module))
            if module and self._goes_by_value(module):
                self._register(module)
            if isinstance(value, _CACHED_FUNCTION) and not self._is_importable(value, module):
                return _cached, (value.__wrapped__, value.cache_parameters())
        reduced = super().reducer_override(value)
        if isinstance(value, FunctionType) and _imports(value) and reduced is not NotImplemented:
            return _with_folder(value, *reduced)
        return reduced

    def _goes_by_value(self, module: ModuleType) -> bool:
        if folder_of(vars(module)) or module.__name__ == "__main__":
            return True
        if not is_users(module):
            return False
        if sys.modules.get(module.__name__) is not module:
            return True
        if not str(vars(module).get("__file__")).endswith(".py") or not (home := _home_of(module)):
            return False
        return home in self._homes or not _is_on_path(package_of(module))

    def _is_importable(self, value: Any, module: ModuleType | None) -> bool:
        is_there = getattr(module, value.__qualname__, None) is value
        return bool(module and is_there and not self._goes_by_value(module))

    def _register(self, module: ModuleType) -> None:
        if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            self.registered.append(module)


def _home_of(module: ModuleType) -> Path | None:
    """The folder that a module's top-level package is imported from; None if it is installed."""
    if not (file := vars(module).get("__file__")):
        return Path.cwd().resolve() if module.__name__ == "__main__" else None  # a notebook
    if is_installed(file):
        return None
    depth = module.__name__.count(".")
    if hasattr(module, "__path__"):
        depth += 1
    return Path(file, *[".."] * (depth + 1)).resolve()


def files_imported_from(folder: Path) -> set[Path]:
    """Those of the modules that the calling program has imported from this folder."""
    found = set()
    for name, module in list(sys.modules.items()):
        file = str(getattr(module, "__dict__", {}).get("__file__"))
        is_module = file.endswith(".py") and name != "__main__" and is_users(module)
        if is_module and not is_installed(file) and _home_of(module) == folder:
            found.add(Path(file).resolve())
    return set(filter(Path.is_file, found))


def _is_on_path(package: str) -> bool:
    """Whether a new process finds it: by its path, or as an editable installation."""
    return bool(PathFinder.find_spec(package)) or any(
        finder.find_spec(package, None)
        for finder in sys.meta_path
        if "editable" in getattr(finder, "__module__", "")
    )


def _global_generator(module: str) -> Any:
    return importlib.import_module(module).shuffle.__self__


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _imports(function: FunctionType) -> bool:
    """Whether it is a plug-in's, and has an `import` in its body."""
    return bool(folder_of(function.__globals__)) and any(
        opcode.opmap["IMPORT_NAME"] in code.co_code[::2] for code in codes_in(function.__code__)
    )


def _with_folder(function: FunctionType, make: Any, arguments: Any, *rest: Any) -> Any:
    """Add the files that the function may import to its pickle."""
    folder = folder_of(function.__globals__)
    assert folder
    files = folder.contents(Path(function.__code__.co_filename))
    return _in_folder, (folder.path, files, make, arguments), *rest


def _in_folder(path: Path, files: dict[str, bytes], make: Any, arguments: Any) -> FunctionType:
    plain = make(*arguments)
    # A function keeps the builtins that its globals have when it is made.
    plain.__globals__["__builtins__"] = folder_at(folder_with(path, files)).builtins
    return FunctionType(plain.__code__, plain.__globals__, closure=plain.__closure__)
