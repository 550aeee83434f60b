"""Solving a sequence as a function of each element of one sequence, or of two in step.

If (map F [1 2]) is [1 4], then F(1) is 1 and F(2) is 4.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, permutations

import numpy as np
from numpy.typing import NDArray

from sexpr.typed.hints import Behaviour
from sexpr.types import BOOL, Arrow, Type, element_of, erase

from ..bank import Steps
from ..deduction import Deduction
from ..language import Primitive, Term, tag_of
from ..rows import Goal
from .lambdas import (
    Source,
    is_function,
    is_worth_spreading,
    lambda_effort,
    sequences_of,
    solve_lambda,
    sources,
    spread,
    with_lambda,
)
from .relations import NO_SHORTER, SAME_LENGTH

_MAPS, _ZIPS = 4, 2
"""How many choices of sequences to try."""
_COST_OF_CONTEXT = 1.5
"""A choice costs this more if its elements decide the goal's only within each row."""


def map_elements(deduction: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    """The goal as a function of the elements of one sequence, or of two in step."""
    element = element_of(goal.type)
    maps = deduction.language.acting_as(Behaviour.MAP, goal.type)
    if not (element and maps and is_worth_spreading(deduction, goal, depth)):
        return None
    lengths = deduction.heap.lengths(deduction.rows.get(goal.values))
    wanted = deduction.heap.elements(deduction.rows.get(goal.values))
    best = None
    for rank, (primitive, chosen) in enumerate(_mappings(deduction, goal, maps, wanted)):
        inner, effort = spread(deduction, chosen, lengths), lambda_effort(deduction, depth, rank)
        found = yield from solve_lambda(deduction, primitive, chosen, inner, wanted, limit, effort)
        best, limit = (found, found.cost) if found else (best, limit)
    return best


def undo_elements(deduction: Deduction, goal: Goal, limit: int, depth: int) -> Steps[Term | None]:
    """The goal as a map, of a primitive that has an inverse, over a sequence still to be found."""
    element = element_of(goal.type)
    if not (element and is_worth_spreading(deduction, goal, depth)):
        return None
    for primitive in deduction.language.giving(element):
        [before, *others], inverses = primitive.takes, primitive.hints.inverses
        if others or not inverses or erase(before) == erase(element):
            continue
        forth = _map_for(deduction, Arrow(before, element), goal.type)
        back = forth and _map_for(deduction, Arrow(element, before), sequences_of(forth)[0])
        if forth and back and (variable := deduction.language.variable(before, 0)):
            inverse = deduction.heap.opcodes[inverses[0].functions[0]]
            left = _mapped(deduction, back, inverse, goal.values)
            if left and _mapped(
                deduction, forth, primitive.op, left, **deduction.rows.wanting(goal)
            ):
                body = primitive(variable)
                room = limit - forth.cost - 1 - body.cost
                if found := (yield from deduction.solve(Goal(back.gives, left), room, depth)):
                    return with_lambda(deduction, forth, [found], body)
    return None


def _mapped(deduction: Deduction, mapping: Primitive, op: int, column: int, **settings: int) -> int:
    """The column from applying an opcode to each element, or 0 if that faults."""
    nodes = [(mapping.op, 0)]
    for type_ in mapping.takes:
        if isinstance(type_, Arrow) and (
            variable := deduction.language.variable(type_.parameters[0], 0)
        ):
            nodes += (deduction.language.lambda_op(type_), 0), (op, 0), (variable.op, 0)
        else:
            nodes.append(deduction.heap.leaf(column))
    values = deduction.rows.apply(nodes, mapping.gives, most_faults=0, **settings)
    return 0 if deduction.heap.settings["faults"] else values


def _map_for(deduction: Deduction, arrow: Arrow, gives: Type) -> Primitive | None:
    maps = deduction.language.acting_as(Behaviour.MAP, gives)
    return next((each for each in maps if arrow in each.takes), None)


def _mappings(
    deduction: Deduction, goal: Goal, maps: Sequence[Primitive], wanted: NDArray[np.int64]
) -> Iterator[tuple[Primitive, Sequence[Source]]]:
    """Primitives with their sequences, the likeliest first."""
    by_types = {sequences_of(each): each for each in maps}
    same = sources(deduction, goal, [*chain(*by_types)], SAME_LENGTH, 3 * _MAPS)
    doubles = [types for types in by_types if len(types) == 2]
    longer = sources(deduction, goal, [*chain(*doubles)], NO_SHORTER, 5) if same else []
    singles = [(each,) for each in same if (each.type,) in by_types]
    pairs = [
        (one, other)
        for one, other in permutations(dict.fromkeys([*same[:4], *longer]), 2)
        if (one.type, other.type) in by_types and (one in same or other in same)
        if one.type != other.type or one.entry < other.entry
    ]
    costs = {each: _likely_cost(deduction, goal, each, wanted) for each in (*singles, *pairs)}
    best = [
        *sorted(singles, key=costs.__getitem__)[:_MAPS],
        *sorted(pairs, key=costs.__getitem__)[:_ZIPS],
    ]
    for chosen in sorted(best, key=costs.__getitem__):
        if costs[chosen] < np.inf:
            yield by_types[tuple(each.type for each in chosen)], chosen


def _likely_cost(
    deduction: Deduction, goal: Goal, chosen: Sequence[Source], wanted: NDArray[np.int64]
) -> float:
    """The cost of some sequences, which is infinite if no lambda could give the goal from them."""
    heap, cost = deduction.heap, sum(each.cost for each in chosen)
    keys = heap.keys(wanted, tag_of(element_of(goal.type) or BOOL))
    inner = spread(deduction, chosen, heap.lengths(deduction.rows.get(goal.values)))
    tags = (tag_of(element_of(each.type) or BOOL) for each in chosen)
    given = np.stack([*map(heap.keys, inner.elements, tags)])
    if is_function(given, keys):
        return cost
    return cost + _COST_OF_CONTEXT if is_function(np.vstack([given, inner.rows]), keys) else np.inf
