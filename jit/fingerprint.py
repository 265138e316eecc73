"""Digests of code: each walks from a function or a class through all the values that it reaches.

Hashing what is reached, not whole files, covers a plug-in's imports and computed tables, and
spares a compile when only comments or uncompiled code change.
"""

import ast
import collections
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

from .constants import MOST_ITEMS
from .struct import LIBRARIES, Shape, Struct, Variable, attributes_of, is_users, package_of

_SCALARS = (int, float, complex, str, bytes, np.generic, np.dtype, type(None))
_CONTAINERS = (list, dict, set, bytearray)
# Our compiled code uses none of these, though one may have a name that occurs in it.
_UNCOMPILED = (*_CONTAINERS, classmethod, functools.cached_property)


def is_source(function: object) -> bool:
    """Whether we compile the body of `function`, which is no primitive or library function."""
    return (
        isinstance(function, FunctionType)
        and not hasattr(function, "is_primitive")
        and package_of(function) not in LIBRARIES
    )


class _Walk:
    """Adds all that it reaches to a digest. What it cannot look into, it lists as `opaque`."""

    def __init__(self) -> None:
        self.names: set[str] = set()  # of the globals and attributes that the code uses
        self.users_names: set[str] = set()
        self.users_functions: list[FunctionType] = []
        self.opaque: list[object] = []
        self._digest = hashlib.sha256()
        self._contents = hashlib.sha256()  # of lists, dicts and sets
        self._open: set[int] = set()  # the ids of those that the walk is in
        self._functions: dict[FunctionType, int] = {}
        self._owners: dict[int, tuple[int, Any]] = {}  # whose attributes count, with their numbers
        self._is_in_ours = False

    def add(self, *items: object) -> None:
        self._digest.update(repr(items).encode(errors="replace"))

    def follow(self, owner: object) -> None:
        number, _ = self._owners.setdefault(id(owner), (len(self._owners), owner))
        self.add(number)

    def finish(self) -> None:
        """Add each owner's attributes whose names occur in the code, which may bring more code."""
        seen = collections.defaultdict[int, set[str]](set)
        while todo := [it for it in self._owners.values() if self.names - seen[it[0]]]:
            for number, owner in todo:
                names = self.names - seen[number]
                seen[number] |= names
                # Of a class, also those that it overrides, since `super()` reaches them.
                for scope in filter(self.counts, getattr(owner, "__mro__", [owner])):
                    self._attributes(number, scope, names)
        # `key` leaves out what lists, dicts and sets hold, since a memo grows as code runs.
        self.key = self._digest.hexdigest()
        self.text = hashlib.sha256(self.key.encode() + self._contents.digest()).hexdigest()

    def counts(self, scope: object) -> bool:
        """What our package itself holds depends on which of its names have been used."""
        is_library = isinstance(scope, type | ModuleType) and package_of(scope) in LIBRARIES
        return not is_library and scope is not sys.modules["anyply"]

    def _attributes(self, number: int, scope: Any, names: set[str]) -> None:
        members = attributes_of(scope) if isinstance(scope, Struct) else vars(scope)
        for name in sorted(names & members.keys()):
            value = members[name]
            if package_of(scope) != "anyply" or not isinstance(value, _UNCOMPILED):
                self.add(number, name)
                self.value(value)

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
        elif type(value) in (np.ndarray, np.memmap) and not value.dtype.hasobject:
            self.add(value.dtype, value.shape)
            self._digest.update(value.tobytes())
        elif isinstance(value, CodeType):
            self.add(value.co_code, value.co_names, value.co_varnames, value.co_argcount)
            self.add(value.co_kwonlyargcount, value.co_flags & inspect.CO_VARARGS)
            self.value(value.co_consts)
        elif isinstance(value, ModuleType):
            self.add(value.__name__)
            if self.counts(value):
                self.follow(value)
        elif is_source(function := inspect.getattr_static(value, "py_func", value)):
            is_new = function not in self._functions
            self.add(self._functions.setdefault(function, len(self._functions)))
            if is_new:
                self.function(function)
        else:
            self._other(value)

    def function(self, function: FunctionType) -> None:
        self.body(function)
        names = {name for code in codes_in(function.__code__) for name in code.co_names}
        self.names |= names
        if is_users(function):
            self.follow(function)
            self.users_functions.append(function)
            self.users_names |= names
        was_in_ours, self._is_in_ours = self._is_in_ours, not is_users(function)
        keyword_defaults = sorted((function.__kwdefaults__ or {}).items())
        self.value((function.__defaults__, *keyword_defaults, *_closure(function)))
        for name in sorted(function.__globals__.keys() & global_names(function.__code__)):
            self.add(name)
            self.value(function.__globals__[name])
        self._is_in_ours = was_in_ours

    def body(self, function: FunctionType) -> None:
        if hasattr(function, "is_routine"):
            self.add("routine", function.__annotations__.get("return"))
        self.add(hasattr(function, "is_checked"))
        self.value(function.__code__)

    def _other(self, value: Any) -> None:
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
        if len(value) > MOST_ITEMS or id(value) in self._open:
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


def _parts(value: Any) -> tuple[object, ...] | None:
    """The values that this one is made of, if it is of a kind that we know."""
    match value:
        case Variable():
            return value.slot, value.shared
        case property():
            return (value.fget,)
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
    if isinstance(value, classmethod | staticmethod) or hasattr(value, "cache_parameters"):
        return (value.__wrapped__,)
    return None


def _is_plain_object(value: object) -> bool:
    """Whether its `__dict__` holds all that there is to it."""
    scopes = type(value).__mro__[:-1]
    is_known = all(is_users(it) or package_of(it) in ("anyply", "typing") for it in scopes)
    has_slots = any(vars(it).get("__slots__") for it in scopes)
    return is_users(type(value)) and is_known and not has_slots and hasattr(value, "__dict__")


def own_names(thing: Any) -> set[str]:
    """Of all that a user has defined on their class, or on their object and its class."""
    kind = thing if isinstance(thing, type) else type(thing)
    names = {name for scope in filter(is_users, kind.__mro__) for name in vars(scope)}
    if isinstance(thing, Struct):
        names |= attributes_of(thing).keys()
    return {name for name in names if not name.startswith(("__", "_abc_"))}


_memos: dict[int, object] = {}  # by identity: the lists, dicts and sets that were once empty


class _Version(_Walk):
    """Leaves out memos, which grow as the code runs."""

    def _container(self, value: Any) -> None:
        if not value:
            _memos[id(value)] = value
        if id(value) not in _memos:
            super()._container(value)


def current_key(thing: Any) -> str:
    """For this process: it changes when a user's class or object does, or what that reaches."""
    if not is_users(thing):
        return ""
    walk = _Version()
    walk.names |= own_names(thing)
    walk.follow(thing)
    walk.follow(type(thing))
    walk.finish()
    return walk.text


class Fingerprint(_Walk):
    """The cache key of a function that is compiled for these arguments."""

    def __init__(self, function: FunctionType, arguments: Shape) -> None:
        super().__init__()
        self.program = function, arguments
        self.add(_compiler_digest())
        self._shape(arguments)
        self.value(function)
        self.finish()

    def _shape(self, shape: Shape) -> None:
        self.add(shape.kind, len(shape.parts), shape.names, shape.stops)
        if shape.kind == "struct":
            self.add(shape.detail._variable_count, is_users(shape.detail), shape.detail.unchecked)
            self.follow(shape.detail)
        else:
            self.add(getattr(shape.detail, "_fields", shape.detail))
        for part in shape.parts:
            self._shape(part)


class SourceDigest(_Walk):
    """A digest of these methods of a user's object, by their source and the values that it names.

    It leaves out comments and our own code, so it outlasts an upgrade of Python or of anyply.
    """

    def __init__(self, owner: object, methods: Iterable[str]) -> None:
        super().__init__()
        self.names.update(methods)
        self.follow(owner)
        self.follow(type(owner))
        self.finish()

    def counts(self, scope: object) -> bool:
        return super().counts(scope) and package_of(scope) != "anyply"

    def function(self, function: FunctionType) -> None:
        if is_users(function):
            super().function(function)
        else:
            self.add(function.__name__)

    def body(self, function: FunctionType) -> None:
        self.add(_source_of(function))


def _source_of(function: FunctionType) -> object:
    """In one spelling, with no docstring.

    Code that was typed at a prompt has only its bytecode. So has a lambda, which shares its lines.
    """
    if function.__code__.co_name == "<lambda>":
        return _bytecode_of(function)
    try:
        source = inspect.getsource(function.__code__)
        tree = ast.parse(f"if True:\n{source}" if source[0].isspace() else source)
    except (OSError, SyntaxError):
        return _bytecode_of(function)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.unparse(tree)


def _bytecode_of(function: FunctionType) -> object:
    def constants(code: CodeType) -> list[object]:
        values = [it for it in code.co_consts if not isinstance(it, CodeType)]
        return [sorted(map(repr, it)) if isinstance(it, frozenset) else it for it in values]

    return [(it.co_code, it.co_names, constants(it)) for it in codes_in(function.__code__)]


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


def global_names(outer: CodeType) -> Iterator[str]:
    """The globals that the code loads. `co_names` has attributes too, and `dis` imports slowly."""
    for code in codes_in(outer):
        high_bits = 0
        for operation, byte in zip(code.co_code[::2], code.co_code[1::2], strict=True):
            argument = high_bits | byte
            if operation == opcode.opmap["LOAD_GLOBAL"]:
                yield code.co_names[argument >> 1]
            high_bits = argument << 8 if operation == opcode.EXTENDED_ARG else 0
