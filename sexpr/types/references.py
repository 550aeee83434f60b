"""The two classes from which a type that holds other values starts."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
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
"""The types whose tags are not worked out from another's. Most enter when they need a tag."""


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
        # A hash of the name is the same in every process, and so then is the compiled code.
        serial = 1 + int.from_bytes(hashlib.sha256(repr(self).encode()).digest()[:5])
        tag = serial * LAYOUT_TAGS + VECTOR_TAG + self.element.tag % LAYOUT_TAGS
        TYPES_BY_TAG[tag] = self
        return tag

    def to_elements(self, value: Sequence[Any]) -> Iterable[Value]:
        """The elements that hold a value, of which there are `len(value)`."""
        return value

    def from_elements(self, elements: list[Any]) -> Value:
        """The value that these elements hold."""
        return elements


class Compound(Reference):
    """A type whose values are sequences of parts in Python, and are written [1 2 3].

    The parts take their types from the arguments in turn, and each converts as its type says.
    """

    size: int | None = None
    """The number of parts in every value, or None if it varies."""
    container: type[list[Any] | tuple[Any, ...]] = list
    """The class of a value that a caller sees."""

    def typed(self, parts: Iterable[Part]) -> Iterator[tuple[Type, Part]]:
        """Each of a value's parts, after its type."""
        return zip(cycle(self.arguments), parts)

    def _may_have(self, parts: Sequence[object]) -> bool:
        return self.size in (None, len(parts))

    @property
    def blank(self) -> Value:
        return self.container(type_.blank for type_, _ in self.typed(range(self.size or 0)))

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
        parts = [t.from_python(without_numpy(part), depth + 1) for t, part in self.typed(given)]
        return self.container(parts)

    def to_python(self, value: Any) -> Any:
        return self.container(type_.to_python(part) for type_, part in self.typed(value))

    def code_of_constant(self, parts: Iterable[str]) -> str:
        """Code for an export to Python that makes a read-only value from these parts."""
        return f"({''.join(f'{part}, ' for part in parts)})"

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
                return self.container(parts)
            parts.append(type_.from_tokens(token, rest, depth + 1))
        raise Unreadable("lacks a closing ]; if it holds commas, put the cell in quotes")

    def write(self, value: Any, *, labels: bool = False) -> str:
        return f"[{' '.join(t.write(part, labels=labels) for t, part in self.typed(value))}]"
