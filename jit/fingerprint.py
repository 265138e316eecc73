"""Digests of code: each walks from a function or a class through all the values that it reaches.

Hashing what is reached, not whole files, covers a plug-in's imports and computed tables, and
spares a compile when only comments or uncompiled code change.
"""

import contextlib
import enum
import functools
import hashlib
import inspect
import opcode
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from .struct import LIBRARIES, Shape, Variable, is_users, package_of

_SCALARS = (int, float, complex, str, bytes, np.generic, np.dtype, type(None))
_CONTAINERS = (list, dict, set, bytearray)
# Our compiled code uses none of these, though one may have a name that occurs in it.
_UNCOMPILED = (*_CONTAINERS, classmethod, functools.cached_property)
_MOST_ITEMS = 100_000  # of a list, a dict or a set


def is_source(function: object) -> bool:
    """Whether we compile the body of `function`, which is no primitive or library function."""
    return (
        isinstance(function, FunctionType)
        and not hasattr(function, "is_primitive")
        and package_of(function) not in LIBRARIES
    )


def class_digest(kind: type) -> str:
    """A digest of a user's class, and empty for ours. Matches and checkpoints store it."""
    own = [scope for scope in kind.__mro__ if is_users(scope)]
    if not own:
        return ""
    walk = _Walk()
    for scope in own:
        for name, value in sorted(vars(scope).items()):
            if not name.startswith("__"):
                walk.add(name)
                walk.value(value)
    return walk.finish()


class _Walk:
    """Adds code, numbers, tuples and arrays to a digest, and other values by name.

    Stored files hold its digests, so what it adds must not change.
    """

    def __init__(self) -> None:
        self._digest = hashlib.sha256()
        self._functions: dict[FunctionType, int] = {}
        self._owners: list[Any] = []  # classes, modules and objects, whose attributes count
        self.names: set[str] = set()  # of the globals and attributes that the code uses

    def add(self, *items: object) -> None:
        self._digest.update(repr(items).encode(errors="replace"))

    def follow(self, owner: object) -> None:
        if not any(owner is it for it in self._owners):
            self._owners.append(owner)

    def finish(self) -> str:
        """Add each owner's attributes whose names occur in the code, which may bring more code."""
        seen: list[set[str]] = []  # for each owner
        while True:
            seen += [set() for _ in self._owners[len(seen) :]]
            todo = [(index, self.names - names) for index, names in enumerate(seen)]
            if not any(names for _, names in todo):
                return self._digest.hexdigest()
            for index, names in todo:
                seen[index] |= names
                for name, value in self.attributes(self._owners[index], names):
                    self.add(index, name)
                    self.value(value)

    def attributes(self, owner: Any, names: set[str]) -> list[tuple[str, Any]]:
        if owner is sys.modules["anyply"]:  # it has a public name only once that has been used
            names = names - set(owner.__all__)
        return [(name, vars(owner)[name]) for name in sorted(names & vars(owner).keys())]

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
            self._digest.update(value.tobytes())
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
            if package_of(value) not in LIBRARIES:
                self.follow(value)
        elif is_source(function := inspect.getattr_static(value, "py_func", value)):
            if function in self._functions:
                self.add(self._functions[function])
            else:
                self._functions[function] = len(self._functions)
                self.function(function)
        else:
            self.other(value)

    def other(self, value: Any) -> None:
        self.add(getattr(value, "__name__", type(value).__name__), getattr(value, "_fields", None))

    def code(self, code: CodeType) -> None:
        self.add(code.co_code, code.co_names, code.co_varnames, code.co_argcount)
        self.value(code.co_consts)
        self.names.update(code.co_names)

    def function(self, function: FunctionType) -> None:
        if hasattr(function, "is_routine"):
            self.add("routine", function.__annotations__.get("return"))
        self.add(hasattr(function, "is_checked"))
        self.code(function.__code__)
        self.value(function.__defaults__)
        self.value(tuple(_closure(function)))
        for name in _global_names(function.__code__):
            if name in function.__globals__:
                self.value(function.__globals__[name])


class _DeepWalk(_Walk):
    """It looks into every value. Those that it cannot look into, it lists as `opaque`."""

    def __init__(self) -> None:
        super().__init__()
        self.opaque: list[object] = []
        self.users_names: set[str] = set()
        self.users_functions: list[FunctionType] = []
        self._contents = hashlib.sha256()  # of lists, dicts and sets
        self._is_in_ours = False
        self._open: set[int] = set()  # the ids of those that the walk is in

    def finish(self) -> str:
        """`key` leaves out what lists, dicts and sets hold, since a memo grows as code runs."""
        self.key = super().finish()
        return hashlib.sha256(self.key.encode() + self._contents.digest()).hexdigest()

    def attributes(self, owner: Any, names: set[str]) -> list[tuple[str, Any]]:
        """Of a class, also those that it overrides, since `super()` reaches them."""
        found = []
        for scope in owner.__mro__ if isinstance(owner, type) else [owner]:
            items = super().attributes(scope, names)
            if scope is sys.modules["anyply"]:  # the rest depends on what has been imported
                continue
            if package_of(scope) == "anyply":
                found += [item for item in items if not isinstance(item[1], _UNCOMPILED)]
            elif is_users(scope) or not isinstance(scope, type):
                found += items
        return found

    def function(self, function: FunctionType) -> None:
        was_in_ours, self._is_in_ours = self._is_in_ours, not is_users(function)
        super().function(function)
        self._is_in_ours = was_in_ours
        code = function.__code__
        self.add(
            code.co_kwonlyargcount, code.co_flags & (inspect.CO_VARARGS | inspect.CO_GENERATOR)
        )
        self.extras(function)

    def extras(self, function: FunctionType) -> None:
        self.value(tuple(sorted((function.__kwdefaults__ or {}).items())))
        if is_users(function):
            self.follow(function)
            self.users_functions.append(function)
            self.users_names.update(*(it.co_names for it in codes_in(function.__code__)))

    def value(self, value: Any) -> None:
        if isinstance(value, np.ndarray) and type(value) not in (np.ndarray, np.memmap):
            self.opaque.append(value)  # there may be more to it than its items
        super().value(value)

    def other(self, value: Any) -> None:
        is_named = isinstance(value, type | np.ufunc) or inspect.isroutine(value)
        self.add(getattr(value, "__name__", "") if is_named else type(value).__name__)
        if isinstance(value, _CONTAINERS):
            if not self._is_in_ours:
                self._container(value)
        elif (parts := _parts(value)) is not None:
            self.value(parts)
        elif isinstance(value, type) and is_users(value):
            self.follow(value)
        elif is_named:
            self.add(package_of(value))
        elif isinstance(value, SimpleNamespace) or _is_plain_object(value):
            self.follow(value)
            self.follow(type(value))
        elif package_of(type(value)) != "anyply" and not self._is_in_ours:
            self.opaque.append(value)

    def _container(self, value: Any) -> None:
        if len(value) > _MOST_ITEMS or id(value) in self._open:
            self.opaque.append(value)
            return
        outer, self._digest = self._digest, self._contents
        self._open.add(id(value))
        if isinstance(value, set):
            self.value(frozenset(value))
        else:
            self.value(tuple(value.items() if isinstance(value, dict) else value))
        self._open.remove(id(value))
        self._digest = outer

    def follow(self, owner: object) -> None:
        super().follow(owner)
        self.add([owner is it for it in self._owners].index(True))


def _parts(value: Any) -> tuple[object, ...] | None:
    """The values that this one is made of, if it is of a kind that we know."""
    match value:
        case slice() | range():
            return value.start, value.stop, value.step
        case enum.EnumType():
            members: Any = value.__members__
            return tuple((name, it.value) for name, it in members.items())
        case enum.Enum():
            return value.name, value.value
        case type() if hasattr(value, "_fields"):
            return value._fields, *getattr(value, "_field_defaults", {}).items()
        case functools.partial():
            return value.func, value.args, *value.keywords.items()
        case functools.cached_property():
            return (value.func,)
        case MethodType():
            return value.__func__, value.__self__
    if value is Ellipsis:
        return ()
    if isinstance(value, classmethod) or hasattr(value, "cache_parameters"):
        return (value.__wrapped__,)
    return None


def _is_plain_object(value: object) -> bool:
    """Whether its `__dict__` holds all that there is to it."""
    scopes = type(value).__mro__[:-1]
    is_known = all(is_users(it) or package_of(it) in ("anyply", "typing") for it in scopes)
    has_slots = any(vars(it).get("__slots__") for it in scopes)
    return is_users(type(value)) and is_known and not has_slots and hasattr(value, "__dict__")


def current_key(thing: Any) -> str:
    """For this process: it changes when a user's class or object does, or what that reaches."""
    kind = thing if isinstance(thing, type) else type(thing)
    if not is_users(kind):
        return ""
    walk = _DeepWalk()
    for scope in filter(is_users, [*kind.__mro__, thing]):
        walk.follow(scope)
        walk.names.update(name for name in vars(scope) if not name.startswith("__"))
    walk.names -= {"_words", "_compiled_fields"}
    walk.finish()
    return walk.key


class Fingerprint(_DeepWalk):
    """The cache key of a function that is compiled for these arguments."""

    def __init__(self, function: FunctionType, arguments: Shape) -> None:
        super().__init__()
        self.add(_compiler_digest())
        self._shape(arguments)
        self.value(function)
        self.text = self.finish()

    def _shape(self, shape: Shape) -> None:
        self.add(shape.kind, len(shape.parts), shape.names)
        if shape.kind == "struct":
            self.add(shape.detail._variable_count, is_users(shape.detail), shape.detail.unchecked)
            self.follow(shape.detail)
        else:
            self.add(getattr(shape.detail, "_fields", shape.detail))
        for part in shape.parts:
            self._shape(part)


class SourceDigest(_DeepWalk):
    """A digest of these methods of a user's object, by their source and the values that it names.

    It leaves out comments and our own code, so it outlasts an upgrade of Python or of anyply.
    """

    def __init__(self, owner: object, methods: Iterable[str]) -> None:
        super().__init__()
        self.names.update(methods)
        self.follow(owner)
        self.follow(type(owner))
        self.text = self.finish()

    def attributes(self, owner: Any, names: set[str]) -> list[tuple[str, Any]]:
        scopes = owner.__mro__ if isinstance(owner, type) else [owner]
        own = [scope for scope in scopes if is_users(scope) or not isinstance(scope, type)]
        own = [scope for scope in own if package_of(scope) != "anyply"]
        return [item for scope in own for item in _Walk.attributes(self, scope, names)]

    def function(self, function: FunctionType) -> None:
        if not is_users(function):
            self.add(function.__name__)
            return
        self.add(_source_of(function))
        self.names.update(*(it.co_names for it in codes_in(function.__code__)))
        self.value((function.__defaults__, *_closure(function)))
        self.extras(function)
        for name in sorted(function.__globals__.keys() & _global_names(function.__code__)):
            self.value(function.__globals__[name])


def _source_of(function: FunctionType) -> object:
    """In one spelling, with no docstring. Code that was typed at a prompt has only its bytecode."""
    import ast

    try:
        source = inspect.getsource(function.__code__)
        tree = ast.parse(f"if True:\n{source}" if source[0].isspace() else source)
    except (OSError, SyntaxError):
        codes = codes_in(function.__code__)
        return [(it.co_code, [c for c in it.co_consts if type(c) in _SCALARS]) for it in codes]
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.unparse(tree)


@functools.cache
def _compiler_digest() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _closure(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # the variable has no value yet
            yield cell.cell_contents


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of the functions and expressions within it."""
    yield code
    for item in code.co_consts:
        if isinstance(item, CodeType):
            yield from codes_in(item)


def _global_names(outer: CodeType) -> Iterator[str]:
    """The globals that the code loads. `co_names` has attributes too, and `dis` imports slowly."""
    for code in codes_in(outer):
        high_bits = 0
        for operation, byte in zip(code.co_code[::2], code.co_code[1::2], strict=True):
            argument = high_bits | byte
            if operation == opcode.opmap["LOAD_GLOBAL"]:
                yield code.co_names[argument >> 1]
            high_bits = argument << 8 if operation == opcode.EXTENDED_ARG else 0
