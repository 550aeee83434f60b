"""What a folder knows of the user's own strategies, operators and selections.

It keeps their names, and never their code or where to find it. To resume, the user defines them
again. Without them, it still opens.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from sexpr import Error

from ..engine.strategy import Strategy
from ..extensions.digests import code_digest
from ..settings.spec import Settings, extensions

if TYPE_CHECKING:
    from sexpr import Problem


@dataclass(frozen=True)
class StoredExtension:
    kind: str
    name: str
    is_python: bool
    sha256: str

    @classmethod
    def of(cls, kind: type[Settings]) -> StoredExtension:
        return cls(kind.noun, kind.name, kind.is_python, code_digest(kind))

    def __str__(self) -> str:
        return f"the {self.kind} `{self.name}`"

    def current(self) -> StoredExtension:
        """The extension of this name as it is now defined. It is an error if there is none."""
        for kind in extensions():
            if (kind.noun, kind.name) == (self.kind, self.name):
                return self.of(kind)
        raise Error(
            f"this folder's search uses {self}, whose code it does not hold. Give that file with "
            "--load, or in Python define or import it first"
        )


def extensions_in(strategies: Iterable[Strategy]) -> tuple[StoredExtension, ...]:
    kinds = dict.fromkeys(type(part) for strategy in strategies for part in strategy.walk())
    return tuple(StoredExtension.of(kind) for kind in kinds if not kind.is_shipped())


@dataclass(frozen=True)
class AbsentStrategy(Strategy):
    """A saved SPEC whose extensions are not defined here. It prints as it did, but cannot run."""

    spec: str
    fault: str

    def __post_init__(self) -> None:
        vars(self)["name"] = next(iter(self.spec.replace("(", " ").split()), "")

    def __str__(self) -> str:
        return self.spec

    def for_problem(self, problem: Problem) -> Self:
        raise Error(self.fault)

    chosen_for = for_problem
