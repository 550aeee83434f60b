"""The edits that make a child."""

from __future__ import annotations

import math

from ....jit import kernel
from ....numeric.random import Random, below, normal
from .forms import (
    CALL,
    LEAF,
    NONE,
    OLD,
    SITE,
    SUM,
    TERM,
    Formula,
    add_copy,
    add_node,
    is_factor,
    move_children,
)
from .normalising import make_unit
from .operators import Operators

FACTOR = -2
"""Stands for any kind of node that is a factor."""
_POWERS = (1.0, 1.0, 1.0, -1.0, -1.0, 0.5, -0.5, 2.0, -2.0)


@kernel
def any_node(formula: Formula, kind: int, rng: Random) -> int:
    """Draw a node of this kind, or give NONE."""
    chosen, found = NONE, 0
    for index in range(formula.count):
        if formula.nodes[index].kind == kind or (kind == FACTOR and is_factor(formula, index)):
            found += 1
            chosen = index if below(rng, found) == 0 else chosen
    return chosen


@kernel
def _any_child(formula: Formula, index: int, rng: Random) -> int:
    child = formula.nodes[index].first
    for _ in range(below(rng, formula.nodes[index].children)):
        child = formula.nodes[child].next
    return child


@kernel
def _take_factors(formula: Formula, term: int, target: int, power: float, rng: Random) -> None:
    """Move none of a term's factors to another, or one, or all, or some, with this root taken."""
    way, one, child = below(rng, 4), _any_child(formula, term, rng), formula.nodes[term].first
    while child != NONE:
        node = formula.nodes[child]
        if (way == 1 and child == one) or way == 2 or (way == 3 and below(rng, 2) == 0):
            node.parent, node.number = target, node.number / power
        child = node.next


@kernel
def open_sum(formula: Formula, rng: Random) -> None:
    """Mark a sum as the site for a new term, perhaps in place of an old one."""
    site = 0 if below(rng, 3) == 0 else any_node(formula, SUM, rng)
    formula.nodes[site].mark = SITE
    if formula.nodes[site].children and below(rng, 3) == 0:
        formula.nodes[_any_child(formula, site, rng)].mark = OLD


@kernel
def open_brackets(formula: Formula, rng: Random) -> None:
    """Put some factors of a term in brackets with a power, as the site for a new term."""
    term, is_replaced = any_node(formula, TERM, rng), below(rng, 4) == 0
    power = 1.0 if is_replaced else _POWERS[below(rng, len(_POWERS))]
    if below(rng, 3) == 0:  # the power of a factor that is there
        factor = _any_child(formula, term, rng)
        power = power if factor == NONE else formula.nodes[factor].number
    site = add_node(formula, SUM, term, power)
    inner = add_node(formula, TERM, site, 1.0)
    _take_factors(formula, term, inner, power, rng)
    formula.nodes[site].mark, formula.nodes[inner].mark = SITE, OLD * is_replaced


@kernel
def open_term(formula: Formula, rng: Random) -> None:
    """Mark a term as the site for a new factor, perhaps in place of an old one."""
    site = 1 if below(rng, 2) == 0 else any_node(formula, TERM, rng)
    formula.nodes[site].mark = SITE
    factor = _any_child(formula, site, rng)
    if factor != NONE and formula.nodes[factor].kind != LEAF and below(rng, 3):
        formula.nodes[factor].mark = OLD


@kernel
def drop(formula: Formula, rng: Random) -> None:
    node = formula.nodes[1 + below(rng, formula.count - 1)]
    if node.kind == TERM or formula.nodes[node.parent].kind == TERM:
        formula.nodes[node.parent].mark, node.parent = SITE, NONE


@kernel
def wrap(formula: Formula, operators: Operators, rng: Random) -> None:
    """Call a function on some factors of a term, or call another in place of one that is there."""
    nodes, symbol = formula.nodes, below(rng, operators.function_count)
    call = any_node(formula, CALL, rng)
    if operators.function_count == 0:
        return
    if call != NONE and below(rng, 2) and nodes[call].children == operators.functions[symbol].arity:
        nodes[call].symbol, nodes[call].mark = symbol, SITE
        return
    term = any_node(formula, TERM, rng)
    call = add_node(formula, CALL, term, 1.0)
    nodes[call].symbol = symbol
    for _ in range(operators.functions[symbol].arity):
        inner = add_node(formula, TERM, add_node(formula, SUM, call, 1.0), _any_number(rng))
        nodes[inner].mark = SITE
        _take_factors(formula, term, inner, 1.0, rng)


@kernel
def unwrap(formula: Formula, rng: Random) -> None:
    """Put a call's first argument in its place."""
    call = any_node(formula, CALL, rng)
    if call != NONE:
        node, argument = formula.nodes[call], formula.nodes[call + 1]
        argument.parent, argument.number, argument.mark = node.parent, node.number, SITE
        node.parent = NONE


@kernel
def graft(formula: Formula, mate: Formula, rng: Random) -> None:
    """Add a copy of a term or a factor of the mate, perhaps in place of another."""
    nodes, kind = formula.nodes, TERM if below(rng, 2) else FACTOR
    source, old = any_node(mate, kind, rng), any_node(formula, kind, rng)
    if source != NONE and old != NONE:
        node = nodes[add_copy(formula, nodes[old].parent, mate, source)]
        node.mark = SITE
        if below(rng, 2):
            nodes[old].parent = NONE
        elif kind == TERM:
            node.number *= 0.1
        elif below(rng, 2):
            node.number = -node.number


@kernel
def jolt(formula: Formula, rng: Random) -> None:
    """Scale a coefficient at random, to reach a fit that tuning alone would not."""
    node = formula.nodes[any_node(formula, TERM, rng)]
    node.number, node.mark = node.number * _any_number(rng), SITE


@kernel
def group(formula: Formula, rng: Random) -> None:
    """Put some terms of a sum in brackets, where they may turn out to share something."""
    nodes, term = formula.nodes, any_node(formula, TERM, rng)
    total, number = nodes[term].parent, nodes[term].number
    brackets = add_node(formula, SUM, add_node(formula, TERM, total, abs(number)), 1.0)
    child = nodes[total].first
    while child != NONE:
        node = nodes[child]
        is_near = 0.8 < abs(node.number / number) < 1.25
        if is_near or below(rng, 3) == 0:
            node.parent, node.is_free = brackets, False
            node.number = math.copysign(1.0, node.number) if is_near else node.number / abs(number)
        child = node.next


@kernel
def expand(formula: Formula, rng: Random) -> None:
    """Take one term out of a sum in brackets, with a copy of the factors outside them."""
    nodes, index = formula.nodes, any_node(formula, TERM, rng)
    brackets = nodes[index].parent
    if is_factor(formula, brackets) and nodes[brackets].number == 1.0:
        outer = nodes[brackets].parent
        twin = add_copy(formula, nodes[outer].parent, formula, outer)
        nodes[min(twin + brackets - outer, formula.count)].parent = NONE
        move_children(formula, index, twin, 1.0, False)
        nodes[twin].number *= nodes[index].number
        nodes[twin].mark, nodes[index].parent = SITE, NONE


@kernel
def rescale(formula: Formula, rng: Random) -> None:
    """Give another term in some brackets the coefficient 1, which may make the others round."""
    term = any_node(formula, TERM, rng)
    if is_factor(formula, formula.nodes[term].parent):
        make_unit(formula, term)


@kernel
def _any_number(rng: Random) -> float:
    return math.exp(normal(rng)) * (1.0 if below(rng, 4) else -1.0)
