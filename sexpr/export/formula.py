"""A program as a formula: each call and each local name is replaced by its value."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TYPE_CHECKING

from ..builtins import BUILTINS, Overload, Trait
from ..errors import Error
from ..typed import expressions as tree
from ..typed.expressions import Expression, Function, Role, Variable
from ..types import BOOL, FLOAT, INT, Type
from .linking import link

if TYPE_CHECKING:
    from ..programs.program import Program

MOST_TERMS = 20_000
DEEPEST = 100

_OBSTACLES: dict[type, str] = {
    tree.Assign: "assignment",
    tree.Begin: "a sequence of actions",
    tree.While: "a loop",
    tree.For: "a loop",
    tree.Return: "`return`",
    tree.Recurse: "recursion",
    tree.CallHost: "a host primitive",
    tree.Lambda: "a lambda",
}


@dataclass(frozen=True, eq=False)
class Term:
    """A node of a formula. Its operator is a builtin, `if`, `and`, `or`, `input` or `constant`."""

    operator: Overload | str
    type: Type
    operands: tuple[Term, ...] = ()
    value: object = None
    """A constant's value, or an input's variable."""

    def has(self, trait: Trait) -> bool:
        """Whether the operator is a builtin with this trait."""
        return isinstance(self.operator, Overload) and trait in self.operator.traits

    @property
    def overflows(self) -> bool:
        """Whether the value must be wrapped to 64 bits."""
        return isinstance(self.operator, Overload) and self.operator.overflows

    @cached_property
    def size(self) -> int:
        return 1 + sum(operand.size for operand in self.operands)

    @cached_property
    def height(self) -> int:
        return 1 + max((operand.height for operand in self.operands), default=0)


def formulas(program: Program) -> list[Term]:
    """A formula for each result branch, equal to it while the program stays within its limits."""
    branches = link(program)
    expand = _Expansion(branches)
    try:
        return [expand.call(branches[index], []) for index in program.problem.vocabulary.results]
    except RecursionError:
        raise _too_large() from None


class _Expansion:
    def __init__(self, branches: list[Function]) -> None:
        self.branches = branches
        self.active: set[Function] = set()
        self.visits = 0

    def call(self, function: Function, arguments: list[Term]) -> Term:
        if function in self.active:
            raise _refusal("recursion")
        self.active.add(function)
        term = self.term(function.body, dict(zip(function.parameters, arguments, strict=True)))
        self.active.remove(function)
        return term

    def term(self, expression: Expression, scope: Mapping[Variable, Term]) -> Term:
        self.visits += 1
        term = self._term(expression, scope)
        if term.size > MOST_TERMS or term.height > DEEPEST or self.visits > 10 * MOST_TERMS:
            raise _too_large()
        return term

    def _term(self, expression: Expression, scope: Mapping[Variable, Term]) -> Term:
        type_ = expression.type
        if obstacle := _OBSTACLES.get(type(expression)):
            raise _refusal(obstacle)
        if isinstance(expression, tree.Let):
            for variable, value in expression.bindings:
                scope = {**scope, variable: self.term(value, scope)}
            return self.term(expression.body, scope)
        operands = [self.term(part, scope) for part in tree.parts(expression)]
        match expression:
            case tree.Call(function=function):
                return self.call(function, operands)
            case tree.RunBranch(branch=branch):
                return self.call(self.branches[branch], operands)
            case tree.Read(variable=variable) if variable.role is Role.STATE:
                raise _refusal("state")
            case _ if type_ not in (BOOL, INT, FLOAT):
                raise _refusal(f"a value of type {type_}")
            case tree.Literal(value=constant):
                return Term("constant", type_, value=constant)
            case tree.Read(variable=variable) | tree.Force(variable=variable):
                return scope.get(variable) or Term("input", type_, value=variable)
            case tree.Apply(builtin=builtin) if builtin.folds:
                return reduce(lambda *pair: Term(builtin, type_, pair), operands)
            case tree.Apply(builtin=builtin):
                return Term(builtin, type_, tuple(operands))
        assert isinstance(expression, tree.Cond)
        term = operands.pop()
        while operands:
            result, test = operands.pop(), operands.pop()
            term = _choice(test, result, term)
        return term


def _choice(test: Term, yes: Term, no: Term) -> Term:
    if no.value is False:
        return Term("and", BOOL, (test, yes))
    if yes.value is True:
        return Term("or", BOOL, (test, no))
    if yes.value is False and test.operator in BUILTINS["not"]:
        return Term("and", BOOL, (*test.operands, no))
    return Term("if", yes.type, (test, yes, no))


def _refusal(obstacle: str) -> Error:
    return Error(f"this program is not a formula, as it uses {obstacle}; export it to Python")


def _too_large() -> Error:
    limits = f"{MOST_TERMS:,} terms or {DEEPEST} levels"
    return Error(f"written out as a formula, this program passes {limits}; export it to Python")
