"""The formulas to choose a result from. If the search saw a sample, they are tuned on all rows."""

from __future__ import annotations

from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np

from sexpr.cases.sources import permutation

from ....engine.trial import Described
from ....numeric.random import Random
from .evolution import Evolution, breed
from .forms import LEAF, Formula
from .lines import ridge_line
from .rows import Rows
from .translating import write_program
from .tuning import Tuner

if TYPE_CHECKING:
    from sexpr import Problem

_PLAUSIBLE = 10.0
"""A larger formula than the best is listed if it is within this many nats of it."""
_ROWS_TO_CHOOSE = 16_384
"""Every record is tuned on up to this many rows, and only the best of them on more."""


def polished(evolution: Evolution, problem: Problem, seconds: float) -> list[Described]:
    """The best record and its alternatives, after as much tuning as `seconds` allow."""
    deadline, cases = perf_counter() + seconds, problem.cases
    best, *others = evolution.records.formulas()
    formulas = [best, *(each for each in others if not each.is_wild)]
    rows = evolution.breeder.tuner.rows
    if seconds > 0:
        some = cases.take(np.sort(permutation(len(cases), 1)[:_ROWS_TO_CHOOSE]))
        rows = Rows(problem, some, evolution.breeder.tuner.operators)
        formulas = _retuned(formulas, evolution, rows, deadline)
    best, *others = formulas
    length, line = best.cost, ridge_line(problem, rows, evolution.largest)
    if len(cases) > _ROWS_TO_CHOOSE and perf_counter() < deadline:
        nodes = np.asarray(best.nodes)[: best.count]
        used = np.unique(nodes["symbol"][nodes["kind"] == LEAF]).tolist()
        rows = Rows(problem, cases, evolution.breeder.tuner.operators, used)
        [best] = _retuned([best], evolution, rows, deadline)
    rivals = (each for each in others if each.size < best.size or each.cost < length + _PLAUSIBLE)
    described = [Described(each.cost, write_program(each, problem)) for each in rivals]
    described += [each for each in line if each.length < length]
    return [Described(length, write_program(best, problem)), *described]


def _retuned(
    formulas: list[Formula], search: Evolution, rows: Rows, deadline: float
) -> list[Formula]:
    """Those that have a value on every case, best first. The first is tuned however late it is."""
    operators, probes = search.breeder.tuner.operators, search.breeder.tuner.probes
    evolution = Evolution(Tuner(operators, rows, probes), search.largest)
    tuned: list[Formula] = []
    for formula in formulas:
        if tuned and perf_counter() > deadline:
            break
        evolution.breeder.child, evolution.is_given = formula.copied(), True
        evolution.breeder.child.free_constants()  # more rows may refute a round number
        if breed(evolution, Random(0)):
            tuned.append(evolution.breeder.child)
    return sorted(tuned, key=lambda each: each.cost) or formulas
