"""The options of an `input` or an `output`, which say how tables give it."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from ..declare import declarations as d
from ..syntax.diagnostics import error
from ..syntax.forms import Form, Node, label
from ..syntax.names import Names
from ..syntax.numerals import Unreadable
from ..tables.dates import is_format, read_date
from ..typed.expressions import Variable
from ..typed.formats import ISO, UNITS, ColumnFormat, Dates
from ..types import FLOAT, NEVER
from .constants import Constants

_MISSING: Names[Literal["refuse", "skip"]] = Names({"refuse": "refuse", "skip": "skip"})
_UNITS = Names({unit: unit for unit in UNITS})


def check_formats(declarations: d.Declarations, constants: Constants) -> dict[str, ColumnFormat]:
    """The format of each input and output that has options, by its name."""
    scope, formats = constants.scope, {}
    inputs = zip(scope.inputs, (each.options for each in declarations.all(d.Input)), strict=True)
    outputs = ((variable, each.options) for variable, each in scope.outputs.items())
    for variable, options in (*inputs, *outputs):
        with constants.diagnostics:
            if options and variable.type != NEVER:
                formats[variable.name] = _format(variable, options, constants)
    return formats


def _format(variable: Variable, options: Mapping[str, Node], constants: Constants) -> ColumnFormat:
    markers, dates = _markers(options.get("markers")), _dates(variable, options)
    missing, fill = options.get("missing"), options.get("fill")
    if missing and fill:
        raise error("give :missing or :fill, not both", fill.span)
    if fill:
        return ColumnFormat("fill", constants.datum(fill, variable.declared), markers, dates)
    rule = _MISSING.resolve(label(missing), missing.span, "rule") if missing else "refuse"
    return ColumnFormat(rule, None, markers, dates)


def _markers(node: Node | None) -> tuple[str, ...]:
    if node is None:
        return ()
    if not isinstance(node, Form):
        raise error('expected a list of texts, such as ("-999" "pending")', node.span)
    return tuple(label(item).strip() for item in node.items)


def _dates(variable: Variable, options: Mapping[str, Node]) -> Dates | None:
    date, since, unit = map(options.get, ("date", "since", "unit"))
    if not date:
        if stray := since or unit:
            raise error("only a column with a :date has this option", stray.span)
        return None
    if variable.type != FLOAT:
        raise error(f"dates are read as Floats, but `{variable.name}` is not one", date.span)
    if not is_format(label(date)):
        raise error('expected iso, or a format such as "%d/%m/%Y"', date.span)
    origin = datetime(1970, 1, 1)
    if since:
        try:
            origin = read_date(label(since), ISO)
        except Unreadable:
            raise error('expected a date such as "2020-01-31"', since.span) from None
    unit_name = _UNITS.resolve(label(unit), unit.span, "unit") if unit else "days"
    return Dates(label(date), origin, unit_name)
