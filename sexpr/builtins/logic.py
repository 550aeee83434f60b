"""Truth and comparison. On Bools these are bitwise, so they work on packed bits too."""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from ..emit.values import Val
from ..runtime import nested, strings
from ..runtime.context import Context
from ..types import BOOL, FLOAT, INT, STRING, Type
from .latex import Binding, Latex, infix
from .registry import Effect, T, Trait, builtin

_NUMBERS = (INT, FLOAT)
_EQUALITY = Trait.EQUALITY | Trait.COMMUTATIVE

builtin(
    "not",
    (BOOL,),
    BOOL,
    emit=operator.invert,
    python="(not {})",
    numpy="np.logical_not({0})",
    sympy="Not",
    latex=Latex(r"\lnot #", operands=(Binding.PREFIX,)),
)
builtin(
    "xor",
    (BOOL, BOOL),
    BOOL,
    emit=operator.xor,
    folds=True,
    python="({} ^ {})",
    numpy="({0} ^ {1})",
    sympy="Xor",
    latex=infix(r"\oplus", Binding.LOGIC),
    traits=Trait.COMMUTATIVE | Trait.ASSOCIATIVE,
    identity=False,
    inverses=("", "(xor result a)"),
)


def _relation(
    name: str,
    types: Iterable[Type],
    emit: Callable[[Val, Val], Val],
    *,
    python: str,
    sympy: str,
    latex: str,
    traits: Trait = Trait.NONE,
) -> None:
    """Define a comparison at each of some types. `python` and `latex` are its signs."""
    for type_ in types:
        builtin(
            name,
            (type_, type_),
            BOOL,
            emit=emit,
            python=f"({{}} {python} {{}})",
            numpy=f"({{0}} {python} {{1}})",
            sympy=sympy,
            latex=infix(latex, Binding.RELATION),
            traits=traits,
            acts_as="less" if name == "<" and type_ in _NUMBERS else "",
        )


def _agree(a: Val, b: Val) -> Val:
    return ~(a ^ b)


_relation("=", [BOOL], _agree, python="==", sympy="Equivalent", latex="=", traits=_EQUALITY)
_relation("!=", [BOOL], operator.xor, python="!=", sympy="Xor", latex=r"\ne", traits=_EQUALITY)
_relation("=", _NUMBERS, Val.eq, python="==", sympy="Eq", latex="=", traits=_EQUALITY)
_relation("!=", _NUMBERS, Val.ne, python="!=", sympy="Ne", latex=r"\ne", traits=_EQUALITY)
_relation("<", _NUMBERS, operator.lt, python="<", sympy="Lt", latex="<")
_relation("<=", _NUMBERS, operator.le, python="<=", sympy="Le", latex=r"\le")
_relation(">", _NUMBERS, operator.gt, python=">", sympy="Gt", latex=">")
_relation(">=", _NUMBERS, operator.ge, python=">=", sympy="Ge", latex=r"\ge")


def _equality(type_: Type, equal: Callable[[Context, Any, Any], Val], effects: Effect) -> None:
    for name, emit, word in [("=", equal, ""), ("!=", lambda *given: ~equal(*given), "not ")]:
        builtin(
            name,
            (type_, type_),
            BOOL,
            emit=emit,
            effects=effects,
            python=f"({word}equal({{meter}}, {{}}, {{}}))",
            traits=_EQUALITY,
        )


_equality(STRING, lambda context, a, b: strings.equal(context, a.address, b.address), Effect.HEAP)
_equality(T, nested.equal, Effect.HEAP | Effect.BOXED)
