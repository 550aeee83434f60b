"""Clear errors for the slips that callers make in Python, such as a name for a problem."""

from sexpr import Error, Problem, Program


def require(value: object, kind: type | tuple[type, ...], wanted: str) -> None:
    if not isinstance(value, kind):
        raise Error(f"expected {wanted}, not {type(value).__name__}")


def require_problem(value: object) -> None:
    require(value, Problem, "a problem, as sexpr.load gives")


def require_program(value: object) -> None:
    require(value, Program, "a program, as problem.parse gives")


def require_progress(progress: object) -> None:
    if progress and not callable(progress):
        raise Error(f"progress must be a function, such as print, not {progress!r}")
