import numpy as np
import pytest

import sexpr
from sexpr.lower.lanes.derivatives import Differentiable
from sexpr.native.derivatives import Derivatives

A, B = np.random.default_rng(1).uniform(-3, 3, (2, 101))


@pytest.mark.parametrize(
    "body",
    [
        "(* a (sin a) b)",
        "(sqrt (abs (- a b 0.1)))",
        "(+ (pow a 2.0) (pow (abs b) a))",
        "(if (< a b) (twice (erf a)) (% b a))",
        "(let ((t a)) (when (> b 0.0) (set! t (* t t))) (when (< a -1.0) (return b)) (atan t))",
        "(* a (float (+ 1 (int b))))",
        "(either (> a 1.0) (max a b 0.5) (exp b))",
    ],
)
def test_derivatives_of_a_body_match_finite_differences(body):
    problem = sexpr.loads(
        f"""(input x z Float) (output y Float x) (define (twice (u Float)) Float (+ u u))
        (define (either (p Bool) (u (Lazy Float)) (v (Lazy Float))) Float (if p (u) (v)))
        (primitive (f (a Float) (b Float)) Float {body})"""
    )
    program, step = problem.parse("(f x z)"), 1e-6
    value, by_a, by_b = Derivatives([Differentiable(program.branches[0].symbol.function)])(0, A, B)
    np.testing.assert_array_equal(value, program(A, B))
    for exact, (da, db) in [(by_a, (step, 0)), (by_b, (0, step))]:
        slope = (program(A + da, B + db) - program(A - da, B - db)) / (2 * step)
        assert exact == pytest.approx(slope, rel=1e-5, abs=1e-7)


def test_an_error_form_is_differentiated_by_the_programs_value():
    checked = sexpr.loads(
        """(input x Float) (input on Bool) (output y Float x) (use Float +) (main Float)
        (error (if on (* (program) (program) y) 0.0))"""
    ).checked
    loss = Differentiable(checked.error, checked.columns[1:])
    value, slope = Derivatives([loss])(0, A, (A > 0).astype(float), B)
    np.testing.assert_allclose([value, slope], np.array([A * A * B, 2 * A * B]) * (A > 0))
