"""How well a fitted program does, in the measures that analysts know."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from sexpr.types import FLOAT

if TYPE_CHECKING:
    from sexpr import Cases, Program


@np.errstate(all="ignore")
def quality(program: Program, cases: Cases) -> tuple[Literal["r2", "accuracy"], float]:
    """The share of the variance that is explained, or of the classes that are right.

    Each case counts by its weight, whatever the loss.
    """
    problem = program.problem
    output = problem.checked.outputs[0].variable
    target = cases.columns[output]
    found = problem.scorer.outputs(program.ops, program.values, cases.columns, len(cases))[0]
    weights = cases.table.weights if problem.checked.scoring.weight else None
    if output.type != FLOAT:
        return "accuracy", float(np.average(found == target, weights=weights))
    if target.min() == target.max():
        return "r2", float(np.allclose(found, target, rtol=1e-6, atol=0))
    unit = np.abs(target).max()  # lest squares vanish or overflow
    found, target = found / unit, target / unit
    variance = np.average((target - np.average(target, weights=weights)) ** 2, weights=weights)
    return "r2", float(1 - np.average((found - target) ** 2, weights=weights) / variance)
