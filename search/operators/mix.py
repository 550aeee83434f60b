"""Several operators, each used in proportion to its weight."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from sexpr.errors import Error
from sexpr.syntax.forms import Form

from ..numeric.portable import sum_in_order
from ..settings.spec import Positive, checked
from ..trees.space import Space
from .editing import Editor, Operator

_MOST_PARTS = 100


@dataclass(frozen=True, init=False)
class Mix(Operator):
    """A weighted choice: `Mix((0.9, "gp-xo"), (0.1, "hvl"))` is `(mix 0.9 gp-xo 0.1 hvl)`."""

    name = "mix"
    parts: tuple[tuple[float, Operator], ...]

    def __init__(self, *parts: tuple[object, object]) -> None:
        if not parts or not all(isinstance(part, tuple) and len(part) == 2 for part in parts):
            raise Error("a mix takes pairs of a weight and an operator")
        vars(self)["parts"] = tuple(
            (checked(weight, Positive, "a weight"), checked(operator, Operator, "a part"))
            for weight, operator in parts
        )
        if len(list(self._shares())) > _MOST_PARTS:
            raise Error(f"a mix can have at most {_MOST_PARTS} operators")

    @classmethod
    def from_form(cls, form: Form) -> Self:
        if not form.arguments or len(form.arguments) % 2:
            raise form.usage("(mix WEIGHT OPERATOR…)")
        return cls(*zip(form.arguments[::2], form.arguments[1::2], strict=True))

    def __str__(self) -> str:
        return f"(mix {' '.join(f'{weight} {operator}' for weight, operator in self.parts)})"

    def build(self, space: Space) -> Editor:
        *others, (later, last) = self._shares()
        chain = last.build(space)
        for share, operator in reversed(others):
            editor = operator.build(space)
            editor.other, editor.pass_on = chain, later / (later + share) if later else 0.0
            chain, later = editor, later + share
        return chain

    def _shares(self) -> Iterator[tuple[float, Operator]]:
        total = sum_in_order(weight for weight, _ in self.parts)
        for weight, part in self.parts:
            for share, operator in part._shares() if isinstance(part, Mix) else [(1.0, part)]:
                yield share * weight / total, operator
