"""The search among formulas in normal form, on the problem that `fit` writes."""

from functools import cache

import numpy as np
import pytest

from sexpr import search
from sexpr.search.fitting.drafting import Draft, declarations, load_draft
from sexpr.search.numeric.random import Random
from sexpr.search.strategies.formulas.algebraic.evolution import breed
from sexpr.search.strategies.formulas.algebraic.translating import read_program
from sexpr.types import FLOAT

BUDGET = 150_000


@cache
def draft(names, more):
    text = declarations(Draft("y", list(names), dict.fromkeys([*names, "y"], FLOAT)))
    return load_draft(text.replace("(scoring :total mean)", more), "law")


def table(more="", **columns):
    return draft(tuple(name for name in columns if name != "y"), more).with_cases(columns)


def formula(problem, **settings):
    return search.run(problem, seed=1, **{"budget": BUDGET} | settings).program.infix()


def inputs(rows=300):
    return np.random.default_rng(1).uniform(1, 5, (3, rows))


def noisy(values, share):
    noise = np.random.default_rng(2).normal(size=len(values))
    return values + share * np.sqrt(np.mean(values**2)) * noise


def test_six_points_near_a_line_give_the_line():
    assert formula(table(a=np.arange(1.0, 7), y=[2.1, 3.9, 6.2, 7.8, 10.1, 12.0])) == "2*a"


def test_the_planets_give_keplers_law():
    axes = [0.387, 0.723, 1.0, 1.524, 5.203, 9.537, 19.19]
    assert formula(table(a=axes, y=[0.241, 0.615, 1.0, 1.881, 11.86, 29.46, 84.01])) == "a^1.5"


@pytest.mark.parametrize(
    ("law", "noise"),
    [
        ("0.5*a*b*c", 0.01),
        ("a/(4*pi*b*c^2)", 0.0),
        ("a*sqrt(b^2 + c^2)", 0.01),
        ("a*exp(-b/c)", 0.05),
        ("a*sin(b - c)^2", 0.0),
    ],
)
def test_a_law_comes_out_as_it_is_written(law, noise):
    a, b, c = inputs()
    targets = noisy(draft(("a", "b", "c"), "").parse(law)(a, b, c), noise)
    found = formula(table(a=a, b=b, c=c, y=targets), budget=4 * BUDGET)
    assert found in (law, law.replace("b - c", "c - b"))


def test_a_close_approximation_does_not_end_the_search():
    a, b, c = inputs() / 50
    problem = table(a=a, b=b, c=c, y=c * np.exp(a * b))
    series = "c*(1 + a*b + 0.5*a^2*b^2)"
    assert problem.score(series).solved
    assert formula(problem, start=series, budget=4 * BUDGET) == "c*exp(a*b)"


def test_a_steep_power_law_is_not_taken_for_a_wild_swing():
    a, b, c, d, e = np.exp(np.random.default_rng(1).uniform(-1, 1, (5, 300)))
    problem = table(a=a, b=b, c=c, d=d, e=e, y=noisy(a * b**4 / (c * d * e) ** 2, 0.05))
    assert formula(problem) == "a*b^4/(c^2*d^2*e^2)"


def test_a_divisor_may_pass_through_zero_where_a_sine_does():
    a = np.random.default_rng(1).uniform(-10, 10, 300)
    assert formula(table(a=a, y=noisy(np.sin(a) / a, 0.05)), start="sin(a)/a") == "sin(a)/a"


def test_a_pole_that_the_data_hardly_show_is_refused():
    a = np.delete(np.linspace(1, 5, 41), 20)
    start = "a + 0.02/(a - 3)"
    problem = table(a=a, y=noisy(a + 0.02 / (a - 3), 0.02))
    result = search.run(problem, seed=1, budget=20_000, start=start)
    between = np.linspace(1, 5, 4_000)
    assert problem.score(start).error < result.score.error
    assert np.abs(result.program(between) - between).max() < 0.5


@pytest.mark.parametrize(
    ("start", "tidy"),
    [
        ("-b*sin(a + 4.712)", "b*cos(a)"),
        ("exp(0.4*log(a^2*b))", "a^0.8*b^0.4"),
        ("-c*(1 - exp(a/b))", "c*(exp(a/b) - 1)"),
        ("1.4142*sqrt(a)*sqrt(b)/sqrt(c)", "sqrt(2*a*b/c)"),
    ],
)
def test_a_start_is_tidied(start, tidy):
    a, b, c = inputs()
    targets = noisy(draft(("a", "b", "c"), "").parse(start)(a, b, c), 0.01)
    assert formula(table(a=a, b=b, c=c, y=targets), start=start, budget=100) == tidy


def test_a_short_formula_that_fits_may_end_a_search_before_its_limit():
    a = inputs(50)[0]
    problem = table(a=a, y=noisy(2 * a, 0.01))
    result = search.run(problem, seed=1, seconds=600, settle=True, islands=2, workers=1)
    assert (result.program.infix(), result.stopped) == ("2*a", "settled")


def test_rows_of_little_weight_count_for_little():
    a, b, c = inputs()
    targets = noisy(np.where(c > 3, a * b, a + 5), 0.01)
    problem = table("(scoring :weight (if (> c 3.0) 1.0 1e-8))", a=a, b=b, c=c, y=targets)
    assert formula(problem) == "a*b"


def test_two_vague_constants_are_no_shorter_than_one_precise_one():
    a, b, c = inputs()

    def length_of_constants(law):
        problem = table(
            a=a, b=b, c=c, y=noisy(draft(("a", "b", "c"), "").parse(law)(a, b, c), 1e-4)
        )
        evolution = search.Search(problem, seed=1).trial.state.evolution
        child = evolution.breeder.child
        evolution.is_given = read_program(child, problem.parse(law))
        assert breed(evolution, Random(0))
        return child.length - np.asarray(child.nodes)[0]["length"]

    assert length_of_constants("28.63*b/(1 + 2259*a)") > length_of_constants("0.012674*b/a") + 2


def test_pure_noise_gives_a_constant():
    a, b, c = inputs()
    assert formula(table(a=a, b=b, c=c, y=noisy(np.full(300, 7.0), 0.1))) == "7"


def test_a_users_own_primitive_is_tuned_through():
    a, b, c = inputs()
    own = "(primitive (hinge (u Float)) Float (if (< u 0.0) 0.0 (* u (+ u 1.0))))"
    problem = table(own, a=a, b=b, c=c, y=b * np.maximum(a - 2.75, 0) * (a - 1.75))
    assert formula(problem, start="b*hinge(a - 2)", budget=500) == "b*hinge(a - 2.75)"


def test_an_absolute_error_ignores_outliers():
    a, b, c = inputs()
    targets = noisy(3 * a * b, 0.001) + 200.0 * (np.arange(300) % 20 == 0)
    problem = table("(error (abs (- (program) y)))", a=a, b=b, c=c, y=targets)
    assert formula(problem) == "3*a*b"


def test_constants_are_tuned_on_all_rows_and_not_only_the_sample():
    a, b, c = inputs(40_000)
    problem = table(a=a, b=b, c=c, y=noisy(1.2345 * a * b, 0.02))
    result = search.run(problem, "(auto :sample 100)", budget=30_000, seed=1)
    assert result.program(1.0, 1.0, 1.0) == pytest.approx(1.2345, abs=3e-4)


def test_a_start_with_no_normal_form_is_not_lost():
    a, b, c = inputs()
    problem = table(a=a, b=b, c=c, y=noisy(a ** np.sin(b * c), 0.01))
    assert formula(problem, start="a^sin(b*c)", budget=2_000) == "a^sin(b*c)"


def test_pausing_and_restoring_change_nothing():
    a, b, c = inputs()
    problem = table(a=a, b=b, c=c, y=noisy(a * np.tanh(b - c) + c / a, 0.02))
    whole, first = (search.Search(problem, "(auto :sample 100)", seed=1) for _ in range(2))
    whole.advance(BUDGET)
    first.advance(BUDGET - 12_345)
    first.result(finished=False)
    second = search.Search(problem, "(auto :sample 100)", seed=2)
    second.restore(first.arrays())
    second.advance(BUDGET)
    assert (second.processed, second.trial.work) == (BUDGET, whole.trial.work)
    assert second.result("budget").front == whole.result("budget").front
