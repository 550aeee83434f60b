"""The patterns that a problem's `forbid` forms state, read into the tables of `matching`.

(sin (# (sin #)))    becomes    NAMED sin, ANYWHERE, NAMED sin, HOLE
(- a a)              becomes    NAMED -, HOLE, SAME as the second part
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from ..syntax.diagnostics import Diagnostics, error
from ..syntax.forms import Constant, Form, Node, Symbol, VectorForm
from ..syntax.names import Names, only
from ..typed.problem import Forbidden
from ..typed.vocabulary import Kind
from . import matching
from .alphabet import WILDCARD, Meanings, is_wildcard
from .matching import ANYWHERE, CONSTANT, FUNCTION, HOLE, NAMED, NO_MATCH, SAME, Scratch, Tables
from .notation import Notation, Reading

MAX_PARTS = 10_000
MAX_ANYWHERES = 2
"""In one pattern. Each multiplies the work of matching by a program's size, at worst."""


class _Part(NamedTuple):
    kind: int
    detail: int = 0
    sibling: int = -1
    meanings: frozenset[tuple[int, int]] = frozenset()


class Patterns:
    """The patterns that some program of a problem could hold."""

    def __init__(self, notation: Notation, forbidden: Forbidden) -> None:
        reader, diagnostics = _Reader(notation, forbidden.names), Diagnostics()
        self.forms: list[Node] = []
        self._parts: list[_Part] = []
        starts = [0]
        for form in forbidden.patterns:
            with diagnostics:
                if parts := reader.pattern(form, starts[-1]):
                    self.forms.append(form)
                    self._parts += parts
                    starts.append(len(self._parts))
            if starts[-1] > MAX_PARTS:
                raise error(f"the patterns have more than {MAX_PARTS:,} parts in all", form.span)
        diagnostics.raise_if_any()
        self.tables = self._tabulate(reader.meanings, starts)

    def __len__(self) -> int:
        return len(self.forms)

    @property
    def part_count(self) -> int:
        return len(self._parts)

    def held_by(self, ops: Sequence[int], values: Sequence[int]) -> Node | None:
        """A pattern that these nodes hold, if there is one."""
        count = len(ops)
        scratch = Scratch([0] * count, list(values), [0] * len(self._parts))
        number = matching.first_match(self.tables, scratch, list(ops), 0, count, count)
        return None if number == NO_MATCH else self.forms[number]

    def _tabulate(self, meanings: Meanings, starts: list[int]) -> Tables:
        labels, words, arities = (table.tolist() for table in meanings.alphabet)
        by_label: dict[int, list[int]] = {}
        by_arity: dict[int, list[int]] = {}
        for number, root in enumerate(self._parts[start] for start in starts[:-1]):
            for label in {label for label, _ in root.meanings}:
                by_label.setdefault(label, []).append(number)
            if root.kind == FUNCTION:
                by_arity.setdefault(root.detail, []).append(number)
        keys = zip(labels, arities, strict=True)
        rooted = [by_label.get(label, []) + by_arity.get(arity, []) for label, arity in keys]
        meant = [sorted(part.meanings) for part in self._parts]
        return Tables(
            labels=labels,
            words=words,
            arities=arities,
            first_rooted=[0, *accumulate(map(len, rooted))],
            rooted=[*chain(*rooted)],
            first_part=starts,
            kinds=[part.kind for part in self._parts],
            details=[part.detail for part in self._parts],
            siblings=[part.sibling for part in self._parts],
            first_meaning=[0, *accumulate(map(len, meant))],
            meant_labels=[label for label, _ in chain(*meant)],
            meant_words=[word for _, word in chain(*meant)],
        )


class _Reader:
    def __init__(self, notation: Notation, declared: Iterable[str]) -> None:
        self.meanings = Meanings(notation)
        self.ephemerals: dict[str, list[Reading]] = {}
        for op, symbol in enumerate(notation.symbols):
            if symbol.kind is Kind.EPHEMERAL:
                self.ephemerals.setdefault(symbol.name, []).append(Reading(op))
        self.known = Names(dict.fromkeys([*self.meanings.names, *declared, "fn"]))
        self.parts: list[_Part] = []
        self.first = 0
        self.leaves: Counter[str] = Counter()
        self.variables: dict[str, int] = {}

    def pattern(self, node: Node, first: int) -> list[_Part]:
        """The parts, numbered from `first`; or none, if it names what no program can hold."""
        while isinstance(node, Form) and len(node.items) == 2 and is_wildcard(node.items[0]):
            node = node.items[1]
        self.parts, self.first, self.variables = [], first, {}
        self.leaves = Counter(_leaf_names(node))
        self.add(node, sibling=-1)
        kinds = Counter(part.kind for part in self.parts)
        if not (kinds[NAMED] or kinds[CONSTANT] or kinds[SAME]):
            raise error("a pattern needs a name, a constant or a repeated variable", node.span)
        if kinds[ANYWHERE] > MAX_ANYWHERES:
            raise error(f"a pattern may have at most {MAX_ANYWHERES} of (# PATTERN)", node.span)
        is_possible = all(part.meanings for part in self.parts if part.kind in (NAMED, CONSTANT))
        return self.parts if is_possible else []

    def add(self, node: Node, sibling: int) -> None:
        head, *arguments = node.items if isinstance(node, Form) and node.items else [node]
        self.parts.append(self.part(head, len(arguments))._replace(sibling=sibling))
        before = -1
        for argument in arguments:
            number = self.first + len(self.parts)
            self.add(argument, before)
            before = number

    def part(self, node: Node, arity: int) -> _Part:
        if is_wildcard(node):
            return _Part({0: HOLE, 1: ANYWHERE}.get(arity, FUNCTION), arity)
        if isinstance(node, Symbol) and not self.known.matches(node.name):
            is_marked, is_repeated = node.name.startswith(WILDCARD), self.leaves[node.name] > 1
            if number := node.as_number():
                node = number
            elif not arity and (is_marked or is_repeated):
                here = self.first + len(self.parts)
                earlier = self.variables.setdefault(node.name, here)
                return _Part(HOLE) if earlier == here else _Part(SAME, earlier)
        kind, readings = self.readings(node)
        return _Part(
            kind, meanings=self.meanings.of(node, readings, arity) if readings else frozenset()
        )

    def readings(self, node: Node) -> tuple[int, list[Reading]]:
        if isinstance(node, Constant | VectorForm):
            return NAMED, self.meanings.constants(node)
        if not isinstance(node, Symbol):
            raise error("expected a name, a constant, # or a variable such as #a", node.span)
        name = only(self.known.matches(node.name), node.name, self.known, node.span)
        if name in self.ephemerals and name not in self.meanings.names:
            return CONSTANT, self.ephemerals[name]
        return NAMED, self.meanings.names.get(name, [])


def _leaf_names(node: Node) -> Iterator[str]:
    if isinstance(node, Symbol):
        yield node.name
    for argument in node.arguments if isinstance(node, Form) else ():
        yield from _leaf_names(argument)
