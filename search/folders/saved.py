"""Reading a folder. Nothing here touches the engine's state."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from sexpr import Error, Problem, Program, Score
from sexpr.errors import Cause
from sexpr.syntax.names import Names

from ..engine.archive import Scored
from ..engine.history import History
from ..parallel.plan import SEARCHING_SHARE, Plan
from ..results.result import Result, Stop
from .files import MANIFEST, Folder
from .manifest import Bindings, Manifest
from .values import decode

RESULT = "result.json"

_AS_THEY_ARE = "stopped", "processed", "generated", "mean_size", "seconds", "counters", "history"
"""The fields that a `Result` and a `StoredResult` have in common."""


class Saved(ABC):
    def __init__(self, folder: Folder, manifest: Manifest, bindings: Bindings) -> None:
        self.folder, self.manifest, self.bindings = folder, manifest, bindings
        self.path, self.versions = folder.path, manifest.versions

    @cached_property
    def problems(self) -> dict[str, Problem]:
        stored = self.manifest.problems.items()
        return {name: each.rebuild(self.folder, self.bindings) for name, each in stored}

    @property
    def problem(self) -> Problem:
        if len(self.manifest.problems) != 1:
            names = ", ".join(self.manifest.problems)
            raise Error(f"{self.path} holds several problems ({names}), and so no one best program")
        return next(iter(self.problems.values()))

    def model(self, problem: str | None = None) -> Program:
        """The best program for the one problem or the named one, without its cases."""
        stored = self.manifest.problems
        if problem is None and len(stored) > 1:
            raise Error(f"{self.path} holds several problems; name one of {', '.join(stored)}")
        name = Names({key: key for key in stored}).resolve(problem or min(stored), what="problem")
        text = self._best_text(name)
        return stored[name].rebuild(self.folder, self.bindings, cases=False).parse(text, RESULT)

    @abstractmethod
    def _best_text(self, problem: str) -> str: ...

    @property
    @abstractmethod
    def best(self) -> Program: ...

    @property
    @abstractmethod
    def is_finished(self) -> bool: ...

    def __repr__(self) -> str:
        return f"<{type(self).__name__} in {self.path}>"


@dataclass(frozen=True)
class StoredProgram:
    program: str
    error: float
    hits: int
    faults: int
    cause: str | None

    @classmethod
    def of(cls, scored: Scored) -> StoredProgram:
        program, score = scored
        cause = score.cause.name.lower() if score.cause else None
        return cls(str(program), score.error, score.hits, score.faults, cause)

    def rebuild(self, problem: Problem) -> Scored:
        program, cases = problem.parse(self.program, RESULT), problem.cases
        cause = Cause[self.cause.upper()] if self.cause else None
        score = Score(self.error, self.hits, len(cases), self.faults, cause, (program, cases))
        return Scored(program, score)


@dataclass(frozen=True)
class StoredResult:
    programs: tuple[StoredProgram, ...]
    """The front, which ends with the best."""
    stopped: Stop
    processed: int
    generated: int
    mean_size: float
    seconds: float
    faults: Mapping[str, int]
    counters: Mapping[str, float]
    history: History
    larger: tuple[StoredProgram, ...] = ()
    solved_at: int | None = None

    def __post_init__(self) -> None:
        tables = (self.history, *self.history.censuses)
        if not self.programs or any(len({*map(len, t.columns().values())}) > 1 for t in tables):
            raise ValueError("it has no program, or columns of different lengths")

    @classmethod
    def of(cls, result: Result) -> StoredResult:
        return cls(
            programs=tuple(map(StoredProgram.of, result.front)),
            larger=tuple(map(StoredProgram.of, result.larger)),
            solved_at=result.solved_at,
            faults={cause.name.lower(): count for cause, count in result.faults.items()},
            **{name: getattr(result, name) for name in _AS_THEY_ARE},
        )

    def rebuild(self, problem: Problem, plan: Plan) -> Result:
        front = tuple(each.rebuild(problem) for each in self.programs)
        return Result(
            program=front[-1].program,
            score=front[-1].score,
            front=front,
            larger=tuple(each.rebuild(problem) for each in self.larger),
            solved_at=self.solved_at or (self.processed if front[-1].score.solved else None),
            strategy=plan.strategy,
            seed=plan.seed,
            islands=plan.islands,
            budget=plan.budget,
            faults={Cause[name.upper()]: count for name, count in self.faults.items()},
            **{name: getattr(self, name) for name in _AS_THEY_ARE},
        )

    def ends(self, plan: Plan) -> bool:
        searching = SEARCHING_SHARE * (plan.seconds or math.inf)
        return (
            self.stopped in ("solved", "exhausted")
            or (self.stopped in ("budget", "settled") and not (plan.budget or plan.seconds))
            or (self.stopped == "budget" and self.processed == plan.budget)
            or (self.stopped == "seconds" and self.seconds >= searching)
        )


class SavedRun(Saved):
    def __init__(self, folder: Folder, manifest: Manifest, bindings: Bindings) -> None:
        super().__init__(folder, manifest, bindings)
        with folder.decoding(MANIFEST):
            strategy = manifest.strategy(manifest.settings["strategy"])
            self.plan: Plan = decode(Plan, manifest.settings | {"strategy": strategy})
        self.stored: StoredResult | None = None
        if folder.has(RESULT):
            with folder.decoding(RESULT):
                self.stored = decode(StoredResult, folder.read_json(RESULT))

    @property
    def best(self) -> Program:
        return self.result.program

    @property
    def is_finished(self) -> bool:
        return self.stored is not None and self.stored.ends(self.plan)

    @cached_property
    def result(self) -> Result:
        stored, problem = self._require_stored(), self.problem
        with self.folder.decoding(RESULT):
            return stored.rebuild(problem, self.plan)

    def _best_text(self, problem: str) -> str:
        return self._require_stored().programs[-1].program

    def _require_stored(self) -> StoredResult:
        if self.stored is None:
            raise Error(f"{self.path} holds no program yet; resume it")
        return self.stored
