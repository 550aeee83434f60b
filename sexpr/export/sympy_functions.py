"""The language's operations that sympy's own functions would get wrong, as sympy functions.

`subs` evaluates each through `eval`, and `lambdify` through `_imp_`; `diff` uses `fdiff`, and
`ccode` uses `_ccode`. Code that sympy writes for numpy turns integers into floats, which hold only
53 bits, so integers need functions of their own.
"""

# ruff: noqa: N802
# (sympy finds methods by the names of its classes.)

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy

from ..builtins.division import modulo, quotient, remainder
from ..builtins.numbers import truncate
from ..runtime.python import wrap

_GREATEST_EXPONENT, _GREATEST_DENOMINATOR = 32, 12


def double(value: float) -> Any:
    """A sympy Float, with more than the usual 15 digits if `lambdify` needs them to write it."""
    return sympy.Float(value) if float(f"{value:.15g}") == value else sympy.Float(value, 17)


def power(base: Any, exponent: Any) -> Any:
    """A power whose exponent is exact if it is a simple fraction, so that sympy can do algebra."""
    if exponent.is_Float and abs(exponent) <= _GREATEST_EXPONENT:
        fraction = sympy.Rational(exponent).limit_denominator(_GREATEST_DENOMINATOR)
        if float(fraction) == float(exponent):
            return base**fraction
    return base**exponent


def _on_ints(function: Callable[..., int]) -> Any:
    """The function for single numbers or arrays, computed with Python's unbounded integers."""

    def apply(*operands: Any) -> Any:
        exact = [np.asarray(operand).astype(object) for operand in operands]
        result = np.frompyfunc(function, len(exact), 1)(*exact)
        return result.astype(np.int64) if isinstance(result, np.ndarray) else result

    return staticmethod(apply)


class _Own(sympy.Function):  # type: ignore[misc]
    in_c: str
    """The function in C, with `{0}` and so on for its arguments."""

    def _ccode(self, printer: Any) -> str:
        return f"({self.in_c.format(*(f'({printer._print(each)})' for each in self.args))})"


class ProtectedDivide(_Own):
    """`a / b`, or 1 where `b` is zero. A Piecewise says the same, but explodes when nested."""

    nargs = 2
    is_real = True
    in_c = "{1} == 0 ? 1.0 : (double){0}/{1}"

    @classmethod
    def eval(cls, a: Any, b: Any) -> Any:
        if b.is_number:
            return sympy.S.One if b.is_zero else a / b
        return None

    def fdiff(self, argindex: int = 1) -> Any:
        # This is 1/b, or 0 where b is zero.
        reciprocal = self.func(1, self.args[1]) - self.func(0, self.args[1])
        return reciprocal if argindex == 1 else -self * reciprocal

    def _eval_rewrite_as_Piecewise(self, a: Any, b: Any, **_: Any) -> Any:
        return sympy.Piecewise((1, sympy.Eq(b, 0)), (a / b, True))

    @staticmethod
    def _imp_(a: Any, b: Any) -> Any:
        return (np.where(b == 0, 1.0, a) / np.where(b == 0, 1.0, b))[()]


class floor(sympy.floor):  # type: ignore[misc]  # noqa: N801
    """sympy's `floor` with a derivative of 0, which sympy would leave unevaluated."""

    def fdiff(self, argindex: int = 1) -> Any:
        return sympy.S.Zero


class Remainder(_Own):
    """`a - b*floor(a/b)`, without the rounding of that quotient."""

    nargs = 2
    is_real = True
    in_c = "fmod({0}, {1}) + (fmod({0}, {1}) != 0 && ({0} < 0) != ({1} < 0) ? {1} : 0)"

    @classmethod
    def eval(cls, a: Any, b: Any) -> Any:
        if a.is_number and b.is_number:
            return double(remainder(float(a), float(b)))
        return None

    def fdiff(self, argindex: int = 1) -> Any:
        return sympy.S.One if argindex == 1 else -floor(self.args[0] / self.args[1])

    _imp_ = staticmethod(np.mod)


class ToFloat(_Own):
    """An integer as a real number, so that its powers and products do not wrap."""

    nargs = 1
    is_real = True
    in_c = "(double){0}"

    @classmethod
    def eval(cls, n: Any) -> Any:
        return double(float(n)) if n.is_number else None

    def fdiff(self, argindex: int = 1) -> Any:
        return sympy.S.One

    @staticmethod
    def _imp_(n: Any) -> Any:
        return np.asarray(n, np.float64)[()]


class _OnInts(_Own):
    """A function that gives an Int, by the same rule as the Python export."""

    is_integer = True
    rule: Callable[..., int]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._imp_ = _on_ints(cls.rule)

    @classmethod
    def eval(cls, *operands: Any) -> Any:
        if not all(operand.is_number for operand in operands):
            return None
        return sympy.Integer(cls.rule(*(int(n) if n.is_integer else float(n) for n in operands)))

    def fdiff(self, argindex: int = 1) -> Any:
        return sympy.S.Zero


class Wrap(_OnInts):
    """An integer, wrapped to 64 bits."""

    nargs = 1
    rule = staticmethod(lambda n: wrap(int(n)))
    in_c = "(long long){0}"

    def fdiff(self, argindex: int = 1) -> Any:
        return sympy.S.One

    def _numpycode(self, printer: Any) -> str:
        """Write code in Python's integers, since numpy refuses to mix its own with larger ones."""

        def unbounded(part: Any) -> str:
            if part.is_Add or part.is_Mul:
                return f"({(' + ' if part.is_Add else '*').join(map(unbounded, part.args))})"
            if part.is_Pow:
                return f"{unbounded(part.base)}**{part.exp}"
            if part.is_Integer:
                return f"({part})"
            asarray = printer._module_format("numpy.asarray")
            return f"{asarray}({printer._print(part)}).astype('O')"

        return f"Wrap({unbounded(self.args[0])})"


class Quotient(_OnInts):
    """`floor(a/b)`, or `fallback` where `b` is zero."""

    nargs = 3
    rule = staticmethod(lambda a, b, fallback: quotient(int(a), int(b)) if b else fallback)
    in_c = "{1} == 0 ? {2} : (long long)floor((double){0}/{1})"


def quotient_or_zero(a: Any, b: Any) -> Any:
    return Quotient(a, b, 0)


def quotient_or_one(a: Any, b: Any) -> Any:
    return Quotient(a, b, 1)


class Modulo(_OnInts):
    """`a - b*floor(a/b)`, or `a` where `b` is zero."""

    nargs = 2
    rule = staticmethod(lambda a, b: modulo(int(a), int(b)))
    in_c = "{1} == 0 ? {0} : {0} - {1}*(long long)floor((double){0}/{1})"


class Truncate(_OnInts):
    """A real number's whole part, or the nearest integer of 64 bits. NaN gives 0."""

    nargs = 1
    rule = staticmethod(truncate)
    in_c = "(long long){0}"


class Piecewise(sympy.Piecewise):  # type: ignore[misc]
    """A choice that keeps integers exact. sympy's printers know it by its name."""

    def _numpycode(self, printer: Any) -> str:
        where = printer._module_format("numpy.where")
        *choices, otherwise = self.args
        code = str(printer._print(otherwise.expr))
        for value, test in reversed(choices):
            code = f"{where}({printer._print(test)}, {printer._print(value)}, {code})"
        return code


def _extreme(function: Any) -> Callable[[Any, Any], Any]:
    """sympy's `Min` or `Max`, except that it passes NaN on and compares only numbers."""

    def choose(a: Any, b: Any) -> Any:
        if sympy.nan in (a, b):
            return sympy.nan
        return function(a, b, evaluate=a.is_Number and b.is_Number)

    return choose


minimum, maximum = _extreme(sympy.Min), _extreme(sympy.Max)

OWN = (Modulo, Piecewise, ProtectedDivide, Quotient, Remainder, ToFloat, Truncate, Wrap, floor)
