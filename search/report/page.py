"""One self-contained HTML page: how it is rendered, and how it reaches the disk."""

from __future__ import annotations

import os
import secrets
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from sexpr import Error
from sexpr.extras import extra
from sexpr.syntax.diagnostics import printable

if TYPE_CHECKING:
    from ..experiments import Results
    from ..folders.saved import Saved
    from ..results.result import Result

    Subject: TypeAlias = Result | Results | Saved | str | os.PathLike[str]

_SIGNATURE = b"<!doctype html><!-- A report by sexpr-search. A later report may replace it. -->"
"""How a report starts in every release, so that it can be told from other files."""


def report_html(subject: Subject) -> str:
    """The page for a run's result, a comparison, a reproduction, or a folder that holds one."""
    with extra("report"):
        import jinja2

    from .subjects import page_for

    template = files(__package__).joinpath("page.html.jinja").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    body = environment.from_string(template).render(page=page_for(subject))
    return f"{_SIGNATURE.decode()}\n{body}\n"


def write_report(subject: Subject, path: str | os.PathLike[str]) -> Path:
    """Write the page to a new file, or over an earlier report. It appears whole or not at all."""
    path, page = Path(path), report_html(subject).encode(errors="backslashreplace")
    try:
        if os.path.lexists(path) and not _is_report(path):
            raise Error(f"{path} exists and is not an earlier report; move it, or name a new file")
        _write_whole(path, page)
    except OSError as failure:
        raise Error(f"cannot write the report to {path}: {failure.strerror}") from None
    return path


def _visible(value: object) -> object:
    """Text with its control characters spelled out. Markup, a subclass of `str`, is left alone."""
    if type(value) is not str:
        return value
    return "\n".join(map(printable, value.expandtabs().splitlines()))


def _is_report(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


def _write_whole(path: Path, data: bytes) -> None:
    draft = path.with_name(f".report-{secrets.token_hex(8)}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
