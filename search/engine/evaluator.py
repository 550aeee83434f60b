"""The scorer as the loop calls it: on every case, and perhaps on a sample of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from sexpr import Cases
from sexpr.abi import CANDIDATE, REQUEST, Status

from ..jit import Array, Ints, Shorts, Struct, kernel
from ..settings.spec import MOST
from ..trees.pool import Member, Pool
from .memo import Memo
from .trial import Detail, Trial

PAUSED = int(Status.DONE)
NEEDS_PYTHON, NEEDS_SAMPLE, NEEDS_FRESH = -1, -2, -3
"""The loop returns one of these four, or the status of a scorer that failed."""
_CHUNK = 4096
_CHUNK_WORDS = 1 << 20


class Session(Protocol):
    """What a search needs of the scorer: see `sexpr.abi`."""

    @property
    def function(self) -> int: ...
    @property
    def request(self) -> NDArray[Any]: ...
    @property
    def cancel(self) -> NDArray[Any]: ...
    def check(self, status: int) -> None: ...


class Request(Struct):
    layout = REQUEST

    ops: Shorts
    values: Ints
    candidates: Array[Member]
    count: int
    bound: float
    most_work: int
    focus: int
    errors: int
    nearness: int
    misses: int
    outputs: int
    work_left: int


class ScorerCall(Struct):
    """A session as kernels call it, with the rows that it writes to."""

    is_state = False

    score: Callable[[Request], int]
    request: Request
    rows: Ints
    errors: int
    outputs: int
    """The addresses that the request holds when it asks for errors, and for outputs."""

    def __init__(self, session: Session, detail: Detail, words: int) -> None:
        rows = np.zeros(words, np.int64)
        self.session, self._columns = session, np.array([rows.ctypes.data])
        super().__init__(score=session.function, request=session.request, rows=rows)
        self.outputs = self._columns.ctypes.data
        self.errors = rows.ctypes.data if detail is Detail.ERRORS else 0
        session.request["errors"] = self.errors
        session.request["misses"] = rows.ctypes.data if detail is Detail.MISSES else 0


class Evaluator(Struct):
    """The sessions of the scorer, and how much the loop may do before it returns."""

    is_state = False

    whole: ScorerCall
    """The call on every training case. Its request holds the work that is still allowed."""
    sampled: ScorerCall
    """The call on the trial's sample, which at first may be the same one."""
    edition: int
    """The edition of the sample that `sampled` scores on."""
    fresh: ScorerCall
    fresh_count: int
    """How many fresh cases there are, or -1 until they have been drawn."""
    test: Array[Member]
    doubt: int
    """How many fresh cases the program that was last tested on them fails."""
    verdicts: Array[Member]
    """The score of the program being verified, and a copy of it from before the last repeat."""
    jobs: Array[Member]
    job_of_member: Ints
    memo: Memo
    chunk: int
    quota: int
    """How many more candidates this slice may count."""
    most_work: int
    """The limit on a run that states none of its own."""
    least_work_left: int
    """The slice also ends when the request's `work_left` has fallen to this."""

    def __init__(self, trial: Trial, session: Session) -> None:
        words, is_partial = trial.detail.words(trial.sample.capacity), trial.sample.is_partial
        chunk = min(_CHUNK, max(1, _CHUNK_WORDS // max(words, 1)))
        super().__init__(
            jobs=np.zeros(chunk, CANDIDATE),
            verdicts=np.zeros(2, CANDIDATE),
            chunk=chunk,
            fresh_count=-1,
            most_work=MOST,
        )
        self._words, self.test = chunk * words, np.zeros(1, CANDIDATE)
        if is_partial:
            self.whole = ScorerCall(session, Detail.MISSES, Detail.MISSES.words(trial.cases))
        else:
            self.whole = self.sampled = ScorerCall(session, trial.detail, self._words)
        self.job_of_member = np.zeros(chunk, np.int64)
        self.memo = Memo(
            trial.problem, chunk, wanted=trial.detail is Detail.NONE and not is_partial
        )

    def take_sample(self, trial: Trial) -> None:
        """Make ready to score on the trial's current sample."""
        self.sampled = self._call_on(trial, trial.sampled_cases(), trial.detail, self._words)
        self.edition = trial.sample.edition

    def draw_fresh(self, trial: Trial) -> None:
        """Make ready to test solutions on fresh cases."""
        if cases := trial.problem.fresh_cases:
            self.fresh = self._call_on(trial, cases, Detail.MISSES, Detail.MISSES.words(len(cases)))
        self.fresh_count = len(cases or ())

    def check(self, status: int) -> None:
        """Raise what made the scorer fail, if it did."""
        if status != Status.DONE:
            for scorer in filter(None, (self.sampled, self.whole)):
                scorer.session.check(status)

    def _call_on(self, trial: Trial, cases: Cases, detail: Detail, words: int) -> ScorerCall:
        session = trial.problem.session(trial.space.largest, cases)
        session.request["cancel"] = self.whole.session.cancel.ctypes.data
        return ScorerCall(session, detail, words)


@kernel
def call_beside(
    evaluator: Evaluator,
    scorer: ScorerCall,
    pool: Pool,
    jobs: Array[Member],
    count: int,
    bound: float,
) -> int:
    """Call any of the evaluator's scorers, within the work that the slice still allows."""
    scorer.request.work_left = evaluator.whole.request.work_left
    status = call(scorer, pool, jobs, count, bound)
    evaluator.whole.request.work_left = scorer.request.work_left
    return status


@kernel
def call(scorer: ScorerCall, pool: Pool, jobs: Array[Member], count: int, bound: float) -> int:
    request = scorer.request
    request.ops, request.values, request.candidates = pool.ops, pool.values, jobs
    request.count, request.bound = count, bound
    return scorer.score(request)
