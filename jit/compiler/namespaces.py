"""A game's variables: a record on the stack, whose fields are integers, tuples and lists."""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed, lower_constant, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, signature
from numba.cpython.listobj import ListInstance
from numba.extending import (
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
)

from .. import packed
from .frontend import define

_I64 = ir.IntType(64)


def _kind_of(start: Any) -> Any:
    if isinstance(start, list):
        return types.List(_kind_of(start[0]))
    if isinstance(start, tuple):
        return types.BaseTuple.from_types(list(map(_kind_of, start)))
    return types.int64


class NamespaceType(types.Type):
    """In compiled code, the address of the fields. As a constant it shows only their form."""

    def __init__(self, form: packed.Variables) -> None:
        self.form, self.fields = form, dict(zip(form.names, map(_kind_of, form.start), strict=True))
        super().__init__(f"variables{form.names}{form.start}")


@register_model(NamespaceType)
class _NamespaceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: NamespaceType) -> None:
        fields = [manager[field].get_value_type() for field in kind.fields.values()]
        super().__init__(manager, kind, ir.LiteralStructType(fields).as_pointer())


typeof_impl.register(packed.Variables)(lambda form, _: NamespaceType(form))
lower_constant(NamespaceType)(lambda context, _builder, kind, _: context.get_constant_null(kind))


@infer_getattr
class _Fields(AttributeTemplate):
    key = NamespaceType

    def generic_resolve(self, owner: NamespaceType, name: str) -> Any:
        return owner.fields.get(name)


def _address(builder: Any, owner: NamespaceType, record: Any, name: str) -> Any:
    return cgutils.gep_inbounds(builder, record, 0, owner.form.names.index(name))


@lower_getattr_generic(NamespaceType)
def _get(context: Any, builder: Any, owner: NamespaceType, record: Any, name: str) -> Any:
    value = builder.load(_address(builder, owner, record, name))
    return impl_ret_borrowed(context, builder, owner.fields[name], value)


@lower_setattr_generic(NamespaceType)
def _set(context: Any, builder: Any, typed: Any, values: Any, name: str) -> None:
    """The lists that a record has held are freed with the call's other scratch memory."""
    owner = typed.args[0]
    value = context.cast(builder, values[1], typed.args[1], owner.fields[name])
    context.nrt.incref(builder, owner.fields[name], value)
    builder.store(value, _address(builder, owner, values[0], name))


def _type_unpack(words: Any, like: Any) -> Any:
    return signature(types.UniTuple(like, 1) if like.fields else types.Tuple(()), words, like)


@define(packed.unpack_variables, _type_unpack)
def _unpack(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    like, words = typed.args[1], cgutils.unpack_tuple(builder, values[0])
    if not like.fields:
        return context.make_tuple(builder, typed.return_type, [])
    numbers = iter(words[-like.form.size :])

    def filled(start: Any) -> Any:
        if isinstance(start, int):
            return next(numbers)
        build = context.build_list if isinstance(start, list) else context.make_tuple
        return build(builder, _kind_of(start), list(map(filled, start)))

    record = cgutils.make_anonymous_struct(builder, list(map(filled, like.form.start)))
    address = cgutils.alloca_once_value(builder, record)
    return context.make_tuple(builder, typed.return_type, [address])


def _type_pack(given: Any, like: Any) -> Any:
    return signature(types.BaseTuple.from_types([types.int64] * like.form.size), given, like)


@define(packed.pack_variables, _type_pack)
def _pack(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    def numbers(start: Any, value: Any) -> Iterator[Any]:
        if isinstance(start, int):
            yield value
            return
        if isinstance(start, list):
            held = ListInstance(context, builder, _kind_of(start), value)
            with cgutils.if_unlikely(
                builder, builder.icmp_signed("!=", held.size, _I64(len(start)))
            ):
                context.call_conv.return_user_exc(builder, ValueError)
            items = [held.getitem(_I64(index)) for index in range(len(start))]
        else:
            items = cgutils.unpack_tuple(builder, value, len(start))
        for part in zip(start, items, strict=True):
            yield from numbers(*part)

    like, words = typed.args[1], []
    if like.fields:
        words = list(numbers(like.form.start, builder.load(builder.extract_value(values[0], 0))))
    return context.make_tuple(builder, typed.return_type, words)
