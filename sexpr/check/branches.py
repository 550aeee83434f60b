"""Plan each branch of a program: its type, its parameters and the offers that it uses."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from ..declare import declarations as d
from ..syntax.diagnostics import SourceError, error
from ..syntax.source import Span
from ..typed.expressions import Function, Role, RunBranch, Variable, reads
from ..typed.vocabulary import MAX_SYMBOLS, Kind
from ..types import ANY, Type, erase
from .menu import Menu
from .offers import Offer, variable_offer

MAX_BRANCHES = 256


@dataclass
class BranchPlan:
    name: str
    type: Type
    """As declared; `Plan.slot` gives the type of its root."""
    offers: list[Offer]
    span: Span
    adf: Offer | None = None
    parameters: tuple[Variable, ...] = ()


@dataclass(frozen=True)
class Plan:
    branches: list[BranchPlan]
    every_slot: Type | None
    """Under dynamic typing, the type of all slots: Any, unless nothing could mismatch."""

    def slot(self, declared: Type) -> Type:
        return self.every_slot or declared


def plan_branches(menu: Menu, main: d.Main | None, dynamic: bool, start: Span) -> Plan:
    outputs = menu.scope.outputs
    if len(menu.adfs) + len(outputs) > MAX_BRANCHES:
        last = [*menu.adfs.values(), *outputs.values()][MAX_BRANCHES]
        raise error(f"more than {MAX_BRANCHES} ADFs and outputs", last.span)
    branches = [*_adf_branches(menu), *_result_branches(menu, main, dynamic, start)]
    if sum(len(branch.offers) for branch in branches) > MAX_SYMBOLS:
        raise too_many_symbols(branches[-1])
    plan = Plan(branches, _common_type(branches) if dynamic else None)
    for index, branch in enumerate(branches):
        if branch.adf:
            _define_adf(branch.adf, index, branch, plan)
    for branch in branches:
        with menu.diagnostics:
            _refuse_twins(branch, plan)
    return plan


def too_many_symbols(branch: BranchPlan) -> SourceError:
    return error(f"the branches use more than {MAX_SYMBOLS:,} symbols in all", branch.span)


def _adf_branches(menu: Menu) -> Iterator[BranchPlan]:
    for offer, adf in menu.adfs.items():
        own = [parameter.name for parameter in offer.function.parameters]
        offers = [*menu.primitives, *menu.constants]
        if adf.uses is not None:
            offers = menu.chosen(adf.uses, own)
        yield BranchPlan(adf.name, offer.type, offers, adf.span, offer)


def _result_branches(
    menu: Menu, main: d.Main | None, dynamic: bool, start: Span
) -> Iterator[BranchPlan]:
    offers = [*menu.primitives, *menu.adfs, *menu.inputs, *menu.constants]
    if main and main.uses is not None:
        offers = menu.chosen(main.uses)
    stated: Type | None = ANY if dynamic else None
    if main and main.type:
        stated = menu.scope.types.resolve(main.type, menu.diagnostics)
    outputs = menu.scope.outputs
    for output, declaration in outputs.items():
        name = output.name if len(outputs) > 1 else "main"
        yield BranchPlan(name, stated or output.declared, offers, (main or declaration).span)
    if not outputs:
        types = {offer.type for offer in offers}
        type_ = stated or (types.pop() if len(types) == 1 else ANY)
        yield BranchPlan("main", type_, offers, main.span if main else start)


def _common_type(branches: list[BranchPlan]) -> Type:
    types = {branch.type for branch in branches} - {ANY}
    for branch in branches:
        for offer in [*branch.offers, branch.adf] if branch.adf else branch.offers:
            types.update((offer.type, *offer.parameter_types))
    for candidates in (types, set(map(erase, types))):
        if len(candidates) == 1:
            return candidates.pop()
    return ANY


def _define_adf(adf: Offer, index: int, branch: BranchPlan, plan: Plan) -> None:
    """An ADF passes values on unchecked, so under dynamic typing its own types are the slots'."""
    given = tuple(replace(p, declared=plan.slot(p.declared)) for p in adf.function.parameters)
    adf.type = plan.slot(adf.type)
    adf.function = Function.of(adf.name, given, RunBranch(erase(adf.type), index, reads(given)))
    branch.parameters = tuple(replace(parameter, role=Role.ARGUMENT) for parameter in given)
    hidden = {parameter.name for parameter in given}
    branch.offers = [
        *(o for o in branch.offers if o.name not in hidden or o.function.parameters),
        *(variable_offer(parameter, Kind.PARAMETER) for parameter in branch.parameters),
    ]


def _refuse_twins(branch: BranchPlan, plan: Plan) -> None:
    """Program text must be able to tell any two offers apart, at worst by `the`."""
    seen: dict[Hashable, Offer] = {}
    taken = {branch.type, *(type_ for offer in branch.offers for type_ in offer.parameter_types)}
    for offer in branch.offers:
        if not plan.every_slot and taken.isdisjoint((offer.type, ANY)):
            continue  # it fits no slot, so no program holds it
        slots = tuple(map(plan.slot, offer.parameter_types))
        twin = seen.setdefault((offer.name, offer.is_spelt_as_value, slots, offer.type), offer)
        if twin is not offer and Kind.EPHEMERAL not in (offer.kind, twin.kind):
            message = f"a program could not tell this `{offer.name}` from another; rename one"
            raise error(message, offer.span or twin.span or branch.span)
