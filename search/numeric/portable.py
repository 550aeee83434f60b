"""Arithmetic for Python code that feeds a search, with the same last bit on every platform.

That of `math.exp` depends on the system's library, and that of `sum` on the version of Python.
`decimal` rounds its results correctly, so they depend on neither.
"""

from collections.abc import Iterable
from decimal import MAX_PREC, ROUND_HALF_EVEN, Context, Decimal
from functools import lru_cache, reduce
from operator import add

_ROUNDED = Context(22, ROUND_HALF_EVEN, traps=[])
_EXACT = Context(MAX_PREC, traps=[])


@lru_cache(maxsize=4096)
def exp(x: float) -> float:
    return float(_ROUNDED.exp(Decimal.from_float(x)))


@lru_cache(maxsize=4096)
def log(x: float) -> float:
    return float(_ROUNDED.ln(Decimal.from_float(x)))


def log1p(x: float) -> float:
    return float(_ROUNDED.ln(_EXACT.add(1, Decimal.from_float(x))))


def sum_in_order(numbers: Iterable[float]) -> float:
    return reduce(add, numbers, 0.0)
