"""Bind a problem's `host` primitives to Python functions, and check what they return."""

from collections.abc import Callable, Sequence
from typing import Any

from .cases.values import labelled, to_value
from .errors import Error
from .native.hosts import Hosts
from .syntax.names import suggestion
from .typed.expressions import Host
from .types import UNIT, Value


def bind(signatures: Sequence[Host], hosts: Hosts) -> Hosts:
    """Bind each `host` primitive to its function.

    One left unbound is an error only when it is called, so the file can still be checked.
    """
    declared = [signature.name for signature in signatures]
    for name, function in hosts.items():
        if name not in declared:
            raise Error(f"the problem declares no host `{name}`{suggestion(name, declared)}")
        if not callable(function):
            raise Error(f"the host `{name}` must be a function")
    return {each.name: _checked(each, hosts.get(each.name)) for each in signatures}


def _checked(signature: Host, function: Callable[..., Any] | None) -> Callable[..., Value]:
    name, types = signature.name, [parameter.declared for parameter in signature.parameters]
    takes_labels = any(type_.has_labels for type_ in types)

    def call(*arguments: Value) -> Value:
        if function is None:
            raise Error(
                f"the host primitive `{name}` is not bound; "
                f"load the problem from Python with hosts={{{name!r}: function}}"
            )
        result = function(*(map(labelled, arguments, types) if takes_labels else arguments))
        if signature.result == UNIT:
            return None
        return to_value(result, signature.declared_result, f"the result of the host `{name}`")

    return call
