"""The functions that take only Floats. Their Python forms give NaN or infinity, and never raise."""

import math
from collections.abc import Callable
from typing import Any

from .. import elementary
from ..types import FLOAT
from .latex import Binding, Latex, applied
from .registry import Algebra, Trait, builtin


def _function(
    latex: Latex, derivative: str, **fields: Any
) -> Callable[[Callable[[float], float]], Callable[[float], float]]:
    """Make a builtin of a Python function of one Float. The other libraries use the same name."""

    def register(python: Callable[[float], float]) -> Callable[[float], float]:
        name = python.__name__
        usual = {"emit": getattr(elementary, name, None), "numpy": f"np.{name}({{0}})"}
        forms = {"python": python, "sympy": name, "latex": latex, **usual, **fields}
        builtin(name, (FLOAT,), FLOAT, derivatives=(derivative,), **forms)
        return python

    return register


@_function(Latex(r"\left\lfloor #\right\rfloor"), "0", emit=lambda x: x.intrinsic("floor"))
def floor(x: float) -> float:
    return math.copysign(math.floor(x), x) if math.isfinite(x) else x


@_function(
    Latex(r"\sqrt{#}"),
    "(/ 0.5 result)",
    emit=lambda x: x.intrinsic("sqrt"),
    algebra=Algebra.SQUARE_ROOT,
    inverses=("(* result result)",),
)
def sqrt(x: float) -> float:
    return math.nan if x < 0 else math.sqrt(x)


@_function(applied(r"\exp"), "result", algebra=Algebra.EXPONENTIAL)
def exp(x: float) -> float:
    try:
        return math.exp(x)
    except OverflowError:
        return math.inf


@_function(applied(r"\ln"), "(/ 1 a)", algebra=Algebra.LOGARITHM)
def log(x: float) -> float:
    if x == 0:
        return -math.inf
    return math.nan if x < 0 else math.log(x)


def power(x: float, y: float) -> float:
    try:
        return math.pow(x, y)
    except (OverflowError, ValueError):
        if x < 0 and y % 1:
            return math.nan
        return math.copysign(math.inf, x) if y % 2 == 1 else math.inf


builtin(
    "pow",
    (FLOAT, FLOAT),
    FLOAT,
    emit=elementary.power,
    python=power,
    numpy="np.power({0}, {1})",
    sympy="power",
    latex=Latex("{#}^{#}", operands=(Binding.ATOM,)),
    # Where a is 0, the tests keep 0 from meeting an infinity.
    derivatives=(
        "(if (= b 0) 0 (* b (pow a (- b 1))))",
        "(if (= result 0) 0 (* result (log a)))",
    ),
    algebra=Algebra.POWER,
    identity=1,
)


@_function(applied(r"\sin"), "(cos a)", traits=Trait.ODD, algebra=Algebra.SINE)
def sin(x: float) -> float:
    return math.nan if math.isinf(x) else math.sin(x)


@_function(applied(r"\cos"), "(- (sin a))", traits=Trait.EVEN, algebra=Algebra.COSINE)
def cos(x: float) -> float:
    return math.nan if math.isinf(x) else math.cos(x)


@_function(applied(r"\tan"), "(+ 1 (* result result))", traits=Trait.ODD)
def tan(x: float) -> float:
    return math.nan if math.isinf(x) else math.tan(x)


@_function(applied(r"\arcsin"), "(/ 1 (sqrt (- 1 (* a a))))", traits=Trait.ODD)
def asin(x: float) -> float:
    return math.nan if abs(x) > 1 else math.asin(x)


@_function(applied(r"\arccos"), "(/ -1 (sqrt (- 1 (* a a))))")
def acos(x: float) -> float:
    return math.nan if abs(x) > 1 else math.acos(x)


@_function(applied(r"\arctan"), "(/ 1 (+ 1 (* a a)))", traits=Trait.ODD)
def atan(x: float) -> float:
    return math.atan(x)


@_function(applied(r"\sinh"), "(cosh a)", traits=Trait.ODD)
def sinh(x: float) -> float:
    try:
        return math.sinh(x)
    except OverflowError:
        return math.copysign(math.inf, x)


@_function(applied(r"\cosh"), "(sinh a)", traits=Trait.EVEN)
def cosh(x: float) -> float:
    try:
        return math.cosh(x)
    except OverflowError:
        return math.inf


@_function(applied(r"\tanh"), "(- 1 (* result result))", traits=Trait.ODD)
def tanh(x: float) -> float:
    return math.tanh(x)


@_function(applied(r"\operatorname{arsinh}"), "(/ 1 (sqrt (+ (* a a) 1)))", traits=Trait.ODD)
def asinh(x: float) -> float:
    return math.asinh(x)


@_function(applied(r"\operatorname{arcosh}"), "(/ 1 (sqrt (- (* a a) 1)))")
def acosh(x: float) -> float:
    return math.nan if x < 1 else math.acosh(x)


@_function(applied(r"\operatorname{artanh}"), "(/ 1 (- 1 (* a a)))", traits=Trait.ODD)
def atanh(x: float) -> float:
    if abs(x) == 1:
        return math.copysign(math.inf, x)
    return math.nan if abs(x) > 1 else math.atanh(x)


@_function(
    applied(r"\operatorname{erf}"),
    "(* 1.1283791670955126 (exp (- (* a a))))",  # 2 / √π
    numpy="np.vectorize(math.erf, [float])({0})",
    traits=Trait.ODD,
)
def erf(x: float) -> float:
    return math.erf(x)
