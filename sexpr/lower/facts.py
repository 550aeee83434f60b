"""What the bodies of a job do, taken as a whole. Lowering leaves out what none of them needs."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import TypeVar

from ..builtins import Effect
from ..graphs import components, cyclic
from ..typed.expressions import (
    Apply,
    Assign,
    Call,
    CallHost,
    Expression,
    Function,
    Lambda,
    Let,
    Read,
    Recurse,
    RunBranch,
    Variable,
    VectorOf,
    While,
    repeated_forces,
    walk,
)
from ..typed.problem import setup_of
from ..types import ANY, Reference, Type, Vector
from .equivalence import Equivalence
from .job import Job

E = TypeVar("E", bound=Expression)


class Facts:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.operations = list(dict.fromkeys(symbol.function for symbol in job.vocabulary.symbols))
        """The functions that the nodes of programs run, each once."""
        self.lambdas = [each for each in self.operations if isinstance(each.body, Lambda)]
        """Those of the nodes that are lambdas, which only lead to their bodies."""
        self._nodes: dict[Function, list[Expression]] = {}
        self.functions = self.reached_from(job.harness, setup_of(job.states), *self.operations)
        """All the functions that can run, callees first."""
        self.recursive = cyclic(self.functions, self.callees)

    def nodes(self, function: Function) -> list[Expression]:
        if function not in self._nodes:
            self._nodes[function] = list(walk(function.body))
        return self._nodes[function]

    def find(self, kind: type[E] | tuple[type[E], ...], *functions: Function) -> Iterator[E]:
        """The expressions of one kind, in some functions or else in all."""
        for function in functions or self.functions:
            yield from (node for node in self.nodes(function) if isinstance(node, kind))

    def callees(self, function: Function) -> list[Function]:
        return [call.function for call in self.find(Call, function)]

    def reached_from(self, *functions: Function) -> list[Function]:
        """These functions and all that they call, callees first."""
        return [each for group in components(functions, self.callees) for each in group]

    def read_by(self, *functions: Function) -> set[Variable]:
        return {read.variable for read in self.find(Read, *self.reached_from(*functions))}

    @cached_property
    def read(self) -> set[Variable]:
        return {read.variable for read in self.find(Read)}

    @property
    def touched(self) -> set[Variable]:
        return self.read | {assign.variable for assign in self.find(Assign)}

    @cached_property
    def effects(self) -> Effect:
        effects = Effect.ALLOCATES if any(self.find(VectorOf)) else Effect.NONE
        for application in self.find(Apply):
            effects |= application.builtin.effects
        return effects

    @cached_property
    def counts_changes(self) -> bool:
        """Whether to count changes, so as to cut braked loops short. A trace must not show that."""
        return not self.job.traced and any(loop.braked for loop in self.find(While))

    @cached_property
    def forced_twice(self) -> set[Variable]:
        """The lazy parameters that cost a step to force."""
        return set().union(*(repeated_forces(self.nodes(each)) for each in self.functions))

    @cached_property
    def inlined_size(self) -> dict[Function, int]:
        """The number of expressions in each function, with those of its callees at each call."""
        sizes: dict[Function, int] = {}
        for function in self.functions:
            callees = sum(sizes.get(callee, 0) for callee in self.callees(function))
            sizes[function] = min(len(self.nodes(function)) + callees, 2**40)
        return sizes

    def may_be_written(self, type_: Type) -> bool:
        """Whether any body could change a value of this type, or a vector inside it."""
        if isinstance(type_, Reference):
            return type_ in self.written or self.may_be_written(type_.element)
        return type_ == ANY and bool(self.written)

    @cached_property
    def written(self) -> set[Type]:
        """The types of the vectors that are changed by other than the function that made them."""
        types: set[Type] = set()
        changed: set[Variable] = set()  # parameters, which the callers of their helpers answer for
        helpers = {call.function for call in self.find(Call)} - self.recursive - {*self.operations}
        for function in self.functions:
            writes = (a for a in self.find(Apply, function) if Effect.WRITES in a.builtin.effects)
            vectors = [write.arguments[0] for write in writes]
            for call in self.find(Call, function):
                passed = zip(call.function.parameters, call.arguments, strict=True)
                vectors += (argument for parameter, argument in passed if parameter in changed)
            assigned = (
                {assign.variable for assign in self.find(Assign, function)} if vectors else ()
            )
            bindings = (pair for let in self.find(Let, function) for pair in let.bindings)
            own = {variable for variable, value in bindings if vectors and _is_new_vector(value)}
            for vector in vectors:
                variable = vector.variable if isinstance(vector, Read) else None
                if variable is None or variable in assigned:
                    types.add(vector.type)
                elif function in helpers and variable in function.parameters:
                    changed.add(variable)
                elif variable not in own:
                    types.add(vector.type)
        return types

    @cached_property
    def routines(self) -> set[Function]:
        """A library's functions that need only their arguments, and so can be native functions."""
        found: set[Function] = set()
        for function in self.functions:
            if not function.is_library or any(each.lazy for each in function.parameters):
                continue
            reached = self.reached_from(function)
            outward = any(self.find((RunBranch, Recurse, CallHost), *reached))
            is_braked = any(loop.braked for loop in self.find(While, *reached))
            if not (outward or is_braked) and self.recursive.isdisjoint(reached):
                found.add(function)
        return found

    @cached_property
    def alike(self) -> dict[Function, int]:
        """A number for each function, which those that can share their code have in common."""
        has_tags = any(sort.type == ANY for sort in self.job.vocabulary.sorts)

        def exact(function: Function) -> Hashable:
            bound = [each.takes for each in function.parameters if has_tags]
            return *bound, self.job.traced and function.result

        equivalence = Equivalence(self.nodes, exact)
        for function in self.functions:
            equivalence.add(function)
        return equivalence.of

    @cached_property
    def runs_as(self) -> dict[Function, Function]:
        """For each operation, the one whose code it shares, which is mostly itself."""
        first: dict[int, Function] = {}
        return {each: first.setdefault(self.alike[each], each) for each in self.operations}

    @cached_property
    def recursive_branches(self) -> set[int]:
        """The ADFs that can reach themselves through what they use."""
        return self._cyclic_branches(through_self=False)

    @cached_property
    def reentered_branches(self) -> set[int]:
        """The branches that can start again before they have finished."""
        return self._cyclic_branches(through_self=True)

    @cached_property
    def saves_only_ancestors(self) -> bool:
        """Whether all the values that `self` must keep are arguments of the nodes above its own."""
        is_plain = len(self.job.vocabulary.branches) == 1 and not self.lambdas
        return is_plain and bool(self.reentered_branches)

    @cached_property
    def notes_reach(self) -> bool:
        """Whether a program may hold parts that never run, and whose size cannot change a score."""
        may_skip = any(each.lazy for function in self.operations for each in function.parameters)
        saves_every_node = self.reentered_branches and not self.saves_only_ancestors
        is_scored = self.job.scoring and not (self.job.hosts or self.job.traced)
        return bool((may_skip or self.job.vocabulary.adfs) and is_scored and not saves_every_node)

    def _cyclic_branches(self, *, through_self: bool) -> set[int]:
        vocabulary = self.job.vocabulary
        used: list[list[Function]] = [[] for _ in vocabulary.branches]
        for symbol in vocabulary.symbols:
            used[vocabulary.branch_of(symbol)].append(symbol.function)
        called = []
        for functions in used:
            reached = self.reached_from(*functions)
            called.append({run.branch for run in self.find(RunBranch, *reached)})
            if through_self and any(self.find(Recurse, *reached)):
                called[-1].add(len(used) - 1)
        return cyclic(range(len(used)), called.__getitem__)


def _is_new_vector(value: Expression) -> bool:
    if isinstance(value, Apply):
        return Effect.ALLOCATES in value.builtin.effects and isinstance(value.type, Vector)
    return isinstance(value, VectorOf)
