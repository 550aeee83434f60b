"""Tasks that are too large for a bank alone."""

import pytest

import sexpr
from sexpr import search
from sexpr.search.synthesis import solving
from tests.search.synthesis.examples import LIST, TASKS, problem_of


def solved_at(problem, budget=100_000):
    """The budget that a program which passes the holdout takes, or None."""
    result = search.run(problem, "(deduce :simplify false)", budget=budget, seed=1)
    return result.solved_at if problem.score(result.program, problem.holdout).solved else None


@pytest.mark.parametrize("rule", sorted(TASKS.keys() - {"join_bounds"}))
def test_a_rule_finds_what_the_others_do_not_as_soon(rule, monkeypatch):
    problem = problem_of(*TASKS[rule], count=100)
    assert (budget := solved_at(problem))
    others = tuple(each for each in solving.RULES if each.apply.__name__ != rule)
    monkeypatch.setattr(solving, "RULES", others)
    assert not solved_at(problem, budget)


def test_the_greater_of_two_terms_needs_no_branch():
    result = search.run(problem_of(*TASKS["join_bounds"]), "(deduce :simplify false)", seed=1)
    assert str(result.program).startswith("(max ")
    assert result.program(7, 30) == 224


def test_a_part_of_an_answer_gives_way_to_a_cheaper_one():
    problem = problem_of((LIST,), LIST, lambda v: [x + v[0] for x in sorted(v)][1:])
    start = "(rest (map (fn (x) (+ x (last (reverse in0)))) (sort in0)))"
    result = search.run(problem, "(deduce :simplify true)", start=start, budget=6_000, seed=1)
    assert "(first in0)" in str(result.program)


def test_floats_meet_in_the_middle_within_their_tolerance():
    def wanted(a, b):
        return (a * a + b) ** 0.5 / (a - b / (1 + a))

    assert solved_at(problem_of(("Float", "Float"), "Float", wanted))


def test_bits_are_settled_by_parts():
    problem = sexpr.loads("""(input a b c d Int) (use Int bit-and bit-or bit-xor bit-not +)
        (output y Int (bit-or (bit-and a (+ b (+ c d))) (bit-and (+ d d) (bit-xor (+ a a) c))))
        (cases (sample 20 (a b c d (uniform 0 1000000000000))))
        (holdout (sample 99 (a b c d (uniform 0 1000000000000))))""")
    assert solved_at(problem)


OWN = """(input a b c Int) (output y Int (+ (* 3 a b b (+ a c)) (* 7 c c (+ (* a a) b))))
    (use Int * +) (literals Int 1)
    (primitive (mix (p Int) (q Int)) Int {} (+ (* 3 p) (* 7 q)))
    (define (third (n Int)) Int (/ n 3))
    (cases (sample 12 (a b c (uniform 2 900)))) (holdout (sample 50 (a b c (uniform 2 900))))"""


def test_a_primitive_of_the_users_gains_from_its_inverse():
    assert solved_at(sexpr.loads(OWN.format(":inverse ((p (third (- result (* 7 q)))))")), 10_000)
    assert not solved_at(sexpr.loads(OWN.format("")), 10_000)


@pytest.mark.parametrize("body", ["(+ result q)", "(ref [1] result)", "(while true) 0", "q"])
def test_a_wrong_inverse_gives_no_wrong_answer(body):
    problem = sexpr.loads(OWN.format(f":inverse ((p {body}))") + "(limits :steps 1000)")
    result = search.run(problem, "deduce", budget=10_000, seed=1)
    assert not result.score.solved
    assert result.score == problem.score(result.program)
