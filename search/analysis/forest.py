"""Many programs as flat arrays, in which nodes that are written alike are equal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sexpr.programs.alphabet import alphabet_of

from ..jit import Ints, Struct, kernel

if TYPE_CHECKING:
    from sexpr import Problem, Program

    from ..results.result import Population

Integers: TypeAlias = NDArray[np.int64]


class Forest(Struct):
    """Programs end to end in prefix order."""

    labels: Ints
    words: Ints
    arities: Ints
    ends: Ints
    """Where each node's subtree ends."""
    starts: Ints
    """Where each program begins, and then where the last one ends."""

    def __init__(
        self, problem: Problem, ops: NDArray[np.uint16], values: Integers, sizes: Integers
    ) -> None:
        alphabet = alphabet_of(problem.vocabulary)
        super().__init__(
            labels=alphabet.labels[ops],
            words=alphabet.words[ops] + values,
            arities=alphabet.arities[ops],
            ends=np.empty(len(ops), np.int64),
            starts=np.concatenate([[0], np.cumsum(sizes)]),
        )
        self.sizes = sizes
        _find_ends(self, len(ops))

    @classmethod
    def of_programs(cls, programs: Sequence[Program]) -> Forest:
        """The forest of one or more programs, read in terms of the first one's problem."""
        problem = programs[0].problem
        adopted = [problem.adopt(program) for program in programs]
        ops = np.concatenate([program.ops for program in adopted])
        values = np.concatenate([program.values for program in adopted])
        return cls(problem, ops, values, np.array([program.size for program in adopted]))

    @classmethod
    def of_population(cls, problem: Problem, population: Population) -> Forest:
        pool, sizes = population.pool, population.sizes
        gaps = pool.scores["start"] - (np.cumsum(sizes) - sizes)
        nodes = np.arange(sizes.sum()) + np.repeat(gaps, sizes)
        values = np.asarray(pool.values)[nodes] if pool.has_values else np.zeros_like(nodes)
        return cls(problem, np.asarray(pool.ops)[nodes], values, sizes)


@kernel
def _find_ends(forest: Forest, count: int) -> None:
    for node in range(count - 1, -1, -1):
        end = node + 1
        for _ in range(forest.arities[node]):
            end = forest.ends[end]
        forest.ends[node] = end
