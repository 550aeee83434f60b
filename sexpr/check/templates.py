"""Generic functions, of which an instance is made for each choice of types that a problem needs.

    (define (last (s (Seq T))) T …)    with T as Char, is    (define (last (s String)) Char …)

Only instances are checked, so a body may do whatever its types allow.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from ..declare import declarations as d
from ..syntax.diagnostics import Diagnostics, error
from ..syntax.source import Span
from ..typed.expressions import Function, Variable
from ..types import Arrow, Bindings, Type, TypeVariable, erase, substitute, variables_in
from .types import Types, shallow

MAX_TYPE_VARIABLES = 4


@dataclass(frozen=True, eq=False)
class Template:
    """A function whose signature may hold type variables."""

    declaration: d.Helper | d.Primitive
    parameters: tuple[Variable, ...]
    result: Type
    ranges: dict[Type, list[Type]]
    """For each variable that `:for` limits, the types that it may be."""
    types: Types
    """The types that its body can name."""
    is_library: bool

    @cached_property
    def variables(self) -> list[Type]:
        return variables_in(*self.signature)

    @cached_property
    def signature(self) -> tuple[Type, ...]:
        return *(parameter.declared for parameter in self.parameters), self.result

    def allows(self, bindings: Bindings) -> bool:
        """Whether the variables bound so far are in range, as a body sees types."""
        ranged = ((bindings[v], types) for v, types in self.ranges.items() if v in bindings)
        return all(erase(type_) in map(erase, types) for type_, types in ranged)

    def instance(self, bindings: Bindings, span: Span) -> Function:
        *types, result = (shallow(substitute(each, bindings), span) for each in self.signature)
        typed = zip(self.parameters, types, strict=True)
        parameters = tuple(replace(parameter, declared=type_) for parameter, type_ in typed)
        return Function(self.declaration.name, parameters, erase(result), self.is_library)

    def choices(self, working: Collection[Type]) -> Iterator[Bindings]:
        """The ways to bind its variables with which its values all have working types."""
        limited = [t for t in self.signature if self.is_library or variables_in(t)]
        return choices_among(working, limited, self.ranges)


def choices_among(
    working: Collection[Type], patterns: Collection[Type], ranges: dict[Type, list[Type]]
) -> Iterator[Bindings]:
    """The ways to bind the variables of some patterns that make each a working type."""
    variables, needed = variables_in(*patterns), value_types(patterns)
    options = [[t for t in working if t in ranges.get(each, working)] for each in variables]
    for types in product(*options):
        bindings = dict(zip(variables, types, strict=True))
        if all(substitute(type_, bindings) in working for type_ in needed):
            yield bindings


def value_types(types: Collection[Type]) -> list[Type]:
    """These types, each once, with those of a function's parameters and result for the function."""
    groups = (each.arguments if isinstance(each, Arrow) else (each,) for each in types)
    return list(dict.fromkeys(type_ for group in groups for type_ in group))


def template_of(
    declaration: d.Helper | d.Primitive,
    types: Types,
    diagnostics: Diagnostics,
    is_library: bool = False,
) -> Template:
    patterns = types.binding(None)
    parameters = tuple(
        Variable(each.name.name, patterns.parameter(each.type, diagnostics), lazy=each.lazy)
        for each in declaration.parameters
    )
    result = patterns.resolve(declaration.result, diagnostics)
    template = Template(declaration, parameters, result, {}, types, is_library)
    with diagnostics:
        if len(template.variables) > MAX_TYPE_VARIABLES:
            raise error(f"more than {MAX_TYPE_VARIABLES} type variables", declaration.span)
        for form in declaration.ranges:
            if (variable := TypeVariable(str(form.head))) not in template.variables:
                raise error(f"`{form.head}` is not a type variable of this signature", form.span)
            template.ranges[variable] = [types.resolve(t, diagnostics) for t in form.arguments]
    return template
