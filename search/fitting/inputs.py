"""A program needs only the inputs that it reads, which may be few of a wide table's."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from sexpr import Program
from sexpr.export.linking import link
from sexpr.lower.facts import Facts
from sexpr.lower.job import calling_job
from sexpr.memory.columns import Column, as_column
from sexpr.typed.expressions import Variable
from sexpr.typed.problem import setup_of


def inputs_read_by(program: Program) -> list[Variable]:
    checked = program.problem.checked
    read = Facts(calling_job(checked)).read_by(setup_of(checked.states), *link(program))
    return [each for each in checked.inputs if each in read]


def outputs_of(program: Program, read: Mapping[Variable, Column], rows: int) -> list[Column]:
    """The program's results, given the inputs that it reads. The others share a blank column."""
    problem = program.problem
    unread = [each for each in problem.checked.inputs if each not in read]
    blanks = {t: np.repeat(as_column([t.blank], t), rows) for t in {each.type for each in unread}}
    columns = {**read, **{each: blanks[each.type] for each in unread}}
    return problem.scorer.outputs(program.ops, program.values, columns, rows)
