"""Recognise the rows of a table that only sum up or average other rows.

A row is left out on two signs together: a word such as Total, and numbers that add up. Either sign
alone could be a true case, so in the last row it stops the load, and the user decides.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import Error
from ..syntax.numerals import Mark, Unreadable, numeral, uniform_numbers
from .sheets import CHUNK, Row

_TOTAL = r"(?:sub-?)?tota+l(?:s|e|es|t)?"
_MEAN = r"averages?|avg|means?|mittelwert|durchschnitt|moyenne"
_SUM = r"sums?|summe|somme|suma|soma|gesamt\w*|insgesamt|razem|итого|всего|σ|合计|合計|总计|합계"
_WORD = re.compile(rf"\b(?:{_TOTAL}|{_MEAN}|{_SUM}|all|overall)\b", re.IGNORECASE)
_LABEL = re.compile(rf"(?:.{{1,30}} )?(?:{_TOTAL}|{_MEAN}|{_SUM})\b.{{0,30}}|(?:over)?all:?")
_FOOTER = 5
"""Among this many last rows any label counts. Above them, it must have the word total."""
_ONLY_TOTAL = re.compile(rf"(?:grand )?{_TOTAL}\s*:?")

Numbers = NDArray[np.float64]


class _Label(NamedTuple):
    """A word such as total, in lower case, and the place of the column that holds it."""

    place: int
    text: str


class _Labelled(NamedTuple):
    """A row with a label."""

    above: int
    """How many rows come before this one."""
    line: int
    cells: list[str]
    label: _Label


def summary_words(text: str, header_line: int) -> set[str]:
    """The words below a header that may label totals. Most tables have none, and are read once."""
    start = 0
    for line_end in islice(re.finditer("\r\n?|\n", text), header_line):
        start = line_end.end()
    last_lines = text[max(start, len(text) - 20_000) :].rstrip(",;\t \r\n").splitlines()[-_FOOTER:]
    words = {word.lower() for line in last_lines for word in _WORD.findall(line)}
    has_total = any(text.find(ending, start) >= 0 for ending in ("otal", "OTAL"))
    return words | {"total"} if has_total else words


@np.errstate(all="ignore")
def labelled_totals(
    rows: Callable[[], Iterator[Row]],
    words: set[str],
    mark: Mark,
    declared: Container[int],
    file_name: str,
) -> list[int]:
    """The numbers of the rows that one of the words calls totals or averages, and that are.

    `declared` are the places of the columns in which any word is an ordinary value.
    """
    labelled, count = _labelled_rows(rows(), words)
    if not labelled:
        return []
    numbers = number_matrix(rows(), mark)
    # Each row adds its numbers to the columns' sums, and ones to their counts.
    terms = np.stack([np.nan_to_num(numbers), np.isfinite(numbers)], axis=1)
    running = np.concatenate([np.zeros_like(terms[:1]), terms.cumsum(axis=0)])
    left_out, start = np.zeros_like(running[0]), 0
    passed: dict[int, _Label] = {}
    failed: set[_Label] = set()
    for index, line, cells, label in labelled:
        if label in failed:
            continue
        group, above = running[index] - running[start], running[index] - left_out
        spans = [group, above] if index else [running[-1] - running[1]]
        least = 1 if passed else 2
        if any(_summarises(cells, label.text, span, least, mark) for span in spans):
            passed[line], start = label, index + 1
            left_out += terms[index]
        else:
            failed.add(label)

    index, line, cells, label = labelled[-1]
    place, text = label
    is_lone_last = 2 <= index == count - 1 and sum(row.label == label for row in labelled) == 1
    if is_lone_last and place not in declared and label in failed and _ONLY_TOTAL.fullmatch(text):
        found = f"is called {cells[place].strip()!r}, but its numbers are not the columns' sums"
        raise refusal(file_name, line, found)
    return [line for line, label in passed.items() if label not in failed]


@np.errstate(all="ignore")
def chance_of_sums(cells: Sequence[str], columns: Sequence[Numbers], mark: Mark) -> float:
    """Roughly how likely a true case is to match the sums of these columns as well as it does."""
    sums, chances, others = [], [], 0
    for cell, column in zip(cells, columns, strict=True):
        column = column[np.isfinite(column)]
        if (shown := _shown(cell, mark)) is None or (terms := int(np.count_nonzero(column))) < 3:
            continue
        value, step = shown
        slack = min(_slack(value, step, terms), abs(value) / 200)
        is_doubling = abs(2 * column[-1] - value) <= 2 * slack  # 1, 2, 4, 8 is its own sum
        if value and abs(column.sum() - value) <= slack and not is_doubling:
            chance = min(1.0, 2 * slack / np.ptp(np.append(column, value)))
            stands_out = abs(value) > np.abs(column).max()
            chances.append(min(chance, 1 / terms**3) if stands_out else chance)
            sums.append(column[-CHUNK:] / np.abs(column).max())
        elif abs(column.mean() - value) > step / 2:
            others += 1
    if not sums:
        return 1.0
    # A column that is a multiple of another adds up whenever that one does.
    shortest = min(map(len, sums))
    independent = np.linalg.matrix_rank(np.stack([each[-shortest:] for each in sums]))
    chance = math.prod(sorted(chances)[:independent])
    return chance if len(sums) > others else math.sqrt(chance)


def refusal(file_name: str, line: int, found: str) -> Error:
    return Error(
        f"{file_name}, row {line}, looks like a row of totals: it {found}; "
        "delete it or, if it is a case, move it higher up"
    )


def number_matrix(rows: Iterator[Row], mark: Mark) -> Numbers:
    """Every cell as a number, with NaN for those that are none."""
    pieces = []
    while chunk := [cells for _, cells in islice(rows, CHUNK)]:
        pieces.append(np.transpose([_numbers(cells, mark) for cells in zip(*chunk, strict=True)]))
    return np.concatenate(pieces)


def _labelled_rows(rows: Iterator[Row], words: set[str]) -> tuple[list[_Labelled], int]:
    """The rows with a label such as Total that is not an ordinary value, and the count of all."""
    mentions = re.compile("|".join(map(re.escape, words))).search
    found, count = [], 0
    for count, (line, cells) in enumerate(rows, 1):
        if mentions("\n".join(cells).lower()):
            for place, cell in enumerate(cells):
                if _LABEL.fullmatch(text := cell.strip().lower()):
                    found.append(_Labelled(count - 1, line, cells, _Label(place, text)))
                    break
    counts = Counter(row.label for row in found)
    ordinary = {
        row.label
        for row in found
        if 2 * counts[row.label] > count
        or ("total" not in row.label.text and row.above < count - _FOOTER)
    }
    return [row for row in found if row.label not in ordinary], count


def _numbers(cells: Sequence[str], mark: Mark) -> Numbers:
    if (column := uniform_numbers(cells, float, mark)[0]) is not None:
        return column
    shown = {cell: _shown(cell, mark) or (math.nan,) for cell in set(cells)}
    return np.array([shown[cell][0] for cell in cells])


def _summarises(cells: Sequence[str], label: str, span: Numbers, least: int, mark: Mark) -> bool:
    """Whether the cells are the totals or the means of rows with these sums and counts."""
    sums = means = numbers = 0
    for cell, total, count in zip(cells, *span, strict=True):
        if count >= least and (shown := _shown(cell, mark)):
            value, step = shown
            numbers += 1
            if value and abs(total - value) <= _slack(value, step, count):
                sums += 1
            elif abs(total / count - value) <= max(step / 2, 1e-9 * abs(value)) * 1.001:
                means += 1
    if re.search(_MEAN, label):
        return 0 < means == numbers
    return sums > 0 and 2 * (sums + means) > numbers


def _shown(cell: str, mark: Mark) -> tuple[float, float] | None:
    """The cell's number, and the worth of its last digit."""
    if found := numeral(cell):
        with suppress(Unreadable):
            literal = found.literal(mark)
            if math.isfinite(value := float(literal)):
                return value, float(f"1e{Decimal(literal).as_tuple().exponent}")
    return None


def _slack(total: float, step: float, terms: float) -> float:
    """How far a total may be from the sum of its terms, when all were rounded for show."""
    return max(step / 2, min(step * math.sqrt(terms), abs(total) / 500), 1e-9 * abs(total))
