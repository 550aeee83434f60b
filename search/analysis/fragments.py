"""The fragments of a schema: reading them, and finding where they lie in programs."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sexpr.programs.alphabet import WILDCARD, Meanings, is_wildcard
from sexpr.programs.notation import Reading
from sexpr.syntax.diagnostics import error
from sexpr.syntax.forms import Constant, Form, Node, Symbol, VectorForm, quote
from sexpr.syntax.names import only
from sexpr.syntax.reader import read
from sexpr.syntax.source import Source

from .forest import Forest, Integers

if TYPE_CHECKING:
    from sexpr import Problem

_MOST_CHARACTERS = 100_000
_SET_NOTATION = str.maketrans("{},", "   ")


class Part(NamedTuple):
    """A node of a fragment. A wildcard has no meanings, and without arguments it is a hole."""

    meanings: frozenset[tuple[int, int]]
    """Each pair of a label and a word that this part matches."""
    arity: int

    @property
    def is_hole(self) -> bool:
        return not self.meanings and not self.arity


@dataclass(frozen=True)
class Fragment:
    parts: tuple[Part, ...]
    """The fragment's nodes, in prefix order."""
    text: str = field(compare=False)
    fixed_edges: int = field(compare=False)

    @property
    def order(self) -> int:
        return sum(bool(part.meanings) for part in self.parts)

    @property
    def leaves(self) -> int:
        return sum(bool(part.meanings) and not part.arity for part in self.parts)

    def places(self, forest: Forest) -> Integers:
        """A row for each match in the forest, with the node at which each part lies."""
        labels, words = np.asarray(forest.labels), np.asarray(forest.words)
        arities, ends = np.asarray(forest.arities), np.asarray(forest.ends)
        roots = nodes = np.arange(len(labels))
        for part in self.parts:
            if part.is_hole:
                nodes = ends[nodes]
                continue
            fits = np.zeros(len(nodes), bool) if part.meanings else arities[nodes] == part.arity
            for label, word in part.meanings:
                fits |= (labels[nodes] == label) & (words[nodes] == word)
            roots, nodes = roots[fits], nodes[fits] + 1
        columns = [roots]
        for part in self.parts[:-1]:
            columns.append(ends[columns[-1]] if part.is_hole else columns[-1] + 1)
        return np.stack(columns, axis=1)


def read_fragments(problem: Problem, text: str) -> Counter[Fragment]:
    """Read a series of `FRAGMENT` and `(FRAGMENT COUNT)` as how often each must occur."""
    if not isinstance(text, str) or len(text) > _MOST_CHARACTERS:
        raise error(f"a schema is text of at most {_MOST_CHARACTERS:,} characters")
    if text.lstrip().startswith("{") and text.rstrip().endswith("}"):
        text = text.translate(_SET_NOTATION)
    reader, counts = _Reader(problem), Counter[Fragment]()
    for node in read(Source("<schema>", text)):
        node, count = reader.counted(node)
        counts[reader.fragment(node)] += count
    if not counts:
        raise error("the schema is empty; write a fragment, such as (NAME # #)")
    return counts


class _Reader:
    def __init__(self, problem: Problem) -> None:
        self.meanings = Meanings(problem.notation)

    def counted(self, node: Node) -> tuple[Node, int]:
        match node:
            case Form([inner, Constant(count) as number]) if not self.takes_one(inner):
                if type(count) is not int or count < 1:
                    raise error("a count must be a whole number from 1 up", number.span)
                return inner, count
        return node, 1

    def takes_one(self, node: Node) -> bool:
        """Whether the node can take one argument, so that `(NODE 2)` is a call."""
        if not isinstance(node, Symbol):
            return False
        return is_wildcard(node) or 1 in self.meanings.arities(self.readings(node)[1])

    def fragment(self, node: Node) -> Fragment:
        if isinstance(node, Form) and len(node.items) == 2 and is_wildcard(node.items[0]):
            node = node.items[1]  # the wildcard that every fragment is implicitly inside
        fragment = self.subtree(node)
        if not fragment.order:
            raise error("a fragment needs something that is not a wildcard", node.span)
        return fragment

    def subtree(self, node: Node) -> Fragment:
        head, *arguments = node.items if isinstance(node, Form) and node.items else [node]
        text, part = self.part(head, len(arguments))
        children = [self.subtree(argument) for argument in arguments]
        edges = sum(bool(part.meanings and child.parts[0].meanings) for child in children)
        return Fragment(
            (part, *(inner for child in children for inner in child.parts)),
            f"({text} {' '.join(child.text for child in children)})" if children else text,
            edges + sum(child.fixed_edges for child in children),
        )

    def part(self, node: Node, arity: int) -> tuple[str, Part]:
        if is_wildcard(node):
            return WILDCARD, Part(frozenset(), arity)
        text, readings = self.readings(node)
        if not readings:
            raise error(
                f"`{text}` is not among the literals, nor of an ephemeral's type", node.span
            )
        return text, Part(self.meanings.of(node, readings, arity), arity)

    def readings(self, node: Node) -> tuple[str, list[Reading]]:
        numbered = self.meanings.notation.numbered_variable
        if isinstance(node, Symbol) and (variables := numbered(node.name)):
            return node.name, variables
        if isinstance(node, Symbol):
            names = self.meanings.names
            name = only(names.matches(node.name), node.name, names, node.span)
            return quote(name), names[name]
        if isinstance(node, Constant | VectorForm):
            return str(node), self.meanings.constants(node)
        raise error("expected a name, a constant, # or (FRAGMENT COUNT)", node.span)
