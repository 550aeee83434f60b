"""Threads that score a request together, behind the scorer's own calling convention.

A request is cut into tasks, each of some candidates on one segment of the cases or on all. The
segments' totals are added in order, as the scorer adds them, so no score changes by a bit.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from sexpr.abi import CANDIDATE, REQUEST, Status

from ..jit import Array, Struct, kernel
from ..trees.pool import Member

if TYPE_CHECKING:
    pass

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
    errors: int
    misses: int
    outputs: int
    work_left: int
    first: int
    below: int


class Worker(Struct):
    task: Task
    begun: int
    ended: int
    """Two locks, each released as a signal."""


class ThreadPool(Struct):
    score: Callable[[Task], int]
    acquire: Callable[[int, int], int]
    release: Callable[[int], None]
    workers: Array[Worker]
    size: int
    """The first worker is the calling thread."""
    is_dismissed: bool
    cases: int
    divisor: float
    is_open_ended: bool
    is_scalar: bool
    length: int
    """Of a segment."""
    is_even: bool
    scores: Array[Member]
    """For each segment, each candidate's score on it."""
    scores_address: int
    candidate_work: int
    """A moving average, since a walk mixes candidates that are soon abandoned with others."""

    order: Task
    segments: int
    groups: int
    turn: int
    """The lock on the rest."""
    taken: int
    status: int
    slack: float
    """What a segment's total must exceed for its candidate to be surely over the bound."""


class Order(Struct):
    """The request that the search fills in."""

    layout = REQUEST

    candidates: Array[Member]
    scratch: ThreadPool


@kernel
def _wait(pool: ThreadPool, lock: int) -> None:
    """Waking a thread can take longer than a task, so spin a little before sleeping."""
    for _ in range(_SPINS):
        if pool.acquire(lock, 0) & 1:
            return
    pool.acquire(lock, 1)


@kernel
def serve(pool: ThreadPool, number: int) -> None:
    worker = pool.workers[number]
    while number > 0:
        _wait(pool, worker.begun)
        if pool.is_dismissed:
            return
        _work(pool, worker.task)
        pool.release(worker.ended)


@kernel
def score_together(request: Order) -> int:
    pool = request.scratch
    order, candidates = pool.order, request.candidates
    if order.count > MOST_SCORES:
        return _NO_ROOM
    workers = _divide(pool, order)
    for segment in range(pool.segments):
        for index in range(order.count):
            pool.scores[segment * order.count + index] = candidates[index]
    for number in range(workers):
        pool.workers[number].task.work_left = order.work_left
        if number > 0:
            pool.release(pool.workers[number].begun)
    _work(pool, pool.workers[0].task)
    work = longest = 0
    for number in range(workers):
        if number > 0:
            _wait(pool, pool.workers[number].ended)
        spent = order.work_left - pool.workers[number].task.work_left
        work, longest = work + spent, max(longest, spent)
    order.work_left -= longest
    pool.candidate_work = (15 * pool.candidate_work + work // max(order.count, 1)) // 16
    for index in range(order.count):
        candidates[index] = pool.scores[index]
        if pool.segments > 1:
            _add_segments(pool, candidates[index], index)
    return pool.status


@kernel
def _divide(pool: ThreadPool, order: Task) -> int:
    """Choose the tasks, and give the number of workers that they need."""
    pool.taken, pool.status, pool.segments, pool.groups = 0, _DONE, 1, 1
    pool.slack = order.bound
    if order.outputs or order.count * pool.candidate_work < WORTH_WAKING:
        return 1
    segments = (pool.cases + pool.length - 1) // pool.length
    if 1 < segments <= MOST_SCORES // max(order.count, 1):
        pool.segments = segments
        roomy = order.bound * pool.divisor * (1.0 + 1e-9) + 1e-300  # beyond any rounding
        pool.slack = math.inf if pool.is_open_ended else roomy
    # In lanes, the candidates of a task share their subtrees' work, so few tasks are best.
    if pool.segments == 1 or not pool.is_even:
        pool.groups = min(order.count, pool.size * (16 if pool.is_scalar else 1))
    return max(1, min(pool.size, pool.segments * pool.groups))


@kernel
def _work(pool: ThreadPool, task: Task) -> None:
    order, status, total = pool.order, _DONE, 0.0
    while True:
        _wait(pool, pool.turn)
        if status != _DONE:
            pool.status = status
        if pool.slack < math.inf:
            pool.slack -= total
        number, task.bound = pool.taken, pool.slack
        pool.taken += 1
        is_over = pool.status != _DONE or (pool.segments > 1 and pool.slack == -math.inf)
        pool.release(pool.turn)
        if is_over or number >= pool.segments * pool.groups:
            return
        segment, group = number // pool.groups, number % pool.groups
        first, end = order.count * group // pool.groups, order.count * (group + 1) // pool.groups
        task.ops, task.values, task.outputs = order.ops, order.values, order.outputs
        task.candidates = pool.scores_address + (segment * order.count + first) * _SCORE_BYTES
        task.count, task.first = end - first, segment * pool.length
        task.below = pool.cases if segment == pool.segments - 1 else task.first + pool.length
        task.errors = order.errors + 8 * first * pool.cases if order.errors else 0
        task.misses = order.misses + 8 * first * ((pool.cases + 63) // 64) if order.misses else 0
        status = pool.score(task)
        if order.count == 1 and pool.segments > 1:
            total = pool.scores[segment].error


@kernel
def _add_segments(pool: ThreadPool, candidate: Member, index: int) -> None:
    """The candidate holds its first segment's score."""
    order, total = pool.order, candidate.error
    for segment in range(1, pool.segments):
        part = pool.scores[segment * order.count + index]
        total += part.error
        candidate.hits += part.hits
        candidate.faults += part.faults
        candidate.cause = candidate.cause if candidate.cause else part.cause
    error = total / pool.divisor
    if not math.isfinite(error) or pool.slack == -math.inf:
        error = math.inf
    candidate.abandoned = error > order.bound
    candidate.error = math.inf if candidate.abandoned else error
