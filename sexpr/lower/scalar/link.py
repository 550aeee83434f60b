"""Threading a program, so that each node that must run names the one that runs after it.

    (f (g x) (h 1))    runs    g → h → f,    which read x and 1 from their cells

Eager arguments run left to right and then their parent. A lazy argument starts when its parent
says, and ends by returning to it. Left out of the thread are leaves that cannot change, nodes that
only put their arguments in order, and dead nodes, which can only give nil. Subtrees of
constants have a thread of their own, which runs once, before the first case.
"""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
from llvmlite import ir

from ...emit.code import Code, IrFunction, Module, Struct, constant_data
from ...emit.values import I1, I32, I64, PTR, VOID, Val
from ...runtime import cells
from ...runtime.cells import CELL_TYPE
from ...runtime.literals import Literals
from ...typed import expressions as tree
from ...typed.expressions import Function, Variable
from ...typed.texts import BUCKETS, TEXT
from ...types import STRING, Type
from ..facts import Facts
from ..request import Request
from .applying import APPLIED
from .control import AFTER_CONSTANTS, Handlers, after_branch
from .dead_code import (
    IMPURE,
    NIL,
    VARIES,
    does_nothing,
    forced_last,
    has_constant_subtrees,
    invariant_leaf,
    required_types,
    summary,
    tags_of,
)
from .nodes import NIL_CELL, NOTHING, PASS, Layout, Nodes, handler_of, node_of, target
from .variables import resolve_variables

_SYMBOL = np.dtype(
    [
        ("cell", np.int64, 2),  # a literal's value
        ("case", np.int32),  # which code links it
        ("source", np.int32),  # the offset of a variable's cell, else -1
        ("summary", np.int32),  # of the node alone
        ("handler", np.int32),  # of its function; those by which its arguments return follow
    ],
    align=True,
)


def write_link(module: Module, facts: Facts, handlers: Handlers, literals: Literals) -> IrFunction:
    """`link(request, candidate)` fills the `nodes` and `roots` regions."""
    with Code(module, "link", VOID, [PTR, I64], "noinline") as code:
        _Linker(code, facts, handlers, literals).link()
        code.give()
    return code.function


class _Linker:
    def __init__(self, code: Code, facts: Facts, handlers: Handlers, literals: Literals) -> None:
        self.code, self.facts, self.handlers, self.literals = code, facts, handlers, literals
        self.request = Request(code, code.arguments[0])
        self.program = self.request.program(code.arguments[1])
        self.layout, self.traced = Layout(facts), facts.job.traced
        self.nodes = Nodes(self.layout, self.request.scratch.pointer("nodes"))
        self.hoists = hoists_constants(facts)
        self.last_constant = code.variable(self.request.scratch.pointer("constants"))
        """The address of the `next` of the last constant subtree, or of their thread's entry."""

    def link(self) -> None:
        if self.facts.lambdas:
            resolve_variables(self.facts, self.program, self.nodes, self.code)
        if self.facts.operations:
            self._link_nodes()
            self._link_roots()
        if self.hoists:
            end = target(self.handlers[AFTER_CONSTANTS], self.code.constant(0))
            self.last_constant.value.store(end)
        if self.facts.lambdas or any(map(_may_be_skipped, self.facts.operations)):
            self._inherit()

    def _offset(self, index: Val) -> Val:
        return index * self.layout.record.itemsize + self.layout.first_node

    def _link_nodes(self) -> None:
        """Link the nodes from the last to the first, so that children come before their parent."""
        code = self.code
        # Inputs and literals share a case, so that thousands of them cost no code.
        kinds: dict[Hashable, Function] = {}
        cases: dict[Function, int] = {}
        for each in self.facts.operations:
            if not isinstance(invariant_leaf(each), tree.Read | tree.Literal):
                kinds.setdefault(kind := self._kind(each), each)
                cases[each] = 1 + list(kinds).index(kind)
        symbols = self._symbol_table(cases)
        with code.count(self.program.size - 1, -1, -1) as index:
            symbol, offset = symbols.at(self.program.op(index)), self._offset(index)
            self.nodes[offset]["was_reached"] = 1
            blocks, linked = [code.block() for _ in range(len(kinds) + 1)], code.block()
            code.switch(symbol["case"], dict(enumerate(blocks)))
            for operation, block in zip([None, *kinds.values()], blocks, strict=True):
                code.move_to(block)
                if operation is None:
                    self._link_leaf(symbol, offset, symbol.address.load(CELL_TYPE))
                elif isinstance(invariant_leaf(operation), tree.BoundValue):
                    self._finish_leaf(symbol, offset)
                elif operation in self.facts.lambdas:
                    self._link_lambda(offset)
                elif leaf := invariant_leaf(operation):
                    held = self._constant(self.program.value(index), leaf.type)
                    self._link_leaf(symbol, offset, cells.box(code, held, leaf.type))
                else:
                    self._link_operation(operation, symbol, offset)
                code.jump(linked)
            code.move_to(linked)

    def _kind(self, operation: Function) -> Hashable:
        """A key that operations share if the same code links them."""
        if leaf := invariant_leaf(operation):
            return tree.BoundValue if isinstance(leaf, tree.BoundValue) else operation
        if _may_be_skipped(operation):
            return operation
        parameters = (each.lazy for each in operation.parameters)
        return operation in self.facts.lambdas, *parameters

    def _constant(self, word: Val, type_: Type) -> Val:
        """What an ephemeral leaf's value stands for. A string that is not listed is empty."""
        if type_ != STRING:
            return cells.from_word(word, type_)
        code = self.code
        text = code.variable(self.request.pointer("texts").item(word & (BUCKETS - 1), PTR))
        with code.loop() as done:
            with code.when(text.value.to(I64).eq(0)):
                text.value = Val(code.builder, self.literals.constant("", STRING))
                code.jump(done)
            code.jump_if(Struct(text.value, TEXT)["word"].eq(word), done)
            text.value = Struct(text.value, TEXT).pointer("next")
        return text.value

    def _symbol_table(self, cases: dict[Function, int]) -> Struct:
        rows = []
        for symbol in self.facts.job.vocabulary.symbols:
            leaf = invariant_leaf(symbol.function)
            cell = CELL_TYPE(None)
            if isinstance(leaf, tree.Literal):
                cell = self.literals.cell(leaf.value, leaf.type)
            source = self.layout.cells[leaf.variable] if isinstance(leaf, tree.Read) else -1
            known, handler = summary(symbol.function), 0
            if not leaf and symbol.function not in self.facts.lambdas:
                handler = self.handlers.first_of(self.facts.runs_as[symbol.function])
            numbers = cases.get(symbol.function, 0), source, known, handler
            rows.append(ir.Constant.literal_struct([cell, *map(I32, numbers)]))
        table = constant_data(self.code.module, ir.Constant.literal_array(rows))
        return Struct(Val(self.code.builder, table), _SYMBOL)

    def _link_leaf(self, symbol: Struct, offset: Val, value: Val) -> None:
        node = self.nodes[offset]
        self.nodes.cell(offset).value = value
        node["source"] = (symbol["source"] < 0).select(offset.to(I32), symbol["source"])
        self._finish_leaf(symbol, offset)

    def _finish_leaf(self, symbol: Struct, offset: Val) -> None:
        node = self.nodes[offset]
        node["summary"], node["entry"] = symbol["summary"], NOTHING
        node["end"] = (offset + self.layout.record.itemsize).to(I32)

    def _link_lambda(self, offset: Val) -> None:
        """A lambda never runs: its parent goes straight to its body, which comes straight back."""
        node, body = self.nodes[offset], self.nodes[offset + self.layout.record.itemsize]
        for name in ("source", "summary", "entry", "end"):
            node[name] = body[name]
        body["next"] = target(NOTHING, offset)

    def _link_operation(self, operation: Function, symbol: Struct, offset: Val) -> None:
        handler = symbol["handler"].to(I64)
        node, end = self.nodes[offset], offset + self.layout.record.itemsize
        children: dict[Variable, Struct] = {}
        for index, parameter in enumerate(operation.parameters):
            children[parameter] = self.nodes[end]
            if parameter.lazy:
                node.field("lazy", index).value = end.to(I32)
                children[parameter]["was_reached"] = 0
            end = children[parameter]["end"].to(I64)
        if self.facts.saves_only_ancestors:
            node["parent"] = NIL_CELL  # until its parent is linked, if it has one
            for child in children.values():
                child["parent"] = offset
            for index in range(len(children), self.layout.arity):
                node.field("sources", index).value = NIL_CELL
        dead = self._is_dead(operation, children)
        skipped = dead | (does_nothing(operation) and not self.traced)
        entry = skipped.select(target(NOTHING, offset), target(handler, offset))
        known = dead.select(self.code.constant(NIL, I32), symbol["summary"])
        for index, (parameter, child) in reversed(list(enumerate(children.items()))):
            node.field("sources", index).value = child["source"]
            self._hoist_if_constant(child)
            if parameter.lazy:
                start = self._link_lazy(operation, index, child, offset, handler)
                node.field("entries", index).value = start
            else:
                impure = child["summary"] & IMPURE
                child["next"], known = entry, known | child["summary"] & (IMPURE | VARIES)
                entry = (skipped & impure.eq(0)).select(
                    entry, _unless_nothing(child["entry"], entry)
                )
        node["source"], node["summary"] = dead.select(NIL_CELL, offset).to(I32), known
        node["end"], node["entry"] = end.to(I32), entry

    def _hoist_if_constant(self, child: Struct) -> None:
        """Move it to the thread of constants. In an application, no leaf is known to be one."""
        if not self.hoists:
            return
        is_constant = (child["summary"] & (IMPURE | VARIES)).eq(0)
        must_run = handler_of(child["entry"]).ne(NOTHING)
        with self.code.when(is_constant & must_run & self.request["application"].eq(0)):
            self.last_constant.value.store(child["entry"])
            self.last_constant.value, child["entry"] = child.field("next").address, NOTHING

    def _is_dead(self, operation: Function, children: dict[Variable, Struct]) -> Val:
        dead = self.code.constant(False, I1)
        required = {} if self.traced else required_types(operation)
        for parameter, type_ in required.items():
            dead |= (children[parameter]["summary"] & tags_of(type_)).eq(0)
        return dead

    def _link_lazy(
        self, operation: Function, index: int, child: Struct, parent: Val, handler: Val
    ) -> Val:
        """Link a lazy argument, and give where its parent goes to force it."""
        if not self.traced and operation.parameters[index] in forced_last(operation):
            child["next"] = target(NOTHING, parent)
            return _unless_nothing(child["entry"], target(PASS, parent))
        earlier = sum(each.lazy for each in operation.parameters[:index])
        child["next"] = back = target(handler + (1 + earlier), parent)
        return _unless_nothing(child["entry"], back)

    def _link_roots(self) -> None:
        roots = self.request.scratch.pointer("roots")
        offset, linked = self.code.constant(self.layout.first_node), self.code.block()
        if self.facts.job.applies:
            with self.code.when(self.request["application"].ne(0)):
                self._link_root(offset, APPLIED)
                self.code.jump(linked)
        for branch in range(len(self.facts.job.vocabulary.branches)):
            roots.at(branch, I64).store(offset)
            self._link_root(offset, after_branch(branch))
            offset = self.nodes[offset]["end"].to(I64)
        self.code.enter(linked)

    def _link_root(self, offset: Val, caller: Hashable) -> None:
        root = self.nodes[offset]
        root["was_reached"] = 0
        root["next"] = back = target(self.handlers[caller], offset)
        root["entry"] = _unless_nothing(root["entry"], back)

    def _inherit(self) -> None:
        """Replace each `next` of NOTHING. Parents come first, so theirs are known by then."""
        with self.code.count(0, self.program.size) as index:
            node = self.nodes[self._offset(index)]
            own, parent = node["next"], self.nodes[node_of(node["next"])]
            node["next"] = _unless_nothing(own, parent["next"])


def hoists_constants(facts: Facts) -> bool:
    return not facts.job.traced and has_constant_subtrees(facts.operations)


def _may_be_skipped(operation: Function) -> bool:
    """Whether a child of this operation may be told to go on as its parent would."""
    return bool(does_nothing(operation) or forced_last(operation) or required_types(operation))


def _unless_nothing(where: Val, otherwise: Val) -> Val:
    return handler_of(where).eq(NOTHING).select(otherwise, where)
