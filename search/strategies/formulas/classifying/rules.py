"""Linear rules, as rivals to the rules that a search has evolved.

    if(a + 0.4*b < 7, first, if(2.5 < c - 1.2*a, second, third))

Evolution sees only whether each row is right, so it overfits where many inputs each tell a little.
A linear rule takes the classes in turn, most distinct first, and tests each against those that are
left by sparse logistic regression. Description length decides between the two kinds.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sexpr.cases.sources import permutation
from sexpr.typed.problem import Measure
from sexpr.types import BOOL, INT

from ....engine.trial import Described
from ..sparse import Fit, Reals, logistic_fits, standardised
from .writing import RuleWriter

if TYPE_CHECKING:
    from sexpr import Problem, Program

_MOST_ROWS, _MOST_CLASSES, _NODES_FOR_A_TERM = 4_096, 30, 4
_LEAST_SECONDS = 0.5
"""Most tables need far less, and should not lose their rules to a search that ended late."""


class _Test(NamedTuple):
    member: int
    """The class that it picks out."""
    choices: list[Fit]
    """From one column up to as many as have the least length."""


def with_linear_rules(
    evolved: Sequence[Program], limits: tuple[int, int], seconds: float
) -> list[Described]:
    """Rules of both kinds, if a linear one is shorter than the first of those that were evolved.

    There are none if the `seconds` run out. The `limits` are of the height and the size.
    """
    problem, (height, size) = evolved[0].problem, limits
    if not _is_classification(problem):
        return []
    rows = _Rows(problem)
    linear = [
        Described(length, rule)
        for length, rule in rows.linear_rules(size, perf_counter() + max(seconds, _LEAST_SECONDS))
        if rule.size <= size and rule.height <= height and not rule.forbidden_pattern
    ]
    if not linear or rows.length_of(evolved[0]) <= min(each.length for each in linear):
        return []
    return [*linear, *(Described(rows.length_of(rule), rule) for rule in evolved)]


def _is_classification(problem: Problem) -> bool:
    """Whether its one output is a Bool or an enum's number, which is only right or wrong."""
    checked = problem.checked
    types = [each.variable.type for each in checked.outputs]
    is_plain = checked.scoring.measure is Measure.MISMATCH and not problem.fitness
    return is_plain and types in ([BOOL], [INT])


class _Rows:
    """A sample of a problem's cases, on which rules are fitted and measured."""

    def __init__(self, problem: Problem) -> None:
        chosen = np.sort(permutation(len(problem.cases), 0)[:_MOST_ROWS])
        self._problem, self._cases = problem, problem.cases.take(chosen)
        self._truth = self._cases.columns[problem.checked.outputs[0].variable]
        self._classes: list[int] = np.unique(self._truth).tolist()
        weights = problem.cases.table.weights[chosen]
        self._weights: Reals = weights / weights.mean()

    def linear_rules(self, size: int, deadline: float) -> Iterator[Described]:
        """The shortest, and then smaller ones, as the column that matters least goes from each."""
        writer = RuleWriter(self._problem)
        if not (2 <= len(self._classes) <= _MOST_CLASSES and writer.can_write(self._classes)):
            return
        table, scales = standardised(writer.table(self._cases, *self._classes[:2]))
        tests = self._tests(table, size, deadline)
        while tests:
            (last,) = {*self._classes} - {member for member, _ in tests}
            rule = writer.rule([(member, choices[-1]) for member, choices in tests], last, scales)
            yield Described(sum(choices[-1].length for _, choices in tests), rule)
            if not (long := [choices for _, choices in tests if len(choices) > 1]):
                return
            min(long, key=lambda choices: choices[-2].length - choices[-1].length).pop()

    def length_of(self, rule: Program) -> float:
        """The nats of a rule's symbols and constants, and of the rows that it gets wrong."""
        symbols, count = self._problem.vocabulary.symbols, len(self._cases)
        constants = sum(symbols[opcode].distribution is not None for opcode in rule.ops)
        length = rule.size * math.log(len(symbols)) + constants * math.log(count)
        [given] = self._problem.scorer.outputs(rule.ops, rule.values, self._cases.columns, count)
        wrong = min(float(self._weights @ (given != self._truth)), count)
        which = math.lgamma(count + 2) - math.lgamma(wrong + 1) - math.lgamma(count - wrong + 1)
        return length + which + wrong * math.log(len(self._classes) - 1)

    def _tests(self, table: Reals, size: int, deadline: float) -> list[_Test]:
        """One for each class but the least distinct. None, if some class has no test or no time."""

        def test(member: int, rivals: list[int]) -> _Test:
            rows, most = np.isin(self._truth, rivals), size // _NODES_FOR_A_TERM
            if perf_counter() > deadline:
                return _Test(member, [])
            is_member = self._truth[rows] == member
            return _Test(member, logistic_fits(table[rows], is_member, self._weights[rows], most))

        def length(member: int) -> float:
            choices = test(member, self._classes).choices
            return choices[-1].length if choices else math.inf

        classes = sorted(self._classes, key=length) if self._classes[2:] else self._classes[::-1]
        tests = [test(member, classes[place:]) for place, member in enumerate(classes[:-1])]
        return tests if all(choices for _, choices in tests) else []
