"""What one compilation is asked to do."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from ..check.hints import hints_of
from ..typed.expressions import (
    Begin,
    Expression,
    Function,
    Literal,
    NodeValue,
    Record,
    Role,
    RunBranch,
    Variable,
)
from ..typed.problem import CheckedProblem, Scoring, State
from ..typed.vocabulary import Kind, Symbol, Vocabulary
from ..types import FLOAT, INT, erase

_NO_PROGRAM = Vocabulary((), (), ())


@dataclass(frozen=True, eq=False)
class Job:
    """One thing to compile: code that runs `harness` once for each case of a table."""

    harness: Function
    columns: tuple[Variable, ...]
    states: tuple[State, ...]
    vocabulary: Vocabulary = _NO_PROGRAM
    hosts: tuple[Function, ...] = ()
    scoring: Scoring | None = None
    """How errors become a score, or None for a job that is run for its outputs.

    Such a job ends at the first fault, and gives the index of that case as the candidate's hits.
    """
    traced: bool = False
    stand_ins: tuple[Variable, ...] = ()
    """The output to take in place of each result branch that is not the request's focus."""
    graded: tuple[tuple[int, Variable], ...] = ()
    """Each result branch whose nearness to its output a request may ask for, with that output."""

    column: int = 0
    """The opcode of a leaf that is a column, in a job that has the entry for enumeration."""

    @property
    def applies(self) -> bool:
        return self.column > 0

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The columns and then the states, in the order in which trace events number them."""
        return (*self.columns, *(state.variable for state in self.states))

    @property
    def inputs(self) -> tuple[Variable, ...]:
        return tuple(column for column in self.columns if column.role is Role.INPUT)


def scoring_job(problem: CheckedProblem) -> Job:
    """The job that runs a problem's error form."""
    assert problem.error is not None
    outputs = zip(problem.vocabulary.results, problem.outputs, strict=False)
    graded = problem.graded_outputs
    return Job(
        problem.error,
        problem.columns,
        problem.states,
        problem.vocabulary,
        problem.hosts,
        problem.scoring,
        stand_ins=problem.separable_outputs,
        graded=tuple(
            (branch, each.variable) for branch, each in outputs if each.variable in graded
        ),
    )


def applying_job(problem: CheckedProblem) -> Job:
    """The scoring job, with symbols after the problem's for a column and for each inverse."""
    job, vocabulary = scoring_job(problem), problem.vocabulary
    primitives = dict.fromkeys(s.function for s in vocabulary.symbols if s.kind is Kind.PRIMITIVE)
    inverses = (each.functions for function in primitives for each in hints_of(function).inverses)
    added = [Function.of("column", (), NodeValue(INT)), *dict.fromkeys(chain(*inverses))]
    symbols = (
        Symbol(f.name, Kind.PRIMITIVE, f.result, 0, (0,) * len(f.parameters), f) for f in added
    )
    extended = replace(vocabulary, symbols=(*vocabulary.symbols, *symbols))
    return replace(job, vocabulary=extended, column=len(vocabulary.symbols))


def calling_job(problem: CheckedProblem) -> Job:
    """The job that runs each result branch once, with no error form."""
    vocabulary = problem.vocabulary
    results = zip(vocabulary.results, vocabulary.result_types, strict=True)
    runs = [RunBranch(erase(type_), branch) for branch, type_ in results]
    return Job(_for_effect(runs), problem.inputs, problem.states, vocabulary, problem.hosts)


def expression_job(
    expression: Expression, given: Collection[Variable], states: Sequence[State]
) -> Job:
    return Job(_for_effect([Record(expression.type, 0, expression)]), tuple(given), tuple(states))


def tracing_job(problem: CheckedProblem) -> Job:
    return replace(scoring_job(problem), traced=True, graded=())


def _for_effect(effects: Sequence[Expression]) -> Function:
    return Function.of("run", (), Begin(FLOAT, tuple(effects), Literal(FLOAT, 0.0)))
