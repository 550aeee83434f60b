"""The compiled scorer against the plain evaluator. See tests/seeds.py for a longer run."""

import functools

import pytest
from hypothesis import assume, note

import sexpr
from sexpr.builtins import BUILTINS
from sexpr.builtins.registry import Effect
from tests.native.agreement import EDGES, SEGMENT_EDGES, Trial, check_everything, scorers_for
from tests.random_problems import STYLES, random_problem
from tests.random_programs import VARIED, random_programs
from tests.reference_values import ON_HEAP, ON_SCALARS
from tests.seeds import seeded


@functools.cache
def compiled(name):
    problem = sexpr.load(VARIED[name])
    return problem, scorers_for(problem)


def test_the_plain_evaluator_has_every_builtin():
    drawn = {name for name, (first, *_) in BUILTINS.items() if Effect.RANDOM in first.effects}
    assert BUILTINS.keys() - drawn == ON_HEAP.keys() | ON_SCALARS.keys()


@pytest.mark.parametrize("name", VARIED)
@seeded(2)
def test_random_programs(name, random):
    problem, scorers = compiled(name)
    programs = random_programs(random, problem, 2 if name == "santa-fe" else 12)
    check_everything(random, problem, programs, scorers, most_cases=6)


@pytest.mark.parametrize("style", STYLES)
@seeded(2)
def test_random_primitives(style, random):
    note(text := random_problem(random, style))
    problem = sexpr.loads(text)
    assume(STYLES[style].effects or problem.scorer.shape != "scalar")  # a few are too large
    scorers = scorers_for(problem, widths=[1, random.choice([2, 4, 8])])
    check_everything(random, problem, random_programs(random, problem, 16, height=3), scorers)


@pytest.mark.parametrize("name", ["mux11", "quartic", "fruit", "weighted", "sort-th0"])
@seeded(3)
def test_counts_of_cases_at_the_edges_of_blocks_and_segments(name, random):
    problem, scorers = compiled(name)
    cases = problem.cases.take(random.sample(range(len(problem.cases)), 9))
    trial = Trial(problem, cases, random_programs(random, problem, 4, height=3), cases.limits)
    for count in random.sample(EDGES, 12) + random.sample(SEGMENT_EDGES, 2):
        trial.check_scores(scorers, random.choices(range(9), k=count))


@pytest.mark.parametrize("name", ["mux11", "quartic", "even5-adf", "sort-a"])
@seeded(2)
def test_a_population_of_large_programs(name, random):
    problem, scorers = compiled(name)
    programs = random_programs(random, problem, 30, height=7)
    programs += random.choices(programs, k=10)
    random.shuffle(programs)
    cases = problem.cases.take(random.sample(range(len(problem.cases)), 3))
    trial = Trial(problem, cases, programs, cases.limits)
    trial.check_scores(scorers, random.choices(range(3), k=random.choice(EDGES)))
