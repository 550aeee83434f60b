"""Decide what to do about missing cells.

    rows without a target or a weight   are left out
    a column that is mostly missing     is left out
    each other column, fullest first    loses its rows while four fifths of all are left,
                                        and after that is filled

Leaving rows out comes first because a filled cell is a wrong one, which can hide an exact law.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

_LEAST_SHARE_KEPT = 0.8

Rows = NDArray[np.bool_]


@dataclass
class GapPlan:
    kept: Rows
    skipped: dict[str, Rows] = field(default_factory=dict)
    """For each column whose gaps leave rows out, those that no column before it did."""
    filled: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason for each column that takes no part."""

    def skip(self, name: str, gaps: Rows) -> None:
        self.skipped[name] = gaps & self.kept
        self.kept = self.kept & ~gaps


def plan_gaps(
    gaps: Mapping[str, Rows],
    needed: Sequence[str],
    rules: Mapping[str, str],
    wanted: Collection[str],
) -> GapPlan:
    """Plan for columns with these gaps. `rules` says "skip" or "fill" where the user has chosen.

    The `needed` columns are never filled, and the `wanted` ones are never left out.
    """
    plan = GapPlan(np.ones(len(gaps[needed[0]]), bool))
    for name in needed:
        if gaps[name].any():
            plan.skip(name, gaps[name])
    total = int(plan.kept.sum())
    counts = {name: int(gaps[name][plan.kept].sum()) for name in gaps if name not in needed}
    for rank, name in enumerate(sorted(counts, key=counts.__getitem__)):
        if rank and 2 * counts[name] > total and name not in wanted:
            plan.left_out[name] = f"{counts[name]:,} of its {total:,} cells are missing"
        elif rules.get(name) == "fill":
            plan.filled.append(name)
        elif gaps[name].any():
            is_cheap = (plan.kept & ~gaps[name]).sum() >= _LEAST_SHARE_KEPT * total
            if is_cheap or len(counts) == 1 or rules.get(name) == "skip":
                plan.skip(name, gaps[name])
            else:
                plan.filled.append(name)
    return plan
