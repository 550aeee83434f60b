"""A digest of an extension's code, by which a folder can tell that it has been edited.

It covers the functions, kernels, classes and upper-case constants that the extension names in its
own file, so the rest of that file may change freely.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import fields
from types import CodeType, FunctionType
from typing import Any

from ..jit.kernels import Kernel
from ..settings.spec import Settings

_LITERALS = (type(None), bool, int, float, complex, str, bytes)


def code_digest(kind: type[Settings]) -> str:
    return hashlib.sha256(ascii([*_parts(kind, kind.__module__, set())]).encode()).hexdigest()


def _parts(value: Any, home: str, seen: set[int]) -> Iterator[object]:
    if isinstance(value, _LITERALS):
        yield value
        return
    if isinstance(value, frozenset):
        yield sorted(map(ascii, value))
        return
    inside: list[Any] = []
    match value:
        case tuple():
            inside = [*value]
        case CodeType():
            inside = [value.co_code, value.co_names, value.co_consts]
        case Kernel():
            inside = [value.function]
        case staticmethod() | classmethod():
            inside = [value.__func__]
        case property():
            inside = [value.fget]
        case Settings():
            inside = [str(value), type(value)]
        case type() | FunctionType() if value.__module__ == home and id(value) not in seen:
            seen.add(id(value))
            inside = _members(value) if isinstance(value, type) else _named_by(value)
    for each in inside:
        yield from _parts(each, home, seen)


def _members(kind: type) -> list[Any]:
    own = [value for name, value in sorted(vars(kind).items()) if not name.startswith("_")]
    is_settings = issubclass(kind, Settings)
    names = [each.name for each in fields(kind)] if is_settings else [*kind.__annotations__]
    hidden = [value for name, value in sorted(vars(kind).items()) if name.startswith("_")]
    methods = [each for each in hidden if isinstance(each, FunctionType) and not is_settings]
    return [*kind.__bases__, *names, *own, *methods]


def _named_by(function: FunctionType) -> list[Any]:
    scope = function.__globals__
    named = ((name, scope[name]) for name in _names(function.__code__) if name in scope)
    values = [value for name, value in named if name.isupper() or callable(value)]
    return [function.__code__, function.__defaults__, *values]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
