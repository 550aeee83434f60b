"""Gather the declarations of several files into one set.

    lib.sexp:   (define side 8) (limits :loop 10 :loops 50)
    main.sexp:  (include "lib.sexp") (define side 32) (limits :loop 25)
    merged:     (define side 32) (limits :loop 25 :loops 50)

A replacement keeps the place of what it replaces, so the order of inputs does not change.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice

from ..syntax.diagnostics import Diagnostics, SourceError, error
from ..syntax.files import Files
from ..syntax.forms import Form, Node
from . import declarations as d
from .declarations import Declaration, Declarations, Helper, Input, Settings
from .shapes import declarations_in

_NOT_IN_A_LIBRARY = d.TypeName, Input, d.Output, d.State, d.Define, d.Host, d.Adf, d.Section


def declare(texts: list[list[Node]], files: Files, diagnostics: Diagnostics) -> Declarations:
    merged = Declarations({}, [])
    merged.libraries.update(n.span.source for text in texts for n in text if _marks_library(n))
    for node in (node for text in texts for node in _without_stray_tails(text)):
        declared = None
        with diagnostics:
            declared = declarations_in(node, files)
        if declared is None and isinstance(node, Form):
            merged.malformed.append(node)
        for declaration in declared or ():
            with diagnostics:
                key = (
                    _library_key(declaration) if merged.is_library(declaration) else declaration.key
                )
                merged.by_key[key] = _replacing(merged.by_key.get(key), declaration)
    return merged


def _marks_library(node: Node) -> bool:
    return isinstance(node, Form) and node.is_a("library")


def _library_key(declaration: Declaration) -> object:
    """A library's helpers may be overloaded, and no other file replaces them."""
    if isinstance(declaration, _NOT_IN_A_LIBRARY):
        message = "a library holds functions and leaves; declare this in a file that includes it"
        raise error(message, declaration.span)
    return declaration if isinstance(declaration, Helper) else declaration.key


def duplicate(name: str, earlier: Declaration, later: Declaration) -> SourceError:
    if any(isinstance(each, Input) and each.is_column for each in (earlier, later)):
        return error(f"`{name}` is also a column that is an input; add it to :except", later.span)
    return error(f"`{name}` is already declared on line {earlier.span.line}", later.span)


def _without_stray_tails(nodes: list[Node]) -> Iterator[Node]:
    """Keep only the first of a run of words outside any form, since they are one mistake."""
    for are_forms, run in groupby(nodes, lambda node: isinstance(node, Form)):
        yield from islice(run, None if are_forms else 1)


def _replacing(earlier: Declaration | None, later: Declaration) -> Declaration:
    if earlier and earlier.span.source is later.span.source:
        raise duplicate(later.name, earlier, later)
    if isinstance(earlier, Settings) and isinstance(later, Settings):
        return replace(later, options=earlier.options | later.options)
    return later
