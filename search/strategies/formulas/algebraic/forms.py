"""A formula in normal form: a sum of terms, each a coefficient times powers of its factors.

    m / sqrt(1 - v²/c²)    is    SUM  TERM 1  LEAF m ^ 1
                                              SUM ^ -½  TERM 1
                                                        TERM -1  LEAF v ^ 2
                                                                 LEAF c ^ -2

A factor is a leaf, a sum, or a call of a function on sums. Each node names its parent, so an edit
only adds nodes at the end and changes parents. `arrange` then puts them back in prefix order.
"""

from __future__ import annotations

import numpy as np

from ....jit import Array, Struct, kernel
from ....jit.intrinsics import floor
from ....jit.structs import dtype_of

SUM, TERM, LEAF, CALL = range(4)
NONE = -1
MOST_NODES = 160

SITE, OLD, NEW = 1, 2, 3
"""The marks of an edit: where it adds something, what it takes away, and what it has added."""


class Node(Struct):
    kind: int
    symbol: int
    """Which leaf or which function it is."""
    parent: int
    """NONE for the root, which is the first node, and for a node that has been cut off."""
    number: float
    """A term's coefficient, or a factor's exponent."""
    is_free: bool
    """Whether tuning may change the number."""
    mark: int
    first: int
    next: int
    children: int
    end: int
    """These four are set by `arrange`: its first child, its next sibling, and so on."""
    key: int
    size: int
    length: float
    """These three are set by `lengths.survey`, and leave out the node's own number."""
    precision: float
    """The standard error of a free number, were all the others known."""


class Verdict(Struct):
    size: int
    """The most nodes that it takes as a program."""
    error: float
    length: float
    misfit: float
    """What it takes to describe the formula, and then the data with its help, in nats."""
    is_wild: bool
    """Whether it has a pole or strays far from the targets, within the ranges of the inputs."""


class Formula(Verdict):
    nodes: Array[Node]
    spare: Array[Node]
    count: int
    is_broken: bool
    """Whether it has run out of nodes, or has been found to have no value."""

    def __init__(self) -> None:
        nodes, spare = (np.zeros(MOST_NODES, dtype_of(Node)) for _ in range(2))
        super().__init__(nodes=nodes, spare=spare)

    @property
    def cost(self) -> float:
        """The whole description length."""
        return self.length + self.misfit

    def free_constants(self) -> None:
        """Let tuning change the outermost coefficients, and the inner ones that are not ±1."""
        nodes = np.asarray(self.nodes)
        is_wanted = (np.abs(nodes["number"]) != 1) | (nodes["parent"] == 0)
        nodes["is_free"][(nodes["kind"] == TERM) & is_wanted] = True

    def copied(self) -> Formula:
        twin = Formula()
        twin.restore(self.arrays())
        return twin


@kernel
def begin(formula: Formula) -> None:
    """Make it the empty sum."""
    formula.count, formula.is_broken = 0, False
    add_node(formula, SUM, NONE, 1.0)


@kernel
def add_node(formula: Formula, kind: int, parent: int, number: float) -> int:
    """Give the index of a new node, which is cut off if the formula has no room for it."""
    index = formula.count
    if index == MOST_NODES - 1:
        formula.is_broken, parent = True, NONE
    else:
        formula.count += 1
    node = formula.nodes[index]
    node.kind, node.symbol, node.parent, node.number = kind, 0, parent, number
    node.is_free, node.mark = False, 0
    return index


@kernel
def add_copy(formula: Formula, parent: int, source: Formula, root: int) -> int:
    """Give the index of a copy of an arranged subtree, which may be the formula's own."""
    start, end = formula.count, source.nodes[root].end
    if start + end - root >= MOST_NODES:
        formula.is_broken = True
        return MOST_NODES - 1
    for index in range(root, end):
        formula.nodes[start + index - root] = source.nodes[index]
        formula.nodes[start + index - root].parent += start - root
    formula.nodes[start].parent, formula.count = parent, start + end - root
    return start


@kernel
def copy(formula: Formula, source: Formula) -> None:
    formula.count, formula.is_broken = 0, source.is_broken
    add_copy(formula, NONE, source, 0)


@kernel
def move_children(formula: Formula, source: int, target: int, factor: float, is_free: bool) -> None:
    """Give a node's children to another, and multiply their numbers by a factor."""
    child = formula.nodes[source].first
    while child != NONE:
        node = formula.nodes[child]
        node.parent, child = target, node.next
        node.number *= factor
        node.is_free |= is_free


@kernel
def arrange(formula: Formula) -> None:
    """Put the nodes in prefix order, without those that were cut off."""
    nodes, spare = formula.nodes, formula.spare
    if formula.is_broken:
        formula.count = 1
    _link(formula)
    index = count = 0
    while index != NONE:
        node = nodes[index]
        spare[count] = node
        spare[count].parent = nodes[node.parent].end if index else NONE
        node.end, count = count, count + 1  # for now, its new index
        while node.first == NONE and index and nodes[index].next == NONE:
            index = nodes[index].parent
        index = nodes[index].next if node.first == NONE else node.first
    for index in range(count):
        nodes[index] = spare[index]
    formula.count = count
    _link(formula)


@kernel
def _link(formula: Formula) -> None:
    nodes = formula.nodes
    for index in range(formula.count):
        node = nodes[index]
        node.first, node.next, node.children, node.end = NONE, NONE, 0, index + 1
    for index in range(formula.count - 1, 0, -1):
        node = nodes[index]
        if node.parent != NONE:
            parent = nodes[node.parent]
            node.next, parent.first = parent.first, index
            parent.children += 1
            parent.end = max(parent.end, node.end)


@kernel
def marked(formula: Formula, mark: int) -> int:
    for index in range(formula.count):
        if formula.nodes[index].mark == mark:
            return index
    return NONE


@kernel
def is_factor(formula: Formula, index: int) -> bool:
    return index > 0 and formula.nodes[formula.nodes[index].parent].kind == TERM


@kernel
def is_whole(number: float) -> bool:
    return number == floor(number)


@kernel
def nearest_whole(number: float) -> float:
    return floor(number + 0.5)
