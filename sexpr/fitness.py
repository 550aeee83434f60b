"""Scoring by a Python function, behind the native scorer's interface, so that any search works."""

from __future__ import annotations

import math
import reprlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .abi import CANDIDATE, OPCODE, REQUEST, VALUE, Status
from .errors import Cause, Error
from .jit.callback import Callback
from .memory.addresses import address_of, array_at
from .native.session import ENDLESS
from .score import Score

if TYPE_CHECKING:
    from .cases.cases import Cases
    from .problem import Problem
    from .programs.program import Program

REPEATS = 30
"""How many more times a solution must pass, by default.

A program that passes half of its episodes by luck then seems solved once in two billion.
"""


@dataclass(frozen=True)
class Fitness:
    function: Callable[[Program], ArrayLike]
    count: int
    """How many errors the function gives."""
    tolerance: float | None
    """The largest error that is a hit, or None for an open-ended objective."""
    repeats: int
    """How many more times a solution must pass, before a search believes it."""

    def score(self, program: Program, cases: Cases) -> Score:
        returned = self.function(program)
        try:
            errors = np.atleast_1d(returned)
        except ValueError:  # it is ragged
            errors = np.empty(0)
        if errors.dtype.kind not in "biuf" or errors.shape != (self.count,):
            wanted = "one number" if self.count == 1 else f"{self.count} numbers"
            raise Error(
                f"the fitness function returned {reprlib.repr(returned)}, not {wanted}; "
                "with_fitness(function, cases=N, holdout_cases=N) says how many errors it gives"
            )
        errors = (errors if cases.numbers is None else errors[cases.numbers]).astype(np.float64)
        faulted = ~np.isfinite(errors)
        if self.tolerance is not None and (errors < 0).any():
            raise Error(
                f"the fitness function returned the negative error {errors.min()}; "
                "with_fitness(function, tolerance=None) allows that"
            )
        errors[faulted] = math.inf
        faults, hits = int(faulted.sum()), int((errors <= cases.tolerance).sum())
        cause = Cause.ERROR if faults else None
        # Added in order, since `sum` rounds differently from one Python to the next.
        return Score(float(errors.cumsum()[-1]), hits, len(errors), faults, cause, errors)


class FitnessSession:
    """A `Session` for a fitness function: `function` is the address of `int64 score(Request *)`."""

    def __init__(self, problem: Problem, fitness: Fitness, cases: Cases) -> None:
        self.cancel = np.zeros(1, np.int64)
        self.request = np.zeros(1, REQUEST)
        self.request["bound"] = math.inf
        self.request["work_left"] = ENDLESS
        self.request["cancel"] = address_of(self.cancel)
        self._problem, self._fitness, self._cases = problem, fitness, cases
        self._callback = Callback(self._score)
        self.function = self._callback.address

    def check(self, status: int) -> None:
        self._callback.raise_failure()

    def _score(self, address: int) -> Status:
        request = array_at(address, REQUEST, 1)[0]
        if request["outputs"]:
            raise Error("a fitness function gives errors, but this search needs outputs")
        began = time.monotonic_ns()
        candidates = array_at(request["candidates"], CANDIDATE, request["count"])
        for row, candidate in enumerate(candidates):
            if request["cancel"] and array_at(request["cancel"], np.int64, 1)[0]:
                return Status.CANCELLED
            score = self._fitness.score(self._program(request, candidate), self._cases)
            abandoned = score.error > request["bound"]
            candidate["error"] = math.inf if abandoned else score.error
            candidate["hits"], candidate["faults"] = score.hits, score.faults
            candidate["cause"], candidate["abandoned"] = score.cause or 0, abandoned
            self._write_cases(request, row, score.errors)
        # The host's work is too dear to throw away, so `work_left` never cancels it.
        request["work_left"] -= time.monotonic_ns() - began
        return Status.DONE

    def _program(self, request: Any, candidate: Any) -> Program:
        start, end = candidate["start"], candidate["start"] + candidate["size"]
        ops, values = array_at(request["ops"], OPCODE, end), array_at(request["values"], VALUE, end)
        return self._problem.program(ops[start:], values[start:])

    def _write_cases(self, request: Any, row: int, errors: NDArray[np.float64]) -> None:
        """Fill one candidate's row of each table of cases that the request asks for."""
        if request["errors"]:
            array_at(request["errors"] + row * errors.nbytes, np.float64, len(errors))[:] = errors
        if request["misses"]:
            bits = np.packbits(errors > self._cases.tolerance, bitorder="little")
            row_bytes = 8 * math.ceil(len(errors) / 64)
            misses = array_at(request["misses"] + row * row_bytes, np.uint8, row_bytes)
            misses[: len(bits)], misses[len(bits) :] = bits, 0
