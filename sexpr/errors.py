"""The exceptions that bad input raises."""

from enum import IntEnum


class Error(Exception):
    """Bad input of any kind. The message names the cause."""


class TimedOut(Error):
    """Scoring took longer than the caller allowed."""


class Cause(IntEnum):
    """Why a case ended early. Native code reports 0 for a case that did not."""

    INDEX = 1
    STEPS = 2
    MEMORY = 3
    RECURSION = 4
    ERROR = 5
    TYPE = 6
    READ_ONLY = 7
    CHARACTER = 8

    @property
    def description(self) -> str:
        return _EXPLANATIONS[self][0]

    @property
    def remedy(self) -> str:
        return _EXPLANATIONS[self][1]


_EXPLANATIONS = {
    Cause.INDEX: ("an index out of range", "guard the access with index?"),
    Cause.STEPS: ("more steps than :steps allows", "raise (limits :steps N) or use braked-while"),
    Cause.MEMORY: ("more memory than :memory allows", "raise (limits :memory N)"),
    Cause.RECURSION: (
        "recursion deeper than :calls allows",
        "raise (limits :calls N) or add a base case",
    ),
    Cause.ERROR: (
        "an error that is negative or not finite",
        "use protected primitives such as %, or (scoring :tolerance nil) for negative errors",
    ),
    Cause.TYPE: ("a value of the wrong type", "test the value with is? before as"),
    Cause.READ_ONLY: ("a write to a read-only vector", "change a copy of it"),
    Cause.CHARACTER: (
        "a string made from a number that is no character",
        "keep code points from 0 to #x10FFFF",
    ),
}


class Fault(Error):
    """Code that was run directly, outside a search, faulted."""

    def __init__(self, cause: Cause, case: int | None = None) -> None:
        super().__init__(cause, case)
        self.cause = cause
        self.case = case
        """The index of the first case that faulted, where there were several."""

    def __str__(self) -> str:
        where = "" if self.case is None else f" in case {self.case}"
        return f"fault{where}: {self.cause.description}; {self.cause.remedy}"
