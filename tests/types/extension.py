"""Types and builtins that the language lacks, written as a file of `builtins/` is."""

import math

from sexpr import elementary
from sexpr.builtins.latex import applied
from sexpr.builtins.registry import Effect, T, Trait, builtin
from sexpr.types import (
    FLOAT,
    INT,
    Compound,
    register,
)


@register
class Ring(Compound):
    """A sequence whose indices wrap around."""

    name = "Ring"
    arities = (1,)

    @property
    def element(self):
        return self.arguments[0]


def around(ring, index):
    return ring[index % len(ring)]


builtin(
    "around",
    (Ring(T), INT),
    T,
    emit=lambda context, ring, index: ring.checked(_modulo(index, ring.length.max(1))).value,
    effects=Effect.HEAP,
    python=around,
    traits=Trait.INSPECTS,
)


def _modulo(index, length):
    return (index % length + length) % length


def sech(x: float) -> float:
    return 1 / math.cosh(x)


builtin(
    "sech",
    (FLOAT,),
    FLOAT,
    emit=lambda x: 2.0 / (elementary.exp(x) + elementary.exp(-x)),
    python=sech,
    sympy="sech",
    latex=applied(r"\operatorname{sech}"),
    derivatives=("(- (* result (tanh a)))",),
)
