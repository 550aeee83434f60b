"""log, from log x = n ln 2 + 2 atanh s, where x = 2ⁿ m and s = (m - 1) / (m + 1)."""

from __future__ import annotations

import math
import sys

from ..emit.values import F64, I64, Val
from .constants import LN2, LOGARITHM, LOGARITHM_TAIL, TWO_THIRDS
from .tools import (
    EXPONENT_BIAS,
    FRACTION_BITS,
    ROUNDER,
    exact_product,
    exact_sum,
    fma,
    polynomial,
    subroutine,
)


@subroutine()
def log(x: Val) -> Val:
    """Within 2 ulps, this is the natural logarithm of x."""
    n, m = _split(x)
    return fma(n, LN2[0], _log_near_one(m))


@subroutine()
def log2(x: Val) -> Val:
    """Within 3 ulps, this is the logarithm of x to base 2. It is exact for powers of two."""
    n, m = _split(x)
    return fma(_log_near_one(m), 1 / LN2[0], n)


@subroutine()
def log1p(x: Val) -> Val:
    """Within 3 ulps, this is log(1 + x): the log of the rounded sum, with a correction."""
    total = 1.0 + x
    correction = (x - (total - 1.0)) / total
    is_finite = (total > 0.0) & (total < math.inf)
    return total.eq(1.0).select(x, log(total) + is_finite.select(correction, 0.0))


def long_log(x: Val) -> tuple[Val, Val]:
    """log x to about 64 bits, as a sum. Where the first part is not finite, ignore the second."""
    n, m = _split(x)
    f = m - 1.0
    divisor, divisor_low = exact_sum(2.0, f)
    s = f / divisor
    s_low = fma(-s, divisor_low, fma(-s, divisor, f)) / divisor

    square, square_low = exact_product(s, s)
    cube, cube_low = exact_product(square, s)
    cube_low = fma(square_low, s, cube_low)
    factor, factor_low = exact_sum(TWO_THIRDS[0], square * polynomial(square, LOGARITHM_TAIL))
    tail, low = exact_product(cube, factor)
    low = fma(cube, factor_low + TWO_THIRDS[1], fma(cube_low, factor, low))
    low = fma(s_low, polynomial(square, (2.0, 2.0, 2.0)), low)  # the slope is 2 / (1 - s²)

    high, high_low = exact_product(n, LN2[0])
    low = low + fma(n, LN2[1], high_low)
    for term in (2.0 * s, tail):
        high, lost = exact_sum(high, term)
        low = low + lost
    return high, low


def _log_near_one(m: Val) -> Val:
    f = m - 1.0
    s = f / (m + 1.0)
    square = s * s
    # As 2s = f - sf, the leading term can be f, which is exact.
    return fma(s, fma(square, polynomial(square, LOGARITHM), -f), f)


def _split(x: Val) -> tuple[Val, Val]:
    """Split x into n and m, where x = 2ⁿ m and m is from √½ to √2.

    Where log x is not finite, n is log x and m is harmless.
    """
    subnormal = x < sys.float_info.min
    bits = subnormal.select(x * 2.0**FRACTION_BITS, x).view(I64)
    least = x.like(math.sqrt(0.5)).view(I64)
    # The exponent of this sum goes up where that of x would if binades began at √½.
    shifted = bits + (x.like(1.0).view(I64) - least)
    m = ((shifted & (2**FRACTION_BITS - 1)) + least).view(F64)
    rounded = ((shifted >> FRACTION_BITS) | x.like(ROUNDER).view(I64)).view(F64)
    offset = ROUNDER + EXPONENT_BIAS
    n = rounded - subnormal.select(offset + FRACTION_BITS, offset)
    n = (x > 0.0).select(n, x.eq(0.0).select(-math.inf, math.nan))
    return x.eq(math.inf).select(x, n), m
