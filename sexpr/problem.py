"""A loaded problem: what users parse and score programs with, and what searches run on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .cases.cases import Cases, complete
from .cases.data import from_data
from .cases.fresh import fresh_cases, redrawable_sources
from .cases.sources import Columns, build_suite
from .cases.suggestions import Suggestions
from .cases.tolerances import scale_for
from .check.scope import ScopedProblem
from .check.scoring import with_scale
from .compile import check_source
from .errors import Error
from .fitness import REPEATS, Fitness, FitnessSession
from .hosts import bind
from .native.hosts import Hosts
from .native.scorer import Scorer
from .native.session import Session
from .programs.notation import Notation
from .programs.parsing import Parser
from .programs.patterns import Patterns
from .programs.program import Program
from .programs.validation import validate
from .score import Score
from .syntax.diagnostics import Diagnostics
from .syntax.files import Entry, Files
from .syntax.source import Source
from .typed.problem import Csv, Limits
from .typed.vocabulary import Choice, Distribution, Examples, Vocabulary


@dataclass(frozen=True)
class Recipe:
    """All that went into a problem from text and files, so that it can be rebuilt with no disk."""

    name: str
    text: str | None
    """The problem's text, or None when the problem is the first of the files."""
    files: tuple[Entry, ...] = field(repr=False)
    ceiling: Limits

    def rebuild(self, hosts: Hosts | None = None, *, cases: bool = True) -> Problem:
        """The problem. Without `cases` it can only run programs, but no table is read."""
        files = Files.from_record(self.files)
        if self.text is None:
            source = files.source(self.files[0].name)
        else:
            source = Source(f"<{self.name}>", self.text)
        return build(self, source, files, hosts or {}, cases)


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """A loaded problem, from `sexpr.load` or `sexpr.loads`. It is immutable and thread-safe."""

    recipe: Recipe
    checked: ScopedProblem
    hosts: Hosts
    scorer: Scorer
    _cases: Cases | None
    holdout: Cases | None
    has_host_data: bool = False
    """Whether its cases came from `with_cases`, and so are not in the recipe."""

    @property
    def name(self) -> str:
        return self.recipe.name

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return self.checked.vocabulary

    @property
    def limits(self) -> Limits:
        return self.checked.limits

    @property
    def has_cases(self) -> bool:
        return self._cases is not None

    @property
    def fitness(self) -> Fitness | None:
        """The Python function that scores programs, where `with_fitness` gave one."""
        return self._cases.fitness if self._cases else None

    @property
    def calls_python(self) -> bool:
        """Whether scoring calls Python, through a host or a fitness function."""
        return bool(self.checked.hosts or self.fitness)

    @property
    def cases(self) -> Cases:
        """The training cases. It is an error to ask when there are none."""
        if self._cases is None:
            raise Error(
                f"{self.name} has no cases to score on; declare (cases …) and an output or an "
                "error, or in Python use with_cases or with_fitness"
            )
        return self._cases

    @cached_property
    def can_draw_cases(self) -> bool:
        """Whether the training cases come from a sample that could give more, natively."""
        is_native = not (self.has_host_data or self.calls_python)
        return is_native and bool(redrawable_sources(self.checked))

    @cached_property
    def fresh_cases(self) -> Cases | None:
        """More cases like the training ones, on which a search may test its solutions."""
        return fresh_cases(self.checked) if self.can_draw_cases else None

    @cached_property
    def distributions(self) -> tuple[Distribution | None, ...]:
        """Each symbol's distribution, where `(examples)` is a choice that the cases suggest."""
        symbols = self.vocabulary.symbols
        types = {symbol.type for symbol in symbols if symbol.distribution == Examples()}
        suggestions = Suggestions(self._cases if types else None)
        choices = {type_: Choice(suggestions.of_type(type_)) for type_ in types}
        return tuple(
            choices[symbol.type] if symbol.distribution == Examples() else symbol.distribution
            for symbol in symbols
        )

    @cached_property
    def notation(self) -> Notation:
        return Notation(self.vocabulary)

    @cached_property
    def patterns(self) -> Patterns | None:
        """What `forbid` keeps out of programs, if anything."""
        forbidden = self.checked.forbidden
        return Patterns(self.notation, forbidden) if forbidden.patterns else None

    @cached_property
    def _parser(self) -> Parser:
        return Parser(self.notation)

    def parse(self, text: str, origin: str = "<program>") -> Program:
        """The program that this text spells. Error messages call the text `origin`."""
        return self._parse(text, origin).allowed(origin)

    def _parse(self, text: str, origin: str = "<program>") -> Program:
        return Program(self, *self._parser.parse(text, origin))

    def program(self, ops: ArrayLike, values: ArrayLike | None = None) -> Program:
        """The program with these opcodes and constants, which are checked and copied."""
        return Program(self, *validate(self.notation, ops, values))

    def score(
        self, program: Program | str, cases: Cases | None = None, *, seconds: float | None = None
    ) -> Score:
        """Score a program on the training cases, or on others such as `problem.holdout`."""
        return self.score_all([program], cases, errors=bool(self.hosts), seconds=seconds)[0]

    def score_all(
        self,
        programs: Iterable[Program | str],
        cases: Cases | None = None,
        *,
        errors: bool = False,
        seconds: float | None = None,
    ) -> list[Score]:
        """Score a batch in one native call. `errors` keeps the per-case errors as it goes.

        Native scoring that lasts more than `seconds` is stopped, and raises `TimedOut`.
        """
        if isinstance(programs, Program | str):
            raise Error("score_all takes several programs; for one, use score")
        if seconds is not None and not (isinstance(seconds, Real) and seconds > 0):
            raise Error(f"seconds must be a number above 0, not {seconds!r}")
        cases = self._own_cases(cases)
        batch = [self.adopt(program) for program in programs]
        if cases.fitness:
            return [cases.fitness.score(program, cases) for program in batch]
        code = [(program.ops, program.values) for program in batch]
        results, per_case = self.scorer.score(cases.table, code, errors=errors, seconds=seconds)
        rows = [None] * len(batch) if per_case is None else per_case
        return [Score.of(program, cases, results[k], rows[k]) for k, program in enumerate(batch)]

    def adopt(self, program: Program | str) -> Program:
        """A program of this problem, from text or from one with the same text in another."""
        if isinstance(program, Program):
            if program.problem.checked is self.checked:
                return program
            program = str(program)
        return self.parse(program)

    def session(self, largest: int, cases: Cases | None = None) -> Session | FitnessSession:
        """A session in which one thread of a search scores programs of up to `largest` nodes."""
        cases = self._own_cases(cases)
        if cases.fitness:
            return FitnessSession(self, cases.fitness, cases)
        return self.scorer.session(cases.table, largest)

    def make_cases(self, data: Any, limits: Limits | None = None) -> Cases:
        """Cases from a dict of columns, a data frame, a matrix, or a pair (X, y)."""
        if self.checked.error is None:
            raise Error(f"{self.name} declares no output and no error, so cases cannot score it")
        return from_data(self.checked, data, limits or self.limits)

    def with_cases(self, data: Any, holdout: Any = None) -> Problem:
        """The same problem with these cases, as `make_cases` takes them, in place of its own."""
        limits = self.checked.holdout.limits if self.checked.holdout else None
        held_out = None if holdout is None else self.make_cases(holdout, limits)
        given = replace(self, _cases=self.make_cases(data), holdout=held_out, has_host_data=True)
        return _scaled_to_its_targets(given)

    def with_fitness(
        self,
        function: Callable[[Program], ArrayLike],
        *,
        cases: int = 1,
        tolerance: float | None = 0.0,
        holdout: Callable[[Program], ArrayLike] | None = None,
        holdout_cases: int | None = None,
        repeats: int = REPEATS,
    ) -> Problem:
        """The same programs, scored by a function that gives an error for each of `cases`.

        A `tolerance` of None allows negative errors, and then nothing is ever solved. `holdout`
        is a like function that judges results, and no search calls it. The function may be
        random: a solution must pass `repeats` more times.
        """
        if tolerance is not None and not (isinstance(tolerance, Real) and tolerance >= 0):
            raise Error(f"the tolerance must be 0 or more, or None, not {tolerance!r}")
        if not isinstance(repeats, int) or repeats < 0:
            raise Error(f"repeats must be a whole number, 0 or more, not {repeats!r}")

        def scored_by(each: Callable[[Program], ArrayLike], count: int) -> Cases:
            if not callable(each) or not isinstance(count, int) or count < 1:
                raise Error("with_fitness needs a function, and a count of cases of at least 1")
            hit = -np.inf if tolerance is None else tolerance
            fitness = Fitness(each, count, tolerance, repeats)
            return Cases(self.checked, {}, count, None, self.limits, hit, fitness=fitness)

        held_count = cases if holdout_cases is None else holdout_cases
        return replace(
            self,
            _cases=scored_by(function, cases),
            holdout=None if holdout is None else scored_by(holdout, held_count),
            has_host_data=False,
        )

    @property
    def fitness_arguments(self) -> dict[str, Any]:
        """What `with_fitness` was given, by keyword; or nothing, if it was not called."""
        if not self.fitness:
            return {}
        held_out = self.holdout.fitness if self.holdout else None
        return {
            "function": self.fitness.function,
            "cases": self.fitness.count,
            "tolerance": self.fitness.tolerance,
            "holdout": held_out.function if held_out else None,
            "holdout_cases": held_out.count if held_out else None,
            "repeats": self.fitness.repeats,
        }

    def _own_cases(self, cases: Cases | None) -> Cases:
        if cases is None:
            return self.cases
        if isinstance(cases, Cases) and cases.checked is self.checked:
            return cases
        return self.make_cases(cases, cases.limits if isinstance(cases, Cases) else None)

    def __repr__(self) -> str:
        return f"<Problem {self.name}>"

    def __reduce__(self) -> tuple[Callable[..., Problem], tuple[object, ...]]:
        sets = (self._cases, self.holdout) if self.has_host_data else ()
        data = [cases and cases.data for cases in sets]
        return _restore, (self.recipe, dict(self.hosts), data, self.fitness_arguments)


def build(
    recipe: Recipe, source: Source, files: Files, hosts: Hosts, has_cases: bool = True
) -> Problem:
    checked = check_source(source, files, ceiling=recipe.ceiling)
    scorer = Scorer(checked, bind(checked.hosts, hosts))
    suites: list[Cases | None] = []
    diagnostics = Diagnostics()
    tables: dict[Csv, Columns] = {}
    for suite in (checked.cases, checked.holdout) if has_cases and checked.error else (None, None):
        with diagnostics:
            suites.append(build_suite(checked, suite, files, tables) if suite else None)
    diagnostics.raise_if_any()
    cases, holdout = suites
    recipe = replace(recipe, files=files.record)
    return _scaled_to_its_targets(Problem(recipe, checked, dict(hosts), scorer, cases, holdout))


def _scaled_to_its_targets(problem: Problem) -> Problem:
    """The problem itself, unless the squares of its targets would vanish or overflow."""
    scale = scale_for(problem.checked, problem.cases.columns) if problem.has_cases else 1.0
    if scale == problem.checked.scoring.scale:
        return problem
    checked = with_scale(problem.checked, scale)
    cases, holdout = (
        each and complete(checked, each.columns, len(each), each.limits)
        for each in (problem.cases, problem.holdout)
    )
    scorer = Scorer(checked, bind(checked.hosts, problem.hosts))
    return replace(problem, checked=checked, scorer=scorer, _cases=cases, holdout=holdout)


def _restore(
    recipe: Recipe, hosts: Hosts, data: list[Any], fitness: dict[str, Any] | Fitness | None
) -> Problem:
    problem = recipe.rebuild(hosts)
    if isinstance(fitness, Fitness):  # as 0.1.0 pickled it
        count, tolerance = fitness.count, fitness.tolerance
        return problem.with_fitness(fitness.function, cases=count, tolerance=tolerance)
    if fitness:
        return problem.with_fitness(**fitness)
    return problem.with_cases(*data) if data else problem
