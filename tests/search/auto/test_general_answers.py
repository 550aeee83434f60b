"""A run with no options returns a short program that holds beyond its training cases."""

import pytest

import sexpr
from sexpr import search
from sexpr.search.engine.work import SECOND
from sexpr.search.experiments import compare
from tests.search.problems import problem_named

# No training case is 0, so (+ x 1) passes them all. About one fresh draw in forty is 0.
RARELY_ZERO = """(input x Int) (output y Int (if (= x 0) 0 (+ x 1)))
    (use Int + *) (primitive (sign (a Int)) Int (min a 1)) (literals Int 1)
    (cases (sample 5 :seed 1 (x (uniform 0 40))))"""
CHANGE = """(input cents Int) (use Int + - * / mod) (literals Int 1 5 10 25)
    (output quarters Int (/ cents 25)) (output dimes Int (/ (mod cents 25) 10))
    (output nickels Int (/ (mod (mod cents 25) 10) 5)) (output pennies Int (mod cents 5))
    (cases (sample 60 :seed 1 (cents (uniform 1 5000))))"""
NOISE = """(input x Int) (output y Int) (use Int + - * / mod) (literals Int 1 2 3)
    (error (abs (- (float (program)) (float y))))
    (cases (rows (1 103) (2 196) (3 310) (4 391) (5 507) (6 588) (7 713) (8 799) (9 890)))"""


@pytest.mark.parametrize(("name", "size"), [("quartic", 13), ("sort-th1", 12), ("mux6-half", 10)])
@pytest.mark.parametrize("seed", [1, 3])
def test_the_result_is_short_and_passes_the_holdout(name, size, seed):
    problem = problem_named(name)
    result = search.run(problem, seed=seed)
    assert problem.score(result.program, problem.holdout).solved
    assert result.program.size <= size


def test_without_simplifying_it_stops_at_the_first_solution():
    problem = problem_named("mux11")
    first = search.run(problem, "(auto :simplify false)", seed=2)
    whole = search.run(problem, seed=2)
    assert first.processed == first.solved_at == whole.solved_at < whole.processed
    assert whole.program.size < first.program.size / 2


def test_a_comparison_reports_the_candidates_to_the_first_solution():
    problem = problem_named("mux6")
    records = compare([problem], ["auto"], runs=2, budget=20_000, workers=1).records
    runs = [search.run(problem, budget=20_000, seed=record.seed) for record in records]
    assert [record.processed for record in records] == [run.solved_at for run in runs]


def test_a_solution_that_fails_fresh_draws_gives_way_to_a_larger_one():
    problem = sexpr.loads(RARELY_ZERO)
    assert problem.score("(+ x 1)").solved
    result = search.run(problem, seed=1)
    assert (result.program(0), result.program(7)) == (0, 8)
    assert result.score == problem.score(result.program)


def test_the_holdout_plays_no_part():
    plain = sexpr.loads(RARELY_ZERO)
    misleading = sexpr.loads(f"{RARELY_ZERO} (holdout (rows (-5) (0)))")
    one, other = search.run(plain, seed=4), search.run(misleading, seed=4)
    assert (str(one.program), one.processed) == (str(other.program), other.processed)


@pytest.mark.parametrize(
    "cases", ["(rows (1) (2))", "(sample 5 (x case-index))"], ids=["rows", "no random draw"]
)
def test_only_a_random_sample_gives_fresh_cases(cases):
    problem = sexpr.loads(f"(input x Int) (output y Int x) (use Int +) (cases {cases})")
    assert problem.fresh_cases is None
    assert len(sexpr.loads(RARELY_ZERO).fresh_cases) == 1_000


@pytest.mark.parametrize("error", ["", "(error (abs (- (program dimes) dimes)))"])
def test_outputs_are_searched_for_one_at_a_time(error):
    result = search.run(sexpr.loads(CHANGE + error), "(auto :simplify false)", seed=1)
    assert result.score.solved and result.solved_at < 500_000


def test_outputs_that_are_searched_apart_still_share_adfs():
    problem = sexpr.loads(
        """(input a b c d Bool) (output p Bool (xor a b)) (output q Bool (xor c d))
        (use Bool and or not) (adf (f (x Bool) (y Bool)) Bool) (main (uses f a b c d))
        (cases (every))"""
    )
    assert search.run(problem, seed=1).score.solved


def test_an_error_that_ties_outputs_together_is_searched_whole():
    problem = sexpr.loads(
        """(input x Int) (output a Int x) (output b Int x) (use Int + *) (cases (rows (2) (3) (7)))
        (error (abs (- (+ (program a) (program b)) (* x x x) x)))"""
    )
    result = search.run(problem, seed=1)
    assert result.score.solved and sum(result.program(5)) == 130


def test_an_unsolved_run_leads_with_the_best_trade():
    problem = sexpr.loads(NOISE)
    result = search.run(problem, budget=60_000, seed=1)
    assert result.front[-1].program is result.program
    costs = [s.error * 1.05**p.size for p, s in result.front + result.larger]
    assert result.score.error * 1.05**result.program.size <= 1.03 * min(costs)
    assert all(score.error < result.score.error for _, score in result.larger)


def test_the_usual_limit_is_work_and_so_repeats(monkeypatch):
    usual = search.Auto().usual_limits(sexpr.loads(NOISE))
    assert (usual.budget, usual.seconds) == (None, None) and usual.work > 10 * SECOND
    monkeypatch.setattr(search.Auto, "usual_limits", lambda *_: usual._replace(work=SECOND // 20))
    one, other = (search.run(sexpr.loads(NOISE), seed=1) for _ in range(2))
    assert (one.stopped, one.processed, one.program.size) == (
        "budget",
        other.processed,
        other.program.size,
    )


def test_a_formula_ends_when_its_front_has_settled():
    problem = sexpr.loads(
        """(input x Float) (output y Float) (use Float + *) (ephemeral c Float (normal 0.0 1.0))
        (limits :size 5) (cases (rows (1.0 2.1) (2.0 3.9) (3.0 6.2) (4.0 7.8) (5.0 10.1)))"""
    )
    assert search.run(problem, seed=1).stopped == "settled"
