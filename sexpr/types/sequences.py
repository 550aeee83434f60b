"""The types String and (Vector T)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ..syntax.numerals import Mark, Unreadable
from .base import Type, Value, register
from .layout import STRING_TAG, VECTOR_TAG
from .references import Compound, Reference
from .scalars import INT


class _String(Reference):
    name = "String"
    element = INT
    tag = STRING_TAG
    constant_class = str
    blank = ""
    is_text = True

    def to_elements(self, value: Sequence[Any]) -> Iterable[Value]:
        return map(ord, value)

    def from_elements(self, elements: list[Any]) -> Value:
        return "".join(map(chr, elements))

    def from_python(self, given: object, depth: int) -> Value:
        if isinstance(given, str):
            return str(given)
        raise Unreadable

    def from_cell(self, cell: str, mark: Mark) -> Value:
        return cell


STRING: Type = register(_String())


@register
class Vector(Compound):
    name = "Vector"
    arities = (1,)

    @property
    def element(self) -> Type:
        return self.arguments[0]

    @property
    def tag(self) -> int:
        return VECTOR_TAG + self.element.tag

    def code_from_python(self, code: str, container: str = "list") -> str:
        items = f"[{self.element.code_from_python('item', container)} for item in {code}]"
        return items if container == "list" else f"{container}({items})"

    def code_to_python(self, code: str) -> str:
        return f"[{self.element.code_to_python('item')} for item in {code}]"
