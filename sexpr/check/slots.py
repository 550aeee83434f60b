"""Fitting what a primitive does to the slots of a program. Dynamic typing ends here.

    (primitive (twice (n Int) (step (Lazy Bool))) Int BODY)

becomes, where every slot is an Any,

    (twice (n Any) (step (Lazy Any))) Any
      (if (is? Int n) (let ((n (as Int n))) BODY) nil)

with each `(step)` in BODY read as a test, and each result boxed.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..typed.expressions import (
    As,
    Expression,
    Force,
    Function,
    Is,
    Let,
    Read,
    Return,
    Variable,
    rewrite,
)
from ..types import ANY, BOOL, NEVER, UNIT, Type, erase
from .building import (
    NIL,
    box,
    cond,
    conjunction,
    discard,
    truth,
)

_TAKE_ALL = (ANY, BOOL, UNIT)


def adapt(function: Function, slots: Sequence[Type], result: Type) -> Function:
    """Adapt a function to these types of slot and of result, each of which is its own or Any."""
    outer = {
        parameter: replace(parameter, declared=ANY)
        for parameter, slot in zip(function.parameters, slots, strict=True)
        if erase(slot) != erase(parameter.declared)
    }
    if not outer and function.result == erase(result):
        return function

    def change(part: Expression) -> Expression:
        match part:
            case Return(value=value):
                return Return(NEVER, box(value))
            case Force(variable=variable) if variable in outer:
                return _forced(outer[variable], variable.type)
        return part

    body = box(rewrite(function.body, change))
    eager = {inner: Read(ANY, given) for inner, given in outer.items() if not inner.lazy}
    if eager:
        bindings = tuple((inner, read_as(given, inner.type)) for inner, given in eager.items())
        body = Let(body.type, bindings, body)
    if tests := [Is(BOOL, v.type, given) for v, given in eager.items() if v.type not in _TAKE_ALL]:
        body = cond([conjunction(tests)], [body, box(NIL)], ANY)
    adapted = Function(function.name, tuple(outer.get(p, p) for p in function.parameters), ANY)
    adapted.body = body
    return adapted


def read_as(value: Expression, type_: Type) -> Expression:
    """Read an Any as a parameter of this type does, faulting where it does not fit."""
    if type_ == BOOL:
        return truth(value)
    if type_ == UNIT:
        return discard(value)
    return value if type_ == ANY else As(type_, value)


def _forced(lazy: Variable, type_: Type) -> Expression:
    if type_ in _TAKE_ALL:
        return read_as(Force(ANY, lazy), type_)
    given = Read(ANY, Variable(lazy.name, ANY))
    checked = cond([Is(BOOL, type_, given)], [As(type_, given), Return(NEVER, box(NIL))], type_)
    return Let(type_, ((given.variable, Force(ANY, lazy)),), checked)
