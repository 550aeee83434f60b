"""Counting a schema's instantiations in one pass over each program, however many there are.

A *tally* says how many occurrences of each fragment have been placed, and is numbered in mixed
radix: 0 is none, and the last is all. Each subtree gets a row with a cell for each tally. A node is
either free, and its row is the product of its children's, or the root of a fragment, and its row is
the product of those in the fragment's holes. So no node belongs to two fragments.
"""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from sexpr.errors import Error

from ..jit import Array, Ints, Struct, kernel
from ..jit.structs import dtype_of
from .forest import Forest, Integers
from .fragments import Fragment

MOST_TALLIES = 256
_MOST_CELLS = 1 << 25
_EXACT = 2.0**53
_TOO_MANY = -1


class Cell(Struct):
    ways: float
    longest: int
    """The most edges that any of the `ways` needs to join its fragments up."""


class Pattern(Struct):
    """A fragment as the kernel sees it."""

    tally: int
    """The tally that stands for one occurrence of the fragment."""
    edges: int
    holes: int


class _Counter(Struct):
    forest: Forest
    tallies: int
    sums: Ints
    """The sum of each pair of tallies, or _TOO_MANY."""
    patterns: Array[Pattern]
    fragments: int
    matches: Ints
    """For each node and fragment, where the nodes in its holes begin in `holes`, or -1."""
    holes: Ints
    rows: Array[Cell]
    """Two rows of scratch, and then a row for each node of a program."""
    totals: Array[Cell]


def count_instantiations(
    counts: Mapping[Fragment, int], forest: Forest
) -> tuple[Integers, Integers]:
    """Count each program's instantiations, and find the greatest defining length among them."""
    shape = [count + 1 for count in counts.values()]
    tallies, largest = math.prod(shape), int(forest.sizes.max())
    if tallies * largest > _MOST_CELLS:
        raise Error(f"a program of {largest:,} nodes is too large to count this schema in exactly")
    counter = _Counter(
        forest=forest,
        tallies=tallies,
        sums=_sums(shape),
        rows=np.zeros((largest + 2) * tallies, dtype_of(Cell)),
        totals=np.zeros(len(forest.sizes), dtype_of(Cell)),
        **_patterns(list(counts), shape, forest),
    )
    for program in range(len(forest.sizes)):
        _count(counter, program)
    totals = np.asarray(counter.totals)
    if totals["ways"].max() >= _EXACT:
        raise Error(
            "a program instantiates the schema more than 2^53 times, too many to count exactly;"
            " ask for fewer occurrences"
        )
    return totals["ways"].astype(np.int64), totals["longest"]


def _sums(shape: list[int]) -> Integers:
    digits = np.indices(shape).reshape(len(shape), -1).T
    fits = (digits[:, None] + digits < shape).all(axis=2)
    numbers = np.arange(len(digits))
    return np.where(fits, numbers[:, None] + numbers, _TOO_MANY).ravel()


def _patterns(fragments: list[Fragment], shape: list[int], forest: Forest) -> dict[str, object]:
    matches = np.full((int(forest.sizes.sum()), len(fragments)), -1)
    patterns, holes, used = [], [], 0
    for number, fragment in enumerate(fragments):
        places = fragment.places(forest)
        inside = places[:, [part.is_hole for part in fragment.parts]]
        count, width = inside.shape
        matches[places[:, 0], number] = used + width * np.arange(count)
        patterns.append((math.prod(shape[number + 1 :]), len(fragment.parts) - width - 1, width))
        holes.append(inside.ravel())
        used += inside.size
    return {
        "patterns": Pattern.array_of(patterns),
        "fragments": len(fragments),
        "matches": matches.ravel(),
        "holes": np.concatenate(holes),
    }


_WORK, _PRODUCT, _NODES = range(3)


@kernel
def _count(counter: _Counter, program: int) -> None:
    forest, last = counter.forest, counter.tallies - 1
    start, end = forest.starts[program], forest.starts[program + 1]
    for node in range(end - 1, start - 1, -1):
        row = _NODES + node - start
        _clear(counter, row)
        _multiply_trees(counter, start, node + 1, forest.ends[node])
        _add(counter, row, _WORK, 0, 1.0, 0)
        for number in range(counter.fragments):
            pattern = counter.patterns[number]
            first = counter.matches[node * counter.fragments + number]
            if first >= 0:
                _multiply_trees(counter, start, 0, 0)
                for hole in range(first, first + pattern.holes):
                    _multiply(counter, _NODES + counter.holes[hole] - start)
                _add(counter, row, _WORK, pattern.tally, 1.0, pattern.edges)
        for tally in range(1, last):  # with some inside and some outside, the edge above is needed
            _cell(counter, row, tally).longest += 1
    _multiply_trees(counter, start, start, end)
    counter.totals[program] = _cell(counter, _WORK, last)


@kernel
def _multiply_trees(counter: _Counter, start: int, node: int, end: int) -> None:
    """Make the working row the product of those of some siblings."""
    _clear(counter, _WORK)
    _cell(counter, _WORK, 0).ways = 1.0
    while node < end:
        _multiply(counter, _NODES + node - start)
        node = counter.forest.ends[node]


@kernel
def _multiply(counter: _Counter, row: int) -> None:
    _clear(counter, _PRODUCT)
    for tally in range(counter.tallies):
        cell = _cell(counter, row, tally)
        if cell.ways > 0.0:
            _add(counter, _PRODUCT, _WORK, tally, cell.ways, cell.longest)
    _clear(counter, _WORK)
    _add(counter, _WORK, _PRODUCT, 0, 1.0, 0)


@kernel
def _add(counter: _Counter, row: int, source: int, tally: int, ways: float, edges: int) -> None:
    """Add each of the source's ways to a row, combined with `ways` of placing `tally` more."""
    for placed in range(counter.tallies):
        cell, both = _cell(counter, source, placed), counter.sums[tally * counter.tallies + placed]
        if cell.ways > 0.0 and both != _TOO_MANY:
            target = _cell(counter, row, both)
            target.ways += cell.ways * ways
            target.longest = max(target.longest, cell.longest + edges)


@kernel
def _clear(counter: _Counter, row: int) -> None:
    for tally in range(counter.tallies):
        cell = _cell(counter, row, tally)
        cell.ways, cell.longest = 0.0, 0


@kernel
def _cell(counter: _Counter, row: int, tally: int) -> Cell:
    return counter.rows[row * counter.tallies + tally]
