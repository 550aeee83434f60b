"""Cases that the host supplies: a dict of columns, a data frame, a matrix, or a pair (X, y)."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import Error
from ..memory.columns import Column
from ..syntax.names import Names, only
from ..typed.expressions import Variable
from ..typed.problem import CheckedProblem, Limits
from .cases import Cases, complete
from .values import to_column


def from_data(checked: CheckedProblem, data: Any, limits: Limits) -> Cases:
    """Make cases from a host's data.

    An output that the data holds is taken from it, even if the file could compute it.
    """
    outputs = [output.variable for output in checked.outputs]
    if isinstance(data, tuple) and len(data) == 2 and not isinstance(data[1], tuple):
        given = split(data[0], checked.inputs) | split(data[1], outputs)
    elif has_names(data):
        given = by_name(data, checked.given, optional=outputs)
    else:
        given = split(data, checked.given)

    # Copied, so that changing the host's arrays later changes no score.
    columns = {v: to_column(column, v.declared, v.name).copy() for v, column in given.items()}
    for variable, column in columns.items():
        if column.dtype == np.float64 and (missing := np.isnan(column)).any():
            raise Error(f"{variable.name}[{missing.argmax()}] is NaN; fill it or drop its row")
    if not (count := common_length(columns)):
        raise Error("the data holds no cases")
    return complete(checked, columns, count, limits)


def has_names(data: object) -> bool:
    return (
        isinstance(data, Mapping)
        or isinstance(getattr(data, "columns", None), Iterable)
        or (isinstance(data, np.ndarray) and data.dtype.names is not None)
    )


def by_name(
    data: Any, required: Sequence[Variable], optional: Sequence[Variable] = ()
) -> dict[Variable, Any]:
    """Each variable's column, as the data holds it. Others are ignored."""
    if isinstance(data, Cases):
        if data.native is None:
            raise Error("these cases belong to a fitness function, so they have no data to run on")
        data = data.data
    keys = data.dtype.names if isinstance(data, np.ndarray) else getattr(data, "columns", data)
    return {v: data[title] for v, title in titles_for(keys, required, optional).items()}


def titles_for(
    keys: Iterable[Any], required: Sequence[Variable], optional: Sequence[Variable]
) -> dict[Variable, Any]:
    """The key that names each variable."""
    titles = Names({key.name if isinstance(key, Variable) else str(key): key for key in keys})
    declared = {variable.name for variable in (*required, *optional)}
    found = {}
    for variable in (*required, *optional):
        name = variable.name
        # A title that is another variable's exact name is not taken for this one.
        matches = [each for each in titles.matches(name) if each == name or each not in declared]
        if matches or variable in required:
            found[variable] = titles[only(matches, name, titles, None, "column")]
    return found


def common_length(columns: Mapping[Variable, Column]) -> int:
    lengths = {len(column): variable.name for variable, column in columns.items()}
    if len(lengths) > 1:
        shown = ", ".join(f"{name} has {length:,}" for length, name in lengths.items())
        raise Error(f"the columns differ in length: {shown}")
    return next(iter(lengths), 0)


def split(data: Any, variables: Sequence[Variable]) -> dict[Variable, Any]:
    if has_names(data):
        return by_name(data, variables)
    matrix = _matrix(data)
    if len(variables) == 1 and matrix.ndim == 1:
        return {variables[0]: matrix}
    if matrix.ndim != 2 or matrix.shape[1] != len(variables):
        names = ", ".join(variable.name for variable in variables) or "nothing"
        kind = type(data).__name__
        found = f"; this {kind} has shape {matrix.shape}" if matrix.ndim else f", not a {kind}"
        raise Error(f"expected named columns, or a matrix with a column for each of {names}{found}")
    return dict(zip(variables, matrix.T, strict=True))


def _matrix(data: Any) -> Column:
    if hasattr(data, "toarray"):
        raise Error("a sparse matrix cannot be read; give its toarray()")
    if np.ma.is_masked(data):
        raise Error("the matrix has masked values; fill them or drop their rows")
    try:
        return np.asarray(data) if hasattr(data, "__array__") else np.array(data, dtype=object)
    except ValueError:
        raise Error("the rows of the data differ in shape") from None
