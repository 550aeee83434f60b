"""Write tables, so that a spreadsheet takes no text for a formula."""

import csv
import io
import re
from collections.abc import Sequence

from ..syntax.numerals import is_word, unit_of

_FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r\n]")
_SUSPECT = re.compile(r"\0(?:[\s=@]|[-+](?![\d.,]++(?:[eE][-+]?\d+)?\0))")
"""In cells joined by NULs, the start of one that may need defusing."""


def defused(text: str) -> str:
    """The text, with an apostrophe before it if it starts as a formula does."""
    return f"'{text}" if _FORMULA_START.match(text) else text


def csv_text(rows: Sequence[Sequence[str]], separator: str) -> str:
    """Rows of two cells or more. Text is defused, but not a number or a lone sign."""
    cells = "\0".join(["", *map("\0".join, rows), ""])
    if _SUSPECT.search(cells):
        rows = [[defused(cell) if _is_formula(cell) else cell for cell in row] for row in rows]
    if not any(sign in cells for sign in (separator, '"', "\r", "\n")):
        return "\r\n".join([*map(separator.join, rows), ""])
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def _is_formula(cell: str) -> bool:
    if not _FORMULA_START.match(cell) or cell.strip() in ("", "-", "+"):
        return False
    unit = unit_of(cell)
    return unit is None or is_word(unit)
