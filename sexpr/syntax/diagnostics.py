"""Errors that point into a source, and collecting the independent ones."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from types import TracebackType

from ..errors import Error
from .source import Span

MAX_DIAGNOSTICS = 50
_CONTEXT = 60  # characters of a long line shown on either side of the caret
_LONGEST_MESSAGE = 600


@dataclass(frozen=True)
class Diagnostic:
    message: str
    span: Span | None = None

    def __str__(self) -> str:
        message = self.message
        if len(message) > _LONGEST_MESSAGE:
            message = f"{message[: _LONGEST_MESSAGE // 2]}…{message[-_LONGEST_MESSAGE // 2 :]}"
        if self.span is None:
            return _visible(message)
        return f"{_visible(f'{self.span}: {message}')}\n{_excerpt(self.span)}"


class SourceError(Error):
    """One or more mistakes in a problem file, a program or a spec."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def error(message: str, span: Span | None = None) -> SourceError:
    return SourceError(Diagnostic(message, span))


def already_reported() -> SourceError:
    """An error with no message, to abandon work that depends on a mistake already collected."""
    return SourceError()


class Diagnostics:
    """Collects errors: `with diagnostics:` notes one that is raised inside it, and goes on."""

    def __init__(self) -> None:
        self.found: dict[Diagnostic, None] = {}

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: object, raised: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        if not isinstance(raised, SourceError):
            return False
        self.found.update(dict.fromkeys(raised.diagnostics))
        if len(self.found) >= MAX_DIAGNOSTICS:
            self.raise_if_any()
        return True

    def raise_if_any(self) -> None:
        """Raise all that was collected, in the order of the text."""
        if not self.found:
            return
        found = sorted((each for each in self.found if each != _GAVE_UP), key=_position)
        if len(found) >= MAX_DIAGNOSTICS:
            found[MAX_DIAGNOSTICS:] = [_GAVE_UP]
        raise SourceError(*found) from None


_GAVE_UP = Diagnostic(f"stopped after {MAX_DIAGNOSTICS} errors")


def _position(diagnostic: Diagnostic) -> tuple[str, int]:
    span = diagnostic.span
    return (span.source.name, span.start) if span else ("", 0)


def _excerpt(span: Span) -> str:
    """The span's first line, and under it carets."""
    line, start = span.source.line(span.line), span.column - 1
    before = ("…" if start > _CONTEXT else "") + line[max(0, start - _CONTEXT) : start]
    after = line[start : start + _CONTEXT] + ("…" if len(line) > start + _CONTEXT else "")
    carets = "^" * max(1, _width(after[: span.end - span.start]))
    return f"    {_visible(before + after)}\n    {' ' * _width(before)}{carets}"


def printable(text: str) -> str:
    """The text with nothing left in it that a terminal would obey, or a page could not show."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def _visible(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _width(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in _visible(text)
        if unicodedata.category(character) not in ("Mn", "Me")
    )
