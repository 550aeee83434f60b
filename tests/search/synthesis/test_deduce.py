"""Deduction as a strategy, alone and inside `auto`."""

from itertools import product

import numpy as np
import pytest

import sexpr
from sexpr import search
from sexpr.search.experiments import compare
from sexpr.search.results.wording import result_fields
from tests.search.runs import essence, stop_after
from tests.search.synthesis.examples import problem_of

GATES = "(input a b c Bool) (output y Bool {}) (use Bool {}) (cases (every))"


def labelled():
    return problem_of(("String",), "String", lambda s: f"<{s.split()[1].upper()}:{len(s)}>", 12)


def hopeless():
    return problem_of(("String",), "String", lambda s: f"{sum(s.encode()) * 7919 % 1013:x}{s[:2]}")


@pytest.mark.parametrize("spec", ["deduce", "auto"])
def test_a_few_examples_give_the_program_that_was_meant(spec):
    result = search.run(labelled(), spec, seed=1)
    assert result.program("one two") == "<TWO:7>"
    assert result.program.size <= 16


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_lucky_solution_of_few_cases_gives_way_to_the_shortest(seed):
    cases = {"in0": ["a@x.org", "bb@x.org", "c@yyy.io"], "out": ["x.org", "x.org", "yyy.io"]}
    result = search.run(labelled().with_cases(cases), seed=seed)
    assert str(result.program) == '(last (split in0 "@"))'


@pytest.mark.parametrize("islands", [1, 2])
@pytest.mark.parametrize("spec", ["deduce", "auto"])
def test_a_run_resumed_in_mid_round_is_the_same_run(tmp_path, spec, islands):
    settings = {"budget": 24_000, "seed": 2, "islands": islands}
    whole = search.run(hopeless(), spec, **settings)
    assert whole.processed == 24_000
    assert whole.mean_size > 1
    search.run(hopeless(), spec, out=tmp_path, progress=stop_after(1), **settings)
    for count in (13_000, 19_000):
        search.resume(tmp_path, progress=stop_after(count))
    assert essence(search.resume(tmp_path)) == essence(whole)


@pytest.mark.parametrize("megabytes", [0, 1, 2, 8])
def test_a_full_bank_does_not_end_the_search(megabytes):
    result = search.run(hopeless(), search.Auto(memory=megabytes), budget=20_000, seed=1)
    assert (result.processed, result.stopped) == (20_000, "budget")
    assert ("rounds" in result.counters) == (megabytes > 0)


def test_a_small_bank_still_solves():
    assert search.run(labelled(), "(deduce :memory 4)", budget=500_000, seed=1).score.solved


def smallest_sizes():
    """For each function of three Bools, the size of its smallest formula of and, or and not."""
    by_size, sizes = {1: {0xF0, 0xCC, 0xAA}}, dict.fromkeys((0xF0, 0xCC, 0xAA), 1)
    for size in range(2, 14):
        made = {0xFF ^ each for each in by_size[size - 1]}
        for left in range(1, size - 1):
            for p, q in product(by_size[left], by_size[size - 1 - left]):
                made |= {p & q, p | q}
        by_size[size] = made - sizes.keys()
        sizes |= dict.fromkeys(by_size[size], size)
    return sizes


def test_a_program_that_is_called_the_smallest_is():
    bare = sexpr.loads("(input a b c Bool) (output y Bool) (use Bool and or not)")
    columns = dict(zip("abc", zip(*product([False, True], repeat=3), strict=True), strict=True))
    for table, size in sorted(smallest_sizes().items())[::9]:
        wanted = [bool(table >> row & 1) for row in range(8)]
        result = search.run(bare.with_cases(columns | {"y": wanted}), "deduce", seed=1)
        assert (result.program.size, result.is_smallest) == (size, size > 1)
    assert dict(result_fields(result))["size"].endswith("no solution is smaller")


def test_an_exhausted_space_ends_the_run_with_a_proof():
    result = search.run(sexpr.loads(GATES.format("(xor a b)", "and or")), "deduce", seed=1)
    assert result.stopped == "exhausted"
    assert dict(result_fields(result))["proof"] == "there is no solution of size 400 or less"


@pytest.mark.parametrize(
    "text",
    [
        GATES.format("(xor a b)", "and or") + "(adf (f (p Bool)) Bool)",
        "(input x Float) (output y Float (exp x)) (use Float +) (cases (rows (1.0) (2.0)))",
        """(input x Int) (output y Int (* x x)) (use Int +) (ephemeral k Int (uniform 0 999))
        (cases (rows (1) (2) (5)))""",
    ],
    ids=["ADFs", "rounding", "constants"],
)
def test_nothing_is_proved_where_the_bank_leaves_programs_out(text):
    assert search.run(sexpr.loads(text), "deduce", budget=20_000, seed=1).ruled_out == 0


def test_limits_and_forbidden_patterns_hold():
    text = GATES.format("(or (and a b) (and a c))", "and or") + "(forbid (and a #) (and # a))"
    result = search.run(sexpr.loads(text + "(limits :size 7)"), "deduce", budget=30_000, seed=1)
    assert not result.program.forbidden_pattern
    assert result.program.size <= 7


def test_a_forbidden_form_gives_way_to_an_allowed_one():
    problem = sexpr.loads("""(input x Int) (output y Int (* 2 x)) (use Int + *) (literals Int 2)
        (forbid (+ x x) (* x 2)) (cases (rows (1) (2) (5) (9)))""")
    assert str(search.run(problem, "deduce", budget=60_000, seed=1).program) == "(* 2 x)"


def test_a_case_outside_the_sample_is_learnt():
    numbers = np.arange(200_000) % 1_000
    numbers[123_457] = -5
    problem = sexpr.loads("(input x Int) (output y Int) (use Int + abs)")
    problem = problem.with_cases({"x": numbers, "y": abs(numbers) + numbers})
    result = search.run(problem, "(deduce :simplify false)", budget=60_000, seed=1)
    assert result.score.solved


def test_a_choice_may_look_at_its_arms():
    problem = sexpr.loads("""(input a b String) (input p Bool) (use String append)
        (output y String (if p (append a (append a b)) (append b a)))
        (primitive (pick (c Bool) (s String) (t String)) String :acts-as choice
          (if (and c (> (length s) 0)) s t))
        (cases (rows ("ab" "c" 1) ("d" "ef" 0) ("g" "hi" 1) ("jk" "l" 0) ("m" "n" 0)))""")
    assert search.run(problem, "deduce", budget=9_000, seed=1).program("x", "y", True) == "xxy"


def test_a_lambda_may_bind_several_types():
    problem = sexpr.loads("""(input s String) (input n Int) (output y Int (* (+ n 1) (length s)))
        (use Int + *) (use String length)
        (literals 2 7) (main Int (uses with + * length s 2 7))
        (primitive (with (f (-> Int Int String Int)) (t String)) Int (f n 1 t))
        (cases (rows ("ab" 3) ("cde" 5) ("f" 7) ("ghij" 9)))""")
    assert search.run(problem, "deduce", budget=60_000, seed=1).program("abc", 2) == 9


def test_no_memory_is_named_as_the_cause():
    text = sexpr.loads("(input s String) (output y String) (use String append)")
    problem = text.with_cases({"s": ["a" * 200_000], "y": ["a" * 400_000]})
    with pytest.raises(sexpr.Error, match=":memory"):
        search.run(problem, "(deduce :memory 1)", budget=100, seed=1)


def test_a_problem_with_state_is_evolved():
    result = search.run(sexpr.load("sort-a"), "deduce", budget=25_500, seed=1)
    assert result.score.solved
    assert "rounds" not in result.counters


def test_each_output_is_a_goal_of_its_own():
    problem = sexpr.loads("""(input a b c Int) (use Int + - *)
        (output p Int (- (* a (* b c)) (* b (+ a c)))) (output q Int (* (+ a b) (- c (* a a))))
        (cases (sample 20 (a b c (uniform -50 50))))""")
    assert search.run(problem, "deduce", seed=1).program(2, 3, 5) == (9, 5)


def test_one_outputs_answer_is_a_leaf_for_another():
    problem = sexpr.loads("""(include "standard.sexp") (input v (Vector Int)) (input n Int)
        (output p Int) (output q Int)""")
    cases = problem_of(("(Vector Int)", "Int"), "Int", lambda v, n: 0).cases
    lists, numbers = cases.column("in0").tolist(), cases.column("in1").tolist()
    totals = [sum(abs(x * x - 100) for x in v) for v in lists]
    others = [total * n for total, n in zip(totals, numbers, strict=True)]
    problem = problem.with_cases({"v": lists, "n": numbers, "p": totals, "q": others})
    result = search.run(problem, "(deduce :simplify false)", budget=150_000, seed=1)
    assert result.program([11, 3], 2) == (112, 224)


def test_strategies_are_compared():
    table = compare(labelled(), ["deduce", "auto"], runs=2, budget=40_000, seed=1)
    assert [row.successes for row in table.rows] == [2, 2]
