"""The types for which generic primitives are instantiated, and a library's are offered.

They are those that the problem's own declarations name, with their parts, and any that a
`working-types` form adds. So a problem about numbers is offered nothing about text.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..declare import declarations as d
from ..syntax.diagnostics import Diagnostics
from ..syntax.forms import Constant, Node
from ..types import ANY, NEVER, TYPE_OF_SCALAR, UNIT, Arrow, Type, element_of, variables_in
from .scope import Scope


def working_types(
    declarations: d.Declarations, scope: Scope, diagnostics: Diagnostics
) -> dict[Type, None]:
    """The working types, as an ordered set."""
    own = _with_parts(_own_types(declarations, scope))
    added: list[Type] = []
    for each in declarations.all(d.WorkingTypes):
        if each.given is None or scope.types.resolve(each.given, diagnostics) in own:
            added += [scope.types.resolve(node, diagnostics) for node in each.types]
    return _with_parts([*own, *added])


def _own_types(declarations: d.Declarations, scope: Scope) -> Iterator[Type]:
    patterns, ignored = scope.types.binding(None), Diagnostics()  # reported where they are used
    yield from (variable.declared for variable in (*scope.inputs, *scope.outputs))
    for each in declarations.by_key.values():
        for node in () if declarations.is_library(each) else _types_named(each):
            if isinstance(node, Constant):
                yield TYPE_OF_SCALAR[type(node.value)] if node.value is not None else NEVER
            elif not isinstance(each, d.Literals) or scope.types.is_type(node):
                ignored.found.clear()
                yield patterns.parameter(node, ignored)


def _types_named(declaration: d.Declaration) -> Iterable[Node]:
    match declaration:
        case d.Primitive() | d.Host() | d.Adf():
            return [*(each.type for each in declaration.parameters), declaration.result]
        case d.Use() | d.Ephemeral() | d.Main():
            return filter(None, [declaration.type])
        case d.Literals():
            return declaration.items[:1]
    return ()


def _with_parts(types: Iterable[Type]) -> dict[Type, None]:
    found: dict[Type, None] = {}
    pending = list(types)[::-1]
    while pending:
        if (type_ := pending.pop()) in found:
            continue
        if not (isinstance(type_, Arrow) or type_ in (NEVER, UNIT, ANY) or variables_in(type_)):
            found[type_] = None
        pending += filter(None, [element_of(type_), *reversed(type_.arguments)])
    return found
