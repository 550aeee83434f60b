"""Trees as runs of a pool's nodes, in prefix order.

Beside each opcode is the node's depth in its branch. A subtree then ends at the next node that is
no deeper than its root, which vector instructions find at once, and a splice updates no ancestors.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..jit import Ints, kernel
from ..jit.intrinsics import (
    LANES,
    greatest_lane,
    lanes_above,
    trailing_zeros,
)
from .pool import Pool, copy_nodes


class Tree(NamedTuple):
    """A run of nodes: a program, a subtree or a part of one."""

    pool: Pool
    start: int
    end: int


@kernel
def program(pool: Pool, index: int) -> Tree:
    member = pool.members[index]
    return Tree(pool, member.start, member.start + member.size)


@kernel
def size(tree: Tree) -> int:
    return tree.end - tree.start


@kernel
def cost(tree: Tree) -> int:
    """The size, with each node counted as often as its `:cost` says."""
    costs, total = tree.pool.costs, 0
    if not costs.vary:
        return size(tree)
    for node in range(tree.start, tree.end):
        total += costs.of_symbol[tree.pool.ops[node]]
    return total


@kernel
def cost_of(pool: Pool, index: int) -> int:
    return cost(program(pool, index))


@kernel
def depth(tree: Tree) -> int:
    return tree.pool.depths[tree.start]


@kernel
def subtree(tree: Tree, root: int) -> Tree:
    depths, end = tree.pool.depths, root + 1
    while end < tree.end:
        inside = trailing_zeros(~lanes_above(depths, end, depths[root]))
        end += inside
        if inside < LANES:
            break
    return Tree(tree.pool, root, min(end, tree.end))


@kernel
def branch(tree: Tree, node: int) -> Tree:
    """The branch of a program that holds the node."""
    while tree.pool.depths[node] > 0:
        node -= 1
    return subtree(tree, node)


@kernel
def height(tree: Tree) -> int:
    node, deepest = tree.start, 0
    while node < tree.end:
        deepest = max(deepest, greatest_lane(tree.pool.depths, node, min(tree.end - node, LANES)))
        node += LANES
    return deepest - depth(tree)


@kernel
def are_equal(a: Tree, b: Tree) -> bool:
    if size(a) != size(b):
        return False
    for offset in range(size(a)):
        i, j = a.start + offset, b.start + offset
        if a.pool.ops[i] != b.pool.ops[j]:
            return False
        if a.pool.has_values and a.pool.values[i] != b.pool.values[j]:
            return False
    return True


@kernel
def write(pool: Pool, tree: Tree, deeper: int) -> None:
    """Append the tree, moved down by some levels."""
    copy_nodes(pool, tree.pool, tree.start, size(tree), deeper)


def heights_of(pool: Pool) -> NDArray[np.int64]:
    heights = np.zeros(pool.count, np.int64)
    _measure(pool, heights)
    return heights


@kernel
def _measure(pool: Pool, heights: Ints) -> None:
    for index in range(pool.count):
        heights[index] = height(program(pool, index))
