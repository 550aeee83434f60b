"""How `auto` shares its work between evolution and deduction.

    evolution goes first, and has all the work for as long as it keeps gaining cases
    for each unit that it then works without gain, deduction gets several
    a solution with few cases, or of many symbols, waits for deduction's first rounds to beat it,
        and for twice as many if it has fewer cases than nodes

An easy problem is so solved before deduction starts, and one that evolution is climbing steadily
is left to it. Deduction gets less where it cannot use all that the problem offers.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...engine.trial import Trial
from ...engine.work import CASES_TO_TRUST_A_NODE, SECOND
from ...jit import Struct, kernel
from ...synthesis.deducer import Deducer, has_finds, why_not_deducible
from ...synthesis.language import has_hints
from ...trees.pool import Pool

if TYPE_CHECKING:
    from sexpr import Problem

_HEAD_START = SECOND // 12
_GRACE = 1.5
"""After a gain, evolution goes on alone until its work is this many times what it was."""
_SHARE, _SMALL_SHARE = 6.0, 0.5
_REVIEWS, _MANY_SYMBOLS = 3, 50
_MOMENT = SECOND // 200
"""Enough work to score what deduction has found, before a solved search ends."""


class Sharing(Struct):
    deducer: Deducer
    share: float
    """Deduction's work for each unit of evolution's."""
    gained_at: int
    """Evolution's work when it last gained a case, or shrank a solution of its own."""
    has_deduced: bool
    reviews: int
    """How many rounds a solution waits for, if it has few cases or came from many symbols."""
    has_many_symbols: bool

    def __init__(self, trial: Trial, megabytes: int) -> None:
        vocabulary = trial.problem.vocabulary
        own_reviews = len(range(trial.island, _REVIEWS, trial.islands))
        may_review = megabytes and trial.lingers and trial.problem.scorer.shape != "bits"
        super().__init__(
            deducer=Deducer(trial, megabytes),
            share=_SHARE if megabytes else 0.0,
            reviews=own_reviews * len(vocabulary.results) if may_review else 0,
            has_many_symbols=len(vocabulary.symbols) > _MANY_SYMBOLS,
        )

    def serve(self, trial: Trial, best: Pool) -> int:
        """Give deduction the turn that is due, and say how much work that was."""
        if self.deducer.work == 0:  # found out only now, since an easy problem never needs it
            self.share = _share_for(trial.problem)
            self.reviews = self.reviews if self.share == _SHARE else 0
            if not is_deduction_due(self, trial):
                return 0
        is_review = _is_under_review(self, trial)
        work = self.deducer.advance(trial, best)
        self.has_deduced = self.deducer.has_answer
        if (is_review or has_finds(self.deducer)) and not self.deducer.is_over:
            trial.stops_at = max(trial.stops_at, trial.work + work + _MOMENT)
        return work


def _share_for(problem: Problem) -> float:
    if why_not_deducible(problem):
        return 0.0
    # On Bools alone, evolution runs 64 cases in a word, and deduction only one.
    is_hampered = problem.vocabulary.adfs or problem.scorer.shape == "bits"
    return _SHARE if has_hints(problem) and not is_hampered else _SMALL_SHARE


@kernel
def is_deduction_due(sharing: Sharing, trial: Trial) -> bool:
    deducer = sharing.deducer
    if deducer.is_over or has_finds(deducer) or trial.archive.leader.pool.count == 0:
        return False
    stalled = trial.work - deducer.work - _GRACE * sharing.gained_at - _HEAD_START
    return deducer.work < sharing.share * stalled or _is_under_review(sharing, trial)


@kernel
def _is_under_review(sharing: Sharing, trial: Trial) -> bool:
    has_few_cases = trial.cases < CASES_TO_TRUST_A_NODE * trial.archive.leader.cost
    is_doubtful = has_few_cases or sharing.has_many_symbols
    reviews = sharing.reviews * (2 if trial.cases < trial.archive.leader.cost else 1)
    return trial.is_solved and is_doubtful and sharing.deducer.turn < reviews


@kernel
def note_gain(sharing: Sharing, trial: Trial) -> None:
    sharing.gained_at = trial.work - sharing.deducer.work
