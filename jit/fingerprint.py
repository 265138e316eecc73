"""The cache key of a compiled function: a digest of all the code and constants that it reaches.

Hashing what is reached, not whole files, covers a plug-in's imports and computed tables, and
spares a compile when only comments or uncompiled code change.
"""

import functools
import hashlib
import inspect
import opcode
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from .struct import Shape, Variable

_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba", "scipy"}
_SCALARS = (int, float, complex, str, bytes, np.generic, np.dtype, type(None))


def is_source(function: object) -> bool:
    """Whether we compile the body of `function`, which is no primitive or library function."""
    return (
        isinstance(function, FunctionType)
        and not hasattr(function, "is_primitive")
        and (function.__module__ or "").partition(".")[0] not in _LIBRARIES
    )


def fingerprint(function: FunctionType, arguments: Shape) -> str:
    hasher = _Hasher()
    hasher.shape(arguments)
    hasher.value(function)
    hasher.attributes()
    return hasher.digest.hexdigest()


def class_digest(kind: type) -> str:
    """A digest of a user's class: its methods and constants, and all that they reach.

    It is empty for our own classes. In a notebook, a helper may change under a class that stays.
    """
    packages = {scope: scope.__module__.partition(".")[0] for scope in kind.__mro__}
    own = [it for it, name in packages.items() if name != "anyply" and name not in _LIBRARIES]
    if not own:
        return ""
    hasher = _Hasher()
    hasher.digest = hashlib.sha256()  # the compiler's version is no part of the class
    for scope in own:
        for name, value in sorted(vars(scope).items()):
            if not name.startswith("__"):
                hasher.add(name)
                hasher.value(value)
    hasher.attributes()
    return hasher.digest.hexdigest()


@functools.cache
def _compiler_digest() -> bytes:
    sources = sorted(Path(__file__).with_name("compiler").rglob("*.py"))
    sources.append(Path(__file__).with_name("struct.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()


class _Hasher:
    """Walks from a function through all that it refers to, and adds each thing to a digest."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256(_compiler_digest())
        self.functions: dict[FunctionType, int] = {}
        self.names: set[str] = set()
        self.owners: list[type | ModuleType] = []

    def add(self, *items: object) -> None:
        self.digest.update(repr(items).encode(errors="replace"))

    def shape(self, shape: Shape) -> None:
        self.add(shape.kind, len(shape.parts))
        if shape.kind == "struct":
            self.add(list(shape.detail.__dataclass_fields__), shape.detail._variable_count)
            self.owners.append(shape.detail)
        else:
            self.add(getattr(shape.detail, "_fields", shape.detail))
        for part in shape.parts:
            self.shape(part)

    def attributes(self) -> None:
        """Follow each attribute of a struct or module whose name occurs in the code so far."""
        seen: list[set[str]] = []  # for each owner
        while True:
            seen += [set() for _ in self.owners[len(seen) :]]
            todo = [(index, self.names - names) for index, names in enumerate(seen)]
            if not any(names for _, names in todo):
                return
            for index, names in todo:
                seen[index] |= names
                owner, found = self.owners[index], dict[str, Any]()
                for scope in reversed(getattr(owner, "__mro__", (owner,))):
                    found |= {name: vars(scope)[name] for name in names & vars(scope).keys()}
                for name in sorted(found):
                    self.add(index, name)
                    self.value(found[name])

    def value(self, value: Any) -> None:
        is_flat = type(value) is tuple and all(type(item) in _SCALARS for item in value)
        if is_flat or isinstance(value, _SCALARS):
            self.add(value)
        elif isinstance(value, tuple):
            self.add(len(value), getattr(value, "_fields", None))
            for item in value:
                self.value(item)
        elif isinstance(value, frozenset):
            self.add(sorted(map(repr, value)))
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            self.add(value.dtype, value.shape)
            self.digest.update(value.tobytes())
        elif isinstance(value, CodeType):
            self.code(value)
        elif isinstance(value, Variable):
            self.add(value.slot, value.shared)
        elif isinstance(value, property):
            self.value(value.fget)
        elif isinstance(value, staticmethod):
            self.value(value.__func__)
        elif isinstance(value, ModuleType):
            self.add(value.__name__)
            if value.__name__.partition(".")[0] not in _LIBRARIES and value not in self.owners:
                self.owners.append(value)
        elif is_source(function := inspect.getattr_static(value, "py_func", value)):
            self.function(function)
        else:
            name = getattr(value, "__name__", type(value).__name__)
            self.add(name, getattr(value, "_fields", None))

    def code(self, code: CodeType) -> None:
        self.add(code.co_code, code.co_names, code.co_varnames, code.co_argcount)
        self.value(code.co_consts)
        self.names.update(code.co_names)

    def function(self, function: FunctionType) -> None:
        if function in self.functions:
            self.add(self.functions[function])
            return
        self.functions[function] = len(self.functions)
        if hasattr(function, "is_routine"):
            self.add("routine", function.__annotations__.get("return"))
        self.add(hasattr(function, "is_checked"))
        self.code(function.__code__)
        self.value(function.__defaults__)
        self.value(tuple(cell.cell_contents for cell in function.__closure__ or ()))
        for name in _global_names(function.__code__):
            if name in function.__globals__:
                self.value(function.__globals__[name])


def _global_names(code: CodeType) -> Iterator[str]:
    """The globals that `code` loads. `co_names` has attributes too, and `dis` imports slowly."""
    high_bits = 0
    for operation, argument in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        if operation == opcode.opmap["LOAD_GLOBAL"]:
            yield code.co_names[(high_bits | argument) >> 1]
        high_bits = (high_bits | argument) << 8 if operation == opcode.EXTENDED_ARG else 0
    for item in code.co_consts:
        if isinstance(item, CodeType):
            yield from _global_names(item)
