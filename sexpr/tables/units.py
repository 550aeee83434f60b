"""Recognise a row of units under a table's header."""

import re
from collections.abc import Container

from ..syntax.numerals import is_currency, unit_of
from .cells import is_missing
from .sheets import Sheet

_BRACKETED = re.compile(r"\(.*\)|\[.*\]")
_UNIT = re.compile(r"(?!inf)(?:[^\W\d]|[%‰°℃℉#/]|1/).{0,30}", re.IGNORECASE)
_CAPTION = re.compile(r"-?|units?:?|\(.*\)|\[.*\]", re.IGNORECASE)


def has_units(sheet: Sheet, texts: Container[int]) -> bool:
    """Whether the top row holds units over the numbers, and nothing that could be a case's value.

    `texts` are the places of columns that are declared to hold something other than numbers.
    """
    if not sheet.sample:
        return False
    top = [cell.strip() for cell in sheet.sample[0][1]]
    if any(unit_of(cell) is not None for cell in top):
        return False
    units = []
    for place, cell in enumerate(top):
        if place in texts or not sheet.holds_numbers(place):
            if not _CAPTION.fullmatch(cell):
                return False
        elif not is_missing(cell):
            if any(cells[place].strip() == cell for _, cells in sheet.sample[1:]):
                return False
            units.append(cell)
    return bool(units) and all(
        _BRACKETED.fullmatch(unit) or is_currency(unit) or (len(top) > 1 and _UNIT.fullmatch(unit))
        for unit in units
    )


def may_have_units(sheet: Sheet) -> bool:
    """Whether the top row has text over most of the columns of numbers."""
    top = sheet.sample[0][1]
    cells = [cell for place, cell in enumerate(top) if sheet.holds_numbers(place)]
    return 2 * sum(bool(cell.strip()) and unit_of(cell) is None for cell in cells) > len(cells)
