"""No way of starting, stopping or resuming a run loses a program, or calls a wrong one solved."""

import random
import time
from contextlib import suppress

import numpy as np
import pytest

import sexpr
from sexpr import search
from tests.search.problems import problem_named
from tests.search.runs import rewrite

FORMULAS = "(input x Float) (use Float + - * %) (ephemeral c Float (uniform -1.0 1.0))"
PARABOLA = f"""{FORMULAS} (output y Float (+ 1.5 (* 2.25 x x)))
    (cases (sample 20 :seed 1 (x (uniform -1.0 1.0))))"""
PROBLEMS = {
    "mux6": lambda: problem_named("mux6"),
    "quartic": lambda: problem_named("quartic"),
    "parabola": lambda: sexpr.loads(PARABOLA),
}


def standing(result):
    program, score = (result.front + result.larger)[-1]
    return (0, program.size, score.error) if score.solved else (1, score.error, program.size)


@pytest.mark.parametrize("seed", range(24))
def test_however_a_run_is_stopped_and_resumed_it_never_gets_worse(tmp_path, seed):
    draw = random.Random(seed)
    problem = PROBLEMS[draw.choice(list(PROBLEMS))]()
    spec = draw.choice(["auto", "auto", "(auto :sample 8)", "(gp 50)", "sa", "(gp 50 :sample 8)"])
    seen, budget = [], draw.randrange(50, 700)

    def watch(progress):
        solved = progress.hits == len(problem.cases)
        seen.append((0, progress.size, progress.error) if solved else (1, progress.error))
        if draw.random() < 0.2:
            raise KeyboardInterrupt
        return draw.random() < 0.3

    def attempt(go_on, **settings):
        with suppress(KeyboardInterrupt):
            go_on(budget=budget, progress=watch, **settings)
        result = search.open_folder(tmp_path).result
        assert result.score == problem.score(str(result.program))
        assert all(standing(result)[: len(earlier)] <= earlier for earlier in seen)
        seen.append(standing(result))

    def start(**settings):
        return search.run(problem, spec, seed=seed, out=tmp_path, **settings)

    attempt(start, islands=draw.choice([1, 1, 2]), stop=draw.random() < 0.7)
    for _ in range(6):
        budget += draw.choice([2, 50, 500])
        mishap = draw.choice(["none", "none", "lost state", "upgrade"])
        if mishap == "lost state":
            (tmp_path / "state.bin").unlink(missing_ok=True)
        elif mishap == "upgrade":
            rewrite(tmp_path / "manifest.json", lambda m: m.update(versions={"engine": "older"}))
        attempt(lambda **settings: search.resume(tmp_path, **settings))


def test_a_formula_is_the_result_from_the_moment_that_it_solves():
    run, sizes = search.Search(sexpr.loads(PARABOLA), seed=2), []
    while not run.stopped:
        run.advance(run.processed + (20 if len(sizes) < 12 else run.processed))
        if run.trial.is_solved:
            result = run.result("interrupted")
            assert result.score.solved
            sizes.append(result.program.size)
    assert len(sizes) > 10 and sizes == sorted(sizes, reverse=True)


@pytest.mark.parametrize("spec", ["auto", "gp", "sa"])
def test_a_start_over_the_default_limits_raises_them(spec):
    problem = sexpr.loads(PARABOLA)
    tall = "(+ 0.0 " * 70 + "(+ 1.5 (* 2.25 (* x x)))" + ")" * 70
    assert search.run(problem, spec, start=tall, budget=50, seed=1).score.solved


@pytest.mark.parametrize("spec", ["auto", "gp", "sa"])
def test_every_start_counts_however_small_the_budget(spec):
    starts = ["(* 0.5 x)", "x", "(+ 1.5 (* 2.25 (* x x)))"]
    result = search.run(sexpr.loads(PARABOLA), spec, start=starts, budget=1, seed=1)
    assert (str(result.program), result.stopped) == (starts[-1], "solved")


@pytest.mark.parametrize("spec", ["auto", "(gp 50)", "sa"])
def test_a_lucky_episode_is_not_a_solution(spec):
    luck = random.Random(1)
    problem = sexpr.loads(f"{FORMULAS} (main Float)").with_fitness(lambda _: luck.random() < 0.7)
    result = search.run(problem, spec, budget=600, seed=1)
    assert not result.score.solved and result.stopped == "budget"


def test_simplifying_trades_no_sure_solution_for_a_lucky_one():
    luck = random.Random(1)

    def episode(program):
        return not (program(x=3.0) == 12.0 or luck.random() < 0.3)

    problem = sexpr.loads("(input x Float) (use Float + *) (main Float)").with_fitness(episode)
    result = search.run(problem, budget=5_000, seed=1)
    assert result.score.solved and result.program(x=3.0) == 12.0


def test_a_lucky_host_is_not_a_solution():
    luck = random.Random(1)
    text = "(host (coin) Bool) (output y Bool true) (use Bool not)"
    problem = sexpr.loads(text, hosts={"coin": lambda: luck.random() < 0.5})
    assert not search.run(problem, "random", budget=300, seed=1).score.solved


def test_a_fitness_has_a_holdout_that_no_search_calls(tmp_path):
    judged = []

    def fitness(program):
        return abs(program(x=2.0) - 4.0)

    def holdout(program):
        judged.append(program)
        return np.abs(program(x=np.array([3.0, 5.0])) - [7.0, 7.0])

    template = sexpr.loads("(input x Float) (use Float + *) (main Float)")
    problem = template.with_fitness(fitness, holdout=holdout, holdout_cases=2)
    result = search.run(problem, seed=1, out=tmp_path)
    assert result.score.solved and not judged
    assert "fits, but fails the holdout" in result._repr_html_()
    reopened = search.open_folder(tmp_path, fitness=fitness, holdout=holdout).problem
    assert reopened.score("(+ x (+ x x))", reopened.holdout).errors.tolist() == [2.0, 8.0]


def test_a_time_limit_covers_simplifying():
    begun = []

    def simulate(program):
        begun.append(program)
        time.sleep(0.005)
        return [abs(program(x) - (x**3 + x + 0.37)) for x in (-2.0, -1.0, 0.5, 1.0, 3.0)]

    problem = sexpr.loads(f"{FORMULAS} (main Float)").with_fitness(simulate, cases=5)
    search.run(problem, budget=10, seed=1)
    begun.clear()
    search.run(problem, seconds=1, seed=1)
    assert len(begun) <= 1 / 0.005  # a count, so a slow machine only makes it smaller
