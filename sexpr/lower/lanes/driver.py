"""Scoring candidates a block of cases at a time."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ...abi import BLOCK, LANES, WORD_BITS, Status
from ...emit.code import Block, Code, Module, Struct
from ...emit.values import I64, PTR, Val
from ...runtime.cells import byte_size, ir_type
from ..facts import Facts
from ..request import Request
from ..scalar.driver import scalar_regions, write_score_candidate
from ..scratch import Demand, Regions
from ..shape import Shape, choose_shape
from ..tally import Tally, tally_regions
from .body import Lanes
from .harness import Results
from .instructions import CALL, SLOT_BYTES, InstructionSet
from .link import write_link
from .run import write_run
from .share import MAX_CANDIDATES, MAX_INSTRUCTIONS, SHARING_REGIONS, write_link_shared
from .steps import StepBound

_WORDS_TO_SHARE_A_BATCH = 48
_WORDS_TO_SHARE_ALONE = 256
"""With fewer words of cases than these, finding equal subtrees costs more than running them."""


def lower_lanes(module: Module, facts: Facts, width: int, *, packed: bool) -> Regions:
    instructions = InstructionSet(facts, Lanes(width, packed))
    with Code(module, "score", I64, [PTR], exported=True) as code:
        driver = _Driver(code, instructions)
        driver.write()
    return driver.regions | _regions(instructions, shares=driver.shares)


class _Driver:
    def __init__(self, code: Code, instructions: InstructionSet) -> None:
        self.code, self.instructions, self.job = code, instructions, instructions.job
        self.request = Request(code, code.arguments[0])
        self.steps = StepBound(instructions.facts)
        self.shares = len(self.job.vocabulary.branches) == 1
        self.regions: Regions = {}
        """The regions of the scalar machine, if there is need of one."""
        self.first, self.linked = code.variable(0), code.variable(0)
        """The first of the candidates that are linked together, and how many they are."""
        self.shares_from = code.variable(0)
        """Candidates before this one are linked alone, since one of them cannot run in lanes."""
        self.pointed_at = code.variable(-1)
        """The case at which the addresses of the inputs start."""

    def write(self) -> None:
        code, request = self.code, self.request
        request.require_room()
        with code.loop() as done:
            code.jump_if(self.first.value >= request["count"], done)
            scored, unsure = code.block(), code.block()
            self._link()
            self._score(unsure)
            code.jump(scored)
            code.move_to(unsure)
            with code.when(self.linked.value > 1):
                self.shares_from.value, self.linked.value = self.first.value + self.linked.value, 0
                code.jump(scored)
            self._score_case_by_case()
            code.enter(scored)
            self.first.value += self.linked.value
        code.give(Status.DONE)

    def _words(self, cases: Val) -> Val:
        words = cases.divided_up(WORD_BITS) if self.instructions.lanes.packed else cases
        return words.rounded_up(LANES)

    def _adf_calls_allowed(self, size: Val) -> Val:
        if not self.steps.matters:
            return self.code.constant(0)
        return self.steps.adf_calls_allowed(self.request.table["steps"], size)

    def _link(self) -> None:
        code, request, module = self.code, self.request, self.code.module
        self.linked.value = 0
        if self.shares:
            batch = request["count"] - self.first.value > 1
            least = batch.select(_WORDS_TO_SHARE_A_BATCH, _WORDS_TO_SHARE_ALONE)
            pays = self._words(request["below"] - request["first"]) >= least
            within_steps = self._adf_calls_allowed(request["largest"].min(MAX_INSTRUCTIONS)) >= 0
            with code.when(pays & within_steps & (self.first.value >= self.shares_from.value)):
                link_shared = write_link_shared(module, self.instructions)
                self.linked.value = code.call(link_shared, request.address, self.first.value)
        with code.when(self.linked.value.eq(0)):
            code.call(write_link(module, self.instructions), request.address, self.first.value)
            self.linked.value = 1

    @contextmanager
    def _each_candidate(self) -> Iterator[tuple[Val, Tally | None]]:
        with self.code.count(0, self.linked.value, at_least_once=True) as place:
            index = self.first.value + place
            yield index, Tally(self.job, self.request, index, place) if self.job.scoring else None

    def _score(self, unsure: Block) -> None:
        """Score the linked candidates, or jump to `unsure` if one might fault."""
        code, request = self.code, self.request
        calls = self._adf_calls_allowed(request.candidate(self.first.value)["size"])
        code.jump_if(calls < 0, unsure, likely=False)
        with self._each_candidate() as (index, tally):
            request.candidate(index)["cause"] = 0
            if tally:
                tally.begin()
        finished, stride = code.block(), BLOCK * self.instructions.cases_per_word
        with code.count(request["first"], request["below"], stride) as start:
            count = (request["below"] - start).min(stride)
            hopeful = self._score_block(start, count, calls, unsure)
            code.jump_if(~hopeful, finished)
        code.enter(finished)
        with self._each_candidate() as (_, tally):
            if tally:
                tally.finish()

    def _score_block(self, start: Val, count: Val, calls: Val, unsure: Block) -> Val:
        """Run and tally each linked candidate; tell whether any is still within the bound."""
        code, request = self.code, self.request
        self._point_inputs_at(start, count)
        run, words = write_run(code.module, self.instructions), self._words(count)
        following, hopeful = code.variable(request.scratch.pointer("code")), code.variable(0)

        def run_branch() -> Val:
            """Run the next result branch, and give the address of its values."""
            reached = code.call(run, request.address, following.value, words, calls)
            code.jump_if(reached.to(I64).eq(0), unsure, likely=False)
            stop = Struct(reached, self.instructions.layout)
            following.value = stop.at(1).address
            return request.scratch.pointer("addresses").item(stop["operands"].to(I64), PTR)

        with self._each_candidate() as (index, tally):
            begun = following.value
            last_first = [run_branch() for _ in self.job.vocabulary.results]
            code_bytes = following.value.to(I64) - begun.to(I64)
            request.poll((code_bytes * words) >> 6)
            results = Results(self.instructions, request, start, count, last_first[::-1], unsure)
            results.write_outputs(index)
            if tally:
                with code.when(tally.candidate["abandoned"].eq(0)):
                    results.add_to(tally)
                    tally.abandon_if_hopeless(start + count)
            hopeful.value |= (tally.candidate["abandoned"] ^ 1) if tally else 1
        return hopeful.value.ne(0)

    def _point_inputs_at(self, start: Val, count: Val) -> None:
        code, request, inputs = self.code, self.request, self.instructions.inputs
        packed, addresses = self.instructions.lanes.packed, request.scratch.pointer("addresses")
        columns = request.table.pointer("bits") if packed else request.padded_columns(start, count)
        sizes = code.table(np.array([byte_size(ir_type(each.type)) for each in inputs], np.int64))
        with code.when(self.pointed_at.value.ne(start)), code.count(0, len(inputs)) as index:
            offset = start >> 3 if packed else start * sizes.item(index, I64)
            addresses.at(index, PTR).store(columns.item(index, PTR).at(offset))
        self.pointed_at.value = start

    def _score_case_by_case(self) -> None:
        if self.steps.matters or choose_shape(self.instructions.facts) is Shape.MIXED:
            score, frame_bytes = write_score_candidate(self.code.module, self.instructions.facts)
            self.regions = scalar_regions(self.instructions.facts, frame_bytes)
            status = self.code.call(score, self.request.address, self.first.value)
            self.request.give_unless_done(status)


def _regions(instructions: InstructionSet, *, shares: bool) -> Regions:
    branches = len(instructions.job.vocabulary.branches)

    def most(demand: Demand) -> int:
        """The most instructions that can be linked at once, and so the most slots."""
        return max(demand.largest + branches, MAX_INSTRUCTIONS if shares else 0) + 1

    return {
        **tally_regions(MAX_CANDIDATES if shares else 1, BLOCK * instructions.cases_per_word),
        **(SHARING_REGIONS if shares else {}),
        "code": lambda demand: most(demand) * instructions.layout.itemsize,
        "operands": lambda demand: 4 * (instructions.arity + 1 + demand.largest),
        "addresses": lambda demand: 8 * (instructions.first_slot + most(demand)),
        "addressed": lambda _: 8,
        "slots": lambda demand: most(demand) * SLOT_BYTES,
        "calls": lambda _: branches * CALL.itemsize,
    }
