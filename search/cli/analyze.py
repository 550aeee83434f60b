"""The commands `sexpr analyze schema` and `sexpr analyze landscape`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from sexpr import Error

from ..results.wording import counted
from .extensions import LoadOption
from .options import (
    JsonOption,
    ProblemArgument,
    RootOption,
    SeedOption,
    load_problem,
    read_program,
)
from .output import out, print_fields, print_json, print_table
from .progress import announce_compiling

if TYPE_CHECKING:
    from sexpr import Program

    from ..analysis import Landscape, Schema, SchemaRun

Analysis = TypeVar("Analysis", "SchemaRun", "Landscape")

analyze = typer.Typer(help="Measure schemas and fitness landscapes.", no_args_is_help=True)

PlotOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also draw it, as a .png, .svg or .pdf file.")
]


@analyze.command()
def schema(
    problem: ProblemArgument,
    schemas: Annotated[
        list[str],
        typer.Argument(
            metavar="SCHEMA...", help='Fragments and counts, such as "(if a0 # #) ((not #) 2)".'
        ),
    ],
    strategy: Annotated[str, typer.Option(metavar="SPEC", help="The gp to run.")] = "gp",
    generations: Annotated[int, typer.Option(metavar="N", help="Those after the first.")] = 50,
    program: Annotated[
        list[str] | None,
        typer.Option(metavar="PROGRAM", help="Measure them in this program instead. Repeatable."),
    ] = None,
    seed: SeedOption = None,
    plot: PlotOption = None,
    load: LoadOption = None,
    as_json: JsonOption = False,
    root: RootOption = None,
) -> None:
    """Follow schemas through a GP run.

    Each generation's instances are shown beside the schema theorem's bound.
    """
    from ..analysis import Schema, follow_schemas

    loaded = load_problem(problem, root)
    if program:
        if plot:
            raise Error("--plot draws a run, so it cannot go with --program")
        programs = [read_program(loaded, text) for text in program]
        _show_measures([Schema(loaded, text) for text in schemas], programs, as_json)
        return
    _conduct(
        lambda: follow_schemas(loaded, schemas, strategy, generations=generations, seed=seed),
        None if as_json else _show_run,
        plot,
    )


@analyze.command()
def landscape(
    problem: ProblemArgument,
    operator: Annotated[
        list[str] | None,
        typer.Option(metavar="SPEC", help="Repeatable. By default hvl, gp-xo, subtree and create."),
    ] = None,
    samples: Annotated[int, typer.Option(metavar="N", help="The parents, one a walk.")] = 500,
    steps: Annotated[int, typer.Option(metavar="N", help="The length of each walk.")] = 40,
    generations: Annotated[
        int, typer.Option(metavar="N", help="Evolve the parents by gp for this long first.")
    ] = 0,
    program: Annotated[
        list[str] | None,
        typer.Option(metavar="PROGRAM", help="A parent, in place of random ones. Repeatable."),
    ] = None,
    seed: SeedOption = None,
    plot: PlotOption = None,
    load: LoadOption = None,
    as_json: JsonOption = False,
    root: RootOption = None,
) -> None:
    """Compare operators on a problem.

    The measures are syntax correlation, the errors of parents and children, neutrality, the
    autocorrelation of random walks and the size of neighbourhoods.
    """
    from ..analysis import landscapes

    loaded = load_problem(problem, root)
    _conduct(
        lambda: landscapes.landscape(
            loaded,
            operator or landscapes.OPERATORS,
            parents=[read_program(loaded, text) for text in program] if program else None,
            generations=generations,
            samples=samples,
            steps=steps,
            seed=seed,
        ),
        None if as_json else _show_landscape,
        plot,
    )


def _conduct(
    measure: Callable[[], Analysis], show: Callable[[Analysis], None] | None, plot: Path | None
) -> None:
    from ..jit import when_compiling

    if plot:
        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise Error(f"--plot needs a file ending in .png, .svg or .pdf, not `{plot}`")
        from ..analysis import plots  # noqa: F401 (without matplotlib, fail before the work)
    with when_compiling(announce_compiling):
        analysis = measure()
    try:
        if show:
            show(analysis)
        else:
            print_json(analysis.to_json())
    finally:  # a closed pipe must not cost the plot
        if plot:
            analysis.plot().savefig(plot, dpi=120)


def _show_measures(schemas: list[Schema], programs: list[Program], as_json: bool) -> None:
    measured = {each: each.measure(programs).to_json() for each in schemas}
    if as_json:
        print_json({"schemas": [s.to_json() | {"programs": rows} for s, rows in measured.items()]})
        return
    for each, rows in measured.items():
        print_fields(_schema_fields(each))
        _print_columns({f"program {number}": row for number, row in enumerate(rows, 1)})
        out.print()


def _show_run(run: SchemaRun) -> None:
    columns = ["generation", "instances", "bound", "corrected_bound", "members", "fitness_ratio"]
    columns += ["disruption"]
    for each, history in run.histories.items():
        print_fields(_schema_fields(each))
        rows = ([_figure(getattr(row, column)) for column in columns] for row in history)
        print_table([column.replace("_", " ") for column in columns], rows)
        out.print()
    print_fields([("strategy", str(run.strategy)), ("seed", str(run.seed))])


def _schema_fields(each: Schema) -> Iterable[tuple[str, str]]:
    return [(key.replace("_", " "), str(value)) for key, value in each.to_json().items()]


def _show_landscape(found: Landscape) -> None:
    _print_columns({str(each.operator): each.summary() for each in found.operators})
    sizes = found.operators[0].parent_sizes
    out.print()
    parents = f"{counted(len(sizes), 'program')} of mean size {sizes.mean():.1f}"
    print_fields([("parents", parents), ("seed", str(found.seed))])


def _print_columns(columns: Mapping[str, Mapping[str, float]]) -> None:
    rows = (
        [key.replace("_", " "), *(_figure(column[key]) for column in columns.values())]
        for key in next(iter(columns.values()))
    )
    print_table(["", *columns], rows)


def _figure(value: float) -> str:
    if math.isnan(value):
        return "-"
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.{3 if abs(value) < 10 else 1}f}"
