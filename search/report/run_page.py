"""What the page of a run holds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from markupsafe import Markup

from sexpr.programs.infix import has_infix
from sexpr.typed.problem import Measure

from ..plotting.html import facts_html
from ..results.notebook import run_facts
from ..results.wording import counted, describe_size, number, score_fields
from . import plots
from .parts import Chart, Listing, Page, Section, chart, program_section, source_listing
from .plots.formulas import can_run, float_outputs
from .typesetting import typeset

if TYPE_CHECKING:
    from ..results.result import Result

_MOST_OUTPUTS, _LARGEST_TYPESET = 4, 200


def run_page(result: Result) -> Page:
    program, problem = result.program, result.program.problem
    facts = [*run_facts(result), *((name, number(float(n))) for name, n in result.counters.items())]
    best = program_section("Best program", describe_size(program), program)
    if float_outputs(problem) and has_infix(problem.notation) and program.size <= _LARGEST_TYPESET:
        best = best._replace(blocks=[typeset(program), *best.blocks])
    fits, progress = _fits(result), _progress(result)
    (fits or progress).extend(chart("The least error found at each size.", plots.front, result))
    sections = [
        best._replace(listings=_front(result)),
        Section("Fit", charts=fits),
        Section("Progress", charts=progress),
        Section("Shape", charts=_shape(result)),
        Section("Population", charts=_population(result)),
        Section("Details", blocks=[Markup(facts_html(facts))], listings=[source_listing(problem)]),
    ]
    subtitle = f"A run of {result.strategy.name} with seed {result.seed}"
    return Page(problem.name, subtitle, _headlines(result), sections)


def _headlines(result: Result) -> list[tuple[str, str]]:
    score = result.score
    headlines = [(f"{score.error:.4g}" if score.error % 1 else number(score.error), "error")]
    if score.hits:
        verdict = dict(score_fields(result.program, score))["score"].partition(":")[0]
        outcome = f"hits: {verdict}" if score.solved else "hits"
        headlines.append((f"{score.hits:,} / {score.cases:,}", outcome))
    return [
        *headlines,
        (f"{result.program.size:,}", "nodes"),
        (f"{result.processed:,}", "candidates"),
        (f"{result.seconds:,.{2 if result.seconds < 100 else 0}f}", "seconds"),
    ]


def _fits(result: Result) -> list[Chart]:
    caption = "Up to 2,000 cases of each set are drawn. R² is over all of them."
    problem = result.program.problem
    outputs = float_outputs(problem)[:_MOST_OUTPUTS] if can_run(problem) else []
    captions = {plots.fit: caption, plots.residuals: "A pattern shows what the formula misses."}
    kinds = captions.items()
    return [each for k in outputs for plot, text in kinds for each in chart(text, plot, result, k)]


def _front(result: Result) -> list[Listing]:
    entries = [
        f";; {counted(program.size, 'node')}, error {number(score.error)}\n{program}"
        for program, score in result.front[:-1] + result.larger
    ]
    return (
        [Listing(counted(len(entries), "other program"), "\n\n".join(entries))] if entries else []
    )


def _progress(result: Result) -> list[Chart]:
    fitness = "Fitness is the worst possible error, plus 1, less the program's error."
    error = "The mean leaves out infinite errors."
    charts = chart(fitness, plots.fitness, result) or chart(error, plots.error, result)
    # Where a case is only right or wrong, hits would repeat the plot above.
    if result.score.hits and result.program.problem.checked.scoring.measure is not Measure.MISMATCH:
        charts += chart("The best program is the one with the least error.", plots.hits, result)
    return [
        *charts,
        *chart("A worse program is accepted less often as it cools.", plots.annealing, result),
        *chart("Each climb ends at a dot, and the next starts afresh.", plots.climbs, result),
    ]


def _shape(result: Result) -> list[Chart]:
    return [
        *chart("The nodes of all branches.", plots.size, result, narrow=True),
        *chart("Of the tallest branch.", plots.height, result, narrow=True),
        *chart("Higher is bushier.", plots.size_per_height, result, narrow=True),
    ]


def _population(result: Result) -> list[Chart]:
    caption = "Darker cells hold more of the generation."
    traits = ["hits", "size", "height"] if result.score.hits else ["size", "height"]
    return [
        each
        for name in traits
        for each in chart(caption, plots.distribution, result, name, narrow=True)
    ]
