"""The LLVM target for this processor, and the loader of object files."""

import ctypes
import functools
import sys
import threading
from collections.abc import Callable

import llvmlite.binding as llvm

from . import faults

ENTRY_SYMBOL = "anyply_entry"

# Takes the address of the words that hold the result and then the arguments. Returns 0, or
# another number if the code raised. A foreign call releases the GIL, so threads run in parallel.
# The argument's type is not declared, since converting it would double the time of a call.
Entry = Callable[["ctypes.Array[ctypes.c_int64]"], int]
_ENTRY_TYPE = ctypes.CFUNCTYPE(ctypes.c_int32)

_engines: list[llvm.ExecutionEngine] = []  # they own the loaded code
_loading = threading.Lock()


@functools.cache
def processor() -> tuple[str, str]:
    """The processor's name and features."""
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return llvm.get_host_cpu_name(), features


def target_machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = processor()
    triple = llvm.get_process_triple()
    # The small code model is faster, but needs sections to be loaded close together, which is
    # only known to hold on x86-64 Linux.
    near = sys.platform == "linux" and triple.startswith("x86_64")
    return llvm.Target.from_triple(triple).create_target_machine(
        cpu=name,
        features=features,
        opt=3,
        reloc="pic" if near else "default",
        codemodel="small" if near else "jitdefault",
        jit=True,
    )


def load_object(compiled: bytes) -> Entry:
    """Link an object file into this process. A line before it names the symbols that it needs."""
    header, _, code = compiled.partition(b"\n")
    imports = header.decode().split()
    with _loading:
        llvm.add_symbol(faults.REPORT_SYMBOL, ctypes.cast(faults.report, ctypes.c_void_p).value)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        if not all(map(llvm.address_of_symbol, imports)):
            _load_numba_runtime()
        if missing := [name for name in imports if not llvm.address_of_symbol(name)]:
            raise OSError(f"the compiled code needs {', '.join(missing)}")  # LLVM would abort
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        _engines.append(engine)
        return _ENTRY_TYPE(engine.get_function_address(ENTRY_SYMBOL))


def _load_numba_runtime() -> None:
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()
