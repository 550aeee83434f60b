"""Decide how each column of a table takes part in a fit, and say so."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sexpr import Error
from sexpr.syntax.forms import quote
from sexpr.syntax.names import fold
from sexpr.tables.decoding import decode
from sexpr.tables.headers import find_header
from sexpr.tables.profiles import Profile, profile_columns
from sexpr.tables.reading import TableReader, other_titles
from sexpr.types import BOOL, FLOAT, STRING

from .drafting import Draft

MAX_LABELS = 30
LONGEST_LABEL = 500

_NUMBERS = {"": "numbers", "%": "percentages, so 25% is 0.25", "‰": "per mille, so 25‰ is 0.025"}


@dataclass(frozen=True)
class InferredColumns:
    draft: Draft
    read_as: dict[str, str]
    """What each column of the draft was taken to hold, in words."""
    left_out: dict[str, str]
    """The reason for each column or row that takes no part."""

    def notices(self) -> Iterator[str]:
        alike: dict[str, list[str]] = {}
        for name, reading in self.read_as.items():
            alike.setdefault(reading, []).append(name)
        for reading, names in alike.items():
            yield f"Read {', '.join(names)} as {reading}."
        for name, reason in self.left_out.items():
            yield f"Left out {name}: {reason}."


def infer_columns(
    data: bytes, file_name: str, target: str, excluded: Sequence[str], encoding: str
) -> InferredColumns:
    text, known = decode(data, file_name, encoding), [target, *excluded]
    header = find_header(text, file_name, known)
    inputs = other_titles(header, file_name, known)
    reader = TableReader(text, file_name, header, dict.fromkeys([*inputs, target]))
    if not reader.sheet.sample:
        raise Error(f"{file_name} has no rows below its header")

    draft, read_as, left_out = Draft(target, [], {}), {}, {}
    for name, profile in profile_columns(reader).items():
        if reason := _why_unusable(profile):
            if name == target:
                raise Error(f"{file_name}, column {target}, cannot be fitted: {reason}")
            left_out[name] = reason
            continue
        assert profile.type
        draft.types[name] = profile.type
        if profile.type == STRING:
            draft.labels[name] = _labels(profile)
        if name != target:
            draft.inputs.append(name)
        read_as[name] = _reading(profile)
    if not draft.inputs:
        reasons = "".join(f"; {name}: {reason}" for name, reason in list(left_out.items())[:3])
        raise Error(f"{file_name} has no column of numbers or labels to fit {target} from{reasons}")
    if reader.units_row:
        left_out[f"row {reader.units_row}"] = "it holds units"
    left_out |= {f"row {line}": "it holds totals or averages" for line in reader.totals_rows}
    return InferredColumns(draft, read_as, left_out)


def _labels(profile: Profile) -> list[str]:
    return sorted(filter(None, profile.texts or ()))


def _why_unusable(profile: Profile) -> str | None:
    if profile.type is None:
        return "it is empty, as every cell is missing"
    if profile.type != STRING:
        return None
    texts, labels = profile.texts or {}, _labels(profile)
    empty = texts.get("", 0)
    filled = sum(texts.values()) - empty
    if empty > filled:
        return "most of its cells are empty"
    if not 0 < len(labels) <= min(MAX_LABELS, filled - 1):
        return "its cells are neither numbers nor a few labels"
    return "its texts are too long to be labels" if max(map(len, labels)) > LONGEST_LABEL else None


def _reading(profile: Profile) -> str:
    if profile.type == FLOAT:
        return _NUMBERS.get(profile.unit, f"numbers in {profile.unit}")
    if profile.type == BOOL:
        return "true or false"
    labels = _labels(profile)
    reading = f"labels: {' '.join(map(quote, labels))}"
    if len(set(map(fold, labels))) < len(labels):
        reading += " (those that differ only in letter case are kept apart)"
    return reading
