"""Work out what the columns of a table hold, when nothing declares their types."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Container, Mapping
from dataclasses import dataclass
from itertools import islice

from ..collector import collector_paused
from ..syntax.numerals import is_word, unit_of
from ..types import BOOL, FLOAT, STRING, Type
from .cells import is_missing, is_truth
from .reading import TableReader
from .sheets import CHUNK

_MOST_DISTINCT = 10_000
"""A column with more different texts is not counted any further."""


@dataclass(frozen=True)
class Profile:
    type: Type | None
    """The column's type: Float, Bool or String, or None if it holds nothing."""
    unit: str = ""
    """The unit that the numbers of a Float column are written with, such as % or $."""
    texts: Mapping[str, int] | None = None
    """How often each text of a String column occurs, or None if there are very many."""


@collector_paused()
def profile_columns(reader: TableReader) -> dict[str, Profile]:
    """Profile each column: by its first cells if they are numbers, and otherwise by all of them."""
    counts = {name: Counter[str]() for name in reader.places}
    markers = {name: reader.formats[place].markers for name, place in reader.places.items()}
    profiles: dict[str, Profile] = {}
    rows = reader.rows()
    is_first = True
    while counts and (chunk := [cells for _, cells in islice(rows, CHUNK)]):
        columns = list(zip(*chunk, strict=True))
        for name, count in list(counts.items()):
            count.update(columns[reader.places[name]])
            if is_first or len(count) > _MOST_DISTINCT:
                found = _profile(count, markers[name])
                if found.type == FLOAT or len(count) > _MOST_DISTINCT:
                    profiles[name] = Profile(found.type, found.unit)
                    del counts[name]
        is_first = False
    return {name: profiles.get(name) or _profile(counts[name], markers[name]) for name in markers}


def are_truths(texts: Collection[str]) -> bool:
    # As truths, the grades F and N would be one value, and so would the alleles Y and y.
    words = {text.lower() for text in texts}
    are_grades = bool(words & {"t", "f"} and words & {"y", "n"}) or len(words) == 1 < len(texts)
    return bool(texts) and all(map(is_truth, texts)) and not are_grades


def _profile(cells: Counter[str], markers: Container[str]) -> Profile:
    texts = Counter[str]()
    for cell, count in cells.items():
        text = cell.strip()
        texts["" if text in markers else unicodedata.normalize("NFC", text)] += count
    filled = {text: count for text, count in texts.items() if not is_missing(text)}
    if not filled:
        return Profile(STRING, texts=texts) if len(texts.keys() - {""}) > 1 else Profile(None)

    units = {text: unit_of(text) for text in filled}
    is_uniform = len(set(units.values())) == 1
    numbers = {
        text: unit
        for text, unit in units.items()
        if unit is not None and (is_uniform or not is_word(unit))
    }
    # A few bad cells, or one word in many, do not make numbers into labels: reading names them.
    are_most_cells = 2 * sum(filled[text] for text in numbers) >= sum(filled.values())
    if are_most_cells or len(numbers) > 3 * (len(filled) - len(numbers)):
        return Profile(FLOAT, max(numbers.values(), key=bool))
    return Profile(BOOL if are_truths(texts.keys() - {""}) else STRING, texts=texts)
