"""Fixing free numbers at round values, where that shortens the description.

    solve the linearised least squares
    repeat:
        find the number, and the round value for it, that save the most
        hold it there, and let the others adapt

The value may be 0, which drops a term or a factor. With a `parsimony` above 1, length counts for
that much more than misfit, which a search needs while a formula is still far from the law.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from ....jit import kernel
from .forms import TERM, Formula, Node, nearest_whole
from .lengths import (
    FREE_EXPONENT,
    IMPOSSIBLE,
    digits_length,
    factor_length,
    free_length,
    place_among,
    to_digits,
)
from .tuning import Tuner, hold, move_of, solve, step, variance_of

_NEIGHBOURS = 5
_VAGUE = 12.0
"""A coefficient that is n times this many standard errors from 0 may move by only n of them."""
_FARTHEST = 0.6
"""After exponents have moved this far in all, the linearised formula is not to be trusted."""


class _Offer(NamedTuple):
    saving: float
    number: float


class _Estimate(NamedTuple):
    number: float
    variance: float
    """The square of the change in it that adds 1 to the error."""
    error: float
    freedom: float
    parsimony: float


@kernel
def snap(tuner: Tuner, formula: Formula, parsimony: float) -> bool:
    """After `tune`, fix some exponents or, failing that, coefficients. False if none is."""
    error = formula.error - solve(tuner, 0.0)
    if _fix_redundant(tuner, formula):
        return True
    has_fixed, travel = False, 0.0
    for kind in range(2):
        while travel < _FARTHEST:
            best, chosen = _Offer(0.0, 0.0), 0
            for place in range(tuner.count):
                parameter = tuner.parameters[place]
                if parameter.is_swept and (formula.nodes[parameter.node].kind == TERM) == kind:
                    offer = _best_offer(tuner, formula, place, error, parsimony)
                    if offer.saving > best.saving:
                        best, chosen = offer, place
            if best.saving == 0.0:
                break
            parameter = tuner.parameters[chosen]
            node, before = formula.nodes[parameter.node], parameter.before
            move = best.number / before - 1.0 if kind else best.number - before
            change = move - move_of(tuner, chosen)
            error += change * change / variance_of(tuner, chosen)
            travel += 0.0 if kind else abs(change)
            hold(tuner, chosen, move)
            node.is_free, node.precision, has_fixed = False, best.number, True
        if has_fixed:
            step(tuner, formula, 1.0)
            for place in range(tuner.count):
                node = formula.nodes[tuner.parameters[place].node]
                node.number = node.number if node.is_free else node.precision
            return True
    return False


@kernel
def _fix_redundant(tuner: Tuner, formula: Formula) -> bool:
    """Give a plain value to each number whose effect the others could have."""
    has_fixed = False
    for place in range(tuner.count):
        if not tuner.parameters[place].is_swept:
            node = formula.nodes[tuner.parameters[place].node]
            if node.kind != TERM:
                node.number = nearest_whole(node.number)
            elif node.parent == 0 or node.children == 0:
                node.number = 0.0
            else:
                node.number = math.copysign(1.0, node.number)
            node.is_free, has_fixed = False, True
    return has_fixed


@kernel
def _best_offer(
    tuner: Tuner, formula: Formula, place: int, error: float, parsimony: float
) -> _Offer:
    parameter, move, variance = (
        tuner.parameters[place],
        move_of(tuner, place),
        variance_of(tuner, place),
    )
    node, before = formula.nodes[parameter.node], parameter.before
    error = max(error, 0.0) + tuner.rows.floor
    freedom = max(tuner.rows.count - tuner.count, 1.0)
    tuner.evaluator.work += 120
    if node.kind != TERM:
        estimate = _Estimate(before + move, variance, error, freedom, parsimony)
        return _round_exponent(tuner, node, parameter.is_signed, estimate)
    estimate = _Estimate(1.0 + move, variance, error, freedom, parsimony)
    return _round_coefficient(tuner, formula, node, before, estimate)


@kernel
def _better(best: _Offer, estimate: _Estimate, gap: float, number: float, saved: float) -> _Offer:
    """The better of an offer and of a number that is this far off, and saves this length."""
    rise = gap * gap / (estimate.variance * estimate.error)
    saving = estimate.parsimony * saved
    if saving <= best.saving:
        return best
    saving -= 0.5 * estimate.freedom * (rise if rise < 0.05 else math.log(1.0 + rise))
    return _Offer(saving, number) if saving > best.saving else best


@kernel
def _round_exponent(tuner: Tuner, node: Node, is_signed: bool, estimate: _Estimate) -> _Offer:
    operators, exponent = tuner.operators, estimate.number
    deviation = math.sqrt(estimate.variance * estimate.error / estimate.freedom)
    length = node.length + FREE_EXPONENT + free_length(deviation)
    if is_signed or not operators.has_powers:
        length += 0.001 * IMPOSSIBLE
    best = _Offer(0.0, 0.0)
    for way in range(2 if is_signed else 6):
        parts = way if way < 5 else 10  # none, wholes, halves, thirds, quarters or tenths
        number = nearest_whole(exponent * parts) / parts if parts else 0.0
        if parts == 0 and abs(exponent) > 1.0:
            continue
        saved = length - factor_length(operators, node.length, number)
        best = _better(best, estimate, number - exponent, number, saved)
    return best


@kernel
def _round_coefficient(
    tuner: Tuner, formula: Formula, node: Node, unit: float, estimate: _Estimate
) -> _Offer:
    """The estimate is in multiples of the unit."""
    numbers, size = tuner.numbers, abs(estimate.number * unit)
    sign, unit = math.copysign(1.0, estimate.number * unit), abs(unit)
    deviation = unit * math.sqrt(estimate.variance * estimate.error / estimate.freedom)
    length, best = free_length(deviation / size), _Offer(0.0, 0.0)
    if formula.nodes[node.parent].children > 1:
        best = _better(best, estimate, size / unit, 0.0, length + node.length)
    if 0.3 < size < 3.0:
        best = _better(best, estimate, (size - 1.0) / unit, sign, length)
    reach, middle = size / _VAGUE * math.sqrt(estimate.parsimony), place_among(numbers, size)
    reach = min(reach, 3.0 * deviation * math.sqrt(estimate.parsimony))
    for place in range(max(middle - _NEIGHBOURS, 0), min(middle + _NEIGHBOURS, numbers.count) + 2):
        digits = place + 1 - min(middle + _NEIGHBOURS, numbers.count)
        number = to_digits(size, digits) if digits > 0 else numbers.values[place]
        saved = length - (digits_length(digits) if digits > 0 else numbers.lengths[place])
        if abs(number - size) < reach:
            best = _better(best, estimate, (size - number) / unit, sign * number, saved)
    return best
