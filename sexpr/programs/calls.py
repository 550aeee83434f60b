"""Call a program from Python, on single values or on columns."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import compress
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..cases.data import common_length, has_names, split
from ..cases.values import is_column, labelled, labelled_column, to_column, to_value
from ..errors import Error
from ..memory.columns import as_column
from ..syntax.names import Names
from ..typed.expressions import Variable
from ..typed.problem import CheckedProblem
from ..types import BOOL, FLOAT, INT, Type

if TYPE_CHECKING:
    from ..native.scorer import Scorer

_PLAIN: dict[Type, set[type]] = {
    BOOL: {bool, np.bool_, int, np.int64},
    INT: {int, np.int64, np.int32},
    FLOAT: {float, int, np.float64, np.float32, np.int64},
}
"""The Python types that native code takes as they are."""

_TRUTHS = frozenset([0, 1])


class Caller:
    def __init__(
        self, checked: CheckedProblem, scorer: Scorer, ops: NDArray[Any], values: NDArray[Any]
    ) -> None:
        self.inputs = checked.inputs
        self.by_name = Names({variable.name: variable for variable in self.inputs})
        self.results = checked.vocabulary.result_types
        self.has_hosts = bool(checked.hosts)
        self.scorer = scorer
        self.code = ops, values
        self.pick = _picker(list(self.by_name))
        self.shortcuts: dict[tuple[type, ...], Callable[..., Any]] = {}
        """The function for each tuple of argument types that needs no conversion.

        Such a call is retried if it fails, so there are none where hosts could see that.
        """

    @cached_property
    def run(self) -> Callable[..., Any]:
        native: Callable[..., Any] = self.scorer.caller(*self.code)
        results = self.results
        if not any(type_.has_labels for type_ in results):
            return native
        if len(results) == 1:
            return lambda *inputs: labelled(native(*inputs), results[0])
        return lambda *inputs: tuple(map(labelled, native(*inputs), results))

    def call(self, arguments: Sequence[Any], named: Mapping[str, Any]) -> Any:
        given = self.bind(arguments, named)
        columns = {
            variable: to_column(argument, variable.declared, variable.name)
            for variable, argument in given.items()
            if is_column(argument, variable.declared)
        }
        singles = {v: to_value(given[v], v.declared, v.name) for v in given if v not in columns}
        if not columns:
            if not self.has_hosts and all(map(_is_plain, given, given.values())):
                self.shortcuts[tuple(map(type, given.values()))] = self._shortcut(given)
            return self.run(*singles.values())
        count = common_length(columns)
        for variable, value in singles.items():
            columns[variable] = np.repeat(as_column([value], variable.type), count)
        outputs = self.scorer.outputs(*self.code, columns, count)
        results = tuple(map(labelled_column, outputs, self.results))
        return results if len(results) > 1 else results[0]

    def _shortcut(self, given: Mapping[Variable, Any]) -> Callable[..., Any]:
        """The quick way to call with arguments of these types.

        Native code takes any number for a truth, so those must be seen to be 0 or 1.
        """
        run, truths = self.run, [variable.type == BOOL for variable in given]
        if all(isinstance(each, bool | np.bool_) for each in compress(given.values(), truths)):
            return run

        def checked(*inputs: Any) -> Any:
            if _TRUTHS.issuperset(compress(inputs, truths)):
                return run(*inputs)
            return self.call(inputs, {})

        return checked

    def _is_table(self, argument: object) -> bool:
        """Whether a lone argument holds every input. A matrix does so only if all are scalars."""
        are_scalars = all(variable.type in _PLAIN for variable in self.inputs)
        return has_names(argument) or (are_scalars and getattr(argument, "ndim", 0) == 2)

    def bind(self, arguments: Sequence[Any], named: Mapping[str, Any]) -> dict[Variable, Any]:
        """Each input's argument, in declared order."""
        if len(arguments) == 1 and not named and self._is_table(arguments[0]):
            return split(arguments[0], self.inputs)
        if len(arguments) > len(self.inputs):
            names = " ".join(variable.name for variable in self.inputs)
            raise Error(f"{len(arguments)} arguments were given for the inputs ({names})")
        given = dict(zip(self.inputs, arguments, strict=False))
        for name, argument in named.items():
            variable = self.by_name.resolve(name, what="input")
            if variable in given:
                raise Error(f"the input {variable.name} was given twice")
            given[variable] = argument
        if missing := [variable.name for variable in self.inputs if variable not in given]:
            message = f"no value was given for {', '.join(missing)}"
            if len(arguments) == 1 and not named and not np.isscalar(arguments[0]):
                message += (
                    f", as the {type(arguments[0]).__name__} was taken for {self.inputs[0].name}; "
                    "give a value or a column for each input, or one dict, data frame or 2-D array"
                )
            raise Error(message)
        return {variable: given[variable] for variable in self.inputs}


def _picker(names: list[str]) -> Callable[[Mapping[str, Any]], Sequence[Any]]:
    """A function from keyword arguments to their values in order, even if there is only one."""
    return itemgetter(*names) if len(names) > 1 else lambda named: [named[name] for name in names]


def _is_plain(variable: Variable, argument: object) -> bool:
    return type(argument) in _PLAIN.get(variable.type, ()) and not variable.declared.has_labels
