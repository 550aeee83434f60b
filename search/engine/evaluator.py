"""The scorer as the loop calls it: on every case, and perhaps on a sample of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from sexpr.abi import CANDIDATE, REQUEST, Status

from ..jit import Array, Ints, Shorts, Struct, kernel
from ..trees.pool import Member, Pool
from .memo import Memo
from .trial import Detail, Trial

_CHUNK = 4096
_CHUNK_WORDS = 1 << 20


class Session(Protocol):
    """What a search needs of the scorer: see `sexpr.native.abi`."""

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
    errors: int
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
    """These two are what the request holds when it asks for them."""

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
    """On every case. Its request holds the work that is still allowed."""
    sampled: ScorerCall
    """On the trial's sample, if that is partial, and else the same."""
    edition: int
    """Of that sample."""
    is_verifying: bool
    verdicts: Array[Member]
    """The score of the program being verified, and a copy of it from before the last repeat."""
    jobs: Array[Member]
    job_of_member: Ints
    memo: Memo
    chunk: int
    quota: int
    """Candidates left in this slice."""
    least_work_left: int
    """The slice also ends when the request's `work_left` has fallen to this."""

    def __init__(self, trial: Trial, session: Session) -> None:
        words, is_partial = trial.batch.row_words, trial.sample.is_partial
        chunk = min(_CHUNK, max(1, _CHUNK_WORDS // max(words, 1)))
        super().__init__(
            jobs=np.zeros(chunk, CANDIDATE), verdicts=np.zeros(2, CANDIDATE), chunk=chunk
        )
        self._words = chunk * words
        if is_partial:
            self.whole = ScorerCall(session, Detail.MISSES, Detail.MISSES.words(trial.cases))
        else:
            self.whole = self.sampled = ScorerCall(session, trial.detail, self._words)
        self.job_of_member = np.zeros(chunk, np.int64)
        self.memo = Memo(
            trial.problem, chunk, wanted=trial.detail is Detail.NONE and not is_partial
        )

    def take_sample(self, trial: Trial) -> None:
        problem = trial.problem
        cases = problem.cases.take(np.asarray(trial.sample.cases))
        session = problem.session(trial.space.largest, cases)
        session.request["cancel"] = self.whole.session.cancel.ctypes.data
        self.sampled, self.edition = (
            ScorerCall(session, trial.detail, self._words),
            trial.sample.edition,
        )

    def check(self, status: int) -> None:
        """Raise what made the scorer fail, if it did."""
        if status != Status.DONE:
            (self.whole if self.is_verifying else self.sampled).session.check(status)


@kernel
def call(scorer: ScorerCall, pool: Pool, jobs: Array[Member], count: int, bound: float) -> int:
    request = scorer.request
    request.ops, request.values, request.candidates = pool.ops, pool.values, jobs
    request.count, request.bound = count, bound
    return scorer.score(request)
