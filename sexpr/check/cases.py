"""`cases` and `holdout`: a function for each source."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

from ..declare.columns import encoding_in
from ..declare.declarations import Section
from ..declare.shapes import limit_options
from ..syntax.diagnostics import error
from ..syntax.forms import Constant, Form, Node, Symbol, split_options
from ..syntax.names import Names
from ..typed.expressions import Expression, Literal, Role, Variable
from ..typed.problem import (
    CaseSource,
    Csv,
    Every,
    JsonLines,
    Limits,
    Origin,
    Rows,
    Sample,
    Suite,
    most_cases,
)
from ..types import BOOL, FLOAT, INT, NEVER, Type, Vector
from .body import Body
from .constants import Constants
from .conversions import apply
from .limits import check_limits, whole_number
from .permissions import Permissions
from .scope import Capability

MAX_SOURCES = 256
MAX_DRAWS = 5_000
MAX_DRAW_EXPRESSIONS = 500
"""The most expressions in the samples of one suite, each of which is compiled by itself."""

_SOURCES = Names({name: name for name in ("every", "rows", "csv", "jsonl", "sample")})
_OWN_OPTIONS = {"sample": ["seed"], "csv": ["encoding"]}
_HOLDOUT_SEEDS = 2**32  # where default seeds start, so that no two samples share one


def check_suite(section: Section, constants: Constants, limits: Limits, ceiling: Limits) -> Suite:
    diagnostics, nodes = constants.diagnostics, section.items
    match nodes:
        case [_, *_, Form() as last] if section.name == "holdout" and last.is_a("limits"):
            nodes = nodes[:-1]
            with diagnostics:
                limits = check_limits(limit_options(last), limits, ceiling, diagnostics)
    if len(nodes) > MAX_SOURCES:
        raise error(f"more than {MAX_SOURCES} sources of cases", nodes[MAX_SOURCES].span)
    checker = _Sources(constants)
    sources = []
    for seed, node in enumerate(nodes, _HOLDOUT_SEEDS if section.name == "holdout" else 0):
        with diagnostics:
            sources.append(checker.source(node, seed))
    return Suite(tuple(sources), limits)


class _Sources:
    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.scope = constants.scope
        self.diagnostics = constants.diagnostics
        self.given = self.scope.given
        self.most = self.room = most_cases(len(self.scope.inputs) + len(self.scope.outputs))
        self.draws = self.expressions = 0

    def source(self, form: Node, default_seed: int) -> CaseSource:
        if not isinstance(form, Form) or form.head is None:
            raise error("expected (every), (rows …), (csv …), (jsonl …) or (sample …)", form.span)
        if form.is_a("limits"):
            raise error("only `holdout` has its own limits, after its sources", form.span)
        name = _SOURCES.resolve(form.head.name, form.head.span, "source of cases")
        known = ["shuffle", "part", *_OWN_OPTIONS.get(name, ())]
        nodes, options = split_options(form.arguments, known)
        origin: Origin
        match name, nodes:
            case "every", []:
                origin = self.every(form)
            case "rows", [_, *_]:
                origin = self.rows(nodes)
            case "csv", [Constant(str(file), span)]:
                origin = Csv(self.constants.files.table(file, span), encoding_in(options))
            case "jsonl", [Constant(str(file), span)]:
                origin = JsonLines(self.constants.files.table(file, span))
            case "sample", [count, *draws]:
                seed = self.count(options["seed"], 0) if "seed" in options else default_seed
                origin = self.sample(count, seed, draws, form)
            case _:
                raise form.usage(_USAGES[name])
        shuffle = self.count(options["shuffle"], 0) if "shuffle" in options else None
        part = self.part(options["part"]) if "part" in options else (0.0, 1.0)
        return CaseSource(origin, form.span, shuffle, part)

    def every(self, form: Form) -> Every:
        for variable in self.given:
            if variable.role is Role.OUTPUT:
                message = f"(every) needs the output `{variable.name}` to have an expression"
                raise error(message, form.span)
            if variable.type not in (BOOL, NEVER):
                found = f"`{variable.name}` is {variable.declared}"
                raise error(f"(every) needs Bool inputs, but {found}; use (sample …)", form.span)
        self.reserve(2 ** len(self.given), f"2^{len(self.given)}", "use (sample N)", form)
        return Every()

    def rows(self, nodes: Sequence[Node]) -> Rows:
        rows = []
        for node in nodes:
            with self.diagnostics:
                if not isinstance(node, Form) or len(node.items) != len(self.given):
                    names = " ".join(variable.name for variable in self.given)
                    raise error(f"expected a row of {len(self.given)}: ({names})", node.span)
                cells = zip(node.items, self.given, strict=True)
                rows.append(tuple([self.constants.datum(cell, v.declared) for cell, v in cells]))
        return Rows(tuple(rows))

    def sample(self, count_node: Node, seed: int, groups: Sequence[Node], form: Form) -> Sample:
        listed = self.listed(groups)
        self.draws += len(self.given)
        self.expressions += len(groups)
        if self.draws > MAX_DRAWS or self.expressions > MAX_DRAW_EXPRESSIONS:
            limit = f"{MAX_DRAWS:,} names, by {MAX_DRAW_EXPRESSIONS} expressions"
            raise error(f"samples may draw at most {limit}; use a table", form.span)
        unlisted = [variable for variable in self.given if variable not in listed]
        for variable in unlisted:
            if variable.type not in (BOOL, NEVER):
                raise error(f"this sample does not say how to draw `{variable.name}`", form.span)
        coin = apply("choice", Literal(Vector(BOOL), (False, True)))
        draws: list[tuple[Variable, Expression]] = [(variable, coin) for variable in unlisted]
        case_index = Variable("case-index", INT, Role.INPUT)
        permissions = Permissions(self.scope, self.diagnostics, [Capability.RANDOM, *unlisted])
        checked: dict[tuple[Node, Type], Expression] = {}
        for variable, node in listed.items():
            if (key := (node, variable.type)) not in checked:
                body = Body(self.scope, self.diagnostics)
                checked[key] = body.whole([node], variable.type, [case_index])
                permissions.check(body.uses, f"the draw of `{variable.name}`")
            draws.append((variable, checked[key]))
            permissions.allowed.add(variable)
        count = self.count(count_node, 1)
        self.reserve(count, f"{count:,}", "sample fewer", count_node)
        return Sample(count, seed, case_index, tuple(draws))

    def listed(self, groups: Sequence[Node]) -> dict[Variable, Node]:
        names = Names({variable.name: variable for variable in self.given})
        listed: dict[Variable, Node] = {}
        for group in groups:
            if not isinstance(group, Form) or len(group.items) < 2:
                raise error("expected (NAME… EXPR)", group.span)
            for name in group.items[:-1]:
                if not isinstance(name, Symbol):
                    raise error("expected the name of an input", name.span)
                if (variable := names.resolve(name.name, name.span, "input")) in listed:
                    raise error(f"`{variable.name}` is drawn twice", name.span)
                listed[variable] = group.items[-1]
        return listed

    def part(self, node: Node) -> tuple[float, float]:
        if isinstance(node, Form) and len(node.items) == 2:
            bounds: list[Any] = [self.constants.datum(item, FLOAT) for item in node.items]
            if 0 <= bounds[0] < bounds[1] <= 1:
                return bounds[0], bounds[1]
        raise error("expected (FROM BELOW), rising fractions such as (0 0.8)", node.span)

    def count(self, node: Node, least: int) -> int:
        if not isinstance(node, Constant):
            node = Constant(cast(int, self.constants.datum(node, INT)), node.span)
        return whole_number(node, least)

    def reserve(self, count: int, shown: str, remedy: str, node: Node) -> None:
        if count > self.room:
            limit = f"the limit for this many columns is {self.most:,} in all"
            raise error(f"{shown} cases are too many, as {limit}; {remedy}", node.span)
        self.room -= count


_USAGES = {
    "every": "(every)",
    "rows": "(rows (VALUE…)…)",
    "csv": '(csv "FILE")',
    "jsonl": '(jsonl "FILE")',
    "sample": "(sample N :seed S (NAME… EXPR)…)",
}
