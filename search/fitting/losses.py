"""The error of one prediction, as an expression in `prediction` and `target`."""

from __future__ import annotations

import math
import reprlib

from sexpr import Error
from sexpr.syntax.forms import write
from sexpr.syntax.names import Names

from .operators import body_of, read_forms, text_of

_LOSSES = Names(
    {
        "squared": "",
        "absolute": "(abs (- prediction target))",
        "relative": "(let ((share (/ (- prediction target) target))) (* share share))",
        "huber": (
            "(let ((gap (abs (- prediction target))))"
            " (if (<= gap {0}) (* 0.5 gap gap) (* {0} (- gap (* 0.5 {0})))))"
        ),
        "quantile": ("(max (* {0} (- target prediction)) (* (- 1.0 {0}) (- prediction target)))"),
    }
)
_PARAMETERS = {"huber": (1.0, math.inf), "quantile": (0.5, 1.0)}
"""The default of each loss's parameter, and the bound that it must be under."""


def loss_expression(loss: object, is_numeric: bool, has_zeros: bool) -> str | None:
    """The expression for a loss's name, NAME=NUMBER or text; or None for the default error."""
    if loss is None:
        return None
    if not isinstance(loss, str):
        raise Error(
            "a loss is a name such as absolute, or a text such as abs(prediction - target), "
            f"not {reprlib.repr(loss)}"
        )
    if "prediction" in loss or "(" in loss:
        return _expression(loss, is_numeric)
    word, _, number = (part.strip() for part in loss.partition("="))
    template = _LOSSES.resolve(word, what="loss")
    name = _LOSSES.matches(word)[0]
    if not is_numeric:
        raise Error(f"the {name} loss is for a target of numbers, and this one has classes")
    if name == "relative" and has_zeros:
        raise Error("the relative loss needs a target that is never 0")
    if name in _PARAMETERS:
        return template.format(write(_parameter(name, number)))
    if number:
        raise Error(f"the {name} loss takes no number")
    return template or None


def _expression(text: str, is_numeric: bool) -> str:
    """A formula as a body. Text that is no formula, but one list, is taken for a body already."""
    try:
        if is_numeric:
            return body_of(text, ["prediction", "target"])
    except Error:
        if not text.lstrip().startswith("("):
            raise
    match read_forms(text, "the loss"):
        case [form]:
            return text_of(form)
    raise Error(
        f"the loss must be one expression, such as (abs (- prediction target)), not {text!r}"
    )


def _parameter(name: str, text: str) -> float:
    default, bound = _PARAMETERS[name]
    try:
        number = float(text or default)
    except ValueError:
        number = math.nan
    if not 0 < number < bound:
        under = f" and below {bound:g}" if bound < math.inf else ""
        raise Error(f"the {name} loss takes a number above 0{under}, not {text!r}")
    return number
