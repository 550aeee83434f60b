"""A tuned formula's description length, with penalties for what would fail on other rows."""

from __future__ import annotations

import math

from ....jit import kernel
from ....jit.columns import add_scaled, fill, multiply
from ..matrices import at
from .evaluating import BLOCK
from .forms import TERM, Formula
from .lengths import (
    IMPOSSIBLE,
    free_length,
    is_round_exponent,
    misfit_of,
    round_length,
)
from .probing import is_wild
from .tuning import Tuner, list_parameters, measure, slope_of, solve, take_slopes, variance_of

_PLAINLY_ROUND = 4.0
_HIGH_LEVERAGE, _LEAST_FREEDOM = 0.25, 1e-4
_WILD_FACTOR, _WILD_LENGTH = 4.0, 10.0
"""A wild formula's error counts this many times over, and its length is this much more."""


@kernel
def judge(tuner: Tuner, formula: Formula) -> None:
    """Set the length and the misfit of a formula in normal form, and which numbers are free."""
    tuner.evaluator.is_strict = True
    _judge(tuner, formula)
    tuner.evaluator.is_strict = False


@kernel
def _judge(tuner: Tuner, formula: Formula) -> None:
    nodes, rows = formula.nodes, tuner.rows
    for index in range(1, formula.count):
        node = nodes[index]
        is_plain = abs(node.number) == 1.0 if node.kind == TERM else is_round_exponent(node.number)
        node.is_free = not is_plain
    tuner.by_ratio = False
    formula.length, formula.misfit = nodes[0].length, math.inf
    list_parameters(tuner, formula)
    if formula.is_broken or measure(tuner, formula, math.inf) == math.inf:
        return
    solve(tuner, 0.0)
    error = formula.error + rows.floor
    constants = _add_constants(tuner, formula, error / max(rows.count - tuner.count, 1.0))
    if formula.error > rows.floor:
        error += _error_left_out(tuner, formula)
    formula.is_wild = is_wild(tuner, formula)
    if formula.is_wild:
        error, formula.length = error * _WILD_FACTOR, formula.length + _WILD_LENGTH
    formula.misfit = misfit_of(error, rows.count, constants)


@kernel
def _add_constants(tuner: Tuner, formula: Formula, noise: float) -> int:
    """Add the lengths of the parameters, and give how many of them are not plainly round.

    Constants that can make up for each other are each vague, but once the rest are stated the last
    must be precise. Without that charge, 30/(1 + 2000·x) would be shorter than 0.015/x.
    """
    constants, surcharge = 0, 0.0
    for place in range(tuner.count):
        parameter = tuner.parameters[place]
        node = formula.nodes[parameter.node]
        variance = variance_of(tuner, place) if parameter.is_swept else 1.0 / noise
        size, deviation = abs(node.number), math.sqrt(noise) / parameter.norm
        as_round = round_length(tuner.numbers, size) if node.kind == TERM else IMPOSSIBLE
        length = min(free_length(math.sqrt(variance * noise)), as_round)
        surcharge = max(surcharge, min(free_length(deviation), as_round) - length)
        formula.length += length
        constants += as_round > _PLAINLY_ROUND
        node.precision = deviation * (size if node.kind == TERM else 1.0)
        node.is_free = as_round == IMPOSSIBLE
    formula.length += surcharge
    return constants


@kernel
def _error_left_out(tuner: Tuner, formula: Formula) -> float:
    """How much worse the rows of high leverage would fare, were each left out of the tuning.

    This is Allen's PRESS on those rows. It tells a constant that serves one row alone.
    """
    evaluator, swept, order, excess = tuner.evaluator, tuner.swept, tuner.count, 0.0
    leverages, column = evaluator.spare, evaluator.operands
    tuner.passes += order + 1
    for start in range(0, tuner.rows.count, BLOCK):
        take_slopes(tuner, formula, start, tuner.rows.count)
        count = evaluator.count
        evaluator.work += order * order * (count + 50) >> 3
        fill(leverages, 0.0, count)
        for row in range(order):
            fill(column, 0.0, count)
            for other in range(row + 1):
                one, another = tuner.parameters[row], tuner.parameters[other]
                if one.is_swept and another.is_swept:
                    weight = -at(swept, row, other) / (one.norm * another.norm)
                    weight *= 2.0 - (row == other)
                    add_scaled(column, column, slope_of(tuner, other), weight, count)
            multiply(column, column, slope_of(tuner, row), count)
            add_scaled(leverages, leverages, column, 1.0, count)
        for row in range(count):
            if leverages[row] > _HIGH_LEVERAGE:
                freedom = max(1.0 - leverages[row], _LEAST_FREEDOM)
                square = evaluator.residuals[row] ** 2
                typical = formula.error / tuner.rows.count / freedom
                excess += max(square / (freedom * freedom), typical) - square
    return excess
