"""The one interpreter of a problem, which every search, `eval` and embedding use."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..abi import CANDIDATE
from ..errors import Cause, Fault
from ..lower.facts import Facts
from ..lower.job import Job, applying_job, calling_job, scoring_job, tracing_job
from ..lower.shape import Shape, choose_shape, why_not_enumerable, why_scalar
from ..memory.addresses import address_of
from ..memory.columns import Column, as_column
from ..memory.table import Columns, Table
from ..tracing.tracer import Faulted, Omitted, Step, TooLong, Tracer
from ..typed.expressions import Variable
from ..typed.problem import CheckedProblem
from ..types import Value, erase
from .caller import FORMATS, quick_caller
from .compiled import Compiled
from .evaluate import collect
from .hosts import Hosts
from .session import Genome, Session, Sessions


class Scorer:
    """A problem's native code, compiled on first use. `width` is as for `Compiled`."""

    def __init__(
        self,
        problem: CheckedProblem,
        hosts: Hosts = MappingProxyType({}),
        *,
        width: int | None = None,
    ) -> None:
        self._problem, self._hosts, self._width = problem, hosts, width
        self._result_types = [erase(type_) for type_ in problem.vocabulary.result_types]

    @cached_property
    def shape(self) -> Shape:
        return Shape.SCALAR if self._width == 1 else choose_shape(Facts(self._job))

    @property
    def why_scalar(self) -> str | None:
        return why_scalar(Facts(self._job))

    @cached_property
    def mean_operation_size(self) -> float:
        """The expressions that an inner node of a program runs, with its helpers inlined."""
        facts = Facts(calling_job(self._problem))
        sizes = [facts.inlined_size[each] for each in facts.operations if each.parameters]
        return sum(sizes) / max(len(sizes), 1)

    def session(self, table: Table, largest: int) -> Session:
        """A session in which one thread can score any programs of up to `largest` nodes."""
        compiled = self._scoring.compiled
        return Session(compiled, table, compiled.scratch(table, largest), self._hosts)

    @cached_property
    def why_not_enumerable(self) -> str | None:
        return why_not_enumerable(self._problem)

    def applying_session(self, table: Table, largest: int) -> Session:
        """A session for applications: see `abi.APPLICATION`. The problem must be enumerable."""
        return Session(self._applying, table, self._applying.scratch(table, largest), self._hosts)

    def score(
        self,
        table: Table,
        programs: Sequence[Genome],
        *,
        errors: bool = False,
        seconds: float | None = None,
    ) -> tuple[NDArray[Any], NDArray[np.float64] | None]:
        """A CANDIDATE for each program and, if asked for, its error in each case."""
        by_case = np.empty((len(programs), table.count if errors else 0))
        candidates = np.zeros(0, CANDIDATE)
        if programs:
            largest = max(len(ops) for ops, _ in programs)
            session = self._scoring.take(table, largest)
            candidates = session.load(programs)
            session.set(errors=address_of(by_case) if errors else 0)
            with nullcontext() if seconds is None else session.time_limit(seconds):
                session.run(by_case)
            self._scoring.give_back(session)
        return candidates, by_case if errors else None

    def outputs(
        self,
        ops: NDArray[Any],
        values: NDArray[Any],
        columns: Mapping[Variable, Column],
        count: int,
    ) -> list[Column]:
        """What each result branch gives in each case, with no error form."""
        table = Columns(self._problem.inputs, columns, count, self._problem.limits)
        session = self._calling.take(table, len(ops))
        results = collect(session, (ops, values), self._result_types)
        self._calling.give_back(session)
        return results

    def caller(self, ops: NDArray[Any], values: NDArray[Any]) -> Callable[..., Any]:
        """The program as a function of its inputs in order, whose types it trusts."""
        inputs = self._problem.inputs

        def call(*arguments: Value) -> Any:
            given = zip(inputs, arguments, strict=True)
            columns = {each: as_column([value], each.type) for each, value in given}
            results = [column.tolist()[0] for column in self.outputs(ops, values, columns, 1)]
            return results[0] if len(results) == 1 else tuple(results)

        types = [*self._result_types, *(each.type for each in inputs)]
        if self._problem.hosts or any(type_ not in FORMATS for type_ in types):
            return call
        compiled, limits = self._calling.compiled, self._problem.limits
        return quick_caller(compiled, limits, (ops, values), self._result_types, slowly=call)

    def trace(self, table: Table, case: int, ops: NDArray[Any], values: NDArray[Any]) -> list[Step]:
        tracer, one_case = Tracer(self._tracing.job.variables), table.take([case])
        scratch = self._tracing.scratch(one_case, len(ops))
        session = Session(self._tracing, one_case, scratch, self._hosts, tracer.record)
        candidate = session.load([(ops, values)])[0]
        try:
            session.run()
        except (TooLong, Fault):  # the values to show have passed a limit of their own
            tracer.steps.append(Omitted())
            candidate = self.score(one_case, [(ops, values)])[0][0]
        return tracer.steps + ([Faulted(Cause(candidate["cause"]))] if candidate["cause"] else [])

    @property
    def _job(self) -> Job:
        return scoring_job(self._problem) if self._problem.error else calling_job(self._problem)

    @cached_property
    def _scoring(self) -> Sessions:
        if self.shape is Shape.SCALAR and not self.why_not_enumerable:
            return Sessions(self._applying, self._hosts)  # one compilation serves both
        return Sessions(Compiled(scoring_job(self._problem), self._width), self._hosts)

    @cached_property
    def _applying(self) -> Compiled:
        return Compiled(applying_job(self._problem), width=1)

    @cached_property
    def _calling(self) -> Sessions:
        return Sessions(Compiled(calling_job(self._problem), self._width), self._hosts)

    @cached_property
    def _tracing(self) -> Compiled:
        return Compiled(tracing_job(self._problem))
