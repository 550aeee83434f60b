"""Run a program on each row of a table, and write that table with its predictions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from sexpr import Error, Fault, Problem, Program
from sexpr.memory.columns import Column, as_column
from sexpr.syntax.files import Files
from sexpr.syntax.numerals import decimal_mark, unit_of
from sexpr.tables.decoding import UTF_8, decode
from sexpr.tables.headers import find_header, positions
from sexpr.tables.reading import TableReader
from sexpr.tables.sheets import CHUNK, Sheet
from sexpr.tables.writing import csv_text
from sexpr.typed.expressions import Variable
from sexpr.typed.formats import ColumnFormat
from sexpr.typed.problem import Csv
from sexpr.types import FLOAT, STRING, Type, erase

from ..results.wording import some_rows
from .drafting import distinct
from .inputs import inputs_read_by, outputs_of

_BATCH = 2**16
_LEAST_BATCH = 64


class Predictions:
    """A program's results on a table, which is read as the program's own training table was."""

    def __init__(
        self, program: Program, data: bytes, file_name: str, encoding: str | None = None
    ) -> None:
        if not program.problem.checked.inputs:
            raise Error(f"{program.problem.name} has no inputs, so a table has nothing to give it")
        self._program, self._inputs = program, inputs_read_by(program)
        training, usual_encoding = _training_table(program.problem, self._inputs)
        self._text = decode(data, file_name, encoding or usual_encoding)
        self._reader = self._reader_like(training, file_name)
        self.unpredicted: dict[str, list[int]] = {}
        """The numbers of the rows that have no prediction, by the reason."""
        self.filled: dict[str, list[int]] = {}
        """The numbers of the rows in which each column was filled."""
        self._lines, self._results = self._run(*self._read())

    def notices(self) -> Iterator[str]:
        for name, lines in self.filled.items():
            yield f"Filled {name} as the fit did, in {some_rows(lines)}."
        for reason, lines in self.unpredicted.items():
            yield f"No prediction for {some_rows(lines)}: {reason}."

    def csv(self) -> Iterator[str]:
        """The table's text in pieces, with its own separator and decimal mark."""
        titles = self._sheet.header.titles[: self._sheet.width]
        yield csv_text([[*titles, *self._titles(titles)]], self._separator)
        yield from (csv_text(cells, self._separator) for _, cells in self._chunks())

    def completed(self, name: str, gaps: Sequence[str]) -> tuple[str, list[tuple[int, str]]]:
        """The table's text with a column's gaps filled, and each such row's number and cell."""
        sheet, filled = self._sheet, []
        [place] = positions(sheet.header, self._reader.file_name, [name])
        pieces = [csv_text([sheet.header.titles[: sheet.width]], self._separator)]
        for lines, rows in self._chunks():
            for line, row in zip(lines, rows, strict=True):
                if (text := row.pop()) and row[place].strip() in ("", *gaps):
                    row[place] = text
                    filled.append((line, text))
            pieces.append(csv_text(rows, self._separator))
        return "".join(pieces), filled

    @cached_property
    def _sheet(self) -> Sheet:
        header = self._reader.sheet.header
        return Sheet(self._text, self._reader.file_name, header, keeps_spaces=True)

    @property
    def _separator(self) -> str:
        header = self._sheet.header
        is_unshown = len(header.titles) == 1 and self._reader.mark.decimal == "."
        return "," if is_unshown else header.separator

    def _chunks(self) -> Iterator[tuple[Sequence[int], Sequence[list[str]]]]:
        """The numbers of some rows, and their cells with the predictions at the end."""
        types = self._program.problem.vocabulary.result_types
        rows = self._sheet.rows(keeps_empty=True)
        while chunk := list(islice(rows, CHUNK)):
            lines, cells = zip(*chunk, strict=True)
            first, below = np.searchsorted(self._lines, [lines[0], lines[-1] + 1])
            for result, type_ in zip(self._results, types, strict=True):
                texts = _written(result[first:below], type_, self._reader.mark.decimal)
                if len(texts) < len(lines):
                    by_line = dict(zip(self._lines[first:below].tolist(), texts, strict=True))
                    texts = [by_line.get(line, "") for line in lines]
                for row, text in zip(cells, texts, strict=True):
                    row.append(text)
            yield lines, cells

    def _titles(self, taken: tuple[str, ...]) -> list[str]:
        outputs = self._program.problem.checked.outputs
        wanted = [f"predicted_{output.variable.name}" for output in outputs]
        return distinct(wanted or ["predicted"], taken)

    def _reader_like(self, training: TableReader | None, file_name: str) -> TableReader:
        """A reader for which any cell may be missing, and any label unknown."""
        given = self._program.problem.checked.formats
        types = {each.name: each.declared for each in self._inputs}
        formats = {name: _tolerant(given.get(name), type_) for name, type_ in types.items()}
        header = find_header(self._text, file_name, list(types))
        is_alike = training and training.sheet.header.separator == header.separator
        reader = TableReader(
            self._text,
            file_name,
            header,
            types,
            formats,
            legacy=bool(training and training.legacy),
            allows_new_labels=True,
            usual_mark=_shown_mark(training) if training and is_alike else None,
        )
        if training:
            _require_same_units(reader, training)
        return reader

    def _read(self) -> tuple[dict[Variable, Column], NDArray[np.int64]]:
        """The inputs of the rows that have them all, and the numbers of those rows."""
        reader = self._reader
        columns, gaps, lines = reader.contents()
        kept = np.ones(len(lines), bool)
        for variable in self._inputs:
            name, missing = variable.name, gaps[variable.name]
            format_ = reader.formats[reader.places[name]]
            if new := reader.new_labels.get(name):
                shown = ", ".join(repr(label[:40]) for label in [*dict.fromkeys(new.values())][:3])
                self._note(f"{name} has a label that the fit never saw ({shown})", list(new))
                is_new = np.isin(lines, list(new))
                kept, missing = kept & ~is_new, missing & ~is_new
            if format_.missing != "fill":
                self._note(f"{name} is missing", lines[missing & kept])
                kept &= ~missing
            elif missing.any():
                columns[name][missing] = as_column([format_.fill], variable.declared)
                self.filled[name] = lines[missing].tolist()
        self._note("it holds units", [reader.units_row] if reader.units_row else [])
        self._note("it holds totals or averages", reader.totals_rows)
        return {each: columns[each.name][kept] for each in self._inputs}, lines[kept]

    def _run(
        self, inputs: Mapping[Variable, Column], lines: NDArray[np.int64]
    ) -> tuple[NDArray[np.int64], list[Column]]:
        """The numbers of the rows on which the program gives a value, and those values."""
        program = self._program
        types = [erase(type_) for type_ in program.problem.vocabulary.result_types]
        pieces = [[lines[:0], *(as_column([], type_) for type_ in types)]]
        start, size = 0, _BATCH
        while start < len(lines):
            rows = slice(start, start + size)
            batch, count = {v: column[rows] for v, column in inputs.items()}, len(lines[rows])
            try:
                results = outputs_of(program, batch, count)
            except Fault as fault:
                if size := fault.case or 0:  # the rows before it are run again
                    continue
                self._note(f"the program faults ({fault.cause.name.lower()})", lines[rows][:1])
                start, size = start + 1, _LEAST_BATCH
            else:
                pieces.append([lines[rows], *results])
                start, size = start + count, min(2 * size, _BATCH)
        lines, *results = map(np.concatenate, zip(*pieces, strict=True))
        is_finite = np.ones(len(lines), bool)
        for result, type_ in zip(results, types, strict=True):
            is_finite &= np.isfinite(result) if type_ == FLOAT else True
        self._note("the formula has no finite value there", lines[~is_finite])
        return lines[is_finite], [result[is_finite] for result in results]

    def _note(self, reason: str, lines: NDArray[np.int64] | list[int]) -> None:
        if len(lines):
            self.unpredicted.setdefault(reason, []).extend(np.asarray(lines).tolist())


def _training_table(problem: Problem, inputs: list[Variable]) -> tuple[TableReader | None, str]:
    """The first table that the problem's cases came from, if there is one, and its encoding."""
    suite, files = problem.checked.cases, Files.from_record(problem.recipe.files)
    for source in suite.sources if suite else ():
        if isinstance(table := source.origin, Csv):
            name, legacy = table.path.name, files.is_legacy(table.path)
            text = decode(files.read(table.path), name, table.encoding)
            types = {each.name: each.declared for each in (*inputs, *problem.checked.given)}
            header, formats = find_header(text, name, list(types)), problem.checked.formats
            return TableReader(text, name, header, types, formats, legacy=legacy), table.encoding
    return None, UTF_8


def _tolerant(format_: ColumnFormat | None, type_: Type) -> ColumnFormat:
    """The format with gaps allowed. An empty String stays a value, unless the problem says not."""
    format_ = format_ or ColumnFormat()
    is_gap_an_error = format_.missing == "refuse" and erase(type_) != STRING
    return replace(format_, missing="skip") if is_gap_an_error else format_


def _shown_mark(reader: TableReader) -> str | None:
    return decimal_mark(cells[k] for _, cells in reader.sheet.sample for k in reader.numeric)


def _units(reader: TableReader) -> dict[str, str]:
    """The unit of the first number but 0 in each column of numbers, if one is near the top."""
    found = {}
    for name, place in reader.places.items():
        cells = (cells[place] for _, cells in reader.sheet.sample if place in reader.numeric)
        units = (unit_of(cell) for cell in cells if cell.strip(" 0.,"))
        with suppress(StopIteration):
            found[name] = next(unit for unit in units if unit is not None)
    return found


def _require_same_units(reader: TableReader, training: TableReader) -> None:
    """Refuse numbers in another unit. One such as kg or $ may be left out, but % may not."""
    usual = _units(training)
    for name, unit in _units(reader).items():
        both = unit, usual.get(name, unit)
        if both[0] != both[1] and (all(both) or {"%", "‰"} & {*both}):
            new, old = (f"in {each}" if each else "without a unit" for each in both)
            raise Error(
                f"{reader.file_name}, column {name}, has numbers {new}, but those that were "
                f"fitted are {old}"
            )


def _written(values: Column, type_: Type, decimal: str) -> list[str]:
    """The values as cells that a problem reads back."""
    if type_ == FLOAT:
        texts = list(map(repr, values.tolist()))
        return texts if decimal == "." else [text.replace(".", decimal) for text in texts]
    shown = ((value, type_.to_python(value)) for value in values.tolist())
    return [s if isinstance(s, str) else type_.write(value, labels=True) for value, s in shown]
