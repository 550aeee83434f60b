"""Read typed columns from a table as people save it.

Every row below the header is a case, except blank rows, a row of units, rows of totals, and those
that lack a cell which their column's format says to skip.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, compress, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..collector import collector_paused
from ..errors import Error
from ..memory.columns import Column, as_column
from ..syntax.numerals import (
    Mark,
    Unreadable,
    decimal_mark,
    is_currency,
    numeral,
    price_mark,
    uniform_numbers,
)
from ..typed.formats import ColumnFormat
from ..types import ANY, FLOAT, INT, STRING, Enumeration, Type, erase
from . import totals, units
from .cells import Missing, is_missing, read_cell
from .dates import time_since, uniform_times
from .decoding import UTF_8, decode
from .headers import Header, find_header, positions
from .sheets import CHUNK, Row, Sheet

_LUCK, _LUCK_OF_A_BAD_ROW = 0.001, 0.1
"""An unlabelled last row is refused as totals if its sums are less likely than this to be luck."""


_PLAIN = ColumnFormat()


class Contents(NamedTuple):
    """Columns as they stand in a table, with a type's blank for each missing cell."""

    columns: dict[str, Column]
    gaps: dict[str, NDArray[np.bool_]]
    lines: NDArray[np.int64]
    """The number of each row."""


def column_names(
    data: bytes, file_name: str, known: Sequence[str] = (), encoding: str = UTF_8
) -> list[str]:
    """The titles of all columns but the `known` ones, which must exist, and untitled ones."""
    header = find_header(decode(data, file_name, encoding), file_name, known)
    return other_titles(header, file_name, known)


def other_titles(header: Header, file_name: str, known: Sequence[str]) -> list[str]:
    taken = positions(header, file_name, known)
    names = [title for place, title in enumerate(header.titles) if title and place not in taken]
    positions(header, file_name, names)  # refuses a title that stands twice
    return names


def read_columns(
    data: bytes,
    file_name: str,
    wanted: Mapping[str, Type],
    encoding: str = UTF_8,
    formats: Mapping[str, ColumnFormat] | None = None,
    *,
    legacy: bool = False,
) -> dict[str, Column]:
    """The wanted columns. With `legacy`, they are as release 0.1.0 read them."""
    text = decode(data, file_name, encoding)
    header = find_header(text, file_name, list(wanted))
    return TableReader(text, file_name, header, wanted, formats, legacy=legacy).columns()


class TableReader:
    """Finds the rows that are cases, and converts their cells. A type of None is not yet known."""

    def __init__(
        self,
        text: str,
        file_name: str,
        header: Header,
        wanted: Mapping[str, Type | None],
        formats: Mapping[str, ColumnFormat] | None = None,
        *,
        legacy: bool = False,
        usual_mark: str | None = None,
        allows_new_labels: bool = False,
    ) -> None:
        """`usual_mark` is the decimal mark to take if none of the table's numbers shows one."""
        self.file_name, self.legacy, self._usual_mark = file_name, legacy, usual_mark
        self.places = dict(zip(wanted, positions(header, file_name, [*wanted]), strict=True))
        self.types = {self.places[name]: type_ for name, type_ in wanted.items() if type_}
        self.formats = {k: (formats or {}).get(name, _PLAIN) for name, k in self.places.items()}
        self.numeric = [
            k for k, type_ in self.types.items() if _is_numeric(type_) and not self.formats[k].dates
        ]
        self.others = self.types.keys() - self.numeric
        has_text = any(type_.is_text for type_ in self.types.values())
        self.sheet = Sheet(text, file_name, header, keeps_spaces=has_text and not legacy)
        self._first_units: dict[int, str] = {}
        self._allows_new_labels = allows_new_labels
        self.new_labels: dict[str, dict[int, str]] = {}
        """If they are allowed, each enum column's cells that name no member, by their rows."""
        self._last: Row = (0, [])

    @cached_property
    def units_row(self) -> int | None:
        has_units = not self.legacy and units.has_units(self.sheet, self.others)
        return self.sheet.sample[0][0] if has_units else None

    @cached_property
    def totals_rows(self) -> list[int]:
        sheet = self.sheet
        if self.legacy or not self._holds_numbers:
            return []
        if not (words := totals.summary_words(sheet.text, sheet.header.line)):
            return []
        return totals.labelled_totals(
            self._below_units, words, self.mark, self.others, self.file_name
        )

    def rows(self, *, strict: bool = False) -> Iterator[Row]:
        """The rows that are cases. With `strict`, one that ends before a wanted cell is refused."""
        needed = sorted(self.places.values()) if strict else []
        # Empty cells are values only where every column holds text.
        is_text = all(erase(self.types.get(k, ANY)) == STRING for k in self.places.values())
        keeps_empty = is_text and not self.legacy and not self._holds_numbers
        rows = self.sheet.rows(needed=needed, keeps_empty=keeps_empty)
        left_out = {self.units_row, *self.totals_rows} - {None}
        return (row for row in rows if row[0] not in left_out) if left_out else rows

    def columns(self) -> dict[str, Column]:
        """The cases: the columns, with their gaps filled or those rows left out."""
        columns, gaps, lines = self.contents()
        above = {k: columns[name][:-1] for name, k in self.places.items() if k in self.numeric}
        self._refuse_totals(self._last, {k: c.astype(float) for k, c in above.items()}, _LUCK)
        skipped = np.zeros(len(lines), bool)
        for name, place in self.places.items():
            if (format_ := self.formats[place]).missing == "fill":
                columns[name][gaps[name]] = as_column([format_.fill], self.types[place])
            else:
                skipped |= gaps[name]
        if skipped.all():
            raise Error(f"{self.file_name} has no row without a missing cell")
        return {name: c[~skipped] for name, c in columns.items()} if skipped.any() else columns

    @collector_paused()
    def contents(self) -> Contents:
        pieces: dict[int, list[tuple[Column, Column]]] = {place: [] for place in self.types}
        numbered, numbers = self.rows(strict=True), []
        while chunk := list(islice(numbered, CHUNK)):
            lines, rows = zip(*chunk, strict=True)
            cells, self._last = list(zip(*rows, strict=True)), chunk[-1]
            numbers.append(np.array(lines))
            for place, parts in pieces.items():
                parts.append(self._convert_with_gaps(place, cells[place], lines))
        if not numbers:
            raise Error(f"{self.file_name} has no rows below its header")
        contents = Contents({}, {}, np.concatenate(numbers))
        for name, place in self.places.items():
            joined = map(np.concatenate, zip(*pieces.pop(place), strict=True))
            contents.columns[name], contents.gaps[name] = joined
        return contents

    @cached_property
    def mark(self) -> Mark:
        """The table's one decimal mark, in choosing which the wanted numbers have the first say."""
        sheet = self.sheet
        by_commas = sheet.header.separator == ","
        # Spreadsheets separate with semicolons exactly where the comma marks decimals.
        usual = "," if sheet.header.separator == ";" and sheet.header.named > 1 else "."
        usual = self._usual_mark or usual
        in_a_cell = r',\d[^,"\n]*"' if by_commas else r",\d"
        may_hold_commas = not by_commas or '"' in sheet.text
        if usual == "." and not (may_hold_commas and re.search(in_a_cell, sheet.text)):
            return Mark(".", is_certain=True)
        places = [k for k in self.places.values() if k not in self.others]
        if self.legacy:  # enums had a say too
            places = [k for k, type_ in self.types.items() if erase(type_) in (INT, FLOAT)]
        numbers = (cells[k] for _, cells in sheet.rows() for k in places)
        shown = decimal_mark(numbers, bare=self.legacy)
        if not shown and not by_commas:
            everything = chain.from_iterable(cells for _, cells in sheet.rows())
            shown = decimal_mark(everything, bare=True)
        shown = shown or self._usual_mark
        if not shown and not self.legacy:
            shown = price_mark((cells[k] for _, cells in sheet.sample for k in places), usual)
        return Mark(shown or usual, is_certain=shown is not None)

    @cached_property
    def _holds_numbers(self) -> bool:
        undeclared = (place for place in range(self.sheet.width) if place not in self.types)
        return bool(self.numeric) or any(map(self.sheet.holds_numbers, undeclared))

    def _below_units(self) -> Iterator[Row]:
        return islice(self.sheet.rows(), int(self.units_row is not None), None)

    def _convert_with_gaps(
        self, place: int, cells: Sequence[str], lines: Sequence[int]
    ) -> tuple[Column, Column]:
        """The cells' values, and whether each is missing."""
        type_, format_, gaps = self.types[place], self.formats[place], np.zeros(len(cells), bool)
        if place in self.numeric and not format_.markers:
            column = self._convert_at_once(place, cells)
            if column is not None:
                return column, gaps
        if format_.markers or format_.missing != "refuse":
            # None of the usual markers ends in a digit, and most cells do.
            suspects = cells if format_.markers else [c for c in cells if not c[-1:].isdigit()]
            missing = {cell for cell in set(suspects) if self._is_gap(place, cell)}
            gaps = np.fromiter(map(missing.__contains__, cells), bool, len(cells))
        if self._allows_new_labels and isinstance(type_, Enumeration):
            self._set_aside_new_labels(place, cells, lines, gaps)
        if gaps.any() and format_.missing == "refuse":
            raise self.sheet.bad_cell(lines[int(gaps.argmax())], place, "the cell is missing")
        column = np.repeat(as_column([erase(type_).blank], type_), len(cells))
        if filled := list(compress(cells, present := (~gaps).tolist())):
            values = self._convert_at_once(place, filled)
            if values is None:
                values = self._convert_each(place, filled, list(compress(lines, present)))
            column[~gaps] = values
        return column, gaps

    def _is_gap(self, place: int, cell: str) -> bool:
        if not cell or cell.strip() in self.formats[place].markers:
            return True
        return is_missing(cell) and not self._is_value(place, cell)

    def _is_value(self, place: int, cell: str) -> bool:
        try:
            self.types[place].from_cell(cell, self.mark)
        except Unreadable:
            return False
        return True

    def _set_aside_new_labels(
        self, place: int, cells: Sequence[str], lines: Sequence[int], gaps: Column
    ) -> None:
        """Note the cells that name no member of the column's enum, and mark them as gaps."""
        if new := {cell for cell in set(compress(cells, ~gaps)) if not self._is_value(place, cell)}:
            name = next(name for name, k in self.places.items() if k == place)
            for row, cell in enumerate(cells):
                if cell in new:
                    gaps[row], self.new_labels.setdefault(name, {})[lines[row]] = True, cell.strip()

    def _convert_at_once(self, place: int, cells: Sequence[str]) -> Column | None:
        """The values of text, or of numbers or dates that are all written alike."""
        type_ = self.types[place]
        if dates := self.formats[place].dates:
            return uniform_times(cells, dates)
        if place not in self.numeric:
            return as_column(cells, type_) if erase(type_) == STRING else None
        column, unit = uniform_numbers(cells, int if erase(type_) == INT else float, self.mark)
        is_alike = column is not None and self._first_units.setdefault(place, unit) == unit
        return column if is_alike else None

    def _convert_each(self, place: int, cells: Sequence[str], lines: Sequence[int]) -> Column:
        type_, dates = self.types[place], self.formats[place].dates
        values = dict.fromkeys(cells)  # labels and truths repeat, and each is read once
        for cell in values:
            try:
                text = cell if self.sheet.keeps_spaces else cell.strip()
                if dates and not is_missing(text):
                    values[cell] = time_since(text.strip(), dates)
                else:
                    values[cell] = read_cell(text, type_, self.mark)
                if place in self.numeric and values[cell]:
                    self._check_unit(place, cell)
            except Unreadable as reason:
                raise self._bad_cell(lines[cells.index(cell)], place, cell, reason) from None
        return as_column([values[cell] for cell in cells], type_)

    def _check_unit(self, place: int, cell: str) -> None:
        """Refuse a number whose unit is not its column's, though a price may leave it out."""
        unit = found.unit if (found := numeral(cell)) else ""
        first = self._first_units.setdefault(place, unit)
        if unit == first:
            return
        if (unit and first) or not is_currency(unit or first):
            this, those = (f"in {each!r}" if each else "without a unit" for each in (unit, first))
            raise Unreadable(f"is a number {this}, but those above it are {those}")
        self._first_units[place] = unit or first

    def _refuse_totals(self, last: Row, above: Mapping[int, Column], luck: float) -> None:
        line, cells = last
        shown = [cells[place] for place in above]
        if not self.legacy and totals.chance_of_sums(shown, [*above.values()], self.mark) < luck:
            raise totals.refusal(self.file_name, line, "holds the sums of the rows above it")

    def _bad_cell(self, line: int, place: int, cell: str, reason: Unreadable) -> Error:
        """An error that names the cell or, if it is a sign of something larger, that cause."""
        title = self.sheet.header.titles[place]
        if isinstance(reason, Missing) and all(is_missing(row[place]) for _, row in self.rows()):
            return Error(
                f"{self.file_name}, column {title}, is empty: every cell under its title is "
                "missing; leave it out, as (columns …) does with :except"
            )
        if len(rest := list(islice((row for row in self.rows() if row[0] >= line), 2))) == 1:
            above = totals.number_matrix(self.rows(), self.mark)[:-1]
            self._refuse_totals(rest[0], dict(enumerate(above.T)), _LUCK_OF_A_BAD_ROW)
        hint = ""
        if cell.strip() == title:
            hint = "; if this row repeats the header, delete it"
        elif line == self.sheet.sample[0][0] and units.may_have_units(self.sheet):
            hint = "; if this is a row of units, delete it or put each unit in brackets"
        what = repr(cell[:60]) if cell.strip() else "the cell"
        return self.sheet.bad_cell(line, place, f"{what} {reason}{hint}")


def _is_numeric(type_: Type) -> bool:
    return erase(type_) in (INT, FLOAT) and not type_.has_labels
