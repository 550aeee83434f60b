"""The type (Pair A B)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from .base import Value, register
from .dynamic import ANY, inside_any, outside_any
from .references import Compound


@register
class Pair(Compound):
    """Two values that cannot be replaced. In memory each is in a cell, as an Any would be."""

    name = "Pair"
    arities = (2,)
    size = 2
    element = ANY
    container = tuple

    def to_elements(self, value: Sequence[Any]) -> Iterable[Value]:
        return map(inside_any, value, self.arguments)

    def from_elements(self, elements: list[Any]) -> Value:
        return tuple(map(outside_any, elements, self.arguments))

    def code_of_constant(self, parts: Iterable[str]) -> str:
        return f"Pair({', '.join(parts)})"

    def code_from_python(self, code: str, container: str = "list") -> str:
        first, second = self.arguments
        parts = first.code_from_python("a", container), second.code_from_python("b", container)
        return f"(lambda a, b: {self.code_of_constant(parts)})(*{code})"

    def code_to_python(self, code: str) -> str:
        first, second = self.arguments
        parts = f"{first.code_to_python('a')}, {second.code_to_python('b')}"
        return f"tuple({code})" if parts == "a, b" else f"(lambda a, b: ({parts}))(*{code})"
