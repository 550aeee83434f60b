"""The derivatives in a builtin's record, which are text, as typed functions."""

from __future__ import annotations

from functools import cache

from ..builtins import Overload
from ..declare.declarations import Declarations
from ..syntax.diagnostics import Diagnostics
from ..syntax.reader import read_one
from ..syntax.source import Source
from ..typed.expressions import Function, Variable
from .body import Body
from .scope import build_scope


@cache
def partial_derivatives(builtin: Overload) -> tuple[Function, ...]:
    """A function for each argument. Each takes the builtin's arguments, and then its value."""
    named = zip("ab", builtin.parameters, strict=False)
    parameters = (*(Variable(*each) for each in named), Variable("result", builtin.result))
    diagnostics = Diagnostics()
    scope = build_scope(Declarations({}, []), diagnostics)
    forms = (read_one(Source(f"<{builtin.name}>", text)) for text in builtin.derivatives)
    bodies = [Body(scope, diagnostics).whole([form], builtin.result, parameters) for form in forms]
    diagnostics.raise_if_any()
    return tuple(Function.of(builtin.name, parameters, body) for body in bodies)
