"""Gather a problem's components, and pick out those that a `uses` names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from ..declare import declarations as d
from ..syntax.diagnostics import already_reported, error
from ..syntax.forms import Constant, Node, Symbol, VectorForm, write
from ..syntax.names import Names
from ..typed.expressions import Function
from ..typed.vocabulary import Kind
from ..types import Type, erase
from .components import Component, primitive_component, surviving, variable_component
from .constants import Constants
from .leaves import ephemeral_component, literal_components, member_components
from .use import builtin_component, usable


class ComponentSet:
    def __init__(self, declarations: d.Declarations, constants: Constants, dynamic: bool) -> None:
        self.scope = scope = constants.scope
        self.diagnostics = constants.diagnostics
        self.written: dict[Component, d.Primitive | d.Host] = {}
        """The components that have a declaration of their own."""
        self.primitives = surviving(self._primitives(declarations), dynamic, self.diagnostics)
        self.adfs = {self._adf(each): each for each in declarations.all(d.Adf)}
        self.inputs = [variable_component(variable, Kind.INPUT) for variable in scope.inputs]
        enums = {enum.name: member_components(enum) for enum in scope.types.enums}
        literals = self._literals(declarations, constants)
        self.constants = [
            *surviving(literals, dynamic, self.diagnostics),
            *(member for members in enums.values() for member in members),
            *self._ephemerals(declarations, constants),
        ]

        named: dict[str, list[Component]] = {}
        self._by_value: dict[str, list[Component]] = {}
        for component in (*self.primitives, *self.adfs, *self.inputs, *self.constants):
            if component.is_spelt_as_value:
                self._by_value.setdefault(write(component.value), []).append(component)
            else:
                named.setdefault(component.name, []).append(component)
        states = {each.name: [variable_component(each, Kind.STATE)] for each in scope.states}
        self._by_name = Names(enums | states | named)

    def chosen(self, uses: Sequence[Node], own: Iterable[str] = ()) -> list[Component]:
        """The components that a `uses` names.

        `own` are an ADF's parameters, which it always has.
        """
        parameters = Names(dict.fromkeys(own))
        groups: dict[int, list[Component]] = {}
        for node in uses:
            with self.diagnostics:
                for group in self._groups(node, parameters):
                    groups[id(group)] = group
        return list(dict.fromkeys(component for group in groups.values() for component in group))

    def _groups(self, node: Node, parameters: Names[None]) -> list[list[Component]]:
        if isinstance(node, Symbol) and not self._by_name.matches(node.name):
            node = node if parameters.matches(node.name) else node.as_number() or node
        if isinstance(node, Constant | VectorForm):
            spellings = [str(node)]
            if isinstance(node, Constant) and type(node.value) is int:
                spellings.append(write(float(node.value)))
            if found := [self._by_value[text] for text in spellings if text in self._by_value]:
                return found
            if "literals" in self.scope.excused:
                raise already_reported()
            raise error(f"there is no literal {node}; declare it with (literals …)", node.span)
        if not isinstance(node, Symbol):
            raise error("expected a name or a literal", node.span)
        name = node.name
        if name in parameters or (name not in self._by_name and parameters.matches(name)):
            return []
        if not self._by_name.matches(name):
            if name in self.scope.excused:
                raise already_reported()
            if hint := self._why_absent(name):
                raise error(f"programs cannot use `{name}`: {hint}", node.span)
        return [self._by_name.resolve(name, node.span)]

    def _why_absent(self, name: str) -> str | None:
        if any(output.name == name for output in self.scope.outputs):
            return "it is an output"
        if name in self.scope.helpers:
            return "it is a helper; declare a primitive that calls it"
        if name in self.scope.values:
            return "it is a constant; declare its value with (literals …)"
        return f"it is a builtin; offer it with (use TYPE {name})" if name in usable() else None

    def _primitives(self, declarations: d.Declarations) -> list[Component]:
        components = []
        for each in declarations.by_key.values():
            if isinstance(each, d.Primitive | d.Host):
                components.append(primitive_component(each, self.scope, self.diagnostics))
                self.written[components[-1]] = each
            elif isinstance(each, d.Use):
                type_ = self.scope.types.resolve(each.type, self.diagnostics)
                with self._excusing(each.name):
                    if each.name in self.scope.helpers and each.name not in usable():
                        hint = self._why_absent(each.name)
                        raise error(f"programs cannot use `{each.name}`: {hint}", each.span)
                    components.append(builtin_component(each, type_))
        return components

    def _adf(self, adf: d.Adf) -> Component:
        parameters, result = self.scope.signature(adf, self.diagnostics)
        does = Function(adf.name, parameters, erase(result))
        return Component(adf.name, Kind.ADF, result, does, adf.span)

    def _literals(self, declarations: d.Declarations, constants: Constants) -> list[Component]:
        slots: set[Type] = {t for c in (*self.primitives, *self.adfs) for t in c.parameter_types}
        slots.update(output.declared for output in self.scope.outputs)
        components: list[Component] = []
        for each in declarations.all(d.Literals):
            with self._excusing("literals"):
                components.extend(literal_components(each, constants, slots))
        return components

    def _ephemerals(self, declarations: d.Declarations, constants: Constants) -> list[Component]:
        components = []
        for each in declarations.all(d.Ephemeral):
            with self._excusing(each.name):
                components.append(ephemeral_component(each, constants))
        return components

    @contextmanager
    def _excusing(self, name: str) -> Iterator[None]:
        """Collect an error in making a component, and do not report its name as unknown later."""
        with self.diagnostics:
            yield
            return
        self.scope.excused.add(name)
