"""The command `sexpr report`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from .output import out, printable


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What --out named.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Where to write.  [default: DIR/report.html]"
        ),
    ] = None,
) -> None:
    """Write one HTML page of figures for a saved run or experiment."""
    from ..report import write_report

    out.print(printable(str(write_report(folder, output or folder / "report.html"))))
