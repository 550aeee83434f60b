"""The checker of one body: it resolves names, and hands each form to the function for its head.

    (if (< n 0) 0 x)    becomes    Cond(Float, [(Apply(<, Read(n), 0), 0.0)], Read(x))

The result fits its place, and `uses` holds all that it needs from outside itself.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain

from ..builtins import BUILTINS
from ..syntax.diagnostics import Diagnostics, already_reported, error
from ..syntax.forms import Constant, Form, Node, Scalar, Symbol, VectorForm
from ..syntax.names import Names, fold, only
from ..syntax.source import Span
from ..typed.expressions import Expression, Function, Literal, Read, Variable, VectorOf, walk
from ..types import INT, NEVER, STRING, TYPE_OF_SCALAR, Type, Vector
from .building import BROKEN, begin, cut_short
from .calls import call_builtin, call_helper, force
from .conversions import apply, join
from .foreign_words import OUR_WORDS
from .generic_calls import call_template
from .places import IGNORED, INFERRED, describe, fit
from .reserved import FIRST_WORDS
from .scope import Definition, Member, NamedConstant, Scope, Uses
from .special import SPECIAL_FORMS
from .templates import Template
from .types import shallow


class Body:
    """The checker of one body. It collects a mistake, and puts BROKEN in the place of its form."""

    def __init__(self, scope: Scope, diagnostics: Diagnostics, returns: Type | None = None) -> None:
        self.scope = scope
        self.diagnostics = diagnostics
        self.returns = returns
        """The type that `return` must give, or None where there is nothing to return from."""
        self.uses: Uses = {}
        self.awaited: dict[NamedConstant, Span] = {}
        """Constants that were not computed yet. The body must be checked again once they are."""
        self.counters: set[Variable] = set()
        self.is_instance = False
        """Whether it is of a generic function, which builds a String as it builds any (Seq T)."""
        self._built_in = _built_in_names(len(BUILTINS), tuple(scope.library))
        # By folded name and then by name, the innermost last.
        self._locals: dict[str, dict[str, list[Variable]]] = {}
        self._untyped_vectors: dict[Expression, Span] = {}
        self._met_never = False

    def whole(
        self, nodes: Sequence[Node], place: Type, parameters: Iterable[Variable] = ()
    ) -> Expression:
        """Check an entire body."""
        with self.block() as bound:
            for parameter in parameters:
                self.bind(parameter, bound)
            checked = self.sequence(nodes, place)
        if self._untyped_vectors and not self._is_broken():
            for part in walk(checked):
                if span := self._untyped_vectors.get(part):
                    self.report_untyped(span)
        if not self.is_instance:
            check_instances(self.scope, self.diagnostics)
        return checked

    def report_untyped(self, span: Span) -> Expression:
        self._met_never = True
        with self.diagnostics:
            raise error("nothing gives [] a type; write (the (Vector Int) []) or the like", span)
        return BROKEN

    def abandon_if_broken(self) -> None:
        """Abandon a form whose type rests on a Never, if a mistake may have caused that Never."""
        if self._is_broken():
            raise already_reported()

    def _is_broken(self) -> bool:
        return bool(self._met_never and (self.diagnostics.found or self.awaited))

    def sequence(self, nodes: Sequence[Node], place: Type) -> Expression:
        checked = [self.check(node, IGNORED) for node in nodes[:-1]]
        return begin([*checked, self.check(nodes[-1], place) if nodes else literal(None)])

    def check(self, node: Node, place: Type) -> Expression:
        with self.diagnostics:
            match node:
                case Constant(value):
                    checked: Expression = literal(value)
                case Symbol():
                    checked = self._read(node)
                case VectorForm():
                    checked = self._vector(node, place)
                case Form([Symbol() as head, *_]):
                    match self._callable(head):
                        case Variable() as lazy:
                            checked = force(self, lazy, node)
                        case Template() as generic:
                            checked = call_template(self, [generic], node, place)
                        case Function() as helper:
                            checked = call_helper(self, helper, node)
                        case name if name in SPECIAL_FORMS:
                            checked = SPECIAL_FORMS[name](self, node, place)
                        case name if name in BUILTINS:
                            checked = call_builtin(self, name, node, place)
                        case name:
                            checked = call_template(self, self.scope.library[name], node, place)
                case Form():
                    raise error("expected a name after (; a vector is written [1 2 3]", node.span)
                case _:
                    raise error(f"expected an expression, but {node} is a keyword", node.span)
            if checked.type.arguments:
                shallow(checked.type, node.span)
            if self.is_instance and place == STRING and checked.type == Vector(INT):
                checked = apply("string", checked)
            self._met_never |= place is NEVER
            return fit(checked, place, node.span)
        self._met_never = True
        return BROKEN

    def alike(
        self, expressions: Sequence[Expression], what: str, span: Span
    ) -> tuple[Type, tuple[Expression, ...]]:
        """Convert expressions to the one type that they must share, and give that type too."""
        if any(each.type == NEVER for each in expressions):
            self.abandon_if_broken()
        if joined := join(expressions):
            return joined
        types = dict.fromkeys(describe(each.type) for each in expressions if each.type != NEVER)
        raise error(f"these {what} need one type, but are {' and '.join(types)}", span)

    @contextmanager
    def block(self) -> Iterator[list[Variable]]:
        """Open a lexical block for `bind`, whose variables go out of sight at its end."""
        bound: list[Variable] = []
        try:
            yield bound
        finally:
            for variable in bound:
                self._locals[fold(variable.name)][variable.name].pop()

    def bind(self, variable: Variable, block: list[Variable]) -> None:
        block.append(variable)
        spellings = self._locals.setdefault(fold(variable.name), {})
        spellings.setdefault(variable.name, []).append(variable)

    def lookup(self, symbol: Symbol) -> Variable | NamedConstant | Member:
        """What a name means where a value is wanted. Its use is noted."""
        name, values = symbol.name, self.scope.values
        local = self._innermost(name)
        if name not in local and name not in values:
            matches = list(dict.fromkeys([*local, *values.matches(name)]))
            if not matches:
                self._explain(symbol, called=False)
            name = only(matches, name, chain(self._local_names(), values), symbol.span)
        if name in local:
            return local[name]
        found = values[name]
        if isinstance(found, Variable):
            self.uses.setdefault(found, symbol.span)
        return found

    def is_lazy(self, symbol: Symbol) -> bool:
        return any(variable.lazy for variable in self._innermost(symbol.name).values())

    def _callable(self, head: Symbol) -> Variable | Function | Template | str:
        """What a name means after a parenthesis; so an input `max` does not hide the builtin."""
        name, helpers, built_in = head.name, self.scope.helpers, self._built_in
        lazy = {key: variable for key, variable in self._innermost(name).items() if variable.lazy}
        if name not in lazy and name not in helpers and name not in FIRST_WORDS:
            own = [*lazy, *helpers.matches(name)]
            ours = [word for word in built_in.matches(name) if not own or word in FIRST_WORDS]
            matches = list(dict.fromkeys([*own, *ours]))
            if not matches:
                self._explain(head, called=True)
            known = chain(self._local_names(lazy=True), built_in, helpers)
            name = only(matches, name, known, head.span, "function")
        return lazy.get(name) or helpers.get(name) or name

    def _innermost(self, name: str) -> dict[str, Variable]:
        """The innermost local of this name, or else of each name that differs only in case."""
        spellings = self._locals.get(fold(name), {})
        if exact := spellings.get(name):
            return {name: exact[-1]}
        return {spelling: stack[-1] for spelling, stack in spellings.items() if stack}

    def _local_names(self, lazy: bool = False) -> Iterator[str]:
        stacks = (stack for spellings in self._locals.values() for stack in spellings.values())
        return (stack[-1].name for stack in stacks if stack and stack[-1].lazy == lazy)

    def _explain(self, symbol: Symbol, called: bool) -> None:
        """Raise if an unknown name has a better explanation than a misspelling."""
        name, scope = symbol.name, self.scope
        if name in scope.excused:
            raise already_reported()
        if called and (name in scope.values or self._innermost(name)):
            remedy = f"write it without parentheses, or the operator first: (+ {symbol} 1)"
            raise error(f"`{name}` is not a function; {remedy}", symbol.span)
        if not called and (name in scope.helpers or name in self._built_in):
            raise error(f"`{name}` is a function; call it as ({symbol} …)", symbol.span)
        if called and name == "fn":
            raise error("a `fn` is only for a parameter that is a function", symbol.span)
        if "," in name:
            raise error("separate items with spaces, and decimals with a point", symbol.span)
        if name in scope.primitives:
            message = f"`{name}` is a primitive, which bodies cannot see; share a helper instead"
            raise error(message, symbol.span)
        if ours := OUR_WORDS.get(name.lower()):
            raise error(f"there is no `{name}`; write {ours}", symbol.span)

    def _read(self, symbol: Symbol) -> Expression:
        is_name = self._innermost(symbol.name) or self.scope.values.matches(symbol.name)
        if not is_name and (number := symbol.as_number()):
            return literal(number.value)
        match self.lookup(symbol):
            case Variable(lazy=True, takes=[_, *_]):
                raise error(f"`{symbol.name}` is a function; call it as ({symbol} …)", symbol.span)
            case Variable(lazy=True):
                raise error(f"`{symbol.name}` is Lazy; evaluate it with ({symbol})", symbol.span)
            case Variable() as variable:
                value: Expression = Read(variable.type, variable)
            case NamedConstant() as constant:
                if constant.value is None:
                    self.awaited.setdefault(constant, symbol.span)
                value = constant.value or BROKEN
            case Member(places):
                if len(places) > 1:
                    owners = " and ".join(places.values())
                    raise error(f"`{symbol.name}` has different places in {owners}", symbol.span)
                value = Literal(INT, next(iter(places)))
        self._met_never |= value.type == NEVER
        return value

    def _vector(self, node: VectorForm, place: Type) -> Expression:
        if isinstance(place, Vector):
            return VectorOf(place, tuple([self.check(item, place.element) for item in node.items]))
        items = [self.check(item, INFERRED) for item in node.items]
        element, converted = self.alike(items, "elements", node.span)
        vector = VectorOf(Vector(element), converted)
        if not items:
            self._untyped_vectors[vector] = node.span
        return cut_short(items) or vector


def check_definition(function: Function, definition: Definition, diagnostics: Diagnostics) -> Body:
    """Check the body of a helper or a primitive. What it uses is noted, unless it must wait."""
    own = Diagnostics() if definition.bindings else diagnostics
    body = Body(definition.scope, own, function.result)
    body.is_instance = function.is_library or bool(definition.bindings)
    function.body = body.whole(definition.declaration.body, function.result, function.parameters)
    if not body.awaited:
        definition.scope.uses[function] = body.uses
    types = ", ".join(f"{variable} as {type_}" for variable, type_ in definition.bindings.items())
    reported = {each.span for each in diagnostics.found}
    for mistake in [each for each in own.found if each.span not in reported]:
        with diagnostics:
            raise error(f"{mistake.message} (with {types})", mistake.span)
    return body


def check_instances(scope: Scope, diagnostics: Diagnostics) -> None:
    """Check the instances that calls have asked for, and those that they ask for in turn."""
    while scope.unchecked:
        function = scope.unchecked.pop()
        if function not in scope.uses:
            check_definition(function, scope.definitions[function], diagnostics)


@lru_cache(maxsize=4)
def _built_in_names(builtins: int, library: tuple[str, ...]) -> Names[None]:
    """The names that every body can call. The count of builtins tells when more were added."""
    return Names(dict.fromkeys([*SPECIAL_FORMS, *BUILTINS, *library]))


def literal(value: Scalar) -> Literal:
    return Literal(TYPE_OF_SCALAR[type(value)], value, written=True)
