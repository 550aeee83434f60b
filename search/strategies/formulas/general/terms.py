"""Linear scaling, term by term: a child is c + c1 * t1 + c2 * t2 + …, with the best coefficients.

One batch gives the outputs of a parent's terms, and of some new ones. Each new term in turn joins
the old, and the least useful of those are dropped one by one. The most promising sum is the child.
"""

from __future__ import annotations

import math

import numpy as np

from sexpr.errors import Cause

from ....engine.trial import Trial
from ....jit import Floats, Ints, Struct, kernel
from ....jit.intrinsics import dot
from ....numeric.random import below
from ....operators.editing import may_splice, splice
from ....operators.moves import Moves, make_move
from ....trees.pool import Pool, case_errors, clear, enrol
from ....trees.space import Space
from ....trees.tree import Tree, branch, height, program, size, write
from ..matrices import Matrix, at, set_both, sweep
from .arithmetic import Arithmetic, next_term, write_op
from .sizes import SizeArchive, error_to_beat
from .target import Target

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


class LinearScaling(Struct):
    target: Target
    arithmetic: Arithmetic
    old: int
    """How many terms are the parent's, which come first in the batch."""
    wanted: Floats
    products: Matrix
    """The dot products of the terms and, last, the target, each centred and of length 1."""
    means: Floats
    lengths: Floats
    sizes: Ints
    swept: Matrix
    chosen: int
    """A bit for each place in the best sum so far, the last being for `newest`."""
    newest: int
    promise: float
    """That sum's error, as a share of the error to beat."""

    def __init__(self, trial: Trial, target: Target) -> None:
        super().__init__(
            target=target,
            arithmetic=Arithmetic(trial.space.vocabulary),
            wanted=np.zeros(trial.sample.capacity),
            products=Matrix(TERMS + 1),
            means=np.zeros(TERMS + 1),
            lengths=np.zeros(TERMS + 1),
            sizes=np.zeros(TERMS, np.int64),
            swept=Matrix(_MOST_OLD + 2),
        )


@kernel
def propose_terms(scaling: LinearScaling, moves: Moves, trial: Trial) -> None:
    """Fill the batch with the parent's terms, and with edits of those that may use the mate."""
    shop, batch = trial.shop, trial.batch
    parent = shop.parent
    total = branch(parent, parent.end - 1)
    term = next_term(scaling.arithmetic, total, total.start)
    while size(term) and batch.count < _MOST_OLD:
        splice(batch, parent, total, term)
        term = next_term(scaling.arithmetic, total, term.end)
    scaling.old = batch.count
    if batch.count == 0:
        splice(batch, parent, total, total)
    for _ in range(TERMS - batch.count):
        whole = program(batch, below(shop.rng, max(scaling.old, 1)))
        shop.parent = branch(whole, whole.end - 1)
        clear(shop.draft)
        if make_move(moves, shop) and may_splice(shop, whole, shop.cut, shop.graft):
            splice(batch, whole, shop.cut, shop.graft)
    trial.is_draft = trial.wants_outputs = True


@kernel
def receive_terms(
    scaling: LinearScaling, by_size: SizeArchive, space: Space, batch: Pool, children: Pool
) -> bool:
    """Add the most promising sum, if there is one."""
    _multiply(scaling, batch)
    scaling.chosen, scaling.promise = 0, _HOPELESS
    for newest in range(max(scaling.old - 1, 0), batch.count):
        if scaling.lengths[newest] > 0.0:
            _try_with(scaling, by_size, space, batch, newest)
    return scaling.chosen != 0 and _add_sum(scaling, space, batch, children)


@kernel
def _multiply(scaling: LinearScaling, batch: Pool) -> None:
    target, lengths, cases = scaling.target, scaling.lengths, scaling.target.cases
    weight = dot(target.roots, target.roots, cases)
    for case in range(cases):
        scaling.wanted[case] = target.values[case] * target.scale
    _centre(scaling, TERMS, scaling.wanted, scaling.wanted, weight)
    for term in range(batch.count):
        column, whole = case_errors(batch, term), program(batch, term)
        scaling.sizes[term] = size(branch(whole, whole.end - 1)) + _GLUE
        _centre(scaling, term, column, column, weight)
        if batch.members[term].cause not in (0, _TOO_FAR):
            lengths[term] = 0.0
        if lengths[term] > 0.0:
            product = dot(column, scaling.wanted, cases) / (lengths[term] * lengths[TERMS])
            set_both(scaling.products, term, TERMS, product)
            for other in range(min(term, scaling.old)):
                product = dot(column, case_errors(batch, other), cases)
                set_both(scaling.products, term, other, product / (lengths[term] * lengths[other]))


@kernel
def _centre(
    scaling: LinearScaling, term: int, values: Floats, centred: Floats, weight: float
) -> None:
    """Weigh a column and take away its mean. One that is constant or not finite gets length 0."""
    roots, cases = scaling.target.roots, scaling.target.cases
    for case in range(cases):
        centred[case] = values[case] * roots[case]
    mean = scaling.means[term] = dot(centred, roots, cases) / weight
    for case in range(cases):
        centred[case] -= mean * roots[case]
    squares = dot(centred, centred, cases)
    varies = _FAINT * mean * mean * weight < squares < math.inf
    scaling.lengths[term] = math.sqrt(squares) if varies else 0.0


@kernel
def _regress(scaling: LinearScaling, newest: int, places: int) -> int:
    """Regress on the terms in these places, and give the places of those that add anything."""
    last, swept = min(newest, scaling.old), scaling.swept
    for row in range(last + 2):
        term = _term_at(row, last, newest)
        for other in range(row):
            set_both(swept, row, other, at(scaling.products, term, _term_at(other, last, newest)))
        set_both(swept, row, row, 1.0)
    for place in range(last + 1):
        is_sound = scaling.lengths[_term_at(place, last, newest)] > 0.0
        if places >> place & 1 and is_sound and at(swept, place, place) > _COLLINEAR:
            sweep(swept, last + 2, place)
        else:
            places &= ~(1 << place)
    return places


@kernel
def _term_at(place: int, last: int, newest: int) -> int:
    return place if place < last else newest if place == last else TERMS


@kernel
def _try_with(
    scaling: LinearScaling, by_size: SizeArchive, space: Space, batch: Pool, newest: int
) -> None:
    last, swept, sizes = min(newest, scaling.old), scaling.swept, scaling.sizes
    places, nodes = _regress(scaling, newest, -1 + (2 << last)), 1 + sizes[newest]
    if not places >> last & 1:
        return
    for place in range(last):
        nodes += sizes[place] * (places >> place & 1)
    scale = scaling.lengths[TERMS] ** 2 / scaling.target.divisor
    helpers = batch.members[newest].size + _GLUE - sizes[newest]  # the nodes of ADFs
    while True:
        if nodes <= space.size:
            error = max(at(swept, last + 1, last + 1), 0.0) * scale
            promise = error / error_to_beat(by_size, helpers + nodes)
            if promise < scaling.promise and abs(promise - 1.0) > _SAME:
                scaling.chosen, scaling.newest, scaling.promise = places, newest, promise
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
def _add_sum(scaling: LinearScaling, space: Space, batch: Pool, children: Pool) -> bool:
    arithmetic, newest, last = scaling.arithmetic, scaling.newest, min(scaling.newest, scaling.old)
    places, first = _regress(scaling, newest, scaling.chosen), program(batch, 0)
    start, offset, level = children.used, scaling.means[TERMS], 0
    write(children, Tree(first.pool, first.start, branch(first, first.end - 1).start), 0)
    root, scale = children.used, scaling.target.scale
    for place in range(last + 1):
        if places >> place & 1:
            index = _term_at(place, last, newest)
            whole = program(batch, index)
            term = branch(whole, whole.end - 1)
            factor = (
                at(scaling.swept, last + 1, place) * scaling.lengths[TERMS] / scaling.lengths[index]
            )
            offset -= factor * scaling.means[index]
            write_op(children, arithmetic.plus, level, 0.0)
            write_op(children, arithmetic.times, level + 1, 0.0)
            write_op(children, arithmetic.constant, level + 2, factor / scale)
            write(children, term, level + 2)
            level += 1
    write_op(children, arithmetic.constant, level, offset / scale)
    enrol(children, start)
    return height(Tree(children, root, children.used)) <= space.height
