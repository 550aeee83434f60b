import numpy as np
import pytest

import sexpr
from sexpr import search

ARITHMETIC = "(use Float + - * %) (ephemeral c Float (normal 0.0 1.0))"


def problem_for(target, primitives=ARITHMETIC, more="", cases=60):
    return sexpr.loads(
        f"""(input x z Float) (output y Float {target}) {primitives} {more}
        (cases (sample {cases} :seed 1 (x z (uniform 1.0 3.0))))
        (holdout (sample 100 :seed 2 (x z (uniform 0.5 6.0))))"""
    )


def constants(program):
    return sorted(node.value for node in program.walk() if node.name == "c")


def test_constants_far_from_their_distribution_are_found_and_come_out_clean():
    result = search.run(problem_for("(+ (* 1234.5 x z) 0.0625)"), seed=1)
    assert (result.program.size, constants(result.program)) == (7, [0.0625, 1234.5])


@pytest.mark.parametrize(
    "more",
    [
        "",
        "(scoring :weight (* x x x) :total mean)",
        "(error (abs (- (program) y))) (scoring :tolerance 1e-6)",
        "(adf (f (u Float)) Float)",
        "(typing dynamic) (use Float <)",
        "(primitive (pick (u Float)) Float (ref [1.0 2.0] (int u))) (scoring :fault 50.0)",
    ],
)
def test_inner_constants_are_tuned_under_any_error(more):
    problem = problem_for("(/ (* 2.5 x) (+ z 0.75))", more=more)
    result = search.run(problem, budget=200_000, seed=1)
    assert result.score.solved
    assert result.program(x=10.0, z=9.25) == pytest.approx(2.5, rel=1e-3)


def test_several_outputs_are_tuned_together():
    problem = problem_for("(* 3.25 x)", more="(output w Float (+ z 17.5))")
    assert search.run(problem, seed=1).program(x=4.0, z=0.5) == pytest.approx((13.0, 18.0))


def test_the_users_own_formula_is_tuned_and_each_pass_is_counted():
    problem = problem_for("(* 3.0 (sin (* 1.25 x)))", ARITHMETIC + "(use Float sin)")
    start = ["(* 2.0 (sin (* 1.1 x)))"]
    result = search.run(problem, budget=60, seed=1, start=start)
    assert constants(result.program) == [1.25, 3.0]
    assert not search.run(problem, budget=10, seed=1, start=start).score.solved


def test_weights_move_the_fit():
    problem = problem_for(
        "z",
        "(ephemeral c Float (normal 0.0 1.0))",
        "(main Float (uses c)) (scoring :weight (exp z))",
    )
    z = problem.cases.column("z")
    [fitted] = constants(search.run(problem, budget=100, seed=1).program)
    assert fitted == pytest.approx(np.average(z, weights=np.exp(z)), abs=0.002)


def test_a_choice_of_constants_is_kept_to():
    problem = problem_for("(* 2.2 x)", "(use Float + *) (ephemeral c Float (choice 2.0 3.0))")
    assert set(constants(search.run(problem, budget=3_000, seed=1).program)) <= {2.0, 3.0}


def test_sums_are_written_with_primitives_of_any_name():
    primitives = """(primitive (plus (a Float) (b Float)) Float (+ a b))
        (primitive (times (a Float) (b Float)) Float (* a b))
        (primitive (+ (a Float) (b Float)) Float (max a b)) (ephemeral c Float (normal 0.0 1.0))"""
    problem = problem_for("(+ (* 31.0 x x z) (* -7.5 z z) (* 0.02 x) (* 9.0 z) 400.0)", primitives)
    result = search.run(problem, budget=5_000, seed=1, start=["x"])
    assert problem.score(result.program, problem.holdout).solved


@pytest.mark.parametrize("rows", [300, 6_000])
def test_noise_does_not_lengthen_the_formula(rows):
    rng = np.random.default_rng(1)
    x, z, noise = rng.normal(size=(3, rows))
    problem = problem_for("x").with_cases({"x": x, "z": z, "y": 3 * x * z - 2 * z + noise})
    result = search.run(problem, budget=150_000, seed=1)
    assert result.program.size <= 25  # of the 60 allowed
    assert result.score == problem.score(result.program)
    x, z = rng.normal(size=(2, 5_000))
    assert np.mean((result.program(x, z) - (3 * x * z - 2 * z)) ** 2) < 0.1


def test_an_outlier_is_not_fitted_with_a_pole():
    x = np.linspace(1, 3, 100)
    y = 2 * x + np.random.default_rng(1).normal(0, 0.05, 100) + 2.0 * (np.arange(100) == 40)
    problem = problem_for("x").with_cases({"x": x, "z": np.ones(100), "y": y})
    program = search.run(problem, budget=100_000, seed=1).program
    between = np.linspace(1, 3, 10_007)
    assert abs(program(between, np.ones_like(between)) - 2 * between).max() < 0.5


@pytest.mark.parametrize("target", ["0.0", "7.5", "(* 1e200 0.0 x)", "(* 1e140 x)", "(* 1e-140 x)"])
def test_targets_that_are_constant_or_extreme(target):
    assert search.run(problem_for(target), budget=50_000, seed=1).score.solved
