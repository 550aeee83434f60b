"""From the forms that name types to types."""

from __future__ import annotations

from collections.abc import Container
from copy import copy

from ..declare.declarations import TypeName
from ..syntax.diagnostics import Diagnostics, SourceError, error
from ..syntax.forms import Form, Node, Symbol, label
from ..syntax.names import Names, fold
from ..syntax.source import Span
from ..types import (
    CONSTRUCTORS,
    NAMED_TYPES,
    NEVER,
    Arrow,
    Bindings,
    Enumeration,
    Newtype,
    Type,
    TypeVariable,
    sequence_of,
    substitute,
)
from .reserved import FIRST_TYPES

MAX_TYPE_DEPTH = 16
MAX_MEMBERS = 4_096


class Types:
    """The types that a problem can name. One with a mistake in it is Never, which fits anywhere."""

    def __init__(
        self, declared: list[TypeName], excused: Container[str], diagnostics: Diagnostics
    ) -> None:
        self._excused = excused
        self._bindings: Bindings | None = {}
        """The type that each variable stands for, or None where any variable may be named."""
        self.names: Names[Type | TypeName] = Names({each.name: each for each in declared})
        taken = {fold(each.name) for each in declared}
        for name, built_in in NAMED_TYPES.items():
            if name in FIRST_TYPES or fold(name) not in taken:
                self.names[name] = built_in
        for each in declared:
            with diagnostics:
                if each.name in FIRST_TYPES:
                    raise error(f"`{each.name}` is a built-in type", each.span)
                self._named(each.name, each.span, ())
        self.enums = [t for t in self.names.values() if isinstance(t, Enumeration)]

    def resolve(self, node: Node, diagnostics: Diagnostics) -> Type:
        with diagnostics:
            return self._parse(node, ())
        return NEVER

    def pattern(self, node: Node, diagnostics: Diagnostics) -> Type:
        """Resolve a type in a signature, where a capital letter that is no type is a variable."""
        return self.binding(None).resolve(node, diagnostics)

    def parameter(self, node: Node, diagnostics: Diagnostics) -> Type:
        """Resolve the type of a parameter, which may be a function."""
        with diagnostics:
            if not (isinstance(node, Form) and node.is_a("->")):
                return self._parse(node, ())
            if len(node.arguments) not in Arrow.arities:
                raise node.usage(
                    f"(-> PARAMETER… RESULT), with 1 to {Arrow.arities[-2]} parameters"
                )
            types = [self._parse(each, (None,)) for each in node.arguments]
            return NEVER if NEVER in types else Arrow(*types)
        return NEVER

    def binding(self, bindings: Bindings | None) -> Types:
        """These types, as one instance of a generic function sees them."""
        seen = copy(self)
        seen._bindings = bindings
        return seen

    def is_type(self, node: Node) -> bool:
        if isinstance(node, Symbol):
            return bool(self.names.matches(node.name)) or node.name in self._excused
        return isinstance(node, Form) and any(map(node.is_a, CONSTRUCTORS))

    def _parse(self, node: Node, within: tuple[TypeName | None, ...]) -> Type:
        if len(within) > MAX_TYPE_DEPTH:
            raise too_deep(node.span)
        match node:
            case Symbol(name) if name in self._excused and not self.names.matches(name):
                return NEVER
            case Symbol(name) if self._is_variable(name):
                return substitute(TypeVariable(name), self._bindings or {})
            case Symbol(name, span):
                return self._named(name, span, within)
            case Form([_, element]) if node.is_a("seq"):
                type_ = self._parse(element, (*within, None))
                return NEVER if type_ == NEVER else shallow(sequence_of(type_), node.span)
            case Form([Symbol(name), *inner]) if constructor := CONSTRUCTORS.get(name.lower()):
                if len(inner) in constructor.arities:
                    types = [self._parse(each, (*within, None)) for each in inner]
                    return NEVER if NEVER in types else shallow(constructor(*types), node.span)
            case Form() if node.is_a("lazy"):
                raise error("only a parameter can be Lazy", node.span)
            case Form() if node.is_a("->"):
                raise error("only a parameter can be a function", node.span)
        raise error("expected a type, such as Int or (Vector Float)", node.span)

    def _is_variable(self, name: str) -> bool:
        if len(name) != 1 or not "A" <= name <= "Z" or self.names.matches(name):
            return False
        return self._bindings is None or TypeVariable(name) in self._bindings

    def _named(self, name: str, span: Span, within: tuple[TypeName | None, ...]) -> Type:
        found = self.names.resolve(name, span, "type")
        if not isinstance(found, TypeName):
            return found
        if found in within:
            raise error(f"the type `{found.name}` is defined in terms of itself", span)
        type_: Type = NEVER
        try:
            if isinstance(found.base, Form) and found.base.is_a("enum"):
                type_ = Enumeration(found.name, _members(found.base))
            elif (base := self._parse(found.base, (*within, found))) != NEVER:
                type_ = shallow(_distinct_from(base, found.name), found.span)
        finally:
            self.names[found.name] = type_
        return type_


def shallow(type_: Type, span: Span) -> Type:
    """Give a type back, or refuse it if it is nested too deep."""
    if type_.depth > MAX_TYPE_DEPTH:
        raise too_deep(span)
    return type_


def too_deep(span: Span) -> SourceError:
    return error(f"this type is nested more than {MAX_TYPE_DEPTH} deep", span)


def _distinct_from(base: Type, name: str) -> Type:
    if isinstance(base, Enumeration):
        return Enumeration(name, base.members, base)
    return Newtype(name, base)


def _members(enum: Form) -> tuple[str, ...]:
    if not 1 <= len(enum.arguments) <= MAX_MEMBERS:
        raise enum.usage(f"(enum MEMBER…) with 1 to {MAX_MEMBERS:,} members")
    members: dict[str, None] = {}
    for node in enum.arguments:
        if (name := label(node)) in members:
            raise error(f"there is already a member `{name}`", node.span)
        members[name] = None
    return tuple(members)
