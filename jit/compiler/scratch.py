"""Scratch arrays and lists for `@checked` code, without Numba's runtime.

An array is freed when its count of references falls to 0. Numba never releases what a generator
holds if it is left unfinished, so the arrays are also kept in a list, which is emptied when the
checked function returns. The list's address is handed down beside Numba's exception pointer.
"""

import contextlib
import inspect
from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import callconv, cgutils
from numba.core.errors import TypingError
from numba.core.runtime.context import NRTContext
from numba.np import arrayobj

from .frontend import call_named, patch

_POINTER, _VOID, _HEADER_BYTES = cgutils.voidptr_t, ir.VoidType(), 32

_LIST_BYTES = 320  # that a list's block has room for; most lists never outgrow that

# A block starts with its count of references, the next block, the link that points to it, and the
# address of its data if they have moved, as a long list's do. Otherwise they follow. A constant's
# count is negative, and never changes.
_RUNTIME = f"""
declare noalias ptr @malloc(i64)
declare noalias ptr @realloc(ptr, i64)
declare void @free(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define ptr @scratch_allocate(ptr %list, i64 %size) {{
  %bytes = add i64 %size, {_HEADER_BYTES}
  %block = call ptr @malloc(i64 %bytes)
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %done, label %link
link:
  %next = load ptr, ptr %list
  %next_field = getelementptr i64, ptr %block, i64 1
  %link_field = getelementptr i64, ptr %block, i64 2
  %moved_field = getelementptr i64, ptr %block, i64 3
  store i64 1, ptr %block
  store ptr %next, ptr %next_field
  store ptr %list, ptr %link_field
  store ptr null, ptr %moved_field
  store ptr %block, ptr %list
  call void @scratch_set_link(ptr %next, ptr %next_field)
  br label %done
done:
  ret ptr %block
}}

define ptr @scratch_data(ptr %block) alwaysinline {{
  %moved_field = getelementptr i64, ptr %block, i64 3
  %moved = load ptr, ptr %moved_field
  %following = getelementptr i8, ptr %block, i64 {_HEADER_BYTES}
  %has_moved = icmp ne ptr %moved, null
  %data = select i1 %has_moved, ptr %moved, ptr %following
  ret ptr %data
}}

define ptr @scratch_resize(ptr %block, i64 %size) {{
  %moved_field = getelementptr i64, ptr %block, i64 3
  %old = load ptr, ptr %moved_field
  %following = getelementptr i8, ptr %block, i64 {_HEADER_BYTES}
  %is_inside = icmp eq ptr %old, null
  %is_small = icmp ule i64 %size, {_LIST_BYTES}
  %stays = and i1 %is_inside, %is_small
  br i1 %stays, label %stay, label %resize
stay:
  ret ptr %following
resize:
  %data = call ptr @realloc(ptr %old, i64 %size)
  %failed = icmp eq ptr %data, null
  br i1 %failed, label %done, label %keep
keep:
  store ptr %data, ptr %moved_field
  br i1 %is_inside, label %copy, label %done
copy:
  call void @llvm.memcpy.p0.p0.i64(ptr %data, ptr %following, i64 {_LIST_BYTES}, i1 false)
  br label %done
done:
  ret ptr %data
}}

define void @scratch_set_link(ptr %block, ptr %link) {{
  %is_end = icmp eq ptr %block, null
  br i1 %is_end, label %done, label %set
set:
  %link_field = getelementptr i64, ptr %block, i64 2
  store ptr %link, ptr %link_field
  br label %done
done:
  ret void
}}

define void @scratch_free(ptr %block) noinline {{
  %next_field = getelementptr i64, ptr %block, i64 1
  %link_field = getelementptr i64, ptr %block, i64 2
  %next = load ptr, ptr %next_field
  %link = load ptr, ptr %link_field
  store ptr %next, ptr %link
  call void @scratch_set_link(ptr %next, ptr %link)
  %moved_field = getelementptr i64, ptr %block, i64 3
  %moved = load ptr, ptr %moved_field
  call void @free(ptr %moved)
  call void @free(ptr %block)
  ret void
}}

define void @scratch_count(ptr %block, i64 %change) alwaysinline {{
  %is_not_scratch = icmp eq ptr %block, null
  br i1 %is_not_scratch, label %done, label %read
read:
  %old = load i64, ptr %block
  %is_constant = icmp slt i64 %old, 0
  br i1 %is_constant, label %done, label %count
count:
  %new = add i64 %old, %change
  store i64 %new, ptr %block
  %is_zero = icmp eq i64 %new, 0
  %fell = icmp slt i64 %change, 0
  %is_unused = and i1 %is_zero, %fell
  br i1 %is_unused, label %free, label %done
free:
  call void @scratch_free(ptr %block)
  br label %done
done:
  ret void
}}

define void @scratch_free_all(ptr %list) alwaysinline {{
  br label %test
test:
  %block = load ptr, ptr %list
  %is_end = icmp eq ptr %block, null
  br i1 %is_end, label %done, label %free
free:
  call void @scratch_free(ptr %block)
  br label %test
done:
  ret void
}}
"""


def runtime_module(like: Any) -> Any:
    module = llvm.parse_assembly(_RUNTIME)
    module.triple, module.data_layout = like.triple, like.data_layout
    return module


def constant_block(module: Any, data: list[Any]) -> Any:
    """The address of a block with these constants, which is never written to."""
    header = ir.ArrayType(ir.IntType(64), _HEADER_BYTES // 8)([-1, 0, 0, 0])
    return cgutils.global_constant(module, "block", ir.Constant.literal_struct([header, *data]))


def _list_field(builder: Any, exception_slot: Any) -> Any:
    return builder.bitcast(cgutils.gep(builder, exception_slot, 1), _POINTER.as_pointer())


class _Scratch(NRTContext):
    """Each of these replaces the method of Numba's runtime."""

    def meminfo_alloc_aligned_unchecked(self, builder: Any, size: Any, align: Any) -> Any:
        self._require_nrt()
        blocks = builder.load(_list_field(builder, builder.function.args[1]))
        return call_named(builder, "scratch_allocate", _POINTER, blocks, size)

    def meminfo_data(self, builder: Any, block: Any) -> Any:
        return call_named(builder, "scratch_data", _POINTER, block)

    def meminfo_new_varsize_dtor_unchecked(self, builder: Any, size: Any, dtor: Any) -> Any:
        """A list. It needs no destructor: arrays that it holds go with the rest."""
        block = self.meminfo_alloc_aligned_unchecked(builder, size.type(_LIST_BYTES), None)
        with builder.if_then(cgutils.is_not_null(builder, block)):
            self.meminfo_varsize_realloc_unchecked(builder, block, size)
        return block

    def meminfo_varsize_realloc_unchecked(self, builder: Any, block: Any, size: Any) -> Any:
        return call_named(builder, "scratch_resize", _POINTER, block, size)

    def allocate_unchecked(self, builder: Any, size: Any) -> Any:
        self._require_nrt()
        return call_named(builder, "malloc", _POINTER, size)

    def free(self, builder: Any, memory: Any) -> Any:
        return call_named(builder, "free", _VOID, memory)

    def _call_incref_decref(self, builder: Any, kind: Any, value: Any, name: str) -> None:
        self._require_nrt()
        change = ir.IntType(64)(1 if name == "NRT_incref" else -1)
        for _, block in self.get_meminfos(builder, kind, value):
            call_named(builder, "scratch_count", _VOID, block, change)

    def meminfo_alloc_unchecked(self, *_: Any, **__: Any) -> None:
        raise TypingError("it builds text or an object, and only arrays of numbers can be built")

    meminfo_alloc_dtor_unchecked = meminfo_new_varsize_unchecked = meminfo_alloc_unchecked


@contextlib.contextmanager
def new_list(builder: Any) -> Iterator[Any]:
    """Gives an exception's slot for a call in this block. The call's arrays are then freed."""
    blocks = builder.bitcast(cgutils.alloca_once_value(builder, _POINTER(None)), _POINTER)
    slot = cgutils.alloca_once(builder, callconv.excinfo_ptr_t, size=2)
    builder.store(blocks, _list_field(builder, slot))
    yield slot
    call_named(builder, "scratch_free_all", _VOID, blocks)


def _hand_down_the_list() -> None:
    call_function = callconv.CPUCallConv.call_function

    def call(convention: Any, builder: Any, *rest: Any, **keywords: Any) -> Any:
        # Numba also emits wrappers for Python and C, which have no slot, and are never called.
        has_slot = "excinfo" in [argument.name for argument in builder.function.args]
        if not (convention.context.enable_nrt and has_slot):
            return call_function(convention, builder, *rest, **keywords)
        callee, result, kinds, values = rest
        slot = builder.function.args[1]
        returned = cgutils.alloca_once(builder, callee.args[0].type.pointee, zfill=True)
        arguments = convention._get_arg_packer(kinds).as_arguments(builder, values)
        code = builder.call(callee, [returned, slot, *arguments])
        value = convention.context.get_returned_value(builder, result, builder.load(returned))
        return convention._get_return_status(builder, code, builder.load(slot)), value

    patch(callconv.CPUCallConv, "call_function", call)


def _wrong_shape(source: Any, target: Any) -> None:
    raise ValueError("the shapes of a slice and its new value differ")


for _name, _method in inspect.getmembers(_Scratch, inspect.isfunction):
    patch(NRTContext, _name, _method)
_hand_down_the_list()
patch(arrayobj, "raise_with_shape_context", _wrong_shape)  # Numba's own builds a text
