"""The type of a parameter that is a function, as in (-> Int Int Bool)."""

from __future__ import annotations

from .base import Type

MOST_VARIABLES = 8


class Arrow(Type):
    """A function from all but the last of its arguments to the last.

    No value has this type: a lambda is written where it is passed, and is never stored.
    """

    name = "->"
    arities = range(2, MOST_VARIABLES + 2)

    @property
    def parameters(self) -> tuple[Type, ...]:
        return self.arguments[:-1]

    @property
    def result(self) -> Type:
        return self.arguments[-1]
