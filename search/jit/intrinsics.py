"""Machine operations that kernels can call but Python cannot spell."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, cast

from llvmlite import ir

from .bounds import checked
from .structs import Floats, Ints, Shorts

R = TypeVar("R")

LANES = 32
"""The shorts that one operation handles. Arrays that they are used on need this much padding."""

_BIT, _SHORT, _INT, _WIDE = (ir.IntType(bits) for bits in (1, 16, 64, 128))
_BLOCK = ir.VectorType(_SHORT, LANES)


class Intrinsic:
    def __init__(self, emit: Callable[..., Any], parameters: tuple[Any, ...], result: Any) -> None:
        self.emit, self.parameters, self.result = emit, parameters, result

    def __repr__(self) -> str:
        return self.emit.__name__

    @cached_property
    def _numba_type_(self) -> Any:
        from .compiler import intrinsic_type

        return intrinsic_type(self)


def intrinsic(*parameters: Any, gives: type[R]) -> Callable[[Any], Callable[..., R]]:
    """Declare an intrinsic. Its function takes an LLVM builder first, and emits the operation.

    It reaches the contents of an array only through a pointer that `checked` gave.
    """
    return lambda emit: cast(Any, Intrinsic(emit, parameters, gives))


@intrinsic(int, int, gives=int)
def multiply_high(builder: Any, a: Any, b: Any) -> Any:
    """The upper 64 bits of the unsigned product."""
    product = builder.mul(builder.zext(a, _WIDE), builder.zext(b, _WIDE))
    return builder.trunc(builder.lshr(product, _WIDE(64)), _INT)


@intrinsic(int, int, gives=int)
def wrapping_add(builder: Any, a: Any, b: Any) -> Any:
    """Add modulo 2⁶⁴. numba's own + and * tell LLVM that they never overflow."""
    return builder.add(a, b)


@intrinsic(int, int, gives=int)
def wrapping_multiply(builder: Any, a: Any, b: Any) -> Any:
    return builder.mul(a, b)


@intrinsic(int, gives=int)
def trailing_zeros(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, _BIT(0))


@intrinsic(int, gives=int)
def count_ones(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@intrinsic(float, gives=float)
def floor(builder: Any, number: Any) -> Any:
    """As a float. `math.floor` overflows an int, and numpy's is slow to compile."""
    return builder.call(builder.module.declare_intrinsic("llvm.floor", [number.type]), [number])


@intrinsic(float, gives=int)
def bits_of(builder: Any, number: Any) -> Any:
    return builder.bitcast(number, _INT)


@intrinsic(int, gives=float)
def float_of(builder: Any, bits: Any) -> Any:
    return builder.bitcast(bits, ir.DoubleType())


@intrinsic(Ints, int, gives=Floats)  # type: ignore[type-abstract]
def floats_at(builder: Any, words: Any, start: Any) -> Any:
    """The words from `start` on, read as floats."""
    return builder.bitcast(builder.gep(words, [start]), ir.DoubleType().as_pointer())


@intrinsic(Ints, int, Ints, int, int, gives=type(None))
def copy_words(builder: Any, target: Any, to: Any, source: Any, start: Any, count: Any) -> None:
    """`target[to : to + count] = source[start : start + count]`; they may overlap."""
    size, places = builder.mul(count, _INT(8)), ((target, to), (source, start))
    ends = [checked(builder, builder.gep(array, [index]), size) for array, index in places]
    move = builder.module.declare_intrinsic("llvm.memmove", [target.type, source.type, _INT])
    builder.call(move, [*ends, size, _BIT(0)])


@intrinsic(Floats, Floats, int, gives=float)
def dot(builder: Any, a: Any, b: Any, count: Any) -> Any:
    """The dot product, in 16 interleaved totals: quick, and the same on every processor."""
    from numba.core import cgutils

    a, b = (checked(builder, array, builder.mul(count, _INT(8))) for array in (a, b))

    def add_products(total: Any, start: Any, stop: Any, step: int) -> Any:
        running = cgutils.alloca_once_value(builder, total)
        with cgutils.for_range_slice(builder, start, stop, _INT(step)) as (index, _):
            places = (builder.bitcast(builder.gep(x, [index]), running.type) for x in (a, b))
            product = builder.fmul(*(builder.load(place, align=8) for place in places))
            builder.store(builder.fadd(builder.load(running), product), running)
        return builder.load(running)

    width, whole = 16, builder.and_(count, _INT(-16))
    totals = add_products(ir.VectorType(ir.DoubleType(), width)(None), _INT(0), whole, width)
    parts = [builder.extract_element(totals, _INT(lane)) for lane in range(width)]
    while width := width // 2:
        parts = [*map(builder.fadd, parts[:width], parts[width:])]
    return add_products(parts[0], whole, count, 1)


@intrinsic(Shorts, int, Shorts, int, int, gives=type(None))
def copy_lanes(builder: Any, target: Any, to: Any, source: Any, start: Any, plus: Any) -> None:
    """`target[to : to + LANES] = source[start : start + LANES] + plus`"""
    block = builder.load(_block(builder, source, start), align=2)
    builder.store(builder.add(block, _spread(builder, plus)), _block(builder, target, to), align=2)


@intrinsic(Shorts, int, gives=int)
def four_shorts(builder: Any, shorts: Any, start: Any) -> Any:
    """`shorts[start : start + 4]` as one word, with the first in its lowest bits."""
    place = checked(builder, builder.gep(shorts, [start]), 8)
    return builder.load(builder.bitcast(place, _INT.as_pointer()), align=2)


@intrinsic(Shorts, int, int, gives=int)
def lanes_above(builder: Any, shorts: Any, start: Any, limit: Any) -> Any:
    """A bit for each of `shorts[start : start + LANES]` that is greater than the limit."""
    block = builder.load(_block(builder, shorts, start), align=2)
    above = builder.icmp_unsigned(">", block, _spread(builder, limit))
    return builder.zext(builder.bitcast(above, ir.IntType(LANES)), _INT)


@intrinsic(Shorts, int, int, gives=int)
def greatest_lane(builder: Any, shorts: Any, start: Any, count: Any) -> Any:
    """`max(shorts[start : start + count])`, for a count from 1 to LANES."""
    block = builder.load(_block(builder, shorts, start), align=2)
    inside = builder.icmp_signed("<", _BLOCK(list(range(LANES))), _spread(builder, count))
    name, signature = f"llvm.vector.reduce.umax.v{LANES}i16", ir.FunctionType(_SHORT, [_BLOCK])
    reduce = builder.module.declare_intrinsic(name, fnty=signature)
    return builder.zext(builder.call(reduce, [builder.select(inside, block, _BLOCK(None))]), _INT)


def _block(builder: Any, shorts: Any, start: Any) -> Any:
    place = checked(builder, builder.gep(shorts, [start]), 2 * LANES)
    return builder.bitcast(place, _BLOCK.as_pointer())


def _spread(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_BLOCK(None), builder.trunc(number, _SHORT), _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
