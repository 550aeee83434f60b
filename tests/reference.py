"""A plain evaluator of the typed tree, against which the compiler is tested.

It shares nothing with the compiler but the elementary functions, which have tests of their own.
"""

import dataclasses
import functools
import math
import struct
from collections import Counter
from typing import NamedTuple

from sexpr.errors import Cause, Fault
from sexpr.typed import expressions as tree
from sexpr.typed.vocabulary import Kind
from sexpr.types import BOOL, FLOAT, INT, STRING, UNIT
from tests.reference_values import ON_HEAP, ON_SCALARS, Meter, box, from_python, to_python, wrap


class Node(NamedTuple):
    symbol: object
    value: int
    children: tuple


class Outcome(NamedTuple):
    """What a case gave (an error, or the outputs), or else why it faulted; and what it spent."""

    value: object
    cause: Cause | None
    meter: Meter


@dataclasses.dataclass
class Frame:
    """One call of a function. A lazy parameter's value is a Python function of no arguments."""

    function: tree.Function | None
    variables: dict
    node: Node | None = None


class Returned(Exception):
    def __init__(self, frame, value):
        self.frame, self.value = frame, value


def error(checked, program, case, limits, hosts=None):
    """The outcome of the error form. `case` gives Python values to the inputs and outputs."""

    def harness(machine):
        found = machine.call(checked.error, [])
        if not math.isfinite(found) or (found < 0 and not checked.scoring.open_ended):
            raise Fault(Cause.ERROR)
        return found

    return Machine(checked, program, case, limits, hosts).attempt(harness)


def outputs(checked, program, case, limits, hosts=None):
    """The outcome of running each result branch once, with no error form."""
    results = [k for k, branch in enumerate(checked.vocabulary.branches) if not branch.is_adf]
    return Machine(checked, program, case, limits, hosts).attempt(
        lambda machine: [to_python(machine.branch(k, [])) for k in results]
    )


def expression(checked, body, case, limits):
    """The outcome of an expression that sees the case before any program runs."""
    return Machine(checked, None, case, limits).attempt(
        lambda machine: to_python(machine.evaluate(body, Frame(None, {})))
    )


class Machine:
    """One case of one program."""

    def __init__(self, checked, program, case, limits, hosts=None):
        self.checked, self.limits, self.hosts = checked, limits, hosts
        self.meter = Meter(limits)
        self.roots = [] if program is None else _trees(checked.vocabulary, program)
        self.shared = {
            variable: from_python(value, variable.type, writable=variable in checked.inputs)
            for variable, value in case.items()
        }

    def attempt(self, action):
        try:
            for state in self.checked.states:
                self.shared[state.variable] = self.evaluate(state.initial, Frame(None, {}))
            return Outcome(action(self), None, self.meter)
        except Fault as fault:
            return Outcome(None, fault.cause, self.meter)

    def branch(self, index, arguments):
        parameters = self.checked.vocabulary.branches[index].parameters
        return self.node(self.roots[index], dict(zip(parameters, arguments, strict=True)))

    def node(self, node, adf_arguments, bound=(), *given):
        """`bound` has the type and value of each variable in sight, the innermost last."""
        function = node.symbol.function
        if node.symbol.kind is Kind.LAMBDA:
            inner = (*bound, *zip(node.symbol.type.parameters, given, strict=True))
            return self.node(node.children[0], adf_arguments, inner)
        if node.symbol.kind is Kind.VARIABLE:
            value = [value for type_, value in bound if type_ == node.symbol.type][-1 - node.value]
            node = node._replace(value=value)
        arguments = [
            functools.partial(self.node, child, adf_arguments, bound)
            if parameter.lazy
            else self.node(child, adf_arguments, bound)
            for parameter, child in zip(function.parameters, node.children, strict=True)
        ]
        return self.call(function, arguments, node, adf_arguments)

    def call(self, function, arguments, node=None, adf_arguments=()):
        variables = dict(zip(function.parameters, arguments, strict=True))
        frame = Frame(function, variables | dict(adf_arguments), node)
        try:
            return self.evaluate(function.body, frame)
        except Returned as returned:
            if returned.frame is not frame:
                raise
            return returned.value

    def evaluate(self, expression, frame):
        return getattr(self, f"on_{type(expression).__name__.lower()}")(expression, frame)

    def each(self, expressions, frame):
        return [self.evaluate(expression, frame) for expression in expressions]

    def home(self, variable, frame):
        local = variable.role in (tree.Role.LOCAL, tree.Role.ARGUMENT)
        return frame.variables if local else self.shared

    def on_literal(self, literal, frame):
        return _constant(literal)

    def on_nodevalue(self, leaf, frame):
        if leaf.type == STRING:
            return self.checked.vocabulary.texts[frame.node.value]
        if leaf.type == FLOAT:
            return struct.unpack("d", struct.pack("q", frame.node.value))[0]
        return bool(frame.node.value) if leaf.type == BOOL else frame.node.value

    def on_vectorof(self, vector, frame):
        return self.meter.vector(self.each(vector.items, frame))

    def on_read(self, read, frame):
        return self.home(read.variable, frame)[read.variable]

    def on_assign(self, assign, frame):
        self.home(assign.variable, frame)[assign.variable] = self.evaluate(assign.value, frame)

    def on_let(self, let, frame):
        for variable, value in let.bindings:
            frame.variables[variable] = self.evaluate(value, frame)
        return self.evaluate(let.body, frame)

    def on_begin(self, begin, frame):
        self.each(begin.effects, frame)
        return self.evaluate(begin.result, frame)

    def on_cond(self, cond, frame):
        for test, result in cond.clauses:
            if self.evaluate(test, frame):
                return self.evaluate(result, frame)
        return self.evaluate(cond.otherwise, frame)

    def on_while(self, loop, frame):
        tests = 0
        while not loop.braked or self.meter.may_test(tests):
            tests += 1
            self.meter.step()
            if not self.evaluate(loop.test, frame):
                break
            self.evaluate(loop.body, frame)

    def on_for(self, loop, frame):
        start, below = self.each((loop.start, loop.below), frame)
        total = {INT: 0, FLOAT: 0.0}.get(loop.type)
        self.meter.step()
        for counter in range(start, below):
            frame.variables[loop.counter] = counter
            term = self.evaluate(loop.body, frame)
            if total is not None:
                total = wrap(total + term)
            self.meter.step()
        return total

    def on_return(self, return_, frame):
        raise Returned(frame, self.evaluate(return_.value, frame))

    def on_apply(self, apply, frame):
        name, (first, *rest) = apply.builtin.name, apply.arguments
        if name in ON_HEAP:
            return ON_HEAP[name](self.meter, *self.each(apply.arguments, frame))
        value = self.evaluate(first, frame)
        if not apply.builtin.folds:
            return wrap(ON_SCALARS[name](value, *self.each(rest, frame)))
        for argument in rest:
            value = wrap(ON_SCALARS[name](value, self.evaluate(argument, frame)))
        return value

    def on_call(self, call, frame):
        arguments = [
            functools.partial(self.deferred, argument, frame)
            if parameter.lazy
            else self.evaluate(argument, frame)
            for parameter, argument in zip(call.function.parameters, call.arguments, strict=True)
        ]
        with self.meter.call(_is_recursive(call.function)):
            return self.call(call.function, arguments)

    def on_callhost(self, call, frame):
        arguments = map(to_python, self.each(call.arguments, frame))
        return from_python(self.hosts[call.name](*arguments), call.type, writable=True)

    def on_boundvalue(self, leaf, frame):
        return frame.node.value

    def deferred(self, argument, frame, *given):
        if isinstance(argument, tree.Lambda):
            frame.variables.update(zip(argument.parameters, given, strict=True))
            argument = argument.body
        return self.evaluate(argument, frame)

    def on_force(self, force, frame):
        arguments = self.each(force.arguments, frame)
        if _forces(frame.function)[force.variable] > 1:
            self.meter.step()
        return frame.variables[force.variable](*arguments)

    def on_runbranch(self, run, frame):
        vocabulary, arguments = self.checked.vocabulary, self.each(run.arguments, frame)
        if not vocabulary.branches[run.branch].is_adf:
            return self.branch(run.branch, arguments)
        with self.meter.call(_is_recursive_adf(vocabulary, run.branch)):
            return self.branch(run.branch, arguments)

    def on_recurse(self, recurse, frame):
        inputs, arguments = self.checked.inputs, self.each(recurse.arguments, frame)
        before = {variable: self.shared[variable] for variable in inputs}
        with self.meter.call(recursive=True):
            self.shared.update(zip(inputs, arguments, strict=True))
            result = self.branch(-1, [])
        self.shared.update(before)
        return result

    def on_box(self, boxing, frame):
        return box(self.evaluate(boxing.value, frame), boxing.value.type)

    def on_is(self, test, frame):
        return _holds(self.evaluate(test.value, frame), test.wanted)

    def on_as(self, cast, frame):
        boxed = self.evaluate(cast.value, frame)
        if not _holds(boxed, cast.type):
            raise Fault(Cause.TYPE)
        if boxed is None:
            return False if cast.type == BOOL else None
        return boxed.value


def _holds(boxed, type_):
    return type_ in (BOOL, UNIT) if boxed is None else boxed.type == type_


def _trees(vocabulary, program):
    nodes = zip(program.ops.tolist(), program.values.tolist(), strict=True)

    def read():
        op, value = next(nodes)
        symbol = vocabulary.symbols[op]
        return Node(symbol, value, tuple(read() for _ in symbol.arguments))

    return [read() for _ in vocabulary.branches]


@functools.cache
def _constant(literal):
    return from_python(literal.value, literal.type, writable=False)


@functools.cache
def _forces(function):
    return Counter(part.variable for part in _parts(function, tree.Force))


@functools.cache
def _is_recursive(function):
    return _reaches_itself(function, lambda f: [call.function for call in _parts(f, tree.Call)])


@functools.cache
def _is_recursive_adf(vocabulary, branch):
    def callees(caller):
        used = (each for each in vocabulary.symbols if vocabulary.sorts[each.sort].branch == caller)
        return [run.branch for symbol in used for run in _parts(symbol.function, tree.RunBranch)]

    return _reaches_itself(branch, callees)


def _parts(function, kind):
    return [part for part in tree.walk(function.body) if isinstance(part, kind)]


def _reaches_itself(start, successors):
    reached, pending = set(), [start]
    while pending:
        new = set(successors(pending.pop())) - reached
        reached |= new
        pending.extend(new)
    return start in reached
