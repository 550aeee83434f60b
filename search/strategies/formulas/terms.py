"""Linear scaling, term by term: a child is c + c1 * t1 + c2 * t2 + …, with the best coefficients.

One batch gives the outputs of a parent's terms, and of some new ones. Each new term in turn joins
the old, and the least useful of those are dropped one by one. The most promising sum is the child.
"""

from __future__ import annotations

import math

import numpy as np

from sexpr.errors import Cause

from ...engine.trial import Trial
from ...jit import Floats, Ints, Struct, kernel
from ...jit.intrinsics import dot
from ...numeric.random import below
from ...operators.editing import fits, splice
from ...operators.moves import Moves, make_move
from ...trees.pool import Pool, case_errors, clear, enrol
from ...trees.tree import Tree, branch, height, program, size, write
from .arithmetic import Arithmetic, next_term, write_op
from .ladder import Ladder, error_to_beat
from .linear import Matrix, Target, at, set_both, sweep

TERMS = 32
_MOST_OLD = 12
_GLUE = 3
"""The nodes that join a term to a sum: +, * and a coefficient."""
_COLLINEAR = 1e-9
_FAINT = 1e-16
"""Less variance than this, for the square of its mean, is too near to rounding error."""
_SAME = 1e-3
_HOPELESS = 1.3
_TOO_FAR = int(Cause.ERROR)
"""A term whose own error overflows may still fit, once it is scaled."""


class Summer(Struct):
    target: Target
    arithmetic: Arithmetic
    old: int
    """The parent's terms, which come first in the batch."""
    wanted: Floats
    products: Matrix
    """Of the terms and, last, the target, each centred and scaled to length 1."""
    means: Floats
    lengths: Floats
    sizes: Ints
    swept: Matrix
    chosen: int
    """A bit for each place in the best sum so far, the last being for `newest`."""
    newest: int
    promise: float
    """Its error, as a share of the error to beat."""

    def __init__(self, trial: Trial, target: Target) -> None:
        super().__init__(
            target=target,
            arithmetic=Arithmetic(trial.space.vocabulary),
            wanted=np.zeros(target.cases),
            products=Matrix(TERMS + 1),
            means=np.zeros(TERMS + 1),
            lengths=np.zeros(TERMS + 1),
            sizes=np.zeros(TERMS, np.int64),
            swept=Matrix(_MOST_OLD + 2),
        )


@kernel
def propose_terms(summer: Summer, moves: Moves, trial: Trial) -> None:
    """Of the shop's parent. New terms are edits of those, and may borrow from the mate."""
    shop, batch = trial.shop, trial.batch
    parent = shop.parent
    total = branch(parent, parent.end - 1)
    term = next_term(summer.arithmetic, total, total.start)
    while size(term) and batch.count < _MOST_OLD:
        splice(batch, parent, total, term)
        term = next_term(summer.arithmetic, total, term.end)
    summer.old = batch.count
    if batch.count == 0:
        splice(batch, parent, total, total)
    for _ in range(TERMS - batch.count):
        whole = program(batch, below(shop.rng, max(summer.old, 1)))
        shop.parent = branch(whole, whole.end - 1)
        clear(shop.draft)
        if make_move(moves, shop) and fits(shop.space, whole, shop.cut, shop.graft):
            splice(batch, whole, shop.cut, shop.graft)
    trial.is_draft = trial.wants_outputs = True


@kernel
def receive_terms(summer: Summer, ladder: Ladder, trial: Trial, children: Pool) -> bool:
    """Add the most promising sum, if there is one."""
    batch = trial.batch
    _multiply(summer, batch)
    summer.chosen, summer.promise = 0, _HOPELESS
    for newest in range(max(summer.old - 1, 0), batch.count):
        if summer.lengths[newest] > 0.0:
            _try_with(summer, ladder, trial, newest)
    return summer.chosen != 0 and _add_sum(summer, trial, children)


@kernel
def _multiply(summer: Summer, batch: Pool) -> None:
    target, lengths, cases = summer.target, summer.lengths, summer.target.cases
    weight = dot(target.roots, target.roots, cases)
    for case in range(cases):
        summer.wanted[case] = target.values[case] * target.scale
    _centre(summer, TERMS, summer.wanted, summer.wanted, weight)
    for term in range(batch.count):
        column, whole = case_errors(batch, term), program(batch, term)
        summer.sizes[term] = size(branch(whole, whole.end - 1)) + _GLUE
        _centre(summer, term, column, column, weight)
        if batch.members[term].cause not in (0, _TOO_FAR):
            lengths[term] = 0.0
        if lengths[term] > 0.0:
            product = dot(column, summer.wanted, cases) / (lengths[term] * lengths[TERMS])
            set_both(summer.products, term, TERMS, product)
            for other in range(min(term, summer.old)):
                product = dot(column, case_errors(batch, other), cases)
                set_both(summer.products, term, other, product / (lengths[term] * lengths[other]))


@kernel
def _centre(summer: Summer, term: int, values: Floats, centred: Floats, weight: float) -> None:
    """Its length is left as 0 if it is constant, or not finite."""
    roots, cases = summer.target.roots, summer.target.cases
    for case in range(cases):
        centred[case] = values[case] * roots[case]
    mean = summer.means[term] = dot(centred, roots, cases) / weight
    for case in range(cases):
        centred[case] -= mean * roots[case]
    squares = dot(centred, centred, cases)
    varies = _FAINT * mean * mean * weight < squares < math.inf
    summer.lengths[term] = math.sqrt(squares) if varies else 0.0


@kernel
def _regress(summer: Summer, newest: int, places: int) -> int:
    """On the terms in these places. Gives the places of those that add anything to the earlier."""
    last, swept = min(newest, summer.old), summer.swept
    for row in range(last + 2):
        term = _term_at(row, last, newest)
        for other in range(row):
            set_both(swept, row, other, at(summer.products, term, _term_at(other, last, newest)))
        set_both(swept, row, row, 1.0)
    for place in range(last + 1):
        is_sound = summer.lengths[_term_at(place, last, newest)] > 0.0
        if places >> place & 1 and is_sound and at(swept, place, place) > _COLLINEAR:
            sweep(swept, last + 2, place)
        else:
            places &= ~(1 << place)
    return places


@kernel
def _term_at(place: int, last: int, newest: int) -> int:
    return place if place < last else newest if place == last else TERMS


@kernel
def _try_with(summer: Summer, ladder: Ladder, trial: Trial, newest: int) -> None:
    last, swept, sizes = min(newest, summer.old), summer.swept, summer.sizes
    places, nodes = _regress(summer, newest, -1 + (2 << last)), 1 + sizes[newest]
    if not places >> last & 1:
        return
    for place in range(last):
        nodes += sizes[place] * (places >> place & 1)
    scale = summer.lengths[TERMS] ** 2 / summer.target.divisor
    helpers = trial.batch.members[newest].size + _GLUE - sizes[newest]  # the nodes of ADFs
    while True:
        if nodes <= trial.shop.space.size:
            error = max(at(swept, last + 1, last + 1), 0.0) * scale
            promise = error / error_to_beat(ladder, helpers + nodes)
            if promise < summer.promise and abs(promise - 1.0) > _SAME:
                summer.chosen, summer.newest, summer.promise = places, newest, promise
        weakest, least = -1, math.inf
        for place in range(last):
            if places >> place & 1:
                loss = at(swept, last + 1, place) ** 2 / -at(swept, place, place) / sizes[place]
                weakest, least = (place, loss) if loss < least else (weakest, least)
        if weakest < 0:
            return
        sweep(swept, last + 2, weakest)
        places, nodes = places ^ 1 << weakest, nodes - sizes[weakest]


@kernel
def _add_sum(summer: Summer, trial: Trial, children: Pool) -> bool:
    arithmetic, newest, last = summer.arithmetic, summer.newest, min(summer.newest, summer.old)
    places, first = _regress(summer, newest, summer.chosen), program(trial.batch, 0)
    start, offset, level = children.used, summer.means[TERMS], 0
    write(children, Tree(first.pool, first.start, branch(first, first.end - 1).start), 0)
    root, scale = children.used, summer.target.scale
    for place in range(last + 1):
        if places >> place & 1:
            index = _term_at(place, last, newest)
            whole = program(trial.batch, index)
            term = branch(whole, whole.end - 1)
            factor = (
                at(summer.swept, last + 1, place) * summer.lengths[TERMS] / summer.lengths[index]
            )
            offset -= factor * summer.means[index]
            write_op(children, arithmetic.plus, level, 0.0)
            write_op(children, arithmetic.times, level + 1, 0.0)
            write_op(children, arithmetic.constant, level + 2, factor / scale)
            write(children, term, level + 2)
            level += 1
    write_op(children, arithmetic.constant, level, offset / scale)
    enrol(children, start)
    return height(Tree(children, root, children.used)) <= trial.shop.space.height
