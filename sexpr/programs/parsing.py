"""Parse program text in any spelling that the language allows, or point at what is wrong."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..abi import OPCODE, VALUE
from ..collector import collector_paused
from ..syntax.diagnostics import SourceError, error
from ..syntax.forms import Constant, Form, Node, Symbol, VectorForm
from ..syntax.names import Names, only
from ..syntax.reader import read_one
from ..syntax.source import Source
from ..types import Arrow, Type
from .infix_parsing import looks_infix, prefix_of
from .lambdas import Lambda, Variables
from .notation import Notation, Reading, plain_text
from .overloads import Term
from .scanning import Scanner

MAX_CHARACTERS = 4_000_000
MAX_READ_IN_FULL = 500_000
"""The longest text for the full parser, which takes twenty times as long as the scanner."""


class Hole(NamedTuple):
    """A place in a program, and the name and type of each variable in sight, outermost first."""

    sort: int
    variables: Sequence[tuple[str, Type]] = ()


class Parser:
    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.scanner = Scanner(notation)

    def parse(self, text: str, origin: str, hole: Hole | None = None) -> tuple[bytes, bytes]:
        """The opcodes and the values of a program or, given its place, of one subtree."""
        if not isinstance(text, str):
            raise error(f"expected a program or its text, not {type(text).__name__}")
        if len(text) > MAX_CHARACTERS:
            raise error(f"a program's text may have at most {MAX_CHARACTERS:,} characters")
        scanned = self.scanner.scan(text, hole.sort if hole else None)
        ops, constants = scanned or self.read_either(Source(origin, text), hole)
        values = np.zeros(len(ops), VALUE)
        for index, bits in constants.items():
            values[index] = bits
        return np.array(ops, OPCODE).tobytes(), values.tobytes()

    def read_either(self, source: Source, hole: Hole | None) -> tuple[list[int], dict[int, int]]:
        """Read an s-expression or, failing that, what looks like a formula in infix."""
        try:
            return self.read(source, hole)
        except SourceError:
            if len(source.text) > MAX_READ_IN_FULL or not looks_infix(source.text, self.notation):
                raise
        return self.read(Source(source.name, prefix_of(source, self.notation)), hole)

    @collector_paused()
    def read(self, source: Source, hole: Hole | None = None) -> tuple[list[int], dict[int, int]]:
        if len(source.text) > MAX_READ_IN_FULL:
            raise error(
                f"{source.name} has a mistake, or needs more than plain names and numbers; "
                f"such text may have at most {MAX_READ_IN_FULL:,} characters"
            )
        nodes: list[Reading] = []
        root = read_one(source, max_depth=MAX_READ_IN_FULL)
        vocabulary = self.notation.vocabulary
        holes = [hole] if hole else [Hole(branch.sort) for branch in vocabulary.branches]
        bodies = [(root, {})] if hole else _branches(self.notation, root)
        for each, (body, aliases) in zip(holes, bodies, strict=True):
            branch = vocabulary.sorts[each.sort].branch
            nodes += _BranchParser(self.notation, branch, aliases).parse(body, each)
        return [node.op for node in nodes], dict(enumerate(node.value for node in nodes))


def _branches(notation: Notation, root: Node) -> list[tuple[Node, dict[str, str]]]:
    """Each branch's body, and the declared name of each parameter as the text calls it."""
    adfs = notation.vocabulary.adfs
    results = notation.vocabulary.branches[len(adfs) :]
    declared = Names({adf.name: adf for adf in adfs})
    defined: dict[str, tuple[Node, dict[str, str]]] = {}
    main = root
    if adfs and isinstance(root, Form) and root.is_a("progn") and root.arguments:
        *definitions, main = root.arguments
        for definition in definitions:
            name, parameters, body = _definition(definition)
            adf = declared.resolve(name.name, name.span, "ADF")
            if adf.name in defined:
                raise error(f"`{adf.name}` is defined twice", name.span)
            names = [parameter.name for parameter in adf.parameters]
            if not len(parameters) == len(set(parameters)) == len(names):
                raise error(f"`{adf.name}` has the parameters ({' '.join(names)})", name.span)
            [body] = _values(notation, body, [adf.name])
            defined[adf.name] = body, dict(zip(parameters, names, strict=True))
    if missing := [adf for adf in adfs if adf.name not in defined]:
        shapes = (f"(defun {a.name} ({' '.join(p.name for p in a.parameters)}) …)" for a in adfs)
        expected = f"(progn {' '.join(shapes)} MAIN)"
        raise error(f"`{missing[0].name}` is not defined; expected {expected}", root.span)
    bodies = _values(notation, main, [branch.name for branch in results])
    return [defined[adf.name] for adf in adfs] + [(body, {}) for body in bodies]


def _definition(node: Node) -> tuple[Symbol, list[str], Node]:
    if isinstance(node, Form) and node.is_a("defun"):
        match node.arguments:
            case [Symbol() as name, Form(items), body]:
                parameters = [item.name for item in items if isinstance(item, Symbol)]
                if len(parameters) == len(items):
                    return name, parameters, body
    raise error("expected (defun NAME (PARAMETER…) BODY)", node.span)


def _values(notation: Notation, node: Node, names: Sequence[str]) -> Sequence[Node]:
    """The expression for each name. A single one needs no `values` around it."""
    wrapped = isinstance(node, Form) and node.is_a("values")
    if len(names) == 1 and (not wrapped or any(each.matches("values") for each in notation.names)):
        return [node]
    if isinstance(node, Form) and wrapped and len(node.arguments) == len(names):
        return node.arguments
    raise error(f"expected (values …) with one expression for {', '.join(names)}", node.span)


class _BranchParser:
    def __init__(self, notation: Notation, branch: int, aliases: dict[str, str]) -> None:
        self.notation = notation
        self.vocabulary = notation.vocabulary
        self.branch = branch
        declared = notation.names[branch]
        kept = {name: found for name, found in declared.items() if name not in aliases.values()}
        renamed = {alias: declared[name] for alias, name in aliases.items() if name in declared}
        self.names = Names(kept | renamed) if aliases else declared
        self.written: dict[Term, Node] = {}
        self.agenda: list[Callable[[], object]] = []
        """What is still to be done, last first. Text may nest too deeply to recurse."""
        self.scope = Variables(notation, branch)

    def parse(self, body: Node, hole: Hole) -> list[Reading]:
        root, wanted = Term(()), self.vocabulary.sorts[hole.sort].type
        for name, type_ in hole.variables:
            self.scope.bind([name], [type_])
        if isinstance(wanted, Arrow) and self.scope.is_lambda(body):
            head = Lambda.read(body, self.notation)
            self.written[root] = head.word
            self.open(root, head, head.choose({wanted.parameters: 0}))
        else:
            self.agenda.append(partial(self.visit, root, body))
        while self.agenda:
            self.agenda.pop()()
        pending = [(root, hole.sort)]
        nodes = []
        while pending:
            term, sort = pending.pop()
            if sort not in term.best:
                raise self.misfit(term, sort)
            if len(term.best[sort]) > 1:
                raise self.ambiguity(term, sort)
            nodes.append(reading := term.best[sort][0])
            arguments = self.vocabulary.symbols[reading.op].arguments
            pending += reversed(list(zip(term.children, arguments, strict=True)))
        return nodes

    def visit(self, term: Term, node: Node) -> None:
        """Read a term, and have it weighed after its values and then its lambdas."""
        node, term.types = self.unwrap(node)
        head, *arguments = node.items if isinstance(node, Form) and node.head else [node]
        term.readings = self.scope.readings(node) or self.readings(head)
        term.children = [Term((), is_lambda=self.scope.is_lambda(each)) for each in arguments]
        self.written[term] = head
        self.agenda.append(partial(term.weigh, self.vocabulary))
        slots = list(enumerate(zip(term.children, arguments, strict=True)))[::-1]
        self.agenda += [partial(self.enter, term, k, n) for k, (t, n) in slots if t.is_lambda]
        self.agenda += [partial(self.visit, t, n) for _, (t, n) in slots if not t.is_lambda]

    def enter(self, parent: Term, place: int, node: Node) -> None:
        """Read a lambda, whose variables have the types that the rest of its call allows."""
        term, head = parent.children[place], Lambda.read(node, self.notation)
        self.written[term] = head.word
        if bindings := parent.bindings(self.vocabulary, place):
            self.open(term, head, head.choose(bindings))
            return
        takes = (self.vocabulary.symbols[reading.op].arguments for reading in parent.readings)
        sorts = {each[place] for each in takes if place < len(each)}
        if not any(isinstance(self.vocabulary.sorts[sort].type, Arrow) for sort in sorts):
            raise error(f"`{self.written[parent]}` takes no function here", head.word.span)
        term.best = {sort: [Reading(0)] for sort in sorts}  # the mistake is in another argument

    def open(self, term: Term, head: Lambda, types: tuple[Type, ...]) -> None:
        """Have a lambda's body read, with its variables of these types in sight."""
        term.readings, term.children = self.notation.lambdas[self.branch][types], [Term(())]
        self.scope.bind(head.names, types)
        self.agenda.append(partial(term.weigh, self.vocabulary))
        self.agenda.append(partial(self.scope.unbind, head.names))
        self.agenda.append(partial(self.visit, term.children[0], head.body))

    def unwrap(self, node: Node) -> tuple[Node, list[str]]:
        types = []
        while isinstance(node, Form) and node.is_a("the") and not self.names.matches("the"):
            if len(node.arguments) != 2:
                raise node.usage("(the TYPE X)")
            type_, node = node.arguments
            types.append(self.notation.type_named(type_))
        return node, types

    def readings(self, node: Node) -> list[Reading]:
        match node:
            case Symbol(name) if not self.names.matches(name) and (number := node.as_number()):
                found = self.notation.constant(self.branch, number.value)
            case Symbol(name):
                matches = self.names.matches(name)
                if not matches and name == "fn" and self.notation.lambdas[self.branch]:
                    raise error("a `fn` is only for an argument that is a function", node.span)
                if not matches and any(name in others for others in self.notation.names):
                    branch = self.vocabulary.branches[self.branch].name
                    raise error(f"`{name}` is not among the names that {branch} uses", node.span)
                return self.names[only(matches, name, self.names, node.span)]
            case Constant(value, span):
                as_character = span.source.text.startswith("#\\", span.start)
                found = self.notation.constant(self.branch, value, as_character)
            case VectorForm():
                found = self.notation.literal(self.branch, plain_text(node))
            case _:
                raise error("expected a name, a constant or (NAME ARGUMENT…)", node.span)
        if not found:
            reason = "it is not among the literals, and no ephemeral has its type"
            raise error(f"`{plain_text(node)}` cannot stand in this program: {reason}", node.span)
        return found

    def misfit(self, term: Term, sort: int) -> SourceError:
        """Follow the likeliest reading down to the term that spoils it."""
        symbols = self.vocabulary.symbols
        while True:
            node, wanted = self.written[term], self.vocabulary.sorts[sort].type
            meanings = [symbols[reading.op] for reading in term.readings]
            counts = sorted({len(symbol.arguments) for symbol in meanings})
            if term.is_lambda and isinstance(wanted, Arrow):
                sort = next(each.arguments[0] for each in symbols if each.sort == sort)
                term = term.children[0]
                continue
            if len(term.children) not in counts:
                takes = " or ".join(map(str, counts)) + " argument" + "s" * (counts != [1])
                return error(
                    f"`{plain_text(node)}` takes {takes}, not {len(term.children)}", node.span
                )
            allowed = [symbols[r.op] for r in term.readings if term.allows(self.vocabulary, r.op)]
            options = [
                [slot for slot in zip(term.children, symbol.arguments, strict=True) if _fails(slot)]
                for symbol in allowed
                if symbol.sort == sort
                and len(symbol.arguments) == len(term.children)
                and self.binds_alike(term, symbol.arguments)
            ]
            if not options:
                gives = " or ".join(dict.fromkeys(str(s.type) for s in allowed or meanings))
                needed = wanted if allowed else term.types[-1]
                return error(
                    f"`{plain_text(node)}` gives {gives}, but {needed} is needed", node.span
                )
            term, sort = min(options, key=len)[0]

    def binds_alike(self, term: Term, sorts: Sequence[int]) -> bool:
        """Whether these slots give the term's lambdas the variables that they were read with."""
        types = (self.vocabulary.sorts[sort].type for sort in sorts)
        return all(
            self.vocabulary.symbols[child.readings[0].op].type.arguments[:-1]
            == type_.arguments[:-1]
            for child, type_ in zip(term.children, types, strict=True)
            if child.is_lambda and child.readings
        )

    def ambiguity(self, term: Term, sort: int) -> SourceError:
        def signature(op: int) -> str:
            symbol = self.vocabulary.symbols[op]
            takes = " ".join(str(self.vocabulary.sorts[s].type) for s in symbol.arguments)
            return f"{takes} -> {symbol.type}" if takes else str(symbol.type)

        node = self.written[term]
        senses = " or ".join(signature(reading.op) for reading in term.best[sort])
        return error(
            f"`{plain_text(node)}` could be {senses}; say which with (the TYPE X)", node.span
        )


def _fails(slot: tuple[Term, int]) -> bool:
    term, sort = slot
    return sort not in term.best
