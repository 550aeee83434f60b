"""Letting a primitive that only reads, but loops to do so, repeat its last answer.

Evolved programs ask the same question many times over. While nothing has changed, the same
arguments give the same value and take the same steps.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...builtins import Effect
from ...emit.code import Struct, Var
from ...emit.values import Val
from ...runtime.cells import differ, ir_type
from ...typed import expressions as tree
from ...typed.expressions import Function, Role
from ...types.layout import CELL
from ..facts import Facts
from .machine import Machine

_CHANGING = Effect.WRITES | Effect.ALLOCATES | Effect.RANDOM


class Answers:
    """The `answers` region: the last call of each primitive that is memoized."""

    def __init__(self, facts: Facts) -> None:
        # `self` sets inputs without counting a change.
        is_safe = facts.counts_changes and not any(facts.find(tree.Recurse))
        candidates = facts.operations if is_safe else []
        self._memoized = [each for each in candidates if _is_worth_memoizing(each, facts)]
        cells = 1 + max((len(each.parameters) for each in facts.operations), default=0)
        fields = [("changes", np.int64), ("steps", np.int64), ("cells", CELL, (cells,))]
        self._layout = np.dtype(fields)
        self.bytes = len(self._memoized) * self._layout.itemsize

    def cleared(self, scratch: Struct) -> dict[Function, Struct]:
        """Mark every answer as stale, and give the record of each primitive's."""
        first = scratch.record("answers", self._layout)
        answers = {operation: first.at(index) for index, operation in enumerate(self._memoized)}
        for answer in answers.values():
            answer["changes"] = -1
        return answers


def _is_worth_memoizing(operation: Function, facts: Facts) -> bool:
    """Whether a primitive loops, and changes nothing."""
    functions, loops = facts.reached_from(operation), False
    for node in facts.find(tree.Expression, *functions):
        match node:
            case tree.For() | tree.While(braked=False):
                loops = True
            case tree.While() | tree.VectorOf() | tree.CallHost() | tree.RunBranch():
                return False
            case tree.Assign(variable=variable) if variable.role is Role.STATE:
                return False
            case tree.Apply(builtin=builtin) if builtin.effects & _CHANGING:
                return False
    lazy = any(parameter.lazy for parameter in operation.parameters)
    return loops and not lazy and facts.recursive.isdisjoint(functions)


def memoize(machine: Machine, operation: Function, answer: Struct, run: Callable[[], Val]) -> Val:
    """The value in `answer` if that still holds, and otherwise that of `run`, which is kept."""
    code, context = machine.code, machine.context
    assert context.changes is not None
    arguments = [machine.argument(operation, parameter) for parameter in operation.parameters]
    types = [ir_type(operation.result), *(argument.type for argument in arguments)]
    value, *asked = (Var(answer.field("cells", k).address, type_) for k, type_ in enumerate(types))

    stale, done = answer["changes"].ne(context.changes.value), code.block()
    for place, argument in zip(asked, arguments, strict=True):
        stale |= differ(place.value, argument)
    with code.when(~stale):
        context.charge(answer["steps"])
        machine.work.value -= answer["steps"]
        code.jump(done)

    answer["steps"] = context.steps_left
    for place, argument in zip(asked, arguments, strict=True):
        place.value = argument
    value.value = run()
    answer["steps"] -= context.steps_left
    answer["changes"] = context.changes.value
    code.enter(done)
    return value.value
