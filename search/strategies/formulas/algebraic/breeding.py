"""Making one child: an edit, often with a term from a bank, and then tuning and snapping."""

from __future__ import annotations

import math

from ....jit import Struct, kernel
from ....numeric.random import Random, below, uniform
from .bank import Bank
from .edits import (
    drop,
    expand,
    graft,
    group,
    jolt,
    open_brackets,
    open_sum,
    open_term,
    rescale,
    unwrap,
    wrap,
)
from .forms import (
    NEW,
    NONE,
    OLD,
    SITE,
    SUM,
    TERM,
    Formula,
    add_node,
    arrange,
    copy,
    is_factor,
    marked,
)
from .lengths import survey
from .loosening import AS_THEY_ARE, NEAR_THE_EDIT, NO_EXPONENTS, loosen
from .normalising import normalise
from .scanning import Picks, Scanner, add_factor, scan
from .snapping import snap
from .tuning import Tuner, hold, list_parameters, measure, solve, step, tune

_MOST_ROUNDS, _MOST_STEPS = 8, 12
_FACTORS, _BRACKETS = 0.3, 0.35
"""The share of scans that look for a factor, and for a term in new brackets."""
_LEAST_PENALTY, _PENALTY_RANGE = 0.02, 20.0
_SLIGHT = 1e-9


class Breeder(Struct):
    tuner: Tuner
    scanner: Scanner
    parent: Formula
    """With its site marked and its numbers loosened, while a scan's picks are being tried."""
    mate: Formula
    child: Formula
    picks: Picks
    by_ratio: bool
    parsimony: float

    def __init__(self, tuner: Tuner) -> None:
        formulas = {name: Formula() for name in ("parent", "mate", "child")}
        super().__init__(tuner=tuner, scanner=Scanner(), picks=Picks(), **formulas)


@kernel
def choose_error(breeder: Breeder, formula: Formula, share: float, rng: Random) -> None:
    """Decide whether to fit the logarithm at first, which suits a formula that is one product."""
    tuner = breeder.tuner
    is_product = tuner.rows.has_targets and formula.nodes[0].children == 1
    tuner.by_ratio = breeder.by_ratio = is_product and uniform(rng) < share


@kernel
def open_and_scan(breeder: Breeder, bank: Bank, rng: Random) -> None:
    """Choose a site in the parent, and find the bank's best terms for it."""
    tuner, parent, spin = breeder.tuner, breeder.parent, uniform(rng)
    is_for_factor = spin < _FACTORS
    choose_error(breeder, parent, 1.0 if is_for_factor else 0.5, rng)
    if is_for_factor:
        open_term(parent, rng)
    elif spin < _FACTORS + _BRACKETS:
        open_brackets(parent, rng)
    else:
        open_sum(parent, rng)
    arrange(parent)
    survey(parent, tuner.operators)
    is_dense = uniform(rng) < (0.9 if is_for_factor else 0.5)
    loosen(tuner, parent, NEAR_THE_EDIT + (below(rng, 4) == 0) if is_dense else NO_EXPONENTS, rng)
    breeder.picks.count = 0
    if not parent.is_broken:
        _pin(tuner, parent)
        penalty = _LEAST_PENALTY * _PENALTY_RANGE ** uniform(rng)
        scan(breeder.scanner, tuner, parent, bank, penalty, breeder.picks)
    tuner.pinned = NONE


@kernel
def _pin(tuner: Tuner, formula: Formula) -> None:
    """Where the site is in brackets, let all its terms change in place of the term outside."""
    nodes, site = formula.nodes, marked(formula, SITE)
    if nodes[site].kind == SUM and is_factor(formula, site):
        tuner.pinned, child = nodes[site].parent, nodes[site].first
        while child != NONE:
            nodes[child].is_free, child = True, nodes[child].next


@kernel
def use_term(breeder: Breeder, bank: Bank, term: int) -> None:
    """Make the child: the parent with a term of the bank, after the step that the scan foresaw."""
    tuner, child, nodes = breeder.tuner, breeder.child, breeder.child.nodes
    copy(child, breeder.parent)
    site, first = marked(child, SITE), child.count
    is_sum = nodes[site].kind == SUM
    parent = add_node(child, TERM, site, 1.0) if is_sum else site
    add_factor(breeder.scanner, child, parent, bank, term, tuner.operators)
    for index in range(first, child.count):
        nodes[index].mark = NEW
    nodes[first].number = _SLIGHT / bank.recipes[term].size if is_sum else 0.0
    nodes[first].is_free = True
    arrange(child)
    if child.is_broken:
        return
    old, tuner.by_ratio = marked(child, OLD), breeder.by_ratio
    if is_sum:
        nodes[marked(child, NEW)].number *= breeder.picks.unit
    if old != NONE:
        for index in range(old, nodes[old].end):
            nodes[index].is_free = index == old
    _pin(tuner, child)
    list_parameters(tuner, child)
    child.is_broken = measure(tuner, child, math.inf) == math.inf
    tuner.pinned = NONE
    if child.is_broken:
        return
    solve(tuner, 1e-10)
    for place in range(tuner.count):
        if tuner.parameters[place].node == old:
            hold(tuner, place, -1.0 if is_sum else -nodes[old].number)
    step(tuner, child, 1.0)
    if old != NONE:
        nodes[old].parent = NONE


@kernel
def mutate(breeder: Breeder, rng: Random) -> None:
    """Make the child by an edit that needs no bank. One in 17 is only tuned afresh."""
    child, spin = breeder.child, below(rng, 17)
    copy(child, breeder.parent)
    choose_error(breeder, child, 0.5, rng)
    if spin < 4:
        drop(child, rng)
    elif spin < 7:
        wrap(child, breeder.tuner.operators, rng)
    elif spin < 8:
        unwrap(child, rng)
    elif spin < 11:
        graft(child, breeder.mate if below(rng, 2) else breeder.parent, rng)
    elif spin < 12:
        jolt(child, rng)
    elif spin < 14:
        group(child, rng)
    elif spin < 15:
        expand(child, rng)
    elif spin < 16:
        rescale(child, rng)


@kernel
def develop(breeder: Breeder, reach: int, goal: float, rng: Random) -> bool:
    """Tune and snap the child until it is settled. False if its error cannot reach the goal."""
    tuner, child = breeder.tuner, breeder.child
    tuner.by_ratio = breeder.by_ratio
    for turn in range(_MOST_ROUNDS):
        normalise(child, tuner.operators, tuner.rows.signs)
        if turn == 0 and reach != AS_THEY_ARE:
            loosen(tuner, child, reach, rng)
        if not tune(tuner, child, math.inf if tuner.by_ratio else goal, _MOST_STEPS):
            return False
        if not snap(tuner, child, breeder.parsimony):
            if not tuner.by_ratio:
                survey(child, tuner.operators)
                return True
            tuner.by_ratio = False
    return False
