"""Which components can stand in some program of a branch, within :height and :size."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..syntax.diagnostics import SourceError, error
from ..typed.problem import Limits
from ..typed.vocabulary import Kind
from ..types import ANY, Arrow, Type
from .branches import BranchPlan, Plan
from .components import Component

MAX_SLOT_TYPES = 128
MAX_SLOTS = 4_096


class Slot(NamedTuple):
    """A type, and which of the types that have no other leaf have a variable there."""

    type: Type
    bound: frozenset[Type] = frozenset()


Fillers = dict[Slot, dict[Component, tuple[Slot, ...]]]
"""For each slot, the components that fit it, and the slots that each of them opens."""

Sizes = dict[Slot, float]


def feasible_components(
    branch: BranchPlan, plan: Plan, limits: Limits
) -> list[tuple[Slot, Component, tuple[Slot, ...]]]:
    """Each slot that a program can have, with each component that can fill it and its slots."""
    root = Slot(plan.slot(branch.type))
    fillers = _fillers(root, branch, plan)
    by_height = _least_sizes(fillers)

    def sizes_below(height: int) -> Sizes:
        return by_height[min(height, len(by_height) - 1)]

    if sizes_below(limits.height + 1).get(root, math.inf) > limits.size:
        raise _unfinishable(root, branch, fillers, by_height, limits)
    depths = {root: 0}
    slots = [root]
    feasible = []
    for slot in slots:  # breadth first, so each is met at its least depth
        sizes = sizes_below(limits.height - depths[slot])
        for component, opened in fillers[slot].items():
            if _size(opened, sizes) <= limits.size - depths[slot]:
                feasible.append((slot, component, opened))
                for inner in opened:
                    if inner not in depths:
                        depths[inner] = depths[slot] + 1
                        slots.append(inner)
    return feasible


def _fillers(root: Slot, branch: BranchPlan, plan: Plan) -> Fillers:
    takes = {each: tuple(map(plan.slot, each.parameter_types)) for each in branch.components}
    types = {root.type, *(t for opened in takes.values() for t in opened)}
    if sum(not isinstance(type_, Arrow) for type_ in types) > MAX_SLOT_TYPES:
        raise error(f"`{branch.name}` has more than {MAX_SLOT_TYPES} types of slot", branch.span)
    fitting: dict[Type, list[Component]] = {type_: [] for type_ in types}
    for component in branch.components:
        for type_ in {plan.slot(component.type), ANY} & types:
            if type_ != ANY or component.kind is not Kind.LAMBDA:
                fitting[type_].append(component)
    leaves = [each for each in branch.components if not takes[each]]
    scarce = {each.type for each in leaves if each.kind is Kind.VARIABLE}
    scarce -= {each.type for each in leaves if each.kind is not Kind.VARIABLE}

    fillers: Fillers = {}
    pending = [root]
    while pending:
        if (slot := pending.pop()) in fillers:
            continue
        if len(fillers) == MAX_SLOTS:
            remedy = "give literals to the types that its lambdas bind"
            raise error(f"`{branch.name}` has too many kinds of slot; {remedy}", branch.span)
        bound = slot.bound
        if isinstance(slot.type, Arrow):
            bound |= scarce.intersection(slot.type.parameters)
        fillers[slot] = {
            each: tuple(Slot(type_, bound) for type_ in takes[each])
            for each in fitting[slot.type]
            if each.kind is not Kind.VARIABLE or each.type not in scarce - bound
        }
        pending += {inner for opened in fillers[slot].values() for inner in opened}
    return fillers


def _least_sizes(fillers: Fillers) -> list[Sizes]:
    """For each height h, the least size of each slot among lower trees, until no size changes."""
    shapes = {slot: set(components.values()) for slot, components in fillers.items()}
    by_height: list[Sizes] = [{}]
    while True:
        least = {
            slot: min((_size(opened, by_height[-1]) for opened in group), default=math.inf)
            for slot, group in shapes.items()
        }
        sizes = {slot: size for slot, size in least.items() if size < math.inf}
        if sizes == by_height[-1]:
            return by_height
        by_height.append(sizes)


def _size(opened: Iterable[Slot], sizes: Mapping[Slot, float]) -> float:
    return 1 + sum(sizes.get(slot, math.inf) for slot in opened)


def _unfinishable(
    root: Slot, branch: BranchPlan, fillers: Fillers, by_height: list[Sizes], limits: Limits
) -> SourceError:
    start = f"no program can be built for `{branch.name}`"
    if not branch.components:
        return error(f"{start}: it has no inputs, constants or primitives", branch.span)
    if root in by_height[-1]:
        height = next(h for h, sizes in enumerate(by_height[1:]) if root in sizes)
        needs = f"the lowest has height {height} and size {by_height[height + 1][root]:.0f}"
        within = f":height {limits.height} and :size {limits.size}"
        return error(
            f"{start}: no {root.type} can be finished within {within}; {needs}", branch.span
        )
    stuck = [root]
    for slot in stuck:
        opened = dict.fromkeys(type_ for types in fillers[slot].values() for type_ in types)
        stuck.extend(t for t in opened if t not in by_height[-1] and t not in stuck)
    culprit = next((slot for slot in stuck if not fillers[slot]), stuck[-1])
    remedy = "give it an input, a literal or an ephemeral of that type"
    message = f"{start}: nothing that it uses can finish the type {culprit.type}; {remedy}"
    return error(message, branch.span)
