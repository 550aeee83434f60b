"""`(use TYPE BUILTIN…)`: a builtin as a primitive."""

from __future__ import annotations

from string import ascii_lowercase

from ..builtins import BUILTINS, Effect, Overload
from ..declare.declarations import Use
from ..syntax.diagnostics import already_reported, error
from ..syntax.names import Names
from ..typed.expressions import Apply, Expression, Force, Function, Read, Variable, reads
from ..typed.vocabulary import Kind
from ..types import ANY, BOOL, NEVER, Bindings, Type, erase, substitute, unify, variables_in
from .building import cond, conjunction, disjunction, truth
from .calls import is_connective
from .components import Component
from .conversions import apply
from .special import SPECIAL_FORMS

_SHORT_CIRCUITS = {"and": conjunction, "or": disjunction}


def usable() -> Names[str]:
    """The names that `use` can make into primitives."""
    return Names({name: name for name in ["if", *_SHORT_CIRCUITS, *BUILTINS]})


def builtin_component(use: Use, type_: Type) -> Component:
    if use.name in SPECIAL_FORMS and use.name not in usable():
        raise error(f"`{use.name}` cannot be used as it is; write a primitive around it", use.span)
    name = usable().resolve(use.name, use.span, "builtin")
    if type_ == NEVER:
        raise already_reported()
    if name == "if":
        parameters, result, body = _if(type_)
    elif erase(type_) in (BOOL, ANY) and (name in _SHORT_CIRCUITS or is_connective(name)):
        parameters, result, body = _connective(name, type_)
    else:
        parameters, result, body = _plain(name, type_, use)
    does = Function.of(name, parameters, body)
    return Component(name, Kind.PRIMITIVE, result, does, use.span, cost=use.cost)


Made = tuple[tuple[Variable, ...], Type, Expression]


def _if(type_: Type) -> Made:
    test = Variable("test", BOOL)
    branches = [Variable(name, type_, lazy=True) for name in ("then", "else")]
    forced = [Force(branch.type, branch) for branch in branches]
    return (test, *branches), type_, cond(reads((test,)), forced, erase(type_))


def _connective(name: str, type_: Type) -> Made:
    """Make a connective into a primitive. Of `and` and `or`, only the second operand is lazy."""
    short_circuit = _SHORT_CIRCUITS.get(name)
    laziness = [False, True] if short_circuit else [False] * len(BUILTINS[name][0].parameters)
    named = zip(ascii_lowercase, laziness, strict=False)
    parameters = tuple(Variable(letter, type_, lazy=lazy) for letter, lazy in named)
    operands: list[Expression]
    operands = [Force(p.type, p) if p.lazy else Read(p.type, p) for p in parameters]
    if erase(type_) == ANY:
        operands, type_ = [truth(operand) for operand in operands], BOOL
    return parameters, type_, short_circuit(operands) if short_circuit else apply(name, *operands)


def _plain(name: str, type_: Type, use: Use) -> Made:
    overload, bindings = _overload_at(name, type_, use)
    if Effect.RANDOM in overload.effects:
        raise error(f"`{name}` is random, and only for `sample`; use an ephemeral", use.span)

    def declared(pattern: Type) -> Type:
        found = substitute(pattern, bindings)
        return type_ if erase(found) == erase(type_) and not _is_index(pattern, overload) else found

    parameters = tuple(Variable(f"a{k}", declared(p)) for k, p in enumerate(overload.parameters))
    result = BOOL if overload.result == BOOL else declared(overload.result)
    return parameters, result, Apply(erase(result), overload, reads(parameters))


def _overload_at(name: str, type_: Type, use: Use) -> tuple[Overload, Bindings]:
    """The overload whose first parameter has this type; failing that, a lone one's result."""
    overloads = BUILTINS.get(name, [])
    anchors = [(overload, overload.parameters[0]) for overload in overloads]
    if len(overloads) == 1:
        anchors.append((overloads[0], overloads[0].result))
    for overload, pattern in anchors:
        bindings = unify(pattern, type_, by_base=True)
        if bindings is not None and bindings.keys() >= set(overload.variables):
            return overload, bindings
    types = dict.fromkeys(str(overload.parameters[0]) for overload in overloads)
    takes = " or ".join(types or ["Bool"])
    raise error(f"`{name}` cannot be used at {type_}; it takes {takes}", use.span)


def _is_index(pattern: Type, overload: Overload) -> bool:
    """Whether a parameter keeps its own type, as the Int index does in `(use (Vector Age) ref)`."""
    return not variables_in(pattern) and bool(overload.variables)
