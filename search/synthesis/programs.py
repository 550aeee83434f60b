"""From the terms for one output to whole programs of the problem, and back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from .language import Language, Nodes, Term

if TYPE_CHECKING:
    from sexpr import Program

    from ..trees.space import Space

_MOST_SPELLINGS = 64


def branches_of(program: Program) -> list[Nodes]:
    nodes = [*zip(program.ops.tolist(), program.values.tolist(), strict=True)]
    return [nodes[root.index : root.index + root.size] for root in program.branches]


def term_of(language: Language, program: Program) -> Term | None:
    """A program's branch for the language's output, unless that calls an ADF."""
    term = language.term(branches_of(program)[language.branch])
    return term if language.has(term) else None


def program_with(
    language: Language, term: Term, branches: Sequence[Nodes], space: Space
) -> Program | None:
    """Some branches with a term for one of them, unless limits or forbidden patterns prevent it."""
    before, after = branches[: language.branch], branches[language.branch + 1 :]
    for nodes in filter(
        None, map(language.nodes, islice(_spellings(language, term), _MOST_SPELLINGS))
    ):
        joined = (node for each in (*before, nodes, *after) for node in each)
        program = language.problem.program(*zip(*joined, strict=True))
        root = program.branches[language.branch]
        if root.size > space.size or root.height > space.height:
            break
        if not program.forbidden_pattern:
            return program
    return None


def _spellings(language: Language, term: Term) -> Iterator[Term]:
    """The term, and then those that differ from it in the order of arguments that commute."""
    for children in _each_spelt(language, term.children):
        yield term._replace(children=children)
        if language.commutes(term):
            yield term._replace(children=children[::-1])


def _each_spelt(language: Language, terms: tuple[Term, ...]) -> Iterator[tuple[Term, ...]]:
    if not terms:
        yield ()
        return
    for first in _spellings(language, terms[0]):
        yield from ((first, *rest) for rest in _each_spelt(language, terms[1:]))
