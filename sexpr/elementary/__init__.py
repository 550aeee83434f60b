"""Elementary functions of doubles, as LLVM code for any number of lanes.

They use only operations that IEEE 754 defines exactly, and no lane affects another, so a result is
the same at every width and on every CPU. (Only the sign and payload of a NaN, which no program can
see, may differ.) Special cases are those of C. Each function states its greatest error in ulps.
"""

from .error_function import erf
from .exponential import cosh, exp, sinh, tanh
from .inverses import acos, acosh, asin, asinh, atan, atanh
from .logarithm import log, log1p, log2
from .powers import power
from .trigonometry import cos, sin, tan

__all__ = [
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cos",
    "cosh",
    "erf",
    "exp",
    "log",
    "log1p",
    "log2",
    "power",
    "sin",
    "sinh",
    "tan",
    "tanh",
]
