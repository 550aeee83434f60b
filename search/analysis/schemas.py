"""GP-schemas and their measures (O'Reilly, An Analysis of Genetic Programming, 1995, 4.1)."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from sexpr import Error, Problem, Program

from ..engine.history import Reals
from ..settings.arguments import require_problem
from ..settings.spec import Share, checked
from .counting import MOST_TALLIES, count_instantiations
from .forest import Forest, Integers
from .fragments import Fragment, read_fragments

_MOST_LISTED = 100_000


class Instantiation(NamedTuple):
    roots: tuple[int, ...]
    """The `Node.index` of each occurrence, in the order of the schema's fragments."""
    variable_length: int


@dataclass(frozen=True)
class SchemaMeasures:
    """A schema's measures in each program: its instances, and the rest of the longest, or NaN."""

    instances: Integers
    variable_length: Reals
    defining_length: Reals
    disruption: Reals
    """The share of the crossover points that lie within the instantiation."""
    biased_disruption: Reals
    """The disruption by the thesis's formula for a leaf bias, far below the real probability."""
    corrected_disruption: Reals
    """The probability that crossover with the leaf bias picks a point in the instantiation."""
    compactness: Reals
    """The compactness is 1 - disruption."""

    def to_json(self) -> list[dict[str, Any]]:
        columns = [column.tolist() for column in vars(self).values()]
        return [dict(zip(vars(self), row, strict=True)) for row in zip(*columns, strict=True)]


class Schema:
    """Fragments with `#` wildcards, and how often each must occur: `((+ 3 4) 2) (- # #)`."""

    def __init__(self, problem: Problem, text: str) -> None:
        require_problem(problem)
        self.problem = problem
        self._counts = counts = read_fragments(problem, text)
        if math.prod(count + 1 for count in counts.values()) > MOST_TALLIES:
            raise Error(
                "the schema has too many occurrences to count exactly: adding 1 to each count and"
                f" multiplying them must give at most {MOST_TALLIES}"
            )
        self.order = sum(fragment.order for fragment in counts.elements())
        self.fixed_length = sum(fragment.fixed_edges for fragment in counts.elements())

    def __str__(self) -> str:
        pairs = self._counts.items()
        return " ".join(f.text if n == 1 else f"({_unmistakable(f)} {n})" for f, n in pairs)

    def __repr__(self) -> str:
        return f"<Schema {self}>"

    def to_json(self) -> dict[str, Any]:
        return {"schema": str(self), "order": self.order, "fixed_length": self.fixed_length}

    def count(self, program: Program | str) -> int:
        """Count the ways in which a program instantiates the schema."""
        return int(self.measure([program]).instances[0])

    def measure(self, programs: Iterable[Program | str], leaf_bias: float = 0.1) -> SchemaMeasures:
        is_one = isinstance(programs, Program | str)
        if is_one or not (adopted := [*map(self.problem.adopt, programs)]):
            raise Error("measure needs a list of at least one program")
        bias = checked(leaf_bias, Share, "the leaf bias")
        return self.measure_forest(Forest.of_programs(adopted), bias)

    def measure_forest(self, forest: Forest, leaf_bias: float) -> SchemaMeasures:
        instances, longest = count_instantiations(self._counts, forest)
        length, sizes = np.where(instances > 0, longest, np.nan), forest.sizes
        # A schema of one leaf has no edge, so no crossover point lies within it.
        leaves = np.minimum(sum(fragment.leaves for fragment in self._counts.elements()), length)
        all_leaves = np.add.reduceat(np.asarray(forest.arities) == 0, np.cumsum(sizes) - sizes)
        functions = sizes - all_leaves
        bias = np.where(functions > 0, leaf_bias, 1.0)
        at_leaves, at_functions = leaves / all_leaves, (length - leaves) / np.maximum(functions, 1)
        return SchemaMeasures(
            instances=instances,
            variable_length=length - self.fixed_length,
            defining_length=length,
            disruption=length / sizes,
            biased_disruption=(leaf_bias * leaves + (1 - leaf_bias) * (length - leaves)) / sizes,
            corrected_disruption=bias * at_leaves + (1 - bias) * at_functions,
            compactness=1 - length / sizes,
        )

    def instantiations(self, program: Program | str) -> list[Instantiation]:
        """List the program's instantiations of the schema, if there are few enough."""
        forest = Forest.of_programs([self.problem.adopt(program)])
        matches = [
            (fragment.places(forest)[:, [not p.is_hole for p in fragment.parts]].tolist(), count)
            for fragment, count in self._counts.items()
        ]
        candidates = math.prod(math.comb(len(found), count) for found, count in matches)
        if candidates > _MOST_LISTED:
            raise Error(f"there are too many to list: over {_MOST_LISTED:,} to try; use count")
        parents, listed = _parents(np.asarray(forest.ends).tolist()), []
        for choice in product(*(combinations(*match) for match in matches)) if candidates else ():
            occurrences = [occurrence for group in choice for occurrence in group]
            nodes = [node for occurrence in occurrences for node in occurrence]
            if len(set(nodes)) == len(nodes):
                roots = tuple(occurrence[0] for occurrence in occurrences)
                listed.append(Instantiation(roots, _span(parents, nodes) - self.fixed_length))
        return listed


def _unmistakable(fragment: Fragment) -> str:
    """The fragment's text, with a leaf in brackets, since `(x 2)` could be read as a call."""
    return fragment.text if len(fragment.parts) > 1 else f"({fragment.text})"


def _parents(ends: Sequence[int]) -> list[int]:
    """Each node's parent, which is -1 for the root of a branch."""
    parents: list[int] = []
    for node in range(len(ends)):
        parent = node - 1
        while parent >= 0 and ends[parent] <= node:
            parent = parents[parent]
        parents.append(parent)
    return parents


def _span(parents: Sequence[int], nodes: Iterable[int]) -> int:
    """The edges of the smallest subtree that holds the nodes."""
    frontier, edges = set(nodes), 0
    while len(frontier) > 1:
        frontier.remove(last := max(frontier))
        frontier.add(parents[last])
        edges += 1
    return edges
