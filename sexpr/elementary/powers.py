"""pow, as exp(y log |x|) with extra precision, since exp magnifies the error of its argument."""

from __future__ import annotations

import math

from ..emit.values import I64, Val
from .constants import EXPONENTIAL, LN2
from .exponential import SATURATED, count_doublings, scale
from .logarithm import long_log
from .tools import clamp, exact_product, exact_sum, flip_sign, fma, polynomial, subroutine


@subroutine()
def power(x: Val, y: Val) -> Val:
    """Within 1 ulp, this is x to the y. Whole powers of whole numbers are exact up to 2⁵³."""
    logarithm, logarithm_low = long_log(abs(x))
    product, low = exact_product(y, logarithm)
    low = (abs(product) < SATURATED).select(fma(y, logarithm_low, low), 0.0)
    magnitude = _long_exp(clamp(product, SATURATED), low)

    whole = _is_whole(y)
    odd = whole & ~_is_whole(y * 0.5)
    signed = flip_sign(magnitude, (x.view(I64) >> 63) & odd.to(I64))
    not_real = (x < 0.0) & (x > -math.inf) & ~whole
    one = y.eq(0.0) | x.eq(1.0) | (x.eq(-1.0) & abs(y).eq(math.inf))
    return one.select(1.0, not_real.select(math.nan, signed))


def _long_exp(x: Val, low: Val) -> Val:
    """exp(x + low), with little error but that of the last rounding."""
    n, exponents = count_doublings(x)
    r, r_low = exact_sum(fma(n, -LN2[0], x), fma(n, -LN2[1], low))
    head, head_low = exact_sum(1.0, r)
    tail = fma(r * r, polynomial(r, EXPONENTIAL), fma(r_low, head, head_low))
    return scale(head + tail, exponents)


def _is_whole(x: Val) -> Val:
    return x.intrinsic("floor").eq(x)
