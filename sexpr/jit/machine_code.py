"""From LLVM's text to machine code in this process."""

from __future__ import annotations

import itertools
import os
import sys
import time
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
import llvmlite.binding as llvm

from ..errors import Error
from . import object_cache
from .callback import ENTRY
from .forking import COMPILING

CPU_VARIABLE = "SEXPR_CPU"
"""The variable that names a lesser processor to compile for, such as x86-64-v3 or generic."""

_SECONDS_WORTH_KEEPING = 0.01
_MODULES_PER_LINKER = 64
"""How many modules share a linker, which keeps 8 KB of each until all of them are freed."""
_serial = itertools.count()


class _Linking(NamedTuple):
    use_jit_link: bool
    relocation: str
    code_model: str


# JITLink keeps a module's sections together, which allows short addresses. llvmlite has none for
# Windows, where the older linker may put them any distance apart.
_LINKING = (
    _Linking(False, "static", "jitdefault")
    if sys.platform == "win32"
    else _Linking(True, "pic", "small")
)


class NativeCode:
    """The `score` function of one module. Its memory is freed with this object.

    `imports` gives the addresses of symbols that the module uses and the process does not export.
    A module that `is_optimised` has been through `optimise` already.
    """

    def __init__(
        self, text: str, imports: Mapping[str, int] | None = None, *, is_optimised: bool = False
    ) -> None:
        with COMPILING:
            name = "\n".join([_toolchain(), *processor(), text])
            if (binary := object_cache.fetch(name)) is None:
                started = time.process_time()
                binary = _compile(text, _target_machine(), is_optimised)
                if time.process_time() - started > _SECONDS_WORTH_KEEPING:
                    object_cache.keep(name, binary)
            library = llvm.JITLibraryBuilder().add_object_img(binary).add_current_process()
            for symbol, address in (imports or {}).items():
                library.import_symbol(symbol, address)
            serial = next(_serial)
            linker = _linker(serial // _MODULES_PER_LINKER)
            self._library = library.export_symbol("score").link(linker, str(serial))
        self.address: int = self._library["score"]
        self.score: Callable[[int], int] = ENTRY(self.address)


@cache
def _toolchain() -> str:
    """The compiler's version, its way of linking, and this file, which sets its other options."""
    versions = llvmlite.__version__, llvm.llvm_version_info
    return repr((versions, _LINKING, Path(__file__).read_bytes()))


@cache
def processor() -> tuple[str, str, str]:
    """The target triple, name and features of the processor to compile for."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple = llvm.get_process_triple()
    if name := os.environ.get(CPU_VARIABLE):
        known = ["generic", *(["x86-64-v2", "x86-64-v3"] if triple.startswith("x86_64") else [])]
        if name not in known:
            raise Error(f"{CPU_VARIABLE} is `{name}`; use {' or '.join(known)}")
        return triple, name, ""
    return triple, llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


@lru_cache(maxsize=1)
def _linker(generation: int) -> Any:
    """A linker for some modules."""
    return llvm.create_lljit_compiler(_target_machine(), use_jit_link=_LINKING.use_jit_link)


@cache
def _target_machine() -> Any:
    triple, name, features = processor()
    return llvm.Target.from_triple(triple).create_target_machine(
        name, features, opt=2, reloc=_LINKING.relocation, codemodel=_LINKING.code_model, jit=True
    )


def _compile(text: str, machine: Any, is_optimised: bool) -> bytes:
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        if not is_optimised:
            optimise(module)
        return bytes(machine.emit_object(module))


def optimise(module: Any, *, is_vectorised: bool = True) -> None:
    """Optimise a parsed module. If it `is_vectorised` already, its loops stay as they are."""
    machine = _target_machine()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2 if is_vectorised else 3)
    options.loop_vectorization = options.loop_unrolling = not is_vectorised
    options.slp_vectorization = False
    with options, llvm.create_pass_builder(machine, options) as builder:
        manager = builder.getModulePassManager()
        manager.run(module, builder)
        # The manager's own `close` frees nothing, as its bases are in the wrong order.
        llvm.newpassmanagers.NewPassManager._dispose(manager)
        manager.detach()
