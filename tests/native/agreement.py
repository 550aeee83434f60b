"""Checks that everything the compiled scorer reports is what the plain evaluator says."""

import ctypes
import dataclasses
import itertools
import math

import numpy as np
import pytest

from sexpr.abi import CANDIDATE, SEGMENT, Status
from sexpr.errors import Fault
from sexpr.lower.scratch import SCRATCH
from sexpr.memory.addresses import array_at
from sexpr.memory.table import Table
from sexpr.native.scorer import Scorer
from tests import reference

EDGES = [2**power + offset for power in range(1, 12) for offset in (-1, 0, 1)]
SEGMENT_EDGES = [SEGMENT - 1, SEGMENT, SEGMENT + 1, 2 * SEGMENT + 77]
RESULTS = ["error", "hits", "faults", "cause"]


def rows_of(cases):
    columns = {variable: column.tolist() for variable, column in cases.columns.items()}
    return [{v: column[k] for v, column in columns.items()} for k in range(len(cases))]


def scorers_for(problem, widths=(1, 2, 4, 8)):
    """The problem's own scorer, and one for each width if it can run in lanes."""
    if problem.scorer.shape == "scalar":
        return [problem.scorer]
    return [problem.scorer, *(Scorer(problem.checked, width=width) for width in widths)]


def check_everything(random, problem, programs, scorers, most_cases=12):
    cases = problem.cases
    cases = cases.take(random.sample(range(len(cases)), min(most_cases, len(cases))))
    trial = Trial(problem, cases, programs, cases.limits)
    trial.check_outputs(random.sample(scorers, 1))
    trial.check_scores(scorers, range(len(cases)))
    trial.check_scores(scorers, random.choices(range(len(cases)), k=random.choice(EDGES[:24])))
    trial.check_limits_are_exact(random, scorers)
    tight = {
        name: random.randint(1, most) for name, most in _TIGHT.items() if random.random() < 0.5
    }
    Trial(problem, cases, programs, dataclasses.replace(cases.limits, **tight)).check_scores(
        scorers, range(len(cases))
    )


_TIGHT = {"loop": 5, "loops": 9, "calls": 3, "steps": 60, "memory": 30}


class Trial:
    """Some programs on some cases, with the plain evaluator's outcome for each pair."""

    def __init__(self, problem, cases, programs, limits):
        self.problem, self.cases, self.programs, self.limits = problem, cases, programs, limits
        self.checked, self.rows = problem.checked, rows_of(cases)
        self.outcomes = [
            [reference.error(self.checked, program, row, limits) for row in self.rows]
            for program in programs
        ]
        self.causes = np.array([[each.cause or 0 for each in row] for row in self.outcomes])
        scoring = self.checked.scoring
        self.weights = self._setting(scoring.weight)
        self.fault_errors = 1000.5 + np.arange(len(cases))
        errors = np.array([[each.value or 0.0 for each in row] for row in self.outcomes])
        self.errors = np.where(self.causes, self.fault_errors, errors)
        self.hits = (self.causes == 0) & (errors <= cases.tolerance)

    def _setting(self, expression):
        if expression is None:
            return None
        given = (self.checked, expression)
        return np.array(
            [reference.expression(*given, r, self.cases.limits).value for r in self.rows]
        )

    def table(self, chosen):
        return Table(
            self.checked,
            {variable: column[chosen] for variable, column in self.cases.columns.items()},
            len(chosen),
            self.limits,
            tolerance=self.cases.take(chosen).tolerance,
            weights=None if self.weights is None else self.weights[chosen],
            fault_errors=self.fault_errors[chosen],
        )

    def describe(self, index, scorer):
        return f"{self.programs[index]} in shape {scorer.shape} with {self.limits}"

    def check_scores(self, scorers, chosen):
        """Score on the chosen cases, which may repeat, in every way that a search can ask."""
        chosen = np.array(chosen)
        table, first = self.table(chosen), None
        for scorer in scorers:
            ask = Asker(scorer, table, self.programs)
            results = self._check_details(ask, chosen)
            first = results if first is None else first
            assert results == first, "the shape changed a score"
            assert ask.results() == results, "asking for no details changed a score"
            for index, result in enumerate(results):
                assert ask.results([index]) == [result], f"alone: {self.describe(index, scorer)}"
            _check_bounds(ask, results)
            _check_most_work(ask)
            if len(chosen) > SEGMENT and not self.checked.scoring.mean:
                _check_segments(ask, results, len(chosen))

    def _check_details(self, ask, chosen):
        shape = len(self.programs), len(chosen)
        errors = np.full(shape, np.nan)
        misses = np.full((shape[0], -(-shape[1] // 64)), 0xA5A5, np.uint64)
        results = ask.results(errors=errors.ctypes.data)
        assert ask.results(misses=misses.ctypes.data) == results
        missed = np.unpackbits(misses.view(np.uint8), axis=1, bitorder="little")
        for index, (total, *counts) in enumerate(results):
            where = self.describe(index, ask.scorer)
            wanted, hits = self.errors[index, chosen], self.hits[index, chosen]
            causes = [cause for cause in self.causes[index, chosen].tolist() if cause]
            np.testing.assert_array_equal(errors[index], wanted, f"{where}; faults: {causes[:9]}")
            assert counts == [hits.sum(), len(causes), [*causes, 0][0]], where
            assert np.flatnonzero(missed[index]).tolist() == np.flatnonzero(~hits).tolist(), where
            with np.errstate(all="ignore"):
                terms = wanted if self.weights is None else wanted * self.weights[chosen]
                terms = terms / (len(chosen) if self.checked.scoring.mean else 1)
                scale = abs(terms).sum()
            if scale * len(chosen) < math.inf:
                assert total == pytest.approx(math.fsum(terms), abs=1e-12 * scale), where
        return results

    def check_limits_are_exact(self, random, scorers):
        """What a case spends is just enough: one less of anything makes it fault."""
        for program, outcomes in zip(self.programs, self.outcomes, strict=True):
            case = random.randrange(len(outcomes))
            meter = outcomes[case].meter
            spent = {name: getattr(meter, name) for name in ("steps", "memory", "calls")}
            spent = {name: n for name, n in spent.items() if 1 < n <= getattr(self.limits, name)}
            enough = dataclasses.replace(self.limits, **spent)
            short = [dataclasses.replace(enough, **{name: n - 1}) for name, n in spent.items()]
            for limits in [enough, *short] if spent else []:
                trial = Trial(self.problem, self.cases.take([case]), [program], limits)
                for scorer in scorers:
                    trial._check_details(Asker(scorer, trial.table([0]), [program]), [0])

    def check_outputs(self, scorers):
        inputs = {variable: self.cases.columns[variable] for variable in self.checked.inputs}
        for index, program in enumerate(self.programs):
            limits = self.checked.limits
            wanted = [reference.outputs(self.checked, program, row, limits) for row in self.rows]
            faults = [(each.cause, case) for case, each in enumerate(wanted) if each.cause]
            for scorer in scorers:
                try:
                    columns = scorer.outputs(program.ops, program.values, inputs, len(wanted))
                except Fault as fault:
                    assert [(fault.cause, fault.case)] == faults[:1], self.describe(index, scorer)
                else:
                    found = list(map(list, zip(*(c.tolist() for c in columns), strict=True)))
                    # Text tells apart 1, 1.0 and True, and the two zeros, and equates NaNs.
                    values = [each.cause or each.value for each in wanted]
                    assert repr(found) == repr(values), self.describe(index, scorer)


class Asker:
    """Calls the scorer as a search does, reusing one session."""

    def __init__(self, scorer, table, programs):
        self.scorer = scorer
        self.sizes = np.array([program.size for program in programs])
        self.ops = np.concatenate([program.ops for program in programs])
        self.values = np.concatenate([program.values for program in programs])
        self.session = scorer.session(table, int(self.sizes.max()))
        _soil(self.session.scratch)

    def candidates(self, chosen=slice(None), **fields):
        starts = (self.sizes.cumsum() - self.sizes)[chosen]
        candidates = np.full(len(starts), 7, CANDIDATE)  # results must not depend on what was here
        candidates["start"], candidates["size"] = starts, self.sizes[chosen]
        arrays = {"ops": self.ops, "values": self.values, "candidates": candidates}
        fields |= {name: array.ctypes.data for name, array in arrays.items()}
        request = self.session.request.copy()
        for name, value in (fields | {"count": len(starts)}).items():
            request[name] = value
        assert _SCORE(self.session.function)(request.ctypes.data) == Status.DONE
        return candidates

    def results(self, chosen=slice(None), **fields):
        candidates = self.candidates(chosen, **fields)
        assert not candidates["abandoned"].any()
        return candidates[RESULTS].tolist()


_SCORE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)


def _soil(scratch):
    """Only the first two words of a region are promised, but fresh memory is mostly zeros."""
    starts = sorted(set(array_at(scratch.address, SCRATCH, 1).item()))
    for start, end in itertools.pairwise(starts):
        array_at(start, np.uint8, min(end - start, 2**16))[16:] = 0xFF


def _check_most_work(ask):
    """A limit on work abandons the candidates that pass it, and changes no other's score."""
    whole = ask.candidates().copy()
    for most in {int(whole["work"].max()), int(whole["work"].mean()) // 3} - {0}:
        for found, free in zip(ask.candidates(most_work=most), whole, strict=True):
            assert found["abandoned"] or (found == free and free["work"] <= most)


def _check_bounds(ask, results):
    """A candidate is abandoned exactly when its error is above the bound."""
    totals = sorted(result[0] for result in results)
    for total in {totals[0], totals[len(totals) // 2], totals[-1]}:
        for bound in (total, math.nextafter(total, -math.inf)):
            for found, result in zip(ask.candidates(bound=bound), results, strict=True):
                assert found["abandoned"] == (result[0] > bound), f"{result} under {bound}"
                if found["abandoned"]:
                    assert found["error"] == math.inf
                else:
                    assert found[RESULTS].tolist() == result


def _check_segments(ask, results, count):
    """Workers that share out whole segments get the same total as one."""
    parts = [
        ask.results(first=first, below=min(first + SEGMENT, count))
        for first in range(0, count, SEGMENT)
    ]
    with np.errstate(over="ignore"):
        summed = np.cumsum(parts, axis=0)[-1]
    np.testing.assert_array_equal(summed[:, :3], np.array(results)[:, :3])
