"""The programs that a search may build: a vocabulary and its limits, as tables for kernels."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from sexpr.abi import VALUE
from sexpr.errors import Error
from sexpr.typed.vocabulary import Choice, Distribution, Kind, Normal, Symbol, Uniform, Vocabulary
from sexpr.types import FLOAT, STRING, erase

from ..jit import Array, Ints, Shorts, Struct, kernel
from ..jit.intrinsics import bits_of, float_of, wrapping_add
from ..numeric.random import Random, below, bits, normal, uniform
from .pool import Costs, Pool, append, enrol
from .scopes import Scopes

if TYPE_CHECKING:
    from sexpr import Problem, Program
    from sexpr.programs.patterns import Patterns

TALLEST = 60_000
"""The greatest height, given that depths have 16 bits."""

_FIXED, _CHOICE, _UNIFORM_INT, _UNIFORM_FLOAT, _NORMAL_INT, _NORMAL_FLOAT = range(6)

VARIABLES_DRAWN = 12
"""A new variable counts up to this, which most numbers of variables in sight divide evenly."""

Distributions: TypeAlias = tuple[Distribution | None, ...]


class Op(Struct):
    sort: int
    arity: int
    arguments: int
    """Where the sorts of the symbol's arguments begin in `Space.arguments`."""
    first_alternative: int
    """Where the symbols with this sort and arguments, this one too, begin in `Space.ranked`."""
    alternatives: int
    """The number of those symbols."""
    distribution: int
    parameters: int
    """Where the parameters of the symbol's distribution begin in `Space.parameters`."""


class SortRange(Struct):
    """A sort's place in `Space.ranked`: its leaves, and then its functions."""

    first: int
    first_function: int
    end: int


class Space(Struct):
    is_state = False

    ops: Array[Op]
    sorts: Array[SortRange]
    ranked: Ints
    arguments: Ints
    parameters: Ints
    branch_sorts: Ints
    branches: int
    height: int
    size: int
    """`height` and `size` are the limits on each branch."""
    largest: int
    """The most nodes in a whole program."""
    has_values: bool

    def __init__(
        self,
        vocabulary: Vocabulary,
        distributions: Distributions,
        height: int,
        size: int,
        patterns: Patterns | None = None,
    ) -> None:
        symbols = vocabulary.symbols
        super().__init__(
            branch_sorts=np.array([branch.sort for branch in vocabulary.branches], np.int64),
            branches=len(vocabulary.branches),
            height=min(height, size - 1, TALLEST),
            size=size,
            largest=size * len(vocabulary.branches),
            has_values=any(symbol.distribution for symbol in symbols) or vocabulary.has_lambdas,
        )
        self.vocabulary, self.distributions = vocabulary, distributions
        self.patterns = patterns
        costs = np.array([symbol.cost for symbol in symbols], np.int64)
        self._costs = Costs(vary=bool((costs > 1).any()), of_symbol=costs)
        self._tabulate(symbols, len(vocabulary.sorts))
        leaves = (op for op, s in enumerate(symbols) if not s.arguments and s.kind != Kind.VARIABLE)
        self._scopes = Scopes(symbols, {op: self._some_value(op) for op in leaves})

    def pool(self, members: int, row_words: int = 0) -> Pool:
        return Pool(members, self.largest, self.has_values, row_words, self._scopes, self._costs)

    def add(self, pool: Pool, program: Program) -> None:
        """Add a program to a pool, unscored."""
        if program.problem.vocabulary is not self.vocabulary:
            raise Error("the program belongs to another problem; parse its text with this one")
        count = program.size
        if count <= self.largest:
            pool.wanted = count if pool.used + count > pool.capacity else 0
            pool.make_room()
            if load(self, pool, program.ops, program.values, 0, count, np.zeros(count, np.int64)):
                return
        raise Error(
            f"a program of size {count} and height {program.height} is over the search's limits"
            f" for each branch, :size {self.size} and :height {self.height}"
        )

    def _tabulate(self, symbols: tuple[Symbol, ...], sorts: int) -> None:
        def signature(op: int) -> tuple[int, tuple[int, ...]]:
            return symbols[op].sort, symbols[op].arguments

        ranked = sorted(range(len(symbols)), key=signature)
        rows: dict[int, tuple[int, ...]] = {}
        arguments: list[int] = []
        parameters: list[int] = []
        for (sort, slots), group in groupby(ranked, signature):
            alike = list(group)
            shared = sort, len(slots), len(arguments), len(rows), len(alike)
            arguments += slots
            for op in alike:
                distribution, words = self._distribution(op)
                rows[op] = *shared, distribution, len(parameters)
                parameters += words
        self.ops = Op.array_of(rows[op] for op in range(len(symbols)))
        self.ranked = np.array(ranked, np.int64)
        self.arguments = np.array(arguments, np.int64)
        self.parameters = np.array(parameters, np.int64)
        classes = [2 * symbols[op].sort + bool(symbols[op].arguments) for op in ranked]
        edges = np.searchsorted(classes, range(2 * sorts + 1))
        self.sorts = SortRange.array_of(tuple(edges[2 * s : 2 * s + 3]) for s in range(sorts))

    def _some_value(self, op: int) -> int:
        distribution, words = self._distribution(op)
        return 0 if distribution in (_FIXED, _NORMAL_INT) else words[distribution == _CHOICE]

    def _distribution(self, op: int) -> tuple[int, list[int]]:
        def words(numbers: Iterable[Any], floats: bool) -> list[int]:
            return list(np.array(list(numbers), np.float64 if floats else VALUE).view(VALUE))

        type_ = erase(self.vocabulary.symbols[op].type)
        is_float = type_ == FLOAT
        if self.vocabulary.symbols[op].kind is Kind.VARIABLE:
            return _UNIFORM_INT, [0, VARIABLES_DRAWN - 1]
        match self.distributions[op]:
            case Choice(values) if type_ == STRING:
                return _CHOICE, [len(values), *map(self.vocabulary.texts.add, map(str, values))]
            case Choice(values):
                return _CHOICE, [len(values), *words(values, is_float)]
            case Uniform(low, high):
                return _UNIFORM_FLOAT if is_float else _UNIFORM_INT, words((low, high), is_float)
            case Normal(mean, deviation):
                return _NORMAL_FLOAT if is_float else _NORMAL_INT, words((mean, deviation), True)
        return _FIXED, []


_recent_space = lru_cache(maxsize=16)(Space)


def space_of(problem: Problem, height: int, size: int) -> Space:
    """The programs of a problem whose branches are within these limits."""
    return _recent_space(problem.vocabulary, problem.distributions, height, size, problem.patterns)


@kernel
def op_at(space: Space, pool: Pool, node: int) -> Op:
    return space.ops[pool.ops[node]]


@kernel
def is_ephemeral(op: Op) -> bool:
    return op.distribution != _FIXED


@kernel
def is_continuous(op: Op) -> bool:
    return op.distribution in (_UNIFORM_FLOAT, _NORMAL_FLOAT)


@kernel
def within_range(space: Space, op: Op, value: float) -> float:
    """The nearest number to the value that a continuous ephemeral could draw."""
    if op.distribution == _NORMAL_FLOAT:
        return min(max(value, -1e300), 1e300)
    low, high = space.parameters[op.parameters], space.parameters[op.parameters + 1]
    return min(max(value, float_of(low)), float_of(high))


@kernel
def draw_symbol(space: Space, rng: Random, first: int, end: int) -> int:
    """Draw an opcode from a part of `Space.ranked`."""
    return space.ranked[first + below(rng, end - first)]


@kernel
def draw_value(space: Space, rng: Random, op: Op) -> int:
    if not is_ephemeral(op):
        return 0
    first, second = space.parameters[op.parameters], space.parameters[op.parameters + 1]
    if op.distribution == _CHOICE:
        return space.parameters[op.parameters + 1 + below(rng, first)]
    if op.distribution == _UNIFORM_INT:
        span = wrapping_add(second, wrapping_add(~first, 2))  # 0 for the whole range
        return wrapping_add(first, below(rng, span)) if span else bits(rng)
    if op.distribution == _UNIFORM_FLOAT:
        low, high, share = float_of(first), float_of(second), uniform(rng)
        return bits_of(min(max(low * (1.0 - share) + high * share, low), high))
    number = float_of(first) + float_of(second) * normal(rng)
    if op.distribution == _NORMAL_FLOAT:
        return bits_of(number)
    return math.floor(min(max(number + 0.5, -(2.0**63)), 2.0**63 - 1024))


@kernel
def write_node(space: Space, rng: Random, pool: Pool, opcode: int, depth: int) -> None:
    """Append one node, drawing its value if it is an ephemeral."""
    append(pool, opcode, draw_value(space, rng, space.ops[opcode]) if pool.has_values else 0, depth)


@kernel
def load(
    space: Space, pool: Pool, ops: Shorts, values: Ints, first: int, end: int, holes: Ints
) -> bool:
    """Add the program at `ops[first:end]`, with its depths. False if it is over the limits."""
    start, open_holes, root = pool.used - first, 0, 0
    for node in range(first, end):
        if open_holes == 0:
            holes[0], open_holes, root = 0, 1, node
        open_holes -= 1
        depth = holes[open_holes]
        if depth > space.height or node - root >= space.size:
            return False
        pool.ops[start + node], pool.depths[start + node] = ops[node], depth
        if pool.has_values:
            pool.values[start + node] = values[node] if is_ephemeral(space.ops[ops[node]]) else 0
        for _ in range(space.ops[ops[node]].arity):
            holes[open_holes] = depth + 1
            open_holes += 1
    pool.used = start + end
    enrol(pool, start + first)
    return True
