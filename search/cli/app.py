"""The table of commands, and what turns their failures into messages and exit codes."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from sexpr import Error

from .extensions import loaded
from .output import print_error

COMMANDS = {
    "list": "listing:list_problems",
    "new": "new:new",
    "check": "check:check",
    "eval": "evaluate:evaluate",
    "export": "export:export",
    "repl": "repl:repl",
    "fit": "fit:fit",
    "predict": "predict:predict",
    "run": "run:run",
    "resume": "resume:resume",
    "report": "report:report",
    "simplify": "simplify:simplify",
    "compare": "compare:compare",
    "reproduce": "reproduce:reproduce",
    "analyze": "analyze:analyze",
}
"""Each command's module and function. Only the one that is asked for is imported."""

BAD_INPUT = 2
INTERRUPTED = 130
TERMINATED = 143


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    arguments = sys.argv[1:] if arguments is None else arguments
    _prepare_streams()
    try:
        _application(arguments[0] if arguments else "")(arguments or ["--help"], prog_name="sexpr")
    except Exception as error:
        print_error(_message(error))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    sys.exit(BAD_INPUT)


def _message(error: Exception) -> object:
    """What to tell the user of a failure. One that is a fault of ours is raised again."""
    if loaded:
        from ..extensions.functions import explanation

        if text := explanation(error):
            return text
    match error:
        case Error():
            return "\n".join([str(error), *getattr(error, "__notes__", ())])
        case OSError():
            return f"{error.filename}: {error.strerror}" if error.filename else error
        case MemoryError():
            return "there is not enough memory for this"
    raise error


def _prepare_streams() -> None:
    """Let any text be printed. Windows would give a pipe or a file its legacy code page."""
    if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _application(wanted: str) -> typer.Typer:
    application = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    application.callback()(_sexpr)
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        module, function = COMMANDS[name].split(":")
        command = getattr(import_module(f".{module}", __package__), function)
        if isinstance(command, typer.Typer):
            application.add_typer(command, name=name)
        else:
            summary = (command.__doc__ or "").partition("\n")[0]
            # A program such as -1.5 is not an option.
            settings = {"ignore_unknown_options": "program" in command.__annotations__}
            application.command(name, short_help=summary, context_settings=settings)(command)
    return application


def _show_version(asked: bool) -> None:
    if asked:
        from ..parallel.release import versions

        print("sexpr-search", versions().get("sexpr-search", "(not installed)"))
        raise typer.Exit


def _sexpr(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Discover programs. State a problem in a .sexp file, or try: sexpr run mux6"""
