"""The best programs that a search knows. Every result, report and saved run reads them here."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sexpr.abi import CANDIDATE, OPCODE, VALUE
from sexpr.score import Score

from ..jit import Array, Floats, Ints, Shorts, Struct, kernel
from ..trees.pool import Member, Pool, put
from ..trees.space import Space
from ..trees.tree import cost_of

if TYPE_CHECKING:
    from sexpr import Problem, Program

LARGEST = 100
"""The front holds programs of up to this cost, which is by default their size."""


class Scored(NamedTuple):
    program: Program
    score: Score


class Holder(Struct):
    """A place for one program."""

    pool: Pool
    cost: int
    doubt: int
    """How many fresh cases the program fails, if it is a solution that was tested on them."""


class Archive(Struct):
    """The best program so far, and the best of each small size."""

    best: Holder
    leader: Holder
    """The best of the search's own candidates. Only this one may steer the search, so that a
    program offered when it was stopped does not change how it goes on."""
    reported: Holder
    """The program that led the result when the search last stopped."""
    hits_to_solve: int
    """The number of cases, or -1 where nothing is ever solved."""
    members: Array[Member]
    least: Floats
    """By cost, as the members are: the least error of any program that is no larger."""
    ops: Shorts
    values: Ints

    def __init__(self, problem: Problem, space: Space) -> None:
        nodes = LARGEST * (LARGEST + 1) // 2
        super().__init__(
            hits_to_solve=-1 if problem.checked.scoring.open_ended else len(problem.cases),
            members=np.zeros(LARGEST + 1, CANDIDATE),
            least=np.full(LARGEST + 1, math.inf),
            ops=np.zeros(nodes, OPCODE),
            values=np.zeros(nodes, VALUE),
            **{name: Holder(pool=space.pool(1)) for name in ("best", "leader", "reported")},
        )
        self._problem, self._space = problem, space

    def offer(
        self, holder: Holder, scored: Scored, doubt: int = 0, is_tidier: bool = False
    ) -> None:
        """Give a holder a program that was scored outside the loop, if that beats its own.

        A solution that `is_tidier`, as by rounder constants, also replaces one of its own size.
        """
        program, score = scored
        if is_tidier and score.solved and self.standing(holder)[:3] == (0, doubt, program.cost):
            holder.pool.count = 0
        pool = self._space.pool(1)
        self._space.add(pool, program)
        fields = score.error, score.hits, score.faults, score.cause or 0
        pool.scores[["error", "hits", "faults", "cause"]] = fields
        keep_if_better(self, holder, pool, 0, pool.scores[:1], doubt)  # type: ignore[arg-type]

    def scored(self, holder: Holder) -> Scored | None:
        """The program in a holder with its score, or None if it has none yet."""
        if not holder.pool.count:
            return None
        program = self._problem.program(*holder.pool.nodes(0))
        return Scored(program, Score.of(program, self._problem.cases, holder.pool.scores[0]))

    def standing(self, holder: Holder) -> tuple[float, ...]:
        """A key that is least for the best program, in the order of `beats`."""
        if not holder.pool.count:
            return (2,)
        (error, hits), cost = holder.pool.scores[0][["error", "hits"]].item(), holder.cost
        return (0, holder.doubt, cost, error) if hits == self.hits_to_solve else (1, error, cost)

    def by_size(self) -> Iterator[Scored]:
        """Each small program that beat all smaller ones, with its score on the search's sample."""
        least, ops, values = map(np.asarray, (self.least, self.ops, self.values))
        for record in np.asarray(self.members)[1:][least[1:] < least[:-1]]:
            nodes = slice(record["start"], record["start"] + record["size"])
            program = self._problem.program(ops[nodes], values[nodes])
            yield Scored(program, Score.of(program, self._problem.cases, record))


@kernel
def beats(archive: Archive, member: Member, cost: int, doubt: int, holder: Holder) -> bool:
    """Whether a member comes before the holder's program.

    Solutions come first, by their doubt and then their cost. Others go by error and then cost.
    """
    if holder.pool.count == 0:
        return True
    held = holder.pool.members[0]
    solves, is_solved = member.hits == archive.hits_to_solve, held.hits == archive.hits_to_solve
    if solves != is_solved:
        return solves
    if solves and doubt != holder.doubt:
        return doubt < holder.doubt
    if solves and cost != holder.cost:
        return cost < holder.cost
    return member.error < held.error or (member.error == held.error and cost < holder.cost)


@kernel
def keep_if_better(
    archive: Archive, holder: Holder, pool: Pool, index: int, score: Member, doubt: int
) -> None:
    """Put a program in the holder, if its score on all the cases beats the one that is there."""
    cost = cost_of(pool, index)
    if beats(archive, score, cost, doubt, holder):
        holder.pool.used, holder.cost, holder.doubt = 0, cost, doubt
        put(holder.pool, 0, pool, index)
        holder.pool.members[0] = score
        holder.pool.members[0].start = 0


@kernel
def forget_by_size(archive: Archive) -> None:
    for cost in range(LARGEST + 1):
        archive.least[cost] = math.inf


@kernel
def keep_by_size(archive: Archive, pool: Pool, index: int) -> None:
    """Put a small program on the front, if no program that is no larger does as well."""
    member, cost = pool.members[index], cost_of(pool, index)
    if cost > LARGEST or member.error >= archive.least[cost]:
        return
    start = cost * (cost - 1) // 2
    archive.members[cost] = member
    archive.members[cost].start = start
    for node in range(member.size):
        archive.ops[start + node] = pool.ops[member.start + node]
        archive.values[start + node] = pool.values[member.start + node] if pool.has_values else 0
    for larger in range(cost, LARGEST + 1):
        archive.least[larger] = min(archive.least[larger], member.error)
