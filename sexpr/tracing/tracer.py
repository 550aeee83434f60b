"""What happens in one case, step by step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ..errors import Cause
from ..memory.addresses import array_at
from ..memory.columns import Decoder
from ..typed.expressions import Variable
from ..types import ANY, Value
from ..types.layout import CELL, VECTOR_TAG
from .events import Event

MAX_STEPS = 10_000


@dataclass(frozen=True)
class Finished:
    """A node of the program gave a value. Inputs, parameters and constants are not reported."""

    node: int
    value: Value


@dataclass(frozen=True)
class Changed:
    """A variable was set, or the vector in it changed. `variable` is None for one deeper in."""

    variable: Variable | None
    value: Value


@dataclass(frozen=True)
class Braked:
    pass


@dataclass(frozen=True)
class Faulted:
    cause: Cause


@dataclass(frozen=True)
class Omitted:
    """The trace was cut short, since only the first MAX_STEPS steps are shown."""


Step: TypeAlias = Finished | Changed | Braked | Faulted | Omitted


class TooLong(Exception):
    pass


class Tracer:
    def __init__(self, variables: Sequence[Variable]) -> None:
        """`variables` are the columns and then the states, as the events number them."""
        self.steps: list[Step] = []
        self._variables = variables
        self._holders: dict[int, Variable] = {}
        self._decoder = Decoder()
        self._held: set[int] = set()
        """The vectors that variables hold, at any depth. Others are a body's own working."""
        self._held_decoder = Decoder(self._held)

    def record(self, event: int, exchange: int) -> None:
        if len(self.steps) == MAX_STEPS:
            raise TooLong
        first, second = array_at(exchange, CELL, 2)
        match event:
            case Event.NODE:
                self.steps.append(Finished(int(first["payload"]), self._decoder.unbox(second, ANY)))
            case Event.VARIABLE:
                variable = self._variables[first["payload"]]
                if second["tag"] >= VECTOR_TAG:
                    self._holders[int(second["payload"])] = variable
                self.steps.append(
                    Changed(variable, self._held_decoder.unbox(second, variable.type))
                )
            case Event.WRITE if int(first["payload"]) in self._held:
                holder = self._holders.get(int(first["payload"]))
                self.steps.append(Changed(holder, self._held_decoder.unbox(first, ANY)))
            case Event.BRAKE:
                self.steps.append(Braked())
