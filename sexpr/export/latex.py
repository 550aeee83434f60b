"""A formula as LaTeX for math mode, with amsmath. It is written as it evolved, unsimplified."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from ..builtins import Trait
from ..builtins.latex import Binding, Latex, applied, infix
from ..typed.expressions import Variable
from ..types import BOOL, Type
from .arrays import parts_at
from .formula import Term, formulas

if TYPE_CHECKING:
    from ..programs.program import Program

_SPECIAL_FORMS = {
    "and": infix(r"\land", Binding.LOGIC),
    "or": infix(r"\lor", Binding.LOGIC),
    "if": Latex(r"\begin{cases} {#} & \text{if } # \\ {#} & \text{otherwise} \end{cases}"),
}

_FRACTION = Latex(r"\frac{#}{#}")
_WRAPPED = r"\text{where integers wrap at 64 bits}"

_ESCAPES = {letter: f"\\{letter}" for letter in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def to_latex(program: Program, plain: Collection[int]) -> str:
    """An equation for each output, and a line for each convention that they rely on."""
    checked = program.problem.checked
    terms, outputs, lines = formulas(program), checked.outputs, []
    writer = _Writer(checked.columns, parts_at(plain, terms))
    for term, type_ in zip(terms, checked.vocabulary.result_types, strict=True):
        least = Binding.SUM if outputs and type_ == BOOL else Binding.NONE
        lines.append(writer.write(_labelled(term, type_), least))
    if len(outputs) == len(lines):
        named = zip(outputs, lines, strict=True)
        lines = [f"{_variable(output.variable.name)} = {line}" for output, line in named]
    lines += sorted(writer.notes)
    if len(lines) == 1:
        return lines[0] + "\n"
    rows = " \\\\\n".join(f"& {line}" for line in lines)
    return "\n".join([r"\begin{aligned}", rows, r"\end{aligned}", ""])


def _labelled(term: Term, type_: Type) -> Term:
    """A term of a declared type, with each member of an enum that it may give by name."""
    if term.operator == "if":
        test, *choices = term.operands
        return replace(term, operands=(test, *(_labelled(each, type_) for each in choices)))
    return replace(term, value=type_.to_python(term.value)) if term.operator == "constant" else term


class _Writer:
    def __init__(self, columns: Iterable[Variable], unprotected: Collection[Term]) -> None:
        self.unprotected = unprotected
        self.columns = {column.name for column in columns}
        self.notes: set[str] = set()

    def write(self, term: Term, least: int = Binding.NONE) -> str:
        text, binding = self._bare(term)
        return text if binding >= least else rf"\left({text}\right)"

    def _bare(self, term: Term) -> tuple[str, Binding]:
        if isinstance(term.value, Variable):
            return _variable(term.value.name), Binding.ATOM
        if isinstance(term.value, str):
            return _name(term.value, quoted=term.value in self.columns), Binding.ATOM
        if isinstance(term.value, int | float):
            return _number(term.value)
        if term.overflows:
            self.notes.add(_WRAPPED)
        form, operands = _FRACTION if term in self.unprotected else _form(term), _as_written(term)
        if form.text == "#":
            return self._bare(*operands)
        if form.note:
            self.notes.add(form.note)
        least = list(form.operands)
        if form.binding == Binding.LOGIC and operands[0].operator == term.operator:
            least[0] = Binding.LOGIC  # a run of one connective reads from the left
        least += [Binding.NONE] * (len(operands) - len(least))
        texts = map(self.write, operands, least)
        return re.sub("#", lambda _: next(texts), form.text), form.binding


def _form(term: Term) -> Latex:
    if isinstance(term.operator, str):
        return _SPECIAL_FORMS[term.operator]
    name = term.operator.name
    return term.operator.latex or applied(rf"\operatorname{{{name}}}", len(term.operands))


def _as_written(term: Term) -> tuple[Term, ...]:
    """A term's operands in the order of its text, with labels where they are compared."""
    match term.operands:
        case test, yes, no if term.operator == "if":
            return yes, test, no
        case Term(value=Variable(declared=type_)) as left, right if term.has(Trait.EQUALITY):
            return left, _labelled(right, type_)
    return term.operands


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
    """A variable's name in LaTeX. One that would pass for a constant, such as 2019, is quoted."""
    is_constant = re.fullmatch(r"[-+]?[\d.,]+|true|false|NaN", name)
    return _name(name, quoted=bool(is_constant))


def _name(name: str, *, quoted: bool) -> str:
    if not quoted and (simple := re.fullmatch("([A-Za-z])([0-9]*)", name)):
        return f"{simple[1]}_{{{simple[2]}}}" if simple[2] else name
    text = "".join(_ESCAPES.get(each, each if each.isprintable() else " ") for each in name)
    return rf"\text{{``{text}''}}" if quoted else rf"\text{{{text}}}"
