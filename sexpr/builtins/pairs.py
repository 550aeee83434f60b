"""The builtins that make a pair and take it apart."""

from typing import Any

from ..emit.values import Val
from ..runtime.cells import CELL_TYPE
from ..runtime.context import Context
from ..runtime.python import Meter, Pair, allocate
from ..runtime.vectors import new_vector
from ..types import Pair as PairType
from ..types import TypeVariable
from .registry import Effect, Trait, builtin

A, B = TypeVariable("A"), TypeVariable("B")


def _emit_pair(context: Context, first: Val, second: Val) -> Val:
    pair = new_vector(context, CELL_TYPE, context.code.constant(2))
    pair[0].value, pair[1].value = first, second
    return pair.address


def new_pair(meter: Meter, first: Any, second: Any) -> Pair:
    allocate(meter, 2)
    return Pair(first, second)


builtin(
    "pair",
    (A, B),
    PairType(A, B),
    emit=_emit_pair,
    effects=Effect.HEAP | Effect.ALLOCATES | Effect.BOXED,
    python=new_pair,
)

for _index, (_name, _part) in enumerate([("first", A), ("second", B)]):
    builtin(
        _name,
        (PairType(A, B),),
        _part,
        emit=lambda context, pair, index=_index: pair[index].value,
        effects=Effect.HEAP,
        python=f"{{}}.{_name}",
        traits=Trait.INSPECTS,
    )
