"""What an extension's function is given to work with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar

import numpy as np

from sexpr import Cause, Node, Problem, Program, Score

from ..engine.archive import Scored
from ..engine.trial import Detail, Trial
from ..jit.kernels import bound
from ..numeric.random import bits
from ..operators.editing import Workshop
from ..settings.arguments import require, require_program
from ..stepping.breeder import BaseBreeder
from ..trees.pool import Pool
from .functions import Extension

_GUESSES = 12
_CAUSES = {0: None} | {int(cause): cause for cause in Cause}


class Toolbox(BaseBreeder):
    """Random numbers, random programs and the operators, with the search's seed and limits."""

    rng: Random
    """The source of all chance in an extension, if a seed is to repeat its run."""

    def __init__(self, caller: Workshop) -> None:
        # A workshop of its own, since the caller may be in the middle of an edit.
        super().__init__(Workshop(caller.problem, caller.space, caller.rng, caller.shapes))
        self.compile()
        self.rng = Random()
        self._draw_seed = bound(bits, caller.rng)

    def node(self, program: Program, replacing: Node | None = None) -> Node | None:
        """Draw one of a program's nodes, or one that could replace another, if there is any."""
        require_program(program)
        size, share = program.size, self.rng.random
        if replacing is None:
            return Node(program, int(share() * size))
        require(replacing, Node, "a node to replace")
        for _ in range(_GUESSES):
            if replacing.accepts(node := Node(program, int(share() * size))):
                return node
        fitting = list(filter(replacing.accepts, program.walk()))
        return self.rng.choice(fitting) if fitting else None

    def reseed(self) -> None:
        """Seed `rng` from the search's own generator, so that it has no state to be saved."""
        self.rng.seed(self._draw_seed())


@dataclass(frozen=True, repr=False)
class ReadsScores(Extension):
    keeps_errors: ClassVar[bool]

    def detail(self, problem: Problem) -> Detail:
        return Detail.ERRORS if self.keeps_errors else Detail.NONE


def with_scores(programs: Sequence[Program], pool: Pool, trial: Trial) -> list[Scored]:
    """Pair the pool's programs with their scores, and with each case's error if it has those."""
    cases = trial.sample.count
    records = pool.scores[["error", "hits", "faults", "cause"]].tolist()
    errors: list[Any]
    if trial.detail is Detail.ERRORS:
        words = np.asarray(pool.rows)[: pool.count * cases]
        errors = list(words.view(np.float64).reshape(pool.count, cases).copy())
    else:
        errors = [(program, None) for program in programs]
    return [
        Scored(program, Score(error, hits, cases, faults, _CAUSES[cause], by_case))
        for program, (error, hits, faults, cause), by_case in zip(
            programs, records, errors, strict=True
        )
    ]
