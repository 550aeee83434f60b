"""The variables of running functions, and which of them a call must save."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ...emit.code import Block, Var
from ...emit.values import Val
from ...runtime.cells import differ
from ...typed.expressions import Expression, Function, Role, Variable
from .machine import Machine


@dataclass
class Scope:
    """The variables and the result of one call of a function."""

    function: Function
    exit: Block
    result: Var
    lazy: dict[Variable, tuple[Expression, Scope]]
    """An inlined helper's lazy arguments, each with the scope in which it was written."""
    variables: dict[Variable, tuple[Var, int]] = field(default_factory=dict)
    """Each local, and how many braked loops were open when it was bound."""


class Locals:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.live: list[Var] = []
        self.braked_loops = 0
        self._scopes: list[Scope] = []

    @property
    def scope(self) -> Scope:
        return self._scopes[-1]

    @contextmanager
    def within(self, scope: Scope | None = None) -> Iterator[None]:
        """Open a block, at whose end all that was bound or kept inside it dies."""
        live = len(self.live)
        self._scopes.append(scope or self.scope)
        yield
        self._scopes.pop()
        del self.live[live:]

    def keep(self, value: Val) -> Var:
        """Keep a value in a variable that survives calls."""
        self.live.append(self.machine.code.variable(value))
        return self.live[-1]

    def bind(self, variable: Variable, value: Val) -> Var:
        self.scope.variables[variable] = self.keep(value), self.braked_loops
        return self.live[-1]

    def read(self, variable: Variable) -> Val:
        if variable in self.scope.variables:
            return self.scope.variables[variable][0].value
        if variable in self.scope.function.parameters:
            return self.machine.argument(self.scope.function, variable)
        return self.machine.place(variable).value

    def assign(self, variable: Variable, value: Val) -> None:
        if variable.role is Role.STATE:
            key = self.machine.numbers[variable]
            self.machine.context.update(self.machine.place(variable), value, key)
            self.machine.trace_variable(variable, value)
            return
        place, braked_loops = self.scope.variables[variable]
        if braked_loops < self.braked_loops:  # it outlives a pass of that loop
            self.machine.context.note_change(differ(place.value, value))
        place.value = value
