"""A ridge regression, as a rival to the formulas that were evolved.

A formula pays for each of its terms as one choice among all possible terms. That is too dear where
many inputs each tell a little, so a weighted sum of inputs may also be described as just that.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ....engine.trial import Described
from ..sparse import linear_fits, standardised
from .operators import operators_of
from .rows import Rows
from .translating import write_line

if TYPE_CHECKING:
    from sexpr import Problem

_LEAST_ROWS, _LEAST_TERMS = 30, 3
"""With fewer, the formulas have all the lines that are worth having."""


def ridge_line(problem: Problem, rows: Rows, largest: int) -> list[Described]:
    """The shortest of up to `largest` nodes, if any. Its length is on the scale of formulas'."""
    if not operators_of(problem.checked).is_squared or rows.count < _LEAST_ROWS:
        return []
    table, (means, spreads) = standardised(rows.table[:, : rows.count].T)
    targets, roots = (np.asarray(each)[: rows.count] for each in (rows.targets, rows.roots))
    weights = np.square(roots / roots.max())
    weights /= weights.mean()
    unit = math.hypot(*roots) / math.sqrt(rows.count)  # formulas' errors are of targets times this
    middle = float(np.average(targets * unit, weights=weights))
    fits = linear_fits(table, targets * unit - middle, weights, (largest - 1) // 4)
    if len(fits) < _LEAST_TERMS:
        return []
    columns, coefficients, offset, length = fits[-1]
    slopes = [float(f"{each:.3g}") for each in coefficients / unit / spreads[columns]]
    intercept = (middle + offset) / unit - float(slopes @ means[columns])
    precision = float(np.std(targets * unit)) / unit / math.sqrt(rows.count)
    line = write_line(
        dict(zip(columns.tolist(), slopes, strict=True)), intercept, precision, problem
    )
    return [Described(length, line)]
