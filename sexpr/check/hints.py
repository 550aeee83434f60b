"""The hints for deduction that a primitive declares, or that its body shows.

    (primitive (drop (count Int) (s (Seq T))) (Seq T)
      :acts-as part
      :inverse ((count (- (length s) (length result))))
      …)

An inverse is checked as a helper that takes the other parameters, and then `result`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache

from ..builtins import Overload
from ..declare import declarations as d
from ..syntax.diagnostics import Diagnostics, error
from ..syntax.forms import Form, Symbol
from ..syntax.names import Names
from ..syntax.reader import read_one
from ..syntax.source import Source
from ..typed.expressions import Apply, Cond, Force, Function, Literal, Read, Variable, negated, walk
from ..typed.hints import Behaviour, Hints, Inverse
from ..types import BOOL, FLOAT, INT, Arrow, Bindings, Type, element_of, erase, substitute
from .body import Body
from .scope import Scope
from .templates import Template, template_of
from .types import Types

_BEHAVIOURS = Names({each.value: each for each in Behaviour})


def declared_hints(
    template: Template, bindings: Bindings, scope: Scope, diagnostics: Diagnostics
) -> Hints:
    """The hints that one instance of a primitive states."""
    primitive, behaviour = template.declaration, None
    assert isinstance(primitive, d.Primitive)
    if word := primitive.acts_as:
        behaviour = _BEHAVIOURS.resolve(word.name, word.span, "behaviour")
        *takes, gives = (substitute(each, bindings) for each in template.signature)
        shape, fits = _SHAPES[behaviour]
        if not fits(takes, gives):
            raise error(f"to act as {behaviour}, a primitive must {shape}", word.span)
    inverses = []
    for form in primitive.inverses:
        helpers = _inverse_templates(template, form, diagnostics)
        functions = (scope.instance(each, bindings, form.span) for each in helpers.values())
        inverses.append(Inverse(tuple(helpers), tuple(functions)))
    return Hints(behaviour, tuple(inverses))


def hints_of(function: Function) -> Hints:
    """A primitive's hints: those that it declares, and in place of any others its body's."""
    shown, body, parameters = Hints(), function.body, function.parameters
    if isinstance(body, Apply) and [*map(_variable_of, body.arguments)] == [*parameters]:
        types = tuple(each.type for each in parameters)
        shown = _builtin_hints(body.builtin, types, function.result)
    elif isinstance(body, Cond) and len(body.clauses) == 1 and parameters:
        shown = Hints(_behaviour_of(body, parameters))
    stated = function.hints
    return Hints(stated.acts_as or shown.acts_as, stated.inverses or shown.inverses)


def _variable_of(expression: object) -> Variable | None:
    return expression.variable if isinstance(expression, Read | Force) else None


def _behaviour_of(body: Cond, parameters: Sequence[Variable]) -> Behaviour | None:
    """Whether a body with one test, of its first parameter, is an `if`, an `and` or an `or`."""
    (first, *others), [(test, then)], otherwise = parameters, body.clauses, body.otherwise
    if not {_variable_of(part) for part in walk(test)} <= {first, None}:
        return None
    if [_variable_of(then), _variable_of(otherwise)] == others:
        return Behaviour.CHOICE
    if positive := negated(test):
        test, then, otherwise = positive, otherwise, then
    if _variable_of(test) is first and {each.type for each in parameters} == {body.type}:
        match then, otherwise:
            case Literal(value=True), second if [_variable_of(second)] == others:
                return Behaviour.OR
            case second, Literal(value=False) if [_variable_of(second)] == others:
                return Behaviour.AND
    return None


@lru_cache(maxsize=256)
def _builtin_hints(builtin: Overload, types: tuple[Type, ...], result: Type) -> Hints:
    if len(types) != len(builtin.parameters):
        return Hints()
    inverses = []
    for place, text in enumerate(builtin.inverses):
        if text:
            named = [Variable(name, type_) for name, type_ in zip("ab", types, strict=False)]
            known = *named[:place], *named[place + 1 :], Variable("result", result)
            diagnostics = Diagnostics()
            body = Body(Scope(Types([], (), diagnostics), set(), set()), diagnostics)
            function = Function(f"un-{builtin.name}", known, types[place], is_library=True)
            function.body = body.whole([read_one(Source("", text))], types[place], known)
            diagnostics.raise_if_any()
            inverses.append(Inverse((place,), (function,)))
    return Hints(Behaviour(builtin.acts_as) if builtin.acts_as else None, tuple(inverses))


def _inverse_templates(
    template: Template, form: Form, diagnostics: Diagnostics
) -> dict[int, Template]:
    """For each parameter that an `:inverse` finds, by its place, the helper that does so."""
    primitive = template.declaration
    places = Names({each.name.name: k for k, each in enumerate(primitive.parameters)})
    bodies = {}
    for item in form.items:
        match item:
            case Form([Symbol(name, span), *body]) if body:
                bodies[places.resolve(name, span, "parameter")] = tuple(body)
            case _:
                raise error("expected :inverse ((PARAMETER BODY…)…)", form.span)
    known = [each for place, each in enumerate(primitive.parameters) if place not in bodies]
    if not bodies or len(known) > 1 or any(each.lazy for each in primitive.parameters):
        raise error("an inverse finds all but at most one parameter, and none is lazy", form.span)
    known.append(d.Parameter(Symbol("result", form.span), primitive.result, lazy=False))
    templates = {}
    for place, nodes in bodies.items():
        result = primitive.parameters[place].type
        helper = d.Helper(f"un-{primitive.name}", form.span, tuple(known), result, nodes)
        templates[place] = template_of(helper, template.types, diagnostics, template.is_library)
    return templates


def _sequences(takes: Sequence[Type]) -> list[Type]:
    """The types of the elements of the sequences among some parameters."""
    return [*filter(None, map(element_of, takes))]


def _applies(takes: Sequence[Type], gives: Type | None) -> bool:
    """Whether the parameters are sequences, and one function of their elements that gives this."""
    functions, elements = [t for t in takes if isinstance(t, Arrow)], _sequences(takes)
    is_whole = gives is not None and len(takes) == len(elements) + 1
    return is_whole and gives is not None and functions == [Arrow(*elements, gives)]


def _are_two(takes: Sequence[Type], *allowed: Type) -> bool:
    return len(takes) == 2 and takes[0] == takes[1] and erase(takes[0]) in allowed


_ON_BITS = (
    "take two Bools or two Ints, and give another",
    lambda takes, gives: _are_two(takes, BOOL, INT) and gives == takes[0],
)
_ON_INTS = (
    "take two Ints, and give another",
    lambda takes, gives: _are_two(takes, INT) and gives == takes[0],
)
_SHAPES: dict[Behaviour, tuple[str, Callable[[Sequence[Type], Type], bool]]] = {
    Behaviour.CHOICE: (
        "take a test and then two of the type that it gives",
        lambda takes, gives: [*takes[1:]] == [gives] * 2 and not isinstance(takes[0], Arrow),
    ),
    Behaviour.LESS: (
        "take two numbers and give a Bool",
        lambda takes, gives: _are_two(takes, INT, FLOAT) and gives == BOOL,
    ),
    Behaviour.APPEND: (
        "take two of the sequences that it gives",
        lambda takes, gives: [*takes] == [gives] * 2 and element_of(gives) is not None,
    ),
    Behaviour.PART: (
        "take one sequence, and give a part or an element of it",
        lambda takes, gives: (
            len(_sequences(takes)) == 1 and _sequences(takes)[0] in (gives, element_of(gives))
        ),
    ),
    Behaviour.MAP: (
        "take sequences and a function of their elements, and give a sequence of its results",
        lambda takes, gives: _applies(takes, element_of(gives)) and len(takes) <= 3,
    ),
    Behaviour.FLAT_MAP: (
        "take a sequence and a function of its elements, which gives the sequence that it does",
        lambda takes, gives: _applies(takes, gives) and len(takes) == 2 and bool(element_of(gives)),
    ),
    Behaviour.FILTER: (
        "take the sequence that it gives, and a test of its elements",
        lambda takes, gives: _applies(takes, BOOL) and len(takes) == 2 and gives in takes,
    ),
    Behaviour.FIND: (
        "take a sequence of what it gives, and a test of its elements",
        lambda takes, gives: _applies(takes, BOOL) and _sequences(takes) == [gives],
    ),
    Behaviour.SUM: (
        "take a vector of the numbers that it gives",
        lambda takes, gives: [*map(element_of, takes)] == [gives] and gives in (INT, FLOAT),
    ),
    Behaviour.AND: _ON_BITS,
    Behaviour.OR: _ON_BITS,
    Behaviour.MIN: _ON_INTS,
    Behaviour.MAX: _ON_INTS,
}
"""For each behaviour, the signature that it needs in words, and a test of that."""
