"""LLVM instructions for the primitives of `bits`, `callbacks`, `memory` and `packed`."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.callconv import RETCODE_USEREXC
from numba.core.typing.templates import signature

from .. import bits, callbacks, memory, packed
from .arrays import array_of
from .frontend import call_named, define

_I8, _I32, _I64, _I128 = map(ir.IntType, (8, 32, 64, 128))
_ROW = ir.VectorType(_I64, 8)  # the cells of one word
_FALSE = cgutils.false_bit
_INT, _WORD = types.int64, types.uint64
_LONGEST_TUPLE = 24  # LLVM does not unroll a loop over a longer one, and indexing it is a jump


def _integer_primitive(function: Any, result: Any, emit: Callable[..., Any]) -> None:
    def typer(*kinds: Any) -> Any:
        if all(isinstance(kind, types.Integer | types.Boolean) for kind in kinds):
            return signature(result, *[_WORD if kind == _WORD else _INT for kind in kinds])
        return None

    define(function, typer)(lambda _context, builder, _typed, values: emit(builder, *values))


def _scale_down(builder: Any, word: Any, size: Any) -> Any:
    product = builder.mul(builder.zext(word, _I128), builder.zext(size, _I128))
    return builder.trunc(builder.lshr(product, _I128(64)), _I64)


_integer_primitive(bits.bit, _WORD, lambda b, index: b.shl(_I64(1), b.and_(index, _I64(63))))
_integer_primitive(bits.popcount, _INT, lambda b, word: b.ctpop(word))
_integer_primitive(bits.lowest, _INT, lambda b, word: b.cttz(word, _FALSE))
_integer_primitive(bits.highest, _INT, lambda b, word: b.sub(_I64(63), b.ctlz(word, _FALSE)))
_integer_primitive(bits.swap_bytes, _WORD, lambda b, word: b.bswap(word))
_integer_primitive(bits.scale_down, _INT, _scale_down)
_integer_primitive(bits.signed, _INT, lambda _, word: word)
_integer_primitive(bits.unsigned, _WORD, lambda _, value: value)


def _call_back(builder: Any, address: Any) -> Any:
    result = builder.call(builder.inttoptr(address, ir.FunctionType(_I64, []).as_pointer()), [])
    with cgutils.if_unlikely(builder, builder.icmp_signed("==", result, _I64(callbacks.FAILED))):
        builder.ret(RETCODE_USEREXC)
    return result


_integer_primitive(callbacks.call_back, _INT, _call_back)


def _stack_array(context: Any, builder: Any, kind: Any, vectors: Any, shape: Any) -> Any:
    """An array of the vectors' 64-bit lanes, which lasts until the calling function returns."""
    slot = cgutils.alloca_once(builder, vectors[0].type, size=len(vectors))
    slot.align = 64
    for index, vector in enumerate(vectors):
        builder.store(vector, builder.gep(slot, [_I64(index)]), align=64)
    return array_of(context, builder, kind, slot, shape)


def vector_of(builder: Any, items: Any) -> Any:
    vector = ir.VectorType(items[0].type, len(items))(None)
    for index, item in enumerate(items):
        vector = builder.insert_element(vector, item, _I32(index))
    return vector


def broadcast(builder: Any, item: Any, lanes: int) -> Any:
    one = vector_of(builder, [item])
    return builder.shuffle_vector(one, one, ir.VectorType(_I32, lanes)(None))


def _type_words(items: Any) -> Any:
    is_long = len(items) > _LONGEST_TUPLE
    result = types.Array(_WORD, 1, "C") if is_long else types.UniTuple(_WORD, len(items))
    return signature(result, items)


@define(bits.as_words, _type_words)
def _as_words(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    items = zip(cgutils.unpack_tuple(builder, values[0]), typed.args[0], strict=True)
    words = [context.cast(builder, item, kind, _WORD) for item, kind in items]
    result = typed.return_type
    if isinstance(result, types.Array):
        vectors = [vector_of(builder, words)]
        return _stack_array(context, builder, result, vectors, [_I64(len(words))])
    return context.make_tuple(builder, result, words)


def _array_primitive(function: Any, result: Any, emit: Callable[..., Any]) -> None:
    """Define `function(array, index, *operands)`. The operands are cast to the array's type."""

    def typer(array: Any, _: Any, *operands: Any) -> Any:
        return signature(result, array, _INT, *[array.dtype] * len(operands))

    @define(function, typer)
    def lowered(context: Any, builder: Any, typed: Any, values: Any) -> Any:
        array = context.make_array(typed.args[0])(context, builder, values[0])
        address = cgutils.get_item_pointer(
            context, builder, typed.args[0], array, [values[1]], False, context.enable_boundscheck
        )
        value = emit(builder, address, *values[2:])
        if result == _INT:
            return context.cast(builder, value, typed.args[0].dtype, _INT)
        return context.get_dummy_value() if result == types.none else value


def _prefetch(builder: Any, address: Any) -> None:
    pointer = builder.bitcast(address, cgutils.voidptr_t)
    call_named(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _I32(0), _I32(3), _I32(1))


_array_primitive(memory.prefetch, types.none, _prefetch)
_array_primitive(
    memory.atomic_add, _INT, lambda b, at, amount: b.atomic_rmw("add", at, amount, "seq_cst")
)
_array_primitive(
    memory.compare_and_swap,
    types.boolean,
    lambda b, at, old, new: b.extract_value(b.cmpxchg(at, old, new, "seq_cst"), 1),
)


def _bytes(builder: Any, words: Any) -> Any:
    return builder.bitcast(vector_of(builder, words), ir.VectorType(_I8, 8 * len(words)))


def _raise_if(context: Any, builder: Any, is_wrong: Any) -> None:
    with cgutils.if_unlikely(builder, is_wrong):
        context.call_conv.return_user_exc(builder, OverflowError)


def _type_unpack_bytes(words: Any, shape: Any) -> Any:
    return signature(types.Array(_INT, len(shape), "C"), words, shape)


@define(packed.unpack_bytes, _type_unpack_bytes)
def _unpack_bytes(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    words, shape = (cgutils.unpack_tuple(builder, value) for value in values)
    # Word by word, so that LLVM reads a cell at a constant index straight from its word.
    rows = [builder.sext(builder.bitcast(word, ir.VectorType(_I8, 8)), _ROW) for word in words]
    return _stack_array(context, builder, typed.return_type, rows, shape)


@define(packed.pack_bytes, lambda array, like: signature(like, array, like))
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


@define(packed.byte_masks, lambda *kinds: signature(kinds[-1], *kinds))
def _byte_masks(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    words, lows, highs, keep = (cgutils.unpack_tuple(builder, value) for value in values)
    words += [_I64(0)] * (-len(words) % 8)
    blocks = [_bytes(builder, words[start : start + 8]) for start in range(0, len(words), 8)]

    def spread(value: Any) -> Any:
        return broadcast(builder, builder.trunc(value, _I8), 64)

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
        byte, sign = builder.and_(value, _I64(255)), builder.lshr(value, _I64(63))
        number = builder.or_(number, builder.shl(byte, _I64(8 * index)))
        number = builder.or_(number, builder.shl(sign, _I64(packed.SIGNS_SHIFT + index)))
        excess = builder.or_(excess, builder.add(value, _I64(256)))
    _raise_if(context, builder, builder.icmp_unsigned(">", excess, _I64(511)))
    return number


def _type_unpack_item(_: Any, like: Any) -> Any:
    is_tuple = isinstance(like, types.BaseTuple)
    return signature(types.UniTuple(_INT, len(like)) if is_tuple else _INT, _INT, like)


@define(packed.unpack_item, _type_unpack_item)
def _unpack_item(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    kind, number = typed.return_type, values[0]
    if kind == _INT:
        return builder.sext(builder.trunc(number, ir.IntType(packed.ITEM_BITS)), _I64)
    items = []
    for index in range(len(kind)):
        byte = builder.and_(builder.lshr(number, _I64(8 * index)), _I64(255))
        sign = builder.and_(builder.lshr(number, _I64(packed.SIGNS_SHIFT + index)), _I64(1))
        items.append(builder.sub(byte, builder.shl(sign, _I64(8))))
    return context.make_tuple(builder, kind, items)
