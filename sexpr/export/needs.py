"""What a Python export must hold: which functions and variables, and whether limits can be met."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..graphs import components, cyclic
from ..lower.facts import Facts
from ..lower.job import calling_job
from ..typed import expressions as tree
from ..typed.expressions import Expression, Function, Role, Variable, repeated_forces, walk
from ..typed.problem import setup_of
from .linking import link

if TYPE_CHECKING:
    from ..programs.program import Program

_SHARED = (Role.INPUT, Role.OUTPUT, Role.STATE)


class Needs:
    def __init__(self, program: Program, with_error: bool) -> None:
        checked = self.checked = program.problem.checked
        self.branches = link(program)
        first_result = checked.vocabulary.results.start
        self.adfs, self.results = self.branches[:first_result], self.branches[first_result:]
        self.start = setup_of(checked.states)
        roots = [self.start, *self.results]
        if with_error and checked.error:
            roots.append(checked.error)
        self.functions = [f for group in components(roots, self.callees) for f in group]
        """The functions to export, each after those that it calls where there is no recursion."""

        everything = [part for function in self.functions for part in walk(function.body)]
        helpers = {helper for function in self.functions for helper in _helpers_of(function)}
        self.charged = helpers | set(self.adfs)
        """The functions that cost a step."""
        self.recursive = cyclic(helpers, _helpers_of) | self._recursive_adfs()
        self.recurses = any(isinstance(part, tree.Recurse) for part in everything)
        self.metered = (
            bool(self.recursive & set(self.functions))
            or any(map(_spends_freely, everything))
            or any(repeated_forces(walk(function.body)) for function in self.functions)
            or self._most_steps(roots) > checked.limits.steps
        )
        self.shared = self._shared_variables()
        self.used = set().union(*self.shared.values())
        """The inputs, outputs and state that anything mentions."""
        # A state that nothing reads still matters if setting it can spend or fault.
        self.states = [
            state
            for state in checked.states
            if state.variable in self.used
            or not isinstance(state.initial, tree.Literal | tree.Read)
        ]
        self.is_stateful = self.metered or bool(self.states)

    def callee(self, expression: Expression) -> Function | None:
        match expression:
            case tree.Call(function=function):
                return function
            case tree.RunBranch(branch=branch):
                return self.branches[branch]
        return self.branches[-1] if isinstance(expression, tree.Recurse) else None

    def callees(self, function: Function) -> Iterator[Function]:
        return filter(None, map(self.callee, walk(function.body)))

    def passed_along(self, function: Function) -> list[Variable]:
        """The inputs and outputs that a function is given, when no object holds them."""
        if self.is_stateful:
            return []
        return [column for column in self.checked.columns if column in self.shared[function]]

    def _recursive_adfs(self) -> set[Function]:
        """The ADFs that any program could make recursive, which are those that :calls counts."""
        recursive = Facts(calling_job(self.checked)).recursive_branches
        return {self.branches[index] for index in recursive}

    def _most_steps(self, roots: list[Function]) -> int:
        """The most steps that code can take if it has no loops or recursion."""
        steps: dict[Function, int] = {}
        for function in self.functions:
            inner = sum(steps[callee] for callee in self.callees(function))
            steps[function] = (function in self.charged) + inner
        return sum(steps[root] for root in roots)

    def _shared_variables(self) -> dict[Function, set[Variable]]:
        shared: dict[Function, set[Variable]] = {}
        for function in self.functions:
            mentions = (p for p in walk(function.body) if isinstance(p, tree.Read | tree.Assign))
            own = {part.variable for part in mentions if part.variable.role in _SHARED}
            shared[function] = own.union(*(shared.get(f, ()) for f in self.callees(function)))
        return shared


def _helpers_of(function: Function) -> list[Function]:
    return [part.function for part in walk(function.body) if type(part) is tree.Call]


def _spends_freely(part: Expression) -> bool:
    if isinstance(part, tree.Apply):
        return "{meter}" in part.builtin.python_code
    return isinstance(part, tree.While | tree.For | tree.VectorOf | tree.Recurse)
