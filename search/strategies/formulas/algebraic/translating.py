"""From a program to a formula in normal form, and back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sexpr.builtins import Algebra
from sexpr.programs.notation import encode
from sexpr.programs.round_numbers import round_numbers

from .forms import CALL, LEAF, MOST_NODES, NONE, SUM, TERM, Formula
from .operators import Operators, operators_of

if TYPE_CHECKING:
    from sexpr import Node, Problem, Program

_ROUNDING = 0.3
"""A free number keeps each digit that is worth more than this share of its standard error."""
_LEAST_DIGITS = 3


class _Unwritable(Exception):
    """The program has no normal form, or none that fits."""


def read_program(formula: Formula, program: Program) -> bool:
    """Make the formula equal to the program, with its constants free. False if it cannot be."""
    operators = operators_of(program.problem.checked)
    nodes: list[tuple[int, int, int, float]] = []

    def add(kind: int, parent: int, number: float, symbol: int = 0) -> int:
        if len(nodes) == MOST_NODES - 1:
            raise _Unwritable
        nodes.append((kind, symbol, parent, number))
        return len(nodes) - 1

    def add_terms(node: Node, total: int, sign: float) -> None:
        signs = _SIGNS.get(node.symbol.algebra)
        for child, its_sign in zip(node.children, signs or (), strict=False):
            add_terms(child, total, sign * its_sign)
        if not signs:
            add_factors(node, add(TERM, total, sign), 1)

    def add_factors(node: Node, term: int, power: int) -> None:
        opcode, algebra = int(program.ops[node.index]), node.symbol.algebra
        if isinstance(node.value, float):
            if not node.value and power < 0:
                raise _Unwritable
            _, _, total, number = nodes[term]
            nodes[term] = TERM, 0, total, number * node.value if power > 0 else number / node.value
        elif opcode in operators.leaves:
            add(LEAF, term, power, operators.leaves.index(opcode))
        elif opcode in operators.calls:
            call = add(CALL, term, power, operators.calls.index(opcode))
            for child in node.children:
                add_terms(child, add(SUM, call, 1.0), 1.0)
        elif algebra in (Algebra.PRODUCT, Algebra.QUOTIENT):
            add_factors(node.children[0], term, power)
            add_factors(node.children[1], term, power if algebra is Algebra.PRODUCT else -power)
        elif algebra in (Algebra.POWER, Algebra.SQUARE_ROOT):
            base, *rest = node.children
            if not isinstance(exponent := rest[0].value if rest else 0.5, float):
                raise _Unwritable
            add_terms(base, add(SUM, term, power * exponent), 1.0)
        else:
            add_terms(node, add(SUM, term, power), 1.0)

    try:
        if program.size > 2 * MOST_NODES:
            return False
        add_terms(program.branches[0], add(SUM, NONE, 1.0), 1.0)
    except _Unwritable:
        return False
    records = np.asarray(formula.nodes)
    records[:] = 0
    records[["kind", "symbol", "parent", "number"]][: len(nodes)] = nodes
    formula.count, formula.is_broken = len(nodes), False
    formula.free_constants()
    return True


_SIGNS: dict[Algebra | None, tuple[float, ...]] = {
    Algebra.SUM: (1.0, 1.0),
    Algebra.DIFFERENCE: (1.0, -1.0),
    Algebra.NEGATION: (-1.0,),
}


class _Part(NamedTuple):
    """A node of a formula, with its number rounded."""

    kind: int
    symbol: int
    number: float
    children: tuple[_Part, ...]

    @property
    def rank(self) -> tuple[Any, ...]:
        """Its place among its siblings: leaves by their order, then brackets, then calls."""
        inner = [(*child.rank, abs(child.number)) for child in self.children]
        return (LEAF, SUM, CALL, TERM).index(self.kind), self.symbol, len(inner), inner


Code = list[tuple[int, float]]
"""Opcodes and constants, in prefix order."""


def write_program(formula: Formula, problem: Problem) -> Program:
    """The formula as a person would write it, with the problem's primitives."""
    records = np.asarray(formula.nodes)[: formula.count]
    children: list[list[_Part]] = [[] for _ in records]
    fields = records[["kind", "symbol", "parent", "number", "is_free", "precision"]].tolist()
    for index, (kind, symbol, parent, number, is_free, precision) in [*enumerate(fields)][::-1]:
        parts = children[index][::-1]
        if kind != CALL:
            parts.sort(key=lambda each: each.rank)
        rounded = _rounded(number, precision) if is_free & 1 else number
        part = _Part(kind, symbol, rounded, tuple(parts))
        children[parent].append(part)
    return _written(part.children, problem)


def write_line(
    slopes: Mapping[int, float], intercept: float, precision: float, problem: Problem
) -> Program:
    """A weighted sum of leaves, plus a constant that has this standard error."""
    terms = [_Part(TERM, 0, slopes[leaf], (_Part(LEAF, leaf, 1.0, ()),)) for leaf in sorted(slopes)]
    return _written([*terms, _Part(TERM, 0, _rounded(intercept, precision), ())], problem)


def write_constant(value: float, problem: Problem) -> Program:
    return _written([_Part(TERM, 0, value, ())], problem)


def _written(terms: Sequence[_Part], problem: Problem) -> Program:
    code = _Writer(operators_of(problem.checked)).sum(terms, is_root=True)
    return problem.program([op for op, _ in code], [encode(value) for _, value in code])


def _rounded(number: float, precision: float) -> float:
    digits = _LEAST_DIGITS
    while digits < 17 and abs(float(f"{number:.{digits}g}") - number) > 0.5 * _ROUNDING * precision:
        digits += 1
    return float(f"{number:.{digits}g}")


def _with_sign_in_brackets(term: _Part) -> _Part:
    """-a·(1 - b) → a·(b - 1)"""
    for factor in term.children:
        is_odd_sum = factor.kind == SUM and factor.number % 2 == 1
        if is_odd_sum and any(each.number < 0 for each in factor.children):
            terms = tuple(each._replace(number=-each.number) for each in factor.children)
            factors = (
                each._replace(children=terms) if each is factor else each for each in term.children
            )
            return term._replace(number=-term.number, children=tuple(factors))
    return term


def _with_one_root(term: _Part) -> _Part:
    """√2·√a/√b → √(2·a/b)"""
    roots = [each for each in term.children if abs(each.number) == 0.5]
    known = round_numbers().get(term.number)
    square = known._replace(is_root=False).value if known and known.is_root else 1.0
    if not any(each.number > 0 for each in roots) or (len(roots) == 1 and square == 1):
        return term
    inside = _Part(TERM, 0, square, tuple(each._replace(number=2 * each.number) for each in roots))
    factors = (
        *(each for each in term.children if each not in roots),
        _Part(SUM, 0, 0.5, (inside,)),
    )
    return _Part(TERM, 0, term.number if square == 1 else 1.0, factors)


class _Writer:
    def __init__(self, operators: Operators) -> None:
        self._operators = operators

    def sum(self, terms: Sequence[_Part], is_root: bool = False) -> Code:
        """A positive term comes first, and a constant last, unless it is the 1 of some brackets."""
        ordered = sorted(terms, key=lambda t: not t.children and (is_root or t.number != 1))
        first = next((term for term in ordered if term.number > 0), None)
        ordered.sort(key=lambda term: term is not first)
        if ordered and not first:
            ordered[0] = _with_sign_in_brackets(ordered[0])
        code = self._term(ordered[0], ordered[0].number) if ordered else self._constant(0.0)
        for term in ordered[1:]:
            if term.number < 0 and self._operators.can_subtract:
                code = self._apply(Algebra.DIFFERENCE, code, self._term(term, -term.number))
            else:
                code = self._apply(Algebra.SUM, code, self._term(term, term.number))
        return code

    def _term(self, term: _Part, coefficient: float) -> Code:
        divides = self._operators.can_divide
        if divides and self._operators.has_roots:
            term = _with_one_root(term._replace(number=coefficient))
            coefficient = term.number
        above = [each for each in term.children if each.number > 0 or not divides]
        below = [each._replace(number=-each.number) for each in term.children if each not in above]
        divisor, known = 1.0, round_numbers().get(coefficient)
        if known and divides and above and not known.is_decimal and known.parts()[0].value == 1:
            coefficient, divisor = 1.0, known.parts()[1].value
        if not below and divisor == 1:
            return self._product(coefficient, above)
        parts = self._product(coefficient, above), self._product(divisor, below)
        return self._apply(Algebra.QUOTIENT, *parts)

    def _product(self, coefficient: float, factors: Sequence[_Part]) -> Code:
        """The factors whose exponent is a half share one root."""
        roots = [each for each in factors if each.number == 0.5 and self._operators.has_roots]
        codes = [self._constant(coefficient)] if coefficient != 1 or not factors else []
        for factor in factors:
            codes += [] if factor in roots else self._power(factor)
        if roots:
            inside = self._product(1.0, [each._replace(number=1.0) for each in roots])
            codes.append(self._apply(Algebra.SQUARE_ROOT, inside))
        return reduce(lambda *pair: self._apply(Algebra.PRODUCT, *pair), codes)

    def _power(self, factor: _Part) -> list[Code]:
        """The parts whose product is a power."""
        if factor.kind == SUM:
            base = self.sum(factor.children)
        elif factor.kind == LEAF:
            base = [(self._operators.leaves[factor.symbol], 0.0)]
        else:
            arguments = [node for each in factor.children for node in self.sum(each.children, True)]
            base = [(self._operators.calls[factor.symbol], 0.0), *arguments]
        if factor.number != 1 and self._operators.has_powers:
            return [self._apply(Algebra.POWER, base, self._constant(factor.number))]
        whole, half = divmod(factor.number, 1)
        return [base] * int(whole) + ([self._apply(Algebra.SQUARE_ROOT, base)] if half else [])

    def _apply(self, algebra: Algebra, *arguments: Code) -> Code:
        return [(self._operators.opcodes[algebra], 0.0), *(n for each in arguments for n in each)]

    def _constant(self, value: float) -> Code:
        return [(self._operators.constant, value)]
