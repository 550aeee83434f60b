"""A set of cases, ready to score on: its columns, and what `scoring` says about each case."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import Error, Fault
from ..memory.columns import Column
from ..memory.table import Table
from ..native.evaluate import evaluate
from ..syntax.diagnostics import error
from ..syntax.names import Names
from ..syntax.source import Span
from ..typed.expressions import Expression, Variable
from ..typed.problem import CheckedProblem, Limits, Measure
from ..types import FLOAT
from .contradictions import contradictions
from .tolerances import tolerance_of
from .values import labelled_column

if TYPE_CHECKING:
    from ..fitness import Fitness


@dataclass(frozen=True, eq=False, repr=False)
class Cases:
    """An immutable set of cases.

    Get one from a problem: `.cases`, `.holdout` or `.make_cases(data)`.
    """

    checked: CheckedProblem
    columns: Mapping[Variable, Column]
    """The column of each input, and then of each output."""
    count: int
    native: Table | None
    """The cases as native code reads them, or None if only a fitness function can see them."""
    limits: Limits
    tolerance: float | Column
    """The largest error that is a hit: one for all the cases, or one for each."""
    worst: Column | None = None
    """Each case's largest error, times its weight."""
    numbers: NDArray[np.intp] | None = None
    """Each case's index in the set that it was taken from, if it was taken from one."""
    fitness: Fitness | None = None
    """The Python function that scores these cases, where they have no data."""

    def __len__(self) -> int:
        return self.count

    def __repr__(self) -> str:
        return f"<{len(self):,} cases of {', '.join(self.names) or 'no inputs'}>"

    @property
    def table(self) -> Table:
        if self.native is None:
            raise Error("these cases belong to a fitness function, so they have no data to run on")
        return self.native

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.columns]

    @property
    def data(self) -> dict[str, Column]:
        """Every column by name, as `make_cases` and `pandas.DataFrame` take them."""
        return {name: self.column(name) for name in self.names}

    @cached_property
    def total_worst(self) -> float | None:
        """The error of a program that does its worst on every case, if that is known."""
        if self.worst is None:
            return None
        return math.fsum(self.worst) / (len(self) if self.checked.scoring.mean else 1)

    @cached_property
    def contradictions(self) -> NDArray[np.intp]:
        """Pairs of cases, one to a row, that have the same inputs but different outputs."""
        return contradictions(self.checked, self.columns, self.tolerance)

    def column(self, name: str) -> Column:
        """The values of an input or an output, with enum members as their names."""
        variable = Names({v.name: v for v in self.columns}).resolve(name, what="column")
        column = labelled_column(self.columns[variable], variable.declared).view()
        column.flags.writeable = False
        return column

    def take(self, indices: ArrayLike | slice) -> Cases:
        """Some of the cases, chosen as numpy chooses rows. Each keeps its weight and tolerance."""
        chosen: Any = indices if isinstance(indices, slice) else np.asarray(indices)
        try:
            rows = np.arange(len(self))[chosen]
        except IndexError as cause:
            raise Error(f"cannot take those of {len(self):,} cases: {cause}") from None
        if rows.ndim != 1 or not len(rows):
            raise Error("take needs a sequence of at least one index")
        return Cases(
            self.checked,
            {variable: column[rows] for variable, column in self.columns.items()},
            len(rows),
            None if self.native is None else self.native.take(rows),
            self.limits,
            self.tolerance[rows] if isinstance(self.tolerance, np.ndarray) else self.tolerance,
            None if self.worst is None else self.worst[rows],
            rows if self.numbers is None else self.numbers[rows],
            self.fitness,
        )

    def joined(self, other: Cases) -> Cases:
        """These cases and then the others. Each keeps its weight and tolerance."""

        def both(ours: Any, theirs: Any) -> Any:
            return np.concatenate([ours, theirs]) if isinstance(ours, np.ndarray) else ours

        return Cases(
            self.checked,
            {each: both(column, other.columns[each]) for each, column in self.columns.items()},
            len(self) + len(other),
            self.table.joined(other.table),
            self.limits,
            both(self.tolerance, other.tolerance),
            both(self.worst, other.worst),
        )


def complete(
    checked: CheckedProblem, given: Mapping[Variable, Column], count: int, limits: Limits
) -> Cases:
    """Compute the outputs that were not given, and then all that `scoring` declares.

    Cases whose weight is 0 are left out.
    """
    columns = {variable: given[variable] for variable in checked.inputs}
    scoring = checked.scoring

    def compute(expression: Expression, what: str, span: Span | None) -> Column:
        try:
            return evaluate(expression, columns, count, limits, states=checked.states)
        except Fault as fault:
            raise error(f"computing {what}: {fault}", span) from None

    def setting(
        expression: Expression | None, key: str, wanted: str, valid: Callable[[Column], Column]
    ) -> Column | None:
        if expression is None:
            return None
        column = compute(expression, key, scoring.span)
        _require(valid(column), column, f"{key} must be {wanted}", scoring.span)
        return column

    for output in checked.outputs:
        variable = output.variable
        if variable in given or output.expression is None:
            columns[variable] = given[variable]
        else:
            columns[variable] = compute(output.expression, variable.name, output.span)
        if variable.type == FLOAT and scoring.measure is not Measure.CUSTOM:
            target = columns[variable]
            _require(np.isfinite(target), target, f"{variable.name} must be finite", output.span)

    least, signed = (-math.inf, "a number") if scoring.open_ended else (0.0, "0 or more")
    weights = setting(scoring.weight, ":weight", "0 or more", lambda c: np.isfinite(c) & (c >= 0))
    if weights is not None and not weights.all():
        if not (count := int(np.count_nonzero(kept := weights > 0))):
            raise error("every case has a :weight of 0", scoring.span)
        columns, weights = {v: column[kept] for v, column in columns.items()}, weights[kept]
    worst = setting(scoring.worst, ":worst", signed, lambda c: np.isfinite(c) & (c >= least))
    fault_errors = setting(scoring.fault, ":fault", signed, lambda c: c >= least)
    tolerance = tolerance_of(checked, columns)
    table = Table(
        checked,
        columns,
        count,
        limits,
        tolerance=tolerance,
        weights=weights,
        fault_errors=worst if fault_errors is None else fault_errors,
    )
    weighted = worst if worst is None or weights is None else worst * weights
    return Cases(checked, columns, count, table, limits, tolerance, weighted)


def _require(valid: Column, column: Column, rule: str, span: Span | None) -> None:
    if not valid.all():
        case = int(valid.argmin())
        raise error(f"{rule}, but is {column[case]} in case {case}", span)
