from itertools import pairwise

import pytest

import sexpr
from sexpr import search
from tests.search.problems import problem_named

# Only one case in 4,096 tells the answer from `d0`.
NEEDLE = """(input d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 d10 d11 Bool) (use Bool or)
    (define (all) Bool (and (not d0) d1 d2 d3 d4 d5 d6 d7 d8 d9 d10 d11))
    (primitive (rare) Bool (all)) (output y Bool (or d0 (all))) (cases (every))"""


def test_it_is_the_default_with_a_stated_end():
    result = search.run(problem_named("mux6"), seed=1)
    assert (str(result.strategy), result.budget, result.stopped) == ("auto", None, "solved")
    assert result.generated > result.processed


@pytest.mark.parametrize(
    "name",
    ["mux11", "sort-a", "block-stacking", "santa-fe", "even5-adf", "fruit", "adder3"],
)
def test_it_solves_problems_of_every_kind(name):
    problem = problem_named(name)
    result = search.run(problem, seed=1)
    assert result.score == problem.score(result.program)
    assert result.score.solved


@pytest.mark.parametrize("name", ["mux11", "typed", "trading"])
@pytest.mark.parametrize("budget", [1, 2, 37, 1000])
def test_the_budget_is_spent_exactly(name, budget):
    result = search.run(problem_named(name), budget=budget, seed=1, stop=False)
    assert result.processed == budget
    assert result.score == problem_named(name).score(result.program)


def test_a_space_of_three_programs_does_not_hang_it():
    problem = sexpr.loads("(literals 1 2 3) (main Int) (error (program))")
    result = search.run(problem, budget=300, seed=1)
    assert (str(result.program), result.processed) == ("1", 300)


@pytest.mark.parametrize("seed", range(3))
def test_passing_a_sample_is_not_solving(seed):
    problem = sexpr.loads(NEEDLE)
    result = search.run(problem, "(auto :sample 16)", budget=2_000, seed=seed, start=["d0"])
    assert result.score.hits == 4096
    assert {node.name for node in result.program.walk()} == {"or", "d0", "rare"}
    first = search.run(problem, "(auto :sample 16)", budget=1, seed=seed, start=["d0"])
    assert (first.stopped, first.score.hits, first.score.cases) == ("budget", 4095, 4096)


def test_many_cases_are_sampled_by_default():
    problem = problem_named("mux20")
    run = search.Search(problem, budget=500, seed=1)
    run.advance()
    assert run.population.hits.max() <= 4096 < run.result().score.hits


@pytest.mark.parametrize("spec", ["auto", "(auto :sample 100)", "gp"])
def test_the_front_trades_size_for_error_and_ends_with_the_result(spec):
    problem = problem_named("mux11")
    result = search.run(problem, spec, budget=3_000, seed=1)
    assert len(result.front) > 2
    assert result.front[-1] == (result.program, result.score)
    assert all(score == problem.score(program) for program, score in result.front)
    for smaller, larger in pairwise(result.front + result.larger):
        assert smaller.program.size < larger.program.size
        assert smaller.score.error > larger.score.error


def test_a_good_start_shortens_the_search():
    half = "(if a0 (if a1 d3 d1) (if a1 d2 d0))"

    def effort(**start):
        problem, first = problem_named("mux11"), "(auto :simplify false)"
        runs = (search.run(problem, first, seed=seed, **start) for seed in range(21))
        return sorted(result.solved_at for result in runs)[10]

    assert effort(start=[f"(if a2 (if a0 (if a1 d7 d5) d4) {half})"]) < effort() / 2


@pytest.mark.parametrize("solvable", [True, False])
def test_a_fitness_function_is_called_no_more_than_the_budget(solvable):
    calls = []

    def fitness(program):
        calls.append(program)
        return abs(program(x=3.0) - 12.0) + (not solvable)

    problem = problem_named("quartic").with_fitness(fitness, tolerance=0.01)
    result = search.run(problem, budget=1_500, seed=1)
    assert result.score.solved == solvable
    assert result.processed <= len(calls) <= 1_500


def test_a_nudged_constant_keeps_to_its_range():
    problem = sexpr.loads(
        """(ephemeral p Float (uniform 0.0 1.0)) (main Float)
        (error (neg (program))) (scoring :tolerance nil)"""
    )
    assert search.run(problem, budget=500, seed=1).score.error == -1.0


def test_a_first_few_cases_give_way_to_the_usual_sample_with_true_scores():
    problem = sexpr.load("block-stacking")
    run = search.Search(problem, "(auto :simplify false)", seed=1, stop=False)
    run.advance(100)
    assert len(run.trial.sampled_cases()) == 32
    run.advance(30_000)
    assert len(run.trial.sampled_cases()) == len(problem.cases)
    result = run.result()
    assert len(result.front) > 2
    assert all(problem.score(program) == score for program, score in result.front)
