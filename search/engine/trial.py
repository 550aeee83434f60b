"""All that a strategy sees of a search. It proposes candidates, and never calls the scorer."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sexpr.errors import Cause
from sexpr.fitness import REPEATS

from ..jit import Ints, Struct, kernel
from ..numeric.random import Random
from ..operators.editing import Workshop
from ..trees.grammar import Shape, add_random
from ..trees.pool import Pool, enrol
from ..trees.space import Space
from ..trees.tree import program, write
from .archive import Archive
from .log import Log
from .sample import Sample
from .work import Tariff

if TYPE_CHECKING:
    from sexpr import Cases, Problem, Program


class Detail(Enum):
    """What each candidate's row holds."""

    NONE = auto()
    MISSES = auto()  # a bit for each case that it did not hit
    ERRORS = auto()  # a float for each case

    def words(self, cases: int) -> int:
        return {Detail.NONE: 0, Detail.MISSES: -(-cases // 64), Detail.ERRORS: cases}[self]


class Described(NamedTuple):
    length: float
    """The nats that it takes to state the program, and then the cases with its help."""
    program: Program


class State(Struct):
    """A strategy in progress. Each has a subclass, with all that it remembers."""

    propose: Callable[[State, Trial], bool]
    """Fills the empty batch, and may set a bound. False asks for `serve` and another call."""
    receive: Callable[[State, Trial], None]
    """Takes in the batch, now that it is scored. It may exchange the batch for a like pool."""
    population: Pool
    """The programs that the search now stands on."""

    def serve(self, trial: Trial) -> None:
        """Do what `propose` cannot. Pools that lacked room have been given it."""

    def update_population(self) -> None:
        """Bring `population` up to date before Python reads it, if the strategy lets it lag."""

    def counters(self) -> dict[str, float]:
        return {}

    def shortlist(self, trial: Trial, seconds: float) -> list[Described]:
        """Programs among which the result is the one with the least length, if it chooses so.

        It may take `seconds` to improve them, and leaves the state as it is.
        """
        return []


class Trial(Struct):
    """The whole state of one search."""

    state: State
    rng: Random
    shop: Workshop
    batch: Pool
    bound: float
    """The scorer may abandon a candidate whose error is above this, and call it infinite."""
    most_work: int
    """If not 0, it may also abandon one that takes more steps than this on the sample."""
    is_draft: bool
    """The batch is a step in the strategy's working: counted, but kept only if it solves."""
    wants_outputs: bool
    """In place of its errors, each row of a draft gets the program's one Float output."""
    focus: int
    """0, or k for a draft whose k-th output alone is scored, with the others taken as right."""
    wants_nearness: bool
    """Whether rows of errors give a wrong output credit for being near. Scores never do."""
    sample: Sample
    """The cases that the batch is scored on."""
    archive: Archive
    is_proposed: bool
    counted: int
    """Members of the batch before this one have been counted, or are free."""
    arrivals: Pool
    """Programs from outside, to be tried as soon as the strategy can."""
    arrived: int
    archived: int
    """The arrivals that the archive has seen. It need not wait for the strategy to try them."""
    log: Log
    is_solved: bool
    solved_at: int
    """How many candidates it took to find the first solution."""
    work_to_solve: int
    stops: bool
    lingers: bool
    """Whether it goes on for a while after a solution, in the hope of a smaller one."""
    stops_at: int
    """The work at which a search that has a solution is over."""
    has_settled: bool
    """Whether the strategy expects no more progress, which ends a run that states no limit."""
    is_exhausted: bool
    """Whether the strategy has no more candidates, which ends any run."""
    tests_fresh: bool
    """Whether solutions are tested on fresh cases, and the sample learns from their failures."""
    tariff: Tariff
    work: int
    repeats: int
    """How many more times a solution must pass, since Python's functions may be random."""
    processed: int
    owed: int
    """Candidates' worth of other work that the strategy has done, and that is yet to be counted."""
    unscored: int
    """How much of `processed` stands for such work."""
    discarded: int
    """Programs that a strategy made and dropped unscored."""
    nodes: int
    faults: Ints
    """Candidates by the cause of their first fault."""
    cases: int
    has_bits: bool
    """Whether rows hold a bit for each case."""
    is_open_ended: bool
    worst: float
    """The total of the problem's :worst, or infinity."""

    def __init__(
        self,
        problem: Problem,
        space: Space,
        shapes: tuple[Shape, ...],
        seed: int,
        detail: Detail,
        sampled: int,
        lingers: bool,
        island: tuple[int, int] = (0, 1),
    ) -> None:
        rng, worst = Random(seed), problem.cases.total_worst
        tests_fresh = lingers and problem.can_draw_cases
        super().__init__(
            rng=rng,
            shop=Workshop(problem, space, rng, shapes),
            bound=math.inf,
            sample=Sample(sampled, len(problem.cases), tests_fresh, rng),
            lingers=lingers,
            tests_fresh=tests_fresh,
            tariff=Tariff(problem, detail.words(64) / 64),
            has_bits=detail is Detail.MISSES,
            archive=Archive(problem, space),
            arrivals=space.pool(0),
            log=Log(),
            repeats=repeats_for(problem),
            faults=np.zeros(max(Cause) + 1, np.int64),
            cases=len(problem.cases),
            is_open_ended=problem.checked.scoring.open_ended,
            worst=math.inf if worst is None else worst,
        )
        self.problem, self.space, self.detail = problem, space, detail
        self.island, self.islands = island
        """This search's number, and how many share the run's memory and work."""

    def pool(self, members: int) -> Pool:
        """A pool that can exchange members with the batch."""
        pool = self.space.pool(members, self.detail.words(self.sample.capacity))
        pool.row_words = self.detail.words(self.sample.count)
        return pool

    def sampled_cases(self) -> Cases:
        """The sample's present draw: training cases, and then counterexamples."""
        sample, cases = self.sample, self.problem.cases
        if sample.is_partial:
            cases = cases.take(np.asarray(sample.cases)[: sample.drawn])
        if (learned := sample.count - sample.drawn) and (fresh := self.problem.fresh_cases):
            cases = cases.joined(fresh.take(np.asarray(sample.counterexamples)[:learned]))
        return cases

    def make_room(self) -> None:
        for part in self.parts():
            if isinstance(part, Pool):
                part.make_room()


def mean_size_of(trials: Sequence[Trial]) -> float:
    scored = sum(trial.processed - trial.unscored for trial in trials)
    return sum(trial.nodes for trial in trials) / max(scored, 1)


def repeats_for(problem: Problem) -> int:
    """How many more times a solution must pass before it is believed."""
    return problem.fitness.repeats if problem.fitness else REPEATS * bool(problem.hosts)


@kernel
def fit_rows(trial: Trial, pool: Pool) -> None:
    """Give a pool's rows the width of the sample, which grows with its counterexamples."""
    pool.row_words = trial.sample.count + 63 >> 6 if trial.has_bits else trial.sample.count


@kernel
def has_arrivals(trial: Trial) -> bool:
    return trial.arrived < trial.arrivals.count


@kernel
def add_newcomer(trial: Trial) -> None:
    """Add the next arrival to the batch, or else a random program."""
    if has_arrivals(trial):
        start = trial.batch.used
        write(trial.batch, program(trial.arrivals, trial.arrived), 0)
        enrol(trial.batch, start)
        trial.arrived += 1
    else:
        add_random(trial.shop, trial.shop.fresh, trial.batch)
