"""Threads that score a request together, behind the scorer's own calling convention.

A request is cut into tasks, each of some candidates on one segment of the cases or on all. The
segments' totals are added in order, as the scorer adds them, so no score changes by a bit.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from sexpr.abi import CANDIDATE, REQUEST, Status

from ..jit import Array, Struct, kernel
from ..trees.pool import Member

_DONE, _NO_ROOM = int(Status.DONE), int(Status.NO_ROOM)
MOST_SCORES = 1 << 16
_SCORE_BYTES = CANDIDATE.itemsize
WORTH_WAKING = 20_000
"""The scorer's work, in rough nanoseconds, below which one thread is quicker."""
_SPINS = 4_000


class Task(Struct):
    """The request of one thread's own session."""

    layout = REQUEST

    ops: int
    values: int
    candidates: int
    count: int
    bound: float
    most_work: int
    focus: int
    errors: int
    nearness: int
    misses: int
    outputs: int
    work_left: int
    first: int
    below: int


class Worker(Struct):
    task: Task
    begun: int
    ended: int
    """`begun` and `ended` are locks, each released as a signal."""


class ThreadPool(Struct):
    score: Callable[[Task], int]
    acquire: Callable[[int, int], int]
    release: Callable[[int], None]
    workers: Array[Worker]
    size: int
    """The number of workers, of which the first is the calling thread."""
    is_closed: bool
    cases: int
    divisor: float
    is_open_ended: bool
    is_scalar: bool
    length: int
    """The number of cases in a segment."""
    is_even: bool
    scores: Array[Member]
    """Each candidate's score on each segment."""
    scores_address: int
    candidate_work: int
    """The work of a candidate: a moving average, since some are soon abandoned and some not."""

    request: Task
    segments: int
    groups: int
    lock: int
    """The lock that guards the fields below."""
    taken: int
    status: int
    slack: float
    """What a segment's total must exceed for its candidate to be surely over the bound."""


class SharedRequest(Struct):
    """The request that the search fills in."""

    layout = REQUEST

    candidates: Array[Member]
    scratch: ThreadPool


@kernel
def _wait(threads: ThreadPool, lock: int) -> None:
    """Acquire a lock, spinning first, since waking a thread can take longer than a task."""
    for _ in range(_SPINS):
        if threads.acquire(lock, 0) & 1:
            return
    threads.acquire(lock, 1)


@kernel
def serve(threads: ThreadPool, number: int) -> None:
    worker = threads.workers[number]
    while number > 0:
        _wait(threads, worker.begun)
        if threads.is_closed:
            return
        _work(threads, worker.task)
        threads.release(worker.ended)


@kernel
def score_together(shared: SharedRequest) -> int:
    threads = shared.scratch
    request, candidates = threads.request, shared.candidates
    if request.count > MOST_SCORES:
        return _NO_ROOM
    workers = _divide(threads, request)
    for segment in range(threads.segments):
        for index in range(request.count):
            threads.scores[segment * request.count + index] = candidates[index]
    for number in range(workers):
        threads.workers[number].task.work_left = request.work_left
        if number > 0:
            threads.release(threads.workers[number].begun)
    _work(threads, threads.workers[0].task)
    work = longest = 0
    for number in range(workers):
        if number > 0:
            _wait(threads, threads.workers[number].ended)
        spent = request.work_left - threads.workers[number].task.work_left
        work, longest = work + spent, max(longest, spent)
    request.work_left -= longest
    threads.candidate_work = (15 * threads.candidate_work + work // max(request.count, 1)) // 16
    for index in range(request.count):
        candidates[index] = threads.scores[index]
        if threads.segments > 1:
            _add_segments(threads, candidates[index], index)
    return threads.status


@kernel
def _divide(threads: ThreadPool, request: Task) -> int:
    """Choose the tasks, and give the number of workers that they need."""
    threads.taken, threads.status, threads.segments, threads.groups = 0, _DONE, 1, 1
    threads.slack = request.bound
    if request.outputs or request.count * threads.candidate_work < WORTH_WAKING:
        return 1
    segments = (threads.cases + threads.length - 1) // threads.length
    if 1 < segments <= MOST_SCORES // max(request.count, 1):
        threads.segments = segments
        roomy = request.bound * threads.divisor * (1.0 + 1e-9) + 1e-300  # beyond any rounding
        threads.slack = math.inf if threads.is_open_ended else roomy
    # In lanes, the candidates of a task share their subtrees' work, so few tasks are best.
    if threads.segments == 1 or not threads.is_even:
        threads.groups = min(request.count, threads.size * (16 if threads.is_scalar else 1))
    return max(1, min(threads.size, threads.segments * threads.groups))


@kernel
def _work(threads: ThreadPool, task: Task) -> None:
    request, status, total = threads.request, _DONE, 0.0
    count, cases = request.count, threads.cases
    while True:
        _wait(threads, threads.lock)
        if status != _DONE:
            threads.status = status
        if threads.slack < math.inf:
            threads.slack -= total
        number, task.bound = threads.taken, threads.slack
        threads.taken += 1
        is_over = threads.status != _DONE or (threads.segments > 1 and threads.slack == -math.inf)
        threads.release(threads.lock)
        if is_over or number >= threads.segments * threads.groups:
            return
        segment, group = number // threads.groups, number % threads.groups
        first, end = count * group // threads.groups, count * (group + 1) // threads.groups
        task.ops, task.values, task.outputs = request.ops, request.values, request.outputs
        task.focus, task.nearness = request.focus, request.nearness
        task.most_work = request.most_work
        task.candidates = threads.scores_address + (segment * count + first) * _SCORE_BYTES
        task.count, task.first = end - first, segment * threads.length
        task.below = cases if segment == threads.segments - 1 else task.first + threads.length
        task.errors = request.errors + 8 * first * cases if request.errors else 0
        task.misses = request.misses + 8 * first * ((cases + 63) // 64) if request.misses else 0
        status = threads.score(task)
        if count == 1 and threads.segments > 1:
            total = threads.scores[segment].error


@kernel
def _add_segments(threads: ThreadPool, candidate: Member, index: int) -> None:
    """Add the later segments' scores to the candidate, which holds that of the first."""
    request, total = threads.request, candidate.error
    for segment in range(1, threads.segments):
        part = threads.scores[segment * request.count + index]
        total += part.error
        candidate.hits += part.hits
        candidate.faults += part.faults
        candidate.work += part.work
        candidate.unreached &= part.unreached
        candidate.cause = candidate.cause if candidate.cause else part.cause
    error = total / threads.divisor
    if not math.isfinite(error) or threads.slack == -math.inf:
        error = math.inf
    candidate.abandoned = error > request.bound
    candidate.error = math.inf if candidate.abandoned else error
    candidate.unreached = 0 if candidate.abandoned else candidate.unreached
