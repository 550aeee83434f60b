"""How `auto` shares its work between evolution and deduction.

    evolution goes first, and has all the work for as long as it keeps gaining cases
    for each unit that it then works without gain, deduction gets several

An easy problem is so solved before deduction starts, and one that evolution is climbing steadily
is left to it. Deduction gets less where it cannot use all that the problem offers.
"""

from __future__ import annotations

from ...engine.trial import Trial
from ...engine.work import SECOND
from ...jit import Struct, kernel
from ...synthesis.deducer import Deducer, has_finds, why_not_deducible
from ...synthesis.language import has_hints
from ...trees.pool import Pool

_HEAD_START = SECOND // 12
_GRACE = 1.5
"""After a gain, evolution goes on alone until its work is this many times what it was."""
_SHARE, _SMALL_SHARE = 6.0, 0.5


class Sharing(Struct):
    deducer: Deducer
    share: float
    """Deduction's work for each unit of evolution's."""
    gained_at: int
    """Evolution's work when it last gained a case, or shrank a solution of its own."""
    has_deduced: bool

    def __init__(self, trial: Trial, megabytes: int) -> None:
        super().__init__(deducer=Deducer(trial, megabytes), share=_SHARE * bool(megabytes))

    def serve(self, trial: Trial, best: Pool) -> int:
        """Give deduction its turn, if one is due, and say how much work that was."""
        if not is_deduction_due(self, trial):
            return 0
        if self.deducer.work == 0:  # found out only now, since an easy problem never needs it
            problem = trial.problem
            if why_not_deducible(problem):
                self.share = 0.0
                return 0
            self.share = (
                _SHARE if has_hints(problem) and not problem.vocabulary.adfs else _SMALL_SHARE
            )
        work = self.deducer.advance(trial, best)
        self.has_deduced = self.deducer.has_answer
        return work


@kernel
def is_deduction_due(sharing: Sharing, trial: Trial) -> bool:
    deducer = sharing.deducer
    if deducer.is_over or has_finds(deducer) or trial.archive.leader.pool.count == 0:
        return False
    stalled = trial.work - deducer.work - _GRACE * sharing.gained_at - _HEAD_START
    return deducer.work < sharing.share * stalled


@kernel
def note_gain(sharing: Sharing, trial: Trial) -> None:
    sharing.gained_at = trial.work - sharing.deducer.work
