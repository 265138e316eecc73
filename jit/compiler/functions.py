"""Compiles each Python function that is reached, once for each set of argument types."""

import functools
import inspect
import itertools
from types import FunctionType
from typing import Any

from numba import types
from numba.core import cgutils, compiler
from numba.core.dispatcher import Dispatcher
from numba.core.errors import TypingError
from numba.core.typing.templates import signature
from numba.core.typing.typeof import typeof, typeof_impl

from ..cache import checks_bounds
from ..fingerprint import is_source
from . import diagnosis, scratch
from .diagnosis import CompileError
from .frontend import lower, target_context, template_for, typing_context
from .idioms import translate

_ROUTINE_RESULTS = {
    "int": types.int64,
    "U64": types.uint64,
    "uint64": types.uint64,
    "float": types.float64,
    "bool": types.boolean,
    "None": types.none,
}


class Unit:
    """A compilation unit: one function for one set of argument types, as an LLVM module."""

    def __init__(
        self, function: FunctionType, arguments: tuple[Any, ...], is_checked: bool
    ) -> None:
        self.function, self.arguments, self.is_checked = function, arguments, is_checked
        self.symbol = f"{function.__qualname__}.{next(_serial_numbers)}"
        self.is_routine = hasattr(function, "is_routine")
        self.starts_checks = hasattr(function, "is_checked")
        self.module: Any = None
        self.result: Any = None
        if self.is_routine:  # a declared result lets callers compile first, as recursion needs
            declared = function.__annotations__["return"]
            self.result = _ROUTINE_RESULTS[getattr(declared, "__name__", str(declared))]

    def compile(self) -> None:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.nrt = self.is_checked
        flags.error_model = "python" if self.is_checked else "numpy"
        flags.boundscheck = self.is_checked or checks_bounds()
        flags.forceinline = not self.is_routine
        if self.is_checked:
            diagnosis.refuse_objects(self.function, self._owner)
        _in_progress.append(self)
        try:
            build = compiler.compile_ir if self.is_checked else compiler.compile_extra
            source = translate(self.function) if self.is_checked else self.function
            compiled = build(
                typing_context, target_context, source, self.arguments, self.result, flags, {}
            )
        except Exception as error:
            if (self.function.__module__ or "").startswith(f"{__package__}."):
                # It stands in for a function that Numba lacks, so the fault is its caller's.
                del units[self.function, self.arguments, self.is_checked], _in_progress[-1]
                raise TypingError(f"{self.function.__name__} does not take these types") from None
            diagnosis.refuse_objects(self.function, self._owner)
            raise diagnosis.explain(self.function, error) from None
        _in_progress.pop()
        self.result = compiled.signature.return_type
        compiled.library.finalize()
        self.module = compiled.library._final_module
        body = self.module.get_function(compiled.fndesc.llvm_func_name)
        body.name = self.symbol
        if not flags.forceinline:
            body.add_function_attribute("noinline")

    @property
    def _owner(self) -> type | None:
        """The class of `self`, in a method."""
        return getattr(self.arguments[0], "cls", None) if self.arguments else None

    def emit_call(self, context: Any, builder: Any, values: Any) -> tuple[Any, Any]:
        """Returns the call's status and its result."""
        kind = context.call_conv.get_function_type(self.result, self.arguments)
        if self in _in_progress[-1:]:
            callee = builder.function
        else:
            callee = cgutils.get_or_insert_function(builder.module, kind, self.symbol)
        call = (
            scratch.call_and_free if self.starts_checks else type(context.call_conv).call_function
        )
        status, result = call(
            context.call_conv, builder, callee, self.result, self.arguments, values
        )
        return status, result


units: dict[tuple[FunctionType, tuple[Any, ...], bool], Unit] = {}
_in_progress: list[Unit] = []
_serial_numbers = itertools.count()


def unit_for(function: FunctionType, arguments: tuple[Any, ...]) -> Unit:
    is_checked = hasattr(function, "is_checked") or any(it.is_checked for it in _in_progress[-1:])
    key = function, tuple(map(_widened, arguments)), is_checked
    if key not in units:
        unit = units[key] = Unit(*key)
        if not unit.is_routine:
            unit.compile()
    if units[key].result is None:
        raise diagnosis.recursion(_in_progress[-1].function, function)
    return units[key]


def _widened(kind: Any) -> Any:
    """Literals and small integers become int64, so that a function is not compiled for each."""
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.bitwidth < 64 else kind


def emit_call(function: Any, context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    status, result = unit_for(function, tuple(kinds)).emit_call(context, builder, values)
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return result


@functools.cache
def call_template(function: FunctionType, owner: Any = None) -> Any:
    """How Numba types a call of `function`, as a method of the struct type `owner` if given."""
    declared = inspect.signature(function)

    def typer(*arguments: Any, **keywords: Any) -> Any:
        try:
            given = declared.bind(*([owner] if owner else []), *arguments, **keywords).arguments
        except TypeError as error:
            raise CompileError(f"{function.__qualname__}(): {error}") from None
        kinds = [
            given[name] if name in given else typeof(parameter.default)
            for name, parameter in declared.parameters.items()
        ]
        unit = unit_for(function, tuple(kinds))
        typed = signature(unit.result, *unit.arguments).replace(pysig=declared)
        return typed.as_method() if owner else typed

    _lower_calls(function)
    return template_for(function, typer)


@functools.cache
def _lower_calls(function: FunctionType) -> None:
    lower(function, lambda c, b, typed, values: emit_call(function, c, b, typed.args, values))


@functools.cache
def _type_of_function(function: FunctionType) -> Any:
    if is_source(function) and typing_context._lookup_global(function) is None:
        return types.Function(call_template(function))
    return None


typeof_impl.register(FunctionType)(lambda function, _: _type_of_function(function))
typeof_impl.register(Dispatcher)(lambda jitted, _: _type_of_function(jitted.py_func))
