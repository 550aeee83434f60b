"""A regressor and a classifier for scikit-learn, which search as `sexpr fit` does."""

# ruff: noqa: N803
# (scikit-learn calls the matrix of features X.)

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

import sexpr
from sexpr.check.types import MAX_MEMBERS
from sexpr.check.use import usable
from sexpr.export import to_latex, to_sympy
from sexpr.extras import extra
from sexpr.typed.problem import CEILING
from sexpr.types import FLOAT, STRING

from ..runs.running import run
from ..settings.spec import Between, checked
from .drafting import Draft, declarations, distinct, load_draft

with extra("sklearn"):
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data

if TYPE_CHECKING:
    from ..engine.strategy import Strategy

__all__ = ["SymbolicClassifier", "SymbolicRegressor"]

BUDGET = 100_000
"""The budget when no limit is given. A time limit would make a seeded fit unrepeatable."""

_Size = Annotated[int, Between(1, CEILING.size)]

_load = lru_cache(8)(load_draft)
"""Cross-validation fits one problem many times, and need compile it only once."""


class _Symbolic(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        *,
        strategy: Strategy | str | None = None,
        budget: int | None = None,
        seconds: float | None = None,
        max_size: int | None = None,
        functions: Sequence[str] = (),
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.strategy = strategy
        self.budget = budget
        self.seconds = seconds
        self.max_size = max_size
        self.functions = functions
        self.random_state = random_state

    def formula(self) -> str:
        """The program in ordinary notation, such as `2*pi*sqrt(x0/x1)`."""
        return self._program().infix()

    def latex(self) -> str:
        """The program's formula, for LaTeX's math mode."""
        return to_latex(self._program())

    def sympy(self) -> Any:
        """The program's formula as a sympy expression, in which a class is its index."""
        return to_sympy(self._program())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "program_")

    def _forget(self) -> None:
        """Drop the last fit, lest a failed one leave the old program with the new features."""
        for name in ("program_", "front_", "history_", "classes_"):
            if hasattr(self, name):
                delattr(self, name)

    def _program(self) -> sexpr.Program:
        """Check and give `program_`, which the user may have replaced."""
        check_is_fitted(self)
        program: object = self.program_
        if not isinstance(program, sexpr.Program):
            shown = reprlib.repr(program)
            raise sexpr.Error(f"program_ must be a program, such as front_[0][0], not {shown}")
        if (count := len(program.problem.checked.inputs)) != self.n_features_in_:
            features = f"the model has {self.n_features_in_} features"
            raise sexpr.Error(f"program_ takes {count} inputs, but {features}")
        return program

    def _problem(self, classes: Sequence[str]) -> sexpr.Problem:
        numbered = [f"x{number}" for number in range(self.n_features_in_)]
        *inputs, target = distinct([*getattr(self, "feature_names_in_", numbered), "y"])
        draft = Draft(target, inputs, dict.fromkeys([*inputs, target], FLOAT))
        if len(classes) > MAX_MEMBERS:
            raise sexpr.Error(
                f"y has {len(classes):,} classes, and the limit is {MAX_MEMBERS:,}; "
                "to predict a quantity, use SymbolicRegressor"
            )
        if classes:
            draft.types[target], draft.labels[target] = STRING, distinct(classes)
        draft.size = checked(self.max_size, _Size | None, "max_size")
        draft.functions = _builtins(self.functions)
        return _load(declarations(draft), type(self).__name__)

    def _search(self, X: NDArray[Any], y: NDArray[Any], classes: Sequence[str] = ()) -> None:
        problem = self._problem(classes)
        result = run(
            problem.with_cases((X, y)),
            self.strategy,
            budget=BUDGET if self.budget is None and self.seconds is None else self.budget,
            seconds=self.seconds,
            seed=int(check_random_state(self.random_state).randint(2**31 - 1)),
        )
        # The programs move to the problem that has no cases, so that no pickle holds the data.
        self.front_ = [
            (problem.program(program.ops, program.values), score.error)
            for program, score in result.front
        ]
        self.program_, self.history_ = self.front_[-1][0], result.history

    def _outputs(self, X: ArrayLike) -> NDArray[Any]:
        """The program's value on each row. A class is its index."""
        program = self._program()
        rows = validate_data(self, X, dtype=np.float64, order="F", reset=False)
        problem = program.problem
        columns = dict(zip(problem.checked.inputs, rows.T, strict=True))
        return problem.scorer.outputs(program.ops, program.values, columns, len(rows))[0]


class SymbolicRegressor(RegressorMixin, _Symbolic):  # type: ignore[misc]
    """Searches for the formula with the least squared error.

    It runs `strategy` (by default `auto`) for `budget` candidates or `seconds` (with neither, for
    100,000 candidates). A program has up to `max_size` nodes (by default 50): arithmetic, and any
    builtins named in `functions`, such as "sin". After `fit`, `program_` is the best, `front_`
    pairs the best of each size with its error, and `history_` is the course of the search.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._forget()
        rows, targets = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        self._search(rows, targets.astype(np.float64))
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        return self._outputs(X)


class SymbolicClassifier(ClassifierMixin, _Symbolic):  # type: ignore[misc]
    """Searches for the program of tests and formulas that names the most classes rightly.

    Its settings and attributes are those of `SymbolicRegressor`, and `classes_`. The default
    `max_size` is 15 nodes for each class, and at least 50.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._forget()
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        classes, indices = np.unique(labels, return_inverse=True)
        self._search(rows, indices, [str(label) for label in classes])
        self.classes_ = classes
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        indices = self._outputs(X)
        return np.take(self.classes_, indices)


def _builtins(functions: object) -> list[str]:
    """The builtins that the setting `functions` names, each once and as the language spells it."""
    if functions is None:
        return []
    is_one = isinstance(functions, str | bytes | Mapping)
    found = []
    for name in functions if isinstance(functions, Iterable) and not is_one else [functions]:
        if not isinstance(name, str):
            own = str(getattr(name, "__name__", ""))
            raise sexpr.Error(
                f"functions takes the names of builtins, such as "
                f"{own if own in usable() else 'sin'!r}, not {reprlib.repr(name)}; "
                "for a function of your own, write a problem with a primitive"
            )
        found.append(usable().resolve(name, what="builtin"))
    return list(dict.fromkeys(found))
