"""The names and constants of one Python export."""

from __future__ import annotations

from ..typed.expressions import Function, Variable
from .needs import Needs
from .spelling import Identifiers

_LONGEST_IN_PLACE = 40


class Module:
    """What the functions of one export share."""

    def __init__(self, needs: Needs) -> None:
        self.needs = needs
        self.names = Identifiers()
        self.constants: dict[str, str] = {}
        """The name given to the code of each long literal."""
        self.owner = "self." if needs.is_stateful else ""
        self._parameters = Identifiers() if needs.is_stateful else self.names
        self._parameters.claim((variable, variable.name) for variable in needs.checked.columns)
        # Whatever is named first keeps its name unnumbered, and locals then avoid all of these.
        if needs.is_stateful:  # callers find these methods of `Run` by name
            self.names.claim((result, result.name) for result in needs.results)
        variables = (*needs.checked.columns, *(state.variable for state in needs.states))
        self.names.claim((variable, variable.name) for variable in variables)
        for function in (*needs.branches, *needs.functions):
            self.name(function)
        self.recurse = self.names.fresh("recurse")

    def name(self, thing: Variable | Function) -> str:
        return self.names.of(thing, thing.name)

    def parameter(self, column: Variable) -> str:
        """What callers call an input or an output. In a `Run`, a method may have that name."""
        return self._parameters.of(column, column.name)

    def constant(self, code: str) -> str:
        if len(code) <= _LONGEST_IN_PLACE:
            return code
        return self.constants.setdefault(code, self.names.of(code, "CONSTANT"))
