"""The request, as generated code sees it."""

from __future__ import annotations

from ..abi import BLOCK, CANDIDATE, REQUEST, TABLE, Status
from ..emit.code import Code, Struct, Var
from ..emit.values import I16, I64, PTR, IrType, Operand, Val
from ..runtime.cells import byte_size
from ..runtime.context import cancelled
from .scratch import SCRATCH


class Request(Struct):
    def __init__(self, code: Code, address: Val) -> None:
        super().__init__(address, REQUEST)
        self.code = code
        self.table = self.record("table", TABLE)
        self.scratch = self.record("scratch", SCRATCH)

    @property
    def wants_nearness(self) -> Val:
        return self["nearness"].ne(0) & self["errors"].ne(0)

    def candidate(self, index: Operand) -> Struct:
        return self.record("candidates", CANDIDATE).at(index)

    def program(self, index: Operand) -> Genome:
        return Genome(self, self.candidate(index))

    def column(self, index: Operand, kind: str = "columns") -> Val:
        return self.table.pointer(kind).item(index, PTR)

    def padded_columns(self, start: Val, count: Val) -> Val:
        """The array of columns in which a block of cases may be read, in whole runs of lanes."""
        in_tail = ((start + count - 1) | (BLOCK - 1)) >= self.table["count"]
        return in_tail.select(self.table.pointer("tails"), self.table.pointer("columns"))

    def output(self, column: int, candidate: Val, case: Val, type_: IrType) -> Var:
        start = self.pointer("outputs").item(column, PTR)
        return Var(start.at((candidate * self.table["count"] + case) * byte_size(type_)), type_)

    def poll(self, work: Operand) -> None:
        with self.code.when(cancelled(self, work), likely=False):
            self.code.give(Status.CANCELLED)

    def give_unless_done(self, status: Val) -> None:
        with self.code.when(status.ne(Status.DONE), likely=False):
            self.code.give(status)

    def require_room(self) -> None:
        with self.code.count(0, self["count"]) as index:
            too_large = self.candidate(index)["size"] > self["largest"]
            with self.code.when(too_large, likely=False):
                self.code.give(Status.NO_ROOM)


class Genome:
    """The opcodes and values of one candidate."""

    def __init__(self, request: Request, candidate: Struct) -> None:
        self.size = candidate["size"]
        self._ops = request.pointer("ops").at(candidate["start"], I16)
        self._values = request.pointer("values").at(candidate["start"], I64)

    def op(self, index: Val) -> Val:
        return self._ops.item(index, I16).to(I64)

    def value(self, index: Val) -> Val:
        return self._values.item(index, I64)
