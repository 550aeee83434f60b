"""Write cells so that a spreadsheet takes no text for a formula."""

import re
from collections.abc import Sequence

from ..syntax.numerals import is_word, unit_of

_FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r\n]")
_SUSPECT = re.compile(r"\0(?:[\s=@]|[-+](?![\d.,]++(?:[eE][-+]?\d+)?\0))")
"""In cells joined by NULs, the start of one that may need defusing."""


def defused(text: str) -> str:
    """The text, with an apostrophe before it if it starts as a formula does."""
    return f"'{text}" if _FORMULA_START.match(text) else text


def defused_cells(cells: Sequence[str]) -> Sequence[str]:
    """A table's cells, defused. Those that hold a number, or only a sign, stay as they are."""
    if not _SUSPECT.search("\0".join(["", *cells, ""])):
        return cells
    return [defused(cell) if _is_formula(cell) else cell for cell in cells]


def _is_formula(cell: str) -> bool:
    if not _FORMULA_START.match(cell) or cell.strip() in ("", "-", "+"):
        return False
    unit = unit_of(cell)
    return unit is None or is_word(unit)
