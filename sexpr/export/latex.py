"""A formula as LaTeX for math mode, with amsmath. It is written as it evolved, unsimplified."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from enum import IntEnum
from typing import TYPE_CHECKING

from ..typed.expressions import Variable
from ..typed.types import BOOL, INT, Distinct
from .formula import Term, formulas
from .spelling import WRAPPING

if TYPE_CHECKING:
    from ..programs.program import Program


class Binding(IntEnum):
    NONE = 0
    LOGIC = 1
    RELATION = 2
    SUM = 3
    PRODUCT = 4
    PREFIX = 5
    ATOM = 6


_INFIX = {
    "and": (r"\land", Binding.LOGIC),
    "or": (r"\lor", Binding.LOGIC),
    "xor": (r"\oplus", Binding.LOGIC),
    "=": ("=", Binding.RELATION),
    "!=": (r"\ne", Binding.RELATION),
    "<": ("<", Binding.RELATION),
    "<=": (r"\le", Binding.RELATION),
    ">": (">", Binding.RELATION),
    ">=": (r"\ge", Binding.RELATION),
    "+": ("+", Binding.SUM),
    "-": ("-", Binding.SUM),
    "*": (r"\cdot", Binding.PRODUCT),
}
_AROUND = {
    "/": r"\frac{#}{#}",
    "%": r"\left[\frac{#}{#}\right]_1",
    "abs": r"\left|#\right|",
    "floor": r"\left\lfloor #\right\rfloor",
    "sqrt": r"\sqrt{#}",
    "if": r"\begin{cases} {#} & \text{if } # \\ {#} & \text{otherwise} \end{cases}",
}
_ON_INTS = {
    "/": r"\left[\left\lfloor\frac{#}{#}\right\rfloor\right]_0",
    "%": r"\left[\left\lfloor\frac{#}{#}\right\rfloor\right]_1",
}
_NAMED = {name: f"\\{name}" for name in ("sin", "cos", "tan", "tanh", "exp", "min", "max")}
_NAMED["log"] = r"\ln"

_PROTECTED = r"\text{where } [a/b]_c \text{ is } c \text{ if } b = 0"
_WRAPPED = r"\text{where integers wrap at 64 bits}"

_ESCAPES = {letter: f"\\{letter}" for letter in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def to_latex(program: Program) -> str:
    """An equation for each output, and a line for each convention that they rely on."""
    checked = program.problem.checked
    writer, outputs, lines = _Writer(checked.columns), checked.outputs, []
    for term, type_ in zip(formulas(program), checked.vocabulary.result_types, strict=True):
        shown = _labelled(term, type_.members) if isinstance(type_, Distinct) else term
        least = Binding.SUM if outputs and type_ == BOOL else Binding.NONE
        lines.append(writer.write(shown, least))
    if len(outputs) == len(lines):
        named = zip(outputs, lines, strict=True)
        lines = [f"{_variable(output.variable.name)} = {line}" for output, line in named]
    lines += sorted(writer.notes)
    if len(lines) == 1:
        return lines[0] + "\n"
    rows = " \\\\\n".join(f"& {line}" for line in lines)
    return "\n".join([r"\begin{aligned}", rows, r"\end{aligned}", ""])


def _labelled(term: Term, members: tuple[str, ...]) -> Term:
    """A result with each member of its enum by name."""
    if term.operator == "if":
        test, *choices = term.operands
        return replace(term, operands=(test, *(_labelled(each, members) for each in choices)))
    if isinstance(term.value, int) and 0 <= term.value < len(members):
        return replace(term, value=members[term.value])
    return term


class _Writer:
    def __init__(self, columns: Iterable[Variable]) -> None:
        self.columns = {column.name for column in columns}
        self.notes: set[str] = set()

    def write(self, term: Term, least: int = Binding.NONE) -> str:
        text, binding = self._bare(term)
        return text if binding >= least else rf"\left({text}\right)"

    def _bare(self, term: Term) -> tuple[str, Binding]:
        operator, operands = term.operator, term.operands
        if isinstance(term.value, Variable):
            return _variable(term.value.name), Binding.ATOM
        if isinstance(term.value, str):
            return _name(term.value, quoted=term.value in self.columns), Binding.ATOM
        if isinstance(term.value, int | float):
            return _number(term.value)
        if term.type == INT and operator in WRAPPING:
            self.notes.add(_WRAPPED)
        if operator in _INFIX:
            return self._infix(term)
        if operator in _AROUND:
            return self._around(term), Binding.PREFIX
        match operator:
            case "float":
                return self._bare(operands[0])
            case "neg":
                return f"-{self.write(operands[0], Binding.PRODUCT)}", Binding.SUM
            case "not":
                return rf"\lnot {self.write(operands[0], Binding.PREFIX)}", Binding.PREFIX
            case "pow":
                base = self.write(operands[0], Binding.ATOM)
                return f"{{{base}}}^{{{self.write(operands[1])}}}", Binding.PREFIX
        head = _NAMED.get(operator, rf"\operatorname{{{operator}}}")
        return rf"{head}\left({', '.join(map(self.write, operands))}\right)", Binding.PREFIX

    def _infix(self, term: Term) -> tuple[str, Binding]:
        (sign, binding), (left, right) = _INFIX[term.operator], term.operands
        if isinstance(left.value, Variable) and isinstance(left.value.declared, Distinct):
            members = left.value.declared.members if term.operator in ("=", "!=") else ()
            right = _labelled(right, members)
        # Only arithmetic, or a run of one connective, reads from the left without parentheses.
        is_run = binding == Binding.LOGIC and left.operator == term.operator
        chains = binding >= Binding.SUM or is_run
        first = self.write(left, binding if chains else binding + 1)
        return f"{first} {sign} {self.write(right, binding + 1)}", binding

    def _around(self, term: Term) -> str:
        forms = _AROUND | _ON_INTS if term.type == INT else _AROUND
        form, operands = forms[term.operator], list(map(self.write, term.operands))
        if term.operator == "if":
            test, yes, no = operands
            operands = [yes, test, no]
        if form.startswith(r"\left["):
            self.notes.add(_PROTECTED)
        return re.sub("#", lambda _: operands.pop(0), form)


def _number(value: float) -> tuple[str, Binding]:
    if isinstance(value, bool):
        return rf"\mathrm{{{str(value).lower()}}}", Binding.ATOM
    if math.isnan(value):
        return r"\mathrm{NaN}", Binding.ATOM
    digits, _, exponent = repr(value).partition("e")
    text = digits.removesuffix(".0").replace("inf", r"\infty")
    binding = Binding.ATOM
    if exponent:
        text, binding = rf"{text} \times 10^{{{int(exponent)}}}", Binding.PRODUCT
    return text, Binding.SUM if text.startswith("-") else binding


def _variable(name: str) -> str:
    """A name that would pass for a constant, such as 2019, is put in quotes."""
    is_constant = re.fullmatch(r"[-+]?[\d.,]+|true|false|NaN", name)
    return _name(name, quoted=bool(is_constant))


def _name(name: str, *, quoted: bool) -> str:
    if not quoted and (simple := re.fullmatch("([A-Za-z])([0-9]*)", name)):
        return f"{simple[1]}_{{{simple[2]}}}" if simple[2] else name
    text = "".join(_ESCAPES.get(each, each if each.isprintable() else " ") for each in name)
    return rf"\text{{``{text}''}}" if quoted else rf"\text{{{text}}}"
