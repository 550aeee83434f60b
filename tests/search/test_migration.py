"""What release 0.1.0 pickled still loads. `write.py`, beside the pickles, says what they hold."""

import pickle
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from sexpr import search
from sexpr.search.experiments import run_job

PICKLES = Path(__file__).with_name("pickles-0.1.0")


def load(name):
    return pickle.loads((PICKLES / f"{name}.pickle").read_bytes())


def test_a_regressor_predicts_and_prints_as_it_did():
    model, rows, predicted, latex = load("regressor")
    np.testing.assert_array_equal(model.predict(rows), predicted)
    assert model.latex() == latex
    assert model.program_.problem.parse(str(model.program_)) == model.front_[-1][0]
    assert model.history_.best_error[-1] == pytest.approx(model.front_[-1][1])
    assert repr(model) == "SymbolicRegressor(budget=200, functions=['sin'], random_state=0)"
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(rows), predicted)
    assert clone(model).fit(rows, rows[:, 0]).score(rows, rows[:, 0]) > 0.99


def test_a_classifier_predicts_as_it_did_and_has_probabilities_once_fitted_again():
    model, rows, predicted, latex = load("classifier")
    table = pd.DataFrame(rows, columns=["a b", "c"])
    assert set(predicted) == {1, 2}
    np.testing.assert_array_equal(model.predict(table), predicted)
    assert model.latex() == latex
    assert not hasattr(model, "predict_proba")
    assert model.fit(table, predicted).predict_proba(table).shape == (30, 2)


def test_strategies_keep_their_settings():
    for strategy, spec in load("strategies"):
        assert str(strategy) == spec
        assert strategy == search.parse_strategy(spec)


def test_results_have_every_field_and_their_cases():
    (unsolved, *_), (solved, *_) = stored = load("results")
    assert (unsolved.solved_at, solved.solved_at) == (None, solved.processed)
    for result, text, errors in stored:
        assert set(vars(result)) == {field.name for field in fields(result)}
        assert (str(result.program), result.larger) == (text, ())
        problem = result.program.problem
        assert problem.cases.column("store").tolist() == ["1", "2"]
        np.testing.assert_array_equal(problem.score(result.program).errors, errors)


def test_a_problem_keeps_its_fitness_function():
    [program] = load("fitness")
    score = program.problem.score(program)
    assert (score.error, score.solved) == (3, True)


def test_a_job_runs():
    job, record = load("job")
    assert run_job(job).cell == record.cell


def test_a_pickle_loads_before_anything_is_imported():
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer)[0][0])"
    stored = (PICKLES / "strategies.pickle").read_bytes()
    done = subprocess.run([sys.executable, "-c", script], input=stored, capture_output=True)
    assert done.stdout.strip() == b"auto", done.stderr
