"""Proving that no lane can run out of steps.

Lanes run both arms of every choice, so they cannot count steps case by case. They bound the count
instead, and a program that might pass the limit is scored by the scalar machine.
"""

from __future__ import annotations

from ...emit.values import Val
from ...typed import expressions as tree
from ...typed.expressions import Function
from ..facts import Facts


class StepBound:
    def __init__(self, facts: Facts) -> None:
        calls: dict[Function, int] = {}  # of helpers, at most, in running a function once
        runs: dict[Function, int] = {}  # of branches, likewise
        for function in facts.functions:
            callees = facts.callees(function)
            calls[function] = sum(1 + calls[callee] for callee in callees)
            own_runs = len(list(facts.find(tree.RunBranch, function)))
            runs[function] = own_runs + sum(runs[callee] for callee in callees)
        self._harness, self._runs = calls[facts.job.harness], max(1, runs[facts.job.harness])
        self._node = max(calls[operation] for operation in facts.operations)
        self.matters = bool(self._harness or self._node or facts.job.vocabulary.adfs)
        """Whether any program takes any step."""

    def adf_calls_allowed(self, steps: Val, size: Val) -> Val:
        """How many calls of ADFs surely fit in `steps`; negative if even none might be too many."""
        one_branch = size * self._node
        spare = steps - self._harness - self._runs * one_branch
        return (spare < 0).select(-1, spare / (self._runs * (one_branch + 1)))
