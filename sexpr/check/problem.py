"""Check a whole problem, each part after those that it rests on.

Every name is then resolved, every constant is a value, every body is typed and keeps to what it may
see, and a program of every branch can be built.
"""

from __future__ import annotations

from functools import partial

from ..declare import declarations as d
from ..declare.merge import duplicate
from ..syntax.diagnostics import Diagnostics
from ..syntax.files import Files
from ..syntax.forms import Form, Keyword, Node, Symbol
from ..syntax.names import fold
from ..syntax.source import Span
from ..typed.expressions import Expression, Host, Variable
from ..typed.problem import CaseSource, Forbidden, Limits, Output, Rows, State, Suite
from ..typed.vocabulary import Kind
from .body import Body, check_definition, check_instances
from .branches import Plan, plan_branches
from .cases import check_suite
from .component_set import ComponentSet
from .constants import Constants, Evaluate
from .formats import check_formats
from .limits import check_limits
from .permissions import Permissions, check_call_graph
from .places import INFERRED
from .scope import Capability, Result, Scope, ScopedProblem, build_scope
from .scoring import check_error, check_scoring, runs_program
from .vocabulary import build_vocabulary


def check(
    declarations: d.Declarations,
    start: Span,
    files: Files,
    ceiling: Limits,
    evaluate: Evaluate,
    diagnostics: Diagnostics,
    is_dry: bool = False,
) -> ScopedProblem:
    """Check the problem whose own file begins at `start`. A dry run computes no constant."""
    typing = declarations.find(d.Typing, "typing")
    dynamic = bool(typing and typing.dynamic)
    stated = declarations.find(d.Settings, "limits")
    limits = check_limits(stated.options if stated else {}, Limits(), ceiling, diagnostics)
    scope = build_scope(declarations, diagnostics)
    _refuse_outputs_among_columns(declarations, diagnostics)
    again = partial(check, declarations, start, files, ceiling, evaluate, is_dry=True)
    constants = Constants(
        scope, files, limits, ceiling, diagnostics, evaluate, None if is_dry else again
    )
    constants.settle()

    available = ComponentSet(declarations, constants, dynamic)
    plan = Plan([], None)
    with diagnostics:
        plan = plan_branches(available, declarations.find(d.Main, "main"), dynamic, start)
    if not declarations.malformed:
        _name_results(scope, plan)
    plan_is_sound = not diagnostics.found

    constants.check_helpers(list(scope.definitions))
    _check_primitives(available, diagnostics)
    states = _check_states(scope, diagnostics)
    outputs = _check_outputs(scope, diagnostics)
    harness = declarations.find(d.Section, "error")
    error = check_error(harness, scope, dynamic, diagnostics)
    scoring = check_scoring(declarations.find(d.Settings, "scoring"), bool(harness), constants)
    suites = _check_suites(declarations, constants, limits, ceiling, start)
    formats = check_formats(declarations, constants)
    check_call_graph(scope, diagnostics)

    if not plan_is_sound:
        diagnostics.raise_if_any()
    vocabulary = build_vocabulary(plan, limits, diagnostics)
    diagnostics.raise_if_any()

    held = {symbol.name for symbol in vocabulary.symbols if symbol.kind is Kind.PRIMITIVE}
    declared = (each for each in declarations.by_key.values() if not declarations.is_library(each))
    own = [each.name for each in declared if isinstance(each, d.Primitive | d.Host | d.Use)]
    return ScopedProblem(
        inputs=tuple(scope.inputs),
        outputs=outputs,
        given=tuple(scope.given),
        states=states,
        vocabulary=vocabulary,
        error=error,
        scoring=scoring,
        limits=limits,
        cases=suites.get("cases"),
        holdout=suites.get("holdout"),
        dynamic=dynamic,
        hosts=tuple(c.function for c in available.primitives if isinstance(c.function, Host)),
        strategies={each.name: _spec(each) for each in declarations.all(d.Strategy)},
        unreachable=tuple(name for name in dict.fromkeys(own) if name not in held),
        forbidden=_forbidden(declarations),
        idle_error=harness.span if harness and error and not runs_program(error) else None,
        formats=formats,
        scope=scope,
    )


def check_loose_expression(node: Node, scope: Scope) -> Expression:
    diagnostics = Diagnostics()
    body = Body(scope, diagnostics)
    expression = body.whole([node], INFERRED)
    Permissions(scope, diagnostics, scope.variables).check(body.uses, "this expression")
    diagnostics.raise_if_any()
    return expression


def _refuse_outputs_among_columns(declarations: d.Declarations, diagnostics: Diagnostics) -> None:
    """Refuse an input column named like an output but for case: it would give away the answer."""
    columns = {fold(each.name): each for each in declarations.all(d.Input) if each.is_column}
    for output in declarations.all(d.Output):
        with diagnostics:
            if column := columns.get(fold(output.name)):
                raise duplicate(output.name, column, output)


def _name_results(scope: Scope, plan: Plan) -> None:
    results = [
        Result(index, plan.slot(branch.type), branch.type)
        for index, branch in enumerate(plan.branches)
        if not branch.adf
    ]
    names = [output.name for output in scope.outputs] or ["main"]
    scope.results.update(zip(names, results, strict=False))


def _check_primitives(available: ComponentSet, diagnostics: Diagnostics) -> None:
    scope = available.scope
    permissions = Permissions(scope, diagnostics, [*scope.inputs, *scope.states, Capability.SELF])
    of_arguments = Permissions(scope, diagnostics, ())
    for component in available.primitives:
        does = component.function
        if definition := available.written.get(component):
            check_definition(does, definition, diagnostics)
        check_instances(scope, diagnostics)
        permissions.check(scope.uses.get(does, {}), f"the primitive `{component.name}`")
        for function in (each for inverse in does.hints.inverses for each in inverse.functions):
            of_arguments.check(scope.uses.get(function, {}), f"the inverse of `{component.name}`")


def _check_states(scope: Scope, diagnostics: Diagnostics) -> tuple[State, ...]:
    permissions = Permissions(scope, diagnostics, scope.inputs)
    states = []
    for variable, declaration in scope.states.items():
        states.append(State(variable, _value_of(variable, declaration.initial, permissions)))
        permissions.allowed.add(variable)
    return tuple(states)


def _check_outputs(scope: Scope, diagnostics: Diagnostics) -> tuple[Output, ...]:
    permissions = Permissions(scope, diagnostics, [*scope.inputs, *scope.states])
    outputs = []
    for variable, declaration in scope.outputs.items():
        node = declaration.expression
        expression = _value_of(variable, node, permissions) if node else None
        outputs.append(Output(variable, expression, declaration.span))
    return tuple(outputs)


def _check_suites(
    declarations: d.Declarations, constants: Constants, limits: Limits, ceiling: Limits, start: Span
) -> dict[str, Suite]:
    suites: dict[str, Suite] = {}
    if not constants.scope.given:  # with nothing to state, there is one case
        suites["cases"] = Suite((CaseSource(Rows(((),)), start),), limits)
    for name in ("cases", "holdout"):
        if (section := declarations.find(d.Section, name)) and not declarations.malformed:
            with constants.diagnostics:
                suites[name] = check_suite(section, constants, limits, ceiling)
    return suites


def _value_of(variable: Variable, node: Node, permissions: Permissions) -> Expression:
    body = Body(permissions.scope, permissions.diagnostics)
    expression = body.whole([node], variable.type)
    permissions.check(body.uses, f"the {variable.role.name.lower()} `{variable.name}`")
    return expression


def _forbidden(declarations: d.Declarations) -> Forbidden:
    nameable = d.Primitive, d.Host, d.Use, d.Ephemeral, d.Adf, d.Input, d.State
    names = (each.name for each in declarations.by_key.values() if isinstance(each, nameable))
    return Forbidden(tuple(each.pattern for each in declarations.all(d.Forbid)), tuple(names))


def _spec(strategy: d.Strategy) -> Form:
    items: list[Node] = [Symbol(strategy.name, strategy.span)]
    for name, value in strategy.options.items():
        items += [Keyword(name, value.span), value]
    return Form(tuple(items), strategy.span)
