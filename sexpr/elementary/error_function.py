"""erf, from a polynomial near 0, and from its complement further out."""

from __future__ import annotations

from ..emit.values import Val
from .constants import ERROR_FUNCTION, ERROR_TAIL
from .exponential import exp
from .tools import fma, polynomial, subroutine

_SATURATED = 6.0


@subroutine()
def erf(x: Val) -> Val:
    """Within 2 ulps, this is the error function of x."""
    size = x.like(_SATURATED).min(abs(x))
    square = size * size
    near = fma(size, polynomial(square, ERROR_FUNCTION), size)
    far = fma(-exp(-square), polynomial((size - 2.5) / (size + 2.5), ERROR_TAIL), 1.0)
    return (size < 1.0).select(near, far).intrinsic("copysign", x)
