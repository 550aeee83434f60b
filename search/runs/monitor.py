"""Advancing a search under a time limit, with reports of its progress."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

from ..engine.alarm import alarm
from ..parallel.plan import SEARCHING_SHARE, AnySearch
from ..results.result import Interrupted, Progress, Result, Stop
from ..settings.arguments import require_progress
from ..trees.pool import Overcrowded

Report: TypeAlias = Callable[[Progress], object]

_REPORT_EVERY = 0.1
_GRACE = 0.2


class Monitor:
    def __init__(
        self,
        search: AnySearch,
        seconds: float | None,
        progress: Report | None,
        settle: bool = False,
    ) -> None:
        require_progress(progress)
        self._settle = settle
        self._search, self._seconds, self._progress = search, seconds or math.inf, progress
        self._searching = self._seconds * (SEARCHING_SHARE if search.needs_finishing else 1.0)
        self._grace = min(_GRACE, self._seconds / 50)
        self._report_at = 0.0
        self.has_halted = False
        self.reason: Stop = "progress"

    def advance(self, until: int | None = None, pause: Callable[[], object] = bool) -> None:
        # A host's slow function can keep a slice from ending, and the time limit from being seen.
        search = self._search
        try:
            with alarm(self._searching - search.seconds + self._grace, search.cut_slice):
                search.advance(until, lambda: self._halts() or pause())
        except Overcrowded as failure:
            failure.result = self.result("progress") if search.best else None
            raise
        except Exception as failure:  # from a user's function, most likely
            if search.best:
                failure.add_note(f"The best program so far was {search.best}")
            raise

    def finish(self) -> Result:
        try:
            self.advance()
        except KeyboardInterrupt:
            if not self._search.best:
                raise
            raise Interrupted(self.result("interrupted")) from None
        return self.result(self.reason)

    def result(self, stopped: Stop, finished: bool = True) -> Result:
        """The result so far, polished in the time that is left if it is `finished`."""
        left = self._seconds - self._search.seconds
        return self._search.result(stopped, finished=finished, seconds=left)

    def _halts(self) -> bool:
        now = self._search.seconds
        if now >= self._searching:
            self.has_halted, self.reason = True, "seconds"
        elif self._settle and self._search.has_settled:
            self.has_halted, self.reason = True, "settled"
        elif self._progress and now >= self._report_at and (report := self._search.progress()):
            self._report_at = now + _REPORT_EVERY
            self.has_halted = bool(self._progress(report))
        return self.has_halted
