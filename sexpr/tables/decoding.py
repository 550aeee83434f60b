"""Turn a table's bytes into text, or say what kind of file it is instead."""

from pathlib import PurePath

from ..errors import Error

UTF_8 = "utf-8"

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".fods", ".numbers")
_WORKBOOK_PARTS = (b"xl/workbook", b"opendocument.spreadsheet")
_NAME_IT = (
    'save it as CSV UTF-8, or name its encoding: :encoding "{0}" in a problem, '
    "or --encoding {0} for fit"
)


def decode(data: bytes, file_name: str, encoding: str) -> str:
    if _is_workbook(data, file_name):
        raise Error(f"{file_name} is a workbook, not a CSV file; save its sheet as CSV UTF-8")
    if data.startswith((_ZIP, b"\x1f\x8b")):
        raise Error(f"{file_name} is a compressed file, not a CSV file; unpack it")
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as bad:
        row = bad.object.count(b"\n", 0, bad.start) + 1
        remedy = _NAME_IT.format("utf-16" if b"\0" in data[:4] else "cp1252")
        raise Error(f"{file_name}, row {row}, is not {encoding.upper()}; {remedy}") from None
    except (LookupError, ValueError):
        raise Error(f"{encoding!r} is not a text encoding, such as cp1252 or utf-16") from None
    if "\0" in text[:2]:
        raise Error(f"{file_name} is not {encoding.upper()}; {_NAME_IT.format('utf-16-le')}")
    return text


def _is_workbook(data: bytes, file_name: str) -> bool:
    """Whether a file holds a workbook. Some programs give plain tables a workbook's suffix."""
    has_suffix = PurePath(file_name).suffix.lower() in _WORKBOOK_SUFFIXES
    if data.startswith(_ZIP):
        return has_suffix or any(part in data for part in _WORKBOOK_PARTS)
    is_markup = data[:9].lower().startswith((b"<?xml", b"<html", b"<!doctype", b"<table"))
    return data.startswith(_OLE) or (has_suffix and is_markup)
