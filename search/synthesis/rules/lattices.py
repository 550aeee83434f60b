"""Solving a goal as an `and`, `or`, `min` or `max` of terms, each of which settles some of it.

    (or X Y) = 1110       X = 1100 and Y = 0110 both lie within the goal, and together cover it
    (max X Y) = 3 5       X = 3 1 and Y = 2 5 likewise

After Ding and Qiu (2024), "Enhanced enumeration techniques for syntax-guided synthesis of
bit-vector manipulations".
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sexpr.typed.hints import Behaviour
from sexpr.types import BOOL, INT, erase

from ..bank import Steps
from ..deduction import Deduction
from ..entries import VALUES
from ..language import Primitive, Term
from ..rows import Goal

_JOINS: dict[Behaviour | None, np.ufunc] = {
    Behaviour.OR: np.bitwise_or,
    Behaviour.AND: np.bitwise_and,
    Behaviour.MAX: np.maximum,
    Behaviour.MIN: np.minimum,
}
_MOST_PARTS, _FIRST_PARTS = 3_000, 12
_MOST_JOINED, _MOST_EXTREMES = 5, 3
_MOST_BOUNDS = 200

Words = NDArray[np.int64]


class Part(NamedTuple):
    bits: int
    """What it settles."""
    cost: int
    entry: int


def join_bounds(deduction: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    best = None
    for behaviour in filter(None, _JOINS) if erase(goal.type) in (BOOL, INT) else ():
        for primitive in deduction.language.acting_as(behaviour, goal.type)[:1]:
            found = _join(deduction, goal, primitive, limit)
            best, limit = (found, found.cost) if found else (best, limit)
            yield
    return best


class _Order(NamedTuple):
    """How a join's arguments stand to its result."""

    behaviour: Behaviour | None
    ones: int

    @property
    def is_bitwise(self) -> bool:
        return self.behaviour in (Behaviour.AND, Behaviour.OR)

    def allows(self, words: Words, wanted: Words) -> NDArray[np.bool_]:
        is_within: NDArray[np.bool_] = _JOINS[self.behaviour](words, wanted) == wanted
        return is_within

    def settled(self, words: Words, wanted: Words) -> int:
        flipped = words ^ self.ones if self.behaviour is Behaviour.AND else words
        return int.from_bytes((flipped if self.is_bitwise else words == wanted).tobytes())


def _join(deduction: Deduction, goal: Goal, primitive: Primitive, limit: int) -> Term | None:
    bank, wanted = deduction.bank, deduction.rows.get(goal.values)
    order = _Order(primitive.hints.acts_as, 1 if erase(goal.type) == BOOL else -1)
    entries = bank.select(goal.type, lambda row, words: order.allows(words, wanted[row]))
    if not order.is_bitwise:  # most bounds are met in no row
        values = deduction.heap.array[
            entries[: 10 * _MOST_PARTS, None] + VALUES + np.arange(len(wanted))
        ]
        deduction.heap.charge(4 * values.size)
        entries = entries[: len(values)][(values == wanted).sum(axis=1) > len(wanted) // 8][
            :_MOST_BOUNDS
        ]
    parts = [
        Part(order.settled(bank.values(entry), wanted), bank.cost(entry) + primitive.cost, entry)
        for entry in entries[:_MOST_PARTS].tolist()
    ]
    whole, best = order.settled(wanted, wanted), list[Part]()
    deduction.heap.charge(3_000 * len(parts))
    if reduce(lambda bits, part: bits | part.bits, parts, 0) != whole:
        return None
    most = _MOST_JOINED if order.is_bitwise else _MOST_EXTREMES
    for first in sorted(parts, key=lambda part: -part.bits.bit_count() / part.cost)[:_FIRST_PARTS]:
        chosen = _cover(whole & ~first.bits, parts, [first], most)
        deduction.heap.charge(400 * most * len(parts))
        if chosen and (cost := sum(part.cost for part in chosen) - primitive.cost) < limit:
            best, limit = chosen, cost
    terms = [bank.term(entry) for entry in sorted(part.entry for part in best)]
    return reduce(primitive, terms) if terms else None


def _cover(left: int, parts: Sequence[Part], chosen: list[Part], most: int) -> list[Part] | None:
    """Add the cheapest part that settles the rest, or else what settles most for its cost."""
    if not left or len(chosen) == most:
        return None if left else chosen
    last = [part for part in parts if not left & ~part.bits]
    part = max(last or parts, key=lambda part: (part.bits & left).bit_count() / part.cost)
    return _cover(left & ~part.bits, parts, [*chosen, part], most)
