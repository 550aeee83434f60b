"""New cases from the samples that drew a problem's training cases."""

from __future__ import annotations

from dataclasses import replace

from ..builtins import Effect
from ..errors import Error
from ..lower.facts import Facts
from ..lower.job import expression_job
from ..syntax.files import Files
from ..typed.problem import CaseSource, CheckedProblem, Sample, Suite
from .cases import Cases
from .sources import build_suite

FRESH = 1_000
"""About how many cases to draw."""


def redrawable_sources(checked: CheckedProblem) -> list[CaseSource]:
    """The training samples that another seed changes, if expressions give all their outputs."""
    if not checked.cases or checked.given != checked.inputs:
        return []
    return [each for each in checked.cases.sources if _is_random(each.origin)]


def fresh_cases(checked: CheckedProblem) -> Cases | None:
    """Cases as those samples would draw them with other seeds, or None if drawing them faults."""
    assert checked.cases is not None
    sources = redrawable_sources(checked)
    share = FRESH // len(sources)
    redrawn = (
        CaseSource(_redrawn(each.origin, share), each.span)
        for each in sources
        if isinstance(each.origin, Sample)
    )
    try:
        return build_suite(checked, Suite(tuple(redrawn), checked.cases.limits), Files())
    except Error:
        return None


def _redrawn(sample: Sample, count: int) -> Sample:
    """A sample with the same indices, and a negative seed, which no holdout can have."""
    return replace(sample, count=count, seed=-1 - sample.seed, indices=sample.count)


def _is_random(origin: object) -> bool:
    draws = origin.draws if isinstance(origin, Sample) else ()
    expressions = dict.fromkeys(expression for _, expression in draws)
    return any(Effect.RANDOM in Facts(expression_job(e, (), ())).effects for e in expressions)
