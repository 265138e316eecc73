"""LLVM instructions for the primitives of `packed`."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import signature

from .. import packed
from .frontend import add_typer, lower
from .scalars import stack_array, vector_of

_I8, _I32, _I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_ROW = ir.VectorType(_I64, 8)  # the cells of one word
_INT = types.int64


def _bytes(builder: Any, words: Any) -> Any:
    return builder.bitcast(vector_of(builder, words), ir.VectorType(_I8, 8 * len(words)))


def _raise_if(context: Any, builder: Any, is_wrong: Any) -> None:
    with cgutils.if_unlikely(builder, is_wrong):
        context.call_conv.return_user_exc(builder, OverflowError)


def _unpack_bytes(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    words, shape = (cgutils.unpack_tuple(builder, value) for value in values)
    # Word by word, so that LLVM reads a cell at a constant index straight from its word.
    rows = [builder.sext(builder.bitcast(word, ir.VectorType(_I8, 8)), _ROW) for word in words]
    return stack_array(context, builder, typed.return_type, rows, shape)


def _pack_bytes(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    data = context.make_array(typed.args[0])(context, builder, values[0]).data
    rows, words, excess = builder.bitcast(data, _ROW.as_pointer()), [], _ROW(None)
    for index in range(len(typed.return_type)):
        wide = builder.load(builder.gep(rows, [_I64(index)]), align=8)
        excess = builder.or_(excess, builder.add(wide, _ROW([128] * 8)))
        words.append(builder.bitcast(builder.trunc(wide, ir.VectorType(_I8, 8)), _I64))
    too_large = builder.bitcast(builder.icmp_unsigned(">", excess, _ROW([255] * 8)), _I8)
    _raise_if(context, builder, builder.icmp_unsigned("!=", too_large, _I8(0)))
    return context.make_tuple(builder, typed.return_type, words)


def _byte_masks(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    words, lows, highs, keep = (cgutils.unpack_tuple(builder, value) for value in values)
    words += [_I64(0)] * (-len(words) % 8)
    blocks = [_bytes(builder, words[start : start + 8]) for start in range(0, len(words), 8)]

    def spread(value: Any) -> Any:
        one = vector_of(builder, [builder.trunc(value, _I8)])
        return builder.shuffle_vector(one, one, ir.VectorType(_I32, 64)(None))

    masks: list[Any] = []
    for low, high in zip(lows, highs, strict=True):
        for block in blocks:
            above, width = builder.sub(block, spread(low)), spread(builder.sub(high, low))
            mask = builder.bitcast(builder.icmp_unsigned("<=", above, width), _I64)
            masks.append(builder.and_(mask, keep[len(masks)]))
    return context.make_tuple(builder, typed.return_type, masks)


def is_item(kind: Any) -> bool:
    """Whether `pack_item` takes this type."""
    parts = list(kind) if isinstance(kind, types.BaseTuple) else [kind]
    fits = all(isinstance(part, types.Integer | types.Boolean) for part in parts)
    return fits and 0 < len(parts) <= packed.LONGEST_ITEM


def packed_item(context: Any, builder: Any, kind: Any, item: Any) -> Any:
    bits = packed.ITEM_BITS
    if not isinstance(kind, types.BaseTuple):
        value = context.cast(builder, item, kind, _INT)
        excess = builder.add(value, _I64(1 << bits - 1))
        _raise_if(context, builder, builder.icmp_unsigned(">=", excess, _I64(1 << bits)))
        return builder.and_(value, _I64((1 << bits) - 1))
    number, excess = _I64(len(kind) << bits), _I64(0)
    for index, part in enumerate(cgutils.unpack_tuple(builder, item)):
        value = context.cast(builder, part, kind[index], _INT)
        number = builder.or_(number, builder.shl(value, _I64(8 * index)))
        excess = builder.or_(excess, value)
    _raise_if(context, builder, builder.icmp_unsigned(">", excess, _I64(255)))
    return number


def _type_unpack_item(_: Any, like: Any) -> Any:
    is_tuple = isinstance(like, types.BaseTuple)
    return signature(types.UniTuple(_INT, len(like)) if is_tuple else _INT, _INT, like)


def _unpack_item(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    kind, number = typed.return_type, values[0]
    if kind == _INT:
        return builder.sext(builder.trunc(number, ir.IntType(packed.ITEM_BITS)), _I64)
    items = [builder.lshr(number, _I64(8 * index)) for index in range(len(kind))]
    return context.make_tuple(builder, kind, [builder.and_(item, _I64(255)) for item in items])


add_typer(
    packed.unpack_bytes,
    lambda words, shape: signature(types.Array(_INT, len(shape), "C"), words, shape),
)
add_typer(packed.pack_bytes, lambda array, like: signature(like, array, like))
add_typer(packed.byte_masks, lambda *kinds: signature(kinds[-1], *kinds))
add_typer(packed.unpack_item, _type_unpack_item)
lower(packed.unpack_bytes, _unpack_bytes)
lower(packed.pack_bytes, _pack_bytes)
lower(packed.byte_masks, _byte_masks)
lower(packed.unpack_item, _unpack_item)
