"""exp and tanh, from exp x = 2ⁿ exp r, where x = n ln 2 + r."""

from __future__ import annotations

from ..emit.values import F64, I64, Val
from .constants import EXPONENTIAL, LN2
from .tools import EXPONENT_BIAS, FRACTION_BITS, ROUNDER, clamp, fma, polynomial, subroutine

SATURATED = 750.0
"""Beyond this, on either side, exp is zero or infinite."""

_TANH_SATURATED = 20.0


@subroutine()
def exp(x: Val) -> Val:
    """Within 1 ulp, this is the exponential of x."""
    x = clamp(x, SATURATED)
    n, exponents = count_doublings(x)
    return scale(polynomial(_remainder(x, n), (1.0, 1.0, *EXPONENTIAL)), exponents)


@subroutine()
def tanh(x: Val) -> Val:
    """Within 3 ulps, this is the hyperbolic tangent of x: g / (g + 2), where g = exp 2|x| - 1."""
    doubled = 2.0 * x.like(_TANH_SATURATED).min(abs(x))
    n, exponents = count_doublings(doubled)
    r = _remainder(doubled, n)
    factor = _power_of_two(exponents - EXPONENT_BIAS)
    growth = fma(factor, fma(r * r, polynomial(r, EXPONENTIAL), r), factor - 1.0)
    return (growth / (growth + 2.0)).intrinsic("copysign", x)


def count_doublings(x: Val) -> tuple[Val, Val]:
    """The integer n nearest x / ln 2: as a double, and plus two biases in an integer's low bits."""
    rounder = ROUNDER + 2 * EXPONENT_BIAS
    rounded = fma(x, 1 / LN2[0], rounder)
    return rounded - rounder, rounded.view(I64)


def scale(x: Val, exponents: Val) -> Val:
    """Multiply x by 2ⁿ, in two factors so that overflow and gradual underflow come out right."""
    half = exponents >> 1
    return x * _power_of_two(half) * _power_of_two(exponents - half)


def _remainder(x: Val, n: Val) -> Val:
    return fma(n, -LN2[1], fma(n, -LN2[0], x))


def _power_of_two(biased: Val) -> Val:
    return (biased << FRACTION_BITS).view(F64)
