"""A formula as MathML, which browsers typeset by themselves."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from sexpr.programs.infix_parsing import fold_formula, name_of
from sexpr.syntax.source import Source

if TYPE_CHECKING:
    from sexpr import Program

_SIGNS = {"*": "⋅", "-": "−", "<=": "≤", ">=": "≥", "!=": "≠"}


class _Part(NamedTuple):
    markup: Markup
    inside: Markup | None = None
    """What its brackets hold, if it has any."""

    @property
    def bare(self) -> Markup:
        return self.inside or self.markup


def typeset(program: Program) -> Markup:
    """The program must have an infix form."""
    whole: _Part = fold_formula(Source("<formula>", program.infix()), _Typesetter())
    style = "overflow-x: auto; font-size: 1.3em; padding: 0.5em 0"
    return Markup('<div style="{}"><math display="block">{}</math></div>').format(
        style, whole.markup
    )


def _tag(name: str, *contents: str) -> Markup:
    return Markup(f"<{name}>") + Markup().join(contents) + Markup(f"</{name}>")


class _Typesetter:
    def number(self, text: str) -> _Part:
        digits, _, power = text.partition("e")
        if not power:
            return _Part(_tag("mn", digits))
        scale = _tag("msup", _tag("mn", "10"), _tag("mn", str(int(power)).replace("-", "−")))
        return _Part(_tag("mrow", _tag("mn", digits), _tag("mo", "×"), scale))

    def leaf(self, name: str) -> _Part:
        return _Part(_tag("mi", "π" if name == "pi" else name_of(name)))

    def brackets(self, part: _Part) -> _Part:
        return _Part(_tag("mrow", _tag("mo", "("), part.markup, _tag("mo", ")")), part.markup)

    def call(self, name: str, *arguments: _Part) -> _Part:
        inside = _tag("mo", ",").join(each.markup for each in arguments)
        if name == "sqrt":
            return _Part(_tag("msqrt", inside))
        return _Part(_tag("mrow", self.leaf(name).markup, self.brackets(_Part(inside)).markup))

    def negated(self, _: str, part: _Part) -> _Part:
        return _Part(_tag("mrow", _tag("mo", "−"), part.markup))

    def binary(self, left: _Part, sign: str, right: _Part) -> _Part:
        if sign == "/":
            return _Part(_tag("mfrac", left.bare, right.bare))
        if sign == "^":
            return _Part(_tag("msup", left.markup, right.bare))
        return _Part(_tag("mrow", left.markup, _tag("mo", _SIGNS.get(sign, sign)), right.markup))
