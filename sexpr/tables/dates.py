"""Read dates and times of day, and find the format that a column of them has."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..syntax.numerals import Unreadable
from ..typed.formats import ISO, UNITS, Dates

_DAYS = [
    *(f"%Y{sign}%m{sign}%d" for sign in "-/."),
    *(f"%d{sign}%m{sign}{year}" for sign in "-/." for year in ("%Y", "%y")),
    *(f"%m{sign}%d{sign}{year}" for sign in "-/" for year in ("%Y", "%y")),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y"),
]
_MONTHS = ["%Y-%m", "%Y/%m", "%m/%Y", "%b %Y", "%B %Y"]
_TIMES = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"]
_DATE_LIKE = re.compile(r"(?=.*\d\d)[\w ,./:+-]{4,40}")

_FIELDS = {
    "Y": r"[1-9]\d{3}",
    "y": r"\d\d",
    "m": "1[0-2]|0?[1-9]",
    "d": r"3[01]|[12]\d|0?[1-9]",
    "H": r"2[0-3]|[01]?\d",
    "M": r"[0-5]?\d",
    "S": r"[0-5]?\d",
}
_USUAL = {"Y": 1900, "m": 1, "d": 1, "H": 0, "M": 0, "S": 0}
"""What `strptime` takes for a field that a format lacks."""
_SIGNS = "-/.: "
_SIGNS_TO_SPACES = str.maketrans(dict.fromkeys(_SIGNS, " "))


@lru_cache(2**14)  # strptime is slow, and dates repeat
def read_date(text: str, format_: str) -> datetime:
    """The moment that a text states in this format or in ISO's. One with a zone is made UTC."""
    moment = _parsed(text, format_) or _parsed(text, ISO)
    if moment is None:
        example = "2020-01-31" if format_ == ISO else datetime(2020, 1, 31).strftime(format_)
        raise Unreadable(f"is not a date like {example}")
    return moment


def time_since(text: str, dates: Dates) -> float:
    return (read_date(text, dates.format) - dates.since) / UNITS[dates.unit]


def uniform_times(cells: Sequence[str], dates: Dates) -> NDArray[np.float64] | None:
    """All the cells' times, quickly, if each is a valid date in a format of numbers alone."""
    format_, text = dates.format, "\n".join([*cells, ""])
    if format_ == ISO or not (layout := _layout(format_)) or not layout.fullmatch(text):
        return None
    numbers = np.fromstring(text.translate(_SIGNS_TO_SPACES), np.int64, sep=" ")
    names = format_.split("%")[1:]
    if len(numbers) != len(cells) * len(names):  # a quoted cell has several lines
        return None
    found = {name[0]: numbers[k :: len(names)] for k, name in enumerate(names)}
    if "y" in found:
        found["Y"] = found["y"] + np.where(found["y"] < 69, 2000, 1900)
    year, month, day, hour, minute, second = (
        found.get(name, np.full(len(cells), usual)) for name, usual in _USUAL.items()
    )
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    moments = months + (((day - 1) * 24 + hour) * 3600 + minute * 60 + second).astype("m8[s]")
    if (moments.astype(months.dtype) != months).any():  # such as the 30th of February
        return None
    return np.asarray((moments - np.datetime64(dates.since)) / np.timedelta64(UNITS[dates.unit]))


@lru_cache(64)
def _layout(format_: str) -> re.Pattern[str] | None:
    """A pattern for lines in this format, if it has only fields of digits with signs between."""
    field = f"%[{''.join(_FIELDS)}]"
    if not re.fullmatch(f"{field}(?:[{re.escape(_SIGNS)}]+{field})*", format_):
        return None
    line = re.sub("%(.)", lambda match: f"(?:{_FIELDS[match[1]]})", re.escape(format_))
    return re.compile(f"(?:{line}\n)*", re.ASCII)


def is_format(text: str) -> bool:
    """Whether `read_date` can use this as a format."""
    with suppress(ValueError, re.error):
        example = datetime(2020, 1, 31, tzinfo=UTC).strftime(text)
        return text == ISO or ("%" in text and bool(datetime.strptime(example, text)))
    return False


def likely_formats(texts: Sequence[str]) -> list[str]:
    """The formats that fit the most texts, if that is nearly all. No two read them alike."""
    first = texts[0]
    if not _DATE_LIKE.fullmatch(first):
        return []
    timed = [*_TIMES, *(f"{day} {time}" for day in _DAYS for time in _TIMES)]
    formats = [ISO, *(timed if ":" in first else [*_DAYS, *_MONTHS])]
    readings: dict[tuple[datetime | None, ...], str] = {}
    for format_ in formats:
        if _parsed(first, format_):
            readings.setdefault(tuple(_parsed(text, format_) for text in texts), format_)
    misses = {format_: moments.count(None) for moments, format_ in readings.items()}
    fewest = min([*misses.values(), len(texts) // 10])
    return [format_ for format_, count in misses.items() if count == fewest]


def narrowed(formats: list[str], texts: Iterable[str]) -> list[str]:
    """Those of several formats that are left when texts that fit only some have ruled some out."""
    for text in texts:
        formats = [each for each in formats if _parsed(text, each)] or formats
        if len(formats) == 1:
            break
    return formats


def _parsed(text: str, format_: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = (
            datetime.fromisoformat(text) if format_ == ISO else datetime.strptime(text, format_)
        )
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    return None
