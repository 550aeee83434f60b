"""The command `sexpr check`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..results.wording import counted, describe_contradictions, number
from .extensions import LoadOption
from .options import ProblemArgument, RootOption, load_problem
from .output import out, print_fields, printable

if TYPE_CHECKING:
    from sexpr import Cases, Problem
    from sexpr.typed.vocabulary import Distribution, Symbol

_SHAPES = {
    "bits": "in lanes, a bit for each case",
    "lanes": "in lanes, several cases at once",
    "mixed": "in lanes, but for programs that fault or make long loops",
}
_MEASURES = {
    "MISMATCH": "1 for a wrong output",
    "SQUARED": "the squared difference",
    "SUMMED": "the sum over the outputs",
    "CUSTOM": "the error form",
}


def check(problem: ProblemArgument, root: RootOption = None, load: LoadOption = None) -> None:
    """Report a problem's mistakes, or describe it."""
    loaded = load_problem(problem, root)
    if loaded.checked.strategies:
        from .. import strategies as strategies  # so that a SPEC can name them
        from ..engine.strategy import declared_strategies

        declared_strategies(loaded)
    out.print(printable(f"{loaded.name} is valid"), style="bold green")
    for index in range(len(loaded.vocabulary.branches)):
        out.print()
        print_fields(_branch(loaded, index))
    out.print()
    print_fields(_facts(loaded))


def _branch(problem: Problem, index: int) -> Iterator[tuple[str, str]]:
    from sexpr.syntax.forms import quote
    from sexpr.typed.vocabulary import Kind

    vocabulary = problem.vocabulary
    drawn = dict(zip(vocabulary.symbols, problem.distributions, strict=True))
    branch = vocabulary.branches[index]
    result = vocabulary.sorts[branch.sort].type
    parameters = " ".join(str(parameter.declared) for parameter in branch.parameters)
    yield quote(branch.name), f"{parameters} -> {result}" if parameters else str(result)
    groups: dict[str, dict[str, None]] = {}
    symbols = [s for s in vocabulary.symbols if vocabulary.branch_of(s) == index]
    symbols = [s for s in symbols if s.kind not in (Kind.LAMBDA, Kind.VARIABLE)]
    for symbol in sorted(symbols, key=lambda symbol: not symbol.arguments):
        takes = " ".join(str(vocabulary.sorts[sort].type) for sort in symbol.arguments)
        signature = f"{takes} -> {symbol.type}" if takes else str(symbol.type)
        if symbol.function.is_library:  # whose signatures would fill screens
            signature = f"… -> {symbol.type}"
        cost = f" (cost {symbol.cost})" if symbol.cost > 1 else ""
        groups.setdefault(signature, {})[_label(symbol, drawn[symbol]) + cost] = None
    for signature, names in groups.items():
        yield f"  {signature}", " ".join(names)


def _label(symbol: Symbol, distribution: Distribution | None) -> str:
    from sexpr.syntax.forms import quote
    from sexpr.typed.vocabulary import Choice, Examples, Kind

    if symbol.kind is Kind.LITERAL:
        return symbol.name
    if isinstance(symbol.distribution, Examples) and isinstance(distribution, Choice):
        suggested = " ".join(map(symbol.type.write, distribution.values))
        return f"{quote(symbol.name)} (from the examples: {suggested})"
    return quote(symbol.name) + (" (random)" if symbol.kind is Kind.EPHEMERAL else "")


def _facts(problem: Problem) -> Iterator[tuple[str, str]]:
    checked, scorer = problem.checked, problem.scorer
    if problem.has_cases:
        yield "cases", _describe(problem.cases)
        yield "error", _error(problem)
    else:
        yield "cases", "none: programs can be called, but not scored or searched for"
    if problem.holdout:
        yield "holdout", _describe(problem.holdout)
    yield "runs", _SHAPES.get(scorer.shape, f"a case at a time, because {scorer.why_scalar}")
    if problem.patterns:
        yield "forbids", counted(len(problem.patterns), "pattern")
    if checked.hosts:
        yield "hosts", f"{' '.join(host.name for host in checked.hosts)}, which Python must bind"
    if problem.has_cases and len(problem.cases.contradictions):
        yield "warning", describe_contradictions(problem.cases)
    if checked.unreachable:
        yield "warning", f"no program can use {', '.join(checked.unreachable)}"


def _describe(cases: Cases) -> str:
    return counted(len(cases), "case") + (f" of {' '.join(cases.names)}" if cases.names else "")


def _error(problem: Problem) -> str:
    scoring, cases = problem.checked.scoring, problem.cases
    total = f"{'averaged' if scoring.mean else 'summed'}{' with weights' if scoring.weight else ''}"
    if scoring.open_ended:
        hit = "open-ended"
    elif scoring.tolerance is None:
        hit = "a hit is within a millionth of its target"
    else:
        hit = f"a hit is at most {number(scoring.tolerance)}"
    worst = "" if cases.total_worst is None else f"; the worst total is {number(cases.total_worst)}"
    return f"{_MEASURES[scoring.measure.name]}, {total}; {hit}{worst}"
