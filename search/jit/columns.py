"""Arithmetic on whole columns of numbers, in SIMD lanes, with the same bits on every processor.

`multiply(out, a, b, count)` sets `out[:count] = a[:count] * b[:count]`, and the others are called
alike. The count is a multiple of LANES, and `out` may be one of the operands.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from llvmlite import ir

from sexpr import elementary
from sexpr.abi import LANES
from sexpr.emit.values import F64, I32, I64, Val, declare, lanes_of

from .bounds import checked
from .intrinsics import intrinsic
from .structs import Floats, Singles

LOG_OF_ZERO = -1e150
"""It stands for minus infinity, but gives 0 when it is multiplied by 0."""
BUNDLE, GROUP = 16, 8
"""`explained` takes this many columns at once, and the vectors of its basis in groups of this."""

_SINGLES = ir.VectorType(ir.FloatType(), BUNDLE)
_ROUNDING, _INDEPENDENT = 1e-6, 1e-5


@intrinsic(Floats, int, gives=Floats)  # type: ignore[type-abstract]
def after(builder: Any, numbers: Any, start: Any) -> Any:
    """`numbers[start:]`"""
    return builder.gep(numbers, [start])


@contextmanager
def _counting(builder: Any, start: int, stop: Any, step: int = 1) -> Iterator[Any]:
    from numba.core import cgutils

    with cgutils.for_range_slice(builder, I64(start), stop, I64(step)) as (index, _):
        yield index


def _vector_at(builder: Any, array: Any, index: Any, type_: Any) -> Any:
    return builder.bitcast(builder.gep(array, [index]), type_.as_pointer())


def _columnwise(operation: Callable[..., Val]) -> Callable[..., None]:
    """Apply an operation to each row. A parameter called `number` is the same in all of them."""
    names = inspect.signature(operation).parameters
    vector = lanes_of(F64, LANES)

    @wraps(operation)
    def emit(builder: Any, *arguments: Any) -> None:
        *given, count = arguments
        size = builder.mul(count, I64(8))
        out, *operands = (x if x.type == F64 else checked(builder, x, size) for x in given)
        with _counting(builder, 0, count, LANES) as row:
            values = [
                Val(builder, each).spread(LANES)
                if each.type == F64
                else Val(builder, builder.load(_vector_at(builder, each, row, vector), align=8))
                for each in operands
            ]
            builder.store(operation(*values).ir, _vector_at(builder, out, row, vector), align=8)

    hints = (float if name == "number" else Floats for name in names)
    return intrinsic(Floats, *hints, int, gives=type(None))(emit)


@_columnwise
def fill(number: Val) -> Val:
    return number


@_columnwise
def scale(a: Val, number: Val) -> Val:
    return a * number


@_columnwise
def add_scaled(a: Val, b: Val, number: Val) -> Val:
    return a + b * number


@_columnwise
def multiply(a: Val, b: Val) -> Val:
    return a * b


@_columnwise
def multiply_shifted(a: Val, b: Val, number: Val) -> Val:
    return a * (b - number)


@_columnwise
def divide(a: Val, b: Val) -> Val:
    return a / b


@_columnwise
def divide_scaled(a: Val, b: Val, number: Val) -> Val:
    """Where the divisor is 0, so is the result."""
    return b.eq(0.0).select(0.0, number * a / b)


@_columnwise
def multiply_by_root(a: Val, b: Val) -> Val:
    return a * b.intrinsic("sqrt")


@_columnwise
def multiply_by_exp(a: Val, b: Val) -> Val:
    return a * elementary.exp(b)


@_columnwise
def multiply_by_sign(a: Val, b: Val) -> Val:
    return (b < 0.0).select(-a, a)


@_columnwise
def spoil_if_negative(a: Val, b: Val) -> Val:
    return (b < 0.0).select(math.nan, a)


@_columnwise
def log_magnitude(a: Val) -> Val:
    return a.eq(0.0).select(LOG_OF_ZERO, elementary.log(abs(a)))


@intrinsic(Singles, int, int, Singles, int, Singles, gives=float)
def explained(
    builder: Any, bundles: Any, bundle: Any, rows: Any, basis: Any, groups: Any, shares: Any
) -> Any:
    """For each column of a bundle, set the share of a target that it explains; give the greatest.

    A bundle is `rows` by BUNDLE, and `basis` is `groups` by `rows` by GROUP. Its vectors are: the
    square of a weight for each row; the target; and those that are in the regression already. All
    but the first are orthonormal, and have then been multiplied by the weights. A share is lowered
    by its rounding error, and is -1 for a column that those others explain.
    """
    from numba.core import cgutils

    def spread(number: Any) -> Any:
        return Val(builder, number).spread(BUNDLE).ir

    def constant(number: float) -> Any:
        return _SINGLES([number] * BUNDLE)

    def fma(*operands: Any) -> Any:
        signature = ir.FunctionType(_SINGLES, [_SINGLES] * 3)
        return builder.call(declare(builder.module, f"llvm.fma.v{BUNDLE}f32", signature), operands)

    def part(array: Any, index: Any, width: int) -> Any:
        count = builder.mul(rows, I64(width))
        start = builder.gep(array, [builder.mul(index, count)])
        return checked(builder, start, builder.mul(count, I64(4)))

    def dot_products(group: Any, squares_first: bool) -> list[Any]:
        vectors = part(basis, group, GROUP)
        totals = [cgutils.alloca_once_value(builder, constant(0.0)) for _ in range(GROUP)]
        with _counting(builder, 0, rows) as row:
            place = _vector_at(builder, columns, builder.mul(row, I64(BUNDLE)), _SINGLES)
            cells = builder.load(place, align=4)
            entries = builder.gep(vectors, [builder.mul(row, I64(GROUP))])
            for k, total in enumerate(totals):
                factor = builder.fmul(cells, cells) if squares_first and k == 0 else cells
                entry = spread(builder.load(builder.gep(entries, [I32(k)])))
                builder.store(fma(factor, entry, builder.load(total)), total)
        return [builder.load(total) for total in totals]

    def take_away(products: list[Any]) -> None:
        for product in products:
            builder.store(fma(builder.fneg(product), product, builder.load(left)), left)

    columns = part(bundles, bundle, BUNDLE)
    whole, with_target, *with_others = dot_products(I64(0), squares_first=True)
    left = cgutils.alloca_once_value(builder, whole)
    take_away(with_others)
    with _counting(builder, 1, groups) as group:
        take_away(dot_products(group, squares_first=False))
    gain = fma(whole, constant(-_ROUNDING), builder.fmul(with_target, with_target))
    rest = builder.load(left)
    is_new = builder.fcmp_ordered(">", rest, builder.fmul(whole, constant(_INDEPENDENT)))
    result = builder.select(is_new, builder.fdiv(gain, rest), constant(-1.0))
    out = builder.bitcast(checked(builder, shares, 4 * BUNDLE), _SINGLES.as_pointer())
    builder.store(result, out, align=4)
    signature = ir.FunctionType(ir.FloatType(), [_SINGLES])
    greatest = declare(builder.module, f"llvm.vector.reduce.fmax.v{BUNDLE}f32", signature)
    return builder.fpext(builder.call(greatest, [result]), F64)
