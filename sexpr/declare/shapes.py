"""A function for each top-level form, which checks its shape and gives what it declares.

    (input a b Bool)    becomes    Input("a", type=Bool), Input("b", type=Bool)

Types, expressions and the names inside them stay as they were written, for the checker.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace

from ..syntax.diagnostics import error
from ..syntax.files import Files
from ..syntax.forms import Constant, Form, Keyword, Node, Symbol, label, split_options
from ..syntax.names import Names
from ..typed.problem import Limits
from . import declarations as d
from .columns import column_names, encoding_in

MAX_PARAMETERS = 64
MAX_COST = 100

LIMIT_NAMES = [field.name for field in fields(Limits) if field.name != "declared"]
_COSTED = ("primitive", "host", "use", "literals", "ephemeral", "adf")
_SCORING = ["tolerance", "weight", "worst", "fault", "total"]
_OF_GAPS, _OF_DATES = ["missing", "fill", "markers"], ["date", "since", "unit"]

Declared = Iterator[d.Declaration]


def declarations_in(node: Node, files: Files) -> list[d.Declaration]:
    if not isinstance(node, Form) or node.head is None:
        raise error("expected a declaration such as (input x Float), or ; and a comment", node.span)
    word = _WORDS.resolve(node.head.name, node.head.span, "declaration")
    if word in _COSTED:
        node, cost = _split_cost(node)
        return [replace(each, cost=cost) for each in _SHAPES[word](node)]
    return list(declare_input(node, files) if word == "input" else _SHAPES[word](node))


def _split_cost(form: Form) -> tuple[Form, int]:
    """The form without its `:cost N`, and N."""
    items = form.items
    places = [k for k, n in enumerate(items) if isinstance(n, Keyword) and n.name.lower() == "cost"]
    if not places:
        return form, 1
    place, *others = places
    if others:
        raise error(":cost is given twice", items[others[0]].span)
    match items[place + 1 :]:
        case [Constant(cost), *rest] if type(cost) is int and 1 <= cost <= MAX_COST:
            return Form((*items[:place], *rest), form.span), cost
    raise error(f"expected :cost N, with a whole number from 1 to {MAX_COST}", items[place].span)


def declare_type(form: Form) -> Declared:
    match form.arguments:
        case [Symbol(name, span), base]:
            yield d.TypeName(name, span, base)
        case _:
            raise form.usage("(type NAME TYPE) or (type NAME (enum MEMBER…))")


def declare_input(form: Form, files: Files) -> Declared:
    nodes, options = split_options(form.arguments, [*_OF_GAPS, *_OF_DATES])
    if len(nodes) < 2:
        raise form.usage("(input NAME… TYPE)")
    *names, type_ = nodes
    for name in names:
        match name:
            case Symbol():
                yield d.Input(name.name, name.span, type_, options)
            case Form() if name.is_a("columns"):
                for column in _columns(name, files):
                    yield d.Input(column, name.span, type_, options, is_column=True)
            case _:
                raise error('expected a name, or (columns "FILE" :except NAME…)', name.span)


def _columns(form: Form, files: Files) -> list[str]:
    # :except takes any number of names, so it is set aside before the other options are read.
    nodes, excepted, is_excepting = [], [], False
    for node in form.arguments:
        if isinstance(node, Keyword):
            is_excepting = node.name.lower() == "except"
        if not is_excepting:
            nodes.append(node)
        elif not isinstance(node, Keyword):
            excepted.append(label(node))
    match split_options(nodes, ["except", "encoding"]):
        case [Constant(str(file), span)], options:
            return column_names(files, file, span, excepted, encoding_in(options))
    raise form.usage('(columns "FILE" :except NAME…)')


def declare_output(form: Form) -> Declared:
    match split_options(form.arguments, _OF_GAPS):
        case [Symbol(name, span), type_, *rest], options if len(rest) <= 1:
            yield d.Output(name, span, type_, rest[0] if rest else None, options)
        case _:
            raise form.usage("(output NAME TYPE) or (output NAME TYPE EXPR)")


def declare_state(form: Form) -> Declared:
    match form.arguments:
        case [Symbol(name, span), type_, initial]:
            yield d.State(name, span, type_, initial)
        case _:
            raise form.usage("(state NAME TYPE EXPR)")


def declare_define(form: Form) -> Declared:
    match form.arguments:
        case [Symbol(name, span), expression]:
            yield d.Define(name, span, expression)
        case [Form([Symbol(name, span), *parameters]), result, *rest] if rest:
            options, body = _split_body(rest, form, ["for"])
            ranges = _ranges(options["for"])
            yield d.Helper(name, span, _parameters(parameters), result, body, ranges=ranges)
        case _:
            raise form.usage("(define NAME EXPR) or (define (NAME (ARG TYPE)…) TYPE BODY…)")


def declare_primitive(form: Form) -> Declared:
    match form.arguments:
        case [Form([Symbol(name, span), *parameters]), result, *rest] if rest:
            options, body = _split_body(rest, form, ["for", "acts-as", "inverse"])
            hints = _behaviour(options["acts-as"]), _inverses(options["inverse"])
            ranges = _ranges(options["for"])
            yield d.Primitive(
                name, span, _parameters(parameters), result, body, *hints, ranges=ranges
            )
        case _:
            raise form.usage("(primitive (NAME (ARG TYPE)…) TYPE BODY…)")


def declare_host(form: Form) -> Declared:
    match form.arguments:
        case [Form([Symbol(name, span), *parameters]), result]:
            yield d.Host(name, span, _eager_parameters(parameters, "a host primitive"), result)
        case _:
            raise form.usage("(host (NAME (ARG TYPE)…) TYPE)")


def declare_use(form: Form) -> Declared:
    if len(form.arguments) < 2:
        raise form.usage("(use TYPE BUILTIN…)")
    type_, *names = form.arguments
    for name in names:
        if not isinstance(name, Symbol):
            raise error("expected the name of a builtin", name.span)
        yield d.Use(name.name, name.span, type_)


def declare_literals(form: Form) -> Declared:
    if not form.arguments:
        raise form.usage("(literals VALUE…) or (literals TYPE VALUE…)")
    yield d.Literals("literals", form.span, form.arguments)


def declare_ephemeral(form: Form) -> Declared:
    match form.arguments:
        case [Symbol(name, span), type_, Form() as distribution]:
            yield d.Ephemeral(name, span, type_, distribution)
        case _:
            raise form.usage("(ephemeral NAME TYPE (uniform LOW HIGH))")


def declare_forbid(form: Form) -> Declared:
    if not form.arguments:
        raise form.usage("(forbid PATTERN…), as in (forbid (- #a #a))")
    for pattern in form.arguments:
        yield d.Forbid("forbid", pattern.span, pattern)


def declare_adf(form: Form) -> Declared:
    match _split_uses(form):
        case [Form([Symbol(name, span), *parameters]), result], uses:
            yield d.Adf(name, span, _eager_parameters(parameters, "an ADF"), result, uses)
        case _:
            raise form.usage("(adf (NAME (ARG TYPE)…) TYPE (uses NAME…))")


def declare_main(form: Form) -> Declared:
    types, uses = _split_uses(form)
    if len(types) > 1:
        raise form.usage("(main TYPE) or (main TYPE (uses NAME…))")
    yield d.Main("main", form.span, types[0] if types else None, uses)


def declare_typing(form: Form) -> Declared:
    match form.arguments:
        case [Symbol(name, span)]:
            dynamic = Names({"strong": False, "dynamic": True}).resolve(name, span, "typing")
            yield d.Typing("typing", form.span, dynamic)
        case _:
            raise form.usage("(typing strong) or (typing dynamic)")


def declare_library(form: Form) -> Declared:
    if form.arguments:
        raise form.usage("(library)")
    yield from ()


def declare_working_types(form: Form) -> Declared:
    types, options = split_options(form.arguments, ["given"])
    if not types:
        raise form.usage("(working-types TYPE…) or (working-types TYPE… :given TYPE)")
    yield d.WorkingTypes("working-types", form.span, tuple(types), options.get("given"))


def declare_limits(form: Form) -> Declared:
    yield d.Settings("limits", form.span, limit_options(form))


def declare_scoring(form: Form) -> Declared:
    yield d.Settings("scoring", form.span, _options(form, _SCORING))


def declare_strategy(form: Form) -> Declared:
    for spec in form.arguments or [form]:
        if spec is form or not isinstance(spec, Form) or spec.head is None:
            raise error("expected (strategy (NAME :OPTION VALUE…)…)", spec.span)
        yield d.Strategy(spec.head.name.lower(), spec.head.span, _options(spec, None))


def _section(word: str, contents: str) -> Callable[[Form], Declared]:
    def declare_section(form: Form) -> Declared:
        if not form.arguments:
            raise form.usage(f"({word} {contents})")
        yield d.Section(word, form.span, form.arguments)

    return declare_section


def limit_options(form: Form) -> dict[str, Node]:
    return _options(form, LIMIT_NAMES)


def _options(form: Form, known: list[str] | None) -> dict[str, Node]:
    positional, options = split_options(form.arguments, known)
    if positional:
        raise error("expected a :keyword and then its value", positional[0].span)
    return options


def _split_body(
    nodes: Sequence[Node], form: Form, known: list[str]
) -> tuple[dict[str, list[Node]], tuple[Node, ...]]:
    """Part the values of some options, each of which may be repeated, from a function's body."""
    options: dict[str, list[Node]] = {name: [] for name in known}
    body, remaining = [], iter(nodes)
    for node in remaining:
        if not (isinstance(node, Keyword) and node.name.lower() in options):
            body.append(node)
        elif value := next(remaining, None):
            options[node.name.lower()].append(value)
        else:
            raise error(f"{node} needs a value", node.span)
    if not body:
        raise error("this needs a body", form.span)
    return options, tuple(body)


def _ranges(nodes: Sequence[Node]) -> tuple[Form, ...]:
    for node in nodes:
        if not (isinstance(node, Form) and node.head and node.arguments):
            raise error("expected :for (VARIABLE TYPE…), as in :for (T Int Float)", node.span)
    return tuple(node for node in nodes if isinstance(node, Form))


def _behaviour(nodes: Sequence[Node]) -> Symbol | None:
    match nodes:
        case []:
            return None
        case [Symbol() as word]:
            return word
    raise error("expected one :acts-as NAME, as in :acts-as map", nodes[-1].span)


def _inverses(nodes: Sequence[Node]) -> tuple[Form, ...]:
    for node in nodes:
        if not isinstance(node, Form):
            raise error("expected :inverse ((PARAMETER BODY…)…)", node.span)
    return tuple(node for node in nodes if isinstance(node, Form))


def _split_uses(form: Form) -> tuple[Sequence[Node], tuple[Node, ...] | None]:
    match form.arguments:
        case [*others, Form() as last] if last.is_a("uses"):
            return others, last.arguments
    return form.arguments, None


def _parameters(nodes: Sequence[Node]) -> tuple[d.Parameter, ...]:
    if len(nodes) > MAX_PARAMETERS:
        raise error(f"more than {MAX_PARAMETERS} parameters", nodes[MAX_PARAMETERS].span)
    parameters: dict[str, d.Parameter] = {}
    for node in nodes:
        match node:
            case Form([Symbol() as name, _]) if name.name in parameters:
                raise error(f"there is already a parameter `{name.name}`", name.span)
            case Form([Symbol() as name, Form([_, type_]) as lazy]) if lazy.is_a("lazy"):
                parameters[name.name] = d.Parameter(name, type_, lazy=True)
            case Form([Symbol() as name, type_]):
                is_function = isinstance(type_, Form) and type_.is_a("->")
                parameters[name.name] = d.Parameter(name, type_, lazy=is_function)
            case _:
                raise error("expected a parameter with its type, such as (x Float)", node.span)
    return tuple(parameters.values())


def _eager_parameters(nodes: Sequence[Node], owner: str) -> tuple[d.Parameter, ...]:
    parameters = _parameters(nodes)
    for parameter in parameters:
        if parameter.lazy:
            is_function = isinstance(parameter.type, Form) and parameter.type.is_a("->")
            what = "parameter that is a function" if is_function else "Lazy parameter"
            raise error(f"{owner} cannot have a {what}", parameter.name.span)
    return parameters


_SHAPES: dict[str, Callable[[Form], Declared]] = {
    "typing": declare_typing,
    "type": declare_type,
    "output": declare_output,
    "state": declare_state,
    "define": declare_define,
    "primitive": declare_primitive,
    "host": declare_host,
    "use": declare_use,
    "literals": declare_literals,
    "ephemeral": declare_ephemeral,
    "forbid": declare_forbid,
    "adf": declare_adf,
    "main": declare_main,
    "library": declare_library,
    "working-types": declare_working_types,
    "limits": declare_limits,
    "cases": _section("cases", "SOURCE…"),
    "holdout": _section("holdout", "SOURCE…"),
    "error": _section("error", "BODY…"),
    "scoring": declare_scoring,
    "strategy": declare_strategy,
}
_WORDS = Names({word: word for word in ["include", "input", *_SHAPES]})
