"""The types that search keeps apart from their bases, and that bodies do not."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from typing import Any

from ..syntax.diagnostics import error
from ..syntax.forms import Constant, Node, Symbol, label, quote
from ..syntax.names import Names
from ..syntax.numerals import Mark, Unreadable, without_zero_fraction
from .base import Atom, Compute, Type, Value, filled
from .scalars import INT


class Distinct(Atom):
    """A type whose values are those of `base` in bodies and in memory.

    A subclass says how they look from outside.
    """

    def __init__(self, name: str, base: Type) -> None:
        super().__init__(name)
        self.base = base

    @property
    def depth(self) -> int:
        return self.base.depth + 1

    @property
    def dimensions(self) -> int:
        return self.base.dimensions


def erase(type_: Type) -> Type:
    """The type as bodies see it, with every distinct type replaced by its base."""
    if isinstance(type_, Distinct):
        return erase(type_.base)
    return type_.with_arguments(map(erase, type_.arguments)) if type_.arguments else type_


class Newtype(Distinct):
    """What `(type Angle Float)` declares: a type whose values look just like its base's."""

    @property
    def has_labels(self) -> bool:
        return self.base.has_labels

    @property
    def is_text(self) -> bool:
        return self.base.is_text

    def from_python(self, given: object, depth: int) -> Value:
        return self.base.from_python(given, depth)

    def to_python(self, value: Any) -> Any:
        return self.base.to_python(value)

    def code_from_python(self, code: str, container: str = "list") -> str:
        return self.base.code_from_python(code, container)

    def code_to_python(self, code: str) -> str:
        return self.base.code_to_python(code)

    def from_form(self, node: Node, compute: Compute) -> Value:
        return self.base.from_form(node, compute)

    def from_cell(self, cell: str, mark: Mark) -> Value:
        return self.base.from_cell(cell, mark)

    def from_tokens(self, token: str, rest: Iterator[str], depth: int) -> Value:
        return self.base.from_tokens(token, rest, depth)

    def write(self, value: Any, *, labels: bool = False) -> str:
        return self.base.write(value, labels=labels)


class Enumeration(Distinct):
    """What `(type Species (enum …))` declares: an Int that counts members, which go by name."""

    has_labels = True

    def __init__(self, name: str, members: tuple[str, ...], base: Type = INT) -> None:
        super().__init__(name, base)
        self.members = members
        self._numbers = Names({member: number for number, member in enumerate(members)})
        self.has_numeral_names = any(name.removeprefix("-").isdecimal() for name in members)
        """Whether a member is named like `|1|`. A caller's number is then a name, not an index."""

    @property
    def description(self) -> str:
        return f"one of {self._first_members}"

    @property
    def _first_members(self) -> str:
        return ", ".join(self.members[:20])

    def from_python(self, given: object, depth: int) -> Value:
        if isinstance(given, str):
            return self._number(given)
        if isinstance(given, int) and self.has_numeral_names:
            return self._number(str(int(given)))
        if isinstance(given, int) and 0 <= given < len(self.members):
            return int(given)
        raise Unreadable

    def to_python(self, value: Any) -> Any:
        return self.members[value] if 0 <= value < len(self.members) else value

    def code_from_python(self, code: str, container: str = "list") -> str:
        member = f"str({code})" if self.has_numeral_names else code
        return f"member_number({member}, {self.members!r})"

    def code_to_python(self, code: str) -> str:
        return f"member_name({code}, {self.members!r})"

    def from_form(self, node: Node, compute: Compute) -> Value:
        if not isinstance(node, Symbol | Constant):
            raise error(f"expected a member of {self}", node.span)
        return self._numbers.resolve(label(node), node.span, f"{self} member")

    def from_cell(self, cell: str, mark: Mark) -> Value:
        text = filled(cell)
        return self._number(text if text in self._numbers else without_zero_fraction(text))

    def write(self, value: Any, *, labels: bool = False) -> str:
        if labels and isinstance(member := self.to_python(value), str):
            return quote(member)
        return super().write(value)

    def _number(self, name: str) -> int:
        matches = self._numbers.matches(name)
        if len(matches) != 1:
            matches = self._numbers.matches(unicodedata.normalize("NFC", name))
        if len(matches) != 1:
            raise Unreadable(f"is not a member of {self}: {self._first_members}")
        return self._numbers[matches[0]]
