"""Reading the lambdas in a program's text, and the names that they bind."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..syntax.diagnostics import error
from ..syntax.forms import Form, Node, Symbol
from ..types import Type
from .notation import Notation, Reading
from .overloads import cheapest


class Lambda(NamedTuple):
    """The parts of `(fn (NAME…) BODY)`, where any NAME may be `(NAME TYPE)`."""

    word: Node
    names: list[str]
    stated: list[str | None]
    body: Node

    @classmethod
    def read(cls, node: Node, notation: Notation) -> Lambda:
        match node:
            case Form([word, Form(items), body]):
                pass
            case _:
                raise error("expected (fn (NAME…) BODY)", node.span)
        names: list[str] = []
        stated: list[str | None] = []
        for item in items:
            match item:
                case Symbol(name) if name not in names:
                    stated.append(None)
                case Form([Symbol(name), type_]) if name not in names:
                    stated.append(notation.type_named(type_))
                case _:
                    raise error("expected a new name, or (NAME TYPE)", item.span)
            names.append(name)
        return cls(word, names, stated, body)

    def choose(self, bindings: dict[tuple[Type, ...], int]) -> tuple[Type, ...]:
        """The one list of types for its variables, among those that its call allows."""
        fitting = {types: cost for types, cost in bindings.items() if self._may_bind(types)}
        choices = cheapest(fitting)
        if len(choices) == 1:
            return choices[0]
        listed = " or ".join(f"({' '.join(map(str, types))})" for types in choices or bindings)
        if not choices:
            raise error(f"this `fn` must bind {listed}", self.word.span)
        remedy = f"say which, as in (fn (({self.names[0]} {choices[0][0]})) …)"
        raise error(f"this `fn` could bind {listed}; {remedy}", self.word.span)

    def _may_bind(self, types: Sequence[Type]) -> bool:
        pairs = zip(self.stated, types, strict=False)
        return len(types) == len(self.names) and all(s in (None, str(t)) for s, t in pairs)


class Variables:
    """The variables in sight at one place in a branch."""

    def __init__(self, notation: Notation, branch: int) -> None:
        self._notation, self._branch = notation, branch
        self._counts: Counter[Type] = Counter()
        self._by_name: dict[str, list[tuple[Type, int]]] = {}

    def is_lambda(self, node: Node) -> bool:
        has_lambdas = bool(self._notation.lambdas[self._branch])
        return has_lambdas and isinstance(node, Form) and node.is_a("fn") and bool(node.arguments)

    def bind(self, names: Sequence[str], types: Sequence[Type]) -> None:
        for name, type_ in zip(names, types, strict=True):
            self._counts[type_] += 1
            self._by_name.setdefault(name, []).append((type_, self._counts[type_]))

    def unbind(self, names: Sequence[str]) -> None:
        self._counts.subtract(self._by_name[name].pop()[0] for name in names)

    def readings(self, node: Node) -> list[Reading]:
        """What a node means if it names a variable, and otherwise nothing."""
        if not (isinstance(node, Symbol) and self._by_name.get(node.name)):
            return []
        type_, number = self._by_name[node.name][-1]
        if not (ops := self._notation.variables.get((self._branch, type_))):
            raise error(f"`{node}` is of type {type_}, which nothing here takes", node.span)
        return [Reading(op, self._counts[type_] - number) for op in ops]
