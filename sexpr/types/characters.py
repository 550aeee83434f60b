"""The type Char: an Int in bodies, and one character everywhere else."""

from __future__ import annotations

import sys
from typing import Any

from ..syntax.forms import Constant, Node, write_character
from ..syntax.numerals import Mark, Unreadable
from .base import Compute, Type, Value, register
from .distinct import Distinct
from .scalars import INT

CODE_POINTS = range(sys.maxunicode + 1)


class _Char(Distinct):
    """A body can make one that is no code point. That one shows as its number."""

    has_labels = is_text = True
    description = "one character"

    def from_python(self, given: object, depth: int) -> Value:
        if isinstance(given, str) and len(given) == 1:
            return ord(given)
        raise Unreadable("is not one character")

    def to_python(self, value: Any) -> Any:
        return chr(value) if value in CODE_POINTS else value

    def code_from_python(self, code: str, container: str = "list") -> str:
        return f"ord({code})"

    def code_to_python(self, code: str) -> str:
        return f"as_character({code})"

    def from_form(self, node: Node, compute: Compute) -> Value:
        if isinstance(node, Constant) and isinstance(node.value, str) and len(node.value) == 1:
            return ord(node.value)
        return self.base.from_form(node, compute)

    def from_cell(self, cell: str, mark: Mark) -> Value:
        if not cell:
            raise Unreadable("is missing")
        return self.from_python(cell.strip() or cell, depth=0)

    def write(self, value: Any, *, labels: bool = False) -> str:
        return write_character(chr(value)) if value in CODE_POINTS else str(value)


CHAR: Type = register(_Char("Char", INT))


def is_character(type_: Type) -> bool:
    """Whether a type is Char, or is declared to be a distinct kind of Char."""
    return type_ == CHAR or (isinstance(type_, Distinct) and is_character(type_.base))
