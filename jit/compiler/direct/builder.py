"""The one LLVM module that holds all directly compiled functions, and their instructions."""

import functools
from collections.abc import Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import callconv
from numba.cpython import slicing

from ...cache import checks_bounds
from .. import arrays
from ..frontend import target_context

context = target_context.subtarget(
    enable_boundscheck=checks_bounds(),
    error_model=callconv.create_error_model("numpy", target_context),
)
module = context.create_module("direct")
library = context.codegen().create_library("direct")  # gathers what Numba compiles for `module`


class Builder(ir.IRBuilder):
    def cast(self, value: Any, kind: Any, wanted: Any) -> Any:
        return value if kind is wanted else context.cast(self, value, kind, wanted)

    def extract_value(self, whole: Any, index: Any, name: str = "") -> Any:
        """Needs no instruction where the part is at hand, as most are."""
        found = whole
        while isinstance(index, int) and isinstance(found, ir.InsertValue):
            if found.indices[0] != index:
                found = found.aggregate
            elif len(found.indices) == 1:
                return found.value
            else:
                break
        if isinstance(found, ir.Constant) and isinstance(found.constant, list):
            return found.constant[index]
        return super().extract_value(whole, index, name)

    def items(self, whole: Any) -> list[Any]:
        return [self.extract_value(whole, index) for index in range(len(whole.type))]

    def filled(self, whole: Any, items: Iterable[tuple[int, Any]]) -> Any:
        for index, item in items:
            whole = self.insert_value(whole, item, index)
        return whole

    def address(self, kind: Any, array: Any, index: Any, value: Any) -> Any:
        """Of an item or a row of a plain array. `index` is the type of `value`."""
        is_tuple = isinstance(index, types.BaseTuple)
        indices = list(zip(self.items(value), index, strict=True)) if is_tuple else [(value, index)]
        shape, offset = self.extract_value(array, arrays.SHAPE), None
        for axis in range(kind.ndim):
            length = self.extract_value(shape, axis)
            offset = offset and self.mul(offset, length)
            if axis < len(indices):
                item, item_kind = indices[axis]
                if item_kind.bitwidth < 64:
                    item = self.cast(item, item_kind, types.int64)
                if item_kind.signed:
                    item = slicing.fix_index(self, item, length)
                if context.enable_boundscheck:
                    self.raise_if(self.icmp_unsigned(">=", item, length))
                offset = self.add(offset, item) if offset else item
        return self.gep(self.extract_value(array, arrays.DATA), [offset])

    def raise_if(self, condition: Any) -> None:
        """Which exception it is goes unrecorded, since an uncompiled run is what tells the user."""
        rest = self.append_basic_block()
        self.cbranch(condition, self._raising, rest).set_weights([1, 99])
        self.position_at_end(rest)

    @functools.cached_property
    def _raising(self) -> Any:
        block = self.append_basic_block()
        ir.IRBuilder(block).ret(callconv.RETCODE_USEREXC)
        return block
