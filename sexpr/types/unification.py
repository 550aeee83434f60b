"""Type variables, and finding the types for them that make two types equal (Robinson, 1965).

unify((Pair A (Vector A)), (Pair Int B))    gives    {A: Int, B: (Vector Int)}
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from .base import Atom, Type
from .characters import CHAR
from .distinct import Distinct
from .sequences import STRING, Vector


class TypeVariable(Atom):
    """In a signature, any one type."""


class Seq(Type):
    """In a signature, `sequence_of` the type that a variable turns out to be."""

    name = "Seq"

    def with_arguments(self, arguments: Iterable[Type]) -> Type:
        return sequence_of(*arguments)


def sequence_of(element: Type) -> Type:
    """The type (Seq T): a String if T is Char, and otherwise a vector."""
    if isinstance(element, TypeVariable):
        return Seq(element)
    return STRING if element == CHAR else Vector(element)


def element_of(type_: Type) -> Type | None:
    """The T for which a type is (Seq T), if there is one."""
    if isinstance(type_, Vector | Seq) and type_.arguments != (CHAR,):
        return type_.arguments[0]
    return CHAR if type_ == STRING else None


Bindings: TypeAlias = Mapping[Type, Type]
"""The type that each of some variables stands for, which may hold other variables."""


def unify(
    left: Type, right: Type, known: Bindings | None = None, *, by_base: bool = False
) -> Bindings | None:
    """The most general bindings that extend `known` and make two types equal, if there are any.

    With `by_base`, a distinct type also matches whatever its base does, as it would in a body.
    """
    bindings = dict(known or {})
    pending = [(left, right)]
    while pending:
        left, right = (substitute(each, bindings) for each in pending.pop())
        if left == right:
            continue
        if isinstance(left, TypeVariable) or isinstance(right, TypeVariable):
            variable, type_ = (left, right) if isinstance(left, TypeVariable) else (right, left)
            if variable in variables_in(type_):  # it would have to hold itself
                return None
            bindings[variable] = type_
        elif isinstance(left, Seq) and (element := element_of(right)):
            pending.append((left.arguments[0], element))
        elif isinstance(right, Seq) and (element := element_of(left)):
            pending.append((element, right.arguments[0]))
        elif by_base and isinstance(left, Distinct):
            pending.append((left.base, right))
        elif by_base and isinstance(right, Distinct):
            pending.append((left, right.base))
        elif type(left) is type(right) and len(left.arguments) == len(right.arguments) > 0:
            pending += reversed(list(zip(left.arguments, right.arguments, strict=True)))
        else:
            return None
    return bindings


def substitute(type_: Type, bindings: Bindings) -> Type:
    """The type with each bound variable replaced by what it stands for."""
    if isinstance(type_, TypeVariable) and type_ in bindings:
        return substitute(bindings[type_], bindings)
    if not (bindings and type_.arguments):
        return type_
    return type_.with_arguments(substitute(argument, bindings) for argument in type_.arguments)


def variables_in(*types: Type) -> list[Type]:
    """The variables in these types, each once, from the left."""
    found: list[Type] = []
    for type_ in types:
        found += [type_] if isinstance(type_, TypeVariable) else variables_in(*type_.arguments)
    return list(dict.fromkeys(found))
