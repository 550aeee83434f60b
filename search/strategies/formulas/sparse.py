"""Linear and logistic regression on ever fewer columns, and the description length of each fit.

Columns are standardised, and their coefficients share a normal prior. A fit's length is minus the
logarithm of its evidence, by Laplace's approximation (Bishop 2006, "Pattern Recognition and Machine
Learning", sections 3.5 and 4.4). That favours many columns where each tells a little, and few where
the rest are noise.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Reals: TypeAlias = NDArray[np.floating[Any]]
Truths: TypeAlias = NDArray[np.bool_]

_MOST_COLUMNS, _FEW_COLUMNS = 100, 16
"""The first fit takes up to the former. Above the latter, a quarter of them go at each step."""
_LINEAR_EFFECT, _LOGISTIC_EFFECT, _OFFSET = 1 / 3, 1.0, 5.0
"""The priors' standard deviations: in units of the noise, or of log odds."""
_WINDOW = 2.0
"""Of linear fits that are within this many nats of the shortest, the largest predicts best."""
_MOST_STEPS, _SMALL_STEP, _LARGEST_STEP = 40, 1e-3, 2.0


class Scales(NamedTuple):
    """What was taken from each column, and what it was then divided by."""

    means: Reals
    spreads: Reals


class Fit(NamedTuple):
    """It gives `offset + coefficients @ row[columns]`. The most significant column is first."""

    columns: NDArray[np.intp]
    coefficients: Reals
    offset: float
    length: float


class _Solution(NamedTuple):
    numbers: Reals
    curvature: Reals
    misfit: float
    """Minus the logarithm of the likelihood times the prior, less a constant."""


@np.errstate(all="ignore")
def standardised(table: Reals) -> tuple[Reals, Scales]:
    """A column that is constant, or whose spread is not finite, becomes 0."""
    means, spreads = table.mean(axis=0), table.std(axis=0)
    varies = (1e-12 * np.abs(means) < spreads) & (spreads < math.inf)
    return np.where(varies, (table - means) / spreads, 0.0), Scales(means, spreads)


def linear_fits(table: Reals, targets: Reals, weights: Reals, most: int) -> list[Fit]:
    """From one column up to the best number, or the `most`. The targets' weighted mean is 0."""
    solve = partial(_least_squares, targets, weights)
    fits = _eliminate(table, weights * targets, solve, _LINEAR_EFFECT)
    return _up_to_the_best(fits, table.shape[1], most, _WINDOW)


def logistic_fits(table: Reals, is_member: Truths, weights: Reals, most: int) -> list[Fit]:
    """As `linear_fits`, but each gives the log odds of a row's membership."""
    residuals = weights * (is_member - np.average(is_member, weights=weights))
    fits = _eliminate(table, residuals, partial(_newton, is_member, weights), _LOGISTIC_EFFECT)
    return _up_to_the_best(fits, table.shape[1], most, 0.0)


def _up_to_the_best(fits: Iterator[Fit], width: int, most: int, window: float) -> list[Fit]:
    """Each length gains the nats that name the best fit's columns, among `width`.

    Those matter beside other kinds of model, but would make the choice among these too sparse.
    """
    if not (allowed := [each for each in fits if len(each.columns) <= most][::-1]):
        return []
    longest = min(each.length for each in allowed) + window
    while allowed[-1].length > longest:
        allowed.pop()
    names = math.log(math.comb(width, len(allowed[-1].columns)))
    return [each._replace(length=each.length + names) for each in allowed]


def _eliminate(
    table: Reals, residuals: Reals, solve: Callable[[Reals, Reals, Reals], _Solution], effect: float
) -> Iterator[Fit]:
    """Backward elimination: fit, drop the least significant column, and so on."""
    relevance = np.abs(residuals @ table)
    columns = np.argsort(-relevance, kind="stable")[:_MOST_COLUMNS]
    columns = columns[relevance[columns] > 1e-9 * np.abs(residuals).sum()]
    numbers: Reals = np.zeros(len(columns) + 1)
    while count := len(columns):
        design = np.column_stack([np.ones(len(table)), table[:, columns]])
        precisions = np.append(_OFFSET, np.full(count, effect)) ** -2
        numbers, curvature, misfit = solve(design, precisions, numbers)
        digits = 0.5 * (np.linalg.slogdet(curvature)[1] - np.log(precisions).sum())
        wald = np.square(numbers[1:]) / np.linalg.inv(curvature).diagonal()[1:]
        order = np.argsort(-wald, kind="stable")
        yield Fit(columns[order], numbers[1:][order], numbers[0], misfit + digits)
        kept = order[: -(count // 4 if count > _FEW_COLUMNS else 1)]
        columns, numbers = columns[kept], np.append(numbers[0], numbers[1:][kept])


def _least_squares(
    targets: Reals, weights: Reals, design: Reals, precisions: Reals, _: Reals
) -> _Solution:
    curvature = (design.T * weights) @ design + np.diag(precisions)
    numbers = np.linalg.solve(curvature, (weights * targets) @ design)
    error = weights @ np.square(targets - design @ numbers) + precisions @ np.square(numbers)
    return _Solution(numbers, curvature, 0.5 * len(targets) * math.log(error / len(targets)))


def _newton(
    is_member: Truths, weights: Reals, design: Reals, precisions: Reals, numbers: Reals
) -> _Solution:
    for _ in range(_MOST_STEPS):
        chances = 0.5 + 0.5 * np.tanh(0.5 * (design @ numbers))
        curvature = (design.T * (weights * chances * (1 - chances))) @ design + np.diag(precisions)
        slope = (weights * (is_member - chances)) @ design - precisions * numbers
        step = np.linalg.solve(curvature, slope)
        size = np.abs(step).max()
        numbers = numbers + step / max(size / _LARGEST_STEP, 1.0)
        if size < _SMALL_STEP:
            break
    odds = design @ numbers
    misfit = weights @ (np.logaddexp(0.0, odds) - is_member * odds)
    return _Solution(numbers, curvature, float(misfit + 0.5 * precisions @ np.square(numbers)))
