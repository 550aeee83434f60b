"""The tables that declarations look into as they are loaded."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ..errors import Error
from ..syntax.diagnostics import error
from ..syntax.files import Files
from ..syntax.forms import Constant, Node, Symbol
from ..syntax.source import Span
from ..tables.decoding import UTF_8
from ..types import Type, Value


def encoding_in(options: Mapping[str, Node]) -> str:
    """The encoding that a form's options name for its table."""
    match options.get("encoding"):
        case None:
            return UTF_8
        case Constant(str(name)) | Symbol(name):
            return name
    raise error('expected the name of an encoding, such as "cp1252"', options["encoding"].span)


def column_names(
    files: Files, file: str, span: Span, excepted: list[str], encoding: str
) -> list[str]:
    with _opened(files, file, span) as data:
        from ..tables import reading as tables

        return tables.column_names(data, file, excepted, encoding)


def column_values(
    files: Files, file: str, span: Span, title: str, type_: Type, encoding: str
) -> list[Value]:
    with _opened(files, file, span) as data:
        from ..tables import reading as tables

        legacy = files.is_legacy(files.table(file, span))
        columns = tables.read_columns(data, file, {title: type_}, encoding, legacy=legacy)
    values: list[Value] = columns[title].tolist()
    return values


@contextmanager
def _opened(files: Files, file: str, span: Span) -> Iterator[bytes]:
    data = files.read(files.table(file, span))
    try:
        yield data
    except Error as failure:
        raise error(str(failure), span) from None
