import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import sexpr
from sexpr.export.symbolic import ProtectedDivide
from sexpr.search.estimators import SymbolicClassifier, SymbolicRegressor

QUICK = {"budget": 3_000, "random_state": 0}


@pytest.mark.parametrize("kind", [SymbolicRegressor, SymbolicClassifier])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_own_checks(kind):
    check_estimator(kind(budget=10_000))
    check_dataframe_column_names_consistency(kind.__name__, kind(budget=100))


@pytest.fixture(scope="module")
def table():
    columns = ["width (m)", "y", "a|b) (c"]
    return pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (2_000, 3)), columns=columns)


@pytest.fixture(scope="module")
def area(table):
    return SymbolicRegressor(random_state=0).fit(table, table["width (m)"] * table["y"])


def test_the_formula_is_in_the_names_of_the_columns(area, table):
    width, length = table["width (m)"], table["y"]
    np.testing.assert_allclose(area.predict(table), width * length, rtol=1e-4)
    np.testing.assert_array_equal(area.program_(table), area.predict(table))
    formula = area.sympy()
    row = {symbol: table[symbol.name][0] for symbol in formula.free_symbols}
    assert float(formula.subs(row)) == pytest.approx(width[0] * length[0], rel=1e-4)
    assert "width (m)" in area.latex()
    assert area.front_[-1] == (area.program_, pytest.approx(0, abs=1e-9))


def test_a_pickle_predicts_the_same_and_holds_no_data(area, table):
    stored = pickle.dumps(area)
    np.testing.assert_array_equal(pickle.loads(stored).predict(table), area.predict(table))
    assert table.iloc[5, 0].tobytes() not in stored
    assert not area.program_.problem.has_cases


@pytest.mark.parametrize(
    "labels",
    [["y", "n", "Y"], ["x0", "if", "constant"], ["", "a b|)", "1"], [-1, 7, 10**12], [True, False]],
    ids=str,
)
def test_any_labels(labels):
    x = np.linspace(-3, 3, 60)[:, None]
    y = np.array(labels)[np.minimum(np.arange(60) // 20, len(labels) - 1)]
    model = pickle.loads(pickle.dumps(SymbolicClassifier(random_state=0).fit(x, y)))
    assert model.predict(x).dtype == y.dtype
    np.testing.assert_array_equal(model.predict(x), y)
    assert model.program_(x0=3.0) == str(labels[-1])


def test_a_grid_search_over_a_pipeline():
    iris = load_iris(as_frame=True)
    pipeline = make_pipeline(StandardScaler(), SymbolicClassifier(**QUICK))
    grid = GridSearchCV(pipeline, {"symbolicclassifier__max_size": [1, 20]}, cv=2)
    grid.set_params(estimator=pipeline.set_output(transform="pandas"))
    grid.fit(iris.data, iris.target_names[iris.target])
    model = grid.best_estimator_[-1]
    assert grid.best_score_ > 0.85
    assert 1 < model.program_.size <= 20
    assert "petal" in str(model.program_)
    assert "setosa" in model.latex()


def test_more_functions():
    x = np.linspace(-9, 9, 50)[:, None]
    model = SymbolicRegressor(functions=["sin", "exp"], max_size=2, **QUICK).fit(x, np.sin(x[:, 0]))
    assert str(model.program_) == "(sin x0)"
    model = SymbolicClassifier(functions=["sin"], max_size=7, random_state=0).fit(
        x, np.sin(x[:, 0]) > 0
    )
    assert "sin" in str(model.program_)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"max_size": 0}, "max_size"),
        ({"budget": -1}, "budget"),
        ({"strategy": "nope"}, "nope"),
        ({"max_size": 10**9}, "max_size"),
        ({"functions": [np.cos]}, "names of builtins, such as 'cos'"),
        ({"functions": np.sin}, "names of builtins"),
        ({"functions": ["sine"]}, "^[^<]*sine"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    model = SymbolicRegressor(**settings)
    with pytest.raises(sexpr.Error, match=cause):
        model.fit([[1], [2]], [1, 2])
    with pytest.raises(NotFittedError):
        model.latex()


def test_a_function_may_be_named_twice_or_be_there_already():
    x = np.linspace(-9, 9, 50)[:, None]
    model = SymbolicClassifier(functions=["sin", "SIN", "+", "<"], **QUICK).fit(x, x[:, 0] > 0)
    assert model.score(x, x[:, 0] > 0) == 1


def test_a_model_that_was_left_unusable_says_so():
    model = SymbolicRegressor(**QUICK).fit([[1, 2], [3, 4]], [1, 3])
    model.program_ = model.front_[0]
    with pytest.raises(sexpr.Error, match="program_ must be a program"):
        model.predict([[1, 2]])
    with pytest.raises(sexpr.Error, match="budget"):
        model.set_params(budget=-1).fit([[1], [3]], [1, 3])
    with pytest.raises(NotFittedError):
        model.predict([[1]])


def test_classes_may_have_the_names_of_features():
    scores = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["home", "y"])
    winners = np.where(scores["home"] > scores["y"], "home", "y")
    model = pickle.loads(pickle.dumps(SymbolicClassifier(random_state=0).fit(scores, winners)))
    np.testing.assert_array_equal(model.predict(scores), winners)
    np.testing.assert_array_equal(model.program_(scores), winners)


@pytest.fixture(scope="module")
def line():
    x = np.linspace(1, 5, 40)[:, None]
    return x, 2 * x[:, 0] + 1


def test_a_row_of_no_weight_has_no_say(line):
    x, y = line
    weights = np.where(np.arange(40) % 4, np.linspace(0.1, 3, 40), 0)
    model = SymbolicRegressor(**QUICK).fit(x, np.where(weights, y, 99), sample_weight=weights)
    np.testing.assert_allclose(model.predict(x), y)
    assert model.program_(2.0) == pytest.approx(5)


def test_weights_and_the_loss_decide_the_best_constant():
    x, y = np.zeros((5, 1)), np.array([1.0, 2, 3, 4, 90])
    weighted = SymbolicRegressor(max_size=1, **QUICK).fit(x, y, [0.5, 0.5, 0.5, 0.5, 98])
    assert weighted.predict(x)[0] == pytest.approx(88.25, abs=2)
    robust = SymbolicRegressor(max_size=1, loss="absolute", **QUICK).fit(x, y)
    assert robust.predict(x)[0] == pytest.approx(3, abs=0.5)


def test_several_targets(line):
    x, y = line
    targets = pd.DataFrame({"rise": y, "x0": 1 / x[:, 0]})
    model = pickle.loads(pickle.dumps(SymbolicRegressor(**QUICK).fit(x, targets)))
    np.testing.assert_allclose(model.predict(x), targets)
    assert "rise" in model.latex()[0]
    assert len(model.front_) == len(model.program_) == 2
    assert not model.sympy()[1].has(ProtectedDivide)


def test_a_warm_start_goes_on_from_the_last_front(line):
    x, y = line
    model = SymbolicRegressor(warm_start=True, n_jobs=1, **QUICK).fit(x, y)
    np.testing.assert_allclose(model.set_params(budget=1).fit(x, y).predict(x), y)
    with pytest.raises(ValueError, match="features"):
        model.fit(np.hstack([x, x]), y)


def test_operators_of_your_own_and_a_start(line):
    x, y = line
    own = "(primitive (rise (a Float)) Float (+ a a 1.0))"
    model = SymbolicRegressor(operators=["+ *", own], without="*", start="(rise x0)", budget=1)
    assert str(model.fit(x, y).program_) == "(rise x0)"
    module = {}
    exec(model.numpy(), module)
    np.testing.assert_allclose(module["program"](*x.T), y)


def test_probabilities_are_near_the_true_ones():
    random = np.random.default_rng(0)
    x = random.normal(size=(1_500, 2))
    chance = 1 / (1 + np.exp(-3 * (x[:, 0] - x[:, 1])))
    y = np.where(random.random(len(x)) < chance, "yes", "no")
    model = SymbolicClassifier(start="(if (< x1 x0) yes no)", max_size=6, **QUICK).fit(x, y)
    assert np.abs(model.predict_proba(x)[:, 1] - chance).mean() < 0.03
    for rule, _ in model.front_:
        model.program_ = rule
        found = model.predict_proba(x)
        np.testing.assert_array_equal(model.classes_[found.argmax(axis=1)], model.predict(x))


def test_classes_that_are_numbers_are_not_taken_for_their_places():
    rows = np.arange(60.0).reshape(-1, 1)
    classes = np.where(rows[:, 0] < 30, 2, 1)
    assert SymbolicClassifier(**QUICK).fit(rows, classes).score(rows, classes) > 0.9
