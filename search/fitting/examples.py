"""Take the filled rows of a column of text or lists as examples, for the standard library."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sexpr import Error, Program
from sexpr.syntax.forms import quote, write
from sexpr.syntax.numerals import Mark, Unreadable
from sexpr.types import FLOAT, INT, STRING, Type, Vector

from ..results.wording import counted
from .kinds import Cells, Kind, Labels, Unusable, describe_readings

_SHORT, _CHARACTERS_OF_A_NODE = 24, 2
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_LISTS: dict[Type, str] = {
    Vector(INT): "lists of whole numbers",
    Vector(FLOAT): "lists of numbers",
    Vector(STRING): "lists of text",
    Vector(Vector(INT)): "lists of lists of whole numbers",
    Vector(Vector(FLOAT)): "lists of lists of numbers",
    Vector(Vector(STRING)): "lists of lists of text",
}
_READINGS = _LISTS | {INT: "whole numbers", FLOAT: "numbers", STRING: "text"}


@dataclass(frozen=True)
class Examples:
    target: str
    types: Mapping[str, Type]
    """Of the target, and of each input."""
    markers: tuple[str, ...]
    rows: int
    wanted: int
    """How many rows have a target, and how many lack one."""
    empty: Sequence[str]
    """The columns that hold nothing."""

    @property
    def read_as(self) -> dict[str, str]:
        return {name: _READINGS[type_] for name, type_ in self.types.items()}

    def notices(self) -> Iterator[str]:
        yield from describe_readings(self.read_as)
        yield from (f"Left out {name}: it is empty." for name in self.empty)
        rest = f", and {counted(self.wanted, 'row')} to fill" if self.wanted else ""
        yield f"There {'is' if self.rows == 1 else 'are'} {counted(self.rows, 'example')}{rest}."

    def declarations(self) -> str:
        """The text of the whole problem, but for its cases."""
        markers = f" :markers ({' '.join(map(write, self.markers))})" if self.markers else ""
        inputs = (name for name in self.types if name != self.target)
        lines = [
            f";; {quote(self.target)} from the other columns of a table.",
            '(include "standard.sexp")',
            *(f"(input {quote(name)} {self.types[name]})" for name in inputs),
            f"(output {quote(self.target)} {self.types[self.target]} :missing skip{markers})",
        ]
        return "\n".join(lines) + "\n"


def why_not_trusted(program: Program) -> str | None:
    """Why a program should fill no cell, if there is a reason."""
    problem = program.problem
    if not all(
        problem.score(program, each).solved for each in (problem.cases, problem.holdout) if each
    ):
        return "the program fails some examples"
    [output] = problem.checked.outputs
    written = sum(len(str(each)) for each in problem.cases.column(output.variable.name).tolist())
    if program.size > max(_SHORT, written / _CHARACTERS_OF_A_NODE):
        return "the program is long enough just to list the examples; type in some more"
    return None


def is_text(kind: Kind | Unusable) -> bool:
    return isinstance(kind, Unusable) and kind.is_text


def wants_program(target: Cells, kinds: Mapping[str, Kind | Unusable]) -> bool:
    """Whether a target that a formula could give must come from text all the same."""
    inputs = [kind for name, kind in kinds.items() if name != target.name]
    if not any(map(is_text, inputs)):
        return False
    has_labels = isinstance(kinds[target.name], Labels)
    is_sparse = has_labels and 2 * len([*target]) < sum(1 for _ in target.reader.rows())
    return is_sparse or all(isinstance(kind, Unusable) for kind in inputs)


def examples_of(
    cells: Mapping[str, Cells], target: str, stated: Mapping[str, str], markers: tuple[str, ...]
) -> Examples:
    reader = cells[target].reader
    rows = [row for _, row in reader.rows()]
    places = {name: reader.places[name] for name, each in cells.items() if each.profile.type}
    texts = {name: [row[place] for row in rows] for name, place in places.items()}
    wanted = texts.pop(target)
    given = [row for row, text in enumerate(wanted) if text.strip() not in ("", *markers)]
    if not texts:
        raise Error(f"{reader.file_name} has no column to work out {target} from")
    result = _type_of([wanted[row] for row in given], stated.get(target), has_floats=True)
    has_floats = STRING not in (result, *result.arguments)  # the library cannot write a Float
    types = {name: _type_of(each, stated.get(name), has_floats) for name, each in texts.items()}
    sources = [texts[name] for name, type_ in types.items() if type_ == STRING]
    # A number that is cut out of a text may have zeros in front, in the rows that are to be filled.
    is_cut_out = all(any(wanted[row] in each[row] for each in sources) for row in given)
    if is_cut_out and result in (INT, FLOAT) and target not in stated:
        result = STRING
    empty = [name for name, each in cells.items() if not each.profile.type]
    counts = len(given), len(wanted) - len(given)
    return Examples(target, types | {target: result}, markers, *counts, empty)


def _type_of(texts: Sequence[str], stated: str | None, has_floats: bool) -> Type:
    """A number or a list only if every cell is plainly one, so that no text is changed."""
    if stated not in (None, "numbers", "text"):
        raise Error(
            f"where the target is text or a list, --type takes numbers or text, not {stated}"
        )
    if stated == "text":
        return STRING
    if all(map(_WHOLE.fullmatch, texts)):
        return INT
    if stated or (has_floats and all(map(_DECIMAL.fullmatch, texts))):
        return FLOAT
    return _list_type(texts) or STRING


def _list_type(texts: Sequence[str]) -> Type | None:
    """The narrowest type of list that each of some cells holds, if there is one."""
    if texts and all(text.lstrip().startswith("[") for text in texts):
        for type_ in _LISTS:
            with suppress(Unreadable):
                for text in texts:
                    type_.from_cell(text, Mark(".", is_certain=True))
                return type_
    return None
