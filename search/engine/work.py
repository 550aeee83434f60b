"""Counting a search's effort in work, which is the same on every machine, unlike time.

A unit of work is roughly a nanosecond on a recent core.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ..jit import Struct, kernel
from ..trees.pool import Member

if TYPE_CHECKING:
    from sexpr import Problem

SECOND = 10**9
WORTH_A_CANDIDATE = 10_000
"""The work that counts as one candidate, for a strategy that does more than make candidates."""
_CANDIDATE, _WORD_OF_A_ROW, _PYTHON = 500, 1.0, 30_000
_STEP = 2
_NODE = {"bits": 0.002, "lanes": 0.12, "mixed": 0.6, "scalar": 0.0}
_CASE = {"bits": 0.01, "lanes": 0.5, "mixed": 1.0, "scalar": 8.0}
_LINKING = 8.0
_EXPRESSIONS_IN_A_NODE = 4

_UNSUSPICIOUS_SIZE = 12.0
CASES_TO_TRUST_A_NODE = 4
"""A solution that has fewer cases than this for each node may only fit them."""
_LEAST_SUSPICION = 0.25
_SHORTEST, _LONGEST = SECOND // 10, 10 * SECOND
_IN_DOUBT = 10.0


class Tariff(Struct):
    """What a candidate of one problem costs."""

    is_state = False

    fixed: float
    for_a_case: float
    for_a_node: float
    """For each node, the work of running it on one case, where the scorer does not count that."""
    unsuspicious_size: float
    least_linger: float
    most_suspicion: float

    def __init__(self, problem: Problem, words_for_a_case: float) -> None:
        shape = "scalar" if problem.fitness else problem.scorer.shape
        expressions = 0.0 if shape == "scalar" else problem.scorer.mean_operation_size
        super().__init__(
            fixed=_CANDIDATE + _PYTHON * problem.calls_python,
            for_a_case=_CASE[shape] + _WORD_OF_A_ROW * words_for_a_case,
            for_a_node=_NODE[shape] * max(1.0, expressions / _EXPRESSIONS_IN_A_NODE),
            unsuspicious_size=_UNSUSPICIOUS_SIZE * math.sqrt(len(problem.vocabulary.results)),
            least_linger=0 if problem.calls_python else _SHORTEST,
            most_suspicion=3 if problem.calls_python else SECOND,
        )


@kernel
def work_of(tariff: Tariff, member: Member, cases: int) -> int:
    """The work of making a candidate and scoring it on that many cases."""
    running = cases * (tariff.for_a_case + tariff.for_a_node * member.size)
    steps = member.work if cases else 0
    return int(tariff.fixed + _LINKING * member.size + running) + _STEP * steps


@kernel
def linger(tariff: Tariff, work_to_solve: int, size: int, cases: int, doubt: int) -> int:
    """How much work to spend on looking for a better solution than one of this size.

    A solution is suspicious if it is large, and the more so if it has few cases for its nodes.
    `doubt` is the number of fresh cases that it fails.
    """
    largeness = size / tariff.unsuspicious_size
    freedom = min(
        max(CASES_TO_TRUST_A_NODE * _UNSUSPICIOUS_SIZE * largeness / cases, _LEAST_SUSPICION), 1.0
    )
    suspicion = max(largeness * largeness * largeness * freedom, _IN_DOUBT if doubt else 0.0)
    effort = work_to_solve + tariff.least_linger
    return int(min(effort * min(suspicion, tariff.most_suspicion), max(_LONGEST, effort)))
