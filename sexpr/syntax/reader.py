"""Text to forms.

    (f [1 2.5] :k "a")    becomes    Form(Symbol, VectorForm(Constant, Constant), Keyword, Constant)

Brackets match, numbers fit their types, escapes are undone, and every node knows its span.
Nothing here recurses, so only `max_depth` bounds the nesting.
"""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from .diagnostics import SourceError, error
from .forms import CHARACTER_NAMES, Constant, Form, Keyword, Node, Symbol, VectorForm
from .names import Names
from .source import Source, Span

if TYPE_CHECKING:
    from lark import Lark

MAX_DEPTH = 100
INT_RANGE = range(-(2**63), 2**63)

_CLOSERS = {"(": ")", "[": "]"}
_ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]{1,6}\}|[\s\S])|\r\n?")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", '"': '"', "|": "|"}
_CHARACTERS = Names({name: character for character, name in CHARACTER_NAMES.items()})
_CODE_POINT = re.compile(r"u\{([0-9a-fA-F]{1,6})\}")
_TRUTHS = {"true": True, "false": False, "nil": None}


def read(source: Source, max_depth: int = MAX_DEPTH) -> tuple[Node, ...]:
    """All the forms of a source. Reading ends at the first mistake, as what follows is unclear."""
    from lark import UnexpectedCharacters

    parser: Any = _parser().parse_interactive(source.text)
    opened: list[Span] = []
    try:
        for token in parser.iter_parse():
            text, start = token.value, token.start_pos
            span = Span(source, start, start + len(text))
            if atom := _ATOMS.get(token.type):
                token.value = atom(text, span)
                continue
            token.value = span
            if text not in _CLOSERS:
                _close(opened, text, span)
            elif len(opened) < max_depth:
                opened.append(span)
            else:
                raise error(f"nested more than {max_depth} deep", span)
    except UnexpectedCharacters as unexpected:
        raise _unreadable(source, unexpected.pos_in_stream or 0) from None
    if opened:
        raise error(f"this {source.text[opened[-1].start]} is never closed", opened[-1])
    nodes: tuple[Node, ...] = parser.feed_eof()
    return nodes


def read_one(source: Source, max_depth: int = MAX_DEPTH) -> Node:
    """The single form that a program, a spec or a cell consists of."""
    match read(source, max_depth):
        case [node]:
            return node
        case [_, extra, *_]:
            raise error("expected one expression, but another starts here", extra.span)
    raise error("expected an expression, but there is none", Span(source, 0, 0))


@cache
def token_pattern() -> re.Pattern[str]:
    """The grammar's tokens as one pattern with a named group for each, for fast paths."""
    terminals = sorted(_parser().terminals, key=lambda terminal: -terminal.priority)
    return re.compile("|".join(f"(?P<{t.name}>{t.pattern.to_regexp()})" for t in terminals))


@cache
def _parser() -> Lark:
    from lark import Lark

    grammar = files("sexpr.grammars").joinpath("sexpr.lark").read_text(encoding="utf-8")
    builder: Any = _Builder()
    return Lark(grammar, parser="lalr", lexer="basic", transformer=builder)


class _Builder:
    """Makes a node for each rule. `read` has put an atom, or a bracket's span, in each token."""

    def start(self, children: list[Any]) -> tuple[Node, ...]:
        nodes = [each if isinstance(each, Form | VectorForm) else each.value for each in children]
        return tuple(nodes)

    def form(self, children: list[Any]) -> Form:
        return Form(*self._enclosed(children))

    def vector(self, children: list[Any]) -> VectorForm:
        return VectorForm(*self._enclosed(children))

    def _enclosed(self, children: list[Any]) -> tuple[tuple[Node, ...], Span]:
        source, start, _ = children[0].value
        return self.start(children[1:-1]), Span(source, start, children[-1].value.end)


def _close(opened: list[Span], bracket: str, span: Span) -> None:
    if not opened:
        raise error(f"this {bracket} closes nothing", span)
    last = opened.pop()
    opener = span.source.text[last.start]
    if _CLOSERS[opener] != bracket:
        where = f"line {last.line}, column {last.column}"
        raise error(f"expected {_CLOSERS[opener]} to close the {opener} at {where}", span)


def _unreadable(source: Source, start: int) -> SourceError:
    character, span = source.text[start], Span(source, start, start + 1)
    if unclosed := {'"': "string", "|": "|name|", "#": "comment"}.get(character):
        return error(f"this {unclosed} is never closed", span)
    return error(f"unexpected character {character!r}; is this plain UTF-8 text?", span)


def _integer(text: str, span: Span) -> Constant:
    digits = text.lstrip("+-0")[:20] or "0"  # enough to overflow, and quick to convert
    value = -int(digits) if text[0] == "-" else int(digits)
    if value not in INT_RANGE:
        raise error("this integer does not fit in 64 bits; for a Float, add .0", span)
    return Constant(value, span)


def _float(text: str, span: Span) -> Constant:
    if text[1:] in ("inf.0", "nan.0"):
        return Constant(float(text[:4]), span)
    if math.isinf(value := float(text)):
        raise error("this number is too large for a Float; infinity is written +inf.0", span)
    return Constant(value, span)


def _character(text: str, span: Span) -> Constant:
    name = text[2:]
    if (escape := _CODE_POINT.fullmatch(name)) and int(escape[1], 16) <= sys.maxunicode:
        return Constant(int(escape[1], 16), span)
    character = name if len(name) == 1 else _CHARACTERS.resolve(name, span, "character")
    return Constant(ord(character), span)


def _unescape(text: str, span: Span) -> str:
    def replace(match: re.Match[str]) -> str:
        escape = match[1]
        if escape is None:
            return "\n"
        if escape in _ESCAPED:
            return _ESCAPED[escape]
        if len(escape) > 1 and (code := int(escape[2:-1], 16)) <= sys.maxunicode:
            return chr(code)
        start = span.start + 1 + match.start()
        place = Span(span.source, start, start + len(match[0]))
        raise error("unknown escape; write \\\\ for a backslash, or / in a path", place)

    return _ESCAPE.sub(replace, text[1:-1])


_ATOMS: dict[str, Callable[[str, Span], Node]] = {
    "SYMBOL": Symbol,
    "QUOTED": lambda text, span: Symbol(_unescape(text, span), span),
    "KEYWORD": lambda text, span: Keyword(text[1:], span),
    "STRING": lambda text, span: Constant(_unescape(text, span), span),
    "TRUTH": lambda text, span: Constant(_TRUTHS[text.lower()], span),
    "INTEGER": _integer,
    "FLOAT": _float,
    "CHARACTER": _character,
}
