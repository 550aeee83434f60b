"""How a table's column gives an input or an output, beyond what its type says."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from ..types import Value

ISO = "iso"
"""The format of dates that stands for all the forms of ISO 8601."""

UNITS = {
    "years": timedelta(days=365.25),
    "days": timedelta(days=1),
    "hours": timedelta(hours=1),
    "minutes": timedelta(minutes=1),
    "seconds": timedelta(seconds=1),
}


@dataclass(frozen=True)
class Dates:
    """A column of dates, each of which is read as the time since an origin."""

    format: str
    """`ISO`, or a format of `datetime.strptime`."""
    since: datetime
    unit: str


@dataclass(frozen=True)
class ColumnFormat:
    missing: Literal["refuse", "skip", "fill"] = "refuse"
    """Whether a missing cell stops the load, leaves its row out, or is read as `fill`."""
    fill: Value = None
    markers: tuple[str, ...] = ()
    """More texts that stand for a missing cell."""
    dates: Dates | None = None
