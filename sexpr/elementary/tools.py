"""What the elementary functions share: polynomials, exact steps, and being emitted only once."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from llvmlite import ir

from ..emit.values import I64, Operand, Val

FRACTION_BITS = 52
EXPONENT_BIAS = 1023

ROUNDER = 1.5 * 2.0**FRACTION_BITS
"""Adding this rounds a number to an integer, and leaves that integer in the low bits of the sum."""

Emitter = TypeVar("Emitter", bound=Callable[..., Val])


def subroutine(*attributes: str) -> Callable[[Emitter], Emitter]:
    """Emit the decorated code once for each module and width, and call it wherever it is used.

    The result has the type of the first argument.
    """

    def decorate(emit: Emitter) -> Emitter:
        def define(module: Any, name: str, arguments: Sequence[Val]) -> Any:
            types = [argument.type for argument in arguments]
            function = ir.Function(module, ir.FunctionType(types[0], types), name)
            function.linkage = "internal"
            for attribute in ("nounwind", *attributes):
                function.attributes.add(attribute)
            builder = ir.IRBuilder(function.append_basic_block())
            builder.ret(emit(*(Val(builder, parameter) for parameter in function.args)).ir)
            return function

        @functools.wraps(emit)
        def call(*arguments: Val) -> Val:
            first = arguments[0]
            module, name = first.builder.module, f"elementary.{emit.__name__}.{first.width}"
            function = module.globals.get(name) or define(module, name, arguments)
            return first.wrap(first.builder.call(function, [each.ir for each in arguments]))

        return cast(Emitter, call)

    return decorate


def fma(a: Val, b: Operand, c: Operand) -> Val:
    """`a * b + c`, rounded once."""
    return a.intrinsic("fma", b, c)


def polynomial(x: Val, coefficients: Sequence[float]) -> Val:
    """Evaluate a polynomial by Horner's rule. The coefficients go from the lowest power up."""
    total = x.like(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = fma(total, x, coefficient)
    return total


def exact_product(a: Val, b: Operand) -> tuple[Val, Val]:
    """The rounded product, and what rounding took from it."""
    product = a * b
    return product, fma(a, b, -product)


def exact_sum(larger: Operand, smaller: Val) -> tuple[Val, Val]:
    """The rounded sum, and what rounding took from it (Dekker). `larger` may also be zero."""
    total = larger + smaller
    return total, (larger - total) + smaller


def clamp(x: Val, limit: float) -> Val:
    """`x` held within ±limit. The operands are in the order that lets NaN through."""
    return x.like(-limit).max(x.like(limit).min(x))


def flip_sign(x: Val, bits: Val) -> Val:
    """`x`, negated in the lanes where the lowest of `bits` is set."""
    return (x.view(I64) ^ (bits << 63)).view(x.element)
