"""Settings: frozen dataclasses that check their fields, and read and print as a SPEC.

    @dataclass(frozen=True)
    class Tournament(Selection):
        name = "tournament"
        size: Count = 7

is written `tournament`, `(tournament 3)` or `(tournament :size 3)`. A field's annotation says what
it accepts: a bool, a number `Between` bounds, a `Literal` word, or other settings.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self, TypeAlias

from sexpr.errors import Error
from sexpr.syntax.diagnostics import error
from sexpr.syntax.forms import Constant, Form, Node, Symbol, split_options, write
from sexpr.syntax.names import Names, suggestion
from sexpr.syntax.reader import read_one
from sexpr.syntax.source import Source

from ..jit.structs import hints_of
from .annotations import MOST as MOST
from .annotations import Between as Between
from .annotations import Mismatch, convert

_NAMED: list[type[Settings]] = []

Count: TypeAlias = Annotated[int, Between(1)]
Share: TypeAlias = Annotated[float, Between(0, 1)]
Positive: TypeAlias = Annotated[float, Between(math.ulp(0.0), 1e300)]


@dataclass(frozen=True)
class Settings:
    name: ClassVar[str] = ""
    noun: ClassVar[str]
    """What messages call this family of settings."""
    is_python: ClassVar[bool] = False
    """Whether a function in plain Python carries them out."""

    def __init_subclass__(cls) -> None:
        """A class with a `name` of its own can be named in a SPEC from now on."""
        if "name" in vars(cls):
            register(cls)

    def __new__(cls, *positional: object, **named: object) -> Self:
        settings = super().__new__(cls)
        vars(settings)["_given"] = frozenset([*_positional(cls)[: len(positional)], *named])
        return settings

    def __post_init__(self) -> None:
        for key, value in self.given.items():
            vars(self)[key] = checked(value, hints_of(type(self))[key], keyword(key))

    @property
    def given(self) -> dict[str, Any]:
        """The fields that were stated, even if as their defaults."""
        keys = (field.name for field in fields(self))
        return {key: getattr(self, key) for key in keys if key in vars(self)["_given"]}

    @property
    def calls_python(self) -> bool:
        return any(part.is_python for part in self.walk())

    def walk(self) -> Iterator[Settings]:
        """These settings and all that they hold, such as a strategy's operator."""
        pending: list[object] = [self]
        while pending:
            if isinstance(part := pending.pop(), tuple):
                pending += part
            elif isinstance(part, Settings):
                yield part
                pending += (getattr(part, field.name) for field in fields(part))

    @classmethod
    def is_shipped(cls) -> bool:
        return cls.__module__.startswith("sexpr.")

    @classmethod
    def family(cls) -> type[Settings]:
        """The base class of all that could take this one's place, such as `Operator`."""
        return next(each for each in cls.__mro__ if "noun" in vars(each))

    @classmethod
    def members(cls) -> dict[str, type[Self]]:
        """The registered classes of this family, by name. No user's hides one of ours."""
        ours_last = sorted(_NAMED, key=lambda each: each.is_shipped())
        return {each.name: each for each in ours_last if issubclass(each, cls)}

    @classmethod
    def convert(cls, value: object) -> Self:
        """The member of this family that a value is, or whose SPEC it is."""
        if isinstance(value, str | Node):
            return cls.parse(value) if isinstance(value, str) else cls.read(value)
        if not isinstance(value, cls):
            raise Mismatch(value, _a(cls.noun))
        return value

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls.read(_read_spec(cls.noun, text))

    @classmethod
    def read(cls, node: Node) -> Self:
        """The member of this family that a name or a form stands for."""
        form = node if isinstance(node, Form) else Form((node,), node.span)
        if form.head is None:
            raise form.usage(f"the name of {_a(cls.noun)}, or (NAME :SETTING VALUE…)")
        return (
            Names(cls.members()).resolve(form.head.name, form.head.span, cls.noun).from_form(form)
        )

    @classmethod
    def from_form(cls, form: Form) -> Self:
        keys = {keyword(field.name)[1:]: field.name for field in fields(cls)}
        positional, options = split_options(form.arguments, keys)
        nodes = {keys[word]: node for word, node in options.items()}
        places = _positional(cls)
        for place, node in enumerate(positional):
            if place >= len(places) or places[place] in nodes:
                raise error(f"{cls.name} has no place for this; expected a :keyword", node.span)
            nodes[places[place]] = node
        hints = hints_of(cls)
        values = {key: checked(node, hints[key], keyword(key)) for key, node in nodes.items()}
        try:
            return cls(**values)
        except Error as problem:
            raise error(str(problem), form.span) from None

    def __str__(self) -> str:
        """The SPEC, with only what was stated."""
        given = self.given
        if list(given) == _positional(type(self)) == [field.name for field in fields(self)]:
            words = [_spelt(value) for value in given.values()]
        else:
            words = [f"{keyword(key)} {_spelt(value)}" for key, value in given.items()]
        return f"({self.name} {' '.join(words)})" if given else self.name


@lru_cache(maxsize=64)
def _read_spec(noun: str, text: str) -> Node:
    return read_one(Source(f"<{noun}>", text))


def register(kind: type[Settings]) -> None:
    """Let a SPEC name this class, in place of any that its user defined earlier."""
    if kind in _NAMED:
        _NAMED.remove(kind)
    _NAMED.append(kind)


def extensions() -> list[type[Settings]]:
    """The classes that a SPEC can name and that users have defined."""
    return list({(k.noun, k.name): k for k in _NAMED if not k.is_shipped()}.values())


def keyword(key: str) -> str:
    return ":" + key.replace("_", "-")


def checked(value: Any, hint: Any, what: str) -> Any:
    """Convert a Python value or a node to fit an annotation, or refuse it, naming it `what`."""
    span = None
    if isinstance(value, Node) and not _is_settings(hint):
        span, value = value.span, _plain(value)
    try:
        return convert(value, hint)
    except Mismatch as mismatch:
        shown = _spelt(value) if span else repr(value)
        near = suggestion(value, mismatch.words) if isinstance(value, str) else ""
        raise error(f"{what} must be {mismatch.wanted}, not {shown[:60]}{near}", span) from None


def _plain(node: Node) -> Any:
    if isinstance(node, Symbol):
        return node.name
    return node.value if isinstance(node, Constant) else node


def _spelt(value: Any) -> str:
    return value if isinstance(value, str) else write(value)


def _positional(settings: type[Settings]) -> list[str]:
    return [field.name for field in fields(settings) if not field.kw_only]


def _is_settings(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, Settings)


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
