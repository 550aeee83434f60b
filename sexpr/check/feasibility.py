"""Which components can stand in some program of a branch, within :height and :size."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

from ..syntax.diagnostics import SourceError, error
from ..typed.problem import Limits
from ..types import ANY, Type
from .branches import BranchPlan, Plan
from .components import Component

MAX_SLOT_TYPES = 128

Fillers = dict[Type, dict[Component, tuple[Type, ...]]]
"""For each type of slot, the components that fit it, and the slots that each of them opens."""

Sizes = dict[Type, float]


def feasible_components(
    branch: BranchPlan, plan: Plan, limits: Limits
) -> list[tuple[Type, Component]]:
    """Each type of slot that a program can have, with each component that can fill it."""
    root = plan.slot(branch.type)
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
                feasible.append((slot, component))
                for type_ in opened:
                    if type_ not in depths:
                        depths[type_] = depths[slot] + 1
                        slots.append(type_)
    return feasible


def _fillers(root: Type, branch: BranchPlan, plan: Plan) -> Fillers:
    every = {
        component: tuple(map(plan.slot, component.parameter_types))
        for component in branch.components
    }
    fillers: Fillers = {t: {} for opened in [(root,), *every.values()] for t in opened}
    if len(fillers) > MAX_SLOT_TYPES:
        raise error(f"`{branch.name}` has more than {MAX_SLOT_TYPES} types of slot", branch.span)
    for component, opened in every.items():
        for slot in (plan.slot(component.type), ANY):
            if slot in fillers:
                fillers[slot][component] = opened
    return fillers


def _least_sizes(fillers: Fillers) -> list[Sizes]:
    """For each height h, the least size of each type among lower trees, until no size changes."""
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


def _size(opened: Iterable[Type], sizes: Mapping[Type, float]) -> float:
    return 1 + sum(sizes.get(type_, math.inf) for type_ in opened)


def _unfinishable(
    root: Type, branch: BranchPlan, fillers: Fillers, by_height: list[Sizes], limits: Limits
) -> SourceError:
    start = f"no program can be built for `{branch.name}`"
    if not branch.components:
        return error(f"{start}: it has no inputs, constants or primitives", branch.span)
    if root in by_height[-1]:
        height = next(h for h, sizes in enumerate(by_height[1:]) if root in sizes)
        needs = f"the lowest has height {height} and size {by_height[height + 1][root]:.0f}"
        within = f":height {limits.height} and :size {limits.size}"
        return error(f"{start}: no {root} can be finished within {within}; {needs}", branch.span)
    stuck = [root]
    for slot in stuck:
        opened = dict.fromkeys(type_ for types in fillers[slot].values() for type_ in types)
        stuck.extend(t for t in opened if t not in by_height[-1] and t not in stuck)
    culprit = next((slot for slot in stuck if not fillers[slot]), stuck[-1])
    remedy = "give it an input, a literal or an ephemeral of that type"
    message = f"{start}: nothing that it uses can finish the type {culprit}; {remedy}"
    return error(message, branch.span)
