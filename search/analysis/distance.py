"""Tree edit distance, by Zhang and Shasha's method, with the costs of O'Reilly 1995, section 6.1.

Inserting, deleting or substituting a node costs 1, and a substitution costs 1 more if it changes
the number of arguments. The branches of a program are a forest.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, NamedTuple, TypeAlias

import numpy as np

from sexpr.errors import Error

from ..jit import Array, Ints, Struct, kernel
from ..settings.arguments import require_program
from .forest import Forest, Integers

if TYPE_CHECKING:
    from sexpr import Program

_Costs: TypeAlias = Annotated[Array[int], np.int32]

_MOST_CELLS = 1 << 25
_MOST_STEPS = 500_000_000


class _Side(Struct):
    """The siblings in one program that are still to be compared."""

    forest: Forest
    start: int
    end: int
    roots: Ints
    """The nodes that begin a path of last children, innermost first."""
    root_count: int
    steps: int

    def __init__(self, forest: Forest) -> None:
        super().__init__(forest=forest, roots=np.zeros(forest.sizes.max(), np.int64))


class _Tables(Struct):
    trees: _Costs
    """The distance between the subtrees at each pair of nodes."""
    forests: _Costs
    width: int


class _Range(NamedTuple):
    start: int
    end: int


def tree_distance(a: Program, b: Program | str) -> int:
    """The least cost of the edits that turn one program into the other."""
    require_program(a)
    first, second = Forest.of_programs([a]), Forest.of_programs([a.problem.adopt(b)])
    return int(tree_distances(first, second)[0])


def syntax_correlation(a: Program, b: Program | str) -> float:
    """1 - tree distance / the sum of the two programs' sizes, which no distance exceeds."""
    require_program(a)
    other = a.problem.adopt(b)
    return 1 - tree_distance(a, other) / (a.size + other.size)


def tree_distances(first: Forest, second: Forest) -> Integers:
    """The distance from each program of one forest to that in the same place of the other."""
    a, b, tables, room = _Side(first), _Side(second), _Tables(), 0
    distances = np.zeros(len(first.sizes), np.int64)
    for index in range(len(distances)):
        cells = _prepare(a, b, index)
        if cells > _MOST_CELLS or a.steps * b.steps > _MOST_STEPS:
            raise Error(
                f"programs of {first.sizes[index]:,} and {second.sizes[index]:,} nodes differ too"
                " widely for an exact tree distance; use smaller ones"
            )
        if cells > room:
            room = min(2 * cells, _MOST_CELLS)
            tables.trees, tables.forests = np.empty((2, room), np.int32)
        distances[index] = _distance(a, b, tables)
    return distances


@kernel
def _prepare(a: _Side, b: _Side, program: int) -> int:
    """Set both sides to one pair of programs, and give the cells that each table needs."""
    for side in (a, b):
        side.start, side.end = side.forest.starts[program], side.forest.starts[program + 1]
    _trim(a, b)
    for side in (a, b):
        _list_roots(side)
    return (a.end - a.start + 1) * (b.end - b.start + 1)


@kernel
def _trim(a: _Side, b: _Side) -> None:
    """Drop the context that both share, as some cheapest edit leaves it alone.

    That is equal first trees, equal last trees, and the equal roots of lone trees.
    """
    shorter, head, tail = min(a.end - a.start, b.end - b.start), 0, 0
    while head < shorter and not _change(a, a.start + head, b, b.start + head):
        head += 1
    while tail < shorter and not _change(a, a.end - 1 - tail, b, b.end - 1 - tail):
        tail += 1
    differs, agrees, growth = a.start + head, a.end - tail, b.end - a.end
    while a.start < a.end and b.start < b.end:
        a_next, b_next = a.forest.ends[a.start], b.forest.ends[b.start]
        if a_next <= differs:
            a.start, b.start = a_next, b_next
        elif a_next >= agrees and b_next - a_next == growth:
            a.end, b.end = a_next, b_next
            if a.start == differs:
                return
            a.start, b.start = a.start + 1, b.start + 1
        else:
            return


@kernel
def _list_roots(side: _Side) -> None:
    ends, side.root_count, side.steps = side.forest.ends, 0, side.end - side.start
    for node in range(side.end - 1, side.start - 1, -1):
        child = node + 1
        while child < ends[node] and ends[child] < ends[node]:
            child = _list_root(side, child)
    node = side.start
    while node < side.end and ends[node] < side.end:
        node = _list_root(side, node)


@kernel
def _list_root(side: _Side, node: int) -> int:
    side.roots[side.root_count] = node
    side.root_count += 1
    side.steps += side.forest.ends[node] - node
    return side.forest.ends[node]


@kernel
def _distance(a: _Side, b: _Side, tables: _Tables) -> int:
    tables.width = b.end - b.start + 1
    for i in range(a.root_count + 1):
        for j in range(b.root_count + 1):
            _compare(a, _part(a, i), b, _part(b, j), tables)
    return tables.forests[0]


@kernel
def _part(side: _Side, number: int) -> _Range:
    """The subtree at a listed root or, after the last of them, the whole side."""
    if number == side.root_count:
        return _Range(side.start, side.end)
    return _Range(side.roots[number], side.forest.ends[side.roots[number]])


@kernel
def _compare(a: _Side, left: _Range, b: _Side, right: _Range, tables: _Tables) -> None:
    """Find the distance between each pair of suffixes, of which some are whole subtrees."""
    trees, forests, width = tables.trees, tables.forests, tables.width
    a_ends, b_ends, origin = a.forest.ends, b.forest.ends, a.start * width + b.start
    for j in range(right.start, right.end + 1):
        forests[left.end * width + j - origin] = right.end - j
    for i in range(left.end - 1, left.start - 1, -1):
        row, after, is_tree = i * width - origin, a_ends[i] * width - origin, a_ends[i] == left.end
        least = forests[row + right.end] = left.end - i
        for j in range(right.end - 1, right.start - 1, -1):
            least = min(least, forests[row + width + j]) + 1
            if is_tree and b_ends[j] == right.end:
                least = min(least, forests[row + width + j + 1] + _change(a, i, b, j))
                trees[row + j] = least
            else:
                least = min(least, forests[after + b_ends[j]] + trees[row + j])
            forests[row + j] = least


@kernel
def _change(a: _Side, i: int, b: _Side, j: int) -> int:
    """The cost of substituting one node for another."""
    left, right = a.forest, b.forest
    differs = left.labels[i] != right.labels[j] or left.words[i] != right.words[j]
    return int(differs) + int(left.arities[i] != right.arities[j])
