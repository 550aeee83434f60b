"""Tables as terminal text, Markdown and CSV. Whatever a name holds, it stays text in each."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from sexpr.syntax.diagnostics import printable
from sexpr.tables.writing import defused

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$@#]|:(?=\S*[/:])|(?<=www)\.", re.IGNORECASE)


class Sheet(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int
    """How many columns name the row; the rest are figures."""


def format_number(value: float) -> str:
    magnitude = abs(value)
    if 1_000 <= magnitude < 1e12:
        return f"{value:,.0f}"
    return f"{value:.1f}" if 1 <= magnitude < 1_000 else f"{value:.2g}"


def as_text(sheet: Sheet, width: int | None = None) -> str:
    """The sheet in aligned columns. Those past `width` go below, with the labels repeated."""
    columns = [
        _aligned(cells, left=number < sheet.labels)
        for number, cells in enumerate(zip(sheet.header, *sheet.rows, strict=True))
    ]
    labels, figures = columns[: sheet.labels], columns[sheet.labels :]
    blocks: list[list[list[str]]] = []
    for column in figures:
        if not blocks or (width and cell_len(_lines([*blocks[-1], column])[0]) > width):
            blocks.append(list(labels))
        blocks[-1].append(column)
    texts = ("\n".join(map(str.rstrip, _lines(block))) for block in blocks)
    return f"{printable(sheet.title)}\n" + "\n\n".join(texts)


def as_markdown(sheet: Sheet) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = ["---"] * sheet.labels + ["--:"] * (len(sheet.header) - sheet.labels)
    header, *rows = (line(map(_escape_markdown, row)) for row in (sheet.header, *sheet.rows))
    return "\n".join([f"### {_escape_markdown(sheet.title)}", "", header, line(rule), *rows])


def as_csv(rows: Sequence[Mapping[str, object]]) -> str:
    """The rows as CSV, with a column for every key of any row."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writerow({key: _defuse_formula(key) for key in writer.fieldnames})
    writer.writerows({key: _defuse_formula(value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def _aligned(cells: Iterable[str], left: bool) -> list[str]:
    """A column's title, a rule and its cells, all of one width."""
    title, *rest = shown = [printable(cell) for cell in cells]
    width = max(map(cell_len, shown))
    padded = ((cell, " " * (width - cell_len(cell))) for cell in (title, "-" * width, *rest))
    return [cell + padding if left else padding + cell for cell, padding in padded]


def _lines(columns: Iterable[Sequence[str]]) -> list[str]:
    return ["  ".join(cells) for cells in zip(*columns, strict=True)]


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(text))


def _defuse_formula(value: object) -> object:
    return defused(value) if isinstance(value, str) else value
