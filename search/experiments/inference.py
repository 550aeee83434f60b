"""Estimates with confidence intervals, significance tests and Koza's computational effort."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import scipy  # its subpackages, which are slow to import, load on first use

CONFIDENCE = 0.95
SIGNIFICANCE = 0.05
_KOZA_CERTAINTY = 0.99


class Estimate(NamedTuple):
    """The mean of `samples` values, and its 95% interval. One value has no deviation."""

    mean: float
    samples: int
    deviation: float | None = None
    low: float | None = None
    high: float | None = None


def estimate_mean(values: Sequence[float]) -> Estimate:
    """Estimate a mean, with Student's t interval."""
    count = len(values)
    if count == 1:
        return Estimate(float(values[0]), count)
    # Exact arithmetic, since a bad program's error can be so large that its square overflows.
    mean, deviation = float(statistics.mean(values)), statistics.stdev(values)
    margin = float(scipy.stats.t.isf((1 - CONFIDENCE) / 2, count - 1)) * (
        deviation / math.sqrt(count)
    )
    if math.isinf(abs(mean) + margin):
        return Estimate(mean, count, deviation)
    return Estimate(mean, count, deviation, mean - margin, mean + margin)


def estimate_rate(percentages: Sequence[float]) -> Estimate:
    """Estimate a rate from values that are 0 or 100, with Wilson's interval."""
    rate = estimate_mean(percentages)
    low, high = wilson(_successes(rate), rate.samples)
    return rate._replace(low=100 * low, high=100 * high)


def wilson(successes: int, runs: int) -> tuple[float, float]:
    """Wilson's interval for a rate, which is sound at both ends."""
    low, high = scipy.stats.binomtest(successes, runs).proportion_ci(CONFIDENCE, method="wilson")
    return float(low), float(high)


def ratio_sample(pairs: Sequence[tuple[float, float]]) -> list[float]:
    """Values whose mean is the ratio of the pairs' totals, with that ratio's standard error.

    This is the delta method's linearisation. There are none if the denominators are all 0.
    """
    total = sum(below for _, below in pairs)
    if not total:
        return []
    ratio = sum(above for above, _ in pairs) / total
    return [ratio + (above - ratio * below) * len(pairs) / total for above, below in pairs]


def fisher_test(first: Estimate, second: Estimate) -> float:
    """The two-sided p-value of Fisher's exact test on two rates."""
    table = [[_successes(rate), rate.samples - _successes(rate)] for rate in (first, second)]
    return float(scipy.stats.fisher_exact(table).pvalue)


def t_test(first: Estimate, second: Estimate) -> float | None:
    """The two-sided p-value of Welch's t-test, or None where a sample is too small for it."""
    if first.deviation is None or second.deviation is None:
        return None
    scale = max(first.deviation, second.deviation)
    if scale == 0:
        return float(first.mean == second.mean)
    test = scipy.stats.ttest_ind_from_stats(
        *(first.mean / scale, first.deviation / scale, first.samples),
        *(second.mean / scale, second.deviation / scale, second.samples),
        equal_var=False,
    )
    return float(test.pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values corrected for being tested together, by Holm's step-down method."""
    corrected = [0.0] * len(p_values)
    highest = 0.0
    for rank, k in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[k])
        corrected[k] = min(1.0, highest)
    return corrected


def computational_effort(solved_at: Sequence[int], runs: int) -> int | None:
    """The fewest candidates that solve with 99% certainty, restarting at the best moment.

    Koza, *Genetic Programming* (1992), with a cut-off at any candidate and not only at the end of
    a generation. `solved_at` has the candidates that each successful run processed.
    """

    def runs_needed(rate: float) -> int:
        if rate >= _KOZA_CERTAINTY:
            return 1
        # Rounding keeps an exact quotient, such as the 2 of a 90% rate, from tipping over.
        return math.ceil(round(math.log1p(-_KOZA_CERTAINTY) / math.log1p(-rate), 9))

    cut_offs = enumerate(sorted(solved_at), start=1)
    return min((cut * runs_needed(solved / runs) for solved, cut in cut_offs), default=None)


def _successes(rate: Estimate) -> int:
    return round(rate.mean * rate.samples / 100)
