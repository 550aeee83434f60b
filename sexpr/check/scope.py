"""The names that every body of a problem sees."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import TypeAlias

from ..declare import declarations as d
from ..syntax.diagnostics import Diagnostics
from ..syntax.forms import Form, Symbol
from ..syntax.names import Names
from ..syntax.source import Span
from ..typed.expressions import Expression, Function, Role, Variable
from ..typed.problem import CheckedProblem
from ..types import Type, erase
from .types import Types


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


@dataclass
class Scope:
    types: Types
    excused: set[str]
    """Names in malformed declarations, which are not reported again as unknown."""
    primitives: set[str]
    """The names of the primitives, kept only to explain that bodies cannot see them."""
    values: Names[Variable | NamedConstant | Member] = field(default_factory=Names)
    helpers: Names[Function] = field(default_factory=Names)
    inputs: list[Variable] = field(default_factory=list)
    outputs: dict[Variable, d.Output] = field(default_factory=dict)
    states: dict[Variable, d.State] = field(default_factory=dict)
    constants: list[NamedConstant] = field(default_factory=list)
    definitions: dict[Function, d.Helper] = field(default_factory=dict)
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
            Variable(each.name.name, self.types.resolve(each.type, diagnostics), lazy=each.lazy)
            for each in declaration.parameters
        )
        return parameters, self.types.resolve(declaration.result, diagnostics)


@dataclass(frozen=True, eq=False)
class ScopedProblem(CheckedProblem):
    """A checked problem with the names that its bodies see, so that more text can be checked."""

    scope: Scope = field(kw_only=True, repr=False)


def build_scope(declarations: d.Declarations, diagnostics: Diagnostics) -> Scope:
    excused = {name for form in declarations.malformed for name in _apparent_names(form)}
    types = Types(declarations.all(d.TypeName), excused, diagnostics)
    primitives = {each.name for each in declarations.all(d.Primitive) + declarations.all(d.Host)}
    scope = Scope(types, excused, primitives)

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
    for helper in declarations.all(d.Helper):
        parameters, result = scope.signature(helper, diagnostics)
        scope.helpers[helper.name] = function = Function(helper.name, parameters, erase(result))
        scope.definitions[function] = helper
    return scope


def _apparent_names(form: Form) -> list[str]:
    """The form's own symbols, and those of the lists directly in it."""
    groups = [node.items if isinstance(node, Form) else [node] for node in form.arguments]
    return [node.name for group in groups for node in group if isinstance(node, Symbol)]
