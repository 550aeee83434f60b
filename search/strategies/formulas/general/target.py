"""What a program should give on each sampled case, and how much each case weighs."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from sexpr.typed.problem import Measure
from sexpr.types import FLOAT, erase

from ....engine.sample import Sample, case_at
from ....jit import Floats, Struct, kernel

if TYPE_CHECKING:
    from sexpr import Problem


class _Table(Struct):
    is_state = False

    values: Floats
    weights: Floats


class Target(Struct):
    """What a program should give on the sample."""

    is_known: bool
    """Whether the error is the squared difference from one Float, so that outputs can be fitted."""
    cases: int
    values: Floats
    roots: Floats
    """The square root of each case's weight."""
    scale: float
    """What the error multiplies each difference by."""
    divisor: float
    """What the sum of the weighted errors is divided by."""
    is_mean: bool
    negligible: float
    """A root mean square error that no one would notice."""
    whole: _Table

    def __init__(self, problem: Problem, sample: Sample) -> None:
        checked, cases = problem.checked, problem.cases
        if sample.capacity > sample.drawn and problem.fresh_cases:
            cases = cases.joined(problem.fresh_cases)
        values = weights = np.ones(len(cases))
        if is_squared := checked.scoring.measure is Measure.SQUARED and not problem.fitness:
            values = np.ascontiguousarray(cases.columns[checked.outputs[0].variable], np.float64)
        if checked.scoring.weight and not problem.fitness:
            weights = cases.table.weights
        result = checked.vocabulary.sorts[checked.vocabulary.branches[-1].sort]
        least_margin = math.sqrt(max(np.min(cases.tolerance), 0.0)) / checked.scoring.scale
        super().__init__(
            scale=checked.scoring.scale,
            is_known=is_squared and erase(result.type) == FLOAT,
            cases=sample.count,
            values=np.zeros(sample.capacity),
            roots=np.zeros(sample.capacity),
            is_mean=checked.scoring.mean,
            negligible=min(1e-9 * np.abs(values).max(), 1e-3 * least_margin),
            whole=_Table(values=values, weights=weights),
        )


@kernel
def aim(target: Target, sample: Sample) -> None:
    target.divisor = sample.count if target.is_mean else 1.0
    target.cases = sample.count
    for place in range(target.cases):
        case = case_at(sample, place)
        target.values[place] = target.whole.values[case]
        target.roots[place] = math.sqrt(target.whole.weights[case])
