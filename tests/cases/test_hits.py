"""What counts as a hit by default, and cases that no program could all hit."""

import numpy as np
import pytest

import sexpr
from sexpr import search

CURVE = sexpr.loads(
    "(input x Float) (output y Float) (use Float + - * exp) (ephemeral c Float (normal 0.0 1.0))"
)
X = np.arange(21.0)


@pytest.mark.parametrize(
    ("x", "y", "right", "wrong"),
    [
        (X, np.exp(X) + 20 * X, "(+ (exp x) (* 20.0 x))", "(exp x)"),
        (3 * X, np.exp(3 * X) + 1, "(+ (exp x) 1.0)", "(exp x)"),
        (X, 1e9 + X, "(+ 1e9 x)", "1000000010.0"),
        (X / 10, (X / 10) ** 2 - 0.01, "(* (- x 0.1) (+ x 0.1))", "(* x x)"),
        (X, X * 1e-200, "(* x 1e-200)", "1e-199"),
        (X, X * 1e200, "(* x 1e200)", "1e201"),
        (X, X * 1e-310, "(* x 1e-310)", "0.0"),
    ],
)
def test_each_case_is_judged_on_its_own_scale(x, y, right, wrong):
    problem = CURVE.with_cases({"x": x, "y": y}, holdout={"x": x, "y": y})
    for cases in (problem.cases, problem.holdout, problem.cases.take(range(0, 21, 2))):
        assert problem.score(right, cases).solved
        assert not problem.score(wrong, cases).solved
        assert 0 < problem.score(wrong, cases).error < np.inf


@pytest.mark.parametrize("factor", [3e-200, 3e200])
def test_targets_whose_squares_are_out_of_range_can_be_fitted(factor):
    result = search.run(CURVE.with_cases({"x": X, "y": factor * X}), seed=1)
    assert result.score.solved and result.program(x=100.0) == pytest.approx(100 * factor, abs=0)


def test_an_error_form_must_run_the_program_if_only_through_a_helper():
    text = "(input x Int) (output y Int) (use Int +) (cases (rows (1 2)))"
    with pytest.raises(sexpr.Error, match=r"never calls \(program\)"):
        sexpr.loads(f"{text} (define (unused) Int (program)) (error (abs (- x y)))")
    assert sexpr.loads(f"{text} (define (gap) Int (- (program) y)) (error (abs (gap)))").has_cases


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("(input x Int) (output y Int) (cases (rows (1 2) (2 4) (1 3) (2 4)))", [[0, 2]]),
        ("(input x Float) (output y Float) (cases (rows (1 2) (1 2.0000000001) (3 9)))", []),
        ("(input x Float) (output y Float) (cases (rows (1 2) (3 9) (1 2.1)))", [[0, 2]]),
        ("(input a b Bool) (output y Bool) (cases (rows (0 1 0) (1 0 1) (1 0 0)))", [[1, 2]]),
        ('(input s String) (output y String) (cases (rows ("a" "b") ("a" "c")))', [[0, 1]]),
        ("(input v (Vector Int)) (output y (Vector Int)) (cases (rows ([1] []) ([1] [])))", []),
    ],
)
def test_contradictions_are_found(text, pairs):
    assert sexpr.loads(text).cases.contradictions.tolist() == pairs
