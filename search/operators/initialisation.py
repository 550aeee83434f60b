"""How tall random programs are, and how bushy (Koza, Genetic Programming, 1992, section 6.2)."""

from dataclasses import dataclass
from typing import Annotated, TypeAlias

from sexpr.errors import Error

from ..settings.spec import Between, Settings
from ..trees.grammar import TALLEST_DRAWN, Shape

Height: TypeAlias = Annotated[int, Between(0, TALLEST_DRAWN)]


@dataclass(frozen=True)
class Initialisation(Settings):
    noun = "initialisation"

    def shapes(self) -> tuple[Shape, ...]:
        """The shapes, of which each random program takes one."""
        raise NotImplementedError


@dataclass(frozen=True)
class Full(Initialisation):
    """Koza's full method: every leaf is at the given depth."""

    name = "full"
    height: Height = 5

    def shapes(self) -> tuple[Shape, ...]:
        return (Shape(self.height, self.height, full=True),)


@dataclass(frozen=True)
class Grow(Initialisation):
    """Koza's grow method: each node is any symbol, and the height is from `low` to `high`."""

    name = "grow"
    low: Height = 5
    high: Height = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.low > self.high:
            raise Error(f"{self.name} has a :low of {self.low}, above its :high of {self.high}")

    def shapes(self) -> tuple[Shape, ...]:
        return (Shape(self.low, self.high),)


@dataclass(frozen=True)
class Ramped(Grow):
    """Ramped half-and-half: at each height from `low` to `high`, half are full and half grown."""

    name = "ramped"
    low: Height = 2
    high: Height = 6

    def shapes(self) -> tuple[Shape, ...]:
        heights = range(self.low, self.high + 1)
        return tuple(shape for h in heights for shape in (Shape(h, h, True), Shape(self.low, h)))
