"""Whether a tree holds a pattern that its problem forbids."""

from __future__ import annotations

from dataclasses import fields
from types import FunctionType
from typing import Any

import numpy as np

from sexpr.programs import matching
from sexpr.programs.patterns import Patterns

from ..jit import Ints, Shorts, Struct, kernel
from .tree import Tree, size


def _struct_like(record: Any) -> Any:
    """A struct with an array of integers for each field of a dataclass."""
    hints = {field.name: Ints for field in fields(record)}
    return type(record.__name__, (Struct,), {"__annotations__": hints, "is_state": False})


_Tables, _Scratch = _struct_like(matching.Tables), _struct_like(matching.Scratch)

# The language's own function, with native types in place of its annotations.
_typed = FunctionType(matching.first_match.__code__, vars(matching))
_typed.__annotations__ = dict.fromkeys(matching.first_match.__annotations__, int)
_typed.__annotations__ |= {"tables": _Tables, "scratch": _Scratch, "ops": Shorts}
_first_match = kernel(_typed)


class Matcher(Struct):
    """The means of looking for patterns in trees of up to some size. Threads must not share one."""

    is_state = False

    has_patterns: bool
    symbols: int
    tables: _Tables  # type: ignore[valid-type]
    scratch: _Scratch  # type: ignore[valid-type]
    words: Ints
    """The scratch's `node_words`."""

    def __init__(self, patterns: Patterns | None, largest: int) -> None:
        super().__init__()
        if patterns:
            tables = vars(patterns.tables).items()
            self.tables = _Tables(**{name: np.array(each, np.int64) for name, each in tables})
            self.symbols = len(vars(patterns.tables)["labels"])
            self.has_patterns, self.words = True, np.empty(largest, np.int64)
            self.scratch = _Scratch(
                ends=np.empty(largest, np.int64),
                node_words=self.words,
                places=np.empty(patterns.part_count, np.int64),
            )


@kernel
def is_forbidden(matcher: Matcher, tree: Tree) -> bool:
    """Whether a program, or a subtree, holds a forbidden pattern anywhere."""
    return matcher.has_patterns and has_pattern_within(matcher, tree, size(tree))


@kernel
def has_pattern_within(matcher: Matcher, tree: Tree, roots: int) -> bool:
    """Whether a pattern starts at one of the first `roots` nodes: 1 if the arguments are sound."""
    if not matcher.has_patterns:
        return False
    pool, count = tree.pool, size(tree)
    for node in range(count):
        if pool.ops[tree.start + node] >= matcher.symbols:  # a module: judged once it is unfolded
            return False
        matcher.words[node] = pool.values[tree.start + node] if pool.has_values else 0
    found: int = _first_match(matcher.tables, matcher.scratch, pool.ops, tree.start, count, roots)
    return found != matching.NO_MATCH
