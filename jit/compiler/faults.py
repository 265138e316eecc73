"""Where our code calls a user's method, a failure is reported with the call's arguments."""

import json
from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.callconv import RETCODE_USEREXC

from ..faults import REPORT_SYMBOL
from . import arrays
from .frontend import call_named

_I64 = ir.IntType(64)


def is_no_number(context: Any, builder: Any, kind: Any, result: Any) -> Any:
    """Whether a result is None, infinite or NaN, which our code would take for some integer."""
    if isinstance(kind, types.Optional):
        optional = context.make_helper(builder, kind, result)
        is_none = builder.not_(cgutils.as_bool_bit(builder, optional.valid))
        return builder.or_(is_none, is_no_number(context, builder, kind.type, optional.data))
    if isinstance(kind, types.Float):
        difference = builder.fsub(result, result)
        return builder.fcmp_unordered("uno", difference, difference)
    return cgutils.false_bit


def is_outside(context: Any, builder: Any, kind: Any, result: Any, stop: int) -> Any:
    """Whether a result is not from 0 to `stop - 1`."""
    value = context.cast(builder, result, kind, types.int64)
    return builder.icmp_unsigned(">=", value, _I64(stop))


def report_if(builder: Any, has_failed: Any, method: str, kinds: Any, values: Any) -> None:
    """The function that is being written then raises."""
    with cgutils.if_unlikely(builder, has_failed):
        _report(builder, method, kinds, values)
        builder.ret(RETCODE_USEREXC)


def _report(builder: Any, method: str, kinds: Sequence[Any], values: Sequence[Any]) -> None:
    words: list[Any] = []
    layouts = [_layout(builder, *argument, words) for argument in zip(kinds, values, strict=True)]
    buffer = cgutils.alloca_once(builder, _I64, size=len(words) + 1)
    for index, word in enumerate(words):
        builder.store(word, builder.gep(buffer, [_I64(index)]))
    content = cgutils.make_bytearray(json.dumps([method, layouts]).encode() + b"\0")
    text = builder.bitcast(cgutils.global_constant(builder, "fault", content), cgutils.voidptr_t)
    call_named(builder, REPORT_SYMBOL, ir.VoidType(), text, buffer).callee.attributes.add("cold")


def _layout(builder: Any, kind: Any, value: Any, words: list[Any]) -> list[Any]:
    """Add the value's words, and return how to read them."""
    if isinstance(kind, types.BaseTuple):
        items = [builder.extract_value(value, index) for index in range(len(kind))]
        parts = [_layout(builder, *item, words) for item in zip(kind, items, strict=True)]
        return ["tuple", getattr(kind, "fields", None), parts]
    if arrays.is_plain(kind) and kind.ndim == 1:
        words.append(builder.ptrtoint(builder.extract_value(value, arrays.DATA), _I64))
        words.append(builder.extract_value(value, arrays.COUNT))
        return ["array", str(kind.dtype)]
    if hasattr(kind, "cls"):
        words.append(builder.ptrtoint(value, _I64))
        return ["struct"]
    if kind in (types.int64, types.uint64, types.float64):
        words.append(builder.bitcast(value, _I64))
        return ["number", str(kind)]
    return ["unknown"]
