"""Finding a forbidden pattern in a program. Python runs this for text, and search compiles it.

Each pattern is tried at each node that could be its root. Its parts take their places in prefix
order, and when one does not fit, the latest part that may lie anywhere moves on by a node.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

HOLE, FUNCTION, NAMED, CONSTANT, ANYWHERE, SAME = range(6)
"""The kinds of part: `#`, `(# A B…)`, a name or a value, an ephemeral, `(# A)` and a variable."""
NO_MATCH = -1


class Numbers(Protocol):
    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...


@dataclass
class Tables:
    """Patterns as flat arrays. Each `first_` array has one more item, to end its last range."""

    labels: Numbers
    words: Numbers
    arities: Numbers
    first_rooted: Numbers
    """These four are by opcode. The last gives a range of `rooted`."""
    rooted: Numbers
    """The patterns whose root may match an opcode."""
    first_part: Numbers
    kinds: Numbers
    details: Numbers
    """A part's number of arguments, or for a variable, the part where it first stands."""
    siblings: Numbers
    """The part that is the argument before this one, or -1."""
    first_meaning: Numbers
    meant_labels: Numbers
    meant_words: Numbers


@dataclass
class Scratch:
    ends: Numbers
    node_words: Numbers
    """For each node, where its subtree ends, and its constant."""
    places: Numbers
    """The node at which each part lies."""


def first_match(
    tables: Tables, scratch: Scratch, ops: Numbers, start: int, count: int, roots: int
) -> int:
    """The number of a pattern that lies at one of the first `roots` of some nodes, or NO_MATCH.

    `node_words` must hold the nodes' values. This takes nothing that numba cannot compile.
    """
    ends, words, places = scratch.ends, scratch.node_words, scratch.places
    labels, kinds = tables.labels, tables.kinds
    for node in range(count - 1, -1, -1):
        ends[node] = node + 1
        words[node] += tables.words[ops[start + node]]
        for _ in range(tables.arities[ops[start + node]]):
            ends[node] = ends[ends[node]]
    for root in range(roots):
        op = ops[start + root]
        for index in range(tables.first_rooted[op], tables.first_rooted[op + 1]):
            pattern = tables.rooted[index]
            first, end = tables.first_part[pattern], tables.first_part[pattern + 1]
            part, places[first] = first, root
            while True:
                node, kind = places[part], kinds[part]
                fits = kind != NAMED and kind != CONSTANT
                for meaning in range(tables.first_meaning[part], tables.first_meaning[part + 1]):
                    is_equal = kind == CONSTANT or tables.meant_words[meaning] == words[node]
                    fits |= is_equal and tables.meant_labels[meaning] == labels[ops[start + node]]
                if kind == FUNCTION:
                    fits = tables.arities[ops[start + node]] == tables.details[part]
                elif kind == SAME:
                    a, b = node, places[tables.details[part]]
                    while fits and a < ends[node]:
                        fits = labels[ops[start + a]] == labels[ops[start + b]]
                        fits &= words[a] == words[b]
                        a, b = a + 1, b + 1
                if fits:
                    part += 1
                    if part == end:
                        return pattern
                    sibling = tables.siblings[part]
                    inner = node if kind == ANYWHERE else node + 1
                    places[part] = inner if sibling < 0 else ends[places[sibling]]
                    continue
                while part > first and not (
                    kinds[part - 1] == ANYWHERE and places[part] + 1 < ends[places[part - 1]]
                ):
                    part -= 1
                if part == first:
                    break
                places[part] += 1
    return NO_MATCH
