"""All that a problem offers to programs, before any branch has chosen from it."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

from ..declare import declarations as d
from ..syntax.diagnostics import Diagnostics, error
from ..syntax.source import Span
from ..typed.expressions import CallHost, Function, Read, Variable, reads
from ..typed.vocabulary import Distribution, Kind
from ..types import Type, Value, erase
from .scope import Scope


@dataclass(eq=False)
class Offer:
    """A primitive, an ADF or a leaf, with the types that it declares."""

    name: str
    kind: Kind
    type: Type
    function: Function
    span: Span | None = None
    value: Value = None
    distribution: Distribution | None = None
    is_spelt_as_value: bool = False

    @property
    def parameter_types(self) -> tuple[Type, ...]:
        return tuple(parameter.declared for parameter in self.function.parameters)


def variable_offer(variable: Variable, kind: Kind) -> Offer:
    does = Function.of(variable.name, (), Read(variable.type, variable))
    return Offer(variable.name, kind, variable.declared, does)


def primitive_offer(
    declaration: d.Primitive | d.Host, scope: Scope, diagnostics: Diagnostics
) -> Offer:
    """A primitive's body is checked later, once the types of `self` and `program` are known."""
    name = declaration.name
    parameters, result = scope.signature(declaration, diagnostics)
    does = Function(name, parameters, erase(result))
    if isinstance(declaration, d.Host):
        does.body = CallHost(does.result, name, reads(parameters))
    return Offer(name, Kind.PRIMITIVE, result, does, declaration.span)


def surviving(offers: list[Offer], dynamic: bool, diagnostics: Diagnostics) -> list[Offer]:
    """Without those that a later file replaces, with the same name and the same slots."""
    rivals: dict[Hashable, dict[Hashable, Offer]] = {}
    for offer in offers:
        types = offer.parameter_types
        slots = len(types) if dynamic else types
        literal_type = offer.type if offer.is_spelt_as_value else None  # 0 as an Age is another 0
        group = rivals.setdefault((offer.name, slots, literal_type), {})
        first = next(iter(group.values()), offer)
        if first.span and offer.span and first.span.source is not offer.span.source:
            group.clear()
        earlier = group.setdefault((types, offer.type), offer)
        with diagnostics:
            if earlier is not offer and earlier.span:
                where = f"with these types on line {earlier.span.line}"
                raise error(f"`{offer.name}` is already declared {where}", offer.span)
    return [offer for group in rivals.values() for offer in group.values()]
