"""Inner functions and comprehensions, once `faithful/idioms` has lifted them out.

A closure is a bound method: its receiver is a tuple of the variables that it uses.
"""

from typing import Any

from numba import types
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import signature

from .faithful.idioms import closure
from .frontend import define
from .functions import call_template


def _type_closure(function: Any, captured: Any) -> Any:
    captured = types.unliteral(captured)
    bound = types.BoundFunction(call_template(function.typing_key, captured), captured)
    return signature(bound, function, captured)


@define(closure, _type_closure)
def _closure(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    return impl_ret_borrowed(context, builder, typed.args[1], values[1])
