"""The components with which programs fill the parameters that are functions."""

from __future__ import annotations

from collections.abc import Sequence

from ..syntax.diagnostics import error
from ..typed.expressions import BoundValue, Function, Lambda, Read, Variable
from ..typed.vocabulary import Kind
from ..types import Arrow, erase
from .components import Component


def lambda_components(components: Sequence[Component], dynamic: bool) -> list[Component]:
    """A lambda for each type of function that these take, and a variable for each type bound."""
    arrows = {t: c for c in components for t in c.parameter_types if isinstance(t, Arrow)}
    if arrows and dynamic:
        first = next(iter(arrows.values()))
        raise error(f"`{first.name}` takes a function, which needs (typing strong)", first.span)
    for component in components if arrows else ():
        if component.name == "fn" and component.parameter_types:
            raise error("where programs hold lambdas, `fn` begins one; rename this", component.span)
    bound = dict.fromkeys(type_ for arrow in arrows for type_ in arrow.parameters)
    variables = [Function.of("variable", (), BoundValue(erase(type_))) for type_ in bound]
    return [
        *(Component("fn", Kind.LAMBDA, arrow, _lambda_function(arrow)) for arrow in arrows),
        *(Component(f.name, Kind.VARIABLE, t, f) for t, f in zip(bound, variables, strict=True)),
    ]


def _lambda_function(arrow: Arrow) -> Function:
    body = Variable("body", arrow.result)
    parameters = tuple(Variable("x", type_) for type_ in arrow.parameters)
    return Function.of("fn", (body,), Lambda(body.type, parameters, Read(body.type, body)))
