"""Decide how each column of a table takes part in a fit, and say so."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property

import numpy as np

from sexpr import Error
from sexpr.memory.columns import Column
from sexpr.syntax.forms import quote, write
from sexpr.syntax.numerals import Mark, Unreadable
from sexpr.tables.dates import time_since
from sexpr.tables.decoding import UTF_8, decode
from sexpr.tables.headers import find_header, positions
from sexpr.tables.profiles import profile_columns
from sexpr.tables.reading import Contents, TableReader, other_titles
from sexpr.typed.formats import UNITS, ColumnFormat
from sexpr.types import FLOAT, STRING, Value

from ..results.wording import counted, some_rows
from .drafting import Draft, distinct
from .examples import Examples, examples_of, is_text, wants_program
from .gaps import GapPlan, plan_gaps
from .kinds import (
    Cells,
    Kind,
    Labels,
    Numbers,
    Times,
    Truths,
    Unusable,
    describe_readings,
    guess_kind,
    reconsider_numbers,
    stated_kind,
)

RULES = ("skip", "fill", "refuse")


@dataclass(frozen=True)
class Choices:
    """What the user has said about a table. Its columns may be named as a problem may name them."""

    target: str
    excluded: Sequence[str] = ()
    weights: str | None = None
    encoding: str = UTF_8
    types: Mapping[str, str] = field(default_factory=dict)
    missing: Mapping[str, str] = field(default_factory=dict)
    """For some columns, one of the `RULES` or a value to fill their gaps with."""
    usual_rule: str | None = None
    markers: tuple[str, ...] = ()


@dataclass
class InferredColumns:
    draft: Draft
    rows: int
    """How many rows take part."""
    read_as: dict[str, str] = field(default_factory=dict)
    """What each column of the draft was taken to hold, in words."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason for each column or row that takes no part."""
    skipped: dict[str, list[int]] = field(default_factory=dict)
    """The numbers of the rows that each column's missing cells leave out."""
    filled: dict[str, tuple[int, str]] = field(default_factory=dict)
    """How many cells of each column are filled, and with what."""
    weightless: list[int] = field(default_factory=list)
    has_zero_targets: bool = False
    has_numbered_labels: bool = False
    """Whether a column of whole numbers was taken for labels without being asked."""

    def notices(self) -> Iterator[str]:
        yield from describe_readings(self.read_as)
        for name, reason in self.left_out.items():
            yield f"Left out {name}: {reason}."
        for name, lines in self.skipped.items():
            yield f"Left out {some_rows(lines)}, where {name} is missing."
        if self.weightless:
            yield f"Left out {some_rows(self.weightless)}, where {self.draft.weights} is 0."
        for name, (count, value) in self.filled.items():
            yield f"Filled {counted(count, 'missing cell')} of {name} with {value}."
        if self.has_numbered_labels or self.left_out or self.skipped or self.filled:
            yield "To do otherwise, give --type COLUMN=TYPE or --missing COLUMN=RULE."


def infer_columns(data: bytes, file_name: str, choices: Choices) -> InferredColumns | Examples:
    if choices.usual_rule not in (None, *RULES):
        raise Error(f"--missing takes {', '.join(RULES)} or COLUMN=…, not {choices.usual_rule!r}")
    parts = [choices.target, *filter(None, [choices.weights]), *dict.fromkeys(choices.excluded)]
    if twice := [name for name in parts if parts.count(name) > 1]:
        raise Error(f"{twice[0]} can be only one of the target, the weights and what is excluded")
    table = _Table(decode(data, file_name, choices.encoding), file_name, choices)
    target = table.kind_of(choices.target)
    if is_text(target) or (not isinstance(target, Unusable) and table.needs_text):
        return examples_of(table.cells, choices.target, table.types, choices.markers)
    if isinstance(target, Unusable):
        raise Error(f"{file_name}, column {choices.target}, cannot be fitted: {target.reason}")
    return table.inferred()


class _Table:
    """A table whose columns have been given kinds by their texts."""

    def __init__(self, text: str, file_name: str, choices: Choices) -> None:
        self.text, self.file_name, self.choices = text, file_name, choices
        self.needed = [choices.target, *([choices.weights] if choices.weights else [])]
        known = [*self.needed, *dict.fromkeys(choices.excluded)]
        self.header = find_header(text, file_name, [*known, *choices.types, *choices.missing])
        names = [*other_titles(self.header, file_name, known), *self.needed[::-1]]
        formats = dict.fromkeys(names, ColumnFormat(markers=choices.markers))
        self.reader = TableReader(text, file_name, self.header, dict.fromkeys(names), formats)
        if not self.reader.sheet.sample:
            raise Error(f"{file_name} has no rows below its header")
        self.types, self.missing = self._by_title(choices.types), self._by_title(choices.missing)
        if choices.weights:
            self.types[choices.weights] = "numbers"
        profiles = profile_columns(self.reader)
        self.cells = {name: Cells(self.reader, name, profiles[name]) for name in names}

    @cached_property
    def kinds(self) -> dict[str, Kind | Unusable]:
        return {name: self.kind_of(name) for name in self.cells}

    @property
    def needs_text(self) -> bool:
        is_stated = any(kind == "text" for kind in self.types.values())
        return is_stated or wants_program(self.cells[self.choices.target], self.kinds)

    def inferred(self) -> InferredColumns:
        """Read the usable columns, and settle what their values have a say in."""
        contents = self._contents()
        for name in list(contents.columns):
            self._reconsider(name, contents.columns[name][~contents.gaps[name]])
        inputs = [name for name in self._usable() if name not in self.needed]
        if not inputs:
            raise self._no_inputs()
        usual = self.choices.usual_rule
        rules = {name: self.missing.get(name, usual) for name in inputs}
        plan = plan_gaps(
            {name: contents.gaps[name] for name in self._usable()},
            self.needed,
            {name: rule if rule in RULES else "fill" for name, rule in rules.items() if rule},
            {*self.types, *self.missing},
        )
        if not plan.kept.any():
            raise Error(f"{self.file_name} has no row without a missing cell; try --missing fill")
        self.kinds |= {name: Unusable(reason) for name, reason in plan.left_out.items()}
        return self._described(contents, plan)

    def _by_title(self, given: Mapping[str, str]) -> dict[str, str]:
        names = {place: name for name, place in self.reader.places.items()}
        places = positions(self.header, self.file_name, list(given))
        return {
            names[k]: each for k, each in zip(places, given.values(), strict=True) if k in names
        }

    def kind_of(self, name: str) -> Kind | Unusable:
        cells, is_target = self.cells[name], name == self.choices.target
        if name in self.types and cells.profile.type:
            return stated_kind(cells, self.types[name], is_target)
        return guess_kind(cells, is_target)

    def _usable(self) -> dict[str, Kind]:
        return {name: kind for name, kind in self.kinds.items() if not isinstance(kind, Unusable)}

    def _contents(self) -> Contents:
        kinds = self._usable()
        if empty := [name for name in self.needed if name not in kinds]:
            raise Error(f"{self.file_name}, column {empty[0]}, is empty")
        formats = {
            name: self._format(name, self.missing.get(name, self.choices.usual_rule) != "refuse")
            for name in kinds
        }
        types = {name: kind.type for name, kind in kinds.items()}
        self.reader = TableReader(self.text, self.file_name, self.header, types, formats)
        return self.reader.contents()

    def _format(self, name: str, skips: bool) -> ColumnFormat:
        kind = self.kinds[name]
        dates = kind.dates if isinstance(kind, Times) else None
        return ColumnFormat("skip" if skips else "refuse", None, self.choices.markers, dates)

    def _reconsider(self, name: str, values: Column) -> None:
        kind, is_target = self.kinds[name], name == self.choices.target
        if isinstance(kind, Times):
            self.kinds[name] = _over_their_range(kind, values)
        elif isinstance(kind, Numbers) and name not in self.types:
            other = reconsider_numbers(self.cells[name], values, is_target)
            is_only_input = len(self._usable()) == len(self.needed) + 1
            if other and not (isinstance(other, Unusable) and is_only_input):
                self.kinds[name] = other

    def _no_inputs(self) -> Error:
        reasons = [f"; {name}: {reason}" for name, reason in self._left_out().items()]
        return Error(
            f"{self.file_name} has no column of numbers or labels to fit {self.choices.target} "
            f"from{''.join(reasons[:3])}"
        )

    def _left_out(self) -> dict[str, str]:
        reader, kinds = self.reader, self.kinds.items()
        found = {name: kind.reason for name, kind in kinds if isinstance(kind, Unusable)}
        for place, title in enumerate(self.header.titles[: reader.sheet.width]):
            if not title and any(cells[place].strip() for _, cells in reader.sheet.sample):
                found[f"column {place + 1}"] = "it has no title"
        if reader.units_row:
            found[f"row {reader.units_row}"] = "it holds units"
        return found | {f"row {line}": "it holds totals or averages" for line in reader.totals_rows}

    def _described(self, contents: Contents, plan: GapPlan) -> InferredColumns:
        target, weights, kinds = self.choices.target, self.choices.weights, self._usable()
        draft = Draft(
            target, [name for name in kinds if name not in self.needed], {}, weights=weights
        )
        found = InferredColumns(draft, int(plan.kept.sum()), left_out=self._left_out())
        for name, kind in kinds.items():
            found.read_as[name] = "the weights" if name == weights else str(kind)
            draft.types[name] = STRING if isinstance(kind, Labels) else kind.type
            draft.formats[name] = self._format(name, name in plan.skipped)
            if isinstance(kind, Labels):
                draft.labels[name] = list(kind.labels)
                is_guess = name not in self.types and self.cells[name].profile.type == FLOAT
                found.has_numbered_labels |= is_guess
        for name, rows in plan.skipped.items():
            if rows.any():
                found.skipped[name] = contents.lines[rows].tolist()
        for name in plan.filled:
            value, words = self._filling(name, contents.columns[name][~contents.gaps[name]])
            draft.formats[name] = replace(draft.formats[name], missing="fill", fill=value)
            if isinstance(value, str) and value not in draft.labels[name]:
                draft.labels[name].append(value)
            if count := int(contents.gaps[name][plan.kept].sum()):
                found.filled[name] = count, words
        if weights:
            found.weightless = self._weightless(contents.columns[weights], contents.lines, plan)
        found.has_zero_targets = not contents.columns[target][plan.kept].all()
        return found

    def _weightless(self, weights: Column, lines: Column, plan: GapPlan) -> list[int]:
        if (negative := plan.kept & (weights < 0)).any():
            place = self.reader.places[self.needed[-1]]
            raise self.reader.sheet.bad_cell(lines[negative][0], place, "a weight is 0 or more")
        return [int(line) for line in lines[plan.kept & (weights == 0)]]

    def _filling(self, name: str, values: Column) -> tuple[Value, str]:
        """What to put in a column's gaps, and that in words."""
        kind, rule = self.kinds[name], self.missing.get(name, "fill")
        assert not isinstance(kind, Unusable)
        if isinstance(kind, Labels):
            label = distinct(["missing"], kind.labels)[0] if rule == "fill" else rule
            return label, f"the label {quote(label)}"
        if rule != "fill":
            try:
                if isinstance(kind, Times):
                    return time_since(rule, kind.dates), rule
                value = kind.type.from_cell(rule, Mark(".", is_certain=True))
            except Unreadable as reason:
                choices = ", ".join(RULES)
                raise Error(
                    f"--missing takes {choices} or a value, but {rule!r} {reason}"
                ) from None
            return value, write(value)
        if isinstance(kind, Truths):
            is_true = bool(2 * values.sum() > len(values))
            return is_true, f"its usual value, {write(is_true)}"
        if isinstance(kind, Times):
            values = (values - values.min()) / UNITS[kind.dates.unit].total_seconds()
        median = float(f"{np.median(values):.15g}")
        if isinstance(kind, Times):
            return median, f"its median, {median:g} {kind.dates.unit} after the first"
        return median, f"its median, {median:g}"


def _over_their_range(times: Times, seconds: Column) -> Times:
    """The dates, counted from the first of them, in the largest unit of which they span two."""
    since = times.dates.since + timedelta(seconds=float(np.floor(seconds.min())))
    units = (name for name, unit in UNITS.items() if np.ptp(seconds) >= 2 * unit.total_seconds())
    return Times(replace(times.dates, since=since, unit=next(units, "seconds")))
