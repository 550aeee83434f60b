"""What the linker can know of a node before it runs.

Under dynamic typing much of an evolved program is dead: an argument can never have the type that
its primitive wants, so the node gives nil whatever happens. The linker sees this by passing up a
*summary* of each subtree: a bit for each tag that its value may have, IMPURE and VARIES.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from operator import or_

from ...builtins import Effect
from ...typed import expressions as tree
from ...typed.expressions import Expression, Function, Role, Variable
from ...types import ANY, BOOL, NEVER, UNIT, Type
from ...types.layout import NIL_TAG, TRUE_TAG

_LAST_TAG = 28  # deeply nested vectors share its bit

IMPURE = 1 << (_LAST_TAG + 1)
"""The bit for a subtree that may do more than give a value: change something, fault or step."""
VARIES = IMPURE << 1
"""The bit for a subtree that reads a variable, and so may not give the same value each time."""
NIL = 1 << NIL_TAG
_EVERY_TAG = IMPURE - 1


def tags_of(type_: Type) -> int:
    if type_ == ANY:
        return _EVERY_TAG
    if type_ == NEVER:
        return 0
    if type_ == BOOL:
        return NIL | (1 << TRUE_TAG)
    return 1 << min(type_.tag, _LAST_TAG)


def summary(operation: Function) -> int:
    """The summary of a node alone, without its children."""
    returned = [node.value for node in tree.walk(operation.body) if isinstance(node, tree.Return)]
    endings = [last for each in (operation.body, *returned) for last in _last_in(each)]
    types = [(last.value if isinstance(last, tree.Box) else last).type for last in endings]
    tags = reduce(or_, map(tags_of, types))
    return tags | (0 if _is_pure(operation) else IMPURE) | (VARIES if _varies(operation) else 0)


def _varies(operation: Function) -> bool:
    return any(
        isinstance(node, tree.BoundValue)
        or (isinstance(node, tree.Read) and node.variable.role is not Role.LOCAL)
        for node in tree.walk(operation.body)
    )


def has_constant_subtrees(operations: list[Function]) -> bool:
    """Whether a program can hold a node with children that always gives the same value."""
    constant = [each for each in operations if not summary(each) & (IMPURE | VARIES)]
    return len({bool(each.parameters) for each in constant}) == 2


def required_types(operation: Function) -> dict[Variable, Type]:
    """The eager arguments without which the node does nothing and gives nil."""
    match operation.body:
        case tree.Cond(clauses=[(test, _)], otherwise=tree.Box(value=tree.Literal(value=None))):
            conditions = _conjuncts(test)
        case _:
            return {}
    required = {}
    for condition in conditions:
        match condition:
            case tree.Is(value=tree.Read(variable=variable)) if variable in operation.parameters:
                required[variable] = condition.wanted
            case _:
                return {}
    return required


def does_nothing(operation: Function) -> bool:
    """Whether a node exists only to run its eager arguments in order."""
    return operation.result == UNIT and isinstance(operation.body, tree.Read | tree.Literal)


def invariant_leaf(operation: Function) -> Expression | None:
    """What a leaf gives, if that cannot change while a branch runs. Such a leaf never runs."""
    if operation.parameters:
        return None
    body = operation.body.value if isinstance(operation.body, tree.Box) else operation.body
    if isinstance(body, tree.Read):
        return body if body.variable.role in (Role.INPUT, Role.ARGUMENT) else None
    return body if isinstance(body, tree.Literal | tree.NodeValue | tree.BoundValue) else None


def forced_last(operation: Function) -> set[Variable]:
    """The lazy parameters after which there is nothing left to do, so they need not come back."""
    if operation.result != UNIT:
        return set()
    last = set(_last_in(operation.body))
    forces = [node for node in tree.walk(operation.body) if isinstance(node, tree.Force)]
    return {force.variable for force in forces} - {f.variable for f in forces if f not in last}


def _last_in(expression: Expression) -> Iterator[Expression]:
    match expression:
        case tree.Begin(result=result) | tree.Let(body=result):
            yield from _last_in(result)
        case tree.Cond(clauses=clauses, otherwise=otherwise):
            for result in (*(result for _, result in clauses), otherwise):
                yield from _last_in(result)
        case _:
            yield expression


def _conjuncts(test: Expression) -> list[Expression]:
    """The operands of an `and`, which is by now (cond ((not A) false) … (else Z))."""
    if not isinstance(test, tree.Cond):
        return [test]
    operands = []
    for negation, result in test.clauses:
        operand = tree.negated(negation)
        if not (operand and isinstance(result, tree.Literal) and result.value is False):
            return [test]
        operands.append(operand)
    return [*operands, test.otherwise]


def _is_pure(operation: Function) -> bool:
    required = required_types(operation)
    for node in tree.walk(operation.body):
        match node:
            case tree.As(value=tree.Read(variable=variable)) if required.get(variable) == node.type:
                pass
            case tree.Apply(builtin=builtin) if builtin.effects == Effect.NONE:
                pass
            case tree.Literal() | tree.Read() | tree.Box() | tree.Is() | tree.NodeValue():
                pass
            case tree.BoundValue() | tree.Let() | tree.Begin() | tree.Cond() | tree.Return():
                pass
            case _:
                return False
    return True
