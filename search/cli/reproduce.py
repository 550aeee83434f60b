"""The command `sexpr reproduce`."""

from functools import partial
from typing import Annotated

import typer

from .experiment import ExperimentSeedOption, FormatOption, RunsOption, conduct_experiment
from .options import JsonOption, OutOption, SchedulerOption, WorkersOption, executor_at


def reproduce(
    tables: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TABLE]...", help="Such as 14 or 29-33. By default, all."),
    ] = None,
    runs: RunsOption = 30,
    seed: ExperimentSeedOption = 1,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    out: OutOption = None,
    format_: FormatOption = "table",
    as_json: JsonOption = False,
) -> None:
    """Rerun the tables of O'Reilly's thesis, and show published beside measured."""
    from ..experiments import reproduction_jobs
    from ..experiments.published import published_tables
    from ..experiments.running import run_experiment

    numbers = [table.number for table in published_tables(tables or ())]
    jobs = reproduction_jobs(numbers, runs=runs, seed=seed)
    with executor_at(scheduler) as executor:
        experiment = partial(run_experiment, jobs, numbers, workers, executor, out)
        conduct_experiment(experiment, len(jobs), out, "json" if as_json else format_)
