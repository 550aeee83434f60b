"""What `gp` needs to know of its `:modules`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...engine.trial import State, Trial
from ...settings.spec import Settings

if TYPE_CHECKING:
    from sexpr import Problem

    from .gp import GP


@dataclass(frozen=True)
class Modules(Settings):
    noun = "kind of module"

    def reads_cases(self, gp: GP, problem: Problem) -> bool:
        """Whether this kind of module must know which cases each candidate missed."""
        return False

    def begin(self, gp: GP, trial: Trial) -> State:
        raise NotImplementedError
