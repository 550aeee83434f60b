"""What `compare` and `reproduce` share: their options, and the running and showing of jobs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

import typer

from .output import err, out, print_file, print_json
from .progress import resumable

if TYPE_CHECKING:
    from ..experiments import Record, Results

Format: TypeAlias = Literal["table", "markdown", "csv", "json"]

RunsOption = Annotated[int, typer.Option(metavar="N", help="The runs for each row.")]
ExperimentSeedOption = Annotated[
    int, typer.Option(metavar="N", help="What the runs' seeds are derived from.")
]
FormatOption = Annotated[Format, typer.Option("--format", help="How to print the summary.")]


def conduct_experiment(
    experiment: Callable[..., Results], runs: int, folder: Path | None, format_: Format
) -> None:
    from .. import Unsaved

    with resumable(folder):
        try:
            with _progress_bar(runs) as progress:
                results = experiment(progress=progress)
        except Unsaved as failure:
            if failure.result:
                _show(failure.result, format_)
            raise
    _show(results, format_)


def _show(results: Results, format_: Format) -> None:
    match format_:
        case "table":
            print(results.to_text(out.width if out.is_terminal else None))
        case "markdown":
            print(results.to_markdown(), end="")
        case "csv":
            print_file(results.to_csv())
        case "json":
            print_json(results.to_json())


@contextmanager
def _progress_bar(total: int) -> Iterator[Callable[[Record], None]]:
    from rich import progress

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), "runs")
    clocks = (progress.TimeElapsedColumn(), progress.TimeRemainingColumn())
    hidden = not err.is_terminal
    # With a thread to refresh it, the process could not fork its workers.
    bar = progress.Progress(
        *columns, *clocks, console=err, transient=True, disable=hidden, auto_refresh=False
    )
    task, shown_at = bar.add_task("", total=total), 0.0

    def advance(_: Record) -> None:
        nonlocal shown_at
        is_stale = monotonic() > shown_at + 0.1
        shown_at = monotonic() if is_stale else shown_at
        bar.update(task, advance=1, refresh=is_stale)

    with bar:
        yield advance
