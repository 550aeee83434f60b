"""Gather a problem's components, and pick out those that a `uses` names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from ..declare import declarations as d
from ..syntax.diagnostics import already_reported, error
from ..syntax.forms import Constant, Node, Symbol, VectorForm, write
from ..syntax.names import Names
from ..typed.expressions import Function
from ..typed.vocabulary import Kind
from ..types import Type, erase, substitute, variables_in
from .components import Component, host_component, surviving, variable_component
from .constants import Constants
from .hints import declared_hints
from .leaves import ephemeral_component, literal_components, member_components
from .scope import Definition
from .templates import Template, choices_among, template_of
from .use import builtin_component, usable
from .working_types import working_types


class ComponentSet:
    def __init__(self, declarations: d.Declarations, constants: Constants, dynamic: bool) -> None:
        self.scope = scope = constants.scope
        self.diagnostics = constants.diagnostics
        self._declarations, self._dynamic = declarations, dynamic
        self._working = working_types(declarations, scope, self.diagnostics)
        self.written: dict[Component, Definition] = {}
        """The problem's own primitives, whose bodies are checked once branches have types."""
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
        if any(each.name == name for each in self._declarations.all(d.Primitive)):
            return "it suits none of this problem's types; add some with (working-types …)"
        if name in self.scope.helpers:
            return "it is a helper; declare a primitive that calls it"
        if name in self.scope.values:
            return "it is a constant; declare its value with (literals …)"
        return f"it is a builtin; offer it with (use TYPE {name})" if name in usable() else None

    def _primitives(self, declarations: d.Declarations) -> list[Component]:
        shared = {t.declaration: t for overloads in self.scope.library.values() for t in overloads}
        components = []
        for each in declarations.by_key.values():
            if isinstance(each, d.Host):
                components.append(host_component(each, self.scope, self.diagnostics))
            elif isinstance(each, d.Primitive):
                template = shared.get(each) or template_of(each, self.scope.types, self.diagnostics)
                with self.diagnostics:
                    components += self._instances(template)
            elif isinstance(each, d.Use):
                with self._excusing(each.name):
                    components += self._uses(each)
        return components

    def _instances(self, template: Template) -> Iterator[Component]:
        scope, declaration = self.scope, template.declaration
        if self._dynamic and (template.variables or template.is_library):
            what = "generic" if template.variables else "from a library"
            raise error(
                f"`{declaration.name}` is {what}, which needs (typing strong)", declaration.span
            )
        for bindings in template.choices(self._working):
            make = partial(scope.instance, template) if template.is_library else template.instance
            result, does = substitute(template.result, bindings), make(bindings, declaration.span)
            does.hints = declared_hints(template, bindings, scope, self.diagnostics)
            component = Component(does.name, Kind.PRIMITIVE, result, does, declaration.span)
            component.cost = declaration.cost
            if not template.is_library:
                self.written[component] = scope.definition(template, bindings)
            yield component

    def _uses(self, use: d.Use) -> Iterator[Component]:
        pattern = self.scope.types.pattern(use.type, self.diagnostics)
        if use.name in self.scope.helpers and use.name not in usable():
            raise error(f"programs cannot use `{use.name}`: {self._why_absent(use.name)}", use.span)
        generic = [pattern] if variables_in(pattern) else []
        for bindings in choices_among(self._working, generic, {}):
            yield from self._suited(use, [builtin_component(use, substitute(pattern, bindings))])

    def _suited(self, origin: d.Declaration, components: Iterable[Component]) -> list[Component]:
        """Leave out those of a library that need other than the working types."""
        if not self._declarations.is_library(origin):
            return list(components)
        return [c for c in components if self._working.keys() >= {c.type, *c.parameter_types}]

    def _adf(self, adf: d.Adf) -> Component:
        parameters, result = self.scope.signature(adf, self.diagnostics)
        does = Function(adf.name, parameters, erase(result))
        return Component(adf.name, Kind.ADF, result, does, adf.span, cost=adf.cost)

    def _literals(self, declarations: d.Declarations, constants: Constants) -> list[Component]:
        slots: set[Type] = {t for c in (*self.primitives, *self.adfs) for t in c.parameter_types}
        slots.update(output.declared for output in self.scope.outputs)
        components: list[Component] = []
        for each in declarations.all(d.Literals):
            with self._excusing("literals"):
                components += self._suited(each, literal_components(each, constants, slots))
        return components

    def _ephemerals(self, declarations: d.Declarations, constants: Constants) -> list[Component]:
        components = []
        for each in declarations.all(d.Ephemeral):
            with self._excusing(each.name):
                components += self._suited(each, [ephemeral_component(each, constants)])
        return components

    @contextmanager
    def _excusing(self, name: str) -> Iterator[None]:
        """Collect an error in making a component, and do not report its name as unknown later."""
        with self.diagnostics:
            yield
            return
        self.scope.excused.add(name)
