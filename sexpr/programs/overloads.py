"""Decide which symbol each name in a program means.

Going up the tree, each term learns its cheapest readings for every sort of slot. Going down, the
slot picks among them. Printing does the same, to learn where it must write `(the TYPE X)`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..typed.vocabulary import Vocabulary
from .notation import Reading


@dataclass(slots=True, eq=False)
class Term:
    readings: Sequence[Reading]
    children: list[Term] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    """The types that `the` states for this term, outermost first: its slot's, or its own."""
    best: dict[int, list[Reading]] = field(default_factory=dict)
    """By sort, the readings that tie for the least cost, which includes that of the children."""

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
