"""Numba's contexts, set to stop at LLVM IR and to treat integers as the uncompiled code does."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen
from numba.core.interpreter import Interpreter
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import AbstractTemplate, signature
from numba.cpython import builtins, iterators, mathimpl, numbers, rangeobj, slicing, tupleobj  # noqa: F401
from numba.np import arrayobj  # noqa: F401

typing_context = cpu_target.typing_context
target_context = cpu_target.target_context

REALS = types.Integer, types.Float, types.Boolean
Typer = Callable[..., Any]  # argument types -> a signature, or None where it does not apply


def patch(owner: Any, name: str, replacement: Any) -> None:
    """Replace a part of Numba. A plain assignment would do nothing, silently, if that were gone."""
    if not hasattr(owner, name):
        raise ImportError(f"anyply needs {name} in {owner!r}, and this version of Numba has none")
    setattr(owner, name, replacement)


def load_basics() -> None:
    """Take in what has been registered so far, which covers numbers, tuples and arrays.

    Numba loads the rest when it misses something. That takes as long again as its import.
    """
    patch(target_context, "load_additional_registries", lambda: None)
    target_context.install_registry(mathimpl.registry)
    target_context.refresh()
    del target_context.load_additional_registries


def template_for(key: object, typer: Typer) -> Any:
    class Template(AbstractTemplate):
        prefer_literal = True

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return typer(*arguments, **keywords)

    Template.key = key
    return Template


def add_typer(function: Any, typer: Typer) -> None:
    """Let `typer` type calls of `function`, ahead of Numba's own rules."""
    ours = types.Function(template_for(function, typer))
    known = typing_context._lookup_global(function)
    if known is None:
        typing_context.insert_global(function, ours)
    else:
        patch(known, "templates", ours.templates + known.templates)


def lower(function: Any, emit: Callable[..., Any], *kinds: Any) -> None:
    target_context.insert_func_defn([(emit, function, kinds or (types.VarArg(types.Any),))])


def define(function: Any, typer: Typer, *kinds: Any) -> Callable[[Callable[..., Any]], None]:
    """Let `typer` type `function`, and the decorated function emit it, for these `kinds` or all."""
    add_typer(function, typer)
    return lambda emit: lower(function, emit, *kinds)


def call_named(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call a function that another module has, or an intrinsic of LLVM's."""
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def extreme_of(builder: Any, comparison: str, kind: Any, values: Sequence[Any]) -> Any:
    """The least or the greatest, lane by lane in vectors. `kind` is the type of a number."""
    if isinstance(kind, types.Float):
        compare = builder.fcmp_ordered
    else:
        compare = builder.icmp_signed if kind.signed else builder.icmp_unsigned
    best, *others = values
    for value in others:
        best = builder.select(compare(comparison, value, best), value, best)
    return best


def _stop_at_ir() -> None:
    """Optimising and assembling each small function alone would triple the compile time."""

    def set_layout(library: Any, module: Any) -> None:
        module.data_layout = library.codegen._data_layout

    library = codegen.JITCodeLibrary
    patch(library, "_optimize_functions", set_layout)
    patch(library, "_optimize_final_module", lambda _: None)
    patch(library, "_finalize_final_module", lambda self: patch(self, "_finalized", True))
    patch(library, "get_pointer_to_function", lambda *_: 0)
    patch(codegen.JITCPUCodegen, "set_env", lambda *_: None)
    patch(target_context, "allow_dynamic_globals", False)  # another process will run this code


def _is_mixed(*kinds: Any) -> bool:
    return (
        all(isinstance(kind, types.Integer) for kind in kinds)
        and types.uint64 in kinds
        and any(kind.signed for kind in kinds)
    )


def _keep_words_unsigned() -> None:
    """Numba makes `uint64 - 1` signed, and a variable that holds both kinds a float."""
    word = types.uint64
    for name in ("add", "sub", "mul", "floordiv", "mod", "and", "or", "xor"):
        for prefix in ("", "i"):
            add_typer(
                getattr(operator, f"__{prefix}{name}__"),
                lambda a, b: signature(word, word, word) if _is_mixed(a, b) else None,
            )
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        add_typer(
            getattr(operator, name),
            lambda a, b: signature(types.boolean, word, word) if _is_mixed(a, b) else None,
        )
    unify = types.Number.unify
    patch(types.Number, "unify", lambda a, c, b: word if _is_mixed(a, b) else unify(a, c, b))


def _widen_int() -> None:
    """`int(x)` keeps the type of a small or unsigned `x` in Numba."""

    def typer(*kinds: Any) -> Any:
        if len(kinds) == 1 and isinstance(kinds[0], REALS):
            return signature(types.int64, types.int64)
        return None

    define(int, typer, types.int64)(lambda _context, _builder, _typed, values: values[0])


def _inline_min_max() -> None:
    """Numba compiles `min` and `max` from source at each use, which is slow."""

    def typer(*kinds: Any) -> Any:
        if len(kinds) < 2 or not all(isinstance(it, types.Integer | types.Float) for it in kinds):
            return None
        fits = all(isinstance(kind, types.Integer) and kind != types.uint64 for kind in kinds)
        kind = types.int64 if fits else typing_context.unify_types(*map(types.unliteral, kinds))
        return signature(kind, *[kind] * len(kinds))

    def choose(comparison: str, _: Any, builder: Any, typed: Any, values: Any) -> Any:
        return extreme_of(builder, comparison, typed.return_type, values)

    for function, comparison in (min, "<"), (max, ">"):
        define(function, typer, types.VarArg(types.Number))(functools.partial(choose, comparison))


def _skip_negative_indices() -> None:
    """Drop the wraparound test in our own code, which never uses a negative index."""
    wrap = slicing.fix_index

    def fix_index(builder: Any, index: Any, size: Any) -> Any:
        is_ours = builder.function.name.startswith(("anyply.", "_ZN6anyply"))
        return index if is_ours else wrap(builder, index, size)

    patch(slicing, "fix_index", fix_index)


def _wrap_integers_in_checked_code() -> None:
    """Numba lets LLVM assume that no integer overflows, so each copy of a function could differ."""
    flags_for = numbers._int_arith_flags

    def flags(kind: Any) -> list[str]:
        compiling = ConfigStack.top_or_none()
        return [] if compiling and compiling.nrt else list(flags_for(kind))

    patch(numbers, "_int_arith_flags", flags)


# This pass of Numba's loses the value in `if x := f():`, and LLVM does its work anyway.
patch(Interpreter, "_remove_unused_temporaries", lambda _: None)
load_basics()
_stop_at_ir()
_keep_words_unsigned()
_widen_int()
_inline_min_max()
_skip_negative_indices()
_wrap_integers_in_checked_code()
