"""The command `sexpr resume`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from .experiment import Format, conduct_experiment
from .extensions import LoadOption
from .options import JsonOption, SchedulerOption, WorkersOption, count, executor_at
from .run import conduct_run


def resume(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What --out named.")],
    budget: Annotated[
        int | None, typer.Option(metavar="N", parser=count, help="A new total of candidates.")
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="S", help="A new total of time to search.")
    ] = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    trust: Annotated[
        bool, typer.Option("--trust", help="Load state that another user or machine saved.")
    ] = False,
    load: LoadOption = None,
    as_json: JsonOption = False,
) -> None:
    """Continue a saved run or experiment, or give it a larger budget."""
    from .. import SavedRun, open_folder
    from .. import resume as resume_folder

    saved = open_folder(folder)
    finish = partial(
        resume_folder, folder, budget=budget, seconds=seconds, workers=workers, trust=trust
    )
    with executor_at(scheduler) as executor:
        if isinstance(saved, SavedRun):
            conduct_run(partial(finish, executor=executor), folder, as_json)
            return
        if budget:
            saved.extend(budget)
        format_: Format = "json" if as_json else "table"
        conduct_experiment(partial(finish, executor=executor), saved.runs_left, folder, format_)
