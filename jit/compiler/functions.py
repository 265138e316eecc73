"""Compiles each Python function that is reached, once for each set of argument types."""

import functools
import inspect
import itertools
from contextlib import nullcontext, suppress
from types import FunctionType
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler
from numba.core.callconv import RETCODE_OK
from numba.core.dispatcher import Dispatcher
from numba.core.errors import NumbaError, TypingError, UnsupportedBytecodeError
from numba.core.imputils import fix_returning_optional
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import signature
from numba.core.typing.typeof import typeof, typeof_impl

from ..cache import checks_bounds
from ..fingerprint import is_source
from ..struct import is_users
from . import diagnosis, faults, scratch
from .diagnosis import CompileError
from .direct import builder as direct
from .direct.emission import emit_body
from .direct.flow_graph import flow_graph
from .direct.inference import infer, result_of
from .direct.operations import UnsupportedError
from .faithful import scan
from .faithful.idioms import translate
from .faithful.pipeline import Pipeline
from .frontend import REALS, lower, target_context, template_for, typing_context

_ROUTINE_RESULTS = {
    "int": types.int64,
    "U64": types.uint64,
    "uint64": types.uint64,
    "float": types.float64,
    "bool": types.boolean,
    "None": types.none,
}
_CONTEXTS = typing_context, target_context
# What the direct way or Numba cannot do. Any other exception is a fault of ours.
_NEEDS_NUMBA = UnsupportedError, NumbaError, UnsupportedBytecodeError, NotImplementedError


class Unit:
    """A compilation unit: one function for one set of argument types.

    In LLVM it takes the addresses for its result and for an exception, and returns a status.
    """

    def __init__(
        self, function: FunctionType, arguments: tuple[Any, ...], is_checked: bool
    ) -> None:
        self.function, self.arguments, self.is_checked = function, arguments, is_checked
        self.symbol = f"{function.__module__}.{function.__qualname__}.{next(_serial_numbers)}"
        self.is_routine = hasattr(function, "is_routine")
        self.is_compiled, self.can_raise = False, True
        self.module: Any = None  # its own, if it went through Numba's passes
        self.result: Any = None
        self.callees_errors: list[CompileError] = []
        self._takes_values = False  # whole, where Numba would pass each of their words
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
        _in_progress.append(self)
        try:
            if not self.is_checked:
                with suppress(*_NEEDS_NUMBA), ConfigStack().enter(flags):
                    self._compile_directly()
            if not self.is_compiled:
                self._compile_with_numba(flags)
        except BaseException:
            del units[self.function, self.arguments, self.is_checked]
            raise
        finally:
            _in_progress.pop()

    def _compile_directly(self) -> None:
        blocks = flow_graph(self.function)
        typed = infer(blocks, self.arguments)
        result = result_of(blocks, typed, self.result)
        symbol = self.symbol if self.is_routine else f"{self.symbol}.inline"
        body = _declare(direct.module, symbol, result, self.arguments, not self.is_routine)
        builder, values = direct.Builder(body.append_basic_block()), body.args[2:]
        try:
            if self.is_routine:
                values = direct.context.call_conv.decode_arguments(builder, self.arguments, body)
            with direct.context.push_code_library(direct.library):
                emit_body(builder, blocks, typed, values, result)
        except BaseException:
            body.blocks.clear()
            raise
        body.attributes.add("noinline" if self.is_routine else "alwaysinline")
        for address in body.args[:2]:
            address.add_attribute("noalias")
        ends = (block.terminator for block in body.blocks)
        self.can_raise = any(it.opname == "ret" and it.return_value != RETCODE_OK for it in ends)
        self.symbol, self.result, self.is_compiled = symbol, result, True
        self._takes_values = not self.is_routine

    def _compile_with_numba(self, flags: Any) -> None:
        compiled = self._run_users(flags) if is_users(self.function) else self._run_ours(flags)
        self.result, self.is_compiled = compiled.signature.return_type, True
        compiled.library.finalize()
        self.module = compiled.library._final_module
        body = self.module.get_function(compiled.fndesc.llvm_func_name)
        body.name = self.symbol
        if not flags.forceinline:
            body.add_function_attribute("noinline")

    def _run_ours(self, flags: Any) -> Any:
        try:
            return compiler.compile_extra(*_CONTEXTS, self.function, *self._typed, flags, {})
        except Exception as error:
            if self.callees_errors:
                raise diagnosis.joined(self.callees_errors) from None
            if diagnosis.is_our_fault(error):
                raise diagnosis.our_fault(error) from None
            if any(is_users(it.function) for it in _in_progress):
                raise diagnosis.callers_fault(self.function, error) from None
            raise diagnosis.explain(self.function, error) from None

    def _run_users(self, flags: Any) -> Any:
        """Raises with every line that is found not to compile, in its callees too."""
        function, compiled = self.function, None
        foreign = list(scan.foreign_objects(function, self._owner))
        errors = list(scan.refusals(function, self._owner)) if self.is_checked else []
        try:
            if not self.is_checked:
                compiled = compiler.compile_extra(*_CONTEXTS, function, *self._typed, flags, {})
            else:
                code = translate(function, errors.append)
                compiled = compiler.compile_ir(
                    *_CONTEXTS, code, *self._typed, flags, {}, pipeline_class=Pipeline
                )
        except CompileError as error:
            errors.append(error)
        except Exception as error:
            if not (foreign or errors):  # or else these are why
                is_ours = diagnosis.is_our_fault(error)
                errors = [
                    diagnosis.our_fault(error) if is_ours else diagnosis.explain(function, error)
                ]
        if foreign or errors:
            raise diagnosis.joined(
                [*foreign, *errors, *scan.further_refusals(function, self._owner)]
            )
        return compiled

    @property
    def _typed(self) -> tuple[Any, Any]:
        return self.arguments, self.result

    @property
    def _owner(self) -> Any:
        """The type of `self`, in a method."""
        return self.arguments[0] if self.arguments and hasattr(self.arguments[0], "cls") else None

    def emit_call(self, context: Any, builder: Any, values: Any) -> Any:
        """Returns the call's result. If it raises, or that is out of range, so does the caller."""
        result = self._emit_call(context, builder, values)
        name, stop = result_stops.get((self.function, self._owner), ("", 0))
        if stop and isinstance(self.result, (*REALS, types.Optional)):
            is_outside = faults.is_outside(context, builder, self.result, result, stop)
            faults.report_if(builder, is_outside, name, self.arguments, values)
        return result

    def _emit_call(self, context: Any, builder: Any, values: Any) -> Any:
        if self in _in_progress[-1:]:
            callee = builder.function
        else:
            callee = _declare(
                builder.module, self.symbol, self.result, self.arguments, self._takes_values
            )
        starts_checks = self.is_checked and not _is_caller_checked()
        has_own_arrays = starts_checks or hasattr(self.function, "is_checked")
        if starts_checks and isinstance(self.result, types.List):  # which is then freed
            raise diagnosis.refusal(self.function, None, "this must return a tuple, and no list")
        words, callers_slot = values, builder.function.args[1]
        if not self._takes_values:
            words = context.get_arg_packer(self.arguments).as_arguments(builder, values)
        returned = cgutils.alloca_once(builder, callee.args[0].type.pointee, zfill=self.is_checked)
        with scratch.new_list(builder) if has_own_arrays else nullcontext(callers_slot) as slot:
            code = builder.call(callee, [returned, slot, *words])
        result = context.get_returned_value(builder, self.result, builder.load(returned))
        if not self.can_raise:
            return result
        if isinstance(builder, direct.Builder) and not self.is_checked:
            builder.raise_if(builder.icmp_signed("!=", code, RETCODE_OK))
            return result
        status = context.call_conv._get_return_status(builder, code, builder.load(slot))
        if self.is_checked:
            # A function that may return None says so in its status, and returns the bare value.
            typed = signature(self.result)
            result = fix_returning_optional(context, builder, typed, status, result)
        if starts_checks:
            is_no_number = faults.is_no_number(context, builder, self.result, result)
            has_failed = builder.select(status.is_error, cgutils.true_bit, is_no_number)
            name = users_methods.get(self.function, self.function.__name__)
            faults.report_if(builder, has_failed, name, self.arguments, values)
        else:
            with cgutils.if_unlikely(builder, status.is_error):
                context.call_conv.return_status_propagate(builder, status)
        return result


def _declare(module: Any, symbol: str, result: Any, arguments: Any, takes_values: bool) -> Any:
    if symbol not in module.globals:
        kind = target_context.call_conv.get_function_type(result, () if takes_values else arguments)
        whole = map(target_context.get_value_type, arguments if takes_values else ())
        ir.Function(module, ir.FunctionType(kind.return_type, [*kind.args, *whole]), symbol)
    return module.globals[symbol]


units: dict[tuple[FunctionType, tuple[Any, ...], bool], Unit] = {}
refused: dict[tuple[FunctionType, tuple[Any, ...], bool], CompileError] = {}
_in_progress: list[Unit] = []
_serial_numbers = itertools.count()
users_methods: dict[FunctionType, str] = {}  # with their names; they are checked, as if so marked
# The name and the stop of each method that has a `ResultRange`, by its function and its `self`.
result_stops: dict[tuple[FunctionType, Any], tuple[str, int]] = {}


def _is_caller_checked() -> bool:
    return bool(_in_progress) and _in_progress[-1].is_checked


def unit_for(function: FunctionType, arguments: tuple[Any, ...]) -> Unit:
    is_checked = (
        hasattr(function, "is_checked") or function in users_methods or _is_caller_checked()
    )
    key = function, tuple(map(_widened, arguments)), is_checked
    try:
        if key in refused:
            raise refused[key]
        if key not in units:
            unit = units[key] = Unit(*key)
            if not unit.is_routine:
                unit.compile()
        if units[key].result is None:
            raise scan.recursion(_in_progress[-1].function, function)
    except CompileError as error:
        if not _in_progress:
            raise
        refused[key] = error
        _in_progress[-1].callees_errors.append(error)
        raise diagnosis.as_typing_error(error) from None
    return units[key]


def _widened(kind: Any) -> Any:
    """Literals and small integers become int64, so that a function is not compiled for each."""
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.bitwidth < 64 else kind


def emit_call(function: Any, context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    return unit_for(function, tuple(kinds)).emit_call(context, builder, values)


@functools.cache
def call_template(function: FunctionType, owner: Any = None) -> Any:
    """How Numba types a call of `function`, as a method of the struct type `owner` if given."""
    declared = inspect.signature(function)

    def typer(*arguments: Any, **keywords: Any) -> Any:
        try:
            given = declared.bind(*([owner] if owner else []), *arguments, **keywords).arguments
        except TypeError as error:
            raise TypingError(f"{diagnosis.BAD_CALL}{function.__name__}(): {error}") from None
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
