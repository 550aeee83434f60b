"""The names that every body of a problem sees."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum
from typing import TypeAlias

from ..declare import declarations as d
from ..syntax.diagnostics import Diagnostics, error
from ..syntax.forms import Form, Symbol
from ..syntax.names import Names
from ..syntax.source import Span
from ..typed.expressions import Expression, Function, Role, Variable
from ..typed.problem import CheckedProblem
from ..types import Bindings, Type, erase
from .templates import Template, template_of
from .types import Types

MAX_INSTANCES = 4_000


class Capability(Enum):
    """Something that only some bodies may do. Its value names it and them, for messages."""

    PROGRAM = "`program`", "`error` and its helpers"
    SELF = "`self`", "primitives and their helpers"
    RANDOM = "a random builtin", "`sample` and its helpers"


Uses: TypeAlias = dict[Variable | Function | Capability, Span]
"""All that a body needs from outside itself, each with the place where it first does."""


@dataclass(eq=False)
class NamedConstant:
    declaration: d.Define
    value: Expression | None = None
    """The constant's Literal, once computed.

    After an error it is an Expression with only a type.
    """


@dataclass(frozen=True)
class Member:
    places: dict[int, str]
    """Each index that a member of this name has, with an enum in which it does."""


@dataclass(frozen=True)
class Result:
    """A result branch, as `program` and `self` see it."""

    branch: int
    sort_type: Type
    declared: Type


@dataclass(frozen=True)
class Definition:
    """The text of a function that bodies call, and the names that it sees."""

    declaration: d.Helper | d.Primitive
    scope: Scope
    bindings: Bindings = field(default_factory=dict)
    """The types that make it an instance of a generic function."""


@dataclass
class Scope:
    types: Types
    excused: set[str]
    """Names in malformed declarations, which are not reported again as unknown."""
    primitives: set[str]
    """The names of the primitives, kept only to explain that bodies cannot see them."""
    values: Names[Variable | NamedConstant | Member] = field(default_factory=Names)
    helpers: Names[Function | Template] = field(default_factory=Names)
    library: Names[list[Template]] = field(default_factory=Names)
    """The overloads of each helper and primitive of the libraries."""
    inputs: list[Variable] = field(default_factory=list)
    outputs: dict[Variable, d.Output] = field(default_factory=dict)
    states: dict[Variable, d.State] = field(default_factory=dict)
    constants: list[NamedConstant] = field(default_factory=list)
    definitions: dict[Function, Definition] = field(default_factory=dict)
    instances: dict[tuple[Template, tuple[Type, ...]], Function] = field(default_factory=dict)
    unchecked: list[Function] = field(default_factory=list)
    """The instances whose bodies are still to be checked."""
    uses: dict[Function, Uses] = field(default_factory=dict)
    """What each helper uses, once its body has been checked."""
    results: Names[Result] = field(default_factory=Names)
    """The result branch of each output. It is empty unless the branches have been planned."""

    @property
    def variables(self) -> list[Variable]:
        return [*self.inputs, *self.outputs, *self.states]

    @property
    def given(self) -> list[Variable]:
        """The variables whose values each case must state."""
        stated = [variable for variable, output in self.outputs.items() if not output.expression]
        return [*self.inputs, *stated]

    def signature(
        self, declaration: d.Callable, diagnostics: Diagnostics
    ) -> tuple[tuple[Variable, ...], Type]:
        parameters = tuple(
            Variable(each.name.name, self.types.parameter(each.type, diagnostics), lazy=each.lazy)
            for each in declaration.parameters
        )
        return parameters, self.types.resolve(declaration.result, diagnostics)

    def instance(self, template: Template, bindings: Bindings, span: Span) -> Function:
        """The function that a template is for these types. Its body is checked later."""
        key = template, tuple(bindings[variable] for variable in template.variables)
        if key not in self.instances:
            if len(self.instances) == MAX_INSTANCES:
                raise error(f"generic functions have more than {MAX_INSTANCES:,} instances", span)
            self.instances[key] = function = template.instance(bindings, span)
            self.definitions[function] = self.definition(template, bindings)
            self.unchecked.append(function)
        return self.instances[key]

    def definition(self, template: Template, bindings: Bindings) -> Definition:
        scope = replace(self, types=template.types.binding(bindings))
        if template.is_library:
            scope = replace(scope, values=Names(), helpers=Names(), primitives=set())
        return Definition(template.declaration, scope, bindings)


@dataclass(frozen=True, eq=False)
class ScopedProblem(CheckedProblem):
    """A checked problem with the names that its bodies see, so that more text can be checked."""

    scope: Scope = field(kw_only=True, repr=False)


def build_scope(declarations: d.Declarations, diagnostics: Diagnostics) -> Scope:
    excused = {name for form in declarations.malformed for name in _apparent_names(form)}
    types = Types(declarations.all(d.TypeName), excused, diagnostics)
    written = declarations.all(d.Primitive) + declarations.all(d.Host)
    scope = Scope(types, excused, {p.name for p in written if not declarations.is_library(p)})

    members: dict[str, Member] = {}
    for enum in types.enums:
        for index, name in enumerate(enum.members):
            members.setdefault(name, Member({})).places.setdefault(index, enum.name)
    scope.values.update(members)

    def variable(declaration: d.Input | d.Output | d.State, role: Role) -> Variable:
        made = Variable(declaration.name, types.resolve(declaration.type, diagnostics), role)
        scope.values[made.name] = made
        return made

    scope.inputs = [variable(each, Role.INPUT) for each in declarations.all(d.Input)]
    scope.outputs = {variable(each, Role.OUTPUT): each for each in declarations.all(d.Output)}
    scope.states = {variable(each, Role.STATE): each for each in declarations.all(d.State)}
    scope.constants = [NamedConstant(each) for each in declarations.all(d.Define)]
    scope.values.update({each.declaration.name: each for each in scope.constants})
    _add_functions(scope, declarations, diagnostics)
    return scope


def _add_functions(scope: Scope, declarations: d.Declarations, diagnostics: Diagnostics) -> None:
    built_in = Types([], scope.excused, diagnostics)
    for each in declarations.by_key.values():
        if isinstance(each, d.Helper | d.Primitive) and declarations.is_library(each):
            template = template_of(each, built_in, diagnostics, is_library=True)
            scope.library.setdefault(each.name, []).append(template)
        elif isinstance(each, d.Helper):
            template = template_of(each, scope.types, diagnostics)
            function = Function(each.name, template.parameters, erase(template.result))
            scope.helpers[each.name] = template if template.variables else function
            if not template.variables:
                scope.definitions[function] = Definition(each, scope)


def _apparent_names(form: Form) -> list[str]:
    """The form's own symbols, and those of the lists directly in it."""
    groups = [node.items if isinstance(node, Form) else [node] for node in form.arguments]
    return [node.name for group in groups for node in group if isinstance(node, Symbol)]
