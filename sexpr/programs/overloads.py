"""Decide which symbol each name in a program means.

Going up the tree, each term learns its cheapest readings for every sort of slot. Going down, the
slot picks among them. Printing does the same, to learn where it must write `(the TYPE X)`.

The types of a lambda's variables follow from the other arguments of its call, so those are weighed
first. Where they leave a choice, the text states the types: `(fn ((x Float)) …)`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..typed.vocabulary import Vocabulary
from ..types import Arrow, Type
from .notation import Reading


@dataclass(slots=True, eq=False)
class Term:
    readings: Sequence[Reading]
    children: list[Term] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    """The types that `the` states for this term, outermost first: its slot's, or its own."""
    best: dict[int, list[Reading]] = field(default_factory=dict)
    """By sort, the readings that tie for the least cost, which includes that of the children."""
    is_lambda: bool = False

    def bindings(self, vocabulary: Vocabulary, place: int) -> dict[tuple[Type, ...], int]:
        """The lists of types that the lambda at this place may bind, each with its least cost."""
        found: dict[tuple[Type, ...], int] = {}
        for op, _, _ in self.readings:
            sorts = vocabulary.symbols[op].arguments
            if len(sorts) != len(self.children):
                continue
            values = [(c, s) for c, s in zip(self.children, sorts, strict=True) if not c.is_lambda]
            arrow = vocabulary.sorts[sorts[place]].type
            if isinstance(arrow, Arrow) and all(sort in child.best for child, sort in values):
                cost = sum(child.cost(vocabulary, sort) for child, sort in values)
                found[arrow.parameters] = min(cost, found.get(arrow.parameters, cost))
        return found

    def weigh(self, vocabulary: Vocabulary) -> None:
        """Fill in `best`. The children must have been weighed."""
        self.best = {}
        for op, value, cost in self.readings:
            symbol = vocabulary.symbols[op]
            if len(symbol.arguments) != len(self.children):
                continue
            slots = list(zip(self.children, symbol.arguments, strict=True))
            if any(sort not in child.best for child, sort in slots):
                continue
            if self.types and not self.allows(vocabulary, op):
                continue
            cost += sum(child.cost(vocabulary, sort) for child, sort in slots)
            tied = self.best.setdefault(symbol.sort, [])
            if tied and cost < tied[0].cost:
                tied.clear()
            if not tied or cost == tied[0].cost:
                tied.append(Reading(op, value, cost))

    def allows(self, vocabulary: Vocabulary, op: int) -> bool:
        symbol = vocabulary.symbols[op]
        return set(self.types) <= {str(symbol.type), str(vocabulary.sorts[symbol.sort].type)}

    def cost(self, vocabulary: Vocabulary, sort: int) -> int:
        if self.types:  # `(the Int x)` prefers a slot of Int to one of Any
            return int(self.types[0] != str(vocabulary.sorts[sort].type))
        return self.best[sort][0].cost


def cheapest(bindings: dict[tuple[Type, ...], int]) -> list[tuple[Type, ...]]:
    least = min(bindings.values(), default=0)
    return [types for types, cost in bindings.items() if cost == least]
