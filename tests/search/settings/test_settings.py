import pickle

import pytest

import sexpr
from sexpr import search


@pytest.mark.parametrize(
    "spec",
    [
        *search.STRATEGIES,
        "(gp :init (ramped 1 5) :height 17 :selection (tournament 7))",
        "(gp :operator (mix 0.9 (gp-xo 0.2) 0.1 (hvl functions)) :steady true)",
        "(xosa :final-temperature 1e-05 :variant one)",
    ],
)
def test_a_spec_prints_as_it_was_read(spec):
    strategy = search.parse_strategy(spec)
    assert str(strategy) == str(pickle.loads(pickle.dumps(strategy))) == spec


def test_python_and_specs_say_the_same():
    spec = search.parse_strategy("(GP 100 :Selection (tournament :size 3) :copies 0)")
    assert spec == search.GP(population=100, selection=search.Tournament(3), copies=0.0)
    assert hash(spec) == hash(search.GP(100, "(tournament 3)", copies=0))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("gpp", "unknown strategy `gpp`; did you mean `gp`"),
        ("tournament", "unknown strategy"),
        ("()", "expected the name of a strategy"),
        ("(gp :populaton 5)", "did you mean `:population`"),
        ("(gp :population 1)", ":population must be a whole number from 2 to"),
        ("(gp :population 2.5)", "whole number"),
        ("(gp :population true)", "not true"),
        ("(gp :copies +nan.0)", "from 0 to 1"),
        ("(gp 5 :population 6)", "no place for this"),
        ("(gp :selection hoist)", "unknown selection `hoist`"),
        ("(gp :init (grow 6 2))", ":low of 6, above its :high of 2"),
        ("(gp :operator (mix hoist))", r"expected \(mix WEIGHT"),
        ("(sa :temperature 0)", "above 0"),
        ("(xosa :variant eech)", "one or each or average, not eech; did you mean `each`"),
    ],
)
def test_a_bad_spec_names_its_cause(spec, message):
    with pytest.raises(sexpr.Error, match=message):
        search.parse_strategy(spec)


def test_bad_settings_from_python_are_refused():
    with pytest.raises(sexpr.Error, match=":operator must be an operator, not 3"):
        search.GP(operator=3)


def test_stated_settings_win_over_the_problems_even_when_they_are_the_defaults():
    problem = sexpr.loads('(include "mux6.sexp") (strategy (sa :final-temperature 0.5 :step 7))')
    assert search.Annealing().for_problem(problem) == search.Annealing(
        final_temperature=0.5, step=7
    )
    assert search.Annealing(final_temperature=0.0001).for_problem(problem) == search.Annealing(
        step=7
    )
    assert search.CrossoverAnnealing(step=9).for_problem(problem).final_temperature == 0.5


def test_a_strategy_replaces_default_limits_but_cannot_raise_declared_ones():
    problem = sexpr.loads('(include "mux6.sexp") (limits :size 50)')
    assert search.GP().limits(problem) == (15, 50)
    assert search.GP(height=17, size=60).limits(problem) == (17, 50)
    assert search.GP(size=40).limits(problem) == (15, 40)
