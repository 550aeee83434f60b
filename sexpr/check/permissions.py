"""Keep each kind of body to what it may see, through every helper that it calls."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..graphs import components
from ..syntax.diagnostics import Diagnostics, error
from ..typed.expressions import Function, Role, Variable
from .scope import Capability, Scope, Uses

MAX_CALL_CHAIN = 64


class Permissions:
    """What one kind of body may use. `allowed` may grow between checks, but never shrink."""

    def __init__(
        self, scope: Scope, diagnostics: Diagnostics, allowed: Iterable[Variable | Capability]
    ) -> None:
        self.scope = scope
        self.diagnostics = diagnostics
        self.allowed = set(allowed)
        self._visited: set[Function] = set()

    def check(self, uses: Uses, owner: str) -> None:
        pending = [(uses, "")]
        while pending:
            uses, route = pending.pop()
            for used, span in uses.items():
                if not isinstance(used, Function):
                    with self.diagnostics:
                        if used not in self.allowed:
                            raise error(f"{owner} cannot use {_rule(used, route)}", span)
                elif used not in self._visited:
                    self._visited.add(used)
                    through = route or f", which it reaches through `{used.name}`"
                    pending.append((self.scope.uses.get(used, {}), through))


def _rule(used: Variable | Capability, route: str) -> str:
    if isinstance(used, Capability):
        what, whose = used.value
        return f"{what}{route}: that is only for {whose}"
    if used.role is Role.OUTPUT:
        return f"the output `{used.name}`{route}: outputs are only for `error` and `scoring`"
    return f"the {used.role.name.lower()} `{used.name}`{route}: it has no value yet"


def callees(scope: Scope, helper: Function) -> Iterator[Function]:
    return (used for used in scope.uses.get(helper, ()) if isinstance(used, Function))


def check_call_graph(scope: Scope, diagnostics: Diagnostics) -> None:
    chain: dict[Function, int] = {}
    for group in components(scope.definitions, lambda helper: callees(scope, helper)):
        called = {callee for helper in group for callee in callees(scope, helper)}
        below = max((chain.get(callee, 0) for callee in called), default=0)
        chain.update(dict.fromkeys(group, below + len(group)))
        with diagnostics:
            if below <= MAX_CALL_CHAIN < below + len(group):
                message = f"this starts a chain of more than {MAX_CALL_CHAIN} different helpers"
                raise error(message, scope.definitions[group[0]].declaration.span)
        for helper in group:
            with diagnostics:
                if helper in called and any(parameter.lazy for parameter in helper.parameters):
                    what = "functions as" if any(p.takes for p in helper.parameters) else "Lazy"
                    message = (
                        f"`{helper.name}` can call itself, so it cannot have {what} parameters"
                    )
                    raise error(message, scope.definitions[helper].declaration.span)
