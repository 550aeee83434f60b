"""Read numbers as people and spreadsheets write them.

    1.234,5    $1,200.50    (1.5)    1.5-    25%    12 kg

A numeral is digits, with a sign and a unit around them. What its digits mean depends on the
table's decimal mark.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

NUMERAL = re.compile(r"[-+−]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")
"""A number with nothing around it but a sign."""

_NUMBER_WITH = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(?:[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{3}})+|\d*)"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d{{1,4}})?"
    )
    for mark, group in (".,", ",.")
}
_LAKHS = re.compile(r"[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d*)?")
_WITHOUT_GROUPS = {".": re.compile(r"[,'’\s]"), ",": re.compile(r"[.'’\s]")}

_CURRENCY = (
    r"[A-Z]{0,3}\$|[¢-¥֏؋৳฿៛₠-⃀﷼￠￡￥￦元円원]|Rs\.?|Rp|Fr\.|kr\.?|zł|Kč|Ft"
    r"|USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|KRW|ZAR|RUB"
)
_WORD = r"(?<=\s)[^\W\d_][\w/°·^.]*|°[CF]?|[℃℉]"
_PARTS = re.compile(
    r"(\D{0,10}?)((?:(?<!\w)[.,])?\d(?:[\d.,'’\s]*\d)?[.,]?(?:[eE][-+]?\d+)?)(.{0,16})"
)
_AFFIXES = re.compile(
    rf"([-+(\s]*)(%|{_CURRENCY})?([-+(\s]*0[-)\s]*?)([%‰]|{_CURRENCY}|{_WORD})?([-)\s]*)"
)
_SIGNS = {"0": "", "+0": "", "-0": "-", "0-": "-", "(0)": "-"}
_POWERS = {"%": -2, "‰": -3}
_TO_ASCII = {ord("−"): "-", ord("–"): "-"} | {k + 0xFEE0: chr(k) for k in range(0x21, 0x7F)}


class Mark(NamedTuple):
    """The character that marks decimals throughout a table."""

    decimal: str
    is_certain: bool
    """Whether the table shows its mark. If not, the other may not be taken for thousands."""


class Unreadable(Exception):
    """A value cannot be read as its type. The message completes a sentence about a table's cell."""


class Numeral(NamedTuple):
    sign: str
    digits: str
    unit: str
    unit_leads: bool

    @property
    def marks(self) -> list[str]:
        """The decimal marks with which the digits make a number."""
        marks = [mark for mark, form in _NUMBER_WITH.items() if form.fullmatch(self.digits)]
        return marks or (["."] if _LAKHS.fullmatch(self.digits) else [])

    def literal(self, mark: Mark) -> str:
        """The number as Python writes it."""
        digits, other = self.digits, "." if mark.decimal == "," else ","
        if not _NUMBER_WITH[mark.decimal].fullmatch(digits) and mark.decimal not in self.marks:
            if not self.marks:
                raise Unreadable("is not a number")
            raise Unreadable(
                f"has {other!r} as its decimal mark, but the table has {mark.decimal!r}"
            )
        if other in digits and not mark.is_certain:
            raise Unreadable(
                f"is ambiguous: {other!r} may mark decimals or thousands; "
                f"write decimals with {mark.decimal!r}, and thousands with nothing"
            )
        digits = _WITHOUT_GROUPS[mark.decimal].sub("", digits).replace(",", ".")
        if self.unit in _POWERS:  # dividing instead would round twice
            mantissa, _, exponent = digits.lower().partition("e")
            digits = f"{mantissa}e{int(exponent or 0) + _POWERS[self.unit]}"
        return self.sign + digits


def numeral(cell: str) -> Numeral | None:
    """The parts of a cell that has the shape of a number."""
    text = cell.strip() if cell.isascii() else cell.strip().translate(_TO_ASCII)
    if not (parts := _PARTS.fullmatch(text)):
        return None
    before, digits, after = parts.groups()
    if after.startswith("-") and digits[-1] in ".,":  # 5,- is a round price, and not negative
        after = after[1:]
    if not (affixes := _affixes(before, after)):
        return None
    return Numeral(affixes[0], digits, affixes[1], affixes[2])


def uniform_numbers(
    cells: Sequence[str], kind: type, mark: Mark
) -> tuple[NDArray[Any] | None, str]:
    """All the cells as ints or floats, and their unit, quickly, if they are written alike."""
    column = _plain_numbers(cells, kind, mark)
    if column is not None or not (first := numeral(cells[0])) or first.sign or not first.unit:
        return column, ""
    before, digits, after = cells[0].partition(first.digits)
    has_sign = "+" in before or "-" in after or "–" in after
    if digits and not has_sign and all(c.startswith(before) and c.endswith(after) for c in cells):
        power = f"e{_POWERS[first.unit]}" if first.unit in _POWERS else ""
        bare = [cell[len(before) : len(cell) - len(after)] + power for cell in cells]
        column = _plain_numbers(bare, kind, mark)
    return column, first.unit


def unit_of(cell: str) -> str | None:
    """The unit of the number in a cell, which is often "", or None if it holds no number."""
    found = numeral(cell)
    return found.unit if found and found.marks else None


def without_zero_fraction(text: str) -> str:
    """1 for 1.0, as a column of whole numbers with gaps is often saved. Other text is unchanged."""
    return whole[1] if (whole := re.fullmatch(r"(-?\d+)[.,]00?", text)) else text


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


def is_word(unit: str) -> bool:
    """Whether a unit is a word such as kg, which any text might imitate."""
    return bool(unit) and unit not in _POWERS and not is_currency(unit)


def decimal_mark(cells: Iterable[str], *, bare: bool = False) -> str | None:
    """The mark of the first number that can be read in only one way, as 1,5 can and 1,500 not.

    With `bare`, only numbers that have no unit and no brackets count.
    """
    for cell in cells:
        if "," in cell or "." in cell:
            if bare:
                marks = [mark for mark in ".," if _NUMBER_WITH[mark].fullmatch(cell.strip())]
            else:
                marks = found.marks if (found := numeral(cell)) else []
            if len(marks) == 1:
                return marks[0]
    return None


def price_mark(cells: Iterable[str], usual: str) -> str | None:
    """The mark that prices imply: a point for $1,200, and with semicolons a comma for 1.200 €."""
    for cell in cells:
        if ("," in cell or "." in cell) and (found := numeral(cell)) and is_currency(found.unit):
            if found.unit_leads and found.unit in ("$", "US$", "£"):
                return "."
            if found.unit_leads == (usual == "."):
                return usual
    return None


def _plain_numbers(cells: Sequence[str], kind: type, mark: Mark) -> NDArray[Any] | None:
    """All the cells as ints or floats, quickly, if Python reads them as `numeral` would."""
    if "_" in (joined := "".join(cells)):
        return None
    if mark.decimal == ",":
        if "." in joined:
            return None
        cells = [cell.replace(",", ".") for cell in cells]
    with suppress(ValueError, OverflowError):
        column: NDArray[Any] = np.fromiter(map(kind, cells), kind, len(cells))
        if np.isfinite(column).all():
            return column
    return None


@lru_cache(256)
def _affixes(before: str, after: str) -> tuple[str, str, bool] | None:
    """The sign and the unit that stand around some digits, and whether the unit comes first."""
    if not (match := _AFFIXES.fullmatch(f"{before}0{after}")):
        return None
    opening, leading, middle, trailing, closing = match.groups("")
    signs = "".join((opening + middle + closing).split())
    if signs not in _SIGNS or (leading and trailing):
        return None
    return _SIGNS[signs], leading or trailing, bool(leading)
