"""A file's limits, kept under the ceiling that the host sets."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ..declare.shapes import LIMIT_NAMES
from ..syntax.diagnostics import Diagnostics, error
from ..syntax.forms import Constant, Node
from ..typed.problem import Limits

_MAY_BE_ZERO = ("loop", "loops", "calls", "memory", "height")


def check_limits(
    options: Mapping[str, Node], base: Limits, ceiling: Limits, diagnostics: Diagnostics
) -> Limits:
    values = {name: min(getattr(base, name), getattr(ceiling, name)) for name in LIMIT_NAMES}
    for name, node in options.items():
        with diagnostics:
            value = whole_number(node, least=0 if name in _MAY_BE_ZERO else 1)
            if value > (most := getattr(ceiling, name)):
                message = f":{name} may be at most {most:,}, unless the host allows more"
                raise error(message, node.span)
            values[name] = value
    return replace(base, declared=base.declared.union(options), **values)


def whole_number(node: Node, least: int) -> int:
    """The count that a node states, which may be written as 1e6."""
    match node:
        case Constant(bool()):
            pass
        case Constant(int(value) | float(value)) if value >= least and float(value).is_integer():
            return int(value)
    raise error(f"expected a whole number, {least} or more", node.span)
