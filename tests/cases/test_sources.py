import math

import numpy as np
import pandas as pd
import pytest

import sexpr
from sexpr.cases.sources import permutation

SQUARES = "(input x Int) (output y Int (* x x)) (use Int + *)"
LINE = "(input x Float) (output y Float) (use Float + *)"


def columns(cases):
    return {name: column.tolist() for name, column in cases.data.items()}


def test_every_counts_in_binary():
    problem = sexpr.loads("(input a b Bool) (output y Bool (and a b)) (cases (every))")
    assert columns(problem.cases) == {"a": [0, 1, 0, 1], "b": [0, 0, 1, 1], "y": [0, 0, 0, 1]}


def test_a_seed_gives_these_cases_in_every_release():
    problem = sexpr.loads("""
        (input x Float) (input n Int) (input b Bool) (output y Float x)
        (cases (sample 4 :seed 7 (x (uniform -1.0 1.0)) (n (uniform 0 99))))""")
    assert problem.cases.column("x").tolist()[:2] == [-0.7497815467669451, 0.35094504043735064]
    assert problem.cases.column("n").tolist() == [59, 74, 52, 32]
    assert problem.cases.column("b").tolist() == [False, True, False, True]
    assert permutation(8, seed=1).tolist() == [4, 3, 7, 0, 1, 5, 6, 2]


def test_names_that_share_a_draw_are_independent_and_later_draws_see_them():
    cases = sexpr.loads("""
        (input a b c Float) (output y Float c)
        (cases (sample 2000 :seed 1 (a b (normal 0.0 1.0)) (c (+ a (float case-index)))))""").cases
    a, b, c = map(cases.column, "abc")
    assert abs(np.corrcoef(a, b)[0, 1]) < 0.1
    assert (c == a + np.arange(2000)).all()


def test_parts_of_one_shuffle_split_a_table(tmp_path):
    (tmp_path / "t.csv").write_text("X\n" + "".join(f"{k}\n" for k in range(11)))
    problem = sexpr.loads(
        f"""{SQUARES} (cases (csv "t.csv" :shuffle 3 :part (0.0 0.7)) (rows (50)))
                      (holdout (csv "t.csv" :shuffle 3 :part (0.7 1.0)))""",
        root=tmp_path,
    )
    trained, held = problem.cases.column("x").tolist(), problem.holdout.column("x").tolist()
    assert sorted(trained + held) == [*range(11), 50]
    assert len(held) == 3
    assert trained != sorted(trained)


def test_a_holdout_has_its_own_limits():
    problem = sexpr.loads("""
        (input n Int) (output y Int n) (limits :steps 10)
        (primitive (count) Int (sum (k 0 n) 1))
        (cases (rows (50))) (holdout (rows (50)) (limits :steps 100))""")
    assert problem.score("count").cause == sexpr.Cause.STEPS
    assert problem.score("count", problem.holdout).solved


def test_weights_worst_and_mean():
    problem = sexpr.loads(f"""{SQUARES} (cases (rows (1) (2) (3)))
        (error (abs (- (program) y))) (scoring :weight x :worst (* 10 x) :total mean)""")
    score = problem.score("x")
    assert score.errors.tolist() == [0, 2, 6]
    assert score.error == pytest.approx((2 * 2 + 3 * 6) / 3)
    assert problem.cases.total_worst == pytest.approx((10 + 40 + 90) / 3)
    part = problem.cases.take([2, 0])
    assert (problem.score("x", part).error, part.total_worst) == (9, 50)


@pytest.mark.parametrize(
    ("scoring", "error"), [("", math.inf), (":worst 7", 7), (":worst 7 :fault 3", 3)]
)
def test_a_faulted_case_costs_fault_or_else_worst_or_else_infinity(scoring, error):
    problem = sexpr.loads(f"""(input x Int) (primitive (pick) Int (ref [0] x)) (main Int)
        (cases (rows (0) (5))) (error (program)) (scoring {scoring})""")
    score = problem.score("pick")
    assert (score.error, score.hits, score.faults) == (error, 1, 1)


@pytest.mark.parametrize(("targets", "margin"), [([0, 1000], 1e-3), ([-50, -50], 5e-5)])
def test_a_float_hit_is_within_a_millionth_of_the_spread_or_else_the_size(targets, margin):
    x = np.add(targets, [0.9 * margin, 1.1 * margin])
    assert sexpr.loads(LINE).with_cases({"x": x, "y": targets}).score("x").hits == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(scoring :weight (- x 2))", ":weight must be 0 or more, but is -1.0 in case 0"),
        ("(scoring :weight 0)", "every case has a :weight of 0"),
        ("(scoring :worst (- 1 x))", ":worst must be 0 or more, but is -1.0 in case 1"),
        ("(scoring :weight (ref [1 1] x))", "computing :weight: fault in case 1: an index"),
        (
            "(output z Float (log (- 2.0 (float x)))) (literals 1.0)",
            "z must be finite, but is -inf in case 1",
        ),
        ("(holdout (rows (1) :part (0.0 0.1)))", "leaves no cases"),
        ("(holdout (sample 3 (x (ref [1] case-index))))", "drawing x: fault in case 1"),
    ],
)
def test_invalid_cases_are_load_errors_that_point_at_their_form(text, message):
    with pytest.raises(sexpr.Error) as raised:
        sexpr.loads(f"{SQUARES} (cases (rows (1) (2)))\n{text}")
    assert str(raised.value).startswith("<problem>:2:")
    assert message in str(raised.value)


@pytest.mark.parametrize(
    "data",
    [
        {"x": [1, 2], "y": (3, 4), "other": "ignored"},
        pd.DataFrame({"Y": [3, 4], "X": np.float32([1, 2])}, index=[9, 5]),
        np.array([[1, 3], [2, 4]]),
        [[1, 3], [2, 4]],
        ((1, 3), (2, 4)),
        (np.array([[1.0], [2.0]]), np.array([3, 4])),
        np.array([(1, 3), (2, 4)], [("x", float), ("y", int)]),
    ],
)
def test_cases_from_the_host(data):
    assert columns(sexpr.loads(LINE).make_cases(data)) == {"x": [1, 2], "y": [3, 4]}


def test_the_hosts_arrays_are_copied_and_ours_are_read_only():
    x = np.array([1.0, 2.0])
    problem = sexpr.loads(LINE).with_cases({"x": x, "y": x})
    x[0] = 9
    assert columns(problem.cases)["x"] == [1, 2]
    with pytest.raises(ValueError, match="read-only"):
        problem.cases.column("x")[0] = 9


def test_an_output_is_computed_only_where_the_data_lacks_it():
    problem = sexpr.loads(SQUARES)
    assert columns(problem.make_cases({"x": [3]}))["y"] == [9]
    assert columns(problem.make_cases({"x": [3], "y": [1]}))["y"] == [1]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"x": [1]}, "unknown column `y`"),
        ({"x": [1], "y": [1, 2]}, "x has 1, y has 2"),
        ({"x": [1, math.nan], "y": [1, 2]}, r"x\[1\] is NaN"),
        ({"x": np.ma.array([1.0, 2], mask=[0, 1]), "y": [1, 2]}, "masked"),
        ({"x": ["1"], "y": [1]}, r"x\[0\] must be of type Float"),
        ({"x": 1, "y": 1}, "must be a column"),
        ({"x": {0: 5.0}, "y": [1]}, "must be a column"),
        ({"x": np.array([0], "datetime64[ns]"), "y": [1]}, "must be of type Float"),
        ({"x": [], "y": []}, "no cases"),
        (np.zeros((4, 3)), r"shape \(4, 3\)"),
    ],
)
def test_bad_data_is_explained(data, message):
    with pytest.raises(sexpr.Error, match=message):
        sexpr.loads(LINE).make_cases(data)


@pytest.mark.parametrize("indices", [[], [64], [0.5], 3])
def test_take_refuses_what_is_not_some_cases(indices):
    with pytest.raises(sexpr.Error):
        sexpr.load("mux6").cases.take(indices)


@pytest.mark.parametrize("vector", ["(the (Vector Float) [])", "(the (Vector Any) [x x])"])
def test_a_computed_any_keeps_the_type_of_its_vector(vector):
    problem = sexpr.loads(f"""(input x Int) (output y Any {vector}) (cases (rows (1)))
        (primitive (right) Any {vector})""")
    assert problem.score("(right)").solved
