"""What deduction may assume of a primitive. A wrong hint wastes time, and changes no answer."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .expressions import Function


class Behaviour(StrEnum):
    """What a primitive does, as `:acts-as` names it."""

    CHOICE = "choice"  # gives its second argument or its third, as its first says
    LESS = "less"  # tells whether one number is below another
    APPEND = "append"  # gives one sequence and then another
    PART = "part"  # gives an element, or a run of elements, of a sequence
    MAP = "map"  # applies a function to each element of one sequence, or of two in step
    FLAT_MAP = "flat-map"  # appends what a function gives for each element
    FILTER = "filter"  # keeps the elements that pass a test
    FIND = "find"  # gives the first element that passes a test
    SUM = "sum"  # adds up a vector
    AND = "and"  # of two Bools, or of the bits of two Ints
    OR = "or"
    MIN = "min"  # of two Ints
    MAX = "max"


class Inverse(NamedTuple):
    """A way to work out some of a primitive's arguments from the others and its result."""

    unknowns: tuple[int, ...]
    """The places of the arguments that it finds."""
    functions: tuple[Function, ...]
    """For each of those, a function of the other arguments in order, and then of the result."""


class Hints(NamedTuple):
    acts_as: Behaviour | None = None
    inverses: tuple[Inverse, ...] = ()
