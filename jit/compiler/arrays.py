"""Arrays as LLVM values, made with few instructions."""

import functools
from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.np import arrayobj

from .frontend import REALS, lower, patch

COUNT, ITEM_SIZE, DATA, SHAPE, STRIDES = range(2, 7)  # the fields of Numba's array
_I64 = ir.IntType(64)


def is_plain(kind: Any) -> bool:
    is_dense = type(kind) is types.Array and kind.layout == "C" and kind.aligned
    return is_dense and kind.ndim > 0 and isinstance(kind.dtype, REALS)


def read_only(kind: Any) -> Any:
    if isinstance(kind, types.BaseAnonymousTuple):
        return types.BaseTuple.from_types(list(map(read_only, kind)))
    return kind.copy(readonly=True) if isinstance(kind, types.Array) else kind


@functools.cache
def _item_size(kind: Any) -> int:
    return int(arrayobj.as_dtype(kind.dtype).itemsize)


def array_of(context: Any, builder: Any, kind: Any, data: Any, shape: Sequence[Any]) -> Any:
    """A C-ordered array that owns nothing. `data` is a pointer of any type, or an address."""

    def product(left: Any, right: Any) -> Any:
        if isinstance(left, ir.Constant) and isinstance(right, ir.Constant):
            return _I64(left.constant * right.constant)
        return builder.mul(left, right)

    def whole(llvm: Any, parts: Sequence[Any]) -> Any:
        value = llvm([it if isinstance(it, ir.Constant) else it.type(None) for it in parts])
        for index, part in enumerate(parts):
            if not isinstance(part, ir.Constant):
                value = builder.insert_value(value, part, index)
        return value

    llvm, strides = context.get_value_type(kind), [_I64(_item_size(kind))]
    for length in reversed(shape[1:]):
        strides.insert(0, product(strides[0], length))
    convert = builder.inttoptr if data.type == _I64 else builder.bitcast
    parts = [
        *(field(None) for field in llvm.elements[:COUNT]),
        functools.reduce(product, reversed(shape)),
        strides[-1],
        convert(data, llvm.elements[DATA]),
        whole(llvm.elements[SHAPE], shape),
        whole(llvm.elements[STRIDES], strides),
    ]
    return whole(llvm, parts)


def _write_constants_once() -> None:
    """Numba writes a constant array out at each use."""
    make = BaseContext.make_constant_array
    written: dict[tuple[Any, int], tuple[Any, Any]] = {}

    def make_once(context: Any, builder: Any, kind: Any, array: Any) -> Any:
        if not is_plain(kind):
            return make(context, builder, kind, array)
        if (key := (builder.module, id(array))) not in written:
            content = cgutils.make_bytearray(array.tobytes())
            data = cgutils.global_constant(builder, "array", content)
            data.align = array.itemsize
            written[key] = data, array  # kept, so that no other array gets its id
        return array_of(context, builder, kind, written[key][0], list(map(_I64, array.shape)))

    patch(BaseContext, "make_constant_array", make_once)


_write_constants_once()
patch(arrayobj, "make_array", functools.cache(arrayobj.make_array))  # it defines a class
# Numba looks for this at each use of an array, and reloads its registries when it is missing.
lower("__array__", lambda _context, _builder, _typed, values: values[0], types.Array)
