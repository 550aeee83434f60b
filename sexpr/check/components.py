"""The components from which programs are built, before any branch has chosen among them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

from ..declare import declarations as d
from ..syntax.diagnostics import Diagnostics, error
from ..syntax.source import Span
from ..typed.expressions import CallHost, Function, Host, Read, Variable, reads
from ..typed.vocabulary import Distribution, Kind
from ..types import Type, Value, erase
from .scope import Scope


@dataclass(eq=False)
class Component:
    """A primitive, an ADF or a leaf, with the types that it declares."""

    name: str
    kind: Kind
    type: Type
    function: Function
    span: Span | None = None
    value: Value = None
    distribution: Distribution | None = None
    is_spelt_as_value: bool = False
    cost: int = 1

    @property
    def parameter_types(self) -> tuple[Type, ...]:
        return tuple(parameter.declared for parameter in self.function.parameters)


def variable_component(variable: Variable, kind: Kind) -> Component:
    does = Function.of(variable.name, (), Read(variable.type, variable))
    return Component(variable.name, kind, variable.declared, does)


def host_component(host: d.Host, scope: Scope, diagnostics: Diagnostics) -> Component:
    parameters, result = scope.signature(host, diagnostics)
    does = Host(host.name, parameters, erase(result), declared_result=result)
    does.body = CallHost(does.result, host.name, reads(parameters))
    return Component(host.name, Kind.PRIMITIVE, result, does, host.span, cost=host.cost)


def surviving(
    components: list[Component], dynamic: bool, diagnostics: Diagnostics
) -> list[Component]:
    """The components that no later file replaces by one with the same name and the same slots."""
    rivals: dict[Hashable, dict[Hashable, Component]] = {}
    for component in components:
        types = component.parameter_types
        slots = len(types) if dynamic else types
        literal_type = (
            component.type if component.is_spelt_as_value else None
        )  # 0 as an Age is another 0
        group = rivals.setdefault((component.name, slots, literal_type), {})
        first = next(iter(group.values()), component)
        if first.span and component.span and first.span.source is not component.span.source:
            group.clear()
        earlier = group.setdefault((types, component.type), component)
        with diagnostics:
            if earlier is not component and earlier.span:
                where = f"with these types on line {earlier.span.line}"
                raise error(f"`{component.name}` is already declared {where}", component.span)
    return [component for group in rivals.values() for component in group.values()]
