"""Plan each branch of a program: its type, its parameters and the components that it uses."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from ..declare import declarations as d
from ..syntax.diagnostics import SourceError, error
from ..syntax.source import Span
from ..typed.expressions import Function, Role, RunBranch, Variable, reads
from ..typed.vocabulary import MAX_SYMBOLS, Kind
from ..types import ANY, Type, erase
from .component_set import ComponentSet
from .components import Component, variable_component
from .lambdas import lambda_components

MAX_BRANCHES = 256
_NAMELESS = {Kind.EPHEMERAL, Kind.VARIABLE}


@dataclass
class BranchPlan:
    name: str
    type: Type
    """The branch's declared type. `Plan.slot` gives the type of its root."""
    components: list[Component]
    span: Span
    adf: Component | None = None
    parameters: tuple[Variable, ...] = ()


@dataclass(frozen=True)
class Plan:
    branches: list[BranchPlan]
    every_slot: Type | None
    """Under dynamic typing, the type of all slots: Any, unless nothing could mismatch."""

    def slot(self, declared: Type) -> Type:
        return self.every_slot or declared


def plan_branches(available: ComponentSet, main: d.Main | None, dynamic: bool, start: Span) -> Plan:
    outputs = available.scope.outputs
    if len(available.adfs) + len(outputs) > MAX_BRANCHES:
        last = [*available.adfs.values(), *outputs.values()][MAX_BRANCHES]
        raise error(f"more than {MAX_BRANCHES} ADFs and outputs", last.span)
    branches = [*_adf_branches(available), *_result_branches(available, main, dynamic, start)]
    for branch in branches:
        branch.components = [*branch.components, *lambda_components(branch.components, dynamic)]
    if sum(len(branch.components) for branch in branches) > MAX_SYMBOLS:
        raise too_many_symbols(branches[-1])
    plan = Plan(branches, _common_type(branches) if dynamic else None)
    for index, branch in enumerate(branches):
        if branch.adf:
            _define_adf(branch.adf, index, branch, plan)
    for branch in branches:
        with available.diagnostics:
            _refuse_twins(branch, plan)
    return plan


def too_many_symbols(branch: BranchPlan) -> SourceError:
    return error(f"the branches use more than {MAX_SYMBOLS:,} symbols in all", branch.span)


def _adf_branches(available: ComponentSet) -> Iterator[BranchPlan]:
    for component, adf in available.adfs.items():
        own = [parameter.name for parameter in component.function.parameters]
        components = [*available.primitives, *available.constants]
        if adf.uses is not None:
            components = available.chosen(adf.uses, own)
        yield BranchPlan(adf.name, component.type, components, adf.span, component)


def _result_branches(
    available: ComponentSet, main: d.Main | None, dynamic: bool, start: Span
) -> Iterator[BranchPlan]:
    components = [*available.primitives, *available.adfs, *available.inputs, *available.constants]
    if main and main.uses is not None:
        components = available.chosen(main.uses)
    stated: Type | None = ANY if dynamic else None
    if main and main.type:
        stated = available.scope.types.resolve(main.type, available.diagnostics)
    outputs = available.scope.outputs
    for output, declaration in outputs.items():
        name = output.name if len(outputs) > 1 else "main"
        yield BranchPlan(name, stated or output.declared, components, (main or declaration).span)
    if not outputs:
        types = {component.type for component in components}
        type_ = stated or (types.pop() if len(types) == 1 else ANY)
        yield BranchPlan("main", type_, components, main.span if main else start)


def _common_type(branches: list[BranchPlan]) -> Type:
    types = {branch.type for branch in branches} - {ANY}
    for branch in branches:
        for component in [*branch.components, branch.adf] if branch.adf else branch.components:
            types.update((component.type, *component.parameter_types))
    for candidates in (types, set(map(erase, types))):
        if len(candidates) == 1:
            return candidates.pop()
    return ANY


def _define_adf(adf: Component, index: int, branch: BranchPlan, plan: Plan) -> None:
    """Give an ADF its function and its parameters as leaves.

    It passes values on unchecked, so under dynamic typing its own types are the slots'.
    """
    given = tuple(replace(p, declared=plan.slot(p.declared)) for p in adf.function.parameters)
    adf.type = plan.slot(adf.type)
    adf.function = Function.of(adf.name, given, RunBranch(erase(adf.type), index, reads(given)))
    branch.parameters = tuple(replace(parameter, role=Role.ARGUMENT) for parameter in given)
    hidden = {parameter.name for parameter in given}
    branch.components = [
        *(c for c in branch.components if not _is_hidden(c, hidden)),
        *(variable_component(parameter, Kind.PARAMETER) for parameter in branch.parameters),
    ]


def _is_hidden(component: Component, parameters: set[str]) -> bool:
    is_named_leaf = not component.function.parameters and component.kind is not Kind.VARIABLE
    return is_named_leaf and component.name in parameters


def _refuse_twins(branch: BranchPlan, plan: Plan) -> None:
    """Refuse two components that program text could not tell apart, even by `the`."""
    seen: dict[Hashable, Component] = {}
    taken = {
        branch.type,
        *(type_ for component in branch.components for type_ in component.parameter_types),
    }
    for component in branch.components:
        if not plan.every_slot and taken.isdisjoint((component.type, ANY)):
            continue  # it fits no slot, so no program holds it
        slots = tuple(map(plan.slot, component.parameter_types))
        twin = seen.setdefault(
            (component.name, component.is_spelt_as_value, slots, component.type), component
        )
        if twin is not component and _NAMELESS.isdisjoint((component.kind, twin.kind)):
            message = f"a program could not tell this `{component.name}` from another; rename one"
            raise error(message, component.span or twin.span or branch.span)
