"""The command `sexpr new`."""

import os
from enum import StrEnum, auto
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from sexpr import Error

from .output import command_line, print_fields


class Kind(StrEnum):
    BOOLEAN = auto()
    REGRESSION = auto()
    CONTROLLER = auto()
    EXAMPLES = auto()


def new(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The .sexp file to make.")],
    kind: Annotated[Kind, typer.Option(help="The kind of problem to start from.")] = Kind.BOOLEAN,
) -> None:
    """Write a small working problem, ready to edit."""
    from importlib.resources import files

    path = file if file.suffix else Path(f"{file}.sexp")
    starter = files(f"{__package__}.starters").joinpath(f"{kind}.sexp")
    write_new(path, starter.read_text(encoding="utf-8"))
    print_fields([("wrote", str(path)), ("next", command_line("run", path))])


def write_beside_others(stem: str, suffix: str, text: str) -> Path:
    """Write to the first of STEM, STEM-2, … that is free, unless one holds this text already."""
    for attempt in count(1):
        path = Path(f"{stem}{f'-{attempt}' if attempt > 1 else ''}{suffix}")
        if holds(path, text):
            break
        if not os.path.lexists(path):
            write_new(path, text)
            break
    return path


def holds(path: Path, text: str) -> bool:
    return path.is_file() and path.read_bytes() == text.encode()


def write_new(path: Path, text: str) -> None:
    try:
        with path.open("x", encoding="utf-8", newline="") as file:
            file.write(text)
    except FileExistsError:
        raise Error(f"{path} already exists; choose another name, or delete it") from None
