"""Loads a user's Python file so that the compiler, and other processes, can use its classes."""

import copyreg
import functools
import hashlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

_PREFIX = "anyply_plugin_"


def _module_name(path: Path) -> str:
    return _PREFIX + hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]


def is_plugin_module(name: str) -> bool:
    return name.startswith(_PREFIX)


def is_loaded(path: Path) -> bool:
    return _module_name(path) in sys.modules


def load_module(path: Path) -> ModuleType:
    """Run the file, once. Its folder joins the import path, as a script's does."""
    import cloudpickle

    name = _module_name(path)
    if name not in sys.modules:
        path = path.resolve()
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        sys.path.append(str(path.parent))
        try:
            # Not the usual loader: its bytecode cache misses an edit made within the same second.
            exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        cloudpickle.register_pickle_by_value(module)
        copyreg.pickle(type(functools.cache(len)), _reduce_cached)
    return sys.modules[name]


def _reduce_cached(cached: Any) -> Any:
    """Pickle a plug-in's `functools.cache` by value: other processes cannot import it by name."""
    if not is_plugin_module(cached.__module__ or ""):
        return cached.__qualname__
    return _restore_cached, (cached.__wrapped__, cached.cache_parameters())


def _restore_cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
