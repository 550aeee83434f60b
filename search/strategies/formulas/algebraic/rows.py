"""The cases as columns of Floats, and points between them at which a formula must behave."""

from __future__ import annotations

import math
from collections.abc import Iterable
from decimal import Decimal
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sexpr.abi import LANES, OPCODE, VALUE
from sexpr.cases.sources import permutation
from sexpr.typed.expressions import Read
from sexpr.types import FLOAT

from ....jit import Floats, Ints, Struct, kernel
from ....jit.columns import log_magnitude
from .operators import Operators

if TYPE_CHECKING:
    from sexpr import Cases, Problem

Reals: TypeAlias = NDArray[np.float64]

POSITIVE, NOT_NEGATIVE, SIGNED = range(3)
BETWEEN, IN_THE_BOX = 512, 256
"""How many probes lie between two cases, and how many anywhere in the inputs' ranges."""
_ROUNDING = 1e-14
"""The share of a target that may be rounding error."""
_CANCELLATION = 1e4
"""An exact formula's subtractions may raise the error of rounding this many times."""
_MARGIN = 0.02


class Points(Struct):
    """The value of each leaf at some points. Copies of the first pad them to a whole run."""

    is_state = False

    count: int
    stride: int
    leaves: Floats
    logs: Floats
    """The logarithms of the leaves' magnitudes."""

    def __init__(self, columns: dict[int, Reals], leaves: int, count: int) -> None:
        """The leaves that have no column must not be used."""
        stride = -(-count // LANES) * LANES
        self.table, logs = np.zeros((leaves, stride)), np.zeros((leaves, stride))
        for leaf, column in columns.items():
            self.table[leaf] = _padded(column, stride, column[0])
            _logarithms(logs[leaf], self.table[leaf], stride)
        super().__init__(count=count, stride=stride, leaves=self.table.ravel(), logs=logs.ravel())


class Rows(Points):
    """Some cases, in a random order, so that the first few are a fair sample."""

    signs: Ints
    """Whether each leaf is POSITIVE, NOT_NEGATIVE or SIGNED."""
    targets: Floats
    has_targets: bool
    """Whether the error is 0 where a formula gives the target, so that its logarithm is a guide."""
    roots: Floats
    """The square root of each row's weight, scaled so that errors neither vanish nor overflow."""
    ratio_roots: Floats
    """The same for errors in the logarithm, in which small targets count for less."""
    reads: Floats
    """The columns that the error form reads."""
    unit: float
    """A typical magnitude of the targets."""
    floor: float
    """An error that could come from rounding alone, and so is no better than one a little above."""
    exact: float
    """An error that shows a formula to be exact."""

    def __init__(
        self,
        problem: Problem,
        cases: Cases,
        operators: Operators,
        used: Iterable[int] | None = None,
    ) -> None:
        """Given the leaves that are `used`, it holds only those, and keeps the cases' order."""
        weights = cases.table.weights if problem.checked.scoring.weight else np.ones(len(cases))
        order = permutation(len(cases), 0) if used is None else np.arange(len(cases))
        order = order[weights[order] > 0] if weights.any() else order
        count, leaves = len(order), range(operators.leaf_count)
        wanted = leaves if used is None else used
        columns = {k: _leaf(problem, cases, operators.leaves[k])[order] for k in wanted}
        super().__init__(columns, len(leaves), count)
        least = np.array([columns[k].min() if k in columns else 1.0 for k in leaves])
        self.signs = np.where(least > 0, POSITIVE, np.where(least == 0, NOT_NEGATIVE, SIGNED))

        def column(values: NDArray[np.generic]) -> Reals:
            return _padded(values[order], self.stride, values[order[0]])

        reads = [column(cases.columns[each]) for each in operators.loss.reads]
        self.reads = np.concatenate([np.zeros(0), *reads])
        outputs = [each.variable for each in problem.checked.outputs]
        targets = self.targets = column(cases.columns[outputs[0]])
        roots = np.sqrt(_padded(weights[order] / (weights.max() or 1.0), self.stride, 0.0))
        self._scale(operators, targets, roots, reads)

    def _scale(
        self, operators: Operators, targets: Reals, roots: Reals, reads: list[Reals]
    ) -> None:
        def losses(values: Reals) -> Reals:
            return np.array(operators.derivatives(operators.function_count, values, *reads)[0])

        sizes = np.abs(targets)
        largest = float(sizes.max()) or 1.0
        self.unit = float(sizes.sum()) / len(sizes) or 1.0
        self.has_targets = operators.is_squared or not losses(targets).any()
        self.ratio_roots = (
            roots * np.minimum(sizes, np.quantile(sizes, 0.7, method="lower")) / largest
        )
        blur = np.maximum(_ROUNDING * sizes, _last_places(targets) / math.sqrt(2 * self.count))
        if operators.is_squared:
            self.roots, floors = roots / largest, np.square(roots * blur / largest)
        else:
            floors = (
                losses(targets + blur) if self.has_targets else _ROUNDING**2 * losses(0 * sizes)
            )
            self.roots, floors = roots, np.nan_to_num(roots * roots * floors, posinf=0.0)
        self.floor = max(float(floors.sum()), 1e-300)
        self.exact = self.floor * max(_CANCELLATION, 2.0 * self.count)


class Probes(Points):
    """Points on the lines between cases, and then at corners of their box, or in or near it."""

    low: float
    high: float
    """The least and the greatest of the targets."""

    def __init__(self, rows: Rows) -> None:
        table, count = rows.table[:, : rows.count], BETWEEN + IN_THE_BOX
        ends = [permutation(BETWEEN, seed) * rows.count // BETWEEN for seed in (1, 2)]
        along, columns = (np.arange(BETWEEN) + 0.5) / BETWEEN, {}
        is_corner = np.arange(IN_THE_BOX) % 2 == 0
        for leaf, values in enumerate(table):
            low, high = values.min(), values.max()
            shares = (permutation(IN_THE_BOX, 3 + leaf) + 0.5) / IN_THE_BOX
            shares[is_corner] = shares[is_corner] > 0.5
            if np.isin(values, (low, high)).all():  # as for a truth, nothing lies between
                columns[leaf] = np.append(values[ends[0]], np.where(shares > 0.5, high, low))
                continue
            margin = np.where(is_corner, 0.0, _MARGIN * (high - low))
            low -= np.minimum(margin, 0.1 * low) if low >= 0 else margin
            high += np.minimum(margin, -0.1 * high) if high <= 0 else margin
            between = values[ends[0]] * along + values[ends[1]] * (1 - along)
            columns[leaf] = np.append(between, low * (1 - shares) + high * shares)
        super().__init__(columns, len(table), count)
        targets = np.asarray(rows.targets)
        self.low, self.high = (
            (targets.min(), targets.max()) if rows.has_targets else (-1e300, 1e300)
        )


def logarithms(values: Reals) -> Reals:
    """Of the magnitudes in an array whose size is a multiple of LANES."""
    logs = np.empty(values.shape)
    _logarithms(logs.ravel(), values.ravel(), values.size)
    return logs


@kernel
def _logarithms(logs: Floats, values: Floats, count: int) -> None:
    log_magnitude(logs, values, count)


def _padded(column: NDArray[np.generic], count: int, filler: object) -> Reals:
    padded = np.full(count, filler, np.float64)
    padded[: len(column)] = column
    return padded


def _leaf(problem: Problem, cases: Cases, opcode: int) -> Reals:
    body = problem.vocabulary.symbols[opcode].function.body
    if isinstance(body, Read) and body.type == FLOAT:
        return cases.columns[body.variable]
    program = np.array([opcode], OPCODE), np.zeros(1, VALUE)
    return problem.scorer.outputs(*program, cases.columns, len(cases))[0]


def _last_places(targets: Reals) -> Reals:
    """The worth of each target's last digit, if they were written with a fixed number of digits."""
    written = [Decimal(repr(each)).normalize() for each in targets[:64].tolist() if each]
    shapes = [each.as_tuple() for each in written if each.is_finite()]
    if not shapes:
        return np.zeros(len(targets))
    finest = min(min(int(shape.exponent) for shape in shapes), 0)
    digits = max(len(shape.digits) for shape in shapes)
    relative = float(f"3e-{digits}") if digits > 2 else 0.0
    return np.maximum(float(f"1e{finest}"), relative * np.abs(targets))
