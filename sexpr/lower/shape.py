"""Choosing how many cases run at once."""

from __future__ import annotations

from enum import StrEnum

from ..builtins import Effect, Trait
from ..typed import expressions as tree
from ..typed.problem import CheckedProblem
from ..types import ANY, BOOL, FLOAT, INT, NEVER, UNIT, Type, Vector, erase
from .facts import Facts
from .job import calling_job

MAX_INLINED = 2_000
"""The most expressions that a body may come to in lanes, where every helper is inlined."""
MAX_PASSES = 64
"""The most passes of a loop in lanes."""
MAX_MIXED, MAX_TABLE = 1_000, 100_000
"""The most expressions of all bodies, and elements of a table, that are worth compiling twice."""
MAX_ENUMERATED = 10_000

_LANE_TYPES = (BOOL, INT, FLOAT, UNIT, NEVER)
_NOT_IN_LOOPS = tree.For, tree.Return, tree.Force, tree.RunBranch


class Shape(StrEnum):
    SCALAR = "scalar"
    MIXED = "mixed"
    """In lanes, but a case at a time for a program that faults or makes a long loop."""
    LANES = "lanes"
    BITS = "bits"


def choose_shape(facts: Facts) -> Shape:
    if why_scalar(facts):
        return Shape.SCALAR
    if _loops_or_looks_up(facts):
        return Shape.MIXED
    functions = facts.reached_from(*facts.operations)
    types = {node.type for function in functions for node in facts.nodes(function)}
    types |= {parameter.type for function in functions for parameter in function.parameters}
    return Shape.BITS if types <= {BOOL, UNIT, NEVER} else Shape.LANES


def why_scalar(facts: Facts) -> str | None:
    """What makes this job run a case at a time, if anything does."""
    job = facts.job
    if job.traced:
        return "it is traced"
    if not facts.operations:
        return "it runs no programs"
    if job.states:
        return f"it has state, such as `{job.states[0].variable.name}`"
    if facts.recursive_branches:
        return f"`{job.vocabulary.branches[min(facts.recursive_branches)].name}` may call itself"
    for function in reversed(facts.functions):
        if obstacle := _obstacle_in(function, facts):
            return f"`{function.name}` {obstacle}"
    size = sum(facts.inlined_size[each] for each in (job.harness, *facts.operations))
    if size > MAX_MIXED and _loops_or_looks_up(facts):
        return "its bodies are large, and have loops or tables"
    return None


def _loops_or_looks_up(facts: Facts) -> bool:
    return any(facts.find(tree.For)) or any(map(is_lookup, facts.find(tree.Apply)))


def _obstacle_in(function: tree.Function, facts: Facts) -> str | None:
    if function in facts.recursive:
        return "may call itself"
    if facts.inlined_size[function] > MAX_INLINED:
        return "is too large"
    tables: list[tree.Expression] = []
    for node in facts.nodes(function):
        match node:
            case tree.For() if facts.job.scoring and _is_plain_loop(node, facts):
                pass
            case tree.Apply(arguments=[table, *_]) if facts.job.scoring and is_lookup(node):
                tables.append(table)
            case tree.While() | tree.For():
                return "has a loop"
            case tree.Recurse():
                return "calls `self`"
            case tree.CallHost():
                return "is supplied by the host"
            case tree.Lambda() | tree.BoundValue() | tree.Force(arguments=[_, *_]):
                return "works with functions"
            case tree.Force(variable=variable) if variable in facts.forced_twice:
                return f"may evaluate `{variable.name}` more than once"
            case tree.Apply(builtin=builtin) if builtin.effects != Effect.NONE:
                return f"uses `{builtin.name}` on {node.arguments[0].type}"
    types = [node.type for node in facts.nodes(function) if node not in tables]
    types += [parameter.type for parameter in function.parameters]
    return next((f"works with {type_}" for type_ in types if type_ not in _LANE_TYPES), None)


def is_lookup(node: tree.Apply) -> bool:
    """Whether it gives an element or the length of a constant vector of numbers or Bools."""
    match node.arguments:
        case [tree.Literal(value=[_, *_] as items, type=Vector(element=element)), *_]:
            is_table = element in (BOOL, INT, FLOAT) and len(items) <= MAX_TABLE
            return is_table and Trait.INSPECTS in node.builtin.traits
    return False


def _is_plain_loop(loop: tree.For, facts: Facts) -> bool:
    """Whether each pass runs to its end, in a known number of steps."""
    inside = list(tree.walk(loop.body))
    called = facts.reached_from(*(each.function for each in inside if isinstance(each, tree.Call)))
    for function in called:
        inside += facts.find((tree.For, tree.RunBranch), function)
    return not any(isinstance(each, _NOT_IN_LOOPS) for each in inside)


def why_not_enumerable(problem: CheckedProblem) -> str | None:
    """What keeps programs from being built from the stored values of their parts, if anything."""
    vocabulary = problem.vocabulary
    expected = [output.variable.type for output in problem.outputs]
    if not problem.error or expected != [*map(erase, vocabulary.result_types)]:
        return "its programs have no outputs to match"
    if problem.hosts or problem.states:
        return "it has hosts" if problem.hosts else "it has state"
    types = [sort.type for sort in vocabulary.sorts] + [each.type for each in problem.inputs]
    if any(map(_holds_any, types)):
        return "it has values of type Any"
    if len(vocabulary.symbols) > MAX_ENUMERATED:
        return f"it has more than {MAX_ENUMERATED:,} symbols"
    facts = Facts(calling_job(problem))
    if any(facts.find(tree.Recurse)) or facts.written:
        return "its primitives recurse, or change vectors that they did not make"
    return None


def _holds_any(type_: Type) -> bool:
    return erase(type_) == ANY or any(map(_holds_any, erase(type_).arguments))
