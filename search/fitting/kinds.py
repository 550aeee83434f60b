"""Decide what one column of a table holds: numbers, truths, labels or dates."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from sexpr import Error
from sexpr.syntax.names import Names, fold
from sexpr.syntax.numerals import without_zero_fraction
from sexpr.tables.cells import is_missing
from sexpr.tables.dates import is_format, likely_formats, narrowed
from sexpr.tables.profiles import Profile, are_truths
from sexpr.tables.reading import TableReader
from sexpr.tables.sheets import CHUNK
from sexpr.typed.formats import ISO, Dates
from sexpr.types import BOOL, FLOAT, STRING, Enumeration, Type

MAX_LABELS = 30
LONGEST_LABEL = 500

_MOST_UNNAMED_CLASSES, _ROWS_OF_A_CLASS = 10, 5
_NUMBERS = {"": "numbers", "%": "percentages, so 25% is 0.25", "‰": "per mille, so 25‰ is 0.025"}
_KINDS = Names({word: word for word in ("numbers", "labels", "truths", "dates", "text")})
_MAY_BE_LABELS = {"none", "nil", "unknown", "missing", "-", "--"}

# These match a title's words, in lower case and with a space between each two.
_IDENTIFIER = re.compile(r"(?:.* )?(?:id|uid|uuid|guid|zip|zipcode|postcode|phone)|id .*")
_COUNTER = re.compile(
    r"(?:(?:row|record|case|sample|serial|subject|obs|observation) ?)?(?:n[or]|num|number|names?)"
    r"|row|record|case|sample|serial|subject|obs|observation|index|idx|key|unnamed \d+|"
)
_CODE = re.compile(r"(?:.* )?(?:class|label|category|type|code|kind|species|cluster)")


@dataclass(frozen=True)
class Numbers:
    unit: str = ""
    type = FLOAT

    def __str__(self) -> str:
        return _NUMBERS.get(self.unit, f"numbers in {self.unit}")


@dataclass(frozen=True)
class Truths:
    type = BOOL

    def __str__(self) -> str:
        return "true or false"


@dataclass(frozen=True)
class Labels:
    labels: list[str]

    @property
    def type(self) -> Type:
        return Enumeration("the labels", tuple(self.labels))

    def __str__(self) -> str:
        words = f"labels: {', '.join(repr(each) if ',' in each else each for each in self.labels)}"
        if len(set(map(fold, self.labels))) < len(self.labels):
            words += " (those that differ only in letter case are kept apart)"
        return words


@dataclass(frozen=True)
class Times:
    dates: Dates
    type = FLOAT

    def __str__(self) -> str:
        format_, since = self.dates.format, str(self.dates.since).removesuffix(" 00:00:00")
        if format_.startswith(("%H", "%I")):
            return f"times of day, in {self.dates.unit} since {self.dates.since.time()}"
        written = "" if format_ == ISO else f" ({format_})"
        return f"dates{written}, in {self.dates.unit} since {since}"


@dataclass(frozen=True)
class Unusable:
    reason: str
    is_text: bool = field(default=False, kw_only=True)
    """Whether it holds free text, of which no formula can make anything."""


Kind = Numbers | Truths | Labels | Times


class Cells:
    """One column's cells, as text."""

    def __init__(self, reader: TableReader, name: str, profile: Profile) -> None:
        self.reader, self.name, self.profile = reader, name, profile

    def __iter__(self) -> Iterator[str]:
        """Each cell that is not empty, and does not hold one of the user's markers of a gap."""
        place = self.reader.places[self.name]
        skipped = {"", *self.reader.formats[place].markers}
        texts = (cells[place].strip() for _, cells in self.reader.rows())
        return (text for text in texts if text not in skipped)

    def filled(self) -> Iterator[str]:
        return (text for text in self if not is_missing(text))


def describe_readings(read_as: Mapping[str, str]) -> Iterator[str]:
    """A sentence for each way in which columns were read."""
    alike: dict[str, list[str]] = {}
    for name, reading in read_as.items():
        alike.setdefault(reading, []).append(name)
    for reading, names in alike.items():
        yield f"Read {', '.join(names)} as {reading}."


def guess_kind(cells: Cells, is_target: bool) -> Kind | Unusable:
    """What a column holds, as far as its texts tell."""
    profile = cells.profile
    if profile.type is None:
        return Unusable("it is empty, as every cell is missing")
    may_be_dates = profile.type == STRING or "date" in _words(cells.name).split()
    if may_be_dates and not is_target and (times := _times(cells)):
        return times
    if profile.type == FLOAT:
        return Numbers(profile.unit)
    texts = profile.texts or {}
    labels = _labels(texts)
    if are_truths(labels):
        return Truths()
    filled = sum(texts[label] for label in labels)
    if 2 * filled < sum(texts.values()) and not is_target and len(labels) == filled:
        return Unusable("most of its cells are empty")
    if not 0 < len(labels) <= min(MAX_LABELS, filled - 1):
        return Unusable("its cells are neither numbers nor a few labels", is_text=True)
    if is_target and all(label.startswith("[") and label.endswith("]") for label in labels):
        return Unusable("it holds lists", is_text=True)
    if max(map(len, labels)) > LONGEST_LABEL:
        return Unusable("its texts are too long to be labels", is_text=True)
    return Labels(labels)


def reconsider_numbers(
    cells: Cells, values: NDArray[np.float64], is_target: bool
) -> Labels | Unusable | None:
    """What a column of numbers holds, if its title or values show that they are no quantities."""
    words = _words(cells.name)
    is_identifier, is_code = _IDENTIFIER.fullmatch(words), _CODE.fullmatch(words)
    if not (is_target or is_identifier or is_code or _COUNTER.fullmatch(words)):
        return None
    if cells.profile.unit or (values != np.floor(values)).any():
        return None
    kinds = np.unique(values).tolist()
    do_repeat = 1 < len(kinds) <= min(MAX_LABELS, len(values) / _ROWS_OF_A_CLASS)
    if do_repeat and (is_identifier or is_code or (is_target and _look_like_classes(kinds))):
        return _all_labels(cells.filled())
    if not is_target and (is_identifier or len(kinds) == len(values)):
        return Unusable("it is an identifier")
    return None


def stated_kind(cells: Cells, word: str, is_target: bool) -> Kind | Unusable:
    """The kind that the user names, or dates of the format that they give."""
    is_date_format = "%" in word and is_format(word)
    match "dates" if is_date_format else _KINDS.resolve(word, what="type of column"):
        case "numbers":
            return Numbers(cells.profile.unit)
        case "truths":
            return Truths()
        case "labels":
            return _all_labels(cells)
        case "text":
            return Unusable("it is text", is_text=True)
    if is_target:
        raise Error("the target cannot be a column of dates")
    if times := _since_1970(word) if is_date_format else _times(cells):
        return times
    raise Error(
        f'{cells.name} has no dates of a known form; give theirs, as in "{cells.name}=%d/%m/%Y"'
    )


def _words(title: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def _look_like_classes(numbers: list[float]) -> bool:
    """Whether these ascending numbers count from 0 or 1, or are two small ones such as -1 and 1."""
    do_count = numbers[0] in (0, 1) and numbers[-1] - numbers[0] == len(numbers) - 1
    are_small = max(map(abs, numbers)) <= _MOST_UNNAMED_CLASSES >= len(numbers)
    return are_small and (do_count or len(numbers) == 2)


def _labels(texts: Collection[str]) -> list[str]:
    """The texts that are labels. `none` and `Na` may be, and so may NA among codes such as EU."""
    found = [text for text in texts if not is_missing(text)]
    has_codes = any(re.fullmatch("[A-Z]{2}", text) for text in found)
    codes = ("Na", "NA") if has_codes else ("Na",)
    return sorted(found + [t for t in texts if t.lower() in _MAY_BE_LABELS or t in codes])


def _all_labels(cells: Iterable[str]) -> Labels:
    texts = {without_zero_fraction(unicodedata.normalize("NFC", text)) for text in set(cells)}
    labels = _labels(texts)
    if all(re.fullmatch(r"-?[0-9]{1,18}", label) for label in labels):
        labels.sort(key=int)
    return Labels(labels)


def _times(cells: Cells) -> Times | None:
    if not likely_formats([next(cells.filled(), "")]):  # spares reading rows for each text column
        return None
    formats = likely_formats(sample := list(islice(cells.filled(), CHUNK)))
    if len(formats) > 1 and len(formats := narrowed(formats, cells.filled())) > 1:
        choices = " or ".join(f'--type "{cells.name}={each}"' for each in formats)
        raise Error(
            f"{cells.reader.file_name}, column {cells.name}: dates such as {sample[0]!r} can be "
            f"read in more than one way; give {choices}"
        )
    return _since_1970(formats[0]) if formats else None


def _since_1970(format_: str) -> Times:
    """Dates in seconds from a fixed origin, which serves until their range is known."""
    return Times(Dates(format_, datetime(1970, 1, 1), "seconds"))
