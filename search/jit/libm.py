"""Gives kernels the project's elementary functions in place of the system's mathematics library.

The last bit of libm's `exp` differs between platforms, and one bit can change a whole search.
Python code has `search.numeric.portable` for the same purpose.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir

from sexpr import elementary
from sexpr.emit.code import Code
from sexpr.emit.values import F64, Val, declare

_OURS: dict[str, Callable[..., Val]] = {
    "cos": elementary.cos,
    "exp": elementary.exp,
    "log": elementary.log,
    "log1p": elementary.log1p,
    "log2": elementary.log2,
    "pow": elementary.power,
    "sin": elementary.sin,
    "tan": elementary.tan,
    "tanh": elementary.tanh,
}
_EXACT = {
    *("ceil", "copysign", "fabs", "floor", "fma", "fmax", "fmin", "fmod"),
    *("nextafter", "rint", "round", "sqrt", "trunc"),
}
"""The functions that IEEE 754 defines to the last bit, so that any library's will do."""
_INEXACT_INTRINSIC = re.compile(r"llvm\.(a?(sin|cos|tan)|exp(2|10)?\.|log|pow|fmuladd)")


def hide_from_optimiser(module: Any) -> None:
    """Keep LLVM from folding or rewriting a call of an elementary function with its own libm."""
    for function in module.functions:
        if (name := _c_name(function.name)) in _OURS:
            plain = declare(module, name, function.function_type)
            for attribute in ("nobuiltin", "nounwind", "readnone"):
                plain.attributes.add(attribute)
            ir.replace_all_calls(module, function, plain)


def link_our_own(module: Any, context: Any) -> None:
    """Define in a parsed module each function of ours that it expects from libm."""
    ours = ir.Module()
    for function in list(module.functions):
        if function.is_declaration and (name := _c_name(function.name)) in _OURS:
            function.name = f"own.{function.name}"
            parameters = [F64 for _ in function.arguments]
            with Code(ours, function.name, F64, parameters, "noinline", exported=True) as code:
                code.give(_OURS[name](*code.arguments))
    if ours.functions:
        ours.triple, ours.data_layout = module.triple, module.data_layout
        module.link_in(llvm.parse_assembly(str(ours), context))


def require_portable(kernel: str, called: list[str]) -> None:
    """Refuse a kernel that calls a function from outside whose result depends on the platform."""
    for name in called:
        if _INEXACT_INTRINSIC.match(name) if name.startswith("llvm.") else name not in _EXACT:
            raise TypeError(
                f"the kernel {kernel} calls the system's `{_c_name(name)}`, which differs between "
                f"platforms; write it with {', '.join(_OURS)} or sqrt, of 64-bit floats"
            )


def _c_name(name: str) -> str:
    return name.removeprefix("llvm.").removesuffix(".f64")
