"""The loop that every strategy runs in: propose a batch, score it, count it, hand it back.

The batch waits in the trial while it is scored and counted, a chunk at a time, so the loop can stop
after any candidate, or lose a chunk to a cancelled scorer, and go on to the same result.
"""

from __future__ import annotations

import math

from ..jit import kernel
from ..jit.intrinsics import bits_of, copy_words
from ..settings.spec import MOST
from ..trees.patterns import is_forbidden
from ..trees.pool import UNSCORED, clear
from ..trees.tree import program
from .evaluator import NEEDS_PYTHON, NEEDS_SAMPLE, PAUSED, Evaluator, call_beside
from .log import note
from .memo import find, job_for, look_up, remember
from .trial import Trial
from .verifying import archive_arrival, archive_candidate
from .work import WORTH_A_CANDIDATE, work_of


@kernel
def advance(trial: Trial, evaluator: Evaluator, until: int) -> int:
    state, request = trial.state, evaluator.whole.request
    while (
        trial.processed < until
        and evaluator.quota > 0
        and request.work_left > evaluator.least_work_left
    ):
        if _is_over(trial, evaluator):
            break
        if trial.owed:
            _count_other_work(trial)
            continue
        if trial.archived < trial.arrivals.count:
            status = archive_arrival(trial, evaluator)
            if status != PAUSED:
                return status
            continue
        if not trial.is_proposed and not state.propose(state, trial):
            return NEEDS_PYTHON
        trial.is_proposed = True
        if trial.shop.failure.is_pending:
            return NEEDS_PYTHON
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
            note(trial.log, state.population, trial.archive.leader.pool, trial.processed)
            clear(trial.batch)
            trial.is_proposed, trial.counted, trial.focus = False, 0, 0
            trial.bound, trial.most_work = math.inf, 0
            trial.is_draft = trial.wants_outputs = trial.wants_nearness = False
    return PAUSED


@kernel
def _count_other_work(trial: Trial) -> None:
    trial.owed -= 1
    trial.processed += 1
    trial.unscored += 1
    trial.work += WORTH_A_CANDIDATE


@kernel
def _is_over(trial: Trial, evaluator: Evaluator) -> bool:
    """Whether the search has ended by itself, or by the limit on a run that states none."""
    if trial.is_solved and trial.stops and trial.work >= trial.stops_at:
        return True
    if trial.is_exhausted and trial.archived == trial.arrivals.count:
        return True
    return trial.work >= evaluator.most_work or (trial.has_settled and evaluator.most_work < MOST)


@kernel
def _score(trial: Trial, evaluator: Evaluator, end: int) -> int:
    batch, scorer, count = trial.batch, evaluator.sampled, _list_jobs(trial, evaluator, end)
    if count == 0:
        return PAUSED
    request = scorer.request
    request.focus, request.nearness = trial.focus, trial.wants_nearness
    request.errors, request.outputs = (
        (0, scorer.outputs) if trial.wants_outputs else (scorer.errors, 0)
    )
    request.most_work = trial.most_work
    status = call_beside(evaluator, scorer, batch, evaluator.jobs, count, trial.bound)
    request.most_work = 0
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
    """Take the scores one by one, until the search is over."""
    batch, first, words = trial.batch, trial.counted, trial.batch.row_words
    while trial.counted < end and not _is_over(trial, evaluator):
        index = trial.counted
        member = batch.members[index]
        has_run = member.hits == UNSCORED
        if has_run:
            job, start = evaluator.job_of_member[index - first], member.start
            batch.members[index] = evaluator.jobs[job]
            member.start = start
            if words:
                copy_words(batch.rows, index * words, evaluator.sampled.rows, job * words, words)
        work = work_of(trial.tariff, member, trial.sample.count if has_run else 0)
        if member.abandoned:
            member.hits = member.faults = member.cause = 0
        elif is_forbidden(trial.shop.matcher, program(batch, index)):
            _disqualify(trial, index)
        elif trial.focus == 0 and (not trial.is_draft or member.hits == trial.sample.count):
            status = archive_candidate(trial, evaluator, index)
            if status != PAUSED:
                return status
        trial.faults[member.cause] += 1
        trial.counted += 1
        trial.processed += 1
        trial.work += work
        trial.nodes += member.size
    return PAUSED


@kernel
def _disqualify(trial: Trial, index: int) -> None:
    """Give the worst of scores to a forbidden program, unless it is a step in some working."""
    batch, member = trial.batch, trial.batch.members[index]
    member.hits = member.unreached = 0
    if trial.is_draft and trial.focus == 0:
        return
    member.error = math.inf
    for word in range(batch.row_words):
        cases = min(trial.sample.count - 64 * word, 64)
        worst = ~(-2 << cases - 1) if trial.has_bits else bits_of(math.inf)
        batch.rows[index * batch.row_words + word] = worst
