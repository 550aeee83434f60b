"""Running a branch of the program: `(program)`, the call of an ADF, and `self`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from ...emit.code import Var
from ...emit.values import I64, Val
from ...runtime.cells import box, unbox
from ...runtime.nested import copied
from ...typed.expressions import Recurse, RunBranch, Variable
from ...types import Type
from ...types.layout import CELL
from .control import after_branch
from .machine import Machine
from .nodes import NIL_CELL


def run_branch(
    machine: Machine, node: RunBranch | Recurse, values: list[Val], live: Sequence[Var]
) -> Val:
    job, facts, results = machine.job, machine.facts, machine.job.vocabulary.results
    if isinstance(node, Recurse):
        branch, recursive = results[-1], True
        variables = job.inputs
    elif node.branch in results:
        result = _run_result(machine, node, live)
        if node.branch in machine.results:
            machine.results[node.branch].value = box(machine.code, result, node.type)
        machine.record(node.branch - results.start, _as_it_is_now(machine, node, result))
        return result
    else:
        branch, recursive = node.branch, node.branch in facts.recursive_branches
        variables = job.vocabulary.branches[branch].parameters
    machine.context.charge()
    saved = (
        _ancestors_saved(machine) if facts.saves_only_ancestors else _cells_saved(machine, branch)
    )
    with (
        machine.deeper() if recursive else nullcontext(),
        saved if branch in facts.reentered_branches else nullcontext(),
    ):
        return _run(machine, branch, node.type, dict(zip(variables, values, strict=True)), live)


def _run_result(machine: Machine, run: RunBranch, live: Sequence[Var]) -> Val:
    """Run a result branch, unless the focus is on another: then give its expected value."""
    if not machine.job.stand_ins:
        return _run(machine, run.branch, run.type, {}, live)
    number, focus = run.branch - machine.job.vocabulary.results.start, machine.request["focus"]
    result = machine.code.variable(machine.place(machine.job.stand_ins[number]).value)
    with machine.code.when(focus.eq(0) | focus.eq(number + 1)):
        result.value = _run(machine, run.branch, run.type, {}, live)
    return result.value


def _as_it_is_now(machine: Machine, run: RunBranch, result: Val) -> Val:
    """A branch's result, copied if a later branch could change it before the caller reads it."""
    is_last = run.branch == machine.job.vocabulary.results[-1]
    if machine.job.scoring or is_last or not machine.facts.may_be_written(run.type):
        return result
    return unbox(copied(machine.context, box(machine.code, result, run.type)), run.type)


def _run(
    machine: Machine, branch: int, type_: Type, bindings: dict[Variable, Val], live: Sequence[Var]
) -> Val:
    """Run a branch with some variables bound anew, and then restore them."""
    nodes, control = machine.nodes, machine.control
    kept = {variable: machine.code.variable(machine.cell(variable).value) for variable in bindings}
    for variable, value in bindings.items():
        machine.bind(variable, value)
    machine.note_reached(_root(machine, branch))
    entry = nodes[_root(machine, branch)].field("entry")
    control.call(after_branch(branch), [*live, *kept.values()], lambda: control.go(entry))
    result = nodes.value(nodes[_root(machine, branch)]["source"].to(I64), type_).value
    for variable, old in kept.items():
        machine.cell(variable).value = old.value
    return result


@contextmanager
def _cells_saved(machine: Machine, branch: int) -> Iterator[None]:
    """Keep the values of a branch's nodes, which a second run of it would overwrite."""
    nodes, stride = machine.nodes, machine.nodes.layout.record.itemsize
    places = [0, *map(nodes.layout.variable, range(nodes.layout.most_bound))]
    root = _root(machine, branch)
    with machine.code.count(root, nodes[root]["end"].to(I64), stride) as offset:
        for place in places:
            machine.control.push(nodes.cell(offset + place))
    yield
    root = _root(machine, branch)
    with machine.code.count(nodes[root]["end"].to(I64) - stride, root - 1, -stride) as offset:
        for place in reversed(places):
            machine.control.pop(nodes.cell(offset + place))


@contextmanager
def _ancestors_saved(machine: Machine) -> Iterator[None]:
    """Keep the arguments of the running node and of those above it, which are all that is read."""
    control = machine.control
    first = machine.code.variable(control.top.value)
    for cell in _arguments_above(machine):
        control.push(cell)
    control.push(first)
    yield
    control.pop(first)
    control.top.value = first.value
    for cell in _arguments_above(machine):
        cell.value = first.value.load(cell.type)
        first.value = first.value.at(CELL.itemsize)


def _arguments_above(machine: Machine) -> Iterator[Var]:
    """Write a loop up from the running node, and give within it the cell of each argument."""
    code, nodes = machine.code, machine.nodes
    offset = code.variable(machine.control.node.value)
    with code.loop() as done:
        node = nodes[offset.value]
        for index in range(nodes.layout.arity):
            yield nodes.cell(node.field("sources", index).value.to(I64))
        offset.value = node["parent"]
        code.jump_if(offset.value.eq(NIL_CELL), done)


def _root(machine: Machine, branch: int) -> Val:
    return machine.request.scratch.pointer("roots").item(branch, I64)
