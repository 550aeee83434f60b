"""Turn the text of a table's cell into a value of its column's declared type."""

import math
import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal

from ..syntax.names import fold
from ..typed.types import ANY, BOOL, FLOAT, INT, STRING, Distinct, Type, Value, Vector
from .numerals import NUMERAL, Mark, Unreadable, numeral

_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False),
}
_MISSING = {
    *("", "-", "--", "–", "—", "?", ".", "..", "na", "n/a", "n.a.", "n.d.", "<na>", "nan", "\\n"),
    *("null", "none", "nil", "missing", "unknown"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
_VECTOR_TOKEN = re.compile(r'[\[\]]|"[^"]*"|[^\s,\[\]]+')
DEEPEST = 64


class Missing(Unreadable):
    """The cell stands for no value."""


def is_missing(cell: str) -> bool:
    """Whether a cell stands for no value, unless its column's type has a value of that name."""
    return cell.strip().lower() in _MISSING


def is_truth(cell: str) -> bool:
    return cell.strip().lower() in _TRUTHS


def read_cell(cell: str, type_: Type, mark: Mark) -> Value:
    try:
        return _read(cell, type_, mark)
    except Unreadable as reason:
        if not is_missing(cell):
            raise
        raise Missing(f"{reason}; the cell is missing" if cell.strip() else "is missing") from None


def _read(cell: str, type_: Type, mark: Mark) -> Value:
    text = cell.strip()
    match type_:
        case Distinct(members=()):
            return _read(cell, type_.base, mark)
        case _ if type_ == STRING:
            return cell
        case _ if type_ == ANY and cell:
            return _anything(cell, mark)
        case _ if not text:
            raise Unreadable("is missing")
        case Distinct():
            return member_number(text, type_)
        case Vector():
            return _vector(text, type_, mark)
        case _ if type_ == BOOL:
            return _truth(text)
        case _ if type_ == INT:
            return _integer(text, mark)
        case _ if type_ == FLOAT:
            return _float(text, mark)
    raise Unreadable(f"cannot be read as {type_}")


def member_number(name: str, enum: Distinct) -> int:
    for spelling in (name, unicodedata.normalize("NFC", name)):
        if spelling in enum.members:
            return enum.members.index(spelling)
    fits = [k for k, member in enumerate(enum.members) if fold(member) == fold(name)]
    if len(fits) != 1:
        raise Unreadable(f"is not a member of {enum}: {', '.join(enum.members[:20])}")
    return fits[0]


def _truth(text: str) -> bool:
    if text.lower() not in _TRUTHS:
        raise Unreadable("is not a Bool; write true, false, 1 or 0")
    return _TRUTHS[text.lower()]


def _digits(text: str, mark: Mark) -> str:
    """The number as Python writes it."""
    if found := numeral(text):
        return found.literal(mark)
    raise Unreadable("is not a number")


def _float(text: str, mark: Mark) -> float:
    if not math.isfinite(value := float(_digits(text, mark))):
        raise Unreadable("is too large for a Float")
    return value


def _integer(text: str, mark: Mark) -> int:
    value = Decimal(_digits(text, mark))
    if not -(2**63) <= value < 2**63:
        raise Unreadable("is too large for an Int")
    if value != int(value):
        raise Unreadable("is not a whole number; declare the column Float")
    return int(value)


def _anything(cell: str, mark: Mark) -> Value:
    text = cell.strip()
    if text.lower() in ("true", "false", "nil"):
        return text.lower() == "true" or None
    if text.startswith("["):
        return _vector(text, Vector(ANY), mark)
    if NUMERAL.fullmatch(text):
        return _integer(text, mark) if text.lstrip("+-−").isdigit() else _float(text, mark)
    return cell


def _vector(text: str, type_: Vector, mark: Mark) -> Value:
    spaces_separate = re.search(r"\d\s+[-+\d]", text)
    commas_may_be_decimal = spaces_separate or (mark.decimal == "," and type_.element != INT)
    if commas_may_be_decimal and re.search(r"\d,\d", text):
        raise Unreadable("is ambiguous: in a vector, write decimals with a point, as in [1.5 2]")
    tokens = iter(_VECTOR_TOKEN.findall(text))
    value = _item(next(tokens, ""), tokens, type_, depth=0)
    if next(tokens, None):
        raise Unreadable("goes on after its closing ]")
    return value


def _item(token: str, rest: Iterator[str], type_: Type, depth: int) -> Value:
    while isinstance(type_, Distinct) and not type_.members:
        type_ = type_.base
    if type_ == ANY and token.lower() == "false":  # unlike nil, it shows a vector to be of Bool
        return False
    if token != "[" and not isinstance(type_, Vector):
        text = token.strip('"')
        return _read(text.strip() if type_ == ANY else text, type_, Mark(".", is_certain=True))
    if token != "[" or depth > DEEPEST or not (isinstance(type_, Vector) or type_ == ANY):
        raise Unreadable(f"does not hold a {type_} where one belongs; a vector looks like [1 2 3]")
    element = type_.element if isinstance(type_, Vector) else ANY
    items: list[Value] = []
    for token in rest:
        if token == "]":
            return items
        items.append(_item(token, rest, element, depth + 1))
    raise Unreadable("lacks a closing ]; if it holds commas, put the cell in quotes")
