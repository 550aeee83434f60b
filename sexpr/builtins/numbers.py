"""Arithmetic on Ints and Floats, other than division. None of it traps."""

import math
import operator

from ..emit.values import F64, I64, Val
from ..runtime.python import rank
from ..types import FLOAT, INT
from .latex import Binding, Latex, applied, infix
from .registry import Algebra, Trait, builtin

_IN_ANY_ORDER = Trait.COMMUTATIVE | Trait.ASSOCIATIVE
_WRAPS = Trait.OVERFLOWS | Trait.MODULAR


def minimum(a: float, b: float) -> float:
    return math.nan if math.isnan(a) or math.isnan(b) else min(a, b, key=rank)


def maximum(a: float, b: float) -> float:
    return max(a, b, key=rank)


for _number in (INT, FLOAT):
    builtin(
        "+",
        (_number, _number),
        _number,
        emit=operator.add,
        folds=True,
        python="({} + {})",
        numpy="({0} + {1})",
        algebra=Algebra.SUM,
        sympy=operator.add,
        latex=infix("+", Binding.SUM),
        derivatives=("1", "1"),
        inverses=("", "(- result a)"),
        traits=_IN_ANY_ORDER | _WRAPS,
        identity=0,
    )
    builtin(
        "-",
        (_number, _number),
        _number,
        emit=operator.sub,
        folds=True,
        python="({} - {})",
        numpy="({0} - {1})",
        algebra=Algebra.DIFFERENCE,
        sympy=operator.sub,
        latex=infix("-", Binding.SUM),
        derivatives=("1", "-1"),
        inverses=("(+ result b)", "(- a result)"),
        traits=_WRAPS,
        identity=0,
    )
    builtin(
        "*",
        (_number, _number),
        _number,
        emit=operator.mul,
        folds=True,
        python="({} * {})",
        numpy="({0} * {1})",
        algebra=Algebra.PRODUCT,
        sympy=operator.mul,
        latex=infix(r"\cdot", Binding.PRODUCT),
        derivatives=("b", "a"),
        inverses=("", "(/ result a)"),
        traits=_IN_ANY_ORDER | _WRAPS,
        identity=1,
    )
    for _name in ("-", "neg"):
        builtin(
            _name,
            (_number,),
            _number,
            emit=operator.neg,
            python="(-{})",
            numpy="(-{0})",
            algebra=Algebra.NEGATION,
            sympy=operator.neg,
            latex=Latex("-#", Binding.SUM, (Binding.PRODUCT,)),
            derivatives=("-1",),
            inverses=("(- result)",),
            traits=_WRAPS,
        )
    builtin(
        "abs",
        (_number,),
        _number,
        emit=abs,
        python="abs({})",
        numpy="np.abs({0})",
        sympy="Abs",
        latex=Latex(r"\left|#\right|"),
        derivatives=("(if (< a 0) -1 1)",),
        traits=Trait.OVERFLOWS | Trait.EVEN,
    )
    builtin(
        "min",
        (_number, _number),
        _number,
        emit=Val.min if _number == INT else lambda a, b: a.intrinsic("minimum", b),
        folds=True,
        python="min({}, {})" if _number == INT else minimum,
        numpy="np.minimum({0}, {1})",
        sympy="minimum",
        latex=applied(r"\min", 2),
        derivatives=("(if (<= a b) 1 0)", "(if (<= a b) 0 1)"),
        traits=_IN_ANY_ORDER,
        identity=2**63 - 1 if _number == INT else math.inf,
        acts_as="min" if _number == INT else "",
    )
    builtin(
        "max",
        (_number, _number),
        _number,
        emit=Val.max if _number == INT else lambda a, b: a.intrinsic("maximum", b),
        folds=True,
        python="max({}, {})" if _number == INT else maximum,
        numpy="np.maximum({0}, {1})",
        sympy="maximum",
        latex=applied(r"\max", 2),
        derivatives=("(if (>= a b) 1 0)", "(if (>= a b) 0 1)"),
        traits=_IN_ANY_ORDER,
        identity=-(2**63) if _number == INT else -math.inf,
        acts_as="max" if _number == INT else "",
    )
    builtin(
        "float",
        (_number,),
        FLOAT,
        emit=lambda number: number.to(F64),
        python="float({})",
        numpy="np.float64({0})",
        sympy="ToFloat" if _number == INT else "sympify",
        latex=Latex("#"),
        derivatives=("1",),
        inverses=("(int (floor (+ result 0.5)))",) if _number == INT else (),
    )


def truncate(x: float) -> int:
    return 0 if math.isnan(x) else int(min(max(x, -(2**63)), 2**63 - 1))


builtin("int", (INT,), INT, emit=lambda n: n, python="{}", numpy="{0}", sympy="sympify")
builtin(
    "int",
    (FLOAT,),
    INT,
    emit=lambda x: x.intrinsic("fptosi.sat", result=x.view(I64).type),
    python=truncate,
    numpy="np.where({0} >= 2.0**63, 2**63 - 1, np.int64(np.nan_to_num({0}).clip(-(2.0**63))))",
    sympy="Truncate",
)
