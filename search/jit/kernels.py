"""The one decorator for native functions."""

from __future__ import annotations

import ctypes
import sys
import threading
from _thread import interrupt_main
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, update_wrapper
from time import perf_counter
from types import FunctionType
from typing import Any, TypeVar, cast

from sexpr.jit import object_cache
from sexpr.jit.forking import COMPILING
from sexpr.jit.machine_code import NativeCode

from . import bounds
from .fingerprint import Fingerprints
from .second_core import compiling_aside
from .structs import hints_of, to_word

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

_C_TYPES: dict[Any, Any] = {float: ctypes.c_double, bool: ctypes.c_uint8, type(None): None}
_announce: ContextVar[Callable[[], object] | None] = ContextVar("announce", default=None)
_seconds_compiling = ContextVar("seconds_compiling", default=0.0)


def kernel(function: F) -> F:
    """Make a function native, with the types of its annotations (see `structs.Kind`).

    A kernel that another calls is compiled into it. One that Python calls, or stores in a struct,
    is compiled alone, once for each user, and runs without the GIL. Kernels are written in
    numba's subset of Python, and can neither allocate, raise nor recurse. In them `math.exp`,
    `**` and their kin are the project's own (see `libm`).
    """
    return cast(F, Kernel(cast(FunctionType, function)))


def bound(function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
    """A quick way to call a kernel many times with the same arguments, which it keeps alive."""
    native = cast(Kernel, function)
    pairs = zip(arguments, native.parameters, strict=True)
    words = [to_word(value, hint, "an argument") for value, hint in pairs]
    enter, gives_bool = native._callable, native.result is bool

    def call(_kept: object = arguments) -> Any:
        return bool(enter(*words) & 1) if gives_bool else enter(*words)

    return call


def compile_now(*functions: Callable[..., Any]) -> None:
    """Compile kernels that a search will call, so that its time limit does not pay for that."""
    for function in functions:
        _ = cast(Kernel, function).address


def compile_together(largest: Callable[..., Any], *others: Callable[..., Any]) -> None:
    """Load a large kernel. If it must be compiled, a second core compiles the others meanwhile."""
    cast(Kernel, largest).load(others)


def clock() -> float:
    """Seconds from some origin, without those in which this thread compiled kernels."""
    return perf_counter() - _seconds_compiling.get()


@contextmanager
def when_compiling(announce: Callable[[], object] | None) -> Iterator[None]:
    """Call `announce` before the first kernel that is not in the cache is compiled."""
    token = _announce.set(announce)
    try:
        yield
    finally:
        _announce.reset(token)


class Kernel:
    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self._code: NativeCode | None = None
        update_wrapper(self, function)

    @cached_property
    def parameters(self) -> list[Any]:
        return [hint for name, hint in hints_of(self.function).items() if name != "return"]

    @cached_property
    def result(self) -> Any:
        return hints_of(self.function)["return"]

    @property
    def address(self) -> int:
        """The kernel's address as a C function."""
        return self.load().address

    def load(self, companions: Iterable[Callable[..., Any]] = ()) -> NativeCode:
        """The kernel's machine code. With a warm cache, numba is not imported."""
        if self._code is None:
            with COMPILING:
                self._code = self._code or NativeCode(
                    self._assembly(companions), bounds.imports(), is_optimised=True
                )
        return self._code

    def __call__(self, *arguments: Any) -> Any:
        return bound(self, *arguments)()

    def __reduce__(self) -> str | tuple[Any, ...]:
        """Ours go by name. A user's goes whole, since a worker may not have its file."""
        if self.function.__module__.startswith("sexpr."):
            return self.function.__qualname__
        self.function.__annotations__ = hints_of(self.function)
        return Kernel, (self.function,)

    @cached_property
    def _callable(self) -> Any:
        hints = [self.result, *self.parameters]
        return ctypes.CFUNCTYPE(*(_C_TYPES.get(h, ctypes.c_int64) for h in hints))(self.address)

    def _assembly(self, companions: Iterable[Callable[..., Any]]) -> str:
        fingerprints = Fingerprints(Kernel)
        name = fingerprints.of(self)
        if name and (stored := object_cache.fetch(name)):
            return stored.decode()
        if announce := _announce.get():
            _announce.set(None)
            announce()
        began = clock()
        with compiling_aside(companions), _interrupts_kept():
            from .compiler import assembly

            text = assembly(self, fingerprints)
        _seconds_compiling.set(perf_counter() - began)
        if name:
            object_cache.keep(name, text.encode())
        return text

    @property
    def _numba_type_(self) -> Any:
        """The kernel's type, which numba asks of any global that it does not know."""
        from .compiler import callee_type

        return callee_type(self)


@contextmanager
def _interrupts_kept() -> Iterator[None]:
    """Ctrl-C that strikes one of LLVM's callbacks would be printed and ignored; send it again."""
    usual = sys.unraisablehook

    def hook(unraisable: sys.UnraisableHookArgs) -> None:
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            threading.Timer(0.01, interrupt_main).start()
        else:
            usual(unraisable)

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = usual
