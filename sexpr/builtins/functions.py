"""The functions that take only Floats. Their Python forms give NaN or infinity, and never raise."""

import math
import operator

from .. import elementary
from ..types import FLOAT
from .latex import Binding, Latex, applied
from .registry import builtin


def floor(x: float) -> float:
    return math.copysign(math.floor(x), x) if math.isfinite(x) else x


builtin(
    "floor",
    (FLOAT,),
    FLOAT,
    emit=lambda x: x.intrinsic("floor"),
    python=floor,
    sympy="floor",
    latex=Latex(r"\left\lfloor #\right\rfloor"),
    derivatives=("0",),
)


def sqrt(x: float) -> float:
    return math.nan if x < 0 else math.sqrt(x)


builtin(
    "sqrt",
    (FLOAT,),
    FLOAT,
    emit=lambda x: x.intrinsic("sqrt"),
    python=sqrt,
    sympy="sqrt",
    latex=Latex(r"\sqrt{#}"),
    derivatives=("(/ 0.5 result)",),
)


def exp(x: float) -> float:
    try:
        return math.exp(x)
    except OverflowError:
        return math.inf


builtin(
    "exp",
    (FLOAT,),
    FLOAT,
    emit=elementary.exp,
    python=exp,
    sympy="exp",
    latex=applied(r"\exp"),
    derivatives=("result",),
)


def log(x: float) -> float:
    if x == 0:
        return -math.inf
    return math.nan if x < 0 else math.log(x)


builtin(
    "log",
    (FLOAT,),
    FLOAT,
    emit=elementary.log,
    python=log,
    sympy="log",
    latex=applied(r"\ln"),
    derivatives=("(/ 1 a)",),
)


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
    sympy=operator.pow,
    latex=Latex("{#}^{#}", operands=(Binding.ATOM,)),
    # Where a is 0, the tests keep 0 from meeting an infinity.
    derivatives=(
        "(if (= b 0) 0 (* b (pow a (- b 1))))",
        "(if (= result 0) 0 (* result (log a)))",
    ),
    identity=1,
)


def sin(x: float) -> float:
    return math.nan if math.isinf(x) else math.sin(x)


builtin(
    "sin",
    (FLOAT,),
    FLOAT,
    emit=elementary.sin,
    python=sin,
    sympy="sin",
    latex=applied(r"\sin"),
    derivatives=("(cos a)",),
)


def cos(x: float) -> float:
    return math.nan if math.isinf(x) else math.cos(x)


builtin(
    "cos",
    (FLOAT,),
    FLOAT,
    emit=elementary.cos,
    python=cos,
    sympy="cos",
    latex=applied(r"\cos"),
    derivatives=("(- (sin a))",),
)


def tan(x: float) -> float:
    return math.nan if math.isinf(x) else math.tan(x)


builtin(
    "tan",
    (FLOAT,),
    FLOAT,
    emit=elementary.tan,
    python=tan,
    sympy="tan",
    latex=applied(r"\tan"),
    derivatives=("(+ 1 (* result result))",),
)


def tanh(x: float) -> float:
    return math.tanh(x)


builtin(
    "tanh",
    (FLOAT,),
    FLOAT,
    emit=elementary.tanh,
    python=tanh,
    sympy="tanh",
    latex=applied(r"\tanh"),
    derivatives=("(- 1 (* result result))",),
)
