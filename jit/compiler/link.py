"""Joins the compiled functions behind one C entry point, and optimises them as a whole."""

import functools
import importlib
import pkgutil
from pathlib import Path
from types import FunctionType

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core.callconv import RETCODE_OK
from numba.core.compiler_lock import global_compiler_lock

from ..cache import compiles_quickly
from ..machine import ENTRY_SYMBOL, target_machine
from ..struct import Shape
from .diagnosis import CompileError, our_fault
from .direct import builder as direct
from .frontend import load_basics
from .functions import refused, unit_for, units
from .scratch import runtime_module
from .structs import load_value, type_of


@functools.cache
def _register() -> None:
    global_compiler_lock.acquire()  # Numba requires it, and this process does nothing else
    for found in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{found.name}")  # each registers with Numba
    load_basics()


def add_program(function: FunctionType, arguments: Shape) -> str:
    """Compile all that `function` reaches, and return the name of its entry point.

    A later call reuses the units of this one.
    """
    _register()
    refused.clear()
    try:
        entry = _add_entry(function, arguments)
        while waiting := [unit for unit in units.values() if not unit.is_compiled]:
            waiting[0].compile()
    except CompileError as error:
        raise RuntimeError(str(error)) from None
    except Exception as error:
        raise RuntimeError(str(our_fault(error))) from None
    return entry


def compile_object(function: FunctionType, arguments: Shape) -> bytes:
    """As `load_object` takes it."""
    entry = add_program(function, arguments)
    module = llvm.parse_assembly(str(direct.module))
    rest = runtime_module(module)  # apart, since each link takes time by the size of its target
    for unit in units.values():
        if unit.module:
            rest.link_in(unit.module, preserve=True)
    module.link_in(rest)
    for library in dict.fromkeys(direct.library._linking_libraries):
        module.link_in(library._get_module_for_linking(), preserve=True)
    module.get_function(entry).name = ENTRY_SYMBOL
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != ENTRY_SYMBOL:
            value.linkage = llvm.Linkage.internal  # lets LLVM drop it, or change how it is called
    module.verify()

    machine = target_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, tuning)
    pruning = llvm.create_new_module_pass_manager()
    pruning.add_global_dead_code_eliminate_pass()
    pruning.run(module, passes)
    optimiser = _few_passes() if compiles_quickly() else passes.getModulePassManager()
    optimiser.run(module, passes)
    imports = [
        value.name
        for value in (*module.functions, *module.global_variables)
        if value.is_declaration and not value.name.startswith("llvm.")
    ]
    return b"\n".join([" ".join(imports).encode(), machine.emit_object(module)])


def _few_passes() -> llvm.ModulePassManager:
    """Inlining, and values in registers. That gives most of the speed for a fifth of the work."""
    manager = llvm.create_new_module_pass_manager()
    manager.add_sroa_pass()
    manager.add_always_inliner_pass()
    manager.add_sroa_pass()
    manager.add_simplify_cfg_pass()
    manager.add_global_dead_code_eliminate_pass()
    return manager


def _add_entry(function: FunctionType, arguments: Shape) -> str:
    kinds = type_of(arguments)
    if kinds is None:
        raise CompileError(f"{function.__name__} has an argument that compiled code cannot see")
    unit, context = unit_for(function, tuple(kinds)), direct.context
    kind = context.call_conv.get_function_type(types.int64, ())
    inner = ir.Function(direct.module, kind, direct.module.get_unique_name("caller"))
    inner.attributes.add("alwaysinline")
    builder, words = direct.Builder(inner.append_basic_block()), inner.args[0]
    values = builder.items(load_value(context, builder, arguments, words, 1))
    result = unit.emit_call(context, builder, values)
    if unit.result != types.none:
        builder.store(builder.cast(result, unit.result, types.int64), words)
    builder.ret(RETCODE_OK)

    name = direct.module.get_unique_name("entry")
    entry = ir.Function(direct.module, ir.FunctionType(kind.return_type, [words.type]), name)
    builder = direct.Builder(entry.append_basic_block())
    builder.ret(builder.call(inner, [entry.args[0], builder.alloca(kind.args[1].pointee)]))
    return str(name)
