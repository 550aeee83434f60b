"""Cases laid out for generated code."""

from __future__ import annotations

import copy
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..abi import BLOCK, LANES, TABLE, WORD_BITS
from ..typed.expressions import Variable
from ..typed.problem import CheckedProblem, Limits
from .addresses import address_of
from .columns import Column, Image


class Columns:
    """Some columns and the limits to run them under. Plain columns are not copied."""

    def __init__(
        self,
        variables: Sequence[Variable],
        columns: Mapping[Variable, Column],
        count: int,
        limits: Limits,
        *,
        seed: int = 0,
    ) -> None:
        self.count, self.limits = count, limits
        self.image = Image()
        self.arrays = [self.image.encode(columns[each], each.type) for each in variables]
        self.settings: dict[str, float] = {"seed": (seed + 2**63) % 2**64 - 2**63}  # as an int64
        self._records: dict[bool, tuple[int, list[NDArray[Any]]]] = {}

    def address(self, *, packed: bool) -> int:
        """The address of the TABLE, which with `packed` also has its Bool columns as bits."""
        if packed not in self._records:
            self._records.setdefault(packed, self._lay_out(packed))  # the first thread's stays
        return self._records[packed][0]

    def _lay_out(self, packed: bool) -> tuple[int, list[NDArray[Any]]]:
        if any(array.shape != (self.count,) for array in self.arrays):
            raise ValueError(f"every column must have {self.count} values")
        block = BLOCK * WORD_BITS if packed else BLOCK
        last_block = self.count // block * block
        # The lanes past the end repeat the last case, so that they fault only if it does.
        tails = [np.append(array[last_block:], array[-1:].repeat(LANES)) for array in self.arrays]
        bits = [_packed(array) for array in self.arrays] if packed else []
        directory = np.array(
            [
                *map(address_of, self.arrays),
                *(address_of(tail) - last_block * tail.itemsize for tail in tails),
                *map(address_of, bits),
            ],
            np.int64,
        )
        start, stride = address_of(directory), 8 * len(self.arrays)
        fields = vars(self.limits) | self.settings | {"count": self.count}
        fields |= {"columns": start, "tails": start + stride, "bits": start + 2 * stride}
        record = np.array([tuple(fields.get(name, 0) for name in TABLE.names or ())], TABLE)
        return address_of(record), [record, directory, *tails, *bits]


class Table(Columns):
    """The cases of a problem, with all that scoring them needs."""

    def __init__(
        self,
        problem: CheckedProblem,
        columns: Mapping[Variable, Column],
        count: int,
        limits: Limits,
        *,
        tolerance: ArrayLike = 0.0,
        weights: ArrayLike | None = None,
        fault_errors: ArrayLike | None = None,
    ) -> None:
        if (weights is None) != (problem.scoring.weight is None):
            raise ValueError("a table has weights exactly when its problem has :weight")
        super().__init__(problem.columns, columns, count, limits)
        faults = np.full(count, math.inf if fault_errors is None else fault_errors, np.float64)
        weights = None if weights is None else np.full(count, weights, np.float64)
        varies = problem.scoring.tolerance is None
        tolerances = np.full(count, tolerance, np.float64) if varies else None
        # Any column can hold the place of one that is never read.
        self.arrays += [faults if each is None else each for each in (weights, tolerances)]
        self.arrays.append(faults)
        self._mean = problem.scoring.mean
        self.settings["divisor"] = max(count, 1) if self._mean else 1.0
        self.settings["tolerance"] = math.nan if varies else np.asarray(tolerance).item()

    @property
    def weights(self) -> NDArray[np.float64]:
        """Each case's weight, where the problem has :weight."""
        return self.arrays[-3]

    def take(self, indices: ArrayLike) -> Table:
        """Some of these cases, in the order given."""
        return self._with([array[np.asarray(indices)] for array in self.arrays])

    def joined(self, other: Table) -> Table:
        """These cases and then the others."""
        both = self._with([*map(np.concatenate, zip(self.arrays, other.arrays, strict=True))])
        both.image = self.image.joined(other.image)
        return both

    def _with(self, arrays: list[NDArray[Any]]) -> Table:
        table = copy.copy(self)
        table.arrays, table.count, table._records = arrays, len(arrays[-1]), {}
        table.settings = self.settings | {"divisor": max(table.count, 1) if self._mean else 1.0}
        return table


def _packed(array: NDArray[Any]) -> NDArray[np.uint8]:
    bits = np.packbits(array if array.dtype == np.bool_ else np.zeros(0, bool), bitorder="little")
    return np.append(bits, np.zeros(8 * LANES, np.uint8))
