"""What the reader gives: atoms, lists and vectors, each with its place. `str` writes one back."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from .diagnostics import SourceError, error
from .names import Names
from .source import Span

Scalar: TypeAlias = bool | int | float | str | None

CHARACTER_NAMES = {" ": "space", "\n": "newline", "\t": "tab", "\r": "return"}
_HEXADECIMAL = re.compile("[#0][xX]([0-9a-fA-F]+)")


@dataclass(slots=True, eq=False)
class Symbol:
    name: str
    span: Span

    def __str__(self) -> str:
        return quote(self.name)

    def as_number(self) -> Constant | None:
        """The Int that a word such as #x1F or 0x1F is, wherever nothing has that name."""
        if not (found := _HEXADECIMAL.fullmatch(self.name)):
            return None
        if len(found[1].lstrip("0")) > 16:
            raise error("this integer does not fit in 64 bits", self.span)
        return Constant((int(found[1], 16) + 2**63) % 2**64 - 2**63, self.span)


@dataclass(slots=True, eq=False)
class Keyword:
    name: str
    """The keyword's name, without the colon."""
    span: Span

    def __str__(self) -> str:
        return f":{self.name}"


@dataclass(slots=True, eq=False)
class Constant:
    """A number, a character (as its code point), a string, true, false or nil (None)."""

    value: Scalar
    span: Span

    def __str__(self) -> str:
        return write(self.value)


@dataclass(slots=True, eq=False)
class VectorForm:
    items: tuple[Node, ...]
    span: Span

    def __str__(self) -> str:
        return f"[{' '.join(map(str, self.items))}]"


@dataclass(slots=True, eq=False)
class Form:
    items: tuple[Node, ...]
    span: Span

    @property
    def head(self) -> Symbol | None:
        return self.items[0] if self.items and isinstance(self.items[0], Symbol) else None

    @property
    def arguments(self) -> tuple[Node, ...]:
        return self.items[1:]

    def is_a(self, word: str) -> bool:
        """Whether the form starts with this word of the language, in any letter case."""
        return self.head is not None and self.head.name.lower() == word

    def usage(self, shape: str) -> SourceError:
        return error(f"expected {shape}", self.span)

    def __str__(self) -> str:
        return f"({' '.join(map(str, self.items))})"


Node: TypeAlias = Symbol | Keyword | Constant | VectorForm | Form


def split_options(
    nodes: Sequence[Node], known: Iterable[str] | None = None
) -> tuple[list[Node], dict[str, Node]]:
    """Part `a :k 1 b` into [a, b] and {"k": 1}. With `known`, other keywords are errors."""
    names = None if known is None else Names({f":{name}": name for name in known})
    positional: list[Node] = []
    options: dict[str, Node] = {}
    remaining = iter(nodes)
    for node in remaining:
        if not isinstance(node, Keyword):
            positional.append(node)
            continue
        name = node.name.lower() if names is None else names.resolve(str(node), node.span, "option")
        value = next(remaining, None)
        if value is None or isinstance(value, Keyword):
            raise error(f"{node} needs a value", node.span)
        if name in options:
            raise error(f"{node} is given twice", node.span)
        options[name] = value
    return positional, options


def label(node: Node) -> str:
    """The name of a column or of an enum's member, which may be written as a string or number."""
    match node:
        case Symbol(name) | Constant(str(name)):
            return name
        case Constant(span=span):
            return span.source.text[span.start : span.end]
    raise error("expected a name", node.span)


_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_READS_AS_SYMBOL = re.compile(
    r"""(?! (?ai:true|false|nil)$ | [+-](inf|nan)\.0$ | : | \#\\
          | [+-]?([0-9]++\.?[0-9]*+|\.[0-9]++)([eE][+-]?[0-9]++)?$ )
        [^\s()\[\]";|]+""",
    re.VERBOSE,
)


def quote(name: str) -> str:
    """The name as text that reads back as it: bare where possible, else between bars."""
    plain = name.isprintable() and _READS_AS_SYMBOL.fullmatch(name)
    return name if plain else _delimit(name, "|")


def write(value: object) -> str:
    """A value as text that reads back as it."""
    match value:
        case None:
            return "nil"
        case bool():
            return "true" if value else "false"
        case float() if not math.isfinite(value):
            return f"{'-' if math.copysign(1, value) < 0 else '+'}{abs(value)}.0"
        case str():
            return _delimit(value, '"')
        case tuple() | list():
            return f"[{' '.join(map(write, value))}]"
    return str(value)


def write_character(character: str) -> str:
    """A character as text that reads back as its code point."""
    return "#\\" + CHARACTER_NAMES.get(character, _visible(character, escape=""))


def _delimit(text: str, mark: str) -> str:
    escapes = _ESCAPES | {mark: f"\\{mark}"}
    return f"{mark}{''.join(escapes.get(c) or _visible(c) for c in text)}{mark}"


def _visible(character: str, escape: str = "\\") -> str:
    return character if character.isprintable() else f"{escape}u{{{ord(character):x}}}"
