"""Telling when two functions would be lowered to the same code, so that it is written once.

Most instances of a generic function differ only in types that are all a word in memory:
`(map f s)` moves words in the same way, whether they are Ints, Floats or addresses.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from ..builtins import Effect, Trait
from ..typed import expressions as tree
from ..typed.expressions import Expression, Function, Role, Variable
from ..types import Reference, Type


def in_memory(type_: Type) -> Hashable:
    """All that matters of a type to code that only moves its values: sizes in bytes."""
    size = type_.dtype.itemsize
    return (size, type_.element.dtype.itemsize) if isinstance(type_, Reference) else size


class Equivalence:
    """Numbers functions, so that those with one number do the same to the same bits.

    `exact` gives the types whose tags a function writes, where the sizes alone do not suffice.
    """

    def __init__(
        self,
        nodes: Callable[[Function], Sequence[Expression]],
        exact: Callable[[Function], Hashable],
    ) -> None:
        self._nodes, self._exact = nodes, exact
        self._numbers: dict[Hashable, int] = {}
        self.of: dict[Function, int] = {}

    def add(self, function: Function) -> None:
        """Number a function, after those that it calls. Only a library's are ever alike."""
        key = self._key(function) if function.is_library else function
        self.of[function] = self._numbers.setdefault(key, len(self._numbers))

    def _key(self, function: Function) -> Hashable:
        numbers: dict[Variable, int] = {}

        def variable(each: Variable) -> Hashable:
            return numbers.setdefault(each, len(numbers)) if each.role is Role.LOCAL else each

        def field(node: Expression, content: object) -> Hashable:
            match content:
                case Variable():
                    return variable(content)
                case Function():
                    return self.of.get(content, content)
                case tuple() if not isinstance(node, tree.Literal):
                    return tuple(field(node, each) for each in content)
                case Type():
                    is_exact = isinstance(node, tree.Literal | tree.For | tree.Is | tree.As)
                    return content if is_exact else content.dtype.itemsize
            return None if isinstance(content, Expression) else repr(content)

        key: list[Hashable] = [self._exact(function), function.result.dtype.itemsize]
        for each in function.parameters:
            sizes = (type_.dtype.itemsize for type_ in (each.type, *each.takes))
            key.append((variable(each), each.lazy, *sizes))
        for node in self._nodes(function):
            if isinstance(node, tree.Apply):
                key.append(_application(node))
            elif isinstance(node, tree.Box | tree.VectorOf):
                key.append(
                    (node.value.type,) if isinstance(node, tree.Box) else in_memory(node.type)
                )
                key.append(len(list(tree.parts(node))))
            else:
                key.append((type(node), *(field(node, each) for each in vars(node).values())))
        return tuple(key)


def _application(node: tree.Apply) -> Hashable:
    builtin, types = node.builtin, [argument.type for argument in node.arguments]
    if Effect.BOXED in builtin.effects:
        return builtin, node.type, *types
    declared = builtin.parameters_for(len(types)) or ()
    sizes = (
        in_memory(type_) if isinstance(pattern, Reference) else type_.dtype.itemsize
        for pattern, type_ in zip(declared, types, strict=True)
    )
    reads_alike = Trait.INSPECTS in builtin.traits and builtin.name in _READERS
    return builtin.name if reads_alike else builtin, node.type.dtype.itemsize, *sizes


_READERS = "length", "ref", "index?"
"""The builtins that do the same to a string as to a vector of words."""
