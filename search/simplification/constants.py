"""Edits of a program's constants: working out what needs no input, and dropping digits."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from sexpr.errors import Error
from sexpr.lower.facts import Facts
from sexpr.lower.job import expression_job
from sexpr.native.evaluate import evaluate
from sexpr.typed import expressions as tree
from sexpr.typed.vocabulary import Choice, Kind
from sexpr.types import erase

if TYPE_CHECKING:
    from sexpr.programs.program import Node, Program

_LARGEST_FOLDED = 40
_MOST_DIGITS = 6


def folded(node: Node) -> Iterator[Program]:
    """Yield the program with this subtree as one constant, if it is one and can be written so."""
    symbols = node.program.problem.vocabulary.symbols
    leaves = [
        opcode
        for opcode, symbol in enumerate(symbols)
        if symbol.sort == node.symbol.sort
        and symbol.kind is Kind.EPHEMERAL
        and not isinstance(symbol.distribution, Choice)
        and erase(symbol.type) == symbol.function.result
    ]
    if leaves and 1 < node.size <= _LARGEST_FOLDED and (expression := _expression(node)):
        with suppress(Error):  # a fault
            [value] = evaluate(expression, {}, 1, node.program.problem.limits).tolist()
            yield _with_leaf(node, leaves[0], value)


def rounded(node: Node) -> Iterator[Program]:
    """Yield the program with this constant cut to fewer digits, the fewest first."""
    value, distribution = node.value, node.symbol.distribution
    if distribution and not isinstance(distribution, Choice) and isinstance(value, float):
        for digits in range(1, _MOST_DIGITS + 1):
            if (shorter := float(f"{value:.{digits}g}")) == value:
                return
            yield _with_leaf(node, int(node.program.ops[node.index]), shorter)


def _with_leaf(node: Node, opcode: int, value: float | str) -> Program:
    program, start, end = node.program, node.index, node.index + node.size
    ops = np.concatenate([program.ops[:start], [opcode], program.ops[end:]])
    word = program.problem.notation.encode(value)
    values = np.concatenate([program.values[:start], [word], program.values[end:]])
    return program.problem.program(ops, values)


def _expression(node: Node) -> tree.Expression | None:
    """The subtree as an expression, unless it reads or changes anything, or holds a lambda."""
    function = node.symbol.function
    if node.symbol.kind is Kind.EPHEMERAL:
        is_plain = erase(node.symbol.type) == function.result
        return tree.Literal(function.result, node.value) if is_plain else None
    if node.symbol.kind in (Kind.LAMBDA, Kind.VARIABLE) or not _is_closed(function):
        return None
    arguments = tuple(filter(None, map(_expression, node.children)))
    is_whole = len(arguments) == len(function.parameters)
    return tree.Call(function.result, function, arguments) if is_whole else None


@lru_cache(maxsize=1024)
def _is_closed(function: tree.Function) -> bool:
    facts = Facts(expression_job(function.body, (), ()))
    outward = (tree.RunBranch, tree.Recurse, tree.CallHost)
    return all(variable.role is tree.Role.LOCAL for variable in facts.touched) and not any(
        any(facts.find(kind)) for kind in outward
    )
