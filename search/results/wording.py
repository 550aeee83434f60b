"""Numbers, scores and results in words, as the command line and the reports show them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sexpr import Cases, Program, Score

    from ..engine.archive import Scored
    from .result import Result


COMMON = 0.05
"""A fault that strikes this share of the candidates is shown with its remedy."""
SHOWN = 6
"""The most programs of the front to show."""
REFUTED = "fits, but fails the holdout"
_ENDINGS = {
    "budget": "the budget was spent",
    "seconds": "the time was up",
    "exhausted": "the strategy had no more to try",
    "settled": "the front had settled",
    "interrupted": "interrupted",
}


def score_fields(program: Program, score: Score, both: bool = False) -> Iterator[tuple[str, str]]:
    """A program's score in training; then on the holdout, if `both` or if that refutes it."""
    problem = program.problem
    is_asked = problem.holdout and (both or score.solved)
    unseen = problem.score(program, problem.holdout) if is_asked else None
    is_refuted = unseen is not None and not unseen.solved
    yield "score", describe_score(program, score, REFUTED if is_refuted else "solved")
    if unseen and (both or is_refuted):
        yield "holdout", describe_score(program, unseen)


def describe_score(program: Program, score: Score, verdict: str = "solved") -> str:
    """The error and the hits, after the verdict if every case is a hit."""
    parts = [f"error {number(score.error)}"]
    if program.problem.checked.scoring.open_ended:
        parts[0] += f" over {counted(score.cases, 'case')}"
    else:
        parts.append(f"{score.hits:,} of {counted(score.cases, 'case')} hit")
    if score.faults:
        parts.append(f"{score.faults:,} faulted")
    return (f"{verdict}: " if score.solved else "") + ", ".join(parts)


def describe_contradictions(cases: Cases) -> str:
    """Which cases contradict each other, given that some do."""
    (first, second), others = cases.contradictions[0], len(cases.contradictions) - 1
    more = f", as do {counted(others, 'more pair')}" if others else ""
    return f"cases {first} and {second} contradict each other{more}: same inputs, different outputs"


def describe_size(program: Program) -> str:
    cost = f", cost {program.cost:,}" if program.cost != program.size else ""
    return f"{counted(program.size, 'node')}, height {program.height}{cost}"


def measure_of(programs: Iterable[Program]) -> str:
    """What to call the costs of some programs, which by default are their sizes."""
    return "size" if all(each.cost == each.size for each in programs) else "cost"


def number(value: float) -> str:
    return f"{value:,.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.6g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_rows(lines: Sequence[int]) -> str:
    """How many rows of a table these are, and the numbers of the first few."""
    if len(lines) == 1:
        return f"row {lines[0]}"
    return f"{len(lines):,} rows ({', '.join(map(str, lines[:5]))}{', …' * (len(lines) > 5)})"


def result_fields(result: Result, names_contradictions: bool = True) -> Iterator[tuple[str, str]]:
    program, problem = result.program, result.program.problem
    yield "program", str(program)
    yield "size", describe_size(program) + "; no solution is smaller" * result.is_smallest
    yield from score_fields(program, result.score, both=True)
    if names_contradictions and not result.score.solved and len(problem.cases.contradictions):
        yield "warning", describe_contradictions(problem.cases)
    if not result.score.solved and result.ruled_out:
        yield (
            "proof",
            f"there is no solution of {measure_of([program])} {result.ruled_out:,} or less",
        )
    ending = f"; {_ENDINGS[result.stopped]}" if result.stopped in _ENDINGS else ""
    if result.solved_at and result.solved_at < result.processed:
        ending += f"; the first solution took {result.solved_at:,}"
    yield "search", f"{counted(result.processed, 'candidate')} in {result.seconds:.3f} s{ending}"
    for cause, count in result.faults.items() if not result.score.solved else ():
        remedy = f"; {cause.remedy}" if count >= COMMON * result.processed else ""
        yield "faults", f"{counted(count, 'candidate')} met {cause.description}{remedy}"
    yield "strategy", str(result.strategy)
    yield "seed", str(result.seed)
    if result.islands > 1:
        yield "islands", f"{result.islands}; to repeat this, give --islands {result.islands} too"


def shown_front(result: Result) -> list[Scored]:
    """A few programs spread along the front, with the result among them."""
    front = result.front + result.larger
    last = len(front) - 1
    places = {len(result.front) - 1, *(last * k // (SHOWN - 1) for k in range(SHOWN))}
    return [front[place] for place in sorted(places)]


def front_table(result: Result) -> list[list[str]]:
    """A header and the rows of `shown_front`. A solution needs no alternatives."""
    front, problem = shown_front(result), result.program.problem
    if result.score.solved or len(front) == 1:
        return []
    measure = measure_of(program for program, _ in front)
    rows = [["", measure, "error", *["held out"] * bool(problem.holdout), "program"]]
    for program, score in front:
        errors = [score.error]
        errors += [problem.score(program, problem.holdout).error] if problem.holdout else []
        mark = "*" if program is result.program else ""
        rows.append([mark, f"{program.cost:,}", *map(number, errors), str(program)])
    return rows
