"""Joins the compiled functions behind one C entry point, and optimises them as a whole."""

import importlib
import pkgutil
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock

from ..cache import Compiled
from ..machine import ENTRY_SYMBOL, target_machine
from ..struct import Shape
from .diagnosis import CompileError
from .frontend import target_context
from .functions import unit_for, units
from .scratch import runtime_module
from .structs import INT64, load_value, type_of


def compile_object(function: FunctionType, arguments: Shape) -> Compiled:
    global_compiler_lock.acquire()  # Numba requires it, and this process does nothing else
    for found in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{found.name}")  # each registers with Numba
    try:
        module = _entry_module(function, arguments)
        while waiting := [unit for unit in units.values() if unit.module is None]:
            waiting[0].compile()
    except CompileError as error:
        raise RuntimeError(str(error)) from None
    for unit in units.values():
        module.link_in(unit.module)
    module.link_in(runtime_module(module))
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != ENTRY_SYMBOL:
            value.linkage = llvm.Linkage.internal  # lets LLVM drop it, or change how it is called
    module.verify()

    machine = target_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    imports = [
        value.name
        for value in (*module.functions, *module.global_variables)
        if value.is_declaration and not value.name.startswith("llvm.")
    ]
    return Compiled(machine.emit_object(module), imports)


def _entry_module(function: FunctionType, arguments: Shape) -> Any:
    kinds = type_of(arguments)
    if kinds is None:
        raise CompileError(f"{function.__name__} has an argument that compiled code cannot see")
    unit = unit_for(function, tuple(kinds))
    module = target_context.create_module("entry")
    entry = ir.Function(module, ir.FunctionType(ir.IntType(32), [INT64.as_pointer()]), ENTRY_SYMBOL)
    builder = ir.IRBuilder(entry.append_basic_block())
    words = entry.args[0]
    values = cgutils.unpack_tuple(builder, load_value(target_context, builder, arguments, words, 1))
    status, result = unit.emit_call(target_context, builder, values)
    if unit.result != types.none:
        builder.store(target_context.cast(builder, result, unit.result, types.int64), words)
    builder.ret(builder.zext(status.is_error, ir.IntType(32)))
    return llvm.parse_assembly(str(module))
