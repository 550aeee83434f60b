"""How near a Float output must come to count as a hit, where the problem does not say."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping

import numpy as np

from ..memory.columns import Column
from ..typed.expressions import Variable
from ..typed.problem import CheckedProblem
from ..types import FLOAT

HIT_SHARE = 1e-6
"""A hit is within this share of its case's scale."""
_ROUNDING = 1e-12
"""A target under this share of the median may be a zero that rounding has spoilt."""
_SAFE_TO_SQUARE = 1e-140, 1e140


def tolerance_of(checked: CheckedProblem, columns: Mapping[Variable, Column]) -> float | Column:
    """The largest error that is a hit: one for all the cases, or one for each."""
    scoring = checked.scoring
    if scoring.open_ended:
        return -math.inf
    if scoring.tolerance is not None:
        return scoring.tolerance
    targets = _float_targets(checked, columns)
    margins = np.min([_scales(target) for target in targets], axis=0) * scoring.scale * HIT_SHARE
    # Where other outputs add 1 for being wrong, that must never pass for a hit.
    most = 0.5 if len(targets) < len(checked.outputs) else sys.float_info.max
    with np.errstate(over="ignore"):
        tolerances: Column = np.minimum(margins * margins, most)
    return tolerances


def scale_for(checked: CheckedProblem, columns: Mapping[Variable, Column]) -> float:
    """What to multiply differences by, so that their squares neither vanish nor overflow."""
    if checked.scoring.tolerance is not None:
        return 1.0
    largest = max(float(np.abs(target).max()) for target in _float_targets(checked, columns))
    if largest == 0 or _SAFE_TO_SQUARE[0] <= largest <= _SAFE_TO_SQUARE[1]:
        return 1.0
    return float(f"1e{min(-int(f'{largest:e}'.partition('e')[2]), 308)}")


def _float_targets(checked: CheckedProblem, columns: Mapping[Variable, Column]) -> list[Column]:
    return [columns[each.variable] for each in checked.outputs if each.variable.type == FLOAT]


def _scales(target: Column) -> Column:
    """Each case's scale: its target's magnitude, but at most the spread of all the targets.

    A target of zero takes the least scale of the others.
    """
    magnitudes = np.abs(target)
    nonzero = magnitudes[magnitudes > 0]
    if not len(nonzero):
        return magnitudes
    median = np.partition(nonzero, len(nonzero) // 2)[len(nonzero) // 2]
    least = nonzero[nonzero >= _ROUNDING * median].min()
    spread = float(np.ptp(target / 2)) * 2 or math.inf
    scales: Column = np.minimum(np.maximum(magnitudes, least), spread)
    return scales
