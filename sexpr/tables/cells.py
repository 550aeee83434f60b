"""Turn the text of a table's cell into a value of its column's declared type."""

from ..syntax.numerals import Mark, Unreadable
from ..types import Type, Value
from ..types.scalars import TRUTHS

_MISSING = {
    *("", "-", "--", "–", "—", "?", ".", "..", "na", "n/a", "n.a.", "n.d.", "<na>", "nan", "\\n"),
    *("null", "none", "nil", "missing", "unknown"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}


class Missing(Unreadable):
    """The cell stands for no value."""


def is_missing(cell: str) -> bool:
    """Whether a cell stands for no value, unless its column's type has a value of that name."""
    return cell.strip().lower() in _MISSING


def is_truth(cell: str) -> bool:
    return cell.strip().lower() in TRUTHS


def read_cell(cell: str, type_: Type, mark: Mark) -> Value:
    try:
        return type_.from_cell(cell, mark)
    except Unreadable as reason:
        if not is_missing(cell):
            raise
        raise Missing(f"{reason}; the cell is missing" if cell.strip() else "is missing") from None
