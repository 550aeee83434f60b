"""Running a search while saving it, and taking one up where it was left."""

from __future__ import annotations

import logging
import os
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from sexpr import Error

from ..engine.history import after
from ..folders.files import Folder, Unsaved, checksum
from ..folders.manifest import Manifest, require_storable
from ..folders.saved import RESULT, SavedRun, StoredResult
from ..folders.state import discard_state, read_state, write_state
from ..folders.timing import SaveTimer, signals_deferred
from ..folders.values import encode
from ..parallel.plan import AnySearch, Plan, begin
from ..parallel.release import engine_digest
from ..results.result import Interrupted, Result, Stop
from .monitor import Monitor, Report

if TYPE_CHECKING:
    from sexpr import Problem

_FIRST_SAVE, _LEAST_INTERVAL = 0.5, 1.0


def keep_run(
    path: str | os.PathLike[str], problem: Problem, plan: Plan, search: AnySearch, monitor: Monitor
) -> Result:
    require_storable([plan.strategy])
    with Folder(path).claimed() as folder:
        manifest = Manifest.create(folder, "run", {problem.name: problem}, plan, [plan.strategy])
        return _SavingRun(folder, manifest, search, monitor).finish()


def resume_run(
    saved: SavedRun,
    plan: Plan,
    workers: int | None,
    executor: Executor | None,
    trust: bool,
    progress: Report | None,
) -> Result:
    """Finish a saved run, under a plan that may have new limits. The caller holds the lock."""
    folder, manifest, stored = saved.folder, saved.manifest, saved.stored
    if stored and stored.ends(plan):
        return saved.result
    done = stored.processed if stored else 0
    if plan.budget is not None and plan.budget < done:
        raise Error(f"{done:,} candidates are spent already; the budget is the total, with those")
    manifest.require_bound(saved.bindings)
    state = read_state(folder, _identity(manifest), trust) if manifest.can_load_state else None
    is_unchanged = manifest.is_of_this_engine and not manifest.edited
    can_repeat = is_unchanged and "resumed-by" not in manifest.versions
    earlier = saved.result if stored else None
    if earlier and not (state or can_repeat):
        programs = [program for program, _ in earlier.front + earlier.larger]
        plan = replace(plan, strategy=plan.strategy.with_room_for(saved.problem, programs))
    with begin(saved.problem, plan, workers, executor) as search:
        if state:
            search.restore(state)
        elif earlier and not can_repeat:
            search.inherit(earlier)
        search.budget = plan.budget  # which islands check against what they have spent
        if plan.budget is not None and plan.budget < search.processed:
            raise Error(f"{search.processed:,} candidates are spent already; raise the budget")
        if not (state or can_repeat):
            discard_state(folder)
            consequence = "It goes on from its saved programs, so this is not the identical run."
            manifest = manifest.take_over(folder, consequence)
        elif not is_unchanged:
            consequence = "It goes on from where it stopped, so this is not the identical run."
            manifest = manifest.take_over(folder, consequence)
        elif earlier and not state and not _repeat(search, saved, progress):
            return earlier
        if earlier:  # which the state may lack, if it was lost or could not be saved
            search.remember(earlier)
        search.seconds = stored.seconds if stored else 0.0
        if plan != saved.plan:
            manifest = manifest.amend(folder, plan)
        monitor = Monitor(search, plan.seconds, progress)
        inherited = None if can_repeat else earlier
        return _SavingRun(folder, manifest, search, monitor, inherited).finish()


def _repeat(search: AnySearch, saved: SavedRun, progress: Report | None) -> bool:
    """Run a new search as far as the saved one got. False if it was stopped on the way."""
    logging.getLogger("sexpr.search").warning(
        f"{saved.path} has no state that you sealed, so its {saved.result.seconds:,.0f} s of "
        "search are being repeated, to the same result. If its state.bin is from a source "
        "that you trust, --trust continues at once."
    )
    catching_up = Monitor(search, None, progress)
    catching_up.advance(saved.result.processed)
    return not catching_up.has_halted


def _identity(manifest: Manifest) -> str:
    """A digest of all that the saved state depends on."""
    settings = manifest.settings | {"budget": None, "seconds": None}
    return checksum(encode([engine_digest(), manifest.problems, settings]))


class _SavingRun:
    def __init__(
        self,
        folder: Folder,
        manifest: Manifest,
        search: AnySearch,
        monitor: Monitor,
        earlier: Result | None = None,
    ) -> None:
        self._folder, self._identity = folder, _identity(manifest)
        self._search, self._monitor, self._earlier = search, monitor, earlier
        self._timer, self._seen = SaveTimer(_FIRST_SAVE, _LEAST_INTERVAL), search.processed

    def finish(self) -> Result:
        search, monitor, result = self._search, self._monitor, None
        try:
            with signals_deferred(search.cut_slice) as caught:
                while True:
                    monitor.advance(pause=lambda: caught or self._is_due())
                    if caught or monitor.has_halted or search.stopped:
                        break
                    with self._timer.saving():
                        self._save("progress", finished=False)
                if search.best or not caught:
                    result = self._save("interrupted" if caught else monitor.reason, finished=True)
        except BaseException as failure:
            if result is None and search.best and not isinstance(failure, Unsaved):
                result = self._save_without_state()
            if result is None or not isinstance(failure, KeyboardInterrupt):
                raise
            raise Interrupted(result) from None
        if result is None:
            raise KeyboardInterrupt
        return result

    def _is_due(self) -> bool:
        """Whether to save: only just after a candidate, lest saving keep a slow one from ending."""
        before, self._seen = self._seen, self._search.processed
        return self._seen > before and self._timer.is_due

    def _save(self, stopped: Stop, finished: bool) -> Result:
        result = self._result(stopped, finished)
        try:
            # The state goes first, so that no work is repeated after a crash between the two.
            write_state(self._folder, self._identity, self._search.arrays())
            self._folder.write_json(RESULT, encode(StoredResult.of(result)))
        except Unsaved as failure:
            failure.result = result
            raise
        return result

    def _save_without_state(self) -> Result:
        """Keep the programs after an exception, which may have left the state half changed."""
        result = self._result("interrupted", finished=False)
        with suppress(Unsaved):
            self._folder.write_json(RESULT, encode(StoredResult.of(result)))
        return result

    def _result(self, stopped: Stop, finished: bool) -> Result:
        result = self._monitor.result(stopped, finished)
        if not self._earlier:
            return result
        return replace(result, history=after(self._earlier.history, result.history))
