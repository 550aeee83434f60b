"""The columns of a table of results, each a way to draw a sample of numbers from some runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from . import inference
from .inference import Estimate
from .jobs import Record

_Reading: TypeAlias = Callable[[Record], float | None]


class Measure(NamedTuple):
    title: str
    read: _Reading
    """A run's value, or None for a run that has none."""
    per: _Reading | None = None
    """A denominator, which makes the measure a ratio of totals, such as steps per climb."""
    is_rate: bool = False

    def sample(self, records: Sequence[Record]) -> list[float]:
        pairs = [
            (value, below)
            for run in records
            if (value := self.read(run)) is not None
            and (below := self.per(run) if self.per else 1) is not None
        ]
        return inference.ratio_sample(pairs) if self.per else [value for value, _ in pairs]

    def estimate(self, records: Sequence[Record]) -> Estimate | None:
        estimate = inference.estimate_rate if self.is_rate else inference.estimate_mean
        return estimate(values) if (values := self.sample(records)) else None

    def test(self, first: Estimate, second: Estimate) -> float | None:
        """The p-value of the difference between two estimates."""
        return (inference.fisher_test if self.is_rate else inference.t_test)(first, second)

    def of_solved_runs(self) -> Measure:
        return self._replace(
            title=f"{self.title}, if solved",
            read=lambda run: self.read(run) if run.solved else None,
        )


def _fitness(error: float | None, worst: float | None) -> float | None:
    """The thesis's fitness, worst + 1 - error, as a percentage of a perfect program's."""
    return None if error is None or worst is None else 100 * (1 - error / (worst + 1))


def _percentage(passed: bool | None) -> float | None:
    return None if passed is None else 100.0 * passed


def _counter(name: str) -> _Reading:
    return lambda run: run.counters.get(name)


_OF_ALL_RUNS = {
    "success": Measure("success %", lambda run: _percentage(run.solved), is_rate=True),
    "error": Measure("error", lambda run: run.error),
    "hits": Measure("hits", lambda run: run.hits),
    "fitness": Measure("fittest %", lambda run: _fitness(run.error, run.worst)),
    "processed": Measure("processed", lambda run: run.processed),
    "used": Measure("budget %", lambda run: 100 * run.processed / run.budget),
    "size": Measure("size", lambda run: run.size),
    "height": Measure("height", lambda run: run.height),
    "size_per_height": Measure("size:height", lambda run: run.size / max(1, run.height)),
    "holdout_success": Measure(
        "holdout success %", lambda run: _percentage(run.holdout_solved), is_rate=True
    ),
    "holdout_error": Measure("holdout error", lambda run: run.holdout_error),
    "holdout_hits": Measure("holdout hits", lambda run: run.holdout_hits),
    "holdout_fitness": Measure(
        "holdout fitness %", lambda run: _fitness(run.holdout_error, run.holdout_worst)
    ),
    "generations": Measure("generations", _counter("generations")),
    "population_fitness": Measure(
        "population fitness %",
        lambda run: _fitness(run.counters.get("population_error"), run.worst),
    ),
    "population_size_per_height": Measure(
        "population size:height", _counter("population_size_per_height")
    ),
    "steps_per_climb": Measure("steps per climb", _counter("steps"), _counter("climbs")),
    "evaluations_per_climb": Measure(
        "evaluations per climb", _counter("evaluations"), _counter("climbs")
    ),
    "evaluations_per_step": Measure(
        "evaluations per step", _counter("evaluations"), _counter("steps")
    ),
    "best_climb_steps": Measure("steps of best climb", _counter("best_climb_steps")),
    "best_climb_evaluations": Measure(
        "evaluations of best climb", _counter("best_climb_evaluations")
    ),
    "best_climb_evaluations_per_step": Measure(
        "evaluations per step of best climb",
        _counter("best_climb_evaluations"),
        _counter("best_climb_steps"),
    ),
}

MEASURES = _OF_ALL_RUNS | {
    f"{name}_solved": measure.of_solved_runs()
    for name, measure in _OF_ALL_RUNS.items()
    if name not in ("success", "error", "hits", "fitness")
}
