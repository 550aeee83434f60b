"""Split the text below a table's header into rows of cells.

Rows are numbered as an editor numbers lines.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import TypeAlias

from ..errors import Error
from ..syntax.numerals import unit_of
from .cells import is_missing
from .headers import Header

CHUNK = 500
"""How many rows are converted at a time, so that a large table is never held as cells."""

_BLOCK = 2**20

Row: TypeAlias = tuple[int, list[str]]
"""A row's number and its cells."""


class Sheet:
    def __init__(self, text: str, file_name: str, header: Header, *, keeps_spaces: bool) -> None:
        self.file_name = file_name
        self.header = header
        self.keeps_spaces = keeps_spaces and not header.is_padded
        self.text = text
        if self.keeps_spaces and ' "' in text:  # spaces before an opening quote are not text
            edge = f"[^{header.separator}\r\n]"
            self.text = re.sub(rf'(?<!{edge}) *+("(?:[^"]++|"")*+")(?!{edge})', r"\1", text)
        self.width = max(place + 1 for place, title in enumerate(header.titles) if title)

    def rows(self, *, needed: Sequence[int] = (), keeps_empty: bool = False) -> Iterator[Row]:
        """The rows, each with as many cells as the header. None may end before a `needed` place.

        With `keeps_empty`, a row of empty cells is a row too. An empty line never is.
        """
        text = self._without_filler() if keeps_empty else self.text
        above, width = self.header.line, self.width
        reader = csv.reader(
            islice(chain.from_iterable(_blocks(text)), above, None),
            delimiter=self.header.separator,
            skipinitialspace=not self.keeps_spaces,
            strict=True,
        )
        line = above + 1
        try:
            for cells in reader:
                if cells and (
                    cells[0].strip()
                    or "".join(cells).strip()
                    or (keeps_empty and len(cells) >= width)
                ):
                    yield line, cells if len(cells) == width else self._fitted(cells, line, needed)
                line = above + reader.line_num + 1
        except csv.Error as error:
            raise Error(f"{self.file_name}, row {line}: {error}; check its quotes") from None

    @cached_property
    def sample(self) -> list[Row]:
        """The first CHUNK rows below the header."""
        return list(islice(self.rows(), CHUNK))

    def holds_numbers(self, place: int) -> bool:
        """Whether the column's first cells below the top row are mostly numbers."""
        filled = [cells[place] for _, cells in self.sample[1:] if not is_missing(cells[place])]
        return 2 * sum(unit_of(cell) is not None for cell in filled) > len(filled)

    def bad_cell(self, line: int, place: int, complaint: str) -> Error:
        title = self.header.titles[place]
        return Error(f"{self.file_name}, row {line}, column {title}: {complaint}")

    def _fitted(self, cells: list[str], line: int, needed: Sequence[int]) -> list[str]:
        if "".join(cells[self.width :]).strip():
            raise Error(
                f"{self.file_name}, row {line}: {len(cells)} cells under a header of {self.width}; "
                f"a cell that holds {self.header.separator!r} needs quotes"
            )
        if absent := [place for place in needed if place >= len(cells)]:
            ending = f"the row ends after {cells[-1][:60]!r}"
            raise self.bad_cell(line, absent[0], f"the cell is missing, as {ending}")
        return (cells + [""] * self.width)[: self.width]

    def _without_filler(self) -> str:
        """The text without the rows of bare separators that spreadsheets leave below a table."""
        filler = f"{self.header.separator}\r\n{'' if self.keeps_spaces else ' '}"
        end = re.compile("[\r\n]").search(self.text, len(self.text.rstrip(filler)))
        return self.text[: end.start()] if end else self.text


def _blocks(text: str) -> Iterator[io.StringIO]:
    """The text in blocks of whole lines, since a StringIO takes four bytes for each character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield io.StringIO(text[start:end], newline="")
        start = end
