"""Continuing whatever a folder holds."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from sexpr import Error
from sexpr.native.hosts import Hosts
from sexpr.typed.problem import CEILING, Limits

from ..folders.files import Folder
from ..folders.manifest import Bindings, Manifest
from ..folders.saved import SavedRun
from ..jit import when_compiling
from ..parallel.plan import checked_limits, checked_workers
from ..runs.saving import resume_run
from .opening import open_saved


def resume(
    path: str | os.PathLike[str],
    *,
    budget: int | None = None,
    seconds: float | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    trust: bool = False,
    hosts: Hosts | None = None,
    fitness: Callable[..., Any] | None = None,
    holdout: Callable[..., Any] | None = None,
    ceiling: Limits = CEILING,
    progress: Callable[[Any], object] | None = None,
    compiling: Callable[[], object] | None = None,
) -> Any:
    """Finish a saved run or experiment, and give what `run`, `compare` or `reproduce` would have.

    `budget` and `seconds` are new totals; either replaces both of a run's limits. State that
    another user or machine saved is loaded only with `trust`, and else the search is repeated.
    """
    folder, workers = Folder(path), checked_workers(workers, executor)
    budget, seconds = checked_limits(budget, seconds)
    Manifest.read(folder)  # so that no lock is left in a folder that is not ours
    with folder.locked(), when_compiling(compiling):
        saved = open_saved(folder, Bindings(hosts, fitness, holdout, ceiling))
        if isinstance(saved, SavedRun):
            plan = saved.plan
            if budget or seconds:
                plan = replace(plan, budget=budget, seconds=seconds)
            return resume_run(saved, plan, workers, executor, trust, progress)
        if seconds:
            raise Error("the runs of an experiment have a budget, and no time limit")
        if budget:
            saved.extend(budget)
        return saved.finish(workers, executor, progress)
