"""Running code for its values rather than for a score."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from ..abi import OPCODE, VALUE
from ..errors import Cause, Error, Fault
from ..lower.facts import Facts
from ..lower.job import expression_job
from ..memory.addresses import address_of
from ..memory.columns import Column, Decoder, as_column, column_dtype
from ..memory.table import Columns
from ..typed.expressions import Expression, Role, Variable
from ..typed.problem import Limits, State
from ..types import Scalar, Type, Value
from .compiled import Compiled
from .session import ENDLESS, Genome, Session

_MOST_WORK = 8 * 10**9
"""The work allowed for one expression over all its cases: about a billion steps."""

_NO_PROGRAM = np.zeros(0, OPCODE), np.zeros(0, VALUE)


def evaluate(
    expression: Expression,
    given: Mapping[Variable, Column],
    count: int,
    limits: Limits,
    *,
    states: Sequence[State] = (),
    seed: int = 0,
) -> Column:
    """The value of a body expression in each of `count` cases."""
    read, used_states = _needs(expression, tuple(states))
    variables = tuple(variable for variable in given if variable in read)
    compiled = _compile(expression, variables, used_states)
    table = Columns(variables, given, count, limits, seed=seed)
    session = Session(compiled, table, compiled.scratch(table, 0), {})
    return collect(session, _NO_PROGRAM, [expression.type], _MOST_WORK)[0]


def _needs(
    expression: Expression, states: tuple[State, ...]
) -> tuple[set[Variable], tuple[State, ...]]:
    """The variables that an expression reads, and the states that it needs: all or none."""
    facts = Facts(expression_job(expression, (), ()))
    if any(variable.role is Role.STATE for variable in facts.touched):
        facts = Facts(expression_job(expression, (), states))
    return facts.read, facts.job.states


@lru_cache(maxsize=8)  # many names of a sample may share one expression
def _compile(
    expression: Expression, given: tuple[Variable, ...], states: tuple[State, ...]
) -> Compiled:
    return Compiled(expression_job(expression, given, states))


def collect(
    session: Session, program: Genome, types: Sequence[Type], work_left: int = ENDLESS
) -> list[Column]:
    """Run a job that has no scoring, and give its output columns."""
    count, candidate = session.table.count, session.load([program])[0]
    stored = [np.empty(count, type_.dtype) for type_ in types]
    directory = np.array([*map(address_of, stored)], np.int64)
    session.set(outputs=address_of(directory))

    decoder = Decoder()
    decoded: dict[int, list[Value]] = {
        k: [] for k, type_ in enumerate(types) if column_dtype(type_) is None
    }
    # A vector lasts only until the next case. Lanes have none, and cannot start at any case.
    at_once = max(count, 1) if all(isinstance(type_, Scalar) for type_ in types) else 1
    for first in range(0, count, at_once):
        session.set(first=first, below=first + at_once)
        if (work_left := session.run(directory, *stored, work_left=work_left)) < 0:
            raise Error("this takes more than a billion steps over all its cases")
        if candidate["cause"]:
            raise Fault(Cause(candidate["cause"]), int(candidate["hits"]) if count > 1 else None)
        try:
            for k, values in decoded.items():
                values += decoder.decode(stored[k][first : first + at_once], types[k])
        except Fault as fault:
            raise type(fault)(fault.cause, first if count > 1 else None) from None

    for k, values in decoded.items():
        stored[k] = as_column(values, types[k])
    return stored
