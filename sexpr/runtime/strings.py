"""Comparing strings in generated code."""

from __future__ import annotations

from typing import NamedTuple

from ..emit.code import Code, Struct, routine
from ..emit.values import I64, PTR, Val
from ..types.layout import HEADER
from .cells import CELL_TYPE, cell, payload, tag
from .context import Context


class Comparison(NamedTuple):
    order: Val
    """Negative if the first string comes first, and positive if the second does."""
    steps: Val
    """How many code points of each were looked at."""


def compare(code: Code, a: Val, b: Val) -> Comparison:
    both = _compare(code, a, b)
    return Comparison(payload(both), tag(both))


def equal(context: Context, a: Val, b: Val) -> Val:
    """Whether two strings are equal. It costs nothing to see that their lengths differ."""
    same = context.code.variable(Struct(a, HEADER)["length"].eq(Struct(b, HEADER)["length"]))
    with context.code.when(same.value):
        comparison = compare(context.code, a, b)
        context.charge(comparison.steps)
        same.value = comparison.order.eq(0)
    return same.value


@routine(CELL_TYPE, PTR, PTR)
def _compare(code: Code, a: Val, b: Val) -> None:
    left, right = Struct(a, HEADER), Struct(b, HEADER)
    shorter = left["length"].min(right["length"])
    with code.count(0, shorter) as index:
        gap = left.pointer("data").item(index, I64) - right.pointer("data").item(index, I64)
        with code.when(gap.ne(0)):
            code.give(cell(gap, index + 1))
    code.give(cell(left["length"] - right["length"], shorter))
