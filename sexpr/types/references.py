"""The two classes from which a type that holds other values starts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, cycle
from typing import Any, TypeVar

import numpy as np

from ..syntax.forms import Node, VectorForm
from ..syntax.numerals import Mark, Unreadable
from .base import Compute, Type, Value, filled, without_numpy
from .layout import LAYOUT_TAGS, MAX_NESTING, VECTOR_TAG
from .scalars import INT

Part = TypeVar("Part")

_TOKEN = re.compile(r'[\[\]]|"[^"]*"|[^\s,\[\]]+')

TYPES_BY_TAG: dict[int, Type] = {}
"""The types whose tags are not worked out from another's. Most draw a tag when they need one."""
_drawn: dict[Type, int] = {}
_serials = count(1)


class Reference(Type):
    """A type whose values lie as vectors do: a header, and a run of elements of one type.

    Parts of several types are held as elements of type Any.
    """

    dtype = np.dtype(np.int64)

    @property
    def element(self) -> Type:
        """The type of the elements in memory."""
        raise NotImplementedError

    @property
    def tag(self) -> int:
        if self not in _drawn:
            tag = next(_serials) * LAYOUT_TAGS + VECTOR_TAG + self.element.tag % LAYOUT_TAGS
            TYPES_BY_TAG[tag] = self
            _drawn.setdefault(self, tag)  # the first thread's stays
        return _drawn[self]

    def to_elements(self, value: Sequence[Any]) -> Iterable[Value]:
        """The elements that hold a value, of which there are `len(value)`."""
        return value

    def from_elements(self, elements: list[Any]) -> Value:
        """The value that these elements hold."""
        return elements


class Compound(Reference):
    """A type whose values are lists of parts in Python, and are written [1 2 3].

    The parts take their types from the arguments in turn, and each converts as its type says.
    """

    size: int | None = None
    """The number of parts in every value, or None if it varies."""

    def typed(self, parts: Iterable[Part]) -> Iterator[tuple[Type, Part]]:
        """Each of a value's parts, after its type."""
        return zip(cycle(self.arguments), parts)

    def _may_have(self, parts: Sequence[object]) -> bool:
        return self.size in (None, len(parts))

    @property
    def blank(self) -> Value:
        return [type_.blank for type_, _ in self.typed(range(self.size or 0))]

    @property
    def dimensions(self) -> int:
        return 1 + min(argument.dimensions for argument in self.arguments)

    @property
    def has_labels(self) -> bool:
        return any(argument.has_labels for argument in self.arguments)

    def from_python(self, given: object, depth: int) -> Value:
        if not isinstance(given, list | tuple | range) or not self._may_have(given):
            raise Unreadable
        if depth >= MAX_NESTING:
            raise Unreadable
        return [t.from_python(without_numpy(part), depth + 1) for t, part in self.typed(given)]

    def to_python(self, value: Any) -> Any:
        return [type_.to_python(part) for type_, part in self.typed(value)]

    def from_form(self, node: Node, compute: Compute) -> Value:
        if isinstance(node, VectorForm) and self._may_have(node.items):
            return tuple([type_.from_form(item, compute) for type_, item in self.typed(node.items)])
        return compute(node, self)

    def from_cell(self, cell: str, mark: Mark) -> Value:
        text = filled(cell)
        spaces_separate = re.search(r"\d\s+[-+\d]", text)
        may_hold_decimals = mark.decimal == "," and set(self.arguments) != {INT}
        if (spaces_separate or may_hold_decimals) and re.search(r"\d,\d", text):
            remedy = "in a vector, write decimals with a point, as in [1.5 2]"
            raise Unreadable(f"is ambiguous: {remedy}")
        tokens = iter(_TOKEN.findall(text))
        value = self.from_tokens(next(tokens, ""), tokens, depth=0)
        if next(tokens, None):
            raise Unreadable("goes on after its closing ]")
        return value

    def from_tokens(self, token: str, rest: Iterator[str], depth: int) -> Value:
        if token != "[" or depth > MAX_NESTING:
            raise self.misplaced()
        parts: list[Value] = []
        for type_, token in self.typed(rest):
            if token == "]":
                if not self._may_have(parts):
                    raise self.misplaced()
                return parts
            parts.append(type_.from_tokens(token, rest, depth + 1))
        raise Unreadable("lacks a closing ]; if it holds commas, put the cell in quotes")

    def write(self, value: Any, *, labels: bool = False) -> str:
        return f"[{' '.join(t.write(part, labels=labels) for t, part in self.typed(value))}]"
