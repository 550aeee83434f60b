"""Turning the errors of cases into a candidate's score, in the same order for every shape."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable

import numpy as np

from ..abi import LANES, SEGMENT, WORD_BITS
from ..emit.code import Var
from ..emit.values import F64, I8, I64, PTR, Operand, Val, lanes_of
from ..errors import Cause
from .job import Job
from .request import Request
from .scratch import Regions

TALLY = np.dtype([("sums", np.float64, LANES), ("total", np.float64)])
"""Case i of a segment is added to sum i mod LANES. `total` holds the finished segments."""

_SUMS = lanes_of(F64, LANES)
_ALL = 2**LANES - 1


def tally_regions(candidates: int, cases: int) -> Regions:
    return {
        "tallies": lambda _: candidates * TALLY.itemsize,
        "case_errors": lambda _: cases * 8,
        "case_misses": lambda _: cases // 8,
    }


class Tally:
    """The running score of candidate `index`, kept in the scratch at `place`."""

    def __init__(self, job: Job, request: Request, index: Val, place: Operand = 0) -> None:
        assert job.scoring is not None
        self.job, self.scoring = job, job.scoring
        self.code, self.request, self.index = request.code, request, index
        self.candidate = request.candidate(index)
        self.state = request.scratch.record("tallies", TALLY).at(place)
        self.sums = Var(self.state.field("sums").address, _SUMS)

    def begin(self) -> None:
        self.sums.value = self.state["total"] = 0.0
        for name in ("hits", "faults", "cause", "abandoned", "work", "unreached"):
            self.candidate[name] = 0

    def add(
        self,
        start: Val,
        count: Val,
        errors_at: Callable[[Val], Val],
        credits_at: Callable[[Val], Val],
        cause_at: Callable[[Val], Val] | None = None,
    ) -> None:
        """Add `count` cases. `errors_at(i)` gives LANES errors, any of which may be a fault.

        `credits_at(i)` gives what their nearness takes off those, if the request asks for it.
        """
        code, request = self.code, self.request
        columns = request.padded_columns(start, count).at(len(self.job.columns), PTR)
        weights, tolerances, fault_errors = (columns.item(k, PTR).at(start, F64) for k in range(3))
        errors, misses = map(request.scratch.pointer, ("case_errors", "case_misses"))
        least = -sys.float_info.max if self.scoring.open_ended else 0.0
        tolerance = request.table["tolerance"].spread(LANES)
        positions = code.table(np.arange(LANES)).load(lanes_of(I64, LANES))
        sums, hits = code.variable(self.sums.value), code.variable(0)

        with code.count(0, count, LANES, at_least_once=True) as i:
            error = errors_at(i)
            sound = (error >= least) & (error < math.inf)
            present = code.constant(_ALL) >> (i + LANES - count).max(0)
            counted = sound.mask() & present
            charged = code.variable(error)
            with code.when(counted.ne(_ALL)):
                self._count_faults(present & ~counted, i, cause_at)
                replaced = sound.select(error, fault_errors.at(i, F64).load(_SUMS))
                charged.value = (positions < (count - i).spread(LANES)).select(replaced, 0.0)
            if self.scoring.open_ended:
                hit = code.constant(0)
            else:
                if self.scoring.tolerance is None:
                    tolerance = tolerances.at(i, F64).load(_SUMS)
                hit = (error <= tolerance).mask() & counted
            hits.value += hit.intrinsic("ctpop")
            misses.at(i >> 3).store((present & ~hit).to(I8))
            errors.at(i, F64).store(charged.value)
            if self.job.graded:
                with code.when(request.wants_nearness):
                    credits = sound.select(credits_at(i), 0.0)
                    errors.at(i, F64).store(charged.value - credits)
            if self.scoring.weight:
                charged.value *= weights.at(i, F64).load(_SUMS)
            sums.value += charged.value

        self.sums.value = sums.value
        self._end_block(start, count, hits.value)

    def add_mismatches(self, start: Val, count: Val, actual: Val, expected: Val) -> None:
        """Add cases whose error is 0 or 1, by comparing two runs of packed bits."""
        code, misses = self.code, self.request.scratch.pointer("case_misses")

        def compare(word: Val, width: int = 1, present: Operand = -1) -> Val:
            words = lanes_of(I64, width)
            left, right = (run.at(word, I64).load(words) for run in (actual, expected))
            misses.at(word, I64).store(different := (left ^ right) & present)
            return different.intrinsic("ctpop")

        in_lanes, wrong = (count >> 6) & -LANES, code.variable(0)
        with code.when(in_lanes > 0):
            counts = code.variable(code.zero(lanes_of(I64, LANES)))
            with code.count(0, in_lanes, LANES, at_least_once=True) as word:
                counts.value += compare(word, LANES)
            wrong.value = _across(counts.value)
        with code.count(in_lanes, count.divided_up(WORD_BITS)) as word:
            absent = (WORD_BITS * word + WORD_BITS - count).max(0)
            wrong.value += compare(word, 1, code.constant(-1) >> absent)
        self.state["total"] += wrong.value.to(F64)  # whole numbers add exactly, in any order
        self._end_block(start, count, count - wrong.value)

    def abandon_if_hopeless(self, next_case: Val) -> None:
        """Abandon a candidate whose error has passed the bound, unless errors may be negative."""
        if not self.scoring.open_ended:
            unfinished = next_case < self.request["below"]
            with self.code.when(unfinished & (self.request["bound"] < math.inf)):
                self.candidate["abandoned"] = (self._error() > self.request["bound"]).to(I64)

    def finish(self) -> None:
        error = self._error()
        error = (abs(error) < math.inf).select(error, math.inf)
        abandoned = (error > self.request["bound"]) | self.candidate["abandoned"].ne(0)
        self.candidate["error"] = abandoned.select(math.inf, error)
        self.candidate["abandoned"] = abandoned.to(I64)

    def _count_faults(
        self, faulted: Val, offset: Val, cause_at: Callable[[Val], Val] | None
    ) -> None:
        with self.code.when(faulted.ne(0) & self.candidate["faults"].eq(0)):
            first = ((faulted & -faulted) - 1).intrinsic("ctpop")  # the lowest bit that is set
            cause = cause_at(offset + first) if cause_at else self.code.constant(0)
            self.candidate["cause"] = cause.eq(0).select(Cause.ERROR, cause)
        self.candidate["faults"] += faulted.intrinsic("ctpop")

    def _end_block(self, start: Val, count: Val, hits: Val) -> None:
        code, request, cases = self.code, self.request, self.request.table["count"]
        self.candidate["hits"] += hits
        with code.when(((start + count) & (SEGMENT - 1)).eq(0), likely=False):
            self.state["total"] = self._total()
            self.sums.value = 0.0
        with code.when(request["errors"].ne(0)):
            row = request.pointer("errors").at(self.index * cases + start, F64)
            code.copy(row, request.scratch.pointer("case_errors"), count * 8)
        with code.when(request["misses"].ne(0)):
            row = request.pointer("misses").at(self.index * cases.divided_up(WORD_BITS), I64)
            with code.when((start & 63).eq(0)):  # the last word may be only partly filled
                row.at((start + count - 1) >> 6, I64).store(code.constant(0))
            place, misses = row.at(start >> 3), request.scratch.pointer("case_misses")
            code.copy(place, misses, count.divided_up(8))

    def _total(self) -> Val:
        return self.state["total"] + _across(self.sums.value)

    def _error(self) -> Val:
        request = self.request
        if not self.scoring.mean:
            return self._total()
        whole = (request["below"] - request["first"]).eq(request.table["count"])
        return self._total() / whole.select(request.table["divisor"], 1.0)


def _across(lanes: Val) -> Val:
    """The sum of the lanes, by halves."""
    sums = [lanes.lane(lane) for lane in range(lanes.width)]
    while (half := len(sums) // 2) > 0:
        sums = [low + high for low, high in zip(sums[:half], sums[half:], strict=True)]
    return sums[0]
