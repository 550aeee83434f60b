"""Making the result of a search, or of several islands together, from their archives."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from time import perf_counter
from typing import TYPE_CHECKING

from sexpr.errors import Cause, Error, TimedOut

from ..engine.archive import Scored
from ..engine.history import History, merge
from ..engine.trial import Described, mean_size_of
from ..results.front import front_around, front_of, split_at_best_trade
from ..results.result import Interrupted, Result, Stop, ending
from ..settings.spec import MOST

if TYPE_CHECKING:
    from sexpr import Problem, Program

    from .search import Search

_AGES = 1e9
"""Seconds that are no limit, and so need no timer."""


def foremost(searches: Sequence[Search], holder: str) -> Search:
    """The search whose archive has the best program in the holder of that name."""

    def standing(search: Search) -> tuple[tuple[float, ...], ...]:
        archive = search.trial.archive
        return archive.standing(getattr(archive, holder)), archive.standing(archive.best)

    return min(searches, key=standing)


def _scored_until(deadline: float, problem: Problem, programs: list[Program]) -> Iterator[Scored]:
    if deadline - perf_counter() > _AGES:
        yield from map(Scored, programs, problem.score_all(programs))
        return
    with suppress(TimedOut):
        for program in programs:
            if (left := deadline - perf_counter()) > 0:
                yield Scored(program, problem.score(program, seconds=left))


class Summary:
    """The counters are those of the leading search, and the totals are of all of them."""

    def __init__(self, searches: Sequence[Search], budget: int | None, seconds: float) -> None:
        self._all, self._budget, self._began = searches, budget, perf_counter() - seconds
        self._searches = [search for search in searches if search.best]
        if not self._searches:
            raise Error("the search stopped before it had scored one program; give it more time")
        self._leading = foremost(self._searches, "leader")
        self._counters = self._leading.trial.state.counters()
        self._others: list[Scored] = []
        """Programs that may belong on the front."""
        self._choice: Scored | None = None
        """The program with the shortest description, if the strategy chooses by that."""

    def result(self, stopped: Stop, own_end: Stop | None, finished: bool, seconds: float) -> Result:
        """The result, within `seconds`. `own_end` says why the search is over, if it is."""
        deadline = perf_counter() + min(seconds, MOST)
        may_polish = finished and stopped != "interrupted"
        try:
            if not (finished and stopped == "progress" and not own_end):
                self._choose(deadline, finished, may_polish)
            for search in () if self._choice else self._searches:
                self._gather(search, deadline - min(seconds, MOST) / 2, finished)
            if may_polish and not self._choice and (own_end or stopped != "progress"):
                self._consider_rivals(deadline)
            if may_polish and not self._choice:
                self._polish(deadline - perf_counter())
        except KeyboardInterrupt:
            raise Interrupted(self._result("interrupted", finished=True)) from None
        return self._result(own_end or stopped, finished)

    def _choose(self, deadline: float, is_finished: bool, may_polish: bool) -> None:
        """Score the strategy's shortlist while there is time, and choose from it."""
        leading, listed = self._leading, list[Described]()
        share = may_polish * (deadline - perf_counter()) / (2 * len(self._searches))
        for search in self._searches:
            listed += search.trial.state.shortlist(search.trial, share)
        if scored := self._scored(listed, deadline):
            for each in scored if is_finished else ():
                leading.offer(each)
            best = self._best()
            self._choice, self._others = best if best.score.solved else scored[0], scored

    def _consider_rivals(self, deadline: float) -> None:
        front, larger = self._split_front(is_on_request=False)
        programs = [each.program for each in (*reversed(front), *larger)]
        listed = self._leading.chosen.rivals(programs, deadline - perf_counter())
        if scored := self._scored(listed, deadline):
            self._choice, self._others = scored[0], scored

    def _scored(self, listed: list[Described], deadline: float) -> list[Scored]:
        """Those with a finite error, shortest first. If cases are many, as many as time allows."""
        scored: list[Scored] = []
        for _, program in sorted(listed, key=lambda each: each.length):
            if scored and self._leading.trial.sample.is_partial and perf_counter() > deadline:
                break
            if math.isfinite((score := self._leading.problem.score(program)).error):
                scored.append(Scored(program, score))
        return scored

    def _best(self) -> Scored:
        archive = foremost(self._searches, "best").trial.archive
        best = archive.scored(archive.best)
        assert best
        return best

    def _gather(self, search: Search, deadline: float, may_lead: bool) -> None:
        """Take an archive's small programs. Any from a sample are scored while there is time."""
        trial = search.trial
        if trial.sample.edition == 0:
            self._others += trial.archive.by_size()
            return
        programs = [program for program, _ in trial.archive.by_size()]
        for scored in _scored_until(deadline, search.problem, programs):
            self._others.append(scored)
            may_be_luck = scored.score.solved and trial.repeats
            if may_lead and not may_be_luck and (scored.score.solved or not trial.is_solved):
                search.offer(scored)

    def _polish(self, seconds: float) -> None:
        """Offer better forms of the leader, and of the program to lead with if that is another."""
        search = self._leading
        if leader := search.trial.archive.scored(search.trial.archive.leader):
            front, larger = self._split_front(is_on_request=False)
            programs = [leader.program, front[-1].program] if larger else [leader.program]
            better, counters = search.chosen.polish(search.trial, programs, search.budget, seconds)
            better = [each for each in better if not each.program.forbidden_pattern]
            for scored in better:
                search.offer(scored, is_tidier=True)
            self._others += better
            self._counters |= counters

    def _split_front(self, is_on_request: bool) -> tuple[tuple[Scored, ...], tuple[Scored, ...]]:
        """A caller who stopped the search on seeing its progress gets the program it was shown."""
        archives = [search.trial.archive for search in self._searches]
        bests = [*filter(None, (archive.scored(archive.best) for archive in archives))]
        reported = [*filter(None, (archive.scored(archive.reported) for archive in archives))]
        if self._choice:
            return front_around(self._choice, [*self._others, *bests])
        best = self._best()
        penalty = 0.0 if is_on_request else self._leading.chosen.size_penalty(best.program.problem)
        front = front_of(best, [*self._others, *bests, *(reported if penalty else ())])
        return split_at_best_trade(front, penalty, [each.score.error for each in reported])

    def _result(self, stopped: Stop, finished: bool) -> Result:
        front, larger = self._split_front(is_on_request=finished and stopped == "progress")
        leading, trials = self._leading.trial, [search.trial for search in self._all]
        if finished:
            leading.archive.offer(leading.archive.reported, front[-1])
        program, score = front[-1]
        processed = sum(trial.processed for trial in trials)
        first = min((trial.solved_at for trial in trials if trial.is_solved), default=MOST)
        faults = {cause: sum(int(trial.faults[cause]) for trial in trials) for cause in Cause}
        return Result(
            program=program,
            score=score,
            front=front,
            larger=larger,
            strategy=self._leading.strategy,
            seed=self._all[0].seed,
            islands=len(trials),
            budget=self._budget,
            processed=processed,
            solved_at=sum(min(each.processed, first) for each in trials) if score.solved else None,
            generated=processed + sum(trial.discarded for trial in trials),
            mean_size=mean_size_of(trials),
            stopped=ending(stopped, score.solved and leading.stops),
            faults={cause: count for cause, count in faults.items() if count},
            counters=self._counters,
            history=self._history(),
            seconds=perf_counter() - self._began,
        )

    def _history(self) -> History:
        histories = []
        for trial in (search.trial for search in self._searches):
            archive = trial.archive
            trial.state.update_population()
            leader = archive.leader if archive.leader.pool.count else archive.best
            histories.append(
                trial.log.history(trial.state.population, leader.pool, trial.processed)
            )
        return merge(histories) if len(self._all) > 1 else histories[0]
