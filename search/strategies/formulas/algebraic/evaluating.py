"""A formula's values on a block of rows, and its exact derivatives by reverse differentiation.

Sums and powers are worked out here. Every other function, and the error form, comes with its
derivatives from the problem's compiler.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from sexpr.abi import DIFFERENTIATION, LANES

from ....jit import Floats, Struct, kernel
from ....jit.columns import (
    add_scaled,
    after,
    divide,
    divide_scaled,
    fill,
    log_magnitude,
    multiply,
    multiply_by_exp,
    multiply_by_root,
    multiply_by_sign,
    scale,
    spoil_if_negative,
)
from ....jit.intrinsics import dot
from .forms import (
    CALL,
    LEAF,
    MOST_NODES,
    NONE,
    SUM,
    TERM,
    Formula,
    is_factor,
    is_whole,
    nearest_whole,
)
from .operators import MOST_ARGUMENTS, Operators
from .rows import Points, Rows

BLOCK = 256
_MOST_REPEATS = 8.0
_LEAST_RATIO = 0.3
_LEAST_LOSS = 0.1
"""In its curvature, a row's loss counts as at least this share of the mean."""


class Differentiation(Struct):
    layout = DIFFERENTIATION

    function: int
    count: int
    columns: Floats
    stride: int


class Evaluator(Struct):
    """The columns of one evaluation."""

    is_state = False

    operators: Operators
    apply: Callable[[Differentiation], int]
    application: Differentiation
    operands: Floats
    reads: int
    """How many columns the error form reads. It is -1 for the squared error, which is built in."""
    points: Points
    start: int
    count: int
    """These three say which rows are in hand."""
    values: Floats
    """For each node, its value. That of a factor is before its exponent."""
    adjoints: Floats
    """For each node, the weighted derivative of the formula by it; for a term, by its logarithm."""
    residuals: Floats
    spare: Floats
    is_strict: bool
    """Whether a negative base has only whole powers, as in a program."""
    work: int

    def __init__(self, operators: Operators) -> None:
        reads = len(operators.loss.reads)
        super().__init__(
            operators=operators,
            apply=operators.derivatives.code.address,
            application=Differentiation(stride=BLOCK),
            operands=aligned(max(2 * MOST_ARGUMENTS + 1, reads + 3) * BLOCK),
            reads=-1 if operators.is_squared else reads,
            values=aligned(MOST_NODES * BLOCK),
            adjoints=aligned(MOST_NODES * BLOCK),
            residuals=aligned(BLOCK),
            spare=aligned(BLOCK),
        )


def aligned(count: int, dtype: type = np.float64) -> np.ndarray:
    """Zeros that begin at the start of a cache line."""
    spacious: np.ndarray = np.zeros(count + 64, dtype)
    start = -spacious.ctypes.data % 64 // spacious.itemsize
    return spacious[start : start + count]


@kernel
def value_of(evaluator: Evaluator, formula: Formula, index: int) -> Floats:
    node, points = formula.nodes[index], evaluator.points
    if node.kind == LEAF:
        return after(points.leaves, node.symbol * points.stride + evaluator.start)
    return after(evaluator.values, index * BLOCK)


@kernel
def adjoint_of(evaluator: Evaluator, index: int) -> Floats:
    return after(evaluator.adjoints, index * BLOCK)


@kernel
def log_of(evaluator: Evaluator, formula: Formula, index: int) -> Floats:
    """The logarithm of a factor's magnitude, which lasts until the next call."""
    node, points = formula.nodes[index], evaluator.points
    if node.kind == LEAF:
        return after(points.logs, node.symbol * points.stride + evaluator.start)
    log_magnitude(evaluator.spare, value_of(evaluator, formula, index), evaluator.count)
    evaluator.work += evaluator.count
    return evaluator.spare


@kernel
def evaluate(evaluator: Evaluator, formula: Formula, points: Points, start: int, rows: int) -> None:
    """Work out each node on the block that begins at `start`, among the first `rows` points."""
    count = min(BLOCK, (rows - start + LANES - 1) & -LANES)
    evaluator.points, evaluator.start, evaluator.count = points, start, count
    evaluator.work += formula.count * (20 + (count >> 3))
    for index in range(formula.count - 1, -1, -1):
        node, value = formula.nodes[index], after(evaluator.values, index * BLOCK)
        if node.kind == TERM:
            _multiply_factors(evaluator, formula, index)
        elif node.kind == CALL:
            _call(evaluator, formula, index)
        elif node.kind == SUM:
            fill(value, 0.0, count)
            term = node.first
            while term != NONE:
                add_scaled(value, value, after(evaluator.values, term * BLOCK), 1.0, count)
                term = formula.nodes[term].next


@kernel
def _multiply_factors(evaluator: Evaluator, formula: Formula, index: int) -> None:
    """Unless it is strict, an exponent gives a negative base the sign of the nearest whole one."""
    value, logs = after(evaluator.values, index * BLOCK), adjoint_of(evaluator, index)
    count, child, has_logs = evaluator.count, formula.nodes[index].first, False
    fill(value, formula.nodes[index].number, count)
    while child != NONE:
        exponent, base = formula.nodes[child].number, value_of(evaluator, formula, child)
        if is_whole(2.0 * exponent) and abs(exponent) <= _MOST_REPEATS:
            if not is_whole(exponent):
                multiply_by_root(value, value, base, count)
            for _ in range(int(exponent)):
                multiply(value, value, base, count)
            for _ in range(int(0.5 - exponent)):
                divide(value, value, base, count)
        else:
            if not has_logs:
                fill(logs, 0.0, count)
            add_scaled(logs, logs, log_of(evaluator, formula, child), exponent, count)
            has_logs = True
            if evaluator.is_strict and not is_whole(exponent):
                spoil_if_negative(value, value, base, count)
            elif not is_whole(0.5 * nearest_whole(exponent)):
                multiply_by_sign(value, value, base, count)
        child = formula.nodes[child].next
    if has_logs:
        multiply_by_exp(value, value, logs, count)
        evaluator.work += count


@kernel
def _apply(evaluator: Evaluator, function: int) -> None:
    application = evaluator.application
    application.function, application.count = function, evaluator.count
    application.columns = evaluator.operands
    evaluator.apply(application)
    evaluator.work += evaluator.count


@kernel
def _operand(evaluator: Evaluator, place: int) -> Floats:
    return after(evaluator.operands, place * BLOCK)


@kernel
def _call(evaluator: Evaluator, formula: Formula, index: int) -> None:
    """Each argument's adjoint holds the derivative by it, until `differentiate` completes it."""
    call, count = formula.nodes[index], evaluator.count
    argument = call.first
    for place in range(call.children):
        scale(_operand(evaluator, place), value_of(evaluator, formula, argument), 1.0, count)
        argument = formula.nodes[argument].next
    _apply(evaluator, call.symbol)
    scale(value_of(evaluator, formula, index), _operand(evaluator, call.children), 1.0, count)
    argument = call.first
    for place in range(call.children + 1, 2 * call.children + 1):
        scale(adjoint_of(evaluator, argument), _operand(evaluator, place), 1.0, count)
        argument = formula.nodes[argument].next


@kernel
def differentiate(evaluator: Evaluator, formula: Formula, rows: Rows, by_ratio: bool) -> float:
    """After `evaluate`, set the residuals and the adjoints, and give the block's error.

    A small change in the formula changes the error as it does the sum of the squared residuals.
    The error is the problem's, or `by_ratio` that of the logarithm of the formula's magnitude.
    """
    count, nodes = evaluator.count, formula.nodes
    if by_ratio:
        error = _compare_logarithms(evaluator, rows)
    elif evaluator.reads >= 0:
        error = _compare_by_loss(evaluator, rows)
    else:
        error = _compare(evaluator, rows)
    for index in range(1, formula.count):
        node, adjoint = nodes[index], adjoint_of(evaluator, index)
        outer, value = adjoint_of(evaluator, node.parent), after(evaluator.values, index * BLOCK)
        if node.kind == TERM:
            multiply(adjoint, outer, value, count)
        elif not is_factor(formula, index):
            multiply(adjoint, outer, adjoint, count)
        elif node.kind != LEAF:
            divide_scaled(adjoint, outer, value, node.number, count)
    return error if error < math.inf else math.inf


@kernel
def _compare(evaluator: Evaluator, rows: Rows) -> float:
    residuals, roots, count = (
        evaluator.residuals,
        after(rows.roots, evaluator.start),
        evaluator.count,
    )
    add_scaled(residuals, after(rows.targets, evaluator.start), evaluator.values, -1.0, count)
    multiply(residuals, residuals, roots, count)
    scale(evaluator.adjoints, roots, 1.0, count)
    return dot(residuals, residuals, count)


@kernel
def _compare_logarithms(evaluator: Evaluator, rows: Rows) -> float:
    residuals, values, count = evaluator.residuals, evaluator.values, evaluator.count
    roots, targets = after(rows.ratio_roots, evaluator.start), after(rows.targets, evaluator.start)
    divide_scaled(residuals, targets, values, 1.0, count)
    log_magnitude(residuals, residuals, count)
    evaluator.work += 2 * count
    for row in range(count):
        residuals[row] = roots[row] * max(residuals[row], -30.0)
        least = _LEAST_RATIO * abs(targets[row]) + 1e-300
        evaluator.adjoints[row] = math.copysign(
            roots[row] / max(abs(values[row]), least), values[row]
        )
    return dot(residuals, residuals, count)


@kernel
def _compare_by_loss(evaluator: Evaluator, rows: Rows) -> float:
    """Stand a parabola in for each row's loss, as iteratively reweighted least squares does.

    A step of Newton's towards a loss of 0 shows whether the loss grows like a square or a line.
    """
    count, reads, roots = evaluator.count, evaluator.reads, after(rows.roots, evaluator.start)
    function, error = evaluator.operators.function_count, 0.0
    for place in range(reads):
        column = after(rows.reads, place * rows.stride + evaluator.start)
        scale(_operand(evaluator, place + 1), column, 1.0, count)
    scale(evaluator.operands, evaluator.values, 1.0, count)
    _apply(evaluator, function)
    losses, slopes, further = evaluator.spare, evaluator.residuals, _operand(evaluator, reads + 1)
    scale(losses, further, 1.0, count)
    scale(slopes, _operand(evaluator, reads + 2), 1.0, count)
    divide_scaled(evaluator.operands, losses, slopes, -1.0, count)
    add_scaled(evaluator.operands, evaluator.operands, evaluator.values, 1.0, count)
    _apply(evaluator, function)
    for row in range(count):
        error += losses[row] * roots[row] * roots[row] if losses[row] >= 0.0 else math.inf
    least = _LEAST_LOSS * error / count
    for row in range(count):
        share = further[row] / losses[row]
        degree = 1.0 + 4.0 * share if share < 0.2 else 2.0
        spread = math.sqrt(2.0 * degree * (max(losses[row], least * (2.0 - degree)) + 1e-300))
        evaluator.adjoints[row] = roots[row] * abs(slopes[row]) / spread
        slopes[row] = -math.copysign(0.5 * spread * roots[row], slopes[row]) * (slopes[row] != 0.0)
    evaluator.work += 4 * count
    return error
