"""Find a table's header row and separator, and match declared names to its titles."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from ..errors import Error
from ..syntax.names import nearest
from ..syntax.numerals import NUMERAL

SEPARATORS = ",;\t"
SEARCHED_ROWS = 100
SEARCHED_CHARACTERS = 2**20


@dataclass(frozen=True)
class Header:
    titles: tuple[str, ...]
    separator: str
    line: int
    is_padded: bool
    """Whether a space follows each separator, so that spaces before a cell are only layout."""
    is_cut: bool
    """Whether the row may go on beyond the text that was searched."""

    @property
    def named(self) -> int:
        return sum(map(bool, self.titles))


def find_header(text: str, file_name: str, names: Sequence[str]) -> Header:
    """The widest row near the top that holds all the names or, given none, looks like titles."""
    # The limit belongs to the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    readings = [list(_top_rows(text, separator)) for separator in SEPARATORS]
    if not any(readings):
        raise Error(f"{file_name} is empty")
    plausible = [
        row for rows in readings for row, below in pairwise(rows) if _could_head(row, below)
    ]
    if not names:
        if plausible:
            return _widest(plausible)
        raise Error(f"{file_name} has no header: it needs a row of column names above its data")

    rows = [row for rows in readings for row in rows]
    absent = {row: _absent(names, row.titles) for row in rows}
    fewest = min(map(len, absent.values()))
    if fewest == 0:
        return _topmost([row for row in rows if not absent[row]])
    closest = [row for row in rows if len(absent[row]) == fewest]
    header = _widest([row for row in closest if row in plausible] or closest)
    raise _no_column(absent[header][0], header, file_name)


def positions(header: Header, file_name: str, names: Sequence[str]) -> list[int]:
    """Where each name's column stands, by the strictest comparison that finds it."""
    indexes = [(key, _index(header.titles, key)) for key in _KEYS]
    owners: dict[int, str] = {}
    for name in names:
        place, *rivals = next(index[key(name)] for key, index in indexes if key(name) in index)
        if rivals:
            raise Error(
                f"{file_name}, row {header.line}: columns {place + 1} and {rivals[0] + 1} could "
                f"both be {name}; rename one"
            )
        if place in owners:
            raise Error(
                f"{file_name} has one column, {header.titles[place]!r}, "
                f"for both {owners[place]} and {name}"
            )
        owners[place] = name
    return list(owners)


def _plain(title: str) -> str:
    words = unicodedata.normalize("NFKC", title).casefold()
    return re.sub(r"[\s_-]+", " ", words).strip()


def _without_unit(title: str) -> str:
    return _plain(re.sub(r"(?<=.)[(\[][^(\[]*[)\]]$", "", title))


_KEYS: tuple[Callable[[str], str], ...] = (str, _plain, _without_unit)


def _index(titles: Sequence[str], key: Callable[[str], str]) -> dict[str, list[int]]:
    index: dict[str, list[int]] = {}
    for place, title in enumerate(titles):
        index.setdefault(key(title), []).append(place)
    return index


def _absent(names: Sequence[str], titles: Sequence[str]) -> list[str]:
    """The names that no title matches.

    A title may add a unit, but must have any that a name has.
    """
    present = {key(title) for title in titles for key in (_plain, _without_unit)}
    return [name for name in names if _plain(name) not in present]


def _top_rows(text: str, separator: str) -> Iterator[Header]:
    lines = io.StringIO(text[:SEARCHED_CHARACTERS], newline="").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    try:
        for cells in islice(reader, SEARCHED_ROWS):
            end = reader.line_num
            if any(titles := tuple(" ".join(cell.split()) for cell in cells)):
                is_cut = end == len(lines) and len(text) > SEARCHED_CHARACTERS
                is_padded = _is_padded("".join(lines[start:end]), separator)
                yield Header(titles, separator, end, is_padded, is_cut)
            start = end
    except csv.Error:  # a wrong separator, or damage that reading the rows will report
        return


def _is_padded(row: str, separator: str) -> bool:
    _, *later = re.sub('"[^"]*"', "x", row).rstrip(f"{separator} \r\n").split(separator)
    return bool(later) and all(cell.startswith(" ") for cell in later)


def _could_head(row: Header, below: Header) -> bool:
    fits = len(row.titles) == len(below.titles) or below.is_cut
    return fits and not any(map(NUMERAL.fullmatch, row.titles))


def _topmost(rows: Sequence[Header]) -> Header:
    """The widest row, unless that is data with a label that spells a name.

    Such a row is wider only by filling columns that the header leaves untitled, such as an index.
    """
    widest = _widest(rows)
    has_numbers = any(map(NUMERAL.fullmatch, widest.titles))
    for row in rows:
        is_alike = (row.separator, len(row.titles)) == (widest.separator, len(widest.titles))
        if is_alike and row.named > 1 and (has_numbers or all(row.titles[1:])):
            return row if row.line < widest.line and 2 * row.named >= widest.named else widest
    return widest


def _widest(rows: Sequence[Header]) -> Header:
    # A lone title shows no separator. Taking semicolons then leaves decimal commas whole.
    return max(rows, key=lambda row: (row.named, -row.line, row.separator == ";"))


def _no_column(name: str, header: Header, file_name: str) -> Error:
    titles = [title for title in header.titles if title]
    close = nearest(name, titles)
    shown = ", ".join(map(repr, titles[:12])) + (", …" if len(titles) > 12 else "")
    hint = f"did you mean {close!r}?" if close else f"row {header.line} has {shown}"
    return Error(f"{file_name} has no column named {name}; {hint}")
