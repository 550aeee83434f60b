"""How a builtin says that it is written in LaTeX."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple


class Binding(IntEnum):
    """How tightly a piece of a formula holds together: its precedence."""

    NONE = 0
    LOGIC = 1
    RELATION = 2
    SUM = 3
    PRODUCT = 4
    PREFIX = 5
    ATOM = 6


class Latex(NamedTuple):
    text: str
    """The formula, with # for each operand. A lone # is the operand itself, and binds as that."""
    binding: Binding = Binding.PREFIX
    operands: tuple[int, ...] = ()
    """The binding below which each operand needs parentheses. Those not listed never do."""
    note: str = ""
    """A line to go under any formula that relies on a convention of this one."""


def infix(sign: str, binding: Binding) -> Latex:
    """An operator between its operands. Only arithmetic reads from the left without parentheses."""
    left = binding if binding >= Binding.SUM else binding + 1
    return Latex(f"# {sign} #", binding, (left, binding + 1))


def applied(head: str, arity: int = 1) -> Latex:
    """A function, with its operands in parentheses."""
    return Latex(rf"{head}\left({', '.join('#' * arity)}\right)")
