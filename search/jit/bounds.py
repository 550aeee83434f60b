"""A build of the kernels that checks every use of an array, for tests: set SEXPR_CHECK_BOUNDS=1.

An array stays one word. The top 16 bits of its address, which are otherwise zero, number a row of a
table that holds its extent. Arithmetic on the pointer keeps that tag, and `checked` takes it off.
Memory cannot be reached through a tagged pointer, so an intrinsic that forgets its check crashes.

The scorer knows nothing of tags, so a struct with a `layout` holds plain addresses, and what a
kernel reads through those is not checked.
"""

from __future__ import annotations

import ctypes
import faulthandler
import os
import weakref
from collections import deque
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from sexpr.emit.code import Code, constant_bytes
from sexpr.emit.values import I64, PTR, VOID, Val, declare
from sexpr.jit.machine_code import NativeCode

VARIABLE = "SEXPR_CHECK_BOUNDS"
ARE_CHECKED = os.environ.get(VARIABLE, "0") not in ("", "0")
CHECK = "sexpr_check_bounds"
EXIT_STATUS = 70

_ADDRESS_BITS = 48
_ADDRESS = (1 << _ADDRESS_BITS) - 1
_TAGS = 1 << 15 if ARE_CHECKED else 1
"""The number of tags, which leaves the sign bit clear. The tag 0 is that of a plain address."""

_extents = np.zeros((_TAGS, 2), np.int64)
_extents[0, 1] = _ADDRESS
_labels: dict[int, tuple[str, int]] = {}
_tag_of: dict[int, int] = {}
_unused = deque(range(1, _TAGS))


def tagged(array: NDArray[Any], name: str) -> int:
    """The word by which kernels know an array. `name` is what a failed check calls it."""
    address: int = array.ctypes.data
    if not ARE_CHECKED:
        return address
    if id(array) not in _tag_of:
        tag = _unused.popleft()
        _extents[tag], _labels[tag] = (address, address + array.nbytes), (name, array.itemsize)
        _tag_of[id(array)] = tag
        weakref.finalize(array, _forget, id(array), tag).atexit = False
    return _tag_of[id(array)] << _ADDRESS_BITS | address


def checked(builder: Any, pointer: Any, size: Any) -> Any:
    """Emit the pointer through which a kernel may use `size` bytes, from this place in an array."""
    if not ARE_CHECKED:
        return pointer
    module, size = builder.module, I64(size) if isinstance(size, int) else size
    check = declare(module, CHECK, ir.FunctionType(I64, [I64, I64, PTR]))
    kernel = constant_bytes(module, module.name.partition("$")[0].encode() + b"\0")
    address = builder.call(check, [builder.ptrtoint(pointer, I64), size, kernel])
    return builder.inttoptr(address, pointer.type)


def untagged(builder: Any, pointer: Any) -> Any:
    """Emit an array's plain address, for code that is not a kernel."""
    return checked(builder, pointer, 0)


@cache
def imports() -> dict[str, int]:
    """The addresses of the functions that checked kernels call, by name."""
    return {CHECK: _checker().address} if ARE_CHECKED else {}


@cache
def _checker() -> NativeCode:
    module = ir.Module()
    extents = ir.GlobalVariable(module, I64, "extents")
    report = ir.Function(module, ir.FunctionType(VOID, [I64, I64, PTR]), "report")
    with Code(module, "score", I64, [I64, I64, PTR], exported=True) as code:
        word, size, kernel = code.arguments
        table = Val(code.builder, ir.FormattedConstant(PTR, extents.get_reference()))
        row = table.at(2 * ((word >> _ADDRESS_BITS) & (_TAGS - 1)), I64)
        start, end, address = row.item(0, I64), row.item(1, I64), word & _ADDRESS
        fits = (address >= start) & (size > 0) & (size <= end - address)
        with code.when(~fits & size.ne(0), likely=False):
            code.call(report, word, size, kernel)
        code.give(address)
    addresses = _extents.ctypes.data, ctypes.cast(_REPORT, ctypes.c_void_p).value or 0
    return NativeCode(str(module), dict(zip(("extents", "report"), addresses, strict=True)))


def _forget(identity: int, tag: int) -> None:
    """Mark an array as freed, so any later use of it fails until its tag comes round again."""
    del _tag_of[identity]
    _extents[tag, 1] = _extents[tag, 0]
    _labels[tag] = f"the freed {_labels[tag][0]}", _labels[tag][1]
    _unused.append(tag)


def _report(word: int, size: int, kernel: bytes) -> None:
    """Report an access out of bounds and end the process, since a kernel cannot raise."""
    try:
        tag = word >> _ADDRESS_BITS & (_TAGS - 1)
        (start, end), (name, unit) = _extents[tag].tolist(), _labels.get(tag, ("an array", 1))
        first = ((word & _ADDRESS) - start) // unit
        place = f"[{first}]" if size == unit else f"[{first}:{first + size // unit}]"
        message = f"{kernel.decode()} uses {name}{place}, of length {(end - start) // unit}"
        os.write(2, f"out of bounds: {message}\n".encode())
        faulthandler.dump_traceback(2, all_threads=False)
    finally:
        os._exit(EXIT_STATUS)


_REPORT = ctypes.CFUNCTYPE(None, ctypes.c_uint64, ctypes.c_int64, ctypes.c_char_p)(_report)
