"""Writing a linear rule with a problem's primitives."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sexpr.programs.notation import encode
from sexpr.typed.vocabulary import Kind
from sexpr.types import BOOL, FLOAT

from ..constants import is_tunable
from ..sparse import Fit, Reals, Scales

if TYPE_CHECKING:
    from sexpr import Cases, Problem, Program

Code = list[tuple[int, float]]
"""Opcodes and constants, in prefix order."""

_RESOLUTION = 0.05
"""The most by which rounding a threshold may move the log odds."""


class RuleWriter:
    """A rule's columns are the problem's Float inputs, and its Bool leaves as 1 or 0."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._type = problem, problem.vocabulary.result_types[0]
        symbols = dict(enumerate(problem.vocabulary.symbols))
        self._calls = {(s.name, s.type): op for op, s in symbols.items() if s.arguments}
        self._constants = [op for op, each in symbols.items() if is_tunable(each)]
        self._classes = {
            each.value: op
            for op, each in symbols.items()
            if each.kind is Kind.LITERAL and each.type == self._type
        }
        self._leaves = {
            op: each
            for op, each in symbols.items()
            if (each.type == FLOAT and each.kind is Kind.INPUT)
            or (
                each.type == BOOL
                and each.kind in (Kind.INPUT, Kind.PRIMITIVE)
                and not each.arguments
            )
        }

    def can_write(self, classes: Sequence[int]) -> bool:
        """Whether the problem has all that a linear rule for these classes is made of."""
        needed = {("<", BOOL), *((name, FLOAT) for name in ("+", "-", "*", "if"))}
        has_classes = self._type == BOOL or (
            ("if", self._type) in self._calls and self._classes.keys() >= {*classes}
        )
        is_alone = len(self._problem.vocabulary.branches) == 1
        has_parts = bool(self._constants and self._leaves) and self._calls.keys() >= needed
        return is_alone and has_classes and has_parts

    def table(self, cases: Cases, no: int, yes: int) -> Reals:
        """The columns. A Bool leaf's is found by letting it choose between two of the classes."""
        inputs = {each.name: each for each in self._problem.checked.inputs}

        def column(opcode: int) -> Reals:
            if self._leaves[opcode].kind is Kind.INPUT:
                return cases.columns[inputs[self._leaves[opcode].name]]
            rule = self._program([(yes, [(opcode, 0.0)])], no)
            given = self._problem.scorer.outputs(rule.ops, rule.values, cases.columns, len(cases))
            return np.asarray(given[0] == yes)

        return np.column_stack([*map(column, self._leaves)]).astype(np.float64)

    def rule(self, tests: Sequence[tuple[int, Fit]], last: int, scales: Scales) -> Program:
        """The rule that gives the class of the first test that holds, or else the last class.

        For a Bool, there is one test, which is for true.
        """
        return self._program([(member, self._test(each, scales)) for member, each in tests], last)

    def _program(self, tests: Sequence[tuple[int, Code]], last: int) -> Program:
        if self._type == BOOL:
            [(_, code)] = tests
        else:
            code = [(self._classes[last], 0.0)]
            for member, test in reversed(tests):
                choice = self._calls["if", self._type]
                code = [(choice, 0.0), *test, (self._classes[member], 0.0), *code]
        return self._problem.program([op for op, _ in code], [encode(each) for _, each in code])

    def _test(self, fit: Fit, scales: Scales) -> Code:
        """A comparison of a threshold with a sum, whose first coefficient is 1."""
        slopes = fit.coefficients / scales.spreads[fit.columns]
        ratios = [float(f"{each:.3g}") for each in slopes / slopes[0]]
        threshold = ratios @ scales.means[fit.columns] - fit.offset / slopes[0]
        places = math.ceil(math.log10(abs(slopes[0]) / (2 * _RESOLUTION)))
        first, *others = np.array([*self._leaves])[fit.columns].tolist()
        total = self._term(1.0, first)
        for ratio, leaf in zip(ratios[1:], others, strict=True):
            total = self._apply("+" if ratio > 0 else "-", total, self._term(abs(ratio), leaf))
        sides = [self._constant(round(float(threshold), places) + 0.0), total]
        less, greater = sides if slopes[0] > 0 else sides[::-1]
        return [(self._calls["<", BOOL], 0.0), *less, *greater]

    def _term(self, ratio: float, leaf: int) -> Code:
        code = [(leaf, 0.0)]
        if self._leaves[leaf].type == BOOL:
            return self._apply("if", code, self._constant(ratio), self._constant(0.0))
        return code if ratio == 1 else self._apply("*", self._constant(ratio), code)

    def _apply(self, name: str, *arguments: Code) -> Code:
        return [(self._calls[name, FLOAT], 0.0), *(node for each in arguments for node in each)]

    def _constant(self, value: float) -> Code:
        return [(self._constants[0], value)]
