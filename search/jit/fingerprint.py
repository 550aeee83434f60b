"""Digests of all that a kernel's machine code depends on, by which the cache knows it.

numba builds into the code every value that a kernel names: its globals, closure cells and default
arguments, the attributes of modules, and those of the kernels that it calls. Only values that can
be described in full have a digest. A kernel that names any other has none, and is never cached.
"""

from __future__ import annotations

import builtins
import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from functools import cache
from importlib.metadata import version
from opcode import EXTENDED_ARG, opmap
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, get_args, get_origin

import llvmlite.binding as llvm
import numpy as np

from sexpr import elementary, emit
from sexpr.jit import machine_code

from . import bounds
from .intrinsics import Intrinsic
from .structs import Struct, dtype_of, for_each_type, hints_of

_LIBRARIES = {"builtins", "cmath", "math", "numba", "numpy", "operator", "_operator"}
"""The modules whose definitions are fixed by their versions."""
_LITERALS = (type(None), type(...), bool, int, str, bytes)
_LARGEST_COPIED = 10**6
"""numba builds in the address of an array of more bytes than this, and not its contents."""
_IDLE_SETTINGS = {"NUMBA_CACHE_DIR", "NUMBA_DISABLE_JIT", "NUMBA_NUM_THREADS"}
_LOAD_GLOBAL = opmap["LOAD_GLOBAL"]


class _OpaqueValue(Exception):
    """The machine code may depend on more than can be seen of a value."""


class Fingerprints:
    """The digests of kernels as they stand now. Each kernel is read once, however often called."""

    def __init__(self, kernel_type: type) -> None:
        self._kernel_type = kernel_type
        self._digests: dict[Any, str | None] = {}

    def of(self, kernel: Any) -> str | None:
        """The kernel's digest, or None if it names a value that has none."""
        if kernel not in self._digests:
            self._digests[kernel] = None  # which is what a recursive call finds
            with suppress(_OpaqueValue):
                parts = [_toolchain(), *self._function(kernel.function)]
                self._digests[kernel] = _digest(parts)
        return self._digests[kernel]

    def _function(self, function: FunctionType) -> Iterator[Any]:
        codes = list(_codes_within(function.__code__))
        # Any name or string might pick an attribute from a module.
        words = (word for code in codes for word in (*code.co_names, *code.co_consts))
        names = sorted({word for word in words if isinstance(word, str)})
        scope = function.__globals__
        values = [
            *(
                scope[name] if name in scope else vars(builtins).get(name)
                for code in codes
                for name in _globals_read(code)
            ),
            *(cell.cell_contents for cell in function.__closure__ or ()),
            function.__defaults__,
            tuple((function.__kwdefaults__ or {}).items()),
            function.__code__,
        ]
        yield function.__qualname__  # which a failed bounds check reports
        yield [(name, _hint(hint)) for name, hint in hints_of(function).items()]
        yield from (self._value(value, names, ()) for value in values)

    def _value(self, value: Any, names: list[str], modules: tuple[ModuleType, ...]) -> Any:
        """Describe a value in full. `modules` are those through which it was reached."""

        def each(values: Any) -> list[Any]:
            return [self._value(item, names, modules) for item in values]

        if type(value) in _LITERALS:
            return value
        if isinstance(value, self._kernel_type) and (digest := self.of(value)):
            return "kernel", digest
        match value:
            case Enum():
                return _hint(type(value)), value.name
            case float() | complex() | np.generic() | np.ndarray():
                return type(value).__name__, _array(np.asarray(value))
            case tuple():
                return _hint(type(value)), each(value)
            case frozenset():
                return "set", sorted(map(repr, each(value)))
            case CodeType():
                counts = value.co_argcount, value.co_kwonlyargcount, value.co_flags
                symbols = value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars
                steps = value.co_code, value.co_exceptiontable
                return counts, symbols, steps, each(value.co_consts)
            case ModuleType(__name__=name):
                return name, self._attributes(value, names, modules)
            case type():
                return _hint(value)
            case np.dtype():
                return "dtype", repr(value)
            case Intrinsic() if value.emit.__module__.rpartition(".")[0] == __package__:
                return "intrinsic", repr(value)
            case np.ufunc(__name__=name) if value is vars(np).get(name):
                return "numpy", name
        home, name = getattr(value, "__module__", ""), getattr(value, "__name__", "")
        if _is_from_a_library(home) and getattr(sys.modules.get(home), name, None) is value:
            return home, name
        raise _OpaqueValue

    def _attributes(
        self, module: ModuleType, names: list[str], modules: tuple[ModuleType, ...]
    ) -> list[Any]:
        if module in modules:
            return []
        # Asking numpy for a name that it lacks can import more of it, or warn.
        is_library = _is_from_a_library(module.__name__)
        found = [name for name in names if name in vars(module) or not is_library]
        within = (*modules, module)
        return [(name, self._value(getattr(module, name, None), names, within)) for name in found]


@for_each_type
def _hint(hint: Any) -> str:
    """The digest of a type, with the layout of every struct that it leads to."""
    parts, pending = [], [hint]
    seen: list[type] = []
    while pending:
        match pending.pop():
            case list(items):
                parts.append(repr(len(items)))
                pending += items
            case type() as class_ if class_ in seen:
                parts.append(f"again {seen.index(class_)}")
            case type() as class_:
                seen.append(class_)
                parts.append(repr(_class(class_)))
                if issubclass(class_, Struct | tuple):
                    pending += hints_of(class_).values()
            case generic if get_args(generic):
                parts.append(repr(get_origin(generic)))
                pending.append(list(get_args(generic)))
            case None:
                parts.append("None")
            case _:
                raise _OpaqueValue
    return _digest(parts)


def _class(class_: Any) -> Any:
    name = class_.__qualname__
    if issubclass(class_, Struct):
        return name, list(hints_of(class_)), repr(dtype_of(class_)), class_.layout is None
    if fields := getattr(class_, "_fields", None):  # a named tuple
        return name, fields, class_._field_defaults
    if issubclass(class_, Enum):
        members = class_.__members__.items()
        return name, issubclass(class_, int), [(key, member.value) for key, member in members]
    if _is_from_a_library(class_.__module__):
        return name
    raise _OpaqueValue


def _array(array: np.ndarray[Any, Any]) -> Any:
    if array.nbytes > _LARGEST_COPIED or not array.flags.forc or array.dtype.hasobject:
        raise _OpaqueValue
    return repr(array.dtype), array.shape, array.strides, hashlib.sha256(array.tobytes()).digest()


def _codes_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_within(constant)


def _globals_read(code: CodeType) -> list[str]:
    """The globals that the code loads. `dis` would add a tenth of a second to every start."""
    steps, found, high = code.co_code, set(), 0
    for operation, low in zip(steps[::2], steps[1::2], strict=True):
        if operation == _LOAD_GLOBAL:
            found.add(code.co_names[(high | low) >> 1])
        high = (high | low) << 8 if operation == EXTENDED_ARG else 0
    return sorted(found)


def _is_from_a_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _digest(parts: list[Any]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


@cache
def _toolchain() -> str:
    """The digest of what every kernel depends on besides itself."""
    folders = [Path(each).parent for each in (__file__, elementary.__file__, emit.__file__)]
    files = [path for folder in folders for path in sorted(folder.glob("*.py"))]
    files += [Path(machine_code.__file__), *Path().glob(".numba_config.yaml")]
    settings = [
        (name, value)
        for name, value in sorted(os.environ.items())
        if name.startswith("NUMBA_") and name not in _IDLE_SETTINGS
    ]
    versions = sys.version, np.__version__, version("numba"), llvm.llvm_version_info
    sources = [hashlib.sha256(path.read_bytes()).digest() for path in files]
    return _digest([versions, machine_code.processor(), settings, bounds.ARE_CHECKED, sources])
