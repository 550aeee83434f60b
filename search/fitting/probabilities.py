"""Class probabilities for a rule, from how far a row is from changing the rule's answer.

A test's *margin* is positive where it holds. For `a < b` it is `b - a`, over its median size in
training; `and` takes the least margin, `or` the greatest, and `not` changes the sign. A class's
margin is that of the statement that the rule names it, so only the named class has a positive one.

    probabilities = (1 - doubt) · softmax(sharpness · margins) + doubt / classes

The two numbers are those that make the training rows most likely. For a rule of one test, this is
Platt scaling without an intercept.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sexpr.export.arrays import evaluator, parts_of
from sexpr.export.formula import Term, formulas
from sexpr.types import BOOL, FLOAT

if TYPE_CHECKING:
    from sexpr import Program
    from sexpr.memory.columns import Column
    from sexpr.typed.expressions import Variable

Floats = NDArray[np.float64]

_LEAST_MARGIN, _GREATEST_MARGIN = 1e-9, 30.0
_SHARPNESSES = 2.0 ** np.arange(-3, 5.5, 0.5)
_DOUBTS, _GREATEST_DOUBT = 12, 0.99


@dataclass(frozen=True)
class Calibration:
    """What turns one rule's margins into probabilities. It holds none of the training rows."""

    classes: int
    scales: Mapping[int, float]
    """The usual distance between the sides of each comparison, by its place in `parts_of`."""
    sharpness: float
    doubt: float

    @classmethod
    def of(
        cls,
        rule: Program,
        columns: Mapping[Variable, Column],
        truth: NDArray[np.intp],
        weights: Floats,
        classes: int,
    ) -> Calibration:
        margins = _Margins(rule, columns, len(truth), classes)
        scales = margins.usual_distances()
        found, rows = margins.of_classes(scales), np.arange(len(truth))
        # As in Laplace's rule, no class is ever ruled out, however well the rule did in training.
        doubts = np.geomspace(classes / (len(truth) + classes + 1), _GREATEST_DOUBT, _DOUBTS)
        right = np.array([_softmax(each * found)[rows, truth] for each in _SHARPNESSES])
        likelihoods = [np.log((1 - each) * right + each / classes) @ weights for each in doubts]
        doubt, sharpness = divmod(int(np.argmax(likelihoods)), len(_SHARPNESSES))
        return cls(classes, scales, float(_SHARPNESSES[sharpness]), float(doubts[doubt]))

    def probabilities(self, rule: Program, columns: Mapping[Variable, Column], rows: int) -> Floats:
        margins = _Margins(rule, columns, rows, self.classes).of_classes(self.scales)
        return (1 - self.doubt) * _softmax(self.sharpness * margins) + self.doubt / self.classes


class _Margins:
    def __init__(
        self, rule: Program, columns: Mapping[Variable, Column], rows: int, classes: int
    ) -> None:
        (self.rule,), self.value, self.shape = formulas(rule), evaluator(columns), (rows, classes)
        self.comparisons = {
            part: place
            for place, part in enumerate(parts_of([self.rule]))
            if part.type == BOOL and [each.type for each in part.operands] == [FLOAT, FLOAT]
        }

    def usual_distances(self) -> dict[int, float]:
        found = {}
        for term, place in self.comparisons.items():
            distances = np.atleast_1d(self._distance(term))
            distances = distances[np.isfinite(distances) & (distances > 0)]
            found[place] = float(np.median(distances)) if len(distances) else 1.0
        return found

    def of_classes(self, scales: Mapping[int, float]) -> Floats:
        def margin(term: Term) -> Any:
            """A column for a test, and a column for each class for a term that gives a class."""
            match getattr(term.operator, "name", term.operator):
                case "not":
                    return -margin(*term.operands)
                case "and":
                    return np.minimum(*map(margin, term.operands))
                case "or":
                    return np.maximum(*map(margin, term.operands))
                case "if":
                    test, yes, no = map(margin, term.operands)
                    return np.maximum(np.minimum(test, yes), np.minimum(-test, no))
            value = np.reshape(self.value(term), (-1, 1))
            size: Any = _GREATEST_MARGIN
            if term in self.comparisons:
                distance = (
                    np.reshape(self._distance(term), (-1, 1)) / scales[self.comparisons[term]]
                )
                size = np.clip(np.nan_to_num(distance), _LEAST_MARGIN, _GREATEST_MARGIN)
            holds = value if term.type == BOOL else value == np.arange(self.shape[1])
            return np.where(holds, size, -size)

        with np.errstate(all="ignore"):
            return np.broadcast_to(margin(self.rule), self.shape)

    @np.errstate(all="ignore")
    def _distance(self, comparison: Term) -> Any:
        left, right = map(self.value, comparison.operands)
        return np.abs(left - right)


def _softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))
