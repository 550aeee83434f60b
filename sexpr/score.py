"""How well a program does on a set of cases."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .errors import Cause

if TYPE_CHECKING:
    from .cases.cases import Cases
    from .programs.program import Program


@dataclass(frozen=True)
class Score:
    error: float
    """The weighted total over the cases, where 0 is perfect. It may be infinite."""
    hits: int
    cases: int
    faults: int
    """The number of cases that ended in a fault."""
    cause: Cause | None
    """The cause of the first fault."""
    _errors: NDArray[np.float64] | tuple[Program, Cases | None] = field(compare=False, repr=False)
    """Each case's error, or what to score again to learn them; None is the training cases."""

    @classmethod
    def of(
        cls, program: Program, cases: Cases, record: Any, errors: NDArray[np.float64] | None = None
    ) -> Score:
        """Make a score from the scorer's CANDIDATE record for this program."""
        _, _, error, hits, faults, cause, *_ = record.item()
        known = (program, cases) if errors is None else errors
        return cls(error, hits, cases.count, faults, Cause(cause) if cause else None, known)

    @property
    def solved(self) -> bool:
        return self.hits == self.cases

    @property
    def errors(self) -> NDArray[np.float64]:
        """Each case's unweighted error. Unless they were kept, asking scores the program again."""
        if isinstance(self._errors, tuple):
            program, cases = self._errors
            [again] = program.problem.score_all([program], cases, errors=True)
            object.__setattr__(self, "_errors", again.errors)
            return again.errors
        return self._errors

    def __getstate__(self) -> dict[str, object]:
        if isinstance(self._errors, tuple):
            program, cases = self._errors
            if cases is None or (program.problem.has_cases and cases is program.problem.cases):
                return vars(self) | {"_errors": (program, None)}
        return vars(self) | {"_errors": self.errors}
