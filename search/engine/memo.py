"""Recent scores, by program. Small programs recur so often that this spares most of the scoring."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from sexpr.abi import CANDIDATE

from ..jit import Array, Ints, Struct, kernel
from ..jit.structs import dtype_of
from ..trees.fingerprints import FingerprintTable, fingerprint, insert
from ..trees.pool import Member
from ..trees.tree import Tree

if TYPE_CHECKING:
    from sexpr import Problem

_SLOTS = 1 << 14
_CASES_WORTH_HASHING = {"scalar": 0, "mixed": 0, "lanes": 500, "bits": 30_000}


class Slot(Struct):
    bound: float
    """The bound under which the slot's program was scored, or NaN if it has not been."""
    round: int
    job: int
    """The program's place in the request of the last `round` that asked for its score."""


class Memo(FingerprintTable):
    """Recent scores. It has no slots where scoring is cheap, or a host might not repeat itself."""

    is_state = False

    slots: Array[Slot]
    scores: Array[Member]
    round: int
    slot_of_job: Ints

    def __init__(self, problem: Problem, jobs: int, wanted: bool) -> None:
        pays = len(problem.cases) >= _CASES_WORTH_HASHING[problem.scorer.shape]
        count = _SLOTS if wanted and pays and not problem.calls_python else 0
        super().__init__(
            count,
            slots=np.zeros(count, dtype_of(Slot)),
            scores=np.zeros(count, CANDIDATE),
            slot_of_job=np.zeros(jobs, np.int64),
        )


@kernel
def find(memo: Memo, tree: Tree) -> int:
    """Find the program's slot, evicting any other program that had it."""
    index, is_new = insert(memo, fingerprint(tree))
    if is_new:
        memo.slots[index].bound, memo.slots[index].round = math.nan, -1
    return index


@kernel
def look_up(memo: Memo, index: int, member: Member, bound: float) -> bool:
    """Give the member just what the scorer would, if that is known."""
    known, scored_under = memo.scores[index], memo.slots[index].bound
    if math.isnan(scored_under) or (known.abandoned and bound > scored_under):
        return False
    member.abandoned = known.error > bound
    member.error = math.inf if member.abandoned else known.error
    member.hits = 0 if member.abandoned else known.hits
    member.faults, member.cause = known.faults, known.cause
    member.work, member.unreached = known.work, 0 if member.abandoned else known.unreached
    return True


@kernel
def job_for(memo: Memo, index: int, next_job: int) -> int:
    """The job that scores an equal program in this round, or else `next_job`."""
    slot = memo.slots[index]
    if slot.round != memo.round:
        slot.round, slot.job, memo.slot_of_job[next_job] = memo.round, next_job, index
    return slot.job


@kernel
def remember(memo: Memo, jobs: Array[Member], count: int, bound: float) -> None:
    for job in range(count):
        index = memo.slot_of_job[job]
        slot = memo.slots[index]
        if slot.round == memo.round and slot.job == job:
            memo.scores[index], slot.bound = jobs[job], bound
