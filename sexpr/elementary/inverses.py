"""The inverses of the circular functions, from one arctangent, and of the hyperbolic ones."""

from __future__ import annotations

import math

from ..emit.values import Val
from .constants import ARCTANGENT, LN2, PI
from .logarithm import log1p
from .tools import fma, polynomial, subroutine

_LARGE = 2.0**60
"""Beyond this, 1 is lost beside x."""


@subroutine()
def atan(x: Val) -> Val:
    """Within 2 ulps, this is the arctangent of x."""
    return _angle(x.like(_LARGE).min(abs(x)), x.like(1.0)).intrinsic("copysign", x)


@subroutine()
def asin(x: Val) -> Val:
    """Within 3 ulps, this is the arcsine of x."""
    return _angle(abs(x), _other_leg(x)).intrinsic("copysign", x)


@subroutine()
def acos(x: Val) -> Val:
    """Within 3 ulps, this is the arccosine of x."""
    acute = _angle(_other_leg(x), abs(x))
    return (x < 0.0).select((PI[1] - acute) + PI[0], acute)


@subroutine()
def asinh(x: Val) -> Val:
    """Within 4 ulps, this is the inverse hyperbolic sine of x: log(x + √(x² + 1))."""
    size, square = abs(x), x * x
    excess = size + square / (1.0 + (1.0 + square).intrinsic("sqrt"))
    return _log_of_sum(size, excess).intrinsic("copysign", x)


@subroutine()
def acosh(x: Val) -> Val:
    """Within 4 ulps, this is the inverse hyperbolic cosine of x: log(x + √(x² - 1))."""
    over = x - 1.0
    excess = over + fma(over, over, 2.0 * over).intrinsic("sqrt")
    return (x < 1.0).select(math.nan, _log_of_sum(x, excess))


@subroutine()
def atanh(x: Val) -> Val:
    """Within 4 ulps, this is the inverse hyperbolic tangent of x: ½ log((1 + x) / (1 - x))."""
    size = abs(x)
    half_log = 0.5 * log1p(2.0 * size / (1.0 - size))
    return (size > 1.0).select(math.nan, half_log.intrinsic("copysign", x))


def _log_of_sum(x: Val, excess: Val) -> Val:
    """log(1 + excess), or log 2x where x is so large that the excess might overflow."""
    is_large = x > _LARGE
    return log1p(is_large.select(x, excess)) + is_large.select(LN2[0], 0.0)


def _other_leg(x: Val) -> Val:
    return fma(x, -x, 1.0).intrinsic("sqrt")


def _angle(rise: Val, run: Val) -> Val:
    """The arctangent of rise / run, neither of them negative, from the nearest eighth of a turn."""
    is_flat, is_steep = 2.0 * rise < run, rise > 2.0 * run
    above = is_flat.select(rise, is_steep.select(-run, rise - run))
    r = above / is_flat.select(run, is_steep.select(rise, rise + run))
    half_turns = is_flat.select(0.0, is_steep.select(0.5, 0.25))
    tail = fma(r * (r * r), polynomial(r * r, ARCTANGENT), half_turns * PI[1])
    return fma(half_turns, PI[0], r + tail)
