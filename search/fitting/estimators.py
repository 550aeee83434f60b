"""A regressor and a classifier for scikit-learn, which search as `sexpr fit` does."""

# ruff: noqa: N803
# (scikit-learn calls the matrix of features X.)

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

import sexpr
from sexpr.check.types import MAX_MEMBERS
from sexpr.export import to_latex, to_numpy, to_sympy
from sexpr.export.arrays import needless_protections
from sexpr.extras import extra
from sexpr.typed.expressions import Variable
from sexpr.typed.problem import CEILING
from sexpr.types import FLOAT, STRING

from ..runs.running import run
from ..settings.spec import Between, checked
from .drafting import Draft, declarations, distinct, load_draft
from .inputs import inputs_read_by, outputs_of
from .losses import loss_expression
from .operators import choose_operators
from .probabilities import Calibration
from .samples import Sample

with extra("sklearn"):
    from joblib import effective_n_jobs  # type: ignore[import-untyped]
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data

if TYPE_CHECKING:
    from ..engine.history import History
    from ..engine.strategy import Strategy

__all__ = ["SymbolicClassifier", "SymbolicRegressor"]

BUDGET = 100_000
"""The budget when no limit is given. A time limit would make a seeded fit unrepeatable."""

_CALIBRATING_ROWS = 2_000
_Front = list[tuple[sexpr.Program, float]]
_Size = Annotated[int, Between(1, CEILING.size)]

_load = lru_cache(8)(load_draft)
"""Cross-validation fits one problem many times, and need compile it only once."""


class _Fit(NamedTuple):
    """The outcome of the search for one target."""

    front: _Front
    history: History
    plain_divisions: dict[str, frozenset[int]]
    """For the text of each program of the front, the divisions that never needed protection."""


class _Symbolic(BaseEstimator):  # type: ignore[misc]
    _plain_divisions: Mapping[str, frozenset[int]] = {}

    def __init__(
        self,
        *,
        strategy: Strategy | str | None = None,
        budget: int | None = None,
        seconds: float | None = None,
        max_size: int | None = None,
        operators: str | Sequence[str] | None = None,
        functions: str | Sequence[str] = (),
        without: str | Sequence[str] = (),
        loss: str | None = None,
        start: str | Sequence[str] = (),
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.strategy = strategy
        self.budget = budget
        self.seconds = seconds
        self.max_size = max_size
        self.operators = operators
        self.functions = functions
        self.without = without
        self.loss = loss
        self.start = start
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state

    def formula(self) -> Any:
        """The program in ordinary notation, such as `2*pi*sqrt(x0/x1)`."""
        return self._for_each_target(sexpr.Program.infix)

    def latex(self) -> Any:
        """The program's formula, for LaTeX's math mode."""
        return self._for_each_target(lambda each: to_latex(each, plain=self._plain(each)))

    def numpy(self) -> Any:
        """The text of a module for numpy alone, whose `program` takes each feature's column."""
        return self._for_each_target(to_numpy)

    def sympy(self) -> Any:
        """The program's formula as a sympy expression, in which a class is its index."""
        return self._for_each_target(lambda each: to_sympy(each, plain=self._plain(each)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Settings that are newer than a pickle take their defaults."""
        super().__setstate__(vars(_Symbolic()) | state)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "program_")

    def _restart(self, X: ArrayLike, y: ArrayLike, **checks: bool) -> tuple[Any, Any, list[_Front]]:
        """Check the data, and give it with the fronts to go on from.

        The last fit is dropped, lest a failed one leave the old program with the new features.
        """
        earlier: list[_Front] = []
        if self.warm_start and hasattr(self, "program_"):
            earlier = self.front_ if isinstance(self.history_, list) else [self.front_]
            validate_data(self, X, dtype=np.float64, reset=False)
        for name in ("program_", "front_", "history_", "classes_"):
            if hasattr(self, name):
                delattr(self, name)
        rows, targets = validate_data(self, X, y, dtype=np.float64, **checks)
        return rows, targets, earlier

    def _keep(self, fits: list[_Fit]) -> None:
        self._plain_divisions = {k: v for fit in fits for k, v in fit.plain_divisions.items()}
        self.front_ = _one_or_all([fit.front for fit in fits])
        self.history_ = _one_or_all([fit.history for fit in fits])
        self.program_ = _one_or_all([fit.front[-1][0] for fit in fits])

    def _programs(self) -> list[sexpr.Program]:
        """Check and give the program for each target, which the user may have replaced."""
        check_is_fitted(self)
        programs = self.program_ if isinstance(self.program_, list) else [self.program_]
        for program in programs:
            if not isinstance(program, sexpr.Program):
                shown = reprlib.repr(program)
                raise sexpr.Error(f"program_ must be a program, such as front_[0][0], not {shown}")
            if (inputs := len(program.problem.checked.inputs)) != self.n_features_in_:
                features = f"the model has {self.n_features_in_} features"
                raise sexpr.Error(f"program_ takes {inputs} inputs, but {features}")
        return programs

    def _for_each_target(self, function: Callable[[sexpr.Program], Any]) -> Any:
        return _one_or_all(list(map(function, self._programs())))

    def _plain(self, program: sexpr.Program) -> frozenset[int]:
        return self._plain_divisions.get(str(program), frozenset())

    def _draft(self, sample: Sample, name: str, classes: Sequence[str]) -> Draft:
        numbered = [f"x{number}" for number in range(self.n_features_in_)]
        features = getattr(self, "feature_names_in_", numbered)
        *inputs, target, weights = names = distinct([*features, name, "sample_weight"])
        draft = Draft(target, inputs, dict.fromkeys(names, FLOAT))
        if len(classes) > MAX_MEMBERS:
            raise sexpr.Error(
                f"y has {len(classes):,} classes, and the limit is {MAX_MEMBERS:,}; "
                "to predict a quantity, use SymbolicRegressor"
            )
        if classes:
            draft.types[target], draft.labels[target] = STRING, distinct(classes)
        draft.weights = None if sample.weights is None else weights
        draft.size = checked(self.max_size, _Size | None, "max_size")
        draft.operators = choose_operators(
            not classes, self.operators, self.functions, self.without
        )
        draft.loss = loss_expression(self.loss, not classes, not sample.targets.all())
        return draft

    def _search(
        self, sample: Sample, earlier: _Front, name: str = "y", classes: Sequence[str] = ()
    ) -> _Fit:
        draft = self._draft(sample, name, classes)
        problem = _load(declarations(draft), type(self).__name__)
        targets = np.take(draft.labels[draft.target], sample.targets) if classes else sample.targets
        data = dict(zip(draft.inputs, sample.rows.T, strict=True)) | {draft.target: targets}
        if draft.weights:
            data[draft.weights] = np.asarray(sample.weights)
        result = run(
            problem.with_cases(data),
            self.strategy,
            budget=BUDGET if self.budget is None and self.seconds is None else self.budget,
            seconds=self.seconds,
            seed=int(check_random_state(self.random_state).randint(2**31 - 1)),
            start=[*_as_list(self.start), *_still_possible(earlier, problem)],
            workers=self.n_jobs and effective_n_jobs(self.n_jobs),
        )
        # The programs move to a problem with no cases, so that no pickle holds the data.
        bare = _load(declarations(replace(draft, weights=None)), type(self).__name__)
        front = [(bare.parse(str(program)), score.error) for program, score in result.front]
        plain = {}
        for program, _ in front:
            with suppress(sexpr.Error):  # a user's primitive may make it no formula
                plain[str(program)] = needless_protections(program, _columns(program, sample.rows))
        return _Fit(front, result.history, plain)

    def _rows(self, X: ArrayLike) -> Any:
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _outputs(self, X: ArrayLike) -> NDArray[Any]:
        """The value of each target's program on each row. A class is its index."""
        programs, rows = self._programs(), self._rows(X)
        found = [outputs_of(each, _columns(each, rows), len(rows))[0] for each in programs]
        return found[0] if len(found) == 1 else np.column_stack(found)


class SymbolicRegressor(RegressorMixin, _Symbolic):  # type: ignore[misc]
    """Searches for a short formula with a small `loss`, by default the squared error.

    It runs `strategy` (by default `auto`) for `budget` candidates or `seconds` (with neither, for
    100,000 candidates). A program has up to `max_size` nodes (by default 50). It is made of the
    usual operators or else `operators`, with more `functions`, such as "sin", and `without` some.

    After `fit`, `program_` is the best, `front_` pairs the best of each size with its error, and
    `history_` is the course of the search. With several targets, each is a list.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, targets, earlier = self._restart(X, y, y_numeric=True, multi_output=True)
        if hasattr(targets, "toarray"):
            raise ValueError("y is sparse; give its toarray()")
        columns = targets.astype(np.float64).reshape(len(rows), -1).T
        if earlier and len(earlier) != len(columns):
            raise ValueError(f"a warm start needs {len(earlier)} targets, as the last fit had")
        titles = getattr(y, "columns", (f"y{number}" for number in range(len(columns))))
        names = ["y"] if len(columns) == 1 else list(map(str, titles))
        fits = [
            self._search(
                Sample.of(rows, column, sample_weight), earlier[k] if earlier else [], names[k]
            )
            for k, column in enumerate(columns)
        ]
        self._keep(fits)
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        return self._outputs(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class SymbolicClassifier(ClassifierMixin, _Symbolic):  # type: ignore[misc]
    """Searches for the program of tests and formulas that names the most classes rightly.

    Its settings and attributes are those of `SymbolicRegressor`, and `classes_`. The default
    `max_size` is 25 nodes for each class, and at least 50.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, labels, earlier = self._restart(X, y)
        check_classification_targets(labels)
        classes, indices = np.unique(labels, return_inverse=True)
        sample = Sample.of(rows, indices, sample_weight)
        fit = self._search(sample, earlier[0] if earlier else [], classes=[*map(str, classes)])
        self._calibrations = _calibrations(fit, sample, len(classes))
        self.classes_ = classes
        self._keep([fit])
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        indices = self._outputs(X)
        return np.take(self.classes_, indices)

    def _can_give_probabilities(self) -> bool:
        """A model from 0.1.0 cannot, and an ensemble that holds it must go on counting votes."""
        if hasattr(self, "program_") and not hasattr(self, "_calibrations"):
            raise AttributeError("a model that 0.1.0 fitted has no probabilities; fit it again")
        return True

    @available_if(_can_give_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Each class's probability, from a row's distance to the rule's boundaries."""
        (rule,), rows = self._programs(), self._rows(X)
        if not (calibration := self._calibrations.get(str(rule))):
            raise sexpr.Error("only a program of front_ that is a formula has probabilities")
        return calibration.probabilities(rule, _columns(rule, rows), len(rows))


def _calibrations(fit: _Fit, sample: Sample, classes: int) -> dict[str, Calibration]:
    rows, truth = sample.rows[:_CALIBRATING_ROWS], sample.targets[:_CALIBRATING_ROWS]
    weights = np.ones(len(rows)) if sample.weights is None else sample.weights[: len(rows)]
    found = {}
    for rule, _ in fit.front:
        with suppress(sexpr.Error):
            columns = _columns(rule, rows)
            found[str(rule)] = Calibration.of(rule, columns, truth, weights, classes)
    return found


def _still_possible(earlier: _Front, problem: sexpr.Problem) -> list[sexpr.Program]:
    """The programs of an earlier front that use no operator or class which has since gone."""
    found = []
    for program, _ in earlier:
        with suppress(sexpr.Error):
            found.append(problem.adopt(program))
    return found


def _columns(program: sexpr.Program, rows: NDArray[Any]) -> dict[Variable, NDArray[Any]]:
    """The features that the program reads."""
    inputs = program.problem.checked.inputs
    return {inputs[k]: np.ascontiguousarray(rows[:, k]) for k in _places_read_by(program)}


@lru_cache(64)
def _places_read_by(program: sexpr.Program) -> list[int]:
    return list(map(program.problem.checked.inputs.index, inputs_read_by(program)))


def _as_list(start: Any) -> list[Any]:
    is_one = isinstance(start, str) or not isinstance(start, Iterable)
    return [] if start is None else [start] if is_one else list(start)


def _one_or_all(items: list[Any]) -> Any:
    return items[0] if len(items) == 1 else items
