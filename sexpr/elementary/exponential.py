"""exp, sinh, cosh and tanh, from exp x = 2ⁿ exp r, where x = n ln 2 + r."""

from __future__ import annotations

from ..emit.values import F64, I64, Val
from .constants import EXPONENTIAL, LN2
from .tools import EXPONENT_BIAS, FRACTION_BITS, ROUNDER, clamp, fma, polynomial, subroutine

SATURATED = 750.0
"""Beyond this, on either side, exp is zero or infinite."""

_ONE_SIDED = 20.0
"""Beyond this, exp(-x) is lost beside exp x."""


@subroutine()
def exp(x: Val) -> Val:
    """Within 1 ulp, this is the exponential of x."""
    x = clamp(x, SATURATED)
    n, exponents = count_doublings(x)
    return scale(polynomial(_remainder(x, n), (1.0, 1.0, *EXPONENTIAL)), exponents)


@subroutine()
def tanh(x: Val) -> Val:
    """Within 3 ulps, this is the hyperbolic tangent of x: g / (g + 2), where g = exp 2|x| - 1."""
    growth = _growth(2.0 * x.like(_ONE_SIDED).min(abs(x)))
    return (growth / (growth + 2.0)).intrinsic("copysign", x)


@subroutine()
def sinh(x: Val) -> Val:
    """Within 3 ulps, this is the hyperbolic sine of x: (g + g / (g + 1)) / 2, where g = eˣ - 1."""
    growth = _growth(x.like(_ONE_SIDED).min(abs(x)))
    near = 0.5 * (growth + growth / (growth + 1.0))
    return (abs(x) < _ONE_SIDED).select(near, _half_exp(abs(x))).intrinsic("copysign", x)


@subroutine()
def cosh(x: Val) -> Val:
    """Within 2 ulps, this is the hyperbolic cosine of x."""
    half = _half_exp(abs(x))
    return half + 0.25 / half


def _half_exp(x: Val) -> Val:
    """Half of exp x, which is finite a little further than exp x is."""
    x = clamp(x, SATURATED)
    n, exponents = count_doublings(x)
    return scale(0.5 * polynomial(_remainder(x, n), (1.0, 1.0, *EXPONENTIAL)), exponents)


def _growth(x: Val) -> Val:
    """exp x - 1, without the loss of that subtraction, for an x whose exponential is normal."""
    n, exponents = count_doublings(x)
    r = _remainder(x, n)
    factor = _power_of_two(exponents - EXPONENT_BIAS)
    return fma(factor, fma(r * r, polynomial(r, EXPONENTIAL), r), factor - 1.0)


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
