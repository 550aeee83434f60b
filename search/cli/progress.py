"""What a search shows on stderr while it works."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from sexpr.jit import object_cache
from sexpr.syntax.diagnostics import printable

from ..results.wording import number
from .app import INTERRUPTED, TERMINATED
from .extensions import loaded
from .output import command_line, err

if TYPE_CHECKING:
    from ..results.result import Progress


def announce_compiling() -> None:
    later = (
        "later runs start at once"
        if object_cache.is_writable()
        else f"to spare later runs this, set {object_cache.FOLDER_VARIABLE} to a folder that only "
        "you can write to"
    )
    err.print(f"Compiling the search for this machine; {later}.", style="dim")


@contextmanager
def live_progress() -> Iterator[Callable[[Progress], None] | None]:
    """A callback that keeps one line up to date, or None when stderr is not a terminal."""
    if not err.is_terminal:
        yield None
        return
    from rich.live import Live
    from rich.text import Text

    with Live(console=err, transient=True, auto_refresh=False, redirect_stdout=False) as live:
        yield lambda progress: live.update(Text(_line(progress), no_wrap=True), refresh=True)


@contextmanager
def resumable(folder: Path | None) -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C, and after either say how to resume."""
    from ..folders.files import MANIFEST

    caught = []

    def interrupt(number: int, _: object) -> None:
        caught.append(number)
        raise KeyboardInterrupt

    previous = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    except KeyboardInterrupt:
        if folder and (folder / MANIFEST).exists():
            files = (word for path in loaded for word in ("--load", path))
            err.print(printable(f"To continue: {command_line('resume', folder, *files)}"))
        raise typer.Exit(TERMINATED if caught else INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGTERM, previous)


def _line(progress: Progress) -> str:
    done = f"{progress.processed:,}"
    if progress.share is not None:
        done += f" ({progress.share:.0%})"
    best = f"error {number(progress.error)}, {progress.hits:,} hits, {progress.size} nodes"
    return f"{progress.seconds:.1f} s  {done} candidates  best: {best}"
