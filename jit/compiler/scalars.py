"""LLVM instructions for the primitives of `bits` and `memory`."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import signature

from .. import bits, memory
from .arrays import array_of
from .frontend import add_typer, lower

_I32, _I64, _I128 = ir.IntType(32), ir.IntType(64), ir.IntType(128)
_FALSE = ir.IntType(1)(0)
_INT, _WORD = types.int64, types.uint64
_LONGEST_TUPLE = 24  # LLVM does not unroll a loop over a longer one, and indexing it is a jump


def call_intrinsic(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _integer_primitive(function: Any, result: Any, emit: Callable[..., Any]) -> None:
    def typer(*kinds: Any) -> Any:
        if all(isinstance(kind, types.Integer | types.Boolean) for kind in kinds):
            return signature(result, *[_WORD if kind == _WORD else _INT for kind in kinds])
        return None

    add_typer(function, typer)
    lower(function, lambda _context, builder, _typed, values: emit(builder, *values))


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


def stack_array(context: Any, builder: Any, kind: Any, vectors: Any, shape: Any) -> Any:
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


def _type_words(items: Any) -> Any:
    is_long = len(items) > _LONGEST_TUPLE
    result = types.Array(_WORD, 1, "C") if is_long else types.UniTuple(_WORD, len(items))
    return signature(result, items)


def _as_words(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    items = zip(cgutils.unpack_tuple(builder, values[0]), typed.args[0], strict=True)
    words, result = (
        [context.cast(builder, item, kind, _WORD) for item, kind in items],
        typed.return_type,
    )
    if isinstance(result, types.Array):
        vectors = [vector_of(builder, words)]
        return stack_array(context, builder, result, vectors, [_I64(len(words))])
    return context.make_tuple(builder, result, words)


add_typer(bits.as_words, _type_words)
lower(bits.as_words, _as_words)


def _array_primitive(function: Any, result: Any, emit: Callable[..., Any]) -> None:
    """Define `function(array, index, *operands)`. The operands are cast to the array's type."""

    def lowered(context: Any, builder: Any, typed: Any, values: Any) -> Any:
        array = context.make_array(typed.args[0])(context, builder, values[0])
        address = cgutils.get_item_pointer(
            context, builder, typed.args[0], array, [values[1]], False, context.enable_boundscheck
        )
        value = emit(builder, address, *values[2:])
        if result == _INT:
            return context.cast(builder, value, typed.args[0].dtype, _INT)
        return context.get_dummy_value() if result == types.none else value

    add_typer(
        function, lambda array, _, *more: signature(result, array, _INT, *[array.dtype] * len(more))
    )
    lower(function, lowered)


def _prefetch(builder: Any, address: Any) -> None:
    pointer = builder.bitcast(address, cgutils.voidptr_t)
    call_intrinsic(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _I32(0), _I32(3), _I32(1))


_array_primitive(memory.prefetch, types.none, _prefetch)
_array_primitive(
    memory.atomic_add, _INT, lambda b, at, amount: b.atomic_rmw("add", at, amount, "seq_cst")
)
_array_primitive(
    memory.compare_and_swap,
    types.boolean,
    lambda b, at, old, new: b.extract_value(b.cmpxchg(at, old, new, "seq_cst"), 1),
)
