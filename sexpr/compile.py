"""The passes from text to a checked problem."""

from __future__ import annotations

from .check.problem import check, check_loose_expression
from .check.scope import ScopedProblem
from .collector import collector_paused
from .declare.includes import read_with_includes
from .declare.merge import declare
from .native import evaluate
from .syntax.diagnostics import Diagnostics
from .syntax.files import Files
from .syntax.reader import read_one
from .syntax.source import Source, Span
from .typed.expressions import Expression
from .typed.problem import CEILING, Limits


@collector_paused()
def check_source(source: Source, files: Files, ceiling: Limits = CEILING) -> ScopedProblem:
    """Check a problem's text, or raise a SourceError that holds every independent mistake."""
    diagnostics = Diagnostics()
    texts = read_with_includes(source, files)
    declarations = declare(texts, files, diagnostics)
    return check(declarations, Span(source, 0, 0), files, ceiling, _constant_value, diagnostics)


def check_expression(source: Source, problem: ScopedProblem) -> Expression:
    """Check one body expression, which sees the problem's defines, inputs, outputs and state."""
    return check_loose_expression(read_one(source), problem.scope)


def _constant_value(expression: Expression, limits: Limits) -> object:
    return evaluate.evaluate(expression, {}, 1, limits).tolist()[0]
