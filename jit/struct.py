"""Objects that compiled code can use, and how values are laid out for it as 64-bit words."""

import dataclasses
import struct
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, dataclass_transform

import numpy as np

from .memory import aligned, zeros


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


@dataclass_transform(eq_default=False)
class Struct:
    """A dataclass with fixed fields, whose methods and class constants work in compiled code.

    Compiled code sees the fields that hold numbers, C-ordered arrays, tuples and other structs.
    All dimensions of an array but the first are compiled in.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]
    _variable_count: ClassVar[int] = 0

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
        """The fields, and what `__post_init__` has added; not what is cached."""
        cached = {name for scope in type(self).__mro__ for name in vars(scope)}
        return {name: it for name, it in vars(self).items() if name not in cached} | _fields(self)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        for name, value in fields.items():  # pickling loses the alignment that vectors need
            vars(self)[name] = aligned(value) if _is_plain_array(value) else value

    @cached_property
    def _words(self) -> memoryview:
        values = [0] * self._variable_count + to_words(tuple(_fields(self).values()))
        words = zeros(len(values) + 1)
        words[:-1] = values
        return memoryview(words)


class Shape(NamedTuple):
    """The type of a value, as the compiler needs it.

    `detail` is the class of a struct or tuple, the dtype and row shape of an array, or the value of
    a `Static`. `parts` are the fields or items. Compiled code cannot use an "opaque" value.
    """

    kind: str
    detail: Any = None
    parts: tuple["Shape", ...] = ()

    @property
    def word_count(self) -> int:
        if self.kind == "tuple":
            return sum(part.word_count for part in self.parts)
        return {"array": 2, "static": 0, "opaque": 0}.get(self.kind, 1)


def shape_of(value: object) -> Shape:
    if isinstance(value, Static):
        return Shape("static", int(value))
    if isinstance(value, bool | np.bool_):
        return Shape("boolean")
    if isinstance(value, int | np.integer):
        return Shape("uint64" if isinstance(value, np.uint64) else "int64")
    if isinstance(value, float | np.floating):
        return Shape("float64")
    if isinstance(value, tuple):
        return Shape("tuple", type(value), tuple(map(shape_of, value)))
    if isinstance(value, Struct):
        return Shape("struct", type(value), tuple(map(shape_of, _fields(value).values())))
    if _is_plain_array(value):
        assert isinstance(value, np.ndarray)
        return Shape("array", (value.dtype, value.shape[1:]))
    return Shape("opaque")


def to_words(value: Any) -> list[int]:
    """The signed words that stand for `value`, in the order of its shape."""
    if isinstance(value, Static):
        return []
    if isinstance(value, int | np.integer | np.bool_):
        number = int(value)
        return [number - (1 << 64) if number >> 63 == 1 else number]
    if isinstance(value, float | np.floating):
        return list(struct.unpack("q", struct.pack("d", value)))
    if isinstance(value, tuple):
        return [word for item in value for word in to_words(item)]
    if isinstance(value, Struct):
        return [np.asarray(value._words).ctypes.data]
    return [value.ctypes.data, len(value)] if _is_plain_array(value) else []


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
