import gc
import math
import pickle
import shutil
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sexpr
from sexpr import search

HOSTED = """
    (input x Int) (output y Int (+ (* x x) x)) (host (square (a Int)) Int) (use Int +)
    (cases (rows (1) (2) (3) (4)))"""
PRIMITIVES = "(input x Int) (use Int + *) (main Int)"


def square(a):
    return a * a


def distances(program):
    return [abs(program(x) - (x * x + x)) for x in range(1, 5)]


def test_a_batch_scores_as_its_programs_do_alone():
    problem = sexpr.load("mux6")
    texts = ["(if a0 (if a1 d3 d1) (if a1 d2 d0))", "(if a0 (if a1 d3 d0) (if a1 d2 d0))", "d0"]
    scores = problem.score_all(texts)
    assert [(s.error, s.hits, s.solved) for s in scores] == [(0, 64, 1), (8, 56, 0), (24, 40, 0)]
    assert scores == [problem.score(text) for text in texts]
    assert [score.errors.sum() for score in pickle.loads(pickle.dumps(scores))] == [0, 8, 24]
    assert problem.score_all([]) == []


def test_programs_and_cases_of_another_problem_are_taken_by_name():
    mux6, mux11 = sexpr.load("mux6"), sexpr.load("mux11")
    assert mux11.score(mux6.parse("d0")).hits == 1152
    assert mux6.score("d0", sexpr.load("mux6").cases).hits == 40
    with pytest.raises(sexpr.Error, match="d7"):
        mux6.score(mux11.parse("d7"))


def test_a_file_of_primitives_runs_programs_but_cannot_score_them():
    problem = sexpr.loads(PRIMITIVES)
    assert problem.parse("(* x x)")(7) == 49
    with pytest.raises(sexpr.Error, match="has no cases"):
        problem.score("x")


def test_a_pickled_problem_needs_no_files(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,2\n2,5\n")
    (tmp_path / "lib.sexp").write_text("(use Int +)")
    (tmp_path / "p.sexp").write_text(
        '(include "lib.sexp") (input x Int) (output y Int) (cases (csv "t.csv"))'
    )
    pickled = pickle.dumps(sexpr.load(tmp_path / "p.sexp"))
    shutil.rmtree(tmp_path)
    problem = pickle.loads(pickled)
    assert (problem.name, problem.score("(+ x x)").errors.tolist()) == ("p", [0, 1])


def test_what_the_host_gave_is_pickled_too():
    hosted = sexpr.loads(HOSTED, hosts={"square": square}).with_cases({"x": [5]}, {"x": [6, 7]})
    hosted, fitted = pickle.loads(
        pickle.dumps((hosted, sexpr.loads(PRIMITIVES).with_fitness(distances, cases=4)))
    )
    assert hosted.score("(+ x (square x))", hosted.holdout).hits == 2
    assert fitted.score("(* x x)").errors.tolist() == [1, 2, 3, 4]


def test_threads_share_a_problem_and_a_program():
    problem = sexpr.load("quartic")
    square = problem.parse("(* x x)")

    def work(k):
        return problem.score(f"(+ x {k})").error, sum(square(float(k)) for _ in range(200))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(40))) == list(map(work, range(40)))


def test_a_dropped_problem_is_freed():
    problem = sexpr.load("quartic")
    problem.score("x"), problem.parse("x")(1.0)
    scorer = weakref.ref(problem.scorer)
    del problem
    gc.collect()
    assert scorer() is None


@pytest.mark.parametrize(
    ("hosts", "message"),
    [
        ({}, "`square` is not bound"),
        ({"sqare": square}, "did you mean `square`"),
        ({"square": 3}, "must be a function"),
        ({"square": str}, "the result of the host `square` must be of type Int"),
    ],
)
def test_hosts_are_bound_explicitly_and_checked(hosts, message):
    with pytest.raises(sexpr.Error, match=message):
        sexpr.loads(HOSTED, hosts=hosts).score("(square x)")


@pytest.mark.parametrize("strategy", search.STRATEGIES)
def test_a_fitness_function_searches_exactly_as_the_same_error_form_does(strategy):
    native = sexpr.loads(f"""{PRIMITIVES} (cases (rows (1) (2) (3) (4))) (limits :size 12)
        (error (abs (- (program) (+ (* x x) x))))""")
    calls = []
    hosted = native.with_fitness(lambda p: calls.append(p) or distances(p), cases=4)
    expected, found = (search.run(p, strategy, budget=150, seed=1) for p in (native, hosted))
    assert calls
    assert (found.program, found.score, found.solved_at) == (
        expected.program,
        expected.score,
        expected.solved_at,
    )


def test_a_host_exception_stops_the_search_and_reaches_the_caller():
    calls = []

    def broken(_):
        calls.append(1)
        raise ZeroDivisionError("in the simulator")

    for problem in (
        sexpr.loads(PRIMITIVES).with_fitness(broken),
        sexpr.loads(HOSTED, hosts={"square": broken}),
    ):
        with pytest.raises(ZeroDivisionError, match="in the simulator"):
            search.run(problem, "random", seed=1)
    assert len(calls) == 2


def test_what_a_fitness_function_may_return():
    problem = sexpr.loads(PRIMITIVES)
    faulty = problem.with_fitness(lambda _: np.array([0, math.nan, 2]), cases=3)
    assert (faulty.score("x").error, faulty.score("x").faults) == (math.inf, 1)
    assert faulty.score("x", faulty.cases.take([0, 2]).take([1])).error == 2
    profit = problem.with_fitness(lambda _: -3, tolerance=None).score("x")
    assert (profit.error, profit.solved) == (-3, False)
    for returned in -3, None, "1", [1, 2], [1, [2]]:
        with pytest.raises(sexpr.Error, match="the fitness function returned"):
            problem.with_fitness(lambda _, returned=returned: returned).score("x")
