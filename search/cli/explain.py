"""Show why a program scores as it does: the cases that it fails, or one case step by step."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from sexpr import Cases, Error, Fault, Node, Program, Score
from sexpr.memory.columns import Column
from sexpr.programs.drawing import abridge
from sexpr.syntax.forms import quote, write
from sexpr.tracing.tracer import MAX_STEPS, Braked, Changed, Faulted, Finished, Omitted, Step
from sexpr.typed.expressions import Variable
from sexpr.typed.problem import Measure
from sexpr.types import Type, Vector

from ..results.wording import counted, describe_score, describe_size, number, score_fields
from .output import out, print_fields, print_table

_WIDEST = 60


def print_evaluation(program: Program, cases: Cases, shown: int) -> None:
    score = program.problem.score(program, cases)
    if cases is program.problem.holdout:
        fields = [("score", describe_score(program, score))]
    else:
        fields = list(score_fields(program, score))
    fields.append(("size", describe_size(program)))
    if score.cause:
        fields.append(("fault", f"{score.cause.description}; {score.cause.remedy}"))
    print_fields(fields)
    if score.solved or not shown or cases.checked.scoring.open_ended:
        return
    failing = _failing(score, cases)
    rows = [list(_row(program, cases, int(case))) for case in failing[:shown]]
    out.print()
    print_table([label for label, _ in rows[0]], [[text for _, text in row] for row in rows])
    if len(failing) > shown:
        out.print(f"and {len(failing) - shown:,} more; --show N lists them, --case N traces one")


def print_trace(program: Program, cases: Cases, case: int | None) -> None:
    problem = program.problem
    if case is None:
        case = int(next(iter(_failing(problem.score(program, cases), cases)), 0))
    if not 0 <= case < len(cases):
        raise Error(f"there is no case {case}: counting from 0, the last is {len(cases) - 1}")
    one = cases.take([case])
    print_fields([("case", str(case)), *_given(one)])
    out.print()
    steps = _steps(program, one)
    texts: dict[int, str] = {}
    if steps:
        print_fields(_describe_step(program, step, texts) for step in steps)
        out.print()
    score = problem.score(program, one)
    print_fields([("error", number(float(score.errors[0])) + (", a hit" if score.hits else ""))])


def show(value: Any, type_: Type) -> str:
    """A value as the language writes it."""
    return type_.write(value, labels=True)


def _failing(score: Score, cases: Cases) -> Any:
    """The cases not hit. A faulted one is among them even when its error is small."""
    missed = np.flatnonzero(~(score.errors <= cases.tolerance))
    return missed if len(missed) or score.solved else np.arange(len(cases))


def _steps(program: Program, one: Cases) -> list[Step]:
    """The steps of the program on one case, from after its inputs are bound."""
    steps = program.problem.scorer.trace(one.table, 0, program.ops, program.values)
    unbound = set(one.columns)
    while steps and isinstance(first := steps[0], Changed) and first.variable in unbound:
        unbound.remove(first.variable)
        del steps[0]
    return steps


def _given(one: Cases) -> Iterator[tuple[str, str]]:
    outputs = [output.variable for output in one.checked.outputs]
    for variable, column in one.columns.items():
        label = quote(variable.name)
        label = f"expected {label}" if variable in outputs else label
        yield label, _short(show(column.tolist()[0], variable.declared))


def _row(program: Program, cases: Cases, case: int) -> Iterator[tuple[str, str]]:
    one = cases.take([case])
    score = program.problem.score(program, one)
    yield "case", str(case)
    yield from _given(one)
    yield "actual", f"fault: {score.cause.description}" if score.cause else _actual(program, one)
    yield "error", number(float(score.errors[0]))


def _actual(program: Program, one: Cases) -> str:
    """What the program gave. Under an error form, that may be a change to its inputs or state."""
    checked = one.checked
    steps = _steps(program, one) if checked.scoring.measure is Measure.CUSTOM else []
    if Omitted() not in steps:
        ends = {s.variable: s.value for s in steps if isinstance(s, Changed) and s.variable}
        if vectors := [v for v in checked.inputs if v in ends and isinstance(v.type, Vector)]:
            return _short(", ".join(show(ends[v], v.declared) for v in vectors))
        if ends and not checked.outputs:
            states = (f"{quote(v.name)} {show(value, v.declared)}" for v, value in ends.items())
            return _short(", ".join(sorted(states, key=len)))
    return _short(run_once(program, one.columns))


def run_once(program: Program, inputs: Mapping[Variable, Column]) -> str:
    """The program's results on one case, or its fault."""
    try:
        columns = program.problem.scorer.outputs(program.ops, program.values, inputs, 1)
    except Fault as fault:
        return f"fault: {fault.cause.description}"
    values = [column.tolist()[0] for column in columns]
    return " ".join(map(show, values, program.problem.vocabulary.result_types))


def _describe_step(program: Program, step: Step, texts: dict[int, str]) -> tuple[str, str]:
    match step:
        case Finished(index, value):
            node = Node(program, index)
            if index not in texts:
                texts[index] = _short(str(node))
            return "", f"{texts[index]} -> {_short(_node_value(value, node.symbol.type))}"
        case Changed(None, value):
            return "set", f"a vector to {_short(write(value))}"
        case Changed(variable, value) if variable:
            return "set", f"{quote(variable.name)} to {_short(show(value, variable.declared))}"
        case Braked():
            return "brake", "a braked-while reached :loop or :loops, and ended"
        case Faulted(cause):
            return "fault", f"{cause.description}; {cause.remedy}"
    return "…", f"only the first {counted(MAX_STEPS, 'step')} are shown"


def _node_value(value: Any, type_: Type) -> str:
    """A node's value as text. A trace reports values as Any, in which false is nil."""
    if value is None:
        return "false" if str(type_) == "Bool" else "nil"
    return show(value, type_)


def _short(text: str) -> str:
    return abridge(text, _WIDEST)
