"""Making sure of a program before the archive takes it.

A score on a sample is checked on all the training cases, a solution that Python scored must pass
again, and one of a problem that can draw fresh cases is tested on those. No candidate is counted.
"""

from __future__ import annotations

import math

from sexpr.abi import Status

from ..jit import kernel
from ..trees.pool import Member, Pool
from ..trees.tree import cost_of
from .archive import beats, keep_by_size, keep_if_better
from .evaluator import NEEDS_FRESH, PAUSED, Evaluator, call, call_beside
from .sample import learn, refute
from .trial import Trial
from .work import linger

_CANCELLED = int(Status.CANCELLED)


@kernel
def archive_arrival(trial: Trial, evaluator: Evaluator) -> int:
    """Score the next arrival for the archive, without waiting for the strategy to try it."""
    archive, arrivals, index = trial.archive, trial.arrivals, trial.archived
    score, status = evaluator.verdicts[0], _verify(trial, evaluator, arrivals, index, math.inf)
    if status == PAUSED:
        status = _test_fresh(trial, evaluator, arrivals, index, score)
    if status == PAUSED:
        keep_if_better(archive, archive.best, arrivals, index, score, evaluator.doubt)
        arrivals.members[index] = score
        keep_by_size(archive, arrivals, index)
        trial.archived += 1
    return status


@kernel
def archive_candidate(trial: Trial, evaluator: Evaluator, index: int) -> int:
    """Keep a member of the batch if it is the best so far, or the best of its size."""
    archive, sample, batch = trial.archive, trial.sample, trial.batch
    member = score = batch.members[index]
    cost = cost_of(batch, index)
    passes, is_known = member.hits == sample.count, sample.edition == 0
    if _needs_verifying(trial, member, cost):
        has_bound = archive.leader.pool.count > 0 and not passes
        bound = archive.leader.pool.members[0].error if has_bound else math.inf
        status = _verify(trial, evaluator, batch, index, bound)
        if status != PAUSED:
            return status
        score, sample.record = evaluator.verdicts[0], min(sample.record, member.error)
        if is_known:
            batch.members[index] = score
        elif sample.is_partial and passes and score.hits < trial.cases:
            refute(sample, evaluator.whole.rows, trial.cases - score.hits, trial.rng)
        is_known = not score.abandoned
    if is_known and beats(archive, score, cost, 0, archive.leader):
        status = _test_fresh(trial, evaluator, batch, index, score)
        if status != PAUSED:
            return status
        if evaluator.doubt and passes and not sample.is_refuted:
            learn(sample, evaluator.fresh.rows, evaluator.doubt, trial.rng)
        if beats(archive, score, cost, evaluator.doubt, archive.leader):
            _lead(trial, index, score, evaluator.doubt)
    keep_by_size(archive, batch, index)
    return PAUSED


@kernel
def _needs_verifying(trial: Trial, member: Member, cost: int) -> bool:
    """Whether the member could lead, but its score is of a sample or may be a matter of luck."""
    leader, sample = trial.archive.leader, trial.sample
    passes = member.hits == sample.count
    if sample.edition == 0:
        return passes and trial.repeats > 0 and beats(trial.archive, member, cost, 0, leader)
    if trial.is_draft and sample.is_refuted:
        return False
    if trial.is_solved:
        return passes and (leader.doubt > 0 or cost < leader.cost)
    return leader.pool.count == 0 or passes or member.error < sample.record


@kernel
def _verify(trial: Trial, evaluator: Evaluator, pool: Pool, index: int, bound: float) -> int:
    """Score a program on every training case, and repeat that while it solves."""
    verdict, request = evaluator.verdicts[0], evaluator.whole.request
    verdict.start, verdict.size = pool.members[index].start, pool.members[index].size
    misses, request.focus = request.misses, 0
    if not trial.sample.is_partial:  # the rows hold the rest of the batch
        request.errors = request.misses = request.outputs = 0
    status = call(evaluator.whole, pool, evaluator.verdicts, 1, bound)
    for repeat in range(trial.repeats):
        if status != PAUSED or verdict.abandoned or verdict.hits < trial.cases:
            break
        evaluator.verdicts[1] = verdict
        status = call(evaluator.whole, pool, evaluator.verdicts, 1, bound)
        if status == _CANCELLED and repeat > 0:  # time is up, and it has not failed yet
            evaluator.verdicts[0], status = evaluator.verdicts[1], PAUSED
            break
    request.misses = misses
    return status


@kernel
def _test_fresh(trial: Trial, evaluator: Evaluator, pool: Pool, index: int, score: Member) -> int:
    """Set the evaluator's `doubt` to the number of fresh cases that a solution fails."""
    evaluator.doubt = 0
    if not trial.tests_fresh or score.hits != trial.archive.hits_to_solve:
        return PAUSED
    if evaluator.fresh_count <= 0:
        return NEEDS_FRESH if evaluator.fresh_count < 0 else PAUSED
    test = evaluator.test[0]
    test.start, test.size = pool.members[index].start, pool.members[index].size
    status = call_beside(evaluator, evaluator.fresh, pool, evaluator.test, 1, math.inf)
    evaluator.doubt = evaluator.fresh_count - test.hits
    return status


@kernel
def _lead(trial: Trial, index: int, score: Member, doubt: int) -> None:
    """Make a member of the batch the leader, and reckon how long to go on if it solves."""
    archive, leader = trial.archive, trial.archive.leader
    if score.hits == archive.hits_to_solve:
        is_progress = doubt < leader.doubt or cost_of(trial.batch, index) < leader.cost
        if not trial.is_solved:
            trial.is_solved, is_progress = True, True
            trial.solved_at, trial.work_to_solve = trial.processed + 1, trial.work
        if trial.lingers and is_progress:
            more = linger(trial.tariff, trial.work_to_solve, score.size, trial.cases, doubt)
            trial.stops_at = trial.work + more
    keep_if_better(archive, leader, trial.batch, index, score, doubt)
    keep_if_better(archive, archive.best, trial.batch, index, score, doubt)
