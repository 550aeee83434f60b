"""An experiment in a folder: the runs that it plans, and a record of each that has ended."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from sexpr import Error, Program

from ..engine.strategy import Strategy
from ..folders.files import MANIFEST, Folder, Unsaved
from ..folders.manifest import Bindings, Manifest
from ..folders.saved import Saved
from ..folders.timing import SaveTimer
from ..folders.values import decode, encode
from ..settings.spec import Count, checked
from ..stepping.search import Seed
from .comparison import Comparison
from .jobs import MAX_JOBS, Cell, Job, Record, run_jobs
from .reproduction import Reproduction
from .results import Results

RECORDS = "records.json"


@dataclass(frozen=True)
class StoredCell:
    problem: str
    strategy: str
    """The strategy's name, as the results show it."""
    budget: Count
    spec: Strategy


@dataclass(frozen=True)
class Design:
    """The runs that an experiment plans: each cell with each seed."""

    cells: tuple[StoredCell, ...]
    seeds: tuple[Seed, ...]
    tables: tuple[Count, ...]
    """The numbers of the thesis's tables that a reproduction runs."""

    def __post_init__(self) -> None:
        if not 0 < len(self.cells) * len(self.seeds) <= MAX_JOBS:
            raise ValueError(f"an experiment has from 1 to {MAX_JOBS:,} runs")

    def runs(self) -> list[tuple[Cell, int]]:
        cells = (Cell(each.problem, each.strategy, each.budget) for each in self.cells)
        return [(cell, seed) for cell in cells for seed in self.seeds]


class SavedExperiment(Saved):
    def __init__(self, folder: Folder, manifest: Manifest, bindings: Bindings) -> None:
        super().__init__(folder, manifest, bindings)
        with folder.decoding(MANIFEST):
            settings = manifest.settings
            cells = [cell | {"spec": manifest.strategy(cell["spec"])} for cell in settings["cells"]]
            self.design: Design = decode(Design, settings | {"cells": cells})
            if unknown := {cell.problem for cell in self.design.cells} - set(manifest.problems):
                raise KeyError(min(unknown))
        with folder.decoding(RECORDS):
            stored = folder.read_json(RECORDS)["records"] if folder.has(RECORDS) else []
            records: tuple[Record, ...] = decode(tuple[Record, ...], stored)
        self._records = {(record.cell, record.seed): record for record in records}

    @property
    def records(self) -> list[Record]:
        """The records of the runs that have ended, in the order of the design."""
        return [self._records[key] for key in self.design.runs() if key in self._records]

    @property
    def runs_left(self) -> int:
        return len(self.design.runs()) - len(self.records)

    @property
    def is_finished(self) -> bool:
        return not self.runs_left

    @property
    def best(self) -> Program:
        return self.problem.parse(self._best_text(min(self.manifest.problems)), RECORDS)

    def _best_text(self, problem: str) -> str:
        if not (records := [each for each in self.results.records if each.problem == problem]):
            raise Error(f"{self.path} holds no finished run of {problem} yet; resume it")
        return min(records, key=Record.rank).program

    @cached_property
    def results(self) -> Results:
        if not self.records:
            raise Error(f"{self.path} holds no finished run yet; resume it")
        return summarise(self.design.tables, self.records)

    def extend(self, budget: int) -> None:
        """Give every run a new budget. Records under others are kept, but not as results."""
        if self.manifest.kind != "comparison":
            raise Error("a reproduction keeps the budgets of the thesis")
        budget = checked(budget, Count, "the budget")
        cells = tuple(replace(cell, budget=budget) for cell in self.design.cells)
        self.design = replace(self.design, cells=cells)

    def finish(
        self,
        workers: int | None,
        executor: Executor | None,
        progress: Callable[[Record], object] | None,
    ) -> Results:
        """Make the runs that are left, and write the summaries. The caller holds the lock."""
        if self.runs_left:
            self.manifest.require_bound(self.bindings)
            if self.manifest.edited or not self.manifest.is_of_this_engine:
                consequence = "Its finished runs are kept, and the others may now go differently."
                self.manifest = self.manifest.take_over(self.folder, consequence)
        specs = {(cell.problem, cell.strategy): cell.spec for cell in self.design.cells}
        jobs = [
            Job(cell, self.problems[cell.problem], specs[cell.problem, cell.strategy], seed)
            for cell, seed in self.design.runs()
            if (cell, seed) not in self._records
        ]
        if encode(self.design) != self.manifest.settings:
            self.manifest = self.manifest.amend(self.folder, self.design)
        timer = SaveTimer(0.0, 0.0)

        def keep(record: Record) -> None:
            self._records[record.cell, record.seed] = record
            if timer.is_due or record.seconds > timer.interval:
                with timer.saving():
                    self._save()
            if progress:
                progress(record)

        try:
            run_jobs(jobs, workers=workers, executor=executor, progress=keep)
            self._save()
            for name, text in self.results.files().items():
                self.folder.write(name, text.encode(errors="backslashreplace"))
        except Unsaved as failure:
            failure.result = self.results if self.is_finished else None
            raise
        except BaseException:
            with suppress(Unsaved):
                self._save()
            raise
        return self.results

    def _save(self) -> None:
        self.folder.write_json(RECORDS, {"records": encode(list(self._records.values()))})


def summarise(tables: Sequence[int], records: Sequence[Record]) -> Results:
    """A reproduction of these tables or, with none, a comparison."""
    return Reproduction(tables, records) if tables else Comparison(records)
