"""What becomes of a block once its programs have run: errors, or plain outputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ...abi import LANES
from ...emit.code import Block
from ...emit.values import F64, I1, I8, I64, PTR, Val, lanes_of
from ...runtime import nearness
from ...runtime.cells import ir_type
from ...typed import expressions as tree
from ...typed.problem import Measure
from ...types import BOOL, Type, erase
from ..request import Request
from ..tally import Tally
from .body import Body, Lanes
from .instructions import InstructionSet


class Results:
    """Some cases, and the address of each result branch's values for them."""

    def __init__(
        self,
        instructions: InstructionSet,
        request: Request,
        start: Val,
        count: Val,
        results: Sequence[Val],
        unsure: Block,
    ) -> None:
        self.job, self.facts = instructions.job, instructions.facts
        self.packed = instructions.lanes.packed
        self.code, self.request = request.code, request
        self.start, self.count, self.results, self.unsure = start, count, results, unsure

    def write_outputs(self, candidate: Val) -> None:
        types = [ir_type(erase(type_)) for type_ in self.job.vocabulary.result_types]
        with self.code.when(self.request["outputs"].ne(0)):
            for column, (type_, values) in enumerate(zip(types, self.results, strict=True)):
                output = self.request.output(column, candidate, self.start, type_).address
                if type_ == I1:
                    self._write_truths(output, values)
                else:
                    self.code.copy(output, values, self.count * 8)

    def _write_truths(self, output: Val, values: Val) -> None:
        """Write a Bool output as a byte for each case, from its bit or its word."""
        with self.code.count(0, self.count) as case:
            byte = values.at(case >> 3 if self.packed else case * 8).load(I8)
            output.at(case).store((byte >> (case & 7).to(I8) if self.packed else byte) & 1)

    def add_to(self, tally: Tally) -> None:
        code, request, done = self.code, self.request, self.code.block()
        if self._counts_mismatches():
            tolerance = request.table["tolerance"]
            with code.when(request["errors"].eq(0) & (tolerance >= 0.0) & (tolerance < 1.0)):
                expected = request.column(len(self.job.columns) - 1, "bits").at(self.start >> 3)
                tally.add_mismatches(self.start, self.count, self.results[0], expected)
                code.jump(done)
        addresses = request.padded_columns(self.start, self.count)
        read = self.facts.read_by(self.job.harness).union(self.job.stand_ins)
        columns = {
            variable: addresses.item(index, PTR)
            for index, variable in enumerate(self.job.columns)
            if variable in read
        }
        errors_at, credits_at = (
            partial(self._errors_at, columns),
            partial(self._credits_at, columns),
        )
        tally.add(self.start, self.count, errors_at, credits_at)
        code.enter(done)

    def _counts_mismatches(self) -> bool:
        scoring = self.job.scoring
        assert scoring is not None
        plain = scoring.measure is Measure.MISMATCH and not (scoring.weight or scoring.open_ended)
        return self.packed and plain and self.job.columns[-1].type == BOOL

    def _errors_at(self, columns: Mapping[tree.Variable, Val], offset: Val) -> Val:
        """Lower the error form for LANES cases."""
        outside = partial(self._outside, columns, offset)
        return Body(self.code, Lanes(LANES), outside, self.unsure).function(self.job.harness, {})

    def _credits_at(self, columns: Mapping[tree.Variable, Val], offset: Val) -> Val:
        """What the nearness of the results takes off the errors of LANES cases."""
        total = self.code.zero(lanes_of(F64, LANES))
        for branch, output in self.job.graded:
            both = tree.RunBranch(output.type, branch), tree.Read(output.type, output)
            actual, expected = (self._outside(columns, offset, each) for each in both)
            total += nearness.credit(nearness.of_numbers(actual, expected))
        return total

    def _outside(
        self, columns: Mapping[tree.Variable, Val], offset: Val, node: tree.Expression
    ) -> Val:
        """A column's or a result branch's values for LANES cases."""
        if isinstance(node, tree.Read):
            return Lanes(LANES).load_column(columns[node.variable], self.start + offset, node.type)
        assert isinstance(node, tree.RunBranch)
        number, focus = node.branch - self.job.vocabulary.results.start, self.request["focus"]
        actual = self._values_at(self.results[number], offset, node.type)
        if not self.job.stand_ins:
            return actual
        expected = self._outside(columns, offset, tree.Read(node.type, self.job.stand_ins[number]))
        return (focus.eq(0) | focus.eq(number + 1)).spread(LANES).select(actual, expected)

    def _values_at(self, values: Val, offset: Val, type_: Type) -> Val:
        """A result branch's values for LANES cases."""
        if self.packed:
            bits = self.code.table(1 << np.arange(LANES)).load(lanes_of(I64, LANES))
            return (values.at(offset >> 3).load(I8).to(I64).spread(LANES) & bits).ne(0)
        return Lanes(LANES).load(values.at(offset, I64), type_)
