"""Division and remainders, which have a value even for a zero divisor."""

import math
import operator

from ..emit.values import F64, I32, I64, Val
from ..runtime.python import wrap
from ..types import FLOAT, INT
from .latex import Latex
from .registry import Algebra, builtin

_PROTECTED = r"\text{where } [a/b]_c \text{ is } c \text{ if } b = 0"


def _lane_quotient(dividend: Val, divisor: Val) -> Val:
    """Lanes divide Floats all at once, and Ints one by one. For Ints of 32 bits the two agree."""
    builder, quotients = dividend.builder, []
    are_narrow = ((dividend + 2**31) | (divisor + 2**31)).below(2**32)
    with builder.if_else((~are_narrow).mask().eq(0).ir, likely=True) as (narrow, wide):
        with narrow:
            quotient = dividend.to(I32).to(F64) / divisor.to(I32).to(F64)
            quotients.append((builder.sext(quotient.to(I32).ir, dividend.type), builder.block))
        with wide:
            quotients.append(((dividend / divisor).ir, builder.block))
    either = builder.phi(dividend.type)
    for value, block in quotients:
        either.add_incoming(value, block)
    return dividend.wrap(either)


def _floored_division(dividend: Val, divisor: Val) -> tuple[Val, Val]:
    """The quotient and remainder; 0 and the dividend for a zero divisor."""
    # The processor traps on a zero divisor, and on the least Int over -1.
    risky = (divisor + 1).below(2)
    safe = risky.select(1, divisor)
    quotient = (
        dividend / safe if safe.width == 1 or divisor.known else _lane_quotient(dividend, safe)
    )
    remainder = dividend - quotient * safe
    rounded_up = remainder.ne(0) & ((remainder ^ divisor) < 0)
    quotient = risky.select(dividend * divisor, quotient - rounded_up.to(I64))
    return quotient, dividend - quotient * divisor


def _power_of_two(divisor: Val) -> int | None:
    """The exponent of a constant divisor such as a grid's side, where flooring is a mere shift."""
    known = divisor.known
    return known.bit_length() - 1 if known and known > 0 and known.bit_count() == 1 else None


def _emit_quotient(dividend: Val, divisor: Val) -> Val:
    if (shift := _power_of_two(divisor)) is not None:
        return dividend.signed_shift(shift)
    return _floored_division(dividend, divisor)[0]


def quotient(a: int, b: int) -> int:
    return wrap(a // b) if b else 0


builtin(
    "/",
    (INT, INT),
    INT,
    emit=_emit_quotient,
    folds=True,
    python=quotient,
    numpy="np.floor_divide({0}, {1})",
    sympy="quotient_or_zero",
    latex=Latex(r"\left[\left\lfloor\frac{#}{#}\right\rfloor\right]_0", note=_PROTECTED),
    identity=1,
)


def _emit_modulo(dividend: Val, divisor: Val) -> Val:
    if (shift := _power_of_two(divisor)) is not None:
        return dividend & ((1 << shift) - 1)
    return _floored_division(dividend, divisor)[1]


def modulo(a: int, b: int) -> int:
    return a % b if b else a


builtin(
    "mod",
    (INT, INT),
    INT,
    emit=_emit_modulo,
    python=modulo,
    numpy="np.where({1} == 0, {0}, np.mod({0}, {1}))",
    sympy="Modulo",
    identity=0,
)


def protected_quotient(a: int, b: int) -> int:
    return wrap(a // b) if b else 1


builtin(
    "%",
    (INT, INT),
    INT,
    emit=lambda a, b: b.eq(0).select(1, _emit_quotient(a, b)),
    python=protected_quotient,
    numpy="np.where({1} == 0, 1, np.floor_divide({0}, {1}))",
    sympy="quotient_or_one",
    latex=Latex(r"\left[\left\lfloor\frac{#}{#}\right\rfloor\right]_1", note=_PROTECTED),
    identity=1,
)


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


builtin(
    "/",
    (FLOAT, FLOAT),
    FLOAT,
    emit=operator.truediv,
    folds=True,
    python=divide,
    numpy="np.divide({0}, {1})",
    algebra=Algebra.QUOTIENT,
    sympy=operator.truediv,
    latex=Latex(r"\frac{#}{#}"),
    derivatives=("(/ 1 b)", "(- (/ result b))"),
    inverses=("(* result b)", "(/ a result)"),
    identity=1,
)


def protected_divide(a: float, b: float) -> float:
    return a / b if b else 1.0


builtin(
    "%",
    (FLOAT, FLOAT),
    FLOAT,
    emit=lambda a, b: b.eq(0.0).select(1.0, a / b),
    python=protected_divide,
    numpy="np.where({1} == 0, 1.0, np.divide({0}, {1}))",
    algebra=Algebra.QUOTIENT,
    sympy="ProtectedDivide",
    latex=Latex(r"\left[\frac{#}{#}\right]_1", note=_PROTECTED),
    derivatives=("(if (= b 0) 0 (/ 1 b))", "(if (= b 0) 0 (- (/ result b)))"),
    identity=1,
)


def _emit_remainder(dividend: Val, divisor: Val) -> Val:
    """The remainder has the divisor's sign, as in Python, and is NaN for a zero divisor."""
    remainder = dividend % divisor
    crossed = (remainder < 0.0) ^ (divisor < 0.0)
    zero = divisor.like(0.0).intrinsic("copysign", divisor)
    return remainder.eq(0.0).select(zero, crossed.select(remainder + divisor, remainder))


def remainder(a: float, b: float) -> float:
    return a % b if b else math.nan


builtin(
    "mod",
    (FLOAT, FLOAT),
    FLOAT,
    emit=_emit_remainder,
    python=remainder,
    numpy="np.mod({0}, {1})",
    sympy="Remainder",
    derivatives=("1", "(/ (- result a) b)"),
)
