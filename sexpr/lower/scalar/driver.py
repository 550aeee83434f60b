"""Scoring candidates a case at a time."""

from __future__ import annotations

from ...abi import APPLICATION, LANES, WORD_BITS, Status
from ...builtins import Effect
from ...emit.code import Code, IrFunction, Module
from ...emit.values import F64, I64, PTR, Val, lanes_of
from ...runtime.context import REGISTERS
from ...runtime.literals import Literals
from ...runtime.vectors import ARENA_BYTES_PER_ELEMENT, ARENA_COPIES_OF_A_CASE
from ...types.layout import CELL
from ..facts import Facts
from ..job import Job
from ..request import Request
from ..scratch import Demand, Regions
from ..tally import Tally, tally_regions
from .applying import LEAF
from .cases import OUTCOMES, write_run_cases
from .control import Handlers
from .link import write_link
from .memoize import Answers
from .nodes import Layout, Nodes

MAX_STACK_BYTES = 2**28
"""Recursion whose frames need more than this is a memory fault."""

_WORK_PER_NODE = 2


def lower_scalar(module: Module, facts: Facts) -> int:
    """Write `score`, and give the bytes of its largest frame."""
    score_candidate, frame_bytes = write_score_candidate(module, facts)
    with Code(module, "score", I64, [PTR], exported=True) as code:
        request = Request(code, code.arguments[0])
        request.require_room()
        if facts.job.applies:
            with code.when(request["application"].ne(0)):
                code.give(code.call(module.globals["apply"], request.address))
        with code.count(0, request["count"]) as index:
            request.give_unless_done(code.call(score_candidate, request.address, index))
        code.give(Status.DONE)
    return frame_bytes


def write_score_candidate(module: Module, facts: Facts) -> tuple[IrFunction, int]:
    handlers, literals, answers = Handlers(), Literals(module), Answers(facts)
    run_cases, frame_bytes = write_run_cases(module, facts, handlers, literals, answers)
    link = write_link(module, facts, handlers, literals)
    with Code(module, "score_candidate", I64, [PTR, I64]) as code:
        request, index = Request(code, code.arguments[0]), code.arguments[1]
        code.call(link, request.address, index)
        if facts.job.scoring:
            _score(facts.job, request, index, run_cases)
            if facts.notes_reach:
                _report_unreached(Layout(facts), request, index)
        else:
            _run_until_fault(request, index, run_cases)
        code.give(Status.DONE)
    if facts.job.applies:
        _write_apply(module, link, run_cases)
    return code.function, frame_bytes


def _write_apply(module: Module, link: IrFunction, run_cases: IrFunction) -> None:
    with Code(module, "apply", I64, [PTR]) as code:
        request = Request(code, code.arguments[0])
        with code.when(request.record("application", APPLICATION)["is_linked"].eq(0)):
            code.call(link, request.address, 0)
        code.give(code.call(run_cases, request.address, 0, 0, 0))


def _run(request: Request, index: Val, run_cases: IrFunction, start: Val, count: Val | int) -> None:
    request.poll((request.candidate(index)["size"] + 8) * count * _WORK_PER_NODE)
    request.give_unless_done(request.code.call(run_cases, request.address, index, start, count))


def _score(job: Job, request: Request, index: Val, run_cases: IrFunction) -> None:
    code, tally = request.code, Tally(job, request, index)
    outcomes = request.scratch.record("outcomes", OUTCOMES)
    tally.begin()
    finished = code.block()
    with code.count(request["first"], request["below"], LANES) as start:
        count = (request["below"] - start).min(LANES)
        _run(request, index, run_cases, start, count)
        code.jump_if(tally.candidate["abandoned"].ne(0), finished)
        tally.add(
            start,
            count,
            lambda _: outcomes.field("errors").address.load(lanes_of(F64, LANES)),
            lambda _: outcomes.field("credits").address.load(lanes_of(F64, LANES)),
            lambda i: outcomes.field("causes", i).value,
        )
        tally.abandon_if_hopeless(start + count)
        code.jump_if(tally.candidate["abandoned"].ne(0), finished)
    code.enter(finished)
    tally.finish()


def _report_unreached(layout: Layout, request: Request, index: Val) -> None:
    """Visit the nodes in order, but for the branches and lazy arguments that no case ran."""
    code, candidate, stride = request.code, request.candidate(index), layout.record.itemsize
    nodes, length = Nodes(layout, request.scratch.pointer("nodes")), candidate["size"] * stride
    place, reached = code.variable(0), code.variable(0)
    with code.when(candidate["abandoned"].eq(0)):
        with code.loop() as done:
            node = nodes[place.value + layout.first_node]
            was_reached = node["was_reached"].to(I64)
            reached.value |= was_reached << place.value * WORD_BITS / length
            past = node["end"].to(I64) - layout.first_node
            place.value = was_reached.ne(0).select(place.value + stride, past)
            code.jump_if(place.value >= length, done)
        candidate["unreached"] = ~reached.value


def _run_until_fault(request: Request, index: Val, run_cases: IrFunction) -> None:
    code, candidate = request.code, request.candidate(index)
    with code.count(request["first"], request["below"]) as case:
        _run(request, index, run_cases, case, 1)
        candidate["cause"] = request.scratch.record("outcomes", OUTCOMES)["causes"]
        candidate["hits"] = case
        with code.when(candidate["cause"].ne(0)):
            code.give(Status.DONE)


def scalar_regions(facts: Facts, frame_bytes: int) -> Regions:
    job, layout, answer_bytes = facts.job, Layout(facts), Answers(facts).bytes
    recurses = facts.recursive or facts.reentered_branches
    copies_results = not job.scoring and len(job.vocabulary.results) > 1
    allocates = Effect.ALLOCATES in facts.effects or job.hosts or copies_results
    arguments = max((len(host.parameters) for host in job.hosts), default=0)

    def one_level(demand: Demand) -> int:
        """The bytes of stack that can be used between one recursive call and the next."""
        callers = demand.largest + len(facts.functions) * (1 + len(job.vocabulary.branches))
        cells = 1 + (layout.arity if facts.saves_only_ancestors else layout.most_bound)
        return callers * frame_bytes + demand.largest * cells * CELL.itemsize

    def stack(demand: Demand) -> int:
        levels = demand.limits.calls + 1 if recurses else 0
        return min(levels * one_level(demand), MAX_STACK_BYTES)

    def arena(demand: Demand) -> int:
        if not allocates:
            return demand.case_bytes
        inputs = demand.case_bytes * ARENA_COPIES_OF_A_CASE
        return inputs + demand.limits.memory * ARENA_BYTES_PER_ELEMENT

    return tally_regions(1, LANES) | {
        "registers": lambda _: REGISTERS.itemsize,
        "nodes": lambda demand: layout.bytes_for(demand.largest),
        "roots": lambda _: 8 * len(job.vocabulary.branches),
        "constants": lambda _: 8,
        "answers": lambda _: answer_bytes,
        "columns": lambda demand: demand.largest * LEAF.itemsize * job.applies,
        "outcomes": lambda _: OUTCOMES.itemsize,
        "stack": stack,
        "stack_end": one_level,
        "arena": arena,
        "exchange": lambda _: (arguments + 3) * CELL.itemsize,
    }
