"""The rows that an estimator searches on, in an order that does not depend on the caller's."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

_MOST_REPEATS = 10


class Sample(NamedTuple):
    rows: NDArray[np.float64]
    targets: NDArray[Any]
    weights: NDArray[np.float64] | None
    """Weights with a mean of 1, or None if all the rows count alike."""

    @classmethod
    def of(
        cls, rows: NDArray[np.float64], targets: NDArray[Any], given: ArrayLike | None
    ) -> Sample:
        """Leave out rows of no weight. Small whole weights are repeats, as in scikit-learn."""
        order = np.argsort(_hashes(rows, targets), kind="stable")
        if given is None:
            return cls(rows[order], targets[order], None)
        weights = _checked(given, len(rows))[order]
        if (weights == np.floor(weights)).all() and weights.mean() <= _MOST_REPEATS:
            order = np.repeat(order, weights.astype(np.intp))
            return cls(rows[order], targets[order], None)
        order, weights = order[weights > 0], weights[weights > 0] / weights.max()
        is_even = weights.min() == 1
        return cls(rows[order], targets[order], None if is_even else weights / weights.mean())


def _checked(given: ArrayLike, count: int) -> NDArray[np.float64]:
    weights = np.asarray(given, np.float64)
    if weights.shape not in ((), (count,)):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {count:,} rows")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("each sample_weight must be a finite number, 0 or more")
    if not weights.any():
        raise ValueError("sample_weight must have at least one weight that is not zero")
    return np.broadcast_to(weights, count)


def _hashes(rows: NDArray[np.float64], targets: NDArray[Any]) -> NDArray[np.uint64]:
    found = np.zeros(len(rows), np.uint64)
    for column in (*rows.T, targets.astype(np.float64)):
        found ^= column.view(np.uint64)
        found = (found ^ (found >> 31)) * 0x9E3779B97F4A7C15
    return found
