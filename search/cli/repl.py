"""The command `sexpr repl`."""

import sys
from contextlib import suppress

from sexpr import Error

from .options import ProblemArgument, RootOption, load_problem
from .output import err, print_error, printable


def repl(problem: ProblemArgument, root: RootOption = None) -> None:
    """Try programs and body expressions on a problem, a line at a time."""
    from .interpreter import Interpreter

    interpreter = Interpreter(load_problem(problem, root))
    interactive = sys.stdin.isatty()
    if interactive:
        with suppress(ImportError):
            import readline  # noqa: F401  (importing it gives `input` editing and history)
        err.print("Type a program or a body expression. :help lists the commands; :quit leaves.")
    prompts = (printable(f"{interpreter.problem.name}> "), "... ") if interactive else ("", "")
    while True:
        try:
            if (entry := _read_entry(*prompts)) in (":quit", ":q"):
                return
            interpreter.respond(entry)
        except EOFError:
            return
        except KeyboardInterrupt:
            err.print()
            if not interactive:
                raise
        except (Error, UnicodeDecodeError) as error:
            print_error(error)


def _read_entry(prompt: str, continuation: str) -> str:
    """Read lines up to the one that closes every bracket."""
    from sexpr.syntax.reader import token_pattern

    lines: list[str] = []
    depth = 0
    while not lines or depth > 0:
        try:
            lines.append(input(continuation if lines else prompt))
        except EOFError:
            if not lines:
                raise
            break
        for token in token_pattern().finditer(lines[-1]):
            depth += (token[0] in ("(", "[")) - (token[0] in (")", "]"))
    return "\n".join(lines).strip()
