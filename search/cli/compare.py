"""The command `sexpr compare`."""

from functools import partial
from typing import Annotated

import typer

from .experiment import ExperimentSeedOption, FormatOption, RunsOption, conduct_experiment
from .extensions import LoadOption
from .options import (
    JsonOption,
    OutOption,
    RootOption,
    SchedulerOption,
    WorkersOption,
    count,
    executor_at,
    load_problem,
)


def compare(
    problems: Annotated[
        list[str],
        typer.Argument(metavar="PROBLEM...", help=".sexp files, or names from `sexpr list`."),
    ],
    strategy: Annotated[
        list[str] | None,
        typer.Option(metavar="SPEC", help="Repeat it for each strategy to compare."),
    ] = None,
    runs: RunsOption = 30,
    budget: Annotated[
        int, typer.Option(metavar="N", parser=count, help="The candidates for each run.")
    ] = 25_500,
    seed: ExperimentSeedOption = 1,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    out: OutOption = None,
    format_: FormatOption = "table",
    load: LoadOption = None,
    as_json: JsonOption = False,
    root: RootOption = None,
) -> None:
    """Run strategies on problems many times, and test their differences."""
    from ..experiments import comparison_jobs
    from ..experiments.running import run_experiment

    loaded = [load_problem(problem, root) for problem in dict.fromkeys(problems)]
    jobs = comparison_jobs(loaded, strategy, runs=runs, budget=budget, seed=seed)
    with executor_at(scheduler) as executor:
        experiment = partial(run_experiment, jobs, (), workers, executor, out)
        conduct_experiment(experiment, len(jobs), out, "json" if as_json else format_)
