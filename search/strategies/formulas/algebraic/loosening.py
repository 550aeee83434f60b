"""Choosing which of a formula's numbers tuning may change."""

from __future__ import annotations

from ....jit import kernel
from ....numeric.random import Random, below
from .forms import LEAF, NONE, SUM, TERM, Formula, add_node, arrange, is_factor
from .normalising import unit_term
from .rows import POSITIVE, SIGNED
from .tuning import MOST_PARAMETERS, Tuner

AS_THEY_ARE, NO_EXPONENTS, NEAR_THE_EDIT, ALL_EXPONENTS = range(-1, 3)
"""Which numbers to free."""
_MOST_ADDED = 10
"""About how many leaves a term may try at once."""


@kernel
def loosen(tuner: Tuner, formula: Formula, reach: int, rng: Random) -> None:
    """Free an arranged formula's coefficients, and the exponents within reach.

    A term within reach also gains each leaf that it lacks, with the exponent 0.
    """
    nodes, count, room = formula.nodes, formula.count, MOST_PARAMETERS - 2
    for index in range(1, count):
        node = nodes[index]
        if node.kind == TERM:
            is_unit = is_factor(formula, node.parent) and unit_term(formula, node.parent) == index
            node.is_free = not is_unit
        room -= node.is_free
    for index in range(count - 1, 0, -1):
        is_near = False
        for inner in range(index, nodes[index].end):
            is_near |= nodes[inner].mark != 0
        if nodes[index].kind == TERM and nodes[index].is_free and reach + is_near >= ALL_EXPONENTS:
            room = _loosen_term(tuner, formula, index, room, rng)
    arrange(formula)


@kernel
def _loosen_term(tuner: Tuner, formula: Formula, term: int, room: int, rng: Random) -> int:
    """Gives the room that is left for parameters."""
    nodes, operators, signs = formula.nodes, tuner.operators, tuner.rows.signs
    ignores_signs = tuner.by_ratio and term == 1
    child = nodes[term].first
    while child != NONE and room > 0:
        node = nodes[child]
        if node.kind == LEAF:
            node.is_free = ignores_signs or signs[node.symbol] != SIGNED
        else:
            node.is_free = node.kind == SUM or not operators.functions[node.symbol].is_exponential
        room, child = room - node.is_free, node.next
    for leaf in range(operators.leaf_count):
        is_wanted = signs[leaf] == POSITIVE or (signs[leaf] == SIGNED and ignores_signs)
        child = nodes[term].first
        while child != NONE:
            is_wanted &= nodes[child].kind != LEAF or nodes[child].symbol != leaf
            child = nodes[child].next
        if is_wanted and room > 0 and below(rng, operators.leaf_count) < _MOST_ADDED:
            node = nodes[add_node(formula, LEAF, term, 0.0)]
            node.symbol, node.is_free, room = leaf, True, room - 1
    return room
