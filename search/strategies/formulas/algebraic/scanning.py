"""Finding the terms of a bank that would most improve a formula at one of its nodes.

    linearise the formula in its free numbers, and in a change at the node
    project those numbers' slopes out of the residuals, and out of every term
    rank the terms by the share of the residuals that each leaves, and by its cost

This is a step of orthogonal least squares (Chen, Billings and Luo 1989), taken through the
formula's derivative. At a sum it finds a term to add. At a term it works with logarithms, and so
finds a factor, whatever the exponents of that and of the inputs may be.
"""

from __future__ import annotations

import math

import numpy as np

from ....jit import Array, Ints, Singles, Struct, kernel
from ....jit.columns import BUNDLE, GROUP, add_scaled, explained, multiply_shifted, scale
from ....jit.intrinsics import dot
from ....jit.structs import dtype_of
from .bank import Bank
from .evaluating import BLOCK, adjoint_of, aligned, log_of, value_of
from .forms import CALL, LEAF, MOST_NODES, NONE, OLD, SITE, SUM, TERM, Formula, add_node, marked
from .operators import Operators
from .tuning import MOST_PARAMETERS, Tuner, list_parameters, slope_of, take_slopes

PICKS = 12
_LEAST_LEFT = 2e-6
_SAME = 1e-4


class Pick(Struct):
    term: int
    left: float
    """The share of the error that it leaves."""
    merit: float
    """That share, raised for its cost."""


class Picks(Struct):
    """The best terms of the last scan, best first."""

    picks: Array[Pick]
    count: int
    unit: float
    """A typical magnitude of the site."""

    def __init__(self) -> None:
        super().__init__(picks=np.zeros(PICKS + 1, dtype_of(Pick)))


class Scanner(Struct):
    is_state = False

    basis: Singles
    shares: Singles
    pending: Ints

    def __init__(self) -> None:
        super().__init__(
            basis=aligned((MOST_PARAMETERS + 2 + GROUP) * BLOCK, np.float32),
            shares=aligned(BUNDLE, np.float32),
            pending=np.zeros(MOST_NODES, np.int64),
        )


@kernel
def scan(
    scanner: Scanner, tuner: Tuner, formula: Formula, bank: Bank, penalty: float, picks: Picks
) -> None:
    """Rank the terms for the formula's SITE, in place of anything OLD.

    Each unit of a term's cost counts as this share of the error, its `penalty`.
    """
    picks.count = 0
    groups = _make_basis(scanner, tuner, formula, bank.rows)
    if groups == 0:
        return
    site = value_of(tuner.evaluator, formula, marked(formula, SITE))
    picks.unit = math.sqrt(dot(site, site, 8))
    is_sum = formula.nodes[marked(formula, SITE)].kind == SUM
    listing, cost, weight = bank.addends if is_sum else bank.factors, 0, 1.0
    bundles, bound = (listing.count + BUNDLE - 1) // BUNDLE, math.inf
    tuner.evaluator.work += bundles * (30 + bank.rows * (groups + 1))
    tuner.passes += bundles >> 3
    for bundle in range(bundles):
        best = explained(listing.cells, bundle, bank.rows, scanner.basis, groups, scanner.shares)
        if not (1.0 - best) * weight < bound:
            continue
        for lane in range(min(BUNDLE, listing.count - bundle * BUNDLE)):
            term, share = listing.terms[bundle * BUNDLE + lane], scanner.shares[lane]
            while cost < bank.recipes[term].cost:
                cost, weight = cost + 1, weight * (1.0 + penalty)
            left = max(1.0 - share, _LEAST_LEFT)
            if share > 0.0 and left * weight < bound:
                bound = _insert(picks, term, left, left * weight)


@kernel
def _insert(picks: Picks, term: int, left: float, merit: float) -> float:
    """Rank a term, unless a cheaper one does the same. Gives the merit that the next must beat."""
    ranked, place = picks.picks, picks.count
    is_new = True
    for other in range(picks.count):
        is_new &= abs(ranked[other].left - left) > _SAME * left * (1.0 - left) or left < 1e-4
    if is_new:
        while place and ranked[place - 1].merit > merit:
            ranked[place] = ranked[place - 1]
            place -= 1
        ranked[place].term, ranked[place].left, ranked[place].merit = term, left, merit
        picks.count = min(picks.count + 1, PICKS)
    return ranked[PICKS - 1].merit if picks.count == PICKS else math.inf


@kernel
def _make_basis(scanner: Scanner, tuner: Tuner, formula: Formula, rows: int) -> int:
    """Lay out the basis for `explained`, and give its number of groups, or 0 if there is none."""
    evaluator, site, old = tuner.evaluator, marked(formula, SITE), marked(formula, OLD)
    list_parameters(tuner, formula)
    if take_slopes(tuner, formula, 0, rows) == math.inf:
        return 0
    target, weights, count = slope_of(tuner, tuner.count), adjoint_of(evaluator, site), 0
    if old != NONE and formula.nodes[old].kind == TERM:
        add_scaled(target, target, adjoint_of(evaluator, old), 1.0, rows)
    elif old != NONE:
        multiply_shifted(evaluator.spare, weights, log_of(evaluator, formula, old), 0.0, rows)
        add_scaled(target, target, evaluator.spare, formula.nodes[old].number, rows)
    evaluator.work += tuner.count * (tuner.count + 8) * (rows + 100) >> 3
    for place in range(tuner.count + 1):  # Gram and Schmidt's method, with the target last
        column, is_target = slope_of(tuner, place), place == tuner.count
        node = tuner.parameters[place].node
        if not is_target and old != NONE and old <= node < formula.nodes[old].end:
            continue
        before = dot(column, column, rows)
        for other in range(count):
            earlier = slope_of(tuner, other)
            add_scaled(column, column, earlier, -dot(column, earlier, rows), rows)
        left = dot(column, column, rows)
        if 1e-13 * before < left < math.inf:
            scale(slope_of(tuner, count), column, 1.0 / math.sqrt(left), rows)
            count += 1
        elif is_target:
            return 0
    norm, groups = math.sqrt(dot(weights, weights, rows)), count // GROUP + 1
    if not 0.0 < norm < math.inf:
        return 0
    scale(weights, weights, 1.0 / norm, rows)
    for vector in range(groups * GROUP):
        column = slope_of(tuner, (vector + count - 2) % count) if vector else weights
        start = vector // GROUP * rows * GROUP + vector % GROUP
        for row in range(rows):
            scanner.basis[start + row * GROUP] = column[row] * weights[row] * (vector <= count)
    return groups


@kernel
def add_factor(
    scanner: Scanner, formula: Formula, parent: int, bank: Bank, term: int, operators: Operators
) -> None:
    """Multiply one of the formula's terms by one of the bank's."""
    nodes, pending, waiting = formula.nodes, scanner.pending, 2
    pending[0], pending[1] = term, parent
    while waiting and not formula.is_broken:
        waiting -= 2
        term, parent = pending[waiting], pending[waiting + 1]
        if term == NONE:
            continue
        recipe = bank.recipes[term]
        kind, first = recipe.kind, parent
        if kind == TERM:
            outer = add_node(formula, SUM, parent, recipe.number)
        else:
            outer = add_node(formula, kind, parent, 1.0)
            nodes[outer].symbol = recipe.symbol
        if kind == LEAF:
            continue
        if kind == SUM:
            first = add_node(formula, TERM, outer, 1.0)
        elif kind == CALL:
            first = add_node(formula, TERM, add_node(formula, SUM, outer, 1.0), recipe.number)
        pending[waiting], pending[waiting + 1] = recipe.a, first
        waiting += 2
        for _ in range(operators.functions[recipe.symbol].arity - 1 if kind == CALL else 1):
            total = add_node(formula, SUM, outer, 1.0) if kind == CALL else outer
            second = add_node(formula, TERM, total, recipe.number if kind == SUM else 1.0)
            pending[waiting], pending[waiting + 1] = recipe.b, second
            waiting += 2
