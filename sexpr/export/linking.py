"""A program as typed functions, so that exports treat it and its primitives' bodies alike.

    (+ x (nand p q))    becomes    Apply(+, Read(x), Invoke(nand, Read(p), Read(q)))

Leaves, and primitives that only pass their arguments on, are replaced by their bodies. Deep trees
are cut into functions of bounded depth, so that later passes and Python's own parser can recurse.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..typed.expressions import (
    Apply,
    BoundValue,
    Call,
    Cond,
    Expression,
    Force,
    Function,
    Lambda,
    Literal,
    NodeValue,
    Read,
    RunBranch,
    Variable,
    negated,
    parts,
    reads,
    rewrite,
    walk,
)
from ..typed.vocabulary import Kind
from ..types import Arrow

if TYPE_CHECKING:
    from ..programs.program import Node, Program

_DEEPEST = 24


@dataclass(frozen=True, eq=False)
class Invoke(Call):
    """A call that costs no step: of a primitive, or of a part cut from a deep tree."""


def link(program: Program) -> list[Function]:
    """A function for each branch of the program."""
    vocabulary = program.problem.vocabulary
    done: list[tuple[Expression, int]] = []
    variables = {
        bound: Variable(bound.name, type_)
        for node in program.walk()
        if isinstance(node.symbol.type, Arrow)
        for bound, type_ in zip(node.variables, node.symbol.type.parameters, strict=True)
    }
    for node in reversed(list(program.walk())):
        children = [done.pop() for _ in node.symbol.arguments]
        bound = tuple(variables[each] for each in node.variables)
        expression = _expression(node, tuple(child for child, _ in children), bound)
        depth = 1 + max((depth for _, depth in children), default=0)
        if depth > _DEEPEST and not isinstance(expression, Lambda):
            parameters = vocabulary.branches[vocabulary.branch_of(node.symbol)].parameters
            parameters += _free_variables(expression, set(variables.values()))
            part = Function.of(f"part-{node.index}", parameters, expression)
            expression, depth = Invoke(expression.type, part, reads(parameters)), 1
        done.append((expression, depth))
    return [Function.of(each.name, each.parameters, done.pop()[0]) for each in vocabulary.branches]


def _free_variables(expression: Expression, of_lambdas: set[Variable]) -> tuple[Variable, ...]:
    """The variables that an expression reads, of the lambdas around it."""
    inside = list(walk(expression))
    outer = of_lambdas.difference(*(each.parameters for each in inside if isinstance(each, Lambda)))
    read = (each.variable for each in inside if isinstance(each, Read))
    return tuple(dict.fromkeys(variable for variable in read if variable in outer))


def _expression(
    node: Node, children: tuple[Expression, ...], bound: tuple[Variable, ...]
) -> Expression:
    function = node.symbol.function
    if node.symbol.kind is Kind.LAMBDA:
        return Lambda(function.result, bound, children[0])
    is_leaf = node.symbol.kind not in (Kind.PRIMITIVE, Kind.ADF)
    if not is_leaf and not only_forwards(function):
        return Invoke(function.result, function, children)
    given = dict(zip(function.parameters, children, strict=True))

    def fill(part: Expression) -> Expression:
        if isinstance(part, Read | Force):
            return given.get(part.variable, part)
        if isinstance(part, BoundValue):
            return Read(part.type, bound[0])
        return Literal(part.type, node.value) if isinstance(part, NodeValue) else part

    return rewrite(function.body, fill)


def only_forwards(function: Function) -> bool:
    """Whether putting arguments in place of parameters would run each just as the call does."""
    body, parameters = function.body, function.parameters
    used = tuple(_forwarded(part) for part in parts(body) if not isinstance(part, Literal))
    if used != parameters or any(each.takes for each in parameters):
        return False
    if isinstance(body, Cond):
        always_run = _forwarded(body.clauses[0][0])
        return all(parameter.lazy or parameter is always_run for parameter in parameters)
    return isinstance(body, Apply | RunBranch) and not any(each.lazy for each in parameters)


def _forwarded(part: Expression) -> Variable | None:
    """The variable that a part gives, or negates as the tests of `and` do."""
    part = negated(part) or part
    return part.variable if isinstance(part, Read | Force) else None
