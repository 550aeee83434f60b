"""The loop that every strategy runs in: propose a batch, score it, count it, hand it back.

The batch waits in the trial while it is scored and counted, a chunk at a time, so the loop can stop
after any candidate, or lose a chunk to a cancelled scorer, and go on to the same result.
"""

from __future__ import annotations

import math

from sexpr.abi import Status

from ..jit import kernel
from ..jit.intrinsics import copy_words
from ..trees.pool import UNSCORED, Member, Pool, clear
from ..trees.tree import program
from .archive import beats, keep_by_size, keep_if_better
from .evaluator import Evaluator, call
from .log import note
from .memo import find, job_for, look_up, remember
from .sample import refute
from .trial import Trial

PAUSED = int(Status.DONE)
NEEDS_PYTHON = -1
NEEDS_SAMPLE = -2
"""The loop returns one of these three, or the status of a scorer that failed."""
_CANCELLED = int(Status.CANCELLED)


@kernel
def advance(trial: Trial, evaluator: Evaluator, until: int) -> int:
    state, request = trial.state, evaluator.whole.request
    while (
        trial.processed < until
        and evaluator.quota > 0
        and request.work_left > evaluator.least_work_left
    ):
        if _is_over(trial):
            break
        if trial.archived < trial.arrivals.count:
            status = _archive_arrival(trial, evaluator)
            if status != PAUSED:
                return status
            continue
        if not trial.is_proposed and not state.propose(state, trial):
            return NEEDS_PYTHON
        trial.is_proposed = True
        if evaluator.edition != trial.sample.edition:
            return NEEDS_SAMPLE
        wanted = min(until - trial.processed, evaluator.quota, evaluator.chunk)
        end = min(trial.batch.count, trial.counted + wanted)
        status, first = _score(trial, evaluator, end), trial.counted
        if status == PAUSED:
            status = _count(trial, evaluator, end)
        if status != PAUSED:
            return status
        evaluator.quota -= max(end - first, 1)
        if trial.counted == trial.batch.count:
            state.receive(state, trial)
            note(trial.log, state.population, trial.archive.leader, trial.processed)
            clear(trial.batch)
            trial.is_proposed, trial.counted, trial.bound = False, 0, math.inf
            trial.is_draft = trial.wants_outputs = False
    return PAUSED


@kernel
def _is_over(trial: Trial) -> bool:
    return trial.is_solved and trial.stops and trial.processed >= trial.stops_at


@kernel
def _archive_arrival(trial: Trial, evaluator: Evaluator) -> int:
    """Score the next arrival for the archive alone. That is not counted as a candidate."""
    archive, arrivals, index = trial.archive, trial.arrivals, trial.archived
    status = _verify(trial, evaluator, arrivals, index, math.inf)
    if status == PAUSED:
        keep_if_better(archive, archive.best, arrivals, index, evaluator.verdicts[0])
        arrivals.members[index] = evaluator.verdicts[0]
        keep_by_size(archive, arrivals, index)
        trial.archived += 1
    return status


@kernel
def _score(trial: Trial, evaluator: Evaluator, end: int) -> int:
    batch, scorer, count = trial.batch, evaluator.sampled, _list_jobs(trial, evaluator, end)
    if count == 0:
        return PAUSED
    request, evaluator.is_verifying = scorer.request, False
    request.errors, request.outputs = (
        (0, scorer.outputs) if trial.wants_outputs else (scorer.errors, 0)
    )
    request.work_left = evaluator.whole.request.work_left
    status = call(scorer, batch, evaluator.jobs, count, trial.bound)
    evaluator.whole.request.work_left = request.work_left
    if status == PAUSED and evaluator.memo.count:
        remember(evaluator.memo, evaluator.jobs, count, trial.bound)
    return status


@kernel
def _list_jobs(trial: Trial, evaluator: Evaluator, end: int) -> int:
    batch, memo, count = trial.batch, evaluator.memo, 0
    memo.round += 1
    for index in range(trial.counted, end):
        member, job = batch.members[index], count
        if member.hits != UNSCORED:
            continue
        if memo.count:
            slot = find(memo, program(batch, index))
            if look_up(memo, slot, member, trial.bound):
                continue
            job = job_for(memo, slot, count)
        evaluator.job_of_member[index - trial.counted] = job
        if job == count:
            evaluator.jobs[job].start, evaluator.jobs[job].size = member.start, member.size
            count += 1
    return count


@kernel
def _count(trial: Trial, evaluator: Evaluator, end: int) -> int:
    """Take the scores one by one, as far as the first solution."""
    batch, first, words = trial.batch, trial.counted, trial.batch.row_words
    while trial.counted < end and not _is_over(trial):
        index = trial.counted
        member = batch.members[index]
        if member.hits == UNSCORED:
            job, start = evaluator.job_of_member[index - first], member.start
            batch.members[index] = evaluator.jobs[job]
            member.start = start
            if words:
                copy_words(batch.rows, index * words, evaluator.sampled.rows, job * words, words)
        if member.abandoned:
            member.hits = member.faults = member.cause = 0
        elif not trial.is_draft or member.hits == trial.sample.count:
            status = _archive_candidate(trial, evaluator, index)
            if status != PAUSED:
                return status
        trial.faults[member.cause] += 1
        trial.counted += 1
        trial.processed += 1
        trial.nodes += member.size
    return PAUSED


@kernel
def _archive_candidate(trial: Trial, evaluator: Evaluator, index: int) -> int:
    """Keep a member of the batch if it is the best so far, or the best of its size."""
    archive, sample, batch = trial.archive, trial.sample, trial.batch
    member = score = batch.members[index]
    passes = member.hits == sample.count
    is_whole = not sample.is_partial
    if _needs_verifying(trial, member):
        is_whole, has_bound = True, archive.leader.count > 0 and not passes
        bound = archive.leader.members[0].error if has_bound else math.inf
        status = _verify(trial, evaluator, batch, index, bound)
        if status != PAUSED:
            return status
        score, sample.record = evaluator.verdicts[0], min(sample.record, member.error)
        if not sample.is_partial:
            batch.members[index] = score
        elif passes and score.hits < trial.cases:
            refute(sample, evaluator.whole.rows, trial.rng)
    if is_whole and not score.abandoned and beats(archive, score, archive.leader):
        _lead(trial, index, score)
    keep_by_size(archive, batch, index)
    return PAUSED


@kernel
def _needs_verifying(trial: Trial, member: Member) -> bool:
    """Whether the member could lead, but its score is of a sample or may be a matter of luck."""
    archive, sample = trial.archive, trial.sample
    passes = member.hits == sample.count
    if not sample.is_partial:
        return passes and trial.repeats > 0 and beats(archive, member, archive.leader)
    if trial.is_draft and sample.is_refuted:
        return False
    if trial.is_solved:
        return passes and member.size < archive.leader.members[0].size
    return archive.leader.count == 0 or passes or member.error < sample.record


@kernel
def _verify(trial: Trial, evaluator: Evaluator, pool: Pool, index: int, bound: float) -> int:
    """Score a program on every case, and repeat that while it solves. No candidate is counted."""
    verdict, request, evaluator.is_verifying = evaluator.verdicts[0], evaluator.whole.request, True
    verdict.start, verdict.size = pool.members[index].start, pool.members[index].size
    misses = request.misses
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
def _lead(trial: Trial, index: int, score: Member) -> None:
    archive = trial.archive
    solves = score.hits == archive.hits_to_solve
    if solves and (not trial.is_solved or score.size < archive.leader.members[0].size):
        trial.is_solved, trial.stops_at = True, trial.processed + trial.linger * score.size
    keep_if_better(archive, archive.leader, trial.batch, index, score)
    keep_if_better(archive, archive.best, trial.batch, index, score)
