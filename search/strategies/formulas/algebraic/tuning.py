"""Tuning a formula's free numbers by Levenberg and Marquardt's method.

A coefficient moves by a share of itself. An exponent turns about the middle of its base's range,
with its term's coefficient making up the difference, so that the two hardly interfere.
"""

from __future__ import annotations

import math

import numpy as np

from ....jit import Array, Floats, Struct, kernel
from ....jit.columns import after, multiply_shifted, scale
from ....jit.intrinsics import dot
from ....jit.structs import dtype_of
from ..matrices import Matrix, at, set_both, sweep
from .evaluating import (
    BLOCK,
    Evaluator,
    adjoint_of,
    aligned,
    differentiate,
    evaluate,
    log_of,
    value_of,
)
from .forms import NONE, TERM, Formula
from .lengths import RoundNumbers
from .operators import Operators
from .rows import Probes, Rows

MOST_PARAMETERS = 44
_LEAST_DAMPING, _FIRST_DAMPING = 1e-13, 1e-9
_COLLINEAR = 1e-11
_MOST_FAILURES, _LEAST_GAIN = 5, 1e-3


class Parameter(Struct):
    node: int
    before: float
    """Its number at the point where the slopes were taken."""
    centre: float
    """For an exponent, a middling logarithm of its base."""
    norm: float
    """The length of its column of slopes."""
    is_signed: bool
    """For an exponent, whether its base has been seen to be negative."""
    is_swept: bool
    """Whether the least squares hold it. One that the others make redundant is left out."""
    move: float
    """For one that is not swept, how far it is to move."""


class Tuner(Struct):
    is_state = False

    evaluator: Evaluator
    operators: Operators
    numbers: RoundNumbers
    rows: Rows
    probes: Probes
    scratch: Formula
    by_ratio: bool
    pinned: int
    """A term whose coefficient is a parameter, but is not to move by itself; or NONE."""
    parameters: Array[Parameter]
    count: int
    slopes: Floats
    """A block of weighted derivatives for each parameter and, after those, of residuals."""
    products: Matrix
    """The dot products of those columns over all the rows, at the formula's best point."""
    latest: Matrix
    """The same at the point that was measured last."""
    swept: Matrix
    passes: int
    """The evaluations of a formula or of one of its derivatives, since this was last set to 0."""

    def __init__(self, operators: Operators, rows: Rows, probes: Probes) -> None:
        order = MOST_PARAMETERS + 1
        super().__init__(
            evaluator=Evaluator(operators),
            operators=operators,
            numbers=RoundNumbers(),
            rows=rows,
            probes=probes,
            scratch=Formula(),
            pinned=NONE,
            parameters=np.zeros(order, dtype_of(Parameter)),
            slopes=aligned(order * BLOCK),
            **{name: Matrix(order) for name in ("products", "latest", "swept")},
        )


@kernel
def list_parameters(tuner: Tuner, formula: Formula) -> None:
    """Take the formula's free numbers as the parameters: coefficients, and then exponents."""
    tuner.count = 0
    for kind in range(2):
        for index in range(1, formula.count):
            node = formula.nodes[index]
            if node.is_free and (node.kind != TERM) == kind and tuner.count < MOST_PARAMETERS:
                parameter = tuner.parameters[tuner.count]
                parameter.node, parameter.centre = index, math.nan
                tuner.count += 1


@kernel
def slope_of(tuner: Tuner, parameter: int) -> Floats:
    return after(tuner.slopes, parameter * BLOCK)


@kernel
def take_slopes(tuner: Tuner, formula: Formula, start: int, rows: int) -> float:
    """Fill in the slopes and the residuals for one block, and give its error."""
    evaluator = tuner.evaluator
    evaluate(evaluator, formula, tuner.rows, start, rows)
    error, count = differentiate(evaluator, formula, tuner.rows, tuner.by_ratio), evaluator.count
    for place in range(tuner.count):
        parameter, slope = tuner.parameters[place], slope_of(tuner, place)
        node = formula.nodes[parameter.node]
        if node.kind == TERM:
            scale(
                slope, adjoint_of(evaluator, parameter.node), parameter.node != tuner.pinned, count
            )
            continue
        logs = log_of(evaluator, formula, parameter.node)
        if math.isnan(parameter.centre):
            parameter.centre = _middle(logs) if formula.nodes[node.parent].is_free else 0.0
            base, parameter.is_signed = value_of(evaluator, formula, parameter.node), False
            for row in range(count):
                parameter.is_signed |= base[row] < 0.0
        multiply_shifted(slope, adjoint_of(evaluator, node.parent), logs, parameter.centre, count)
    scale(slope_of(tuner, tuner.count), evaluator.residuals, 1.0, count)
    return error


@kernel
def _middle(logs: Floats) -> float:
    """The mean of the first few logarithms, other than those of 0."""
    total = count = 0.0
    for row in range(8):
        if logs[row] > -1e3:
            total, count = total + logs[row], count + 1.0
    return total / max(count, 1.0)


@kernel
def measure(tuner: Tuner, formula: Formula, bound: float) -> float:
    """Give the formula's error. If that is below the bound, its slopes become the `products`."""
    latest, order, error = tuner.latest, tuner.count + 1, 0.0
    tuner.passes += order
    for start in range(0, tuner.rows.count, BLOCK):
        error += take_slopes(tuner, formula, start, tuner.rows.count)
        if not error < bound:
            return math.inf
        count = tuner.evaluator.count
        tuner.evaluator.work += order * (order + 6) * (count + 100) >> 4
        for row in range(order):
            for other in range(row + 1):
                product = dot(slope_of(tuner, row), slope_of(tuner, other), count)
                set_both(latest, row, other, product + (at(latest, row, other) if start else 0.0))
    tuner.products, tuner.latest, formula.error = latest, tuner.products, error
    for place in range(order):
        parameter, norm = tuner.parameters[place], math.sqrt(at(latest, place, place))
        parameter.norm = norm if 1e-140 < norm < math.inf else 0.0
        parameter.before = formula.nodes[parameter.node].number if place < tuner.count else 0.0
    return error


@kernel
def solve(tuner: Tuner, damping: float) -> float:
    """Find the best step of the linearised formula, and give the error that it would save."""
    swept, count, parameters = tuner.swept, tuner.count, tuner.parameters
    tuner.evaluator.work += count * count * (count + 12) >> 2
    parameters[count].norm = 1.0
    for row in range(count + 1):
        for other in range(row + 1):
            norms = parameters[row].norm * parameters[other].norm
            product = at(tuner.products, row, other) / norms if norms > 0.0 else 0.0
            set_both(swept, row, other, product + (damping if other == row < count else 0.0))
    for place in range(count):
        parameter = parameters[place]
        parameter.move = 0.0
        parameter.is_swept = parameter.norm > 0.0 and at(swept, place, place) > _COLLINEAR
        if parameter.is_swept:
            sweep(swept, count + 1, place)
    return at(tuner.products, count, count) - at(swept, count, count)


@kernel
def move_of(tuner: Tuner, place: int) -> float:
    """How far the solution moves a parameter."""
    parameter = tuner.parameters[place]
    if parameter.is_swept:
        return at(tuner.swept, tuner.count, place) / parameter.norm
    return parameter.move


@kernel
def variance_of(tuner: Tuner, place: int) -> float:
    """The square of the move in a swept parameter that adds 1 to the error, if the rest adapt."""
    return -at(tuner.swept, place, place) / tuner.parameters[place].norm ** 2


@kernel
def hold(tuner: Tuner, place: int, move: float) -> None:
    """Change the solution to the best in which a parameter moves by just this much."""
    parameter, swept, count = tuner.parameters[place], tuner.swept, tuner.count
    if parameter.is_swept:
        set_both(swept, count, place, at(swept, count, place) - move * parameter.norm)
        sweep(swept, count + 1, place)
        tuner.evaluator.work += count * (count + 12) >> 2
    parameter.is_swept, parameter.move = False, move


@kernel
def step(tuner: Tuner, formula: Formula, share: float) -> None:
    """Move the formula's numbers by a share of the solution, from where the slopes were taken."""
    nodes = formula.nodes
    for place in range(tuner.count):
        parameter, move = tuner.parameters[place], share * move_of(tuner, place)
        node = nodes[parameter.node]
        if node.kind != TERM:
            node.number = parameter.before + move
            nodes[node.parent].number *= math.exp(-move * parameter.centre)
        elif tuner.by_ratio and node.end == formula.count and parameter.node == 1:
            node.number = parameter.before * math.exp(move)
        else:
            node.number = parameter.before * (1.0 + move)


@kernel
def tune(tuner: Tuner, formula: Formula, goal: float, most_steps: int) -> bool:
    """Step until little more of the error can be saved. False if the goal is hopeless."""
    list_parameters(tuner, formula)
    if formula.is_broken or measure(tuner, formula, math.inf) == math.inf:
        return False
    damping, failures = _FIRST_DAMPING, 0
    for steps in range(most_steps):
        error, saving = formula.error, solve(tuner, damping)
        if failures == 0 and steps > 0 and damping < 1e-6 and error - 2.0 * saving > goal:
            return False
        if not saving > _LEAST_GAIN * error or error < 0.001 * tuner.rows.floor:
            break
        step(tuner, formula, 1.0)
        if measure(tuner, formula, error) < error:
            damping, failures = max(0.03 * damping, _LEAST_DAMPING), 0
            kept = formula.error / error
            if steps > 3 and formula.error * (kept * kept * kept) ** 2 > goal:
                return False
            continue
        step(tuner, formula, 0.0)
        damping, failures = max(20.0 * damping, 1e-4), failures + 1
        if failures == _MOST_FAILURES:
            break
    return formula.error < goal
