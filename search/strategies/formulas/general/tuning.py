"""Tuning a program's constants by Levenberg and Marquardt's method.

The slopes are finite differences: one batch holds the program and a copy for each constant, nudged,
and the scorer computes once whatever they share.
"""

from __future__ import annotations

import math

import numpy as np

from ....engine.trial import Trial
from ....jit import Floats, Ints, Struct, kernel
from ....jit.intrinsics import bits_of, dot, float_of
from ....numeric.random import below
from ....trees.pool import UNSCORED, Pool, add, case_errors, clear
from ....trees.tree import program
from ..constants import is_tunable
from ..matrices import Matrix, at, set_both, sweep
from .target import Target

MOST_CONSTANTS = 24
_NUDGE = 1e-7
_SMALL = 1e-4
"""A constant nearer to zero is nudged as if it were this."""
_LEAST_DAMPING, _FIRST_DAMPING = 1e-12, 1e-6
_LEAST_FREEDOM = 1e-9
_ROUNDING = 0.003
"""Rounding a constant moves the residuals by at most half this share of their length."""


class Tuner(Struct):
    target: Target
    tunable: Ints
    """For each opcode, whether it is a constant that may be tuned."""
    subject: Pool
    places: Ints
    """Where in the subject each constant that is being tuned stands."""
    count: int
    products: Matrix
    """The dot products of the slopes and, last, the residuals, each scaled to length 1."""
    lengths: Floats
    swept: Matrix
    damping: float
    leverages: Floats

    def __init__(self, trial: Trial, target: Target) -> None:
        super().__init__(
            target=target,
            tunable=np.array([*map(is_tunable, trial.space.vocabulary.symbols)], np.int64),
            subject=trial.space.pool(1),
            places=np.zeros(MOST_CONSTANTS, np.int64),
            products=Matrix(MOST_CONSTANTS + 1),
            lengths=np.zeros(MOST_CONSTANTS + 1),
            swept=Matrix(MOST_CONSTANTS + 1),
            leverages=np.zeros(trial.sample.capacity),
        )


@kernel
def begin_tuning(tuner: Tuner, trial: Trial) -> None:
    """Find the subject's constants, or a random choice of them if there are too many."""
    subject, found = program(tuner.subject, 0), 0
    for node in range(subject.start, subject.end):
        if tuner.tunable[subject.pool.ops[node]]:
            slot = found if found < MOST_CONSTANTS else below(trial.rng, found + 1)
            if slot < MOST_CONSTANTS:
                tuner.places[slot] = node - subject.start
            found += 1
    tuner.count, tuner.damping = min(found, MOST_CONSTANTS), _FIRST_DAMPING


@kernel
def _add_copy(tuner: Tuner, batch: Pool) -> int:
    """Add the subject to be scored, and give where it starts."""
    add(batch, tuner.subject, 0)
    batch.members[batch.count - 1].hits = UNSCORED
    return batch.members[batch.count - 1].start


@kernel
def take_subject(tuner: Tuner, batch: Pool) -> None:
    clear(tuner.subject)
    add(tuner.subject, batch, 0)


@kernel
def propose_slopes(tuner: Tuner, trial: Trial) -> None:
    batch = trial.batch
    _add_copy(tuner, batch)
    for constant in range(tuner.count):
        node = _add_copy(tuner, batch) + tuner.places[constant]
        value = float_of(batch.values[node])
        batch.values[node] = bits_of(value + _nudge(value))
    trial.is_draft, trial.wants_outputs = True, tuner.target.is_known


@kernel
def _nudge(value: float) -> float:
    return _NUDGE * max(abs(value), _SMALL)


@kernel
def receive_slopes(tuner: Tuner, batch: Pool) -> float:
    """Give the share of the error that tuning would leave, were the program linear in them."""
    count, cases, lengths = tuner.count, tuner.target.cases, tuner.lengths
    _subtract(tuner.target, batch)
    for row in range(count + 1):
        column = _column(tuner, batch, row)
        length = math.sqrt(dot(column, column, cases))
        lengths[row] = length if length < math.inf else 0.0
        for other in range(row):
            scale = lengths[row] * lengths[other]
            product = dot(column, _column(tuner, batch, other), cases) / scale if scale else 0.0
            set_both(tuner.products, row, other, product)
    return _solve(tuner, _LEAST_DAMPING)


@kernel
def _column(tuner: Tuner, batch: Pool, row: int) -> Floats:
    return case_errors(batch, row + 1 if row < tuner.count else 0)


@kernel
def _subtract(target: Target, batch: Pool) -> None:
    """Leave weighted residuals in the first row, and how each nudge changed them in the others.

    Where only errors are known, their square roots serve: the lost signs cancel in every product.
    """
    first, roots, values, cases = case_errors(batch, 0), target.roots, target.values, target.cases
    for index in range(0 if target.is_known else batch.count):
        row = case_errors(batch, index)
        for case in range(cases):
            row[case] = math.sqrt(row[case])
    scale = target.scale if target.is_known else 1.0
    for index in range(1, batch.count):
        row = case_errors(batch, index)
        for case in range(cases):
            row[case] = (row[case] - first[case]) * scale * roots[case]
    for case in range(cases):
        wanted = values[case] if target.is_known else 0.0
        first[case] = (first[case] - wanted) * scale * roots[case]


@kernel
def _damp(tuner: Tuner, damping: float) -> None:
    for row in range(tuner.count + 1):
        for other in range(row):
            set_both(tuner.swept, row, other, at(tuner.products, row, other))
        set_both(tuner.swept, row, row, 1.0 + damping * (row < tuner.count))


@kernel
def _solve(tuner: Tuner, damping: float) -> float:
    _damp(tuner, damping)
    for row in range(tuner.count):
        sweep(tuner.swept, tuner.count + 1, row)
    return at(tuner.swept, tuner.count, tuner.count)


@kernel
def propose_step(tuner: Tuner, trial: Trial) -> None:
    batch, count, lengths = trial.batch, tuner.count, tuner.lengths
    start = _add_copy(tuner, batch)
    _solve(tuner, tuner.damping)
    for constant in range(count):
        node = start + tuner.places[constant]
        value = float_of(batch.values[node])
        nudges = at(tuner.swept, count, constant) * lengths[count] / lengths[constant]
        moved = value - nudges * _nudge(value)
        batch.values[node] = bits_of(moved if math.isfinite(moved) else value)
    trial.is_draft, trial.bound = True, tuner.subject.members[0].error


@kernel
def receive_step(tuner: Tuner, batch: Pool) -> bool:
    """Take the step if it helped, and tell whether it did."""
    helps = batch.members[0].error < tuner.subject.members[0].error
    if helps:
        take_subject(tuner, batch)
    tuner.damping = (
        max(tuner.damping * 0.03, _LEAST_DAMPING) if helps else max(tuner.damping * 30.0, 1e-4)
    )
    return helps


@kernel
def add_rounded(tuner: Tuner, batch: Pool) -> None:
    """The subject, with each constant cut to the digits that its slope shows to matter."""
    target, start = tuner.target, _add_copy(tuner, batch)
    floor = (
        target.negligible * target.scale * math.sqrt(dot(target.roots, target.roots, target.cases))
    )
    allowed = max(_ROUNDING * tuner.lengths[tuner.count], floor)
    for constant in range(tuner.count if target.is_known else 0):
        node = start + tuner.places[constant]
        value = float_of(batch.values[node])
        quantum = allowed * _nudge(value) / tuner.lengths[constant]
        if 1e-22 < quantum < 1e22:  # where powers of ten are exact
            batch.values[node] = bits_of(_rounded(value, quantum))


@kernel
def _rounded(value: float, quantum: float) -> float:
    """To a multiple of the greatest power of ten that is at most the quantum, or 1."""
    scale = 1.0
    while quantum * scale < 1.0:
        scale *= 10.0
    return round(value * scale) / scale if abs(value * scale) < 1e15 else value


@kernel
def optimism(tuner: Tuner, batch: Pool) -> float:
    """How many times larger the error would be, were each case left out of the tuning.

    This is Allen's PRESS, on the slopes just received. A constant that serves a few cases alone,
    as beside a pole, makes it large.
    """
    count, cases, leverages = tuner.count, tuner.target.cases, tuner.leverages
    if not tuner.target.is_known or tuner.lengths[count] == 0.0:
        return 1.0
    for case in range(cases):
        leverages[case] = 0.0
    _damp(tuner, 1e-10)
    for row in range(count):  # leaves in each column only what the earlier ones cannot explain
        if tuner.lengths[row] > 0.0:
            column, spread = _column(tuner, batch, row), 1.0 / at(tuner.swept, row, row)
            _deflate(tuner, batch, row)
            for case in range(cases):
                leverages[case] += column[case] ** 2 * (spread / tuner.lengths[row] ** 2)
    residuals = _column(tuner, batch, count)
    for case in range(cases):
        residuals[case] /= max(1.0 - leverages[case], _LEAST_FREEDOM)
    return dot(residuals, residuals, cases) / tuner.lengths[count] ** 2


@kernel
def _deflate(tuner: Tuner, batch: Pool, row: int) -> None:
    column, lengths = _column(tuner, batch, row), tuner.lengths
    sweep(tuner.swept, tuner.count, row)
    for later in range(row + 1, tuner.count):
        other = _column(tuner, batch, later)
        share = at(tuner.swept, row, later) * lengths[later] / lengths[row]
        for case in range(tuner.target.cases):
            other[case] -= share * column[case]
