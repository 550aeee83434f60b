"""The best programs that a search knows. Every result, report and saved run reads them here."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sexpr.abi import CANDIDATE, OPCODE, VALUE
from sexpr.score import Score

from ..jit import Array, Floats, Ints, Shorts, Struct, kernel
from ..trees.pool import Member, Pool, put
from ..trees.space import Space

if TYPE_CHECKING:
    from sexpr import Problem, Program

LARGEST = 100
"""The front holds programs of up to this size."""


class Scored(NamedTuple):
    program: Program
    score: Score


class Archive(Struct):
    """The best program so far, and the best of each small size."""

    best: Pool
    leader: Pool
    """The best of the search's own candidates. Only this one may steer the search, so that a
    program offered when it was stopped does not change how it goes on."""
    hits_to_solve: int
    """The number of cases, or -1 where nothing is ever solved."""
    members: Array[Member]
    least: Floats
    """By size, as the members are: the least error of any program that is no larger."""
    ops: Shorts
    values: Ints

    def __init__(self, problem: Problem, space: Space) -> None:
        nodes = LARGEST * (LARGEST + 1) // 2
        super().__init__(
            best=space.pool(1),
            leader=space.pool(1),
            hits_to_solve=-1 if problem.checked.scoring.open_ended else len(problem.cases),
            members=np.zeros(LARGEST + 1, CANDIDATE),
            least=np.full(LARGEST + 1, math.inf),
            ops=np.zeros(nodes, OPCODE),
            values=np.zeros(nodes, VALUE),
        )
        self._problem, self._space = problem, space

    def offer(self, scored: Scored) -> None:
        """Take in a program that was scored outside the loop, on all the cases."""
        program, score = scored
        pool = self._space.pool(1)
        self._space.add(pool, program)
        pool.scores[0] = 0, program.size, score.error, score.hits, score.faults, score.cause or 0, 0
        keep_if_better(self, self.best, pool, 0, pool.scores[:1])  # type: ignore[arg-type]

    def scored(self, holder: Pool) -> Scored:
        """The program in `best` or in `leader`, with its score."""
        program = self._problem.program(*holder.nodes(0))
        return Scored(program, Score.of(program, self._problem.cases, holder.scores[0]))

    def by_size(self) -> Iterator[Scored]:
        """Each small program that beat all smaller ones, with its score on the search's sample."""
        least, ops, values = map(np.asarray, (self.least, self.ops, self.values))
        for record in np.asarray(self.members)[1:][least[1:] < least[:-1]]:
            nodes = slice(record["start"], record["start"] + record["size"])
            program = self._problem.program(ops[nodes], values[nodes])
            yield Scored(program, Score.of(program, self._problem.cases, record))


def rank(scored: Scored) -> tuple[float, ...]:
    """Least for the best: the smallest solution, or else the least error and the fewest nodes."""
    program, score = scored
    return (0, program.size, score.error) if score.solved else (1, score.error, program.size)


def front_of(programs: Iterable[Scored]) -> tuple[Scored, ...]:
    """The best, after those that are smaller than it and better than all that are no larger."""
    ranked = sorted(programs, key=rank)
    best = ranked[0]
    front: list[Scored] = []
    for each in sorted(ranked, key=lambda each: (each.program.size, each.score.error)):
        least = front[-1].score.error if front else math.inf
        if each.program.size < best.program.size and best.score.error < each.score.error < least:
            front.append(each)
    return (*front, best)


@kernel
def beats(archive: Archive, member: Member, holder: Pool) -> bool:
    """Whether the member comes before the holder's one program, in the order of `rank`."""
    if holder.count == 0:
        return True
    held = holder.members[0]
    solves, is_solved = member.hits == archive.hits_to_solve, held.hits == archive.hits_to_solve
    if solves != is_solved:
        return solves
    if solves and member.size != held.size:
        return member.size < held.size
    return member.error < held.error or (member.error == held.error and member.size < held.size)


@kernel
def keep_if_better(archive: Archive, holder: Pool, pool: Pool, index: int, score: Member) -> None:
    """Put a program in the holder, if its score on all the cases beats the one that is there."""
    if beats(archive, score, holder):
        holder.used = 0
        put(holder, 0, pool, index)
        holder.members[0] = score
        holder.members[0].start = 0


@kernel
def keep_by_size(archive: Archive, pool: Pool, index: int) -> None:
    """Put a small program on the front, if no program that is no larger does as well."""
    member = pool.members[index]
    size, start = member.size, member.size * (member.size - 1) // 2
    if size > LARGEST or member.error >= archive.least[size]:
        return
    archive.members[size] = member
    archive.members[size].start = start
    for node in range(size):
        archive.ops[start + node] = pool.ops[member.start + node]
        archive.values[start + node] = pool.values[member.start + node] if pool.has_values else 0
    for larger in range(size, LARGEST + 1):
        archive.least[larger] = min(archive.least[larger], member.error)
