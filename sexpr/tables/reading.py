"""Read typed columns from a table as people save it.

Every row below the header is a case, except blank rows, a row of units and rows of totals.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice

import numpy as np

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
from ..types import ANY, FLOAT, INT, STRING, Type, erase
from . import totals, units
from .cells import Missing, is_missing, read_cell
from .decoding import UTF_8, decode
from .headers import Header, find_header, positions
from .sheets import CHUNK, Row, Sheet

_LUCK, _LUCK_OF_A_BAD_ROW = 0.001, 0.1
"""An unlabelled last row is refused as totals if its sums are less likely than this to be luck."""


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
    *,
    legacy: bool = False,
) -> dict[str, Column]:
    """The wanted columns. With `legacy`, they are as release 0.1.0 read them."""
    text = decode(data, file_name, encoding)
    header = find_header(text, file_name, list(wanted))
    return TableReader(text, file_name, header, wanted, legacy=legacy).columns()


class TableReader:
    """Finds the rows that are cases, and converts their cells. A type of None is not yet known."""

    def __init__(
        self,
        text: str,
        file_name: str,
        header: Header,
        wanted: Mapping[str, Type | None],
        *,
        legacy: bool = False,
    ) -> None:
        self.file_name, self.legacy = file_name, legacy
        self.places = dict(zip(wanted, positions(header, file_name, [*wanted]), strict=True))
        self.types = {self.places[name]: type_ for name, type_ in wanted.items() if type_}
        self.numeric = [place for place, type_ in self.types.items() if _is_numeric(type_)]
        self.others = self.types.keys() - self.numeric
        has_text = any(type_.is_text for type_ in self.types.values())
        self.sheet = Sheet(text, file_name, header, keeps_spaces=has_text and not legacy)
        self._first_units: dict[int, str] = {}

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
        pieces: dict[int, list[Column]] = {place: [] for place in self.types}
        numbered, last = self.rows(strict=True), None
        while chunk := list(islice(numbered, CHUNK)):
            lines, rows = zip(*chunk, strict=True)
            cells, last = list(zip(*rows, strict=True)), chunk[-1]
            for place, parts in pieces.items():
                parts.append(self._convert(place, cells[place], lines))
        if last is None:
            raise Error(f"{self.file_name} has no rows below its header")
        columns = {place: np.concatenate(parts) for place, parts in pieces.items()}
        above = {place: columns[place][:-1].astype(float, copy=False) for place in self.numeric}
        self._refuse_totals(last, above, _LUCK)
        return {name: columns[place] for name, place in self.places.items()}

    @cached_property
    def mark(self) -> Mark:
        """The table's one decimal mark, in choosing which the wanted numbers have the first say."""
        sheet = self.sheet
        by_commas = sheet.header.separator == ","
        # Spreadsheets separate with semicolons exactly where the comma marks decimals.
        usual = "," if sheet.header.separator == ";" and sheet.header.named > 1 else "."
        if usual == "." and not re.search(r',\d[^,"\n]*"' if by_commas else r",\d", sheet.text):
            return Mark(".", is_certain=True)
        places = [k for k in self.places.values() if k not in self.others]
        if self.legacy:  # enums had a say too
            places = [k for k, type_ in self.types.items() if erase(type_) in (INT, FLOAT)]
        numbers = (cells[k] for _, cells in sheet.rows() for k in places)
        shown = decimal_mark(numbers, bare=self.legacy)
        if not shown and not by_commas:
            everything = chain.from_iterable(cells for _, cells in sheet.rows())
            shown = decimal_mark(everything, bare=True)
        if not shown and not self.legacy:
            shown = price_mark((cells[k] for _, cells in sheet.sample for k in places), usual)
        return Mark(shown or usual, is_certain=shown is not None)

    @cached_property
    def _holds_numbers(self) -> bool:
        undeclared = (place for place in range(self.sheet.width) if place not in self.types)
        return bool(self.numeric) or any(map(self.sheet.holds_numbers, undeclared))

    def _below_units(self) -> Iterator[Row]:
        return islice(self.sheet.rows(), int(self.units_row is not None), None)

    def _convert(self, place: int, cells: Sequence[str], lines: Sequence[int]) -> Column:
        type_ = self.types[place]
        if place in self.numeric:
            column, unit = uniform_numbers(cells, int if erase(type_) == INT else float, self.mark)
            if column is not None and self._first_units.setdefault(place, unit) == unit:
                return column
        elif erase(type_) == STRING:
            return as_column(cells, type_)
        values = dict.fromkeys(cells)  # labels and truths repeat, and each is read once
        for cell in values:
            try:
                text = cell if self.sheet.keeps_spaces else cell.strip()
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
