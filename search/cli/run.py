"""The command `sexpr run`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..results.wording import result_fields
from .extensions import LoadOption
from .options import (
    BudgetOption,
    JsonOption,
    OutOption,
    ProblemArgument,
    RootOption,
    SchedulerOption,
    SecondsOption,
    SeedOption,
    StartOption,
    StrategyOption,
    executor_at,
    load_problem,
    read_program,
)
from .output import print_fields, print_front, print_json, score_json
from .progress import announce_compiling, live_progress, resumable

if TYPE_CHECKING:
    from sexpr import Problem, Program

    from ..engine.archive import Scored
    from ..results.result import Result


def run(
    problem: ProblemArgument,
    strategy: StrategyOption = None,
    budget: BudgetOption = None,
    seconds: SecondsOption = None,
    seed: SeedOption = None,
    no_stop: Annotated[
        bool, typer.Option("--no-stop", help="Spend the whole budget, even after solving.")
    ] = False,
    start: StartOption = None,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", help="The cores to use. Without --islands, it may choose N."),
    ] = None,
    islands: Annotated[
        int | None,
        typer.Option(metavar="N", help="Searches that share the budget and their best programs."),
    ] = None,
    scheduler: SchedulerOption = None,
    out: OutOption = None,
    load: LoadOption = None,
    as_json: JsonOption = False,
    root: RootOption = None,
) -> None:
    """Search for a program that solves a problem."""
    from .. import run as search

    loaded = load_problem(problem, root)
    with executor_at(scheduler) as executor:
        settings = partial(
            search,
            loaded,
            strategy,
            budget=budget,
            seconds=seconds,
            seed=seed,
            stop=not no_stop,
            start=[read_program(loaded, program) for program in start or ()],
            workers=workers,
            islands=islands,
            executor=executor,
            out=out,
        )
        conduct_run(settings, out, as_json)


def conduct_run(search: Callable[..., Result], folder: Path | None, as_json: bool) -> None:
    def show(result: Result) -> None:
        if as_json:
            print_json(result_json(result))
        else:
            print_fields(result_fields(result))
            print_front(result)

    search_and_show(search, folder, show)


def search_and_show(
    search: Callable[..., Result], folder: Path | None, show: Callable[[Result], None]
) -> None:
    """Run a search with live progress, and show its result however it ends."""
    from .. import Overcrowded, Unsaved

    with resumable(folder):
        try:
            result = _watched(search)
        except (Overcrowded, Unsaved) as failure:
            if failure.result:
                show(failure.result)
            raise
        show(result)
        exit_if_interrupted(result)


def watch_search(problem: Problem, strategy: str | None, **settings: Any) -> Result:
    from .. import run as search

    return _watched(partial(search, problem, strategy, **settings))


def _watched(search: Callable[..., Result]) -> Result:
    """Run a search with live progress. After Ctrl-C, the result is the best so far."""
    from .. import Interrupted

    with live_progress() as progress:
        try:
            return search(progress=progress, compiling=announce_compiling)
        except Interrupted as interruption:
            return interruption.result


def exit_if_interrupted(result: Result) -> None:
    if result.stopped == "interrupted":
        raise KeyboardInterrupt


def result_json(result: Result) -> dict[str, Any]:
    program = result.program
    report = score_json(program, result.score) | {
        "program": str(program),
        "strategy": str(result.strategy),
        "seed": result.seed,
        "islands": result.islands,
        "processed": result.processed,
        "solved_at": result.solved_at,
        "generated": result.generated,
        "mean_size": result.mean_size,
        "seconds": result.seconds,
        "stopped": result.stopped,
        "faulted": {cause.name.lower(): count for cause, count in result.faults.items()},
        "contradictions": 0 if result.score.solved else len(program.problem.cases.contradictions),
        "front": list(map(_scored_json, result.front)),
        "larger": list(map(_scored_json, result.larger)),
    }
    return report | _holdout_json(program)


def _scored_json(scored: Scored) -> dict[str, Any]:
    program, score = scored
    return score_json(program, score) | {"program": str(program)} | _holdout_json(program)


def _holdout_json(program: Program) -> dict[str, Any]:
    holdout = program.problem.holdout
    if not holdout:
        return {}
    return {"holdout": score_json(program, program.problem.score(program, holdout))}
