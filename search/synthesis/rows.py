"""The rows on which terms are compared: cases, or cases with values for some variables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sexpr.abi import FAULT
from sexpr.memory.columns import Decoder, Image
from sexpr.typed.vocabulary import Kind
from sexpr.types import FLOAT, INT, Arrow, Reference, Type, erase

from .heap import MOST_NODES, Heap, HeapFull
from .language import Language, Term, tag_of

Indices = NDArray[np.int64]

_LEAST_STEPS, _STEPS_FOR_AN_ELEMENT = 400, 30
_LEAST_ROOM, _ROOM_FOR_AN_ELEMENT = 2_400, 100
_AMPLE_STEPS = 200_000
_LARGEST_COUNT = 300
"""An Int up to this may be the length of a sequence, and adds to the bulk of its row."""


class Leaf(NamedTuple):
    """A leaf whose values are known: an input, a variable, or a term that counts as one."""

    term: Term
    type: Type
    values: int


class Constant(NamedTuple):
    term: Term
    type: Type
    word: int
    level: int
    """The level at which a bank takes it in."""


class Goal(NamedTuple):
    """A value that is wanted in each row."""

    type: Type
    values: int
    tolerances: int = 0
    """For a Float, the column of how far from each value it may be."""


@dataclass(frozen=True)
class Rows:
    """Some rows, with the values of every leaf in each."""

    heap: Heap
    language: Language
    count: int
    cases: int
    """The column that says which case each row is of."""
    leaves: tuple[Leaf, ...] = ()
    constants: tuple[Constant, ...] = ()
    nesting: int = 0
    """The number of lambdas that these rows are inside."""

    @classmethod
    def of_cases(cls, heap: Heap, language: Language, cases: Indices) -> Rows:
        bare = cls(heap, language, len(cases), heap.put(cases))
        leaves = (Leaf(term, type_, bare.run(term)) for term, type_ in language.inputs)
        one = replace(bare, count=1)
        constants = (
            Constant(term, type_, int(one.get(one.run(term))[0]), term.cost + delay)
            for delay, each in enumerate((language.constants, language.late_constants))
            for term, type_ in each
        )
        return replace(bare, leaves=tuple(leaves), constants=tuple(constants))

    def get(self, column: int) -> NDArray[np.int64]:
        return self.heap.get(column, self.count)

    def decoded(self, goal: Goal) -> list[Any]:
        return Decoder().decode(self.get(goal.values), erase(goal.type))

    def varies(self, goal: Goal) -> bool:
        keys = self.heap.keys(self.get(goal.values), tag_of(goal.type))
        return bool((keys != keys[0]).any())

    def take(self, indices: Indices) -> Rows:
        """Some of the rows, any of which may be repeated."""
        taken = (each._replace(values=self.gather(each.values, indices)) for each in self.leaves)
        cases = self.gather(self.cases, indices)
        return replace(self, count=len(indices), cases=cases, leaves=tuple(taken))

    def gather(self, column: int, indices: Indices) -> int:
        return self.heap.put(self.get(column)[indices])

    def narrow(self, goal: Goal, indices: Indices) -> Goal:
        """A goal for the rows that `take` gives."""
        tolerances = goal.tolerances and self.gather(goal.tolerances, indices)
        return Goal(goal.type, self.gather(goal.values, indices), tolerances)

    def binding(self, types: Sequence[Type], values: Sequence[NDArray[np.int64]]) -> Rows:
        """These rows inside a lambda. Its variables come last among the leaves."""
        symbols, bound = self.language.problem.vocabulary.symbols, Counter(types)
        leaves = []
        for term, type_, column in self.leaves:
            shift = bound[type_] if symbols[term.op].kind is Kind.VARIABLE else 0
            leaves.append(Leaf(term._replace(value=term.value + shift), type_, column))
        for type_, words in zip(types, values, strict=True):
            bound[type_] -= 1
            if leaf := self.language.variable(type_, bound[type_]):
                leaves.append(Leaf(leaf, type_, self.heap.put(words)))
        return replace(self, leaves=tuple(leaves), nesting=self.nesting + 1)

    def with_leaves(self, terms: Sequence[Term]) -> Rows:
        """These rows, in which some terms that have no free variables count as leaves."""
        added = (Leaf(term, self.language.type_of(term), self.run(term)) for term in terms)
        return replace(self, leaves=(*self.leaves, *added))

    def bulk(self, column: int, type_: Type) -> NDArray[np.int64]:
        """About how many elements it takes to work on each value of a column."""
        words, base = self.get(column), erase(type_)
        if base == INT:
            return np.where((words > 0) & (words <= _LARGEST_COUNT), words, 8 * (words != 0))
        if not isinstance(base, Reference) or (words == FAULT).any():
            return np.zeros(self.count, np.int64)
        lengths = self.heap.lengths(words)
        if isinstance(base.element, Reference):
            inner = np.append(0, self.heap.lengths(self.heap.elements(words)).cumsum())
            lengths = lengths + np.diff(inner[np.append(0, lengths.cumsum())])
        return lengths

    @cached_property
    def bulks(self) -> NDArray[np.int64]:
        found = (
            self.bulk(each.values, each.type) for each in self.leaves if not each.term.children
        )
        return sum(found, np.zeros(self.count, np.int64))

    def limits(self, goal: Goal | None = None) -> dict[str, int]:
        """What a term may spend on a row: enough for a few passes over the bulkiest."""
        bulks = self.bulks
        if goal and isinstance(erase(goal.type), Reference):
            bulks = bulks + self.bulk(goal.values, goal.type)
        bulk = int(bulks.max())
        return {
            "steps": _LEAST_STEPS + _STEPS_FOR_AN_ELEMENT * bulk,
            "room": _LEAST_ROOM + _ROOM_FOR_AN_ELEMENT * bulk,
        }

    def run(self, term: Term, **settings: Any) -> int:
        """The column of a term's values, within the problem's own limits."""
        nodes = self.nodes(term)
        if len(nodes) > MOST_NODES:
            return self.heap.put(np.full(self.count, FAULT))
        return self.apply(nodes, self.language.type_of(term), **settings)

    def apply(self, nodes: Sequence[tuple[int, int]], type_: Type, **settings: Any) -> int:
        steps = min(self.language.problem.limits.steps, _AMPLE_STEPS + 100 * int(self.bulks.max()))
        usual = {
            "steps": steps,
            "room": 8 * self.heap.room_left,
            "cases": self.heap.address_of(self.cases),
        }
        return self.heap.run(nodes, tag_of(type_), self.count, **usual | settings)

    def call(self, op: int, columns: Sequence[int], type_: Type, **settings: Any) -> int:
        """The column that an opcode gives for some columns."""
        return self.apply([(op, 0), *map(self.heap.leaf, columns)], type_, **settings)

    def storing(self, words: NDArray[Any], type_: Type) -> Goal:
        """The goal of having these values, which are as the scorer reads them."""
        leaf = self.heap.leaf(
            self.heap.put(words.astype(np.int64) if words.dtype == bool else words)
        )
        stored = self.get(self.apply([leaf], type_))
        if isinstance(erase(type_), Reference) and self.heap.settings["faults"]:
            raise HeapFull
        return self.exact_goal(type_, stored)

    def goal_of(self, values: Sequence[Any], type_: Type) -> Goal:
        """The goal of having these values of Python's."""
        image = Image()  # which owns the memory that the words point to
        return self.storing(image.encode(values, erase(type_)), type_)

    def wanting(self, goal: Goal) -> dict[str, int]:
        """The settings with which any value but the goal's is a fault."""
        address_of = self.heap.address_of
        return {"wanted": address_of(goal.values), "tolerances": address_of(goal.tolerances)}

    def misses(self, term: Term, goal: Goal) -> Indices:
        """The rows in which a term does not give what is wanted."""
        with self.heap.released():
            return np.flatnonzero(self.get(self.run(term, **self.wanting(goal))) == FAULT)

    def exact_goal(self, type_: Type, words: NDArray[np.int64]) -> Goal:
        """A goal whose Floats may differ only by rounding."""
        slack = self.heap.put(1e-12 * abs(words.view(float))) if erase(type_) == FLOAT else 0
        return Goal(type_, self.heap.put(words), slack)

    def nodes(self, root: Term) -> list[tuple[int, int]]:
        """A term in prefix order, with a column for each variable that it does not bind."""
        symbols, heap = self.language.problem.vocabulary.symbols, self.heap
        free = {(each.type, each.term.value): each.values for each in self.variables}
        nodes, pending = [], [(root, tuple[Type, ...]())]
        while pending:
            term, bound = pending.pop()
            symbol = symbols[term.op]
            outer = term.value - bound.count(symbol.type)
            if symbol.kind is Kind.VARIABLE and outer >= 0:
                nodes.append(heap.leaf(free[symbol.type, outer]))
                continue
            nodes.append((term.op, term.value))
            inner = bound + symbol.type.parameters if isinstance(symbol.type, Arrow) else bound
            pending += ((child, inner) for child in reversed(term.children))
        return nodes

    @cached_property
    def variables(self) -> list[Leaf]:
        symbols = self.language.problem.vocabulary.symbols
        return [each for each in self.leaves if symbols[each.term.op].kind is Kind.VARIABLE]
