"""Objects that compiled code can use, and how values are laid out for it as 64-bit words."""

import dataclasses
import struct
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from types import FrameType, ModuleType
from typing import Any, ClassVar, NamedTuple, dataclass_transform

import numpy as np

from .constants import Snapshot, is_collection, is_plain_data
from .memory import aligned, zeros

LIBRARIES = sys.stdlib_module_names | {"numpy", "numba", "scipy"}


def package_of(thing: object) -> str:
    """The top-level package of a module, a class, a function or a frame."""
    if isinstance(thing, FrameType):
        name = thing.f_globals.get("__name__")
    elif isinstance(thing, ModuleType):
        name = thing.__name__
    else:
        name = getattr(thing, "__module__", None)
    return (name or "").partition(".")[0]


def is_users(thing: object) -> bool:
    """Whether such a thing is neither ours nor that of a library we know."""
    package = package_of(thing)
    return package != "anyply" and package not in LIBRARIES


def is_installed(file: str) -> bool:
    return "site-packages" in file or "dist-packages" in file


class Static(int):
    """An integer field whose value is compiled in, such as a count of vector lanes."""


class Variable:
    """An integer attribute of a `Struct`, at first 0, that Python and compiled code both change.

    Mark it `shared` if another thread writes it while compiled code runs.
    """

    def __init__(self, shared: bool = False) -> None:
        self.shared = shared
        self.slot = 0

    def __get__(self, owner: "Struct", _: type | None = None) -> int:
        return owner._words[self.slot]

    def __set__(self, owner: "Struct", value: int) -> None:
        owner._words[self.slot] = int(value)


class Comparison(NamedTuple):
    """How to find out whether a user's object behaves the same compiled as in Python."""

    subject: object  # whose methods are compared
    probe: Callable[..., int | None]  # calls them
    arguments: tuple[Any, ...]
    values: str  # what the answer depends on, apart from the code
    # Given the compiled probe, which takes its last arguments, it names a method that differs.
    run: Callable[[Callable[..., int]], str]


class ResultRange(NamedTuple):
    """What a method may return, where our code takes its result for an index or a count."""

    stop: int  # the result is from 0 to one less
    message: str  # with `{}` for a result that is not
    source: str  # the method at fault, if this one is inherited from us

    def fault(self, result: Any) -> str:
        return "" if _is_word(result) and 0 <= result < self.stop else self.message.format(result)


class Guard(partial[Any]):
    """Stands on an instance in place of a method, to check its results. It is no attribute."""


@dataclass_transform(eq_default=False)
class Struct:
    """A dataclass with fixed fields, whose methods and class constants work in compiled code.

    Compiled code sees the fields that hold numbers, C-ordered arrays, tuples and other structs.
    All dimensions of an array but the first are compiled in. In a user's class, every attribute of
    the instance counts as a field, and its lists and dicts are compiled in.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]
    _variable_count: ClassVar[int] = 0
    unchecked: ClassVar[bool] = False  # whether a user's methods are compiled as ours are

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for attribute in list(vars(cls).values()):
            if isinstance(attribute, Variable):
                attribute.slot = cls._variable_count
                cls._variable_count += 1
        dataclasses.dataclass(cls, eq=False, repr=False)

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.__dataclass_fields__ and "_words" in vars(self):
            raise AttributeError(f"{name} cannot change once compiled code may have read it")
        object.__setattr__(self, name, value)

    def __getstate__(self) -> dict[str, Any]:
        return attributes_of(self)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        for name, value in fields.items():  # pickling loses the alignment that vectors need
            vars(self)[name] = aligned(value) if _is_plain_array(value) else value

    def _comparison(self, others: Sequence["Struct"]) -> Comparison | None:
        """What must pass before compiled code is used on this struct and the `others`."""
        return None

    def _result_ranges(self) -> dict[str, ResultRange]:
        """By method. A user's class is held to them, compiled or not, unless it is `unchecked`."""
        return {}

    @cached_property
    def _compiled_fields(self) -> dict[str, Any]:
        """What compiled code sees, as it was at the first look. It keeps the arrays alive."""
        if not is_users(type(self)):
            return _fields(self)
        return {
            name: Snapshot(value) if is_collection(value) and is_plain_data(value) else value
            for name, value in attributes_of(self).items()
        }

    @cached_property
    def _words(self) -> memoryview:
        values = [0] * self._variable_count + to_words(tuple(self._compiled_fields.values()))
        words = zeros(len(values) + 1)
        words[:-1] = values
        return memoryview(words)


class Shape(NamedTuple):
    """The type of a value, as the compiler needs it.

    `detail` is the class of a struct or tuple, the dtype and row shape of an array, the value of a
    `Static`, or a `Snapshot`. `parts` are the fields or items. Compiled code cannot use an
    "opaque" value.
    """

    kind: str
    detail: Any = None
    parts: tuple["Shape", ...] = ()
    names: tuple[str, ...] = ()  # of a struct's fields
    stops: tuple[tuple[str, int], ...] = ()  # of its `checked_ranges`, by method

    @property
    def word_count(self) -> int:
        if self.kind == "tuple":
            return sum(part.word_count for part in self.parts)
        return {"array": 2, "static": 0, "constant": 0, "opaque": 0}.get(self.kind, 1)


def shape_of(value: Any) -> Shape:
    if isinstance(value, Static):
        return Shape("static", int(value))
    if isinstance(value, Snapshot):
        return Shape("constant", value)
    if isinstance(value, bool | np.bool_):
        return Shape("boolean")
    if _is_word(value):
        return Shape("uint64" if isinstance(value, np.uint64) or value >= 1 << 63 else "int64")
    if isinstance(value, float | np.floating):
        return Shape("float64")
    if isinstance(value, tuple):
        return Shape("tuple", type(value), tuple(map(shape_of, value)))
    if isinstance(value, Struct):
        fields = value._compiled_fields
        parts = tuple(map(shape_of, fields.values()))
        stops = tuple((name, it.stop) for name, it in checked_ranges(value).items())
        return Shape("struct", type(value), parts, tuple(fields), stops)
    if _is_plain_array(value):
        assert isinstance(value, np.ndarray)
        return Shape("array", (value.dtype, value.shape[1:]))
    return Shape("opaque")


def checked_ranges(owner: Struct) -> dict[str, ResultRange]:
    return owner._result_ranges() if is_users(type(owner)) and not owner.unchecked else {}


def structs_in(value: object) -> Iterator[Struct]:
    if isinstance(value, Struct):
        yield value
        value = tuple(value._compiled_fields.values())
    if isinstance(value, tuple):
        for item in value:
            yield from structs_in(item)


def to_words(value: Any) -> list[int]:
    """The signed words that stand for `value`, in the order of its shape."""
    if isinstance(value, Static):
        return []
    if _is_word(value):
        number = int(value)
        return [number - (1 << 64) if number >= 1 << 63 else number]
    if isinstance(value, float | np.floating):
        return list(struct.unpack("q", struct.pack("d", value)))
    if isinstance(value, tuple):
        return [word for item in value for word in to_words(item)]
    if isinstance(value, Struct):
        return [np.asarray(value._words).ctypes.data]
    return [value.ctypes.data, len(value)] if _is_plain_array(value) else []


def _is_word(value: object) -> bool:
    return isinstance(value, int | np.integer | np.bool_) and -(1 << 63) <= int(value) < 1 << 64


def _is_plain_array(value: object) -> bool:
    return (
        isinstance(value, np.ndarray)
        and value.ndim > 0
        and value.flags.c_contiguous
        and value.dtype.kind in "biufV"
        and value.dtype.isnative
    )


def _fields(owner: Struct) -> dict[str, Any]:
    return {field.name: getattr(owner, field.name) for field in dataclasses.fields(owner)}


def attributes_of(owner: Struct) -> dict[str, Any]:
    """The fields, and whatever else has been set on the instance, but for what we cache there."""
    cached = {
        name
        for scope in type(owner).__mro__
        if not is_users(scope)
        for name, member in vars(scope).items()
        if isinstance(member, cached_property)
    }
    held = vars(owner).copy()  # since another thread may cache something meanwhile
    cached.update(name for name, value in held.items() if isinstance(value, Guard))
    unset = [field.name for field in dataclasses.fields(owner) if field.name not in held]
    own = {name: value for name, value in held.items() if name not in cached}
    return own | {name: getattr(owner, name) for name in unset if hasattr(owner, name)}
