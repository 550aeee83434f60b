"""How a search went, as arrays. Its size is bounded, however long the search."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Counts: TypeAlias = NDArray[np.int64]
Reals: TypeAlias = NDArray[np.float64]

ROWS = 1024
SPECIMENS = 500


class _Columns:
    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return all(
            np.array_equal(ours, theirs, equal_nan=True)
            if isinstance(ours, np.ndarray)
            else ours == theirs
            for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True)
        )

    def columns(self: Any) -> dict[str, NDArray[Any]]:
        """The arrays by name, as `pandas.DataFrame` takes them."""
        found = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in found.items() if isinstance(value, np.ndarray)}


@dataclass(frozen=True, eq=False)
class Census(_Columns):
    """The members of one generation, or 500 evenly spaced ones of a larger population."""

    generation: int
    hits: Counts
    size: Counts
    height: Counts


@dataclass(frozen=True, eq=False, repr=False)
class History(_Columns):
    """A row for each of up to 1,025 evenly spaced moments, of which the last is the end.

    A `best` is of the best program so far. A `mean` is over the last whole generation, or is of a
    walk's current program; it is NaN before there is one.
    """

    processed: Counts
    best_error: Reals
    best_hits: Counts
    best_size: Counts
    best_height: Counts
    mean_error: Reals
    """Of the members whose error is finite."""
    mean_hits: Reals
    mean_size: Reals
    mean_height: Reals
    mean_size_per_height: Reals
    """A lone leaf counts as of height 1."""
    generation: Counts
    """The random one is 0. It stays 0 in a strategy without generations."""
    temperature: Reals
    """0 in a strategy that does not anneal."""
    climbs: Counts
    """Those begun so far, so it rises at each restart."""
    censuses: tuple[Census, ...]
    """Up to 33 evenly spaced generations, with the first and the last."""

    def __len__(self) -> int:
        return len(self.processed)

    def __repr__(self) -> str:
        return f"<History of {len(self)} rows and {len(self.censuses)} censuses>"


def merge(histories: Sequence[History]) -> History:
    """The history of islands together: the best of their bests, and the mean of their means."""
    longest = max(histories, key=lambda history: history.processed[-1])
    marks = longest.processed[longest.processed >= max(each.processed[0] for each in histories)]
    rows = [np.searchsorted(each.processed, marks, "right") - 1 for each in histories]
    table = {
        name: np.array([getattr(h, name)[at] for h, at in zip(histories, rows, strict=True)])
        for name in longest.columns()
    }
    leaders = np.lexsort((table["best_size"], table["best_error"]), axis=0)[0]

    def together(name: str) -> NDArray[Any]:
        if name.startswith("best_"):
            return np.asarray(table[name][leaders, np.arange(len(marks))])
        whole = {"processed": np.sum, "climbs": np.sum, "generation": np.max}.get(name, _mean)
        return np.asarray(whole(table[name], axis=0))  # type: ignore[operator]

    censuses = [census for history in histories for census in history.censuses]
    return History(
        **{name: together(name) for name in table},
        censuses=tuple(_pooled(census.generation, censuses) for census in longest.censuses),
    )


def after(earlier: History, later: History) -> History:
    """The later history, with the rows of the earlier one that come before its first."""
    rows = np.flatnonzero(earlier.processed < later.processed[0])
    if not len(rows):
        return later
    joined = {
        name: np.concatenate([getattr(earlier, name)[rows], column])
        for name, column in later.columns().items()
    }
    count = len(joined["processed"])
    kept = np.linspace(0, count - 1, min(count, ROWS + 1)).round().astype(int)
    columns = {name: column[kept] for name, column in joined.items()}
    return History(**columns, censuses=later.censuses or earlier.censuses)


def _mean(values: Reals, axis: int) -> Reals:
    """Of those that are finite, if any are."""
    finite = np.isfinite(values)
    shares = np.where(finite, values, 0.0) / np.maximum(finite.sum(axis), 1)
    means: Reals = np.where(finite.any(axis), shares.sum(axis), np.fmax.reduce(values, axis))
    return means


def _pooled(generation: int, censuses: Sequence[Census]) -> Census:
    alike = [list(each.columns().values()) for each in censuses if each.generation == generation]
    members = np.concatenate(alike, axis=1)
    count = min(members.shape[1], SPECIMENS)
    return Census(generation, *members[:, np.arange(count) * members.shape[1] // count])
