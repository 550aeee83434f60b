"""Random trees, drawn from a stochastic grammar that is worked out in advance.

Koza's grow and full methods choose each node among the symbols that can still be finished. Asking
for a least height as well would mean redrawing whole trees. The grammar has that condition folded
into its weights, so each tree is drawn once, with the probability that redrawing would give it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sexpr.errors import Error

from ..jit import Array, Ints, Struct, kernel
from ..numeric.portable import exp, log, sum_in_order
from ..numeric.random import Random, below, uniform
from .patterns import Matcher, is_forbidden
from .pool import Pool, drop_last, enrol
from .space import Space, draw_symbol, write_node
from .tree import program

TALLEST_DRAWN = 100
_REDRAWS = 8
_FORBIDDEN_REDRAWS = 100
_DEPTH_BITS = 16


class Shape(NamedTuple):
    """A height from `low` to `high`, or else the nearest that the limits and the types allow."""

    low: int
    high: int
    full: bool = False


class Rule(Struct):
    first: int
    """The first of the rule's productions, which follow each other, the likeliest first."""
    smallest: int
    least_size: int


class Production(Struct):
    edge: float
    """The probability of this production and those before it."""
    first_symbol: int
    end_symbol: int
    first_child: int
    arity: int
    extra_size: int
    """How many more nodes this production needs than the smallest of its rule."""


class Grammar(Struct):
    is_state = False

    rules: Array[Rule]
    productions: Array[Production]
    children: Ints
    """The rule for each argument, the last one first."""
    starts: Ints
    """The rule for each sort and shape, or -1 where nothing fits the limits."""
    shapes: int

    def __init__(self, space: Space, shapes: Sequence[Shape]) -> None:
        builder = _Builder(space)
        sorts = range(len(space.vocabulary.sorts))
        starts = [[builder.nearest(sort, shape) for shape in shapes] for sort in sorts]
        for branch in space.vocabulary.branches:
            if min(starts[branch.sort]) < 0:
                limits = f":height {builder.tallest} and :size {space.size}"
                raise Error(f"no random program fits {limits}; raise them")
        super().__init__(
            rules=Rule.array_of(builder.rules),
            productions=Production.array_of(builder.productions),
            children=np.array(builder.children, np.int64),
            starts=np.array(starts, np.int64),
            shapes=len(shapes),
        )


class _Goal(NamedTuple):
    """A tree that may grow to `ceiling`, and turns out to have a height from `low` to `high`."""

    sort: int
    ceiling: int
    low: int
    high: int
    full: bool


class _Found(NamedTuple):
    rule: int
    log_probability: float
    """The log of the probability that a tree grown freely to the ceiling meets the goal."""
    least_size: int


class _Signature(NamedTuple):
    """Symbols that differ only in name: a part of `Space.ranked`."""

    first: int
    count_: int
    arguments: tuple[int, ...]


class _Way(NamedTuple):
    log_probability: float
    least_size: int
    signature: _Signature
    children: list[int]


class _Builder:
    def __init__(self, space: Space) -> None:
        self.size, self.tallest = space.size, min(space.height, TALLEST_DRAWN)
        self.rules: list[tuple[int, ...]] = []
        self.productions: list[tuple[float, ...]] = []
        self.children: list[int] = []
        self.found: dict[_Goal, _Found | None] = {}
        self.signatures: list[set[_Signature]] = [set() for _ in space.vocabulary.sorts]
        places = np.asarray(space.ops)[["first_alternative", "alternatives"]].tolist()
        for symbol, (first, count) in zip(space.vocabulary.symbols, places, strict=True):
            self.signatures[symbol.sort].add(_Signature(first, count, symbol.arguments))

    def nearest(self, sort: int, shape: Shape) -> int:
        high = min(shape.high, self.tallest)
        if shape.full:
            goals = [_Goal(sort, h, 0, h, True) for h in range(high, -1, -1)]
        else:
            goals = [_Goal(sort, high, h, high, False) for h in range(min(shape.low, high), -1, -1)]
        goals += [_Goal(sort, h, 0, h, False) for h in range(high, self.tallest + 1)]
        return next((found.rule for found in map(self.find, goals) if found), -1)

    def find(self, goal: _Goal) -> _Found | None:
        if goal.high < goal.low:
            return None
        if goal not in self.found:
            ways = [way for way in self._ways(goal) if way.least_size <= self.size]
            self.found[goal] = self._add_rule(sorted(ways, reverse=True)) if ways else None
        return self.found[goal]

    def _ways(self, goal: _Goal) -> Iterator[_Way]:
        lower = goal.ceiling - 1
        choices = [
            signature
            for signature in self.signatures[goal.sort]
            if all(self.find(_Goal(sort, lower, 0, lower, False)) for sort in signature.arguments)
        ]
        if goal.full:
            choices = [signature for signature in choices if signature.arguments] or choices
        symbols = sum(signature.count_ for signature in choices)
        for signature in choices:
            share = log(signature.count_ / symbols)
            for goals in _split(goal, signature.arguments):
                children = [found for found in map(self.find, goals) if found]
                if len(children) == len(goals):
                    probability = share + sum_in_order(child.log_probability for child in children)
                    size = 1 + sum(child.least_size for child in children)
                    yield _Way(probability, size, signature, [child.rule for child in children])

    def _add_rule(self, ways: list[_Way]) -> _Found:
        weights = [exp(way.log_probability - ways[0].log_probability) for way in ways]
        sizes = [way.least_size for way in ways]
        first, total, least, edge = len(self.productions), sum_in_order(weights), min(sizes), 0.0
        for way, weight in zip(ways, weights, strict=True):
            edge = 1.0 if way is ways[-1] else edge + weight / total
            symbols = way.signature.first, way.signature.first + way.signature.count_
            children = len(self.children), len(way.children)
            self.productions.append((edge, *symbols, *children, way.least_size - least))
            self.children += reversed(way.children)
        self.rules.append((first, first + sizes.index(least), least))
        return _Found(len(self.rules) - 1, ways[0].log_probability + log(total), least)


def _split(goal: _Goal, sorts: tuple[int, ...]) -> Iterator[list[_Goal]]:
    """The separate ways in which arguments meet a goal: one for each that is first to be tall."""
    ceiling, low, high = goal.ceiling - 1, goal.low - 1, goal.high - 1
    free = [_Goal(sort, ceiling, 0, high, goal.full) for sort in sorts]
    if goal.low == 0:
        yield free
        return
    for place, tall in enumerate(free):
        short = [earlier._replace(high=low - 1) for earlier in free[:place]]
        yield [*short, tall._replace(low=low), *free[place + 1 :]]


class TreeBuilder(Struct):
    """What drawing a tree takes, besides a grammar."""

    is_state = False

    space: Space
    rng: Random
    holes: Ints
    """The rule and the depth of each subtree that is still to be drawn."""
    matcher: Matcher


class Hole(NamedTuple):
    """A subtree that is still to be drawn."""

    wanted: int
    """The rule or the sort to draw it from."""
    depth: int


@kernel
def pack_hole(wanted: int, depth: int) -> int:
    return wanted << _DEPTH_BITS | depth


@kernel
def unpack_hole(word: int) -> Hole:
    return Hole(word >> _DEPTH_BITS, word & (1 << _DEPTH_BITS) - 1)


@kernel
def write_tree(
    builder: TreeBuilder, grammar: Grammar, rule: int, pool: Pool, depth: int, room: int
) -> bool:
    """Append a random tree of at most `room` nodes. False if the rule has none so small."""
    if rule < 0 or grammar.rules[rule].least_size > room:
        return False
    space, rng, holes = builder.space, builder.rng, builder.holes
    spare = room - grammar.rules[rule].least_size
    holes[0], open_holes = pack_hole(rule, depth), 1
    while open_holes:
        open_holes -= 1
        rule, depth = unpack_hole(holes[open_holes])
        production = _choose(grammar, rng, grammar.rules[rule], spare)
        spare -= production.extra_size
        opcode = draw_symbol(space, rng, production.first_symbol, production.end_symbol)
        write_node(space, rng, pool, opcode, depth)
        for child in range(production.first_child, production.first_child + production.arity):
            holes[open_holes] = pack_hole(grammar.children[child], depth + 1)
            open_holes += 1
    return True


@kernel
def _choose(grammar: Grammar, rng: Random, rule: Rule, spare: int) -> Production:
    for _ in range(_REDRAWS):
        index, spin = rule.first, uniform(rng)
        while spin >= grammar.productions[index].edge:
            index += 1
        if grammar.productions[index].extra_size <= spare:
            return grammar.productions[index]
    return grammar.productions[rule.smallest]


@kernel
def start_rule(grammar: Grammar, sort: int, shape: int) -> int:
    return grammar.starts[sort * grammar.shapes + shape]


@kernel
def add_random(builder: TreeBuilder, grammar: Grammar, pool: Pool) -> None:
    """Add a program whose branches have one of the grammar's shapes, and seldom a forbidden one."""
    space, start = builder.space, pool.used
    for attempt in range(_FORBIDDEN_REDRAWS):
        if attempt:
            drop_last(pool)
        shape = below(builder.rng, grammar.shapes)
        for branch in range(space.branches):
            rule = start_rule(grammar, space.branch_sorts[branch], shape)
            write_tree(builder, grammar, rule, pool, 0, space.size)
        enrol(pool, start)
        if not is_forbidden(builder.matcher, program(pool, pool.count - 1)):
            break
