"""Proving that no lane can run out of steps.

Lanes run both arms of every choice, so they cannot count steps case by case. They bound the count
instead, and a program that might pass the limit is scored by the scalar machine.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ...emit.values import Val
from ...typed import expressions as tree
from ...typed.expressions import Function
from ..facts import Facts
from ..shape import MAX_PASSES


class StepBound:
    def __init__(self, facts: Facts) -> None:
        steps: dict[Function, int] = {}  # at most, in running a function once
        runs: dict[Function, int] = {}  # of branches, likewise
        for function in facts.functions:
            callees = facts.callees(function)
            loops = facts.find(tree.For, function)
            passes = sum(1 + _steps_of_calls(tree.walk(loop.body), steps) for loop in loops)
            steps[function] = (
                _steps_of_calls(facts.nodes(function), steps) + (MAX_PASSES + 1) * passes
            )
            own_runs = len(list(facts.find(tree.RunBranch, function)))
            runs[function] = own_runs + sum(runs[callee] for callee in callees)
        self._harness, self._runs = steps[facts.job.harness], max(1, runs[facts.job.harness])
        self._node = max(steps[operation] for operation in facts.operations)
        self.matters = bool(self._harness or self._node or facts.job.vocabulary.adfs)
        """Whether any program takes any step."""

    def adf_calls_allowed(self, steps: Val, size: Val) -> Val:
        """How many calls of ADFs surely fit in `steps`; negative if even none might be too many."""
        one_branch = size * self._node
        spare = steps - self._harness - self._runs * one_branch
        return (spare < 0).select(-1, spare / (self._runs * (one_branch + 1)))


def _steps_of_calls(nodes: Iterable[tree.Expression], steps: Mapping[Function, int]) -> int:
    return sum(1 + steps[node.function] for node in nodes if isinstance(node, tree.Call))
